//! The declarations of a file in C++, C# or TypeScript, without comments and bodies.
//!
//! It knows only the plain style in which the wrappers are written.

use std::iter::Peekable;
use std::str::Chars;

/// One declaration on one line, with those inside it if it opens a type or a namespace.
#[derive(Debug, PartialEq)]
pub struct Declaration {
    pub text: String,
    pub members: Vec<Declaration>,
}

const SCOPES: [&str; 5] = ["namespace", "class", "struct", "enum", "interface"];

/// A comment with `@internal` leaves that word before its declaration. `public:` is a declaration of its own.
pub fn outline(source: &str, has_object_types: bool) -> Vec<Declaration> {
    let code = without_comments(source);
    Scanner { rest: code.chars().peekable(), has_object_types }.members(false)
}

struct Scanner<'a> {
    rest: Peekable<Chars<'a>>,
    /// Whether braces can be part of a type, as in TypeScript.
    has_object_types: bool,
}

impl Scanner<'_> {
    /// Up to the closing brace.
    fn members(&mut self, is_enum: bool) -> Vec<Declaration> {
        let (mut all, mut text) = (Vec::new(), String::new());
        let mut end = |text: &mut String, members| {
            let words: Vec<_> = text.split_whitespace().collect();
            let line = words.join(" ").replace("( ", "(").replace(", )", ")");
            all.extend((!line.is_empty()).then_some(Declaration { text: line, members }));
            text.clear();
        };
        while let Some(letter) = self.rest.next() {
            match letter {
                '}' => break,
                ';' => end(&mut text, Vec::new()),
                ',' if is_enum => end(&mut text, Vec::new()),
                ':' if ["public", "private", "protected"].contains(&text.trim()) => {
                    end(&mut text, Vec::new())
                }
                '=' if !self.has_object_types && self.rest.next_if_eq(&'>').is_some() => {
                    self.through(';');
                    end(&mut text, Vec::new());
                }
                '{' if self.opens_scope(&text) => {
                    let members = self.members(text.split_whitespace().any(|word| word == "enum"));
                    end(&mut text, members);
                }
                '{' if self.is_in_type(&text) => text += &self.group(letter),
                '{' => {
                    self.through('}');
                    end(&mut text, Vec::new());
                }
                _ => text += &self.group(letter),
            }
        }
        end(&mut text, Vec::new());
        all
    }

    /// A member whose object type takes several lines is a scope too, so that the type can grow.
    fn opens_scope(&mut self, head: &str) -> bool {
        let is_type = head.split_whitespace().any(|word| SCOPES.contains(&word));
        let is_long_member = self.is_in_type(head) && self.rest.peek() == Some(&'\n') && !head.contains('=');
        !head.contains('(') && (is_type || is_long_member)
    }

    fn is_in_type(&self, head: &str) -> bool {
        let head = head.trim_end();
        self.has_object_types
            && (head.ends_with([':', '|', '&', '<', '=', ',']) || head.ends_with("readonly"))
    }

    /// A letter, or all of the brackets or the string that it opens.
    fn group(&mut self, first: char) -> String {
        let rest = match first {
            '(' => self.through(')'),
            '[' => self.through(']'),
            '{' => self.through('}'),
            '"' | '\'' | '`' => string(&mut self.rest, first),
            _ => String::new(),
        };
        format!("{first}{rest}")
    }

    fn through(&mut self, last: char) -> String {
        let mut text = String::new();
        while let Some(letter) = self.rest.next() {
            text += &self.group(letter);
            if letter == last {
                break;
            }
        }
        text
    }
}

/// The rest of a string, with its closing quote.
fn string(rest: &mut Peekable<Chars<'_>>, quote: char) -> String {
    let mut text = String::new();
    while let Some(letter) = rest.next() {
        text.push(letter);
        match letter {
            '\\' => text.extend(rest.next()),
            _ if letter == quote => break,
            _ => {}
        }
    }
    text
}

fn without_comments(source: &str) -> String {
    let (mut code, mut rest) = (String::new(), source.chars().peekable());
    while let Some(letter) = rest.next() {
        match letter {
            '/' if rest.next_if_eq(&'/').is_some() => while rest.next_if(|&next| next != '\n').is_some() {},
            '/' if rest.next_if_eq(&'*').is_some() => {
                let mut comment = String::new();
                while !comment.ends_with("*/")
                    && let Some(next) = rest.next()
                {
                    comment.push(next);
                }
                code += if comment.contains("@internal") { "@internal " } else { "" };
            }
            '"' | '\'' | '`' => code += &format!("{letter}{}", string(&mut rest, letter)),
            _ => code.push(letter),
        }
    }
    code
}
