//! Runs statblock and its peers through the same workloads, and reports medians.

mod check;
mod data;
mod fight;
mod heap;
mod options;
mod random;
mod report;
mod runner;
mod scenes;
mod workload;
mod workloads;

use std::io::{self, Write};
use std::process::ExitCode;

use options::{Options, Request};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const BAD_ARGUMENTS: u8 = 2;

fn main() -> ExitCode {
    let arguments = std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned());
    let outcome = match Request::parse(arguments) {
        Ok(Request::Help) => write!(io::stdout(), "{}", options::help()).map_err(Into::into),
        Ok(Request::Run(options)) => run(&options),
        Err(error) => {
            eprintln!("error: {error}\nTry --help.");
            return ExitCode::from(BAD_ARGUMENTS);
        }
    };
    if let Err(error) = outcome {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run(options: &Options) -> Result<()> {
    let mut out = io::stdout();
    if !options.json {
        writeln!(out, "{}", report::table_header())?;
    }
    for workload in &options.workloads {
        let entities = options.entities.unwrap_or(workload.entities);
        let medians = runner::run(workload, entities, options.only.as_deref())?;
        let format = if options.json { report::json_line } else { report::table_rows };
        writeln!(out, "{}", format(workload, entities, &medians))?;
    }
    Ok(())
}
