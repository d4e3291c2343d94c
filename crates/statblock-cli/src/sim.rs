//! `statblock sim`.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use statblock::Rules;
use statblock_scenario::{Case, Disk, decode};
use statblock_sim::{AimedAt, Goal, Results, Search, Seeds, Settings, Simulation, Sweep};

use crate::run::refuse_overwriting;
use crate::terminal::{BOLD, PLAIN, Terminal};
use crate::{disk, sources};

const FILE_BYTES: usize = 256 << 20;

/// Let a scenario's entities fight many times, and tell who wins and why
#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = "\
The fights begin where the scenario ends. The results do not depend on --threads.

Examples:
  statblock sim examples/balance.scenario
  statblock sim examples/balance.scenario --numbers
  statblock sim examples/balance.scenario --sweep kits.Witch.base.MaxHealth=180..260:10 --html witch.html
  statblock sim examples/balance.scenario --solve kits.Witch.base.MaxHealth=100..400 --wins witch=60%
  statblock sim examples/balance.scenario --worth witch
  statblock sim examples/balance.scenario --seeds 1001..2000 --part second.json
  statblock sim --merge first.json second.json --csv all.csv")]
pub struct Arguments {
    /// A .scenario file that spawns and equips the fighters, or a .md file with one such case
    #[arg(required_unless_present = "merge")]
    file: Option<PathBuf>,
    /// How many fights, or which: 1000 is 1..1000
    #[arg(long, default_value = "10000", value_name = "N|FIRST..LAST")]
    seeds: Seeds,
    /// Try each value of a number in the rules, as PATH=10,20,50 or PATH=FROM..TO:STEP. Repeat it for a grid
    #[arg(long, value_name = "PATH=VALUES")]
    sweep: Vec<Sweep>,
    /// Only list the numbers in the rules, with their paths
    #[arg(long, conflicts_with_all = ["csv", "html", "part", "show", "sweep"])]
    numbers: bool,
    /// Only print the fight with this seed, as a scenario for `statblock run`
    #[arg(long, value_name = "SEED", conflicts_with_all = ["csv", "html", "part", "seeds", "sweep"])]
    show: Option<u64>,
    /// How many threads [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Fight nothing, and join the results in these files from --part
    #[arg(long, num_args = 1.., value_name = "PART")]
    #[arg(conflicts_with_all = ["file", "seeds", "sweep", "numbers", "show", "threads", "Tactics"])]
    merge: Vec<PathBuf>,
    #[command(flatten, next_help_heading = "Finding the number")]
    question: Box<Question>,
    #[command(flatten, next_help_heading = "Fighting")]
    tactics: Tactics,
    #[command(flatten, next_help_heading = "Output")]
    outputs: Outputs,
}

#[derive(clap::Args)]
#[group(skip)]
struct Question {
    /// Find the value of a number in the rules that meets --wins or --lasts. `:STEP` tries only those steps
    #[arg(long, value_name = "PATH=LOW..HIGH")]
    #[arg(conflicts_with_all = ["merge", "numbers", "part", "show", "worth"])]
    solve: Option<Search>,
    /// For --solve: a side, and the share of fights that it is to win, as in witch=60% [default: the first side, 50%]
    #[arg(long, value_name = "SIDE=SHARE", value_parser = parse_wins, group = "goal", requires = "solve")]
    wins: Option<Goal>,
    /// For --solve: how long a mean fight is to last
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, group = "goal", requires = "solve")]
    lasts: Option<Duration>,
    /// Rank what a gain in each attribute is worth to this fighter
    #[arg(long, value_name = "FIGHTER", conflicts_with_all = ["merge", "numbers", "part", "show", "goal"])]
    worth: Option<String>,
    /// For --worth: an attribute to rank, and its gain; once for each [default: a tenth of every attribute]
    #[arg(long, value_name = "ATTRIBUTE=N", value_parser = parse_gain, requires = "worth", conflicts_with = "solve")]
    gain: Vec<(String, f64)>,
}

#[derive(clap::Args)]
struct Tactics {
    /// Entities or tags that fight together; once for each side [default: by `Team.` tag, or each alone]
    #[arg(long, value_name = "NAME,NAME")]
    side: Vec<String>,
    /// Aim an ability at: enemy, enemies, ally, allies, user or nobody [default: by what it does]
    #[arg(long, value_name = "ABILITY=WHOM", value_parser = parse_aim)]
    aim: Vec<(String, AimedAt)>,
    /// Call a fight a draw after this long [default: 120]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    limit: Option<Duration>,
    /// The mean time between a fighter's decisions [default: 0.25]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    reaction: Option<Duration>,
    /// Always use the ability with the highest score, instead of drawing in proportion to the scores
    #[arg(long)]
    best: bool,
}

