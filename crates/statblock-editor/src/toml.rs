//! From TOML that may be broken to a tree. The loader cuts the text into statements, so a mistake spoils only its own.

use std::ops::Range;

use statblock::editing::{self, Form, NESTING, Shape};
use toml_parser::Source;
use toml_parser::lexer::{Token, TokenKind};

use crate::tree::{Entry, Node, Quoting, Text};

/// How many of a table's last keys a dotted key may continue. A search of all would be quadratic.
const RECENT_KEYS: usize = 64;

/// Statements that can be understood without the rest of their file: mostly one definition.
pub(crate) struct Section {
    pub span: Range<usize>,
    /// The header that is in force at its start, if that lies before it.
    pub header: Range<usize>,
}

pub(crate) fn sections(text: &str) -> Vec<Section> {
    let mut sections: Vec<Section> = Vec::new();
    // Under no header, or one such as `[effects]`, each statement may be a definition.
    let mut listing = Some(0..0);
    for (span, is_header) in editing::statements(text) {
        let path = is_header.then(|| Parser::new(text, span.clone()).header().0);
        let is_continued = listing.is_none() && path.as_ref().is_none_or(|path| path.len() > 3);
        match sections.last_mut() {
            Some(last) if is_continued => last.span.end = span.end,
            _ => {
                let header = listing.clone().filter(|_| !is_header).unwrap_or_default();
                sections.push(Section { span: span.clone(), header });
            }
        }
        if let Some(path) = path {
            let shape =
                if let [only] = &path[..] { Shape::Table(Form::Layer).field(&only.value) } else { None };
            listing = matches!(shape, Some(Shape::Each(_))).then_some(span);
        }
    }
    sections
}

/// Places are bytes of `text`. `header` says where its first keys belong.
pub(crate) fn parse(header: &str, text: &str) -> Node {
    let mut root = Node::Table(Vec::new());
    let (outer, _) = Parser::new(header, 0..header.len()).header();
    let mut path: Vec<String> = outer.into_iter().map(|key| key.value).collect();
    for (span, is_header) in editing::statements(text) {
        let mut parser = Parser::new(text, span);
        if is_header {
            let (keys, is_list) = parser.header();
            path = keys.iter().map(|key| key.value.clone()).collect();
            let node = keys.into_iter().fold(&mut root, written_child);
            match node {
                Node::List(items) if is_list => items.push(Node::Table(Vec::new())),
                _ if is_list => *node = Node::List(vec![Node::Table(Vec::new())]),
                Node::Missing => *node = Node::Table(Vec::new()),
                _ => {}
            }
        } else if parser.is_at_key() {
            let table = path.iter().fold(&mut root, |table, name| &mut child(table, name).value);
            parser.pair(table, path.len());
        }
    }
    root
}

/// The entry of a table, or of the last table in a list. What is missing is made.
fn child<'n>(node: &'n mut Node, name: &str) -> &'n mut Entry {
    match node {
        Node::Table(entries) => {
            let known = entries.iter().rev().take(RECENT_KEYS).position(|entry| entry.name == name);
            if known.is_none() {
                entries.push(Entry { name: name.to_owned(), keys: Vec::new(), value: Node::Missing });
            }
            let position = entries.len() - 1 - known.unwrap_or(0);
            &mut entries[position]
        }
        Node::List(items) => {
            if !matches!(items.last(), Some(Node::Table(_))) {
                items.push(Node::Table(Vec::new()));
            }
            let last = items.len() - 1;
            child(&mut items[last], name)
        }
        Node::Missing | Node::Text(_) => {
            *node = Node::Table(Vec::new());
            child(node, name)
        }
    }
}

fn written_child(node: &mut Node, key: Text) -> &mut Node {
    let entry = child(node, &key.value);
    entry.keys.push(key);
    &mut entry.value
}

