//! `statblock replay`.

use std::path::Path;

use statblock::{Recording, Replay, ReplayError};

use crate::disk;
use crate::terminal::{BOLD, FAINT, GOOD, PLAIN, Terminal};

/// Plays one recording, or compares it with another.
pub fn replay(file: &Path, other: Option<&Path>, terminal: &mut Terminal) -> bool {
    let result = open(file).and_then(|recording| match other {
        Some(other) => compare(&recording, &open(other)?, terminal),
        None => play(&recording, terminal).map_err(|error| format!("error: {}: {error}", file.display())),
    });
    result.map_err(|error| terminal.complain(error)).is_ok()
}

fn open(file: &Path) -> Result<Recording, String> {
    Recording::from_bytes(&disk::read(file, Recording::MAX_BYTES)?)
        .map_err(|error| format!("error: {}: {error}", file.display()))
}

fn play(recording: &Recording, terminal: &mut Terminal) -> Result<(), ReplayError> {
    let mut replay = Replay::new(recording)?;
    let width = recording.steps().len().saturating_sub(1).to_string().len();
    for (index, step) in recording.steps().enumerate() {
        terminal.line(&[(FAINT, &format!("{index:>width$}  ")), (BOLD, &format!("> {step}"))]);
        for event in replay.step()?.unwrap_or_default() {
            terminal.line(&[(PLAIN, &format!("{:width$}      {}", "", event.named(replay.world().rules())))]);
        }
    }
    replay.finish()?;
    summarize("as recorded", recording, terminal);
    Ok(())
}

fn compare(first: &Recording, second: &Recording, terminal: &mut Terminal) -> Result<(), String> {
    if let Some(divergence) = first.first_difference(second) {
        return Err(format!("error: {divergence}"));
    }
    summarize("the same in both", first, terminal);
    Ok(())
}

fn summarize(verdict: &str, recording: &Recording, terminal: &mut Terminal) {
    let (steps, hash) = (recording.steps().len(), recording.state_hash());
    let plural = if steps == 1 { "" } else { "s" };
    terminal.line(&[(GOOD, &format!("{steps} step{plural}, {verdict}; state hash {hash:016x}"))]);
}
