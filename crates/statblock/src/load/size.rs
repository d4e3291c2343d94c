//! Refuses TOML that would take gigabytes to parse, before the parser sees it.

use super::recover::string_end;
use crate::base::limits;

/// Which limit the text passes, if any.
pub(super) fn excess(text: &str) -> Option<String> {
    if text.len() > limits::FILE_BYTES {
        return Some(format!("this file is larger than {} MiB", limits::FILE_BYTES >> 20));
    } else if text.len() <= limits::KEY_DOTS {
        return None;
    }
    let (bytes, mut at, mut tokens, mut dots) = (text.as_bytes(), 0, 0, 0);
    while let Some(&byte) = bytes.get(at) {
        at = match byte {
            b'"' | b'\'' => string_end(bytes, at).unwrap_or(bytes.len()),
            b'#' => text[at..].find('\n').map_or(bytes.len(), |length| at + length),
            b'0'..=b'9' => number_end(bytes, at),
            _ => word_end(bytes, at).max(at + 1),
        };
        tokens += usize::from(!matches!(byte, b' ' | b'\t' | b'\r'));
        dots += usize::from(byte == b'.');
        if tokens > limits::TOKENS {
            return Some(format!("this file has more than {} words, signs and lines", limits::TOKENS));
        } else if dots > limits::KEY_DOTS {
            return Some(format!("the keys of this file have more than {} dots", limits::KEY_DOTS));
        }
    }
    None
}

fn word_end(bytes: &[u8], mut at: usize) -> usize {
    while let Some(b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80..) = bytes.get(at) {
        at += 1;
    }
    at
}

/// A number takes its one decimal point with it.
fn number_end(bytes: &[u8], start: usize) -> usize {
    let end = word_end(bytes, start);
    if let [b'.', b'0'..=b'9', ..] = bytes[end..] { word_end(bytes, end + 1) } else { end }
}
