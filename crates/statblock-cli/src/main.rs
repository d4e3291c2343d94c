//! The `statblock` program.

mod check;
mod disk;
mod json;
mod replay;
mod run;
mod sources;
mod table;
mod terminal;
mod test;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use statblock_scenario::{Options, Step};

use crate::terminal::Terminal;

/// Play, test and check the rules of a game's stats, status effects, vitals and abilities.
#[derive(Parser)]
#[command(
    name = "statblock",
    version,
    arg_required_else_help = true,
    after_help = "\
Examples:
  statblock run examples/gym.scenario    Print what happens, moment by moment
  statblock test examples docs           Run every scenario in these folders
  statblock check adventure my_rules/    Find the mistakes in rules that build on a pack"
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Play a scenario and print its timeline
    #[command(after_help = "\
Exits with 1 if the rules, a command or an expectation fails.

Examples:
  statblock run examples/gym.scenario
  statblock run examples/duel.scenario --json > duel.jsonl
  statblock run examples/duel.scenario --record duel.recording --save duel.json")]
    Run {
        /// A .scenario file, or a .md file with `scenario` blocks
        file: PathBuf,
        /// Show every event: cues, totals, repeats, and tags that only echo a status
        #[arg(long)]
        all: bool,
        /// Print only the events, all of them, as JSON Lines
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        outputs: run::Outputs,
    },
    /// Run every scenario under the paths and report those that fail
    #[command(after_help = "\
Ends with the line `N passed, M failed`. Exits with 0 only if at least one case ran and none failed.

Examples:
  statblock test examples docs/scenarios.md
  statblock test examples --step 0.016 --roundtrip")]
    Test {
        /// .scenario files, .md files, or folders to search for them
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Also run each case with time cut into steps of this size, and fail it if anything differs
        #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
        step: Option<Step>,
        /// Also run each case with the world saved, dropped and loaded after every line, and fail it if anything
        /// differs
        #[arg(long)]
        roundtrip: bool,
    },
    /// Play a recording and check its state at every step, or find where two recordings differ
    #[command(after_help = "\
Exits with 1 if a step differs, and names the first.

Examples:
  statblock replay duel.recording
  statblock replay server.recording client.recording")]
    Replay {
        /// A recording, from `statblock run --record` or from a game
        file: PathBuf,
        /// A second recording, to compare with the first without playing either
        other: Option<PathBuf>,
    },
    /// Load rules and report every error and warning
    #[command(after_help = "\
Exits with 1 if there are errors.

Examples:
  statblock check rules.toml
  statblock check adventure my_rules/ my_mod.toml
  statblock check examples/duel.scenario")]
    Check {
        /// Layers of rules, lowest first: files, folders or packs. A .scenario or .md file stands for the rules
        /// that its cases use
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
}

fn main() -> ExitCode {
    let command = Arguments::parse().command;
    let mut terminal = Terminal::new();
    let succeeded = match command {
        Command::Run { file, json: true, outputs, .. } => run::events(&file, &outputs, &mut terminal),
        Command::Run { file, all, outputs, .. } => run::timeline(&file, all, &outputs, &mut terminal),
        Command::Test { paths, step, roundtrip } => {
            let options = step.into_iter().fold(Options::default(), Options::step);
            test::test(&paths, if roundtrip { options.roundtrip() } else { options }, &mut terminal)
        }
        Command::Replay { file, other } => replay::replay(&file, other.as_deref(), &mut terminal),
        Command::Check { paths } => check::check(&paths, &mut terminal),
    };
    terminal.flush();
    if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