#[derive(clap::Args)]
#[group(skip)]
struct Outputs {
    /// Write the figures for a spreadsheet
    #[arg(long, value_name = "OUT")]
    csv: Option<PathBuf>,
    /// Write a page of charts
    #[arg(long, value_name = "OUT")]
    html: Option<PathBuf>,
    /// Write the exact results, for --merge
    #[arg(long, value_name = "OUT")]
    part: Option<PathBuf>,
}

pub fn sim(arguments: &Arguments, terminal: &mut Terminal) -> bool {
    arguments.run(terminal).map_err(|error| terminal.complain(error)).is_ok()
}

impl Arguments {
    fn run(&self, terminal: &mut Terminal) -> Result<(), String> {
        self.file.iter().chain(&self.merge).try_for_each(|input| self.outputs.check(input))?;
        let Some(file) = &self.file else {
            return self.outputs.write(&merge(&self.merge, terminal)?, terminal);
        };
        let case = only_case(file)?;
        if self.numbers {
            return list_numbers(&case, terminal);
        }
        let settings = self.sweep.iter().cloned().fold(self.tactics.settings(), Settings::sweep);
        let failed = |error| format!("{}: error: {error}", file.display());
        let simulation = Simulation::new(&case, &Disk, &settings).map_err(failed)?;
        simulation.warnings().iter().for_each(|warning| terminal.complain(warning));
        if let Some(seed) = self.show {
            let scenario = scenario_text(file)?;
            let transcript = simulation.transcript(seed).map_err(failed)?;
            scenario
                .lines()
                .chain([""])
                .chain(transcript.lines())
                .for_each(|line| terminal.line(&[(PLAIN, line)]));
            return Ok(());
        }
        let threads = self.threads.or(std::thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN);
        let Question { solve, wins, lasts, worth, gain } = &*self.question;
        if let Some(search) = solve {
            let halves = || Goal::WinRate(simulation.sides().next().unwrap_or_default().to_owned(), 0.5);
            let goal = wins.clone().or(lasts.map(Goal::Length)).unwrap_or_else(halves);
            let solution =
                counting(|progress| simulation.solve(search, &goal, self.seeds, threads, progress));
            let solution = solution.map_err(failed)?;
            return self.outputs.write_report(
                &solution.to_text(),
                &|| solution.to_csv(),
                &|| solution.to_html(),
                terminal,
            );
        }
        if let Some(fighter) = worth {
            let worth = counting(|progress| simulation.worth(fighter, gain, self.seeds, threads, progress));
            let worth = worth.map_err(failed)?;
            return self.outputs.write_report(
                &worth.to_text(),
                &|| worth.to_csv(),
                &|| worth.to_html(),
                terminal,
            );
        }
        let style = ProgressStyle::with_template("{wide_bar} {human_pos} of {human_len} fights, {eta} left");
        let bar =
            ProgressBar::new(simulation.fights(self.seeds)).with_style(style.expect("the template is valid"));
        let results = simulation.run(self.seeds, threads, |fights| bar.inc(fights));
        bar.finish_and_clear();
        self.outputs.write(&results.map_err(failed)?, terminal)
    }
}

/// Shows a count while `work` fights, for work that cannot tell how many fights it will take.
fn counting<T>(work: impl FnOnce(&(dyn Fn(u64) -> ControlFlow<()> + Sync)) -> T) -> T {
    let style = ProgressStyle::with_template("{spinner} {human_pos} fights").expect("the template is valid");
    let counter = ProgressBar::no_length().with_style(style);
    let result = work(&|fights| {
        counter.inc(fights);
        ControlFlow::Continue(())
    });
    counter.finish_and_clear();
    result
}

impl Tactics {
    fn settings(&self) -> Settings {
        let settings = if self.best { Settings::default().best() } else { Settings::default() };
        let settings =
            self.side.iter().fold(settings, |settings, side| settings.side(side.split(',').map(str::trim)));
        let settings = self.aim.iter().fold(settings, |settings, (ability, aim)| settings.aim(ability, *aim));
        let settings = self.limit.into_iter().fold(settings, Settings::time_limit);
        self.reaction.into_iter().fold(settings, Settings::reaction)
    }
}

