//! The one place where the bytes of a user's file become text.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

/// What becomes of bytes that have no byte order mark and are not UTF-8.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Legacy {
    /// They are an error.
    Refused,
    /// They are Windows-1252, which is what Excel's plain "CSV" writes in western countries.
    Windows1252,
}

/// The text of a file, without its byte order mark.
#[derive(Debug)]
pub struct Decoded<'a> {
    /// With U+FFFD in place of bytes that are invalid.
    pub text: Cow<'a, str>,
    /// The offset in `text` of the first thing that is not text. The file must then be refused.
    pub fault: Option<usize>,
    /// Whether [`Legacy::Windows1252`] was needed.
    pub is_windows_1252: bool,
}

/// Reads the encoding that a byte order mark names, and otherwise UTF-8.
pub fn decode(bytes: &[u8], legacy: Legacy) -> Decoded<'_> {
    let (text, _, is_malformed) = UTF_8.decode(bytes);
    // A file with some UTF-8 in it is damaged, and Windows-1252 would turn its sound parts into nonsense.
    let is_windows_1252 = is_malformed
        && legacy == Legacy::Windows1252
        && Encoding::for_bom(bytes).is_none()
        && bytes.utf8_chunks().all(|chunk| chunk.valid().is_ascii());
    let text = if is_windows_1252 { WINDOWS_1252.decode_without_bom_handling(bytes).0 } else { text };
    // A zero is valid UTF-8, but means UTF-16 without a mark, or no text at all.
    let fault = if is_malformed { text.find(['\0', char::REPLACEMENT_CHARACTER]) } else { text.find('\0') };
    Decoded { text, fault, is_windows_1252 }
}
