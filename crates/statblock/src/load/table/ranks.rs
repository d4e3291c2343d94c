//! Lists by rank as people type them in a cell, and what a spreadsheet makes of those.

use super::number::{Reading, is_digits, read};

const BRACKETS: &str = "write a list in square brackets, as in `[9, 8, 7]`, which a spreadsheet leaves alone";

/// What the text of a cell is.
#[derive(Debug, PartialEq)]
pub(super) enum Split<'a> {
    Single,
    List(Vec<&'a str>),
    /// It could be a list or the other thing that is named.
    Ambiguous {
        other: &'static str,
        help: &'static str,
    },
}

pub(super) fn split(text: &str) -> Split<'_> {
    if let Some(inside) = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        return in_brackets(inside.trim());
    }
    for marks in [&['/'][..], &[';', '\n'], &[',']] {
        let parts: Vec<&str> = text.split(marks).map(str::trim).collect();
        if parts.len() > 1 && parts.iter().all(|part| is_number(part) || *part == "inf") {
            return bare(text, marks[0], parts);
        }
    }
    // `1,5, 2,5`
    let parts: Vec<&str> = text.split(", ").collect();
    if parts.len() > 1 && parts.iter().all(|part| is_number(part)) { mixed_commas() } else { Split::Single }
}

fn is_number(text: &str) -> bool {
    read(text, None) != Reading::NoNumber
}

/// Numbers with `mark` between them, and no brackets.
fn bare<'a>(text: &str, mark: char, parts: Vec<&'a str>) -> Split<'a> {
    let ambiguous = |other| Split::Ambiguous { other, help: BRACKETS };
    let has_padding = parts.iter().any(|part| is_padded(part));
    match mark {
        '/' if is_date(&parts) => ambiguous("a date that a spreadsheet made of one"),
        '/' if parts.len() == 2 => Split::Ambiguous {
            other: "a division",
            help: "write a list as `[9, 8]`, and a division as `(9/8)`",
        },
        // `1,5`, `1,250.5` and `1,000,000`
        ',' if is_number(text) && (parts.len() == 2 || has_padding) => Split::Single,
        ',' if is_number(text) => ambiguous("one large number"),
        ',' if has_padding || has_both_commas(text) => mixed_commas(),
        _ => with_like_units(parts),
    }
}

fn in_brackets(inside: &str) -> Split<'_> {
    if inside.is_empty() {
        return Split::List(Vec::new());
    }
    if inside.contains(';') {
        return with_like_units(outside_brackets(inside, ';'));
    }
    let parts = outside_brackets(inside, ',');
    let are_numbers = parts.iter().all(|part| is_number(part));
    match &parts[..] {
        [only] if only.split('/').count() > 1 && only.split('/').all(|part| is_number(part.trim())) => {
            with_like_units(only.split('/').map(str::trim).collect())
        }
        _ if are_numbers && (has_both_commas(inside) || parts.iter().any(|part| is_padded(part))) => {
            mixed_commas()
        }
        _ => with_like_units(parts),
    }
}

fn mixed_commas() -> Split<'static> {
    Split::Ambiguous {
        other: "numbers with commas in them",
        help: "put semicolons between the ranks, as in `[1,5; 2,5]`",
    }
}

/// Whether some commas have a space after them and some have not.
fn has_both_commas(text: &str) -> bool {
    let spaced = text.matches(", ").count();
    spaced > 0 && spaced < text.matches(',').count()
}

/// `10/20/30%` is meant as three percentages, but does not say so.
fn with_like_units(parts: Vec<&str>) -> Split<'_> {
    match &parts[..] {
        [others @ .., last]
            if last.ends_with('%')
                && others.iter().any(|part| *part != "0" && is_number(part) && !part.ends_with('%')) =>
        {
            Split::Ambiguous { other: "percentages throughout", help: "give each its `%`, or none" }
        }
        _ => Split::List(parts),
    }
}

/// Splits at each `mark` that is neither in round brackets nor in quotes. One at the very end is dropped.
fn outside_brackets(text: &str, mark: char) -> Vec<&str> {
    let (mut depth, mut quote) = (0_usize, None);
    let is_mark = |c: char| {
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (None, '"' | '\'') => quote = Some(c),
            (None, '(') => depth += 1,
            (None, ')') => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == mark && depth == 0 && quote.is_none()
    };
    text.split_terminator(is_mark).map(str::trim).collect()
}

/// Such as `09` or `000`, which nobody types for a rank.
fn is_padded(part: &str) -> bool {
    matches!(part.as_bytes(), [b'0', b'0'..=b'9', ..])
}

/// A spreadsheet takes `9/8/7` for a date, and saves it with a padded part or a whole year.
fn is_date(parts: &[&str]) -> bool {
    let is_year = |part: &str| part.parse().is_ok_and(|year: u16| (1900..2100).contains(&year));
    let is_day = |part: &str| part.parse().is_ok_and(|day: u8| (1..=31).contains(&day));
    let has_year = match *parts {
        [first, middle, last] => {
            is_day(middle) && (is_year(first) && is_day(last) || is_day(first) && is_year(last))
        }
        _ => false,
    };
    parts.iter().all(|part| is_digits(part)) && (has_year || parts.iter().any(|part| is_padded(part)))
}

/// Whether a formula has a part such as `80/120/160`, which it would divide.
pub(super) fn has_slashed_numbers(formula: &str) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || "._".contains(c);
    let parts: Vec<&str> = formula.split('/').map(str::trim).collect();
    parts.array_windows().any(|[before, middle, after]| {
        let last_word = before.rsplit(|c| !is_word(c)).next().unwrap_or_default();
        is_number(last_word) && is_number(middle) && after.starts_with(|c: char| c.is_ascii_digit())
    })
}

/// The list that a whole number may have been typed as: a spreadsheet reads `80,120,160` as 80120160.
pub(super) fn run_together(number: f64) -> Option<String> {
    if !(1e6..1e18).contains(&number) || number != libm::trunc(number) {
        return None;
    }
    let rests = std::iter::successors(Some(number as u64), |rest| Some(rest / 1000).filter(|&rest| rest > 0));
    let mut groups: Vec<u64> = rests.map(|rest| rest % 1000).collect();
    groups.reverse();
    let is_steady = groups.is_sorted() || groups.iter().rev().is_sorted();
    let has_no_padding = groups[1..].iter().all(|&group| group >= 100);
    // Nines throughout are a way to say "no limit".
    let is_nines = groups[1..].iter().all(|&group| group == 999);
    (is_steady && has_no_padding && !is_nines).then(|| format!("{groups:?}"))
}
