//! The `statblock` program.

mod check;
mod disk;
mod import;
mod json;
mod replay;
mod run;
mod sim;
mod sources;
mod table;
mod terminal;
mod test;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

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
    Run(run::Arguments),
    Test(test::Arguments),
    Sim(sim::Arguments),
    Import(import::Arguments),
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
        Command::Run(arguments) => run::run(&arguments, &mut terminal),
        Command::Test(arguments) => test::test(&arguments, &mut terminal),
        Command::Sim(arguments) => sim::sim(&arguments, &mut terminal),
        Command::Import(arguments) => import::import(&arguments, &mut terminal),
        Command::Replay { file, other } => replay::replay(&file, other.as_deref(), &mut terminal),
        Command::Check { paths } => check::check(&paths, &mut terminal),
    };
    terminal.flush();
    if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