impl Outputs {
    fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.part, &self.csv, &self.html].into_iter().flatten()
    }

    /// Before the fights, which may take hours.
    fn check(&self, input: &Path) -> Result<(), String> {
        refuse_overwriting(input, self.paths())?;
        let lacks_folder =
            |path: &Path| path.parent().is_some_and(|folder| !Path::new(".").join(folder).is_dir());
        match self.paths().find(|path| path.is_dir() || lacks_folder(path)) {
            Some(path) => {
                Err(format!("error: cannot write {}: name a file in a folder that exists", path.display()))
            }
            None => Ok(()),
        }
    }

    fn write(&self, results: &Results, terminal: &mut Terminal) -> Result<(), String> {
        let part = write_file(&self.part, &|| results.to_part());
        part.and(self.write_report(&results.to_text(), &|| results.to_csv(), &|| results.to_html(), terminal))
    }

    /// The files come first, since a closed pipe ends the program. One that fails costs no other.
    fn write_report(
        &self,
        text: &str,
        csv: Contents<'_>,
        html: Contents<'_>,
        terminal: &mut Terminal,
    ) -> Result<(), String> {
        let written = [write_file(&self.csv, csv), write_file(&self.html, html)];
        let mut is_heading = true;
        for line in text.lines() {
            terminal.line(&[(if is_heading && !line.starts_with(' ') { BOLD } else { PLAIN }, line)]);
            is_heading = line.is_empty();
        }
        written.into_iter().collect()
    }
}

/// Makes the text of a file, if that is asked for.
type Contents<'a> = &'a dyn Fn() -> String;

fn write_file(path: &Option<PathBuf>, contents: Contents<'_>) -> Result<(), String> {
    path.iter().try_for_each(|path| disk::write(path, contents().as_bytes()))
}

fn merge(paths: &[PathBuf], terminal: &mut Terminal) -> Result<Results, String> {
    let read = |path: &Path| {
        Results::from_part(&read_text(path)?)
            .map_err(|error| format!("error: cannot read {}: {error}", path.display()))
    };
    let mut whole = read(&paths[0])?;
    for path in &paths[1..] {
        let refused =
            |error| format!("error: cannot merge {} with the parts before it: {error}", path.display());
        whole.merge(&read(path)?).map_err(refused)?;
    }
    if let [before, after, ..] = whole.seeds() {
        terminal.complain(format!("warning: no part has the seeds between {before} and {after}"));
    }
    Ok(whole)
}

fn only_case(file: &Path) -> Result<Case, String> {
    match <[Case; 1]>::try_from(sources::read_some(file)?) {
        Ok([case]) => Ok(case),
        Err(cases) => {
            Err(format!("error: {} holds {} cases, and `sim` takes one", file.display(), cases.len()))
        }
    }
}

fn list_numbers(case: &Case, terminal: &mut Terminal) -> Result<(), String> {
    let layers = case.layers(&Disk).map_err(|failure| failure.to_string())?;
    let rules = Rules::from_layers(layers).map_err(|error| error.to_string())?;
    for (path, number) in statblock_sim::numbers(&rules) {
        terminal.line(&[(PLAIN, &format!("{path}={number}"))]);
    }
    Ok(())
}

fn scenario_text(file: &Path) -> Result<String, String> {
    if file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md")) {
        return Err(format!(
            "error: `--show` adds lines to a .scenario file, and {} is a page",
            file.display()
        ));
    }
    read_text(file)
}

fn read_text(path: &Path) -> Result<String, String> {
    decode(&disk::read(path, FILE_BYTES)?)
        .map_err(|error| format!("error: cannot read {}: {error}", path.display()))
}

fn parse_aim(text: &str) -> Result<(String, AimedAt), String> {
    let (ability, aim) = text.rsplit_once('=').ok_or("write an ability and its aim, as in `Mend=ally`")?;
    Ok((ability.to_owned(), aim.parse::<AimedAt>().map_err(|error| error.to_string())?))
}

fn parse_wins(text: &str) -> Result<Goal, &'static str> {
    const HELP: &str = "write a side and a share from 0% to 100%, as in `witch=60%` or `witch=0.6`";
    let (side, share) = text.rsplit_once('=').ok_or(HELP)?;
    let (number, whole) = share.trim().strip_suffix('%').map_or((share, 1.0), |percent| (percent, 100.0));
    let share = number.trim().parse::<f64>().map_err(|_| HELP)? / whole;
    if (0.0..=1.0).contains(&share) { Ok(Goal::WinRate(side.trim().to_owned(), share)) } else { Err(HELP) }
}

fn parse_gain(text: &str) -> Result<(String, f64), &'static str> {
    let gain = text
        .rsplit_once('=')
        .and_then(|(name, gain)| Some((name.trim().to_owned(), gain.trim().parse().ok()?)));
    gain.ok_or("write an attribute and what to add to it, as in `Armour=10`")
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    text.parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("write a number of seconds")
}
