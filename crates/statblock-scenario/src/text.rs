//! Text as people save it, and as a terminal can safely show it.

use std::fmt;

use statblock::text::{self, Legacy};

/// A file that is neither UTF-8 nor UTF-16 with a byte order mark.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DecodeError {
    line: usize,
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {} is not UTF-8 text; save the file as UTF-8", self.line)
    }
}

impl std::error::Error for DecodeError {}

/// Reads UTF-8, or UTF-16 with a byte order mark.
pub fn decode(bytes: &[u8]) -> Result<String, DecodeError> {
    let decoded = text::decode(bytes, Legacy::Refused);
    match decoded.fault {
        Some(at) => Err(DecodeError { line: decoded.text[..at].matches('\n').count() + 1 }),
        None => Ok(decoded.text.into_owned()),
    }
}

/// Escapes the characters that would move a terminal's cursor, colour it or reorder its text.
/// Line breaks stay, and a tab becomes a space.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' => safe.push(c),
            '\t' => safe.push(' '),
            '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => safe.extend(c.escape_unicode()),
            _ if c.is_control() => safe.extend(c.escape_unicode()),
            _ => safe.push(c),
        }
    }
    safe
}

/// Why a word that looks right may be wrong, if the cause does not show. `help` may quote the word that was meant.
pub(crate) fn hidden_difference(word: &str, help: &str) -> Option<String> {
    let is_invisible = |c: &char| {
        matches!(c, '\u{A0}' | '\u{AD}' | '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{2060}' | '\u{FEFF}')
    };
    let has_loose_accent =
        |text: &str| text.contains(|c| matches!(c, '\u{300}'..='\u{36F}' | '\u{3099}' | '\u{309A}'));
    if let Some(c) = word.chars().find(is_invisible) {
        return Some(format!("it holds the invisible character U+{:04X}; type it again", u32::from(c)));
    }
    let differs = help.starts_with("did you mean") && has_loose_accent(word) != has_loose_accent(help);
    differs.then(|| {
        "one of the two has an accent as a character of its own; copy the name from where it is defined"
            .into()
    })
}

/// Asks after the candidate that `name` is most likely a slip for, if any is close.
pub(crate) fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    /// Longer text is no slip of the finger, and comparing it would be slow.
    const LONGEST: usize = 256;
    if name.len() > LONGEST {
        return None;
    }
    let wanted = name.to_lowercase();
    let allowed = wanted.chars().count() / 3 + 1;
    let distances =
        candidates.into_iter().map(|known| (strsim::osa_distance(&wanted, &known.to_lowercase()), known));
    distances
        .min()
        .filter(|&(edits, _)| edits <= allowed)
        .map(|(_, known)| format!("did you mean `{known}`?"))
}

/// Help for an unknown name: its nearest match, or else what there is to choose from.
pub(crate) fn suggest<'a>(name: &str, kinds: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_LISTED: usize = 32;
    let candidates: Vec<&str> = candidates.into_iter().collect();
    did_you_mean(name, candidates.iter().copied()).unwrap_or_else(|| match candidates.len() {
        0 => format!("there are no {kinds} here"),
        1..=MOST_LISTED => format!("the {kinds} are: {}", candidates.join(", ")),
        _ => format!("the {kinds} are: {}, ...", candidates[..MOST_LISTED].join(", ")),
    })
}
