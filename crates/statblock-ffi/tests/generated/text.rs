//! Spelling and line breaks.

pub const WIDTH: usize = 120;
pub const NOTICE: &str = "Generated from crates/statblock-ffi/src by its test `generated`. Do not edit.";

pub fn snake(pascal: &str) -> String {
    let mut snake = String::new();
    for letter in pascal.chars() {
        if letter.is_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}

pub fn pascal(snake: &str) -> String {
    snake.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}

/// Breaks paragraphs into lines that each start with `lead`.
pub fn comment(lead: &str, paragraphs: &str) -> String {
    let wrap = |paragraph: &str| fill(lead, lead, paragraph.split(' ')) + "\n";
    paragraphs.lines().map(wrap).collect::<Vec<_>>().join(&format!("{}\n", lead.trim_end()))
}

/// `head(a, b)tail`, with the parameters that do not fit on further lines.
pub fn call(head: &str, parameters: &[String], tail: &str) -> String {
    let indent = " ".repeat(head.len() - head.trim_start().len() + 4);
    let last = format!("{}){tail}", parameters.last().map_or("", String::as_str));
    let others = parameters.iter().rev().skip(1).rev().map(|parameter| format!("{parameter},"));
    fill(&format!("{head}("), &indent, others.chain([last])) + "\n"
}

fn fill(first: &str, next: &str, words: impl Iterator<Item: AsRef<str>>) -> String {
    let (mut text, mut line_start) = (first.to_owned(), 0);
    for (index, word) in words.enumerate() {
        if index > 0 && text.len() - line_start + 1 + word.as_ref().len() > WIDTH {
            line_start = text.len() + 1;
            text = text + "\n" + next;
        } else if index > 0 {
            text.push(' ');
        }
        text += word.as_ref();
    }
    text
}
