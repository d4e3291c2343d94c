//! Gets past syntax errors, so that each is reported once and the rest of the file is still checked.
//!
//! The TOML parser recovers too, but after an unclosed bracket it finds fault with every line. So a file with
//! errors is cut into statements, each is tried alone, and those that fail are blanked out.

use crate::base::sort;
use std::ops::Range;

use toml::de::{DeTable, DeValue, Error};

use super::parse::dismantle;
use super::report::Report;
use super::tree::Place;

/// A `[header]`, or a `key = value` of any number of lines.
#[derive(Clone)]
pub(super) struct Statement {
    pub span: Range<usize>,
    pub is_header: bool,
    /// The innermost bracket or long quote that is still open at its end.
    unclosed: Option<Range<usize>>,
    /// The first short quote that its line does not close.
    lone_quote: Option<usize>,
    /// The first comma in an inline table that stands inside a number, as in `{ multiply = 0,8 }`.
    decimal_comma: Option<usize>,
}

/// Reports the syntax errors, and gives the text without the faulty statements. Every offset stays the same.
pub(super) fn repair(text: &str, source: usize, report: &mut Report) -> String {
    let place = |span: Range<usize>| Place { source, start: span.start, end: span.end };
    let mut repaired = String::with_capacity(text.len());
    // Under a faulty header there is no telling what the keys belong to.
    let mut lost_from = None;
    for statement in statements(text) {
        let Statement { span, is_header, .. } = statement.clone();
        if report.is_full() {
            return String::new();
        }
        let written = &text[span.clone()];
        let (table, errors) = DeTable::parse_recoverable(written);
        dismantle(DeValue::Table(table.into_inner()));
        let is_faulty = !errors.is_empty();
        if is_faulty {
            report_statement(&statement, errors, text, source, report);
        }
        if is_header {
            lost_from.take().into_iter().for_each(|start| report.garble(place(start..span.start - 1)));
            lost_from = is_faulty.then_some(span.start);
        }
        let is_lost = lost_from.is_some();
        if is_faulty && !is_lost {
            report.garble(place(span.start..span.start + written.trim_end().len()));
        }
        if is_faulty || is_lost {
            repaired.extend(written.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        } else {
            repaired.push_str(written);
        }
    }
    lost_from.into_iter().for_each(|start| report.garble(place(start..text.len())));
    repaired
}

/// Reports the cause of a statement's errors. The parser's first error is often only a consequence.
fn report_statement(
    statement: &Statement,
    mut errors: Vec<Error>,
    text: &str,
    source: usize,
    report: &mut Report,
) {
    let place = |span: Range<usize>| Place { source, start: span.start, end: span.end };
    let start = statement.span.start;
    let written = &text[statement.span.clone()];
    // The parser reads a missing value in an inline table as a literal string that is never closed.
    let is_missing_value = |error: &Error| {
        statement.lone_quote.is_none() && error.message().starts_with("invalid literal string,")
    };
    // A quote that is left open swallows the brackets behind it, and is then the better thing to report.
    let is_open_quote =
        |error: &Error| error.message().contains(" string, expected") && !is_missing_value(error);
    sort::by_key(&mut errors, |error| (!is_open_quote(error), error.span().map(|span| span.start)));
    let has_open_quote = errors.first().is_some_and(is_open_quote);

    if let Some(opener) = statement.unclosed.clone().filter(|opener| opener.len() > 1 || !has_open_quote) {
        if let Some(quote) = statement.lone_quote.filter(|_| opener.len() == 1) {
            let help = "put a quote at each end of the text";
            return report.syntax_error(place(quote..quote + 1), "this quote has no partner", help);
        }
        let opening = &text[opener.clone()];
        let closing = opening.replace('[', "]").replace('{', "}");
        let message = format!("this `{opening}` is never closed");
        return report.syntax_error(place(opener), &message, &format!("add `{closing}`"));
    }
    if let Some(comma) = statement.decimal_comma.filter(|_| !has_open_quote) {
        let help = "decimals take a point, as in 0.8, and thousands take no comma";
        report.syntax_error(place(comma..comma + 1), "this number has a comma in it", help);
    }
    for error in &errors {
        if let Some(span) = error.span().filter(|_| is_missing_value(error)) {
            report.syntax_error(
                place(start + span.start..start + span.end),
                "a value is missing",
                "write `key = value`",
            );
        } else {
            report_error(error, written, start, source, report);
        }
    }
}

/// Reports what is left wrong in a repaired text: statements that are each fine, but clash.
pub(super) fn report_clashes(mut errors: Vec<Error>, text: &str, source: usize, report: &mut Report) {
    sort::by_key(&mut errors, |error| error.span().map(|span| span.start));
    let mut statements = statements(text).peekable();
    for error in errors {
        let start = error.span().map_or(0, |span| span.start);
        report_error(&error, text, 0, source, report);
        while statements.next_if(|statement| statement.span.end <= start).is_some() {}
        // The keys under a repeated header would each be reported as repeats too.
        if let Some(header) = statements.next_if(|next| next.is_header && next.span.contains(&start)) {
            let body = std::iter::from_fn(|| statements.next_if(|statement| !statement.is_header));
            let end = body.last().unwrap_or(header).span.end;
            report.garble(Place { source, start, end: start + text[start..end].trim_end().len() });
        }
        if report.is_full() {
            return;
        }
    }
}

/// `error` is about `text`, which starts at `offset` of the source.
pub(super) fn report_error(error: &Error, text: &str, offset: usize, source: usize, report: &mut Report) {
    let span = error.span().unwrap_or(0..0);
    let (message, help) = explain(error.message(), text.get(span.clone()).unwrap_or_default());
    // The end of the last line is still on that line.
    let start = span.start.min(text.trim_end_matches(['\r', '\n']).len());
    report.syntax_error(Place { source, start: offset + start, end: offset + span.end }, &message, &help);
}

/// The parser's message as ours, with its help.
fn explain(message: &str, subject: &str) -> (String, String) {
    let (what, expected) = message.split_once(", expected ").unwrap_or((message, "nothing"));
    let is_unseen = |c: char| !c.is_ascii() && c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}');
    let (message, help) = match what {
        "duplicate key" => {
            return (format!("`{subject}` is defined twice"), "remove or rename one of the two".into());
        }
        _ if subject.contains(is_unseen) => (
            "this is a special space, as in text copied from a web page",
            "type an ordinary one in its place",
        ),
        _ if subject.starts_with(['“', '”', '„', '‘', '’']) => {
            ("these quotes are curly", "use straight ones: \"")
        }
        _ if subject.starts_with("```") => ("this is a Markdown fence, not TOML", "remove the line"),
        "string values must be quoted" if subject.ends_with('%') => {
            ("TOML has no percentages", "write 25% as 0.25")
        }
        "carriage return must be followed by newline" => {
            ("this line ends in a carriage return alone", "save the file with LF or CRLF line ends")
        }
        "string values must be quoted" if subject.is_empty() => {
            ("a value is missing", "write one after the `=`")
        }
        "string values must be quoted" => (
            "this is neither a number nor text in quotes",
            "names and formulas go in quotes, as in \"2 * Power\"",
        ),
        "invalid basic string" | "invalid literal string" => {
            ("this text is never closed", "add the closing quote")
        }
        "unclosed table" => {
            ("this header is malformed", "write `[section.Name]`; a name with spaces goes in quotes")
        }
        "invalid unquoted key" if subject.starts_with(char::is_alphabetic) => {
            ("this key needs quotes", "TOML takes only A-Z, a-z, 0-9, `-` and `_` without them")
        }
        "key with no value" | "invalid unquoted key" => {
            ("this line is not `key = value`", "put `=` after the key; comments start with `#`")
        }
        "unexpected key or value" => {
            ("this line goes on after its value", "write one key a line; decimals take a point")
        }
        "invalid float" => ("this is not a number", "write numbers as 2, 0.5 or 1e3"),
        _ if expected == "nothing" => (what, "write `key = value` lines under `[section.Name]` headers"),
        _ => return (what.to_owned(), format!("TOML expects {expected} here")),
    };
    (message.to_owned(), help.to_owned())
}

