//! The `statblock` program.

use std::process::ExitCode;

fn main() -> ExitCode {
    if statblock_cli::run(std::env::args_os()) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
