//! `statblock run`.

use std::path::{Path, PathBuf};

use statblock::World;
use statblock_report::{Recorder, page};
use statblock_scenario::{Case, Disk, Entry, Observer, Options, Report, Timeline};

use crate::table::Table;
use crate::terminal::{BOLD, Terminal};
use crate::{disk, json, sources};

/// Play a scenario and print its timeline
#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "\
Exits with 1 if the rules, a command or an expectation fails.

Examples:
  statblock run examples/gym.scenario
  statblock run examples/gym.scenario --html gym.html
  statblock run examples/duel.scenario --json > duel.jsonl
  statblock run examples/duel.scenario --record duel.recording --save duel.json")]
pub struct Arguments {
    /// A .scenario file, or a .md file with `scenario` blocks
    pub file: PathBuf,
    /// Show every event: cues, totals, repeats, and tags that only echo a status
    #[arg(long)]
    all: bool,
    /// Print only the events, all of them, as JSON Lines
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    outputs: Outputs,
}

pub fn run(Arguments { file, all, json, outputs }: &Arguments, terminal: &mut Terminal) -> bool {
    if *json { events(file, outputs, terminal) } else { timeline(file, *all, outputs, terminal) }
}

/// The files that a run writes.
#[derive(clap::Args)]
struct Outputs {
    /// Write a page with charts of the run, on which every number explains itself
    #[arg(long, value_name = "OUT")]
    html: Option<PathBuf>,
    /// Write a recording, for `statblock replay`
    #[arg(long, value_name = "OUT")]
    record: Option<PathBuf>,
    /// Write the final state as a save; as JSON if OUT ends in .json
    #[arg(long, value_name = "OUT")]
    save: Option<PathBuf>,
}

impl Outputs {
    fn write(&self, mut world: World) -> Result<(), String> {
        if let Some((path, recording)) = self.record.as_ref().zip(world.stop_recording()) {
            disk::write(path, &recording.to_bytes())?;
        }
        self.save.iter().try_for_each(|path| {
            let is_json = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
            disk::write(path, &if is_json { world.save_json().into_bytes() } else { world.save() })
        })
    }
}

fn timeline(file: &Path, shows_all: bool, outputs: &Outputs, terminal: &mut Terminal) -> bool {
    each_case(file, outputs, terminal, |case, play, terminal| {
        if !case.title().is_empty() {
            terminal.line(&[(BOLD, "## "), (BOLD, case.title()), (BOLD, "\n")]);
        }
        let mut timeline = if shows_all { Timeline::complete() } else { Timeline::default() };
        let mut table = Table::default();
        let report = play(&mut |entry| {
            timeline.record(entry);
            table.add(timeline.take_rows(), terminal);
        });
        table.add(timeline.finish(), terminal);
        table.print(terminal);
        if !case.title().is_empty() {
            terminal.line(&[]);
        }
        report
    })
}

fn events(file: &Path, outputs: &Outputs, terminal: &mut Terminal) -> bool {
    each_case(file, outputs, terminal, |case, play, terminal| {
        play(&mut |entry| match entry {
            Entry::Events(events) => {
                events.iter().for_each(|event| terminal.verbatim(&json::line(&event, case.title())))
            }
            Entry::Warning(warning) => terminal.complain(warning),
            Entry::Failure(failure) => terminal.complain(failure),
            _ => {}
        })
    })
}

/// Runs a case for an observer.
type Play<'a> = dyn FnMut(&mut Observer<'_>) -> Report + 'a;

/// Whether the file could be read, every case passed and the outputs were written.
fn each_case(
    file: &Path,
    outputs: &Outputs,
    terminal: &mut Terminal,
    mut run: impl FnMut(&Case, &mut Play<'_>, &mut Terminal) -> Report,
) -> bool {
    let options = if outputs.record.is_some() { Options::default().record() } else { Options::default() };
    let result = sources::read_some(file).and_then(|cases| {
        refuse_overwriting(file, [&outputs.html, &outputs.record, &outputs.save].into_iter().flatten())?;
        if cases.len() > 1 && (outputs.record.is_some() || outputs.save.is_some()) {
            let (file, count) = (file.display(), cases.len());
            return Err(format!("error: {file} holds {count} cases, and `--record` and `--save` take one"));
        }
        let (mut all_passed, mut drawings) = (true, String::new());
        for case in &cases {
            let mut recorder = outputs.html.as_ref().map(|_| Recorder::new(case.title()));
            let mut play = |observer: &mut Observer<'_>| {
                case.run(&Disk, options, &mut |entry| {
                    observer(entry);
                    recorder.iter_mut().for_each(|recorder| recorder.record(entry));
                })
            };
            let report = run(case, &mut play, terminal);
            all_passed &= report.passed();
            report.into_world().map_or(Ok(()), |world| outputs.write(world))?;
            drawings.extend(recorder.map(Recorder::finish));
        }
        if let Some(path) = &outputs.html {
            let title = file.file_name().unwrap_or_default().to_string_lossy();
            disk::write(path, page(&title, &drawings).as_bytes())?;
        }
        Ok(all_passed)
    });
    result.map_err(|error| terminal.complain(error)).unwrap_or(false)
}

/// A slip of the shell's completion must not cost the scenario, and one output must not replace another.
pub fn refuse_overwriting<'a>(
    input: &Path,
    outputs: impl Iterator<Item = &'a PathBuf>,
) -> Result<(), String> {
    let resolve = |path: &Path| {
        path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.to_owned())
    };
    let mut taken = vec![resolve(input)];
    for output in outputs {
        if taken.contains(&resolve(output)) {
            return Err(format!(
                "error: {} is named twice; give each output a file of its own",
                output.display()
            ));
        }
        taken.push(resolve(output));
    }
    Ok(())
}