/// Cuts the whole text into statements, each with its last line feed. Valid TOML is never cut inside a value.
pub(super) fn statements(text: &str) -> impl Iterator<Item = Statement> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let statement = (start < text.len()).then(|| statement_at(text, start))?;
        start = statement.span.end;
        Some(statement)
    })
}

fn statement_at(text: &str, start: usize) -> Statement {
    let first_line = text[start..].lines().next().unwrap_or_default();
    let code = first_line.split('#').next().unwrap_or_default().trim();
    let is_header = code.starts_with('[') || (code.ends_with(']') && !code.contains('='));
    let bytes = text.as_bytes();
    let (mut open, mut last_sign) = (Vec::new(), b' ');
    let mut lone_quote = None;
    let mut decimal_comma = None;
    let mut at = start;
    while let Some(&byte) = bytes.get(at) {
        at += 1;
        match byte {
            b'[' | b'{' => open.push(at - 1),
            b']' | b'}' => {
                // A closer of the wrong kind leaves the opener open.
                open.pop_if(|opener| bytes[*opener] == if byte == b']' { b'[' } else { b'{' });
            }
            b'"' | b'\'' => match string_end(bytes, at - 1) {
                Some(end) => {
                    if end == at || bytes[end - 1] != byte {
                        lone_quote.get_or_insert(at - 1);
                    }
                    at = end;
                }
                None => {
                    let unclosed = Some(at - 1..at + 2);
                    return Statement {
                        span: start..text.len(),
                        is_header,
                        unclosed,
                        lone_quote,
                        decimal_comma,
                    };
                }
            },
            b',' if open.last().is_some_and(|&opener| bytes[opener] == b'{')
                && is_inside_number(bytes, at - 1) =>
            {
                decimal_comma.get_or_insert(at - 1);
            }
            b'#' => at += bytes[at..].iter().take_while(|&&byte| byte != b'\n').count(),
            b'\n' => {
                let Some(&opener) = open.last() else { break };
                let expects_key = bytes[opener] == b'{' && matches!(last_sign, b'{' | b',');
                let next_line = text[at..].lines().next().unwrap_or_default();
                if is_header
                    || (indent(next_line) <= indent(first_line) && starts_statement(next_line, expects_key))
                {
                    break;
                }
            }
            _ => {}
        }
        if !byte.is_ascii_whitespace() && byte != b'#' {
            last_sign = byte;
        }
    }
    Statement {
        span: start..at,
        is_header,
        unclosed: open.last().filter(|_| !is_header).map(|&at| at..at + 1),
        lone_quote,
        decimal_comma,
    }
}

