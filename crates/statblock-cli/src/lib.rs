//! The `statblock` program, as a function, so that the Python package can bring it too. It has no stable interface.

mod check;
mod disk;
mod finding;
mod import;
mod json;
mod lsp;
mod names;
mod new;
mod rename;
mod repl;
mod replay;
mod run;
mod sim;
mod sources;
mod table;
mod terminal;
mod test;
mod uses;
mod watch;
mod workspace;

use std::ffi::OsString;
use std::path::PathBuf;
use std::slice;

use clap::{Parser, Subcommand};
use statblock::Rules;

use crate::terminal::Terminal;
use crate::watch::Watchable;

/// Play, test and check the rules of a game's stats, status effects, vitals and abilities.
#[derive(Parser)]
#[command(
    name = "statblock",
    version,
    arg_required_else_help = true,
    after_help = "\
Examples:
  statblock new my_game                  # Start with commented rules and a scenario
  statblock run examples/gym.scenario    # Print what happens, moment by moment
  statblock test scenarios --watch       # Run every scenario, again at each save
  statblock check adventure my_rules/    # Find the mistakes in rules that build on a pack
  statblock repl adventure               # Try things out"
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    New(new::Arguments),
    Check(Watchable<check::Arguments>),
    Run(Watchable<run::Arguments>),
    Test(Watchable<test::Arguments>),
    Repl(repl::Arguments),
    Sim(sim::Arguments),
    Import(import::Arguments),
    Lsp(lsp::Arguments),
    Uses(uses::Arguments),
    Rename(rename::Arguments),
    Names(names::Arguments),
    /// Play a recording and check its state at every step, or find where two recordings differ
    #[command(after_help = "\
Exits with 1 if a step differs, and names the first.

Examples:
  statblock replay duel.recording
  statblock replay duel.recording --at 12
  statblock replay server.recording client.recording")]
    Replay {
        /// A recording, from `statblock run --record` or from a game
        file: PathBuf,
        /// A second recording, to compare with the first without playing either
        other: Option<PathBuf>,
        /// Stop before this step, counted from 0, and open the repl there
        #[arg(long, value_name = "STEP", conflicts_with = "other")]
        at: Option<usize>,
    },
    /// Print the JSON Schema of a rule file, for an editor
    #[command(after_help = "\
An editor finds it through a first line in the rule file: #:schema ./statblock.schema.json

Examples:
  statblock schema > statblock.schema.json")]
    Schema,
}

/// Runs the program, and tells whether it succeeded. The first argument is the program's name. Help, wrong arguments
/// and a closed pipe end the process.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> bool {
    let command = Arguments::parse_from(arguments).command;
    let mut terminal = Terminal::new();
    let succeeded = match command {
        Command::New(arguments) => new::new(&arguments, &mut terminal),
        Command::Check(command) => command.run(&command.arguments.paths, check::check, &mut terminal),
        Command::Run(command) => {
            command.run(slice::from_ref(&command.arguments.file), run::run, &mut terminal)
        }
        Command::Test(command) => command.run(&command.arguments.paths, test::test, &mut terminal),
        Command::Repl(arguments) => repl::repl(&arguments, &mut terminal),
        Command::Sim(arguments) => sim::sim(&arguments, &mut terminal),
        Command::Import(arguments) => import::import(&arguments, &mut terminal),
        Command::Lsp(arguments) => terminal.outcome(|_| lsp::serve(&arguments)),
        Command::Uses(arguments) => terminal.outcome(|terminal| uses::uses(&arguments, terminal)),
        Command::Rename(arguments) => terminal.outcome(|terminal| rename::rename(&arguments, terminal)),
        Command::Names(arguments) => terminal.outcome(|terminal| names::names(&arguments, terminal)),
        Command::Replay { file, at: Some(step), .. } => replay::stop_at(&file, step, &mut terminal),
        Command::Replay { file, other, at: None } => replay::replay(&file, other.as_deref(), &mut terminal),
        Command::Schema => {
            terminal.verbatim(Rules::schema().trim_end());
            true
        }
    };
    terminal.flush();
    succeeded
}
