//! Cuts a formula's text into tokens.

use std::ops::Range;

use super::Problem;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Number(f64),
    Word(&'a str),
    /// Without its quotes.
    Text(&'a str),
    Symbol(&'static str),
    End,
}

/// Longest first, so that `<=` is not read as `<`.
const SYMBOLS: [&str; 17] =
    ["==", "!=", "~=", "<=", ">=", "<", ">", "+", "-", "*", "/", "%", "^", "(", ")", ",", "."];

/// What people type or paste for an operator, and ours.
const LOOKALIKES: [(&str, &str); 16] = [
    ("&", "and"),
    ("|", "or"),
    ("!", "not"),
    ("=", "=="),
    ("?", "if(condition, then, otherwise)"),
    ("×", "*"),
    ("÷", "/"),
    ("−", "-"),
    ("–", "-"),
    ("≤", "<="),
    ("≥", ">="),
    ("≠", "!="),
    ("‘", "'"),
    ("’", "'"),
    ("“", "\""),
    ("”", "\""),
];

/// Whether the character can be part of a name in a formula.
pub fn is_word_char(c: char) -> bool {
    if c.is_ascii() {
        c.is_ascii_alphanumeric() || c == '_'
    } else {
        !c.is_whitespace() && !c.is_control() && !LOOKALIKES.iter().any(|(sign, _)| sign.starts_with(c))
    }
}

/// Whether a formula can spell `name` as one word.
pub(crate) fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(is_word_char)
}

/// The last token is always [`Token::End`].
pub(super) fn tokens(text: &str) -> Result<Vec<(Token<'_>, Range<usize>)>, Problem> {
    let mut tokens = Vec::new();
    let mut at = 0;
    loop {
        let rest = text[at..].trim_start();
        at = text.len() - rest.len();
        let Some(first) = rest.chars().next() else {
            tokens.push((Token::End, at..at));
            return Ok(tokens);
        };
        let (token, length) = token(rest, first)
            .map_err(|problem| Problem { span: at + problem.span.start..at + problem.span.end, ..problem })?;
        tokens.push((token, at..at + length));
        at += length;
    }
}

fn token(rest: &str, first: char) -> Result<(Token<'_>, usize), Problem> {
    let after = &rest[first.len_utf8()..];
    if first.is_ascii_digit() || (first == '.' && after.starts_with(|c: char| c.is_ascii_digit())) {
        return number(rest);
    }
    if is_word_char(first) {
        let length = rest.find(|c| !is_word_char(c)).unwrap_or(rest.len());
        return Ok((Token::Word(&rest[..length]), length));
    }
    if first == '"' || first == '\'' {
        let length = after.find(first).ok_or_else(|| {
            Problem::new(0..1, "this quote is never closed").help(format!("add a closing {first}"))
        })?;
        return Ok((Token::Text(&after[..length]), length + 2));
    }
    if let Some(symbol) = SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)) {
        return Ok((Token::Symbol(symbol), symbol.len()));
    }
    let problem = Problem::new(0..first.len_utf8(), format!("`{first}` has no meaning in a formula"));
    Err(match LOOKALIKES.iter().find(|(sign, _)| rest.starts_with(sign)) {
        Some((_, ours)) => problem.help(format!("write `{ours}`")),
        None => problem.help("the operators are + - * / % ^, comparisons, `and`, `or` and `not`"),
    })
}

fn number(rest: &str) -> Result<(Token<'_>, usize), Problem> {
    let mut previous = ' ';
    let length = rest
        .find(|c: char| {
            let is_exponent_sign = matches!(c, '+' | '-') && matches!(previous, 'e' | 'E');
            previous = c;
            !(is_word_char(c) || c == '.' || is_exponent_sign)
        })
        .unwrap_or(rest.len());
    let written = &rest[..length];
    match written.replace('_', "").parse::<f64>().ok() {
        Some(value) if value.is_finite() => Ok((Token::Number(value), length)),
        Some(_) => Err(Problem::new(0..length, format!("`{written}` is too large")).help("stay below 1e308")),
        None => Err(Problem::new(0..length, format!("`{written}` is not a number"))
            .help("write numbers as 2, 0.5 or 1e3, and `*` between a number and a name")),
    }
}