/// Whether a comma has digits on both sides, and those after it are no key.
fn is_inside_number(bytes: &[u8], comma: usize) -> bool {
    let after = &bytes[comma + 1..];
    let digits = after.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let next = after[digits..].iter().find(|byte| **byte != b' ');
    digits > 0 && next != Some(&b'=') && bytes[..comma].last().is_some_and(u8::is_ascii_digit)
}

fn indent(line: &str) -> usize {
    line.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}

/// Whether a line can only be the start of a new statement, and not more of an open list or table.
fn starts_statement(line: &str, expects_key: bool) -> bool {
    let line = line.trim_start();
    let is_key_char = |c: char| c.is_alphanumeric() || "_-. ".contains(c);
    match line.strip_prefix('[') {
        Some(header) => {
            let word = header.trim_start_matches('[').split(|c: char| !c.is_alphabetic()).next();
            word.is_some_and(|word| !["", "true", "false", "inf", "nan"].contains(&word))
        }
        None => {
            !expects_key
                && line.starts_with(is_key_char)
                && line.trim_start_matches(is_key_char).starts_with('=')
        }
    }
}

/// Where the string that opens at `start` ends. A short one ends with its line at the latest.
pub(super) fn string_end(bytes: &[u8], start: usize) -> Option<usize> {
    let quote = bytes[start];
    let is_long = bytes[start..].starts_with(&[quote; 3]);
    let mut at = start + if is_long { 3 } else { 1 };
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'\\' if quote == b'"' && bytes.get(at + 1) != Some(&b'\n') => at += 1,
            b'\n' if !is_long => return Some(at),
            _ if byte == quote && !is_long => return Some(at + 1),
            _ if bytes[at..].starts_with(&[quote; 3]) => {
                return Some(at + bytes[at..].iter().take_while(|&&byte| byte == quote).count());
            }
            _ => {}
        }
        at += 1;
    }
    (!is_long).then_some(bytes.len())
}
