//! Opening a game's save for the repl.

use std::path::Path;

use statblock::{Recording, Rules, World};

use crate::disk;
use crate::terminal::{PLAIN, Terminal};

/// How many of the names that the rules lack an error lists.
const MOST_LISTED: usize = 10;

/// Unless `adapts` is set, a save that uses names which the rules lack is an error.
pub fn open(file: &Path, rules: Rules, adapts: bool, terminal: &mut Terminal) -> Result<World, String> {
    // All stored formats have one limit.
    let bytes = disk::read(file, Recording::MAX_BYTES)?;
    let mut world = World::new(rules);
    let changes = world.load(&bytes).map_err(|error| format!("error: {}: {error}", file.display()))?;
    let dropped: Vec<_> = changes.iter().filter(|change| change.new.is_none()).collect();
    if !dropped.is_empty() && !adapts {
        let listed = dropped.iter().take(MOST_LISTED);
        let mut lines: Vec<_> =
            listed.map(|change| format!("  {}: `{}`", change.section, change.old.escape_debug())).collect();
        if dropped.len() > MOST_LISTED {
            lines.push(format!("  and {} more", dropped.len() - MOST_LISTED));
        }
        return Err(format!(
            "error: {} was saved under other rules; these do not have\n{}\n  \
             help: give the game's own rules, or add `--adapt` to open it without those",
            file.display(),
            lines.join("\n")
        ));
    }
    changes.iter().for_each(|change| terminal.line(&[(PLAIN, &change.to_string())]));
    drop(world.drain_events());
    Ok(world)
}
