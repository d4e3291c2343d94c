//! Recordings
//!
//! A recording has the rules, a starting state and every change after it. `statblock replay` opens it too.

use statblock::{Checks, Recording, Replay};

use crate::error::{Status, guard};
use crate::handles::{Bool, World};
use crate::memory::{List, Out, OutList};

/// Records every change from now on, in place of any recording that was running. With `every_step`, the state is
/// hashed after each change, which costs as much as a save, and a replay can name the first step that differs.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_start_recording(world: World, every_step: Bool) -> Status {
    guard(|| {
        world.change(|parts| {
            parts.world.start_recording(if every_step.get() { Checks::EveryStep } else { Checks::AtEnd });
            parts.kept.recording = Vec::new();
            Ok(())
        })
    })
}

/// Ends the recording and gives its bytes; none if no recording was running. If the buffer is too small, the
/// recording has ended all the same, and the next call gives it.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_stop_recording(
    world: World,
    buffer: OutList<u8>,
    capacity: usize,
    length: Out<usize>,
) -> Status {
    guard(|| {
        world.change(|parts| {
            if let Some(recording) = parts.world.stop_recording() {
                parts.kept.recording = recording.to_bytes();
            }
            buffer.write_bytes(capacity, length, &parts.kept.recording)?;
            parts.kept.recording = Vec::new();
            Ok(())
        })
    })
}

/// Plays a recording with this world's native calculations. The world then starts anew, with the rules and the state
/// that the recording ends in, and with its calculations. If the replay goes another way, the message names the step.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_replay(world: World, bytes: List<u8>, length: usize) -> Status {
    guard(|| {
        let recording = Recording::from_bytes(bytes.bytes(length, "bytes")?)?;
        world.change(|parts| {
            let mut replay = Replay::new(&recording)?;
            for (name, calculation) in &parts.kept.calculations {
                // The recording's rules need not declare each of them.
                _ = replay.register(name, calculation.clone());
            }
            *parts.world = replay.finish()?;
            parts.inbox.clear();
            Ok(())
        })
    })
}
