//! `statblock replay`.

use std::path::Path;

use statblock::{Recording, Replay, ReplayError, World};
use statblock_scenario::{HISTORY_LENGTH, format_time};

use crate::terminal::{BOLD, FAINT, GOOD, PLAIN, Terminal};
use crate::{disk, repl};

/// Plays one recording, or compares it with another.
pub fn replay(file: &Path, other: Option<&Path>, terminal: &mut Terminal) -> bool {
    let result = open(file).and_then(|recording| match other {
        Some(other) => compare(&recording, &open(other)?, terminal),
        None => play(&recording, terminal).map_err(|error| format!("error: {}: {error}", file.display())),
    });
    result.map_err(|error| terminal.complain(error)).is_ok()
}

/// Plays the steps before `step`, and goes on in the repl.
pub fn stop_at(file: &Path, step: usize, terminal: &mut Terminal) -> bool {
    let stopped = open(file).and_then(|recording| {
        let (name, count) = (file.display(), recording.steps().len());
        if step > count {
            return Err(format!("error: {name} has {}, so `--at` takes 0 to {count}", counted(count)));
        }
        let world = play_until(&recording, step).map_err(|error| format!("error: {name}: {error}"))?;
        let place = match recording.steps().nth(step) {
            Some(next) => format!("before step {step}: {next}"),
            None => "after the last step.".to_owned(),
        };
        terminal.line(&[(FAINT, &format!("Stopped at {}, {place}", format_time(world.now())))]);
        Ok(world)
    });
    stopped.map_err(|error| terminal.complain(error)).is_ok_and(|world| repl::repl_in(world, terminal))
}

fn play_until(recording: &Recording, step: usize) -> Result<World, statblock::Error> {
    let mut replay = Replay::new(recording)?;
    replay.set_history_length(HISTORY_LENGTH)?;
    if step == recording.steps().len() {
        return Ok(replay.finish()?);
    }
    for _ in 0..step {
        replay.step()?;
    }
    Ok(replay.stop())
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
            let text = format!("{:width$}      {}", "", event.named(replay.world().rules()));
            match replay.world().label(event.entity()).unwrap_or_default() {
                "" => terminal.line(&[(PLAIN, &text)]),
                label => terminal.line(&[(PLAIN, &text), (FAINT, &format!("  # {}", repl::quoted(label)))]),
            }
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
    let (steps, hash) = (counted(recording.steps().len()), recording.state_hash());
    terminal.line(&[(GOOD, &format!("{steps}, {verdict}; state hash {hash:016x}"))]);
}

fn counted(steps: usize) -> String {
    format!("{steps} step{}", if steps == 1 { "" } else { "s" })
}
