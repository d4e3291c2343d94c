//! `statblock rename`.

use std::path::Path;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};
use statblock::text::{Legacy, decode};
use statblock_editor::{Edit, edited, renamable_kinds};

use crate::disk::{self, Change};
use crate::sources::SCENARIO_BYTES;
use crate::terminal::{GOOD, PLAIN, Terminal};
use crate::uses::Within;
use crate::workspace::{self, Workspace};

/// Change a name in rules, tables and scenarios, and record that under [renames]
#[derive(clap::Args)]
#[command(after_help = "\
Changes either all files or none. Comments, layout and encodings stay.

Examples:
  statblock rename Might Vigour .
  statblock rename Status.Slow Status.Debuff.Slow adventure rules scenarios
  statblock rename Fireball FireBolt --kind abilities .")]
pub struct Arguments {
    /// The name that the rules have now
    old: String,
    /// The name that they are to have
    new: String,
    #[command(flatten)]
    within: Within,
}

pub fn rename(Arguments { old, new, within }: &Arguments, terminal: &mut Terminal) -> Result<(), String> {
    let project = Workspace::read(&within.paths)?;
    let index = project.index();
    let mut symbols = within.symbols(&index, old)?;
    let tables = renamable_kinds().filter(|(kind, _)| symbols.iter().any(|symbol| symbol.kind == *kind));
    let flags: Vec<String> = tables.map(|(_, table)| format!("`--kind {table}`")).collect();
    if flags.len() > 1 {
        return Err(format!("error: several things are named `{old}`; add {}", flags.join(" or ")));
    }
    let edits = index
        .rename(&symbols.remove(0), new)
        .map_err(|cause| format!("error: cannot rename `{old}`: {cause}"))?;
    let changes =
        edits.iter().map(|(path, edits)| change(path, project.text(path).unwrap_or_default(), edits));
    disk::write_all(&changes.collect::<Result<Vec<_>, _>>()?)?;
    // Printing comes after all writing, so that a closed pipe cannot leave half a rename.
    edits.keys().for_each(|path| terminal.line(&[(GOOD, "changed "), (PLAIN, &workspace::shown(path))]));
    Ok(())
}

/// The edited file in the encoding that it has now.
fn change<'a>(path: &'a Path, text: &str, edits: &[Edit]) -> Result<Change<'a>, String> {
    let refusal = |cause: &str| format!("error: cannot change {}: {cause}", workspace::shown(path));
    let old = disk::read(path, SCENARIO_BYTES)?;
    let decoded = decode(&old, Legacy::Windows1252);
    if decoded.fault.is_some() {
        return Err(refusal("it is not UTF-8 text"));
    } else if decoded.text != text {
        return Err(refusal("it was saved again meanwhile"));
    }
    let text = edited(text, edits);
    let (encoding, mark) = Encoding::for_bom(&old).unzip();
    let body: Vec<u8> = if encoding == Some(UTF_16LE) {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    } else if encoding == Some(UTF_16BE) {
        text.encode_utf16().flat_map(u16::to_be_bytes).collect()
    } else if decoded.is_windows_1252 {
        let (bytes, _, has_lost_letters) = WINDOWS_1252.encode(&text);
        if has_lost_letters {
            return Err(refusal("Windows-1252 cannot spell the new name; save the file as UTF-8"));
        }
        bytes.into_owned()
    } else {
        text.into_bytes()
    };
    let new = [&old[..mark.unwrap_or(0)], &body].concat();
    Ok(Change { path, old, new })
}
