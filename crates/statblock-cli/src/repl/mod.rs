//! `statblock repl`.

mod editor;
mod look;
mod saved;
mod state;

use std::cell::RefCell;
use std::io::{self, BufRead, IsTerminal, Read};
use std::path::PathBuf;

use statblock::World;
use statblock_scenario::{decode, format_time};

use crate::sources::SCENARIO_BYTES;
use crate::terminal::{FAINT, Terminal};
use editor::Editor;
pub use look::quoted;
use state::{Next, ReplState};

/// Type scenario commands one at a time, with history and completion
#[derive(clap::Args)]
#[command(after_help = "\
Edit the rules while it runs: they are reloaded before the next line. `:save FILE` keeps what you typed as a
scenario, and `:help` lists the rest. With lines from a pipe, it exits with 1 if any of them fails.

Examples:
  statblock repl adventure
  statblock repl adventure my_rules/
  statblock repl my_rules/ --load game.save
  statblock repl examples/duel.scenario")]
pub struct Arguments {
    /// Layers of rules, lowest first: files, folders or packs. A .scenario file is played, and you go on from there
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Start from a game's save, under those rules
    #[arg(long, value_name = "SAVE", requires = "paths")]
    load: Option<PathBuf>,
    /// Open the save even if it uses names that the rules lack, and drop those
    #[arg(long, requires = "load")]
    adapt: bool,
}

pub fn repl(Arguments { paths, load, adapt }: &Arguments, terminal: &mut Terminal) -> bool {
    let mut state = ReplState::new();
    let opened = match load {
        Some(save) => state.open_save(paths, save, *adapt, terminal),
        None => state.open(paths, terminal),
    };
    opened.map_err(|error| terminal.complain(error)).is_ok() && read_lines(state, terminal)
}

/// The repl in a world that has its own rules.
pub fn repl_in(world: World, terminal: &mut Terminal) -> bool {
    let mut state = ReplState::new();
    state.start_in(world, terminal);
    read_lines(state, terminal)
}

fn read_lines(state: ReplState, terminal: &mut Terminal) -> bool {
    let result =
        if io::stdin().is_terminal() { run_interactive(state, terminal) } else { follow(state, terminal) };
    result.map_err(|error| terminal.complain(error)).unwrap_or(false)
}

/// With someone at the keyboard, a failed line is no failure of the program.
fn run_interactive(mut state: ReplState, terminal: &mut Terminal) -> Result<bool, String> {
    state.omit_echoes();
    let state = RefCell::new(state);
    let mut editor = Editor::new(&state)?;
    terminal.line(&[(FAINT, "Tab completes, `:help` helps, Ctrl-D leaves.")]);
    loop {
        terminal.flush();
        let prompt = format!("{}> ", format_time(state.borrow().now()));
        let Some(text) = editor.read(&prompt)? else { return Ok(true) };
        // A paste may hold several lines.
        if text.split(['\n', '\r']).any(|line| state.borrow_mut().take(line, terminal) == Next::Quit) {
            return Ok(true);
        }
    }
}

fn follow(mut state: ReplState, terminal: &mut Terminal) -> Result<bool, String> {
    let unreadable = |reason: &dyn std::fmt::Display| format!("error: cannot read the input: {reason}");
    for number in 1.. {
        terminal.flush();
        let mut bytes = Vec::new();
        let mut input = io::stdin().lock().take(SCENARIO_BYTES as u64 + 1);
        if input.read_until(b'\n', &mut bytes).map_err(|error| unreadable(&error))? > SCENARIO_BYTES {
            return Err(unreadable(&format!("line {number} is longer than {} MiB", SCENARIO_BYTES >> 20)));
        }
        let text = decode(&bytes).map_err(|_| unreadable(&format!("line {number} is not UTF-8 text")))?;
        let line = text.trim_end();
        if bytes.is_empty() || state.take(line, terminal) == Next::Quit {
            break;
        }
    }
    Ok(!state.has_failed())
}