struct Parser<'a> {
    statement: &'a str,
    /// Of the statement in the text.
    start: usize,
    /// Last first, without spaces and comments.
    tokens: Vec<Token>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, span: Range<usize>) -> Self {
        use TokenKind::{Comment, Newline, Whitespace};
        let statement = &text[span.clone()];
        let tokens = Source::new(statement).lex();
        let mut tokens: Vec<_> =
            tokens.filter(|token| !matches!(token.kind(), Comment | Newline | Whitespace)).collect();
        tokens.reverse();
        Self { statement, start: span.start, tokens }
    }

    fn peek(&self) -> TokenKind {
        self.tokens.last().map_or(TokenKind::Eof, Token::kind)
    }

    fn eat(&mut self, kind: TokenKind) -> bool {
        self.tokens.pop_if(|token| token.kind() == kind).is_some()
    }

    fn is_at_key(&self) -> bool {
        self.peek() == TokenKind::Atom || self.peek().encoding().is_some()
    }

    /// The keys, and whether they are in double brackets.
    fn header(&mut self) -> (Vec<Text>, bool) {
        self.eat(TokenKind::LeftSquareBracket);
        let is_list = self.eat(TokenKind::LeftSquareBracket);
        (self.keys(), is_list)
    }

    fn keys(&mut self) -> Vec<Text> {
        let mut keys = Vec::new();
        while self.is_at_key() && keys.len() < NESTING {
            keys.extend(self.text());
            if !self.eat(TokenKind::Dot) {
                break;
            }
        }
        keys
    }

    fn pair(&mut self, table: &mut Node, depth: usize) {
        let keys = self.keys();
        let depth = depth + keys.len();
        let node = keys.into_iter().fold(table, written_child);
        if self.eat(TokenKind::Equals) {
            *node = self.value(depth);
        }
    }

    fn value(&mut self, depth: usize) -> Node {
        if depth > NESTING {
            self.tokens.clear();
        }
        if self.eat(TokenKind::LeftSquareBracket) {
            self.list(depth)
        } else if self.eat(TokenKind::LeftCurlyBracket) {
            self.table(depth)
        } else if self.is_at_key() {
            let Some(mut text) = self.text() else { return Node::Missing };
            // The lexer cuts `1.5` at its dot.
            while text.quoting == Quoting::Bare
                && matches!(self.peek(), TokenKind::Dot | TokenKind::Atom)
                && let Some(next) =
                    self.tokens.pop_if(|next| self.start + next.span().start() == text.span.end)
            {
                text.value += &self.statement[next.span().start()..next.span().end()];
                text.span.end = self.start + next.span().end();
            }
            Node::Text(text)
        } else {
            Node::Missing
        }
    }

    fn list(&mut self, depth: usize) -> Node {
        let mut items = Vec::new();
        while !self.eat(TokenKind::RightSquareBracket) && self.peek() != TokenKind::Eof {
            match self.value(depth + 1) {
                Node::Missing => drop(self.tokens.pop()),
                item => items.push(item),
            }
        }
        Node::List(items)
    }

    fn table(&mut self, depth: usize) -> Node {
        let mut table = Node::Table(Vec::new());
        while !self.eat(TokenKind::RightCurlyBracket) {
            match self.peek() {
                // The table was left open, and its list goes on.
                TokenKind::Eof | TokenKind::RightSquareBracket | TokenKind::LeftCurlyBracket => break,
                _ if self.is_at_key() => self.pair(&mut table, depth),
                _ => drop(self.tokens.pop()),
            }
        }
        table
    }

    fn text(&mut self) -> Option<Text> {
        let token = self.tokens.pop()?;
        let written = &self.statement[token.span().start()..token.span().end()];
        let (quote, quoting) = match token.kind() {
            TokenKind::BasicString => ("\"", Quoting::Basic),
            TokenKind::MlBasicString => ("\"\"\"", Quoting::Basic),
            TokenKind::LiteralString => ("'", Quoting::Literal),
            TokenKind::MlLiteralString => ("'''", Quoting::Literal),
            _ => ("", Quoting::Bare),
        };
        let rest = &written[quote.len()..];
        let inside = rest.strip_suffix(quote);
        let start = self.start + token.span().start() + quote.len();
        let mut text = Text::plain(inside.unwrap_or(rest.trim_end_matches('\r')), start, quoting);
        text.is_closed = inside.is_some();
        if quoting == Quoting::Basic && text.value.contains('\\') {
            unescape(&mut text);
        }
        Some(text)
    }
}

/// The parser's own decoder does not say where each character was written.
fn unescape(text: &mut Text) {
    let written = std::mem::take(&mut text.value);
    let mut at = 0;
    while let Some(first) = written[at..].chars().next() {
        let after = &written[at + first.len_utf8()..];
        let coded = |digits: usize| {
            let code = u32::from_str_radix(after.get(1..=digits)?, 16).ok()?;
            Some((char::from_u32(code)?, 2 + digits))
        };
        let escape = match after.chars().next().filter(|_| first == '\\') {
            Some('x') => coded(2),
            Some('u') => coded(4),
            Some('U') => coded(8),
            Some(sign @ ('"' | '\\')) => Some((sign, 2)),
            Some('n' | 'r' | 't') => Some((' ', 2)),
            Some(space) if space.is_whitespace() => Some((' ', 1)),
            _ => None,
        };
        let (c, length) = escape.unwrap_or((first, first.len_utf8()));
        text.value.push(c);
        text.offsets.resize(text.value.len(), text.span.start + at);
        at += length;
    }
}
