//! A session for someone who types, edits the rules meanwhile, and wants to keep the result.

use std::path::{Path, PathBuf};

use statblock::{Layer, Rules, Severity, World};

use super::{Options, Session, find_layer};
use crate::completion::{Completions, complete};
use crate::entry::{Entry, Observer, State};
use crate::failure::{Failure, Problem};
use crate::files::Files;
use crate::grammar::Verb;
use crate::line::Line;
use crate::naming;
use crate::number::{exact_seconds, precise};
use crate::statement::Statement;

/// A [`Session`] that completes names, follows edits to its rules, and keeps what took effect as a scenario.
///
/// ```
/// # use statblock_scenario::{Console, Disk, Line};
/// let mut console = Console::new(&Disk);
/// for text in ["use adventure", "spawn hero", "at 2 apply hero Hast", "modify hero Stamina -500"] {
///     let _ = console.run(&Line::new("console", 1, text), &mut |_| {});
/// }
/// let scenario = console.scenario(|path| path.display().to_string());
/// assert_eq!(scenario, "use adventure\nspawn hero\nat 2\nmodify hero Stamina -500 => unpaid\n");
/// ```
pub struct Console<'a> {
    session: Session<'a>,
    /// The `use` or `reload` line behind each of the session's layers.
    sources: Vec<Line>,
    transcript: Vec<Line>,
    /// A `spawn` line for each entity of an opened world, from which completion learns the names.
    opened: String,
}

impl<'a> Console<'a> {
    /// A console without rules yet.
    pub fn new(files: &'a dyn Files) -> Self {
        Self {
            session: Session::new(files, Options::default()),
            sources: Vec::new(),
            transcript: Vec::new(),
            opened: String::new(),
        }
    }

    /// The world, once it has started.
    pub fn world(&self) -> Option<&World> {
        self.session.world()
    }

    /// Runs a line, as [`Session::run`] does.
    pub fn run(&mut self, line: &Line, observer: &mut Observer<'_>) -> Result<(), Failure> {
        let before = self.world().map(World::now);
        let waiting = self.waiting_for(line);
        // Each command as it went: its time, its text, and whether it was refused.
        let mut echoes = Vec::new();
        let result = self.session.run(line, &mut |entry| {
            if let Entry::Command { time, text, number, refusal, .. } = entry {
                // The reason for a refusal opens with its name.
                let outcome = refusal.and_then(|reason| reason.split(':').next()).map(str::to_owned);
                let outcome = outcome.or(number.map(precise));
                let text = outcome.map_or(text.to_owned(), |word| format!("{text} => {word}"));
                echoes.push((time, text, refusal.is_some()));
            }
            observer(entry);
        });
        if !self.session.repeats.waiting().is_empty() {
            return result;
        }
        let is_repeat =
            !waiting.is_empty() || Statement::parse(&line.text).is_ok_and(|line| line.repeat.is_some());
        if is_repeat && result.is_ok() {
            self.transcript.extend(waiting.into_iter().chain([line.clone()]));
            return result;
        } else if is_repeat && (!echoes.is_empty() || self.session.now() != before.unwrap_or_default()) {
            // Only some of its rounds have run, so they are kept one command at a time.
            let commands =
                echoes.into_iter().map(|(time, text, _)| format!("at {} {text}", exact_seconds(time)));
            let texts = commands.chain([format!("at {}", exact_seconds(self.session.now()))]);
            self.transcript.extend(texts.map(|text| Line { text, ..line.clone() }));
            return result;
        }
        let echo = echoes.pop().map(|(_, text, is_refused)| (text, is_refused));
        let has_acted = echo.as_ref().is_some_and(|(_, is_refused)| !is_refused);
        let Statement { at, call, .. } = Statement::parse(&line.text).unwrap_or_default();
        match call.map(|call| call.form.verb) {
            Some(Verb::Use) if has_acted => self.sources.push(line.clone()),
            Some(Verb::Reload) if has_acted => {
                self.sources.pop();
                self.sources.push(line.clone());
            }
            _ => {}
        }
        let kept = if result.is_ok() {
            line.text.clone()
        } else {
            // A line that fails may still have moved the clock, or run its command too.
            let now = self.world().map(World::now).filter(|&now| now != before.unwrap_or_default());
            let moved = if echo.is_some() { at.map(|(time, _)| time) } else { now };
            let moved = moved.map(|time| format!("at {}", exact_seconds(time)));
            moved.into_iter().chain(echo.map(|(text, _)| text)).collect::<Vec<_>>().join(" ")
        };
        if result.is_ok() || !kept.is_empty() {
            self.transcript.push(Line { text: kept, ..line.clone() });
        } else if before.is_none() {
            // The failed line started the world. Undo that, so that a missing `use` can still be typed.
            self.session.runner = None;
        }
        result
    }

    /// Runs a line from a scenario or from [`Self::lines`], and says whether later lines can follow it. It is kept as
    /// it is written even if an expectation in it is false, since that may be the fault of the rules.
    pub fn replay(&mut self, line: &Line, observer: &mut Observer<'_>) -> bool {
        let (kept, waiting) = (self.transcript.len(), self.waiting_for(line));
        let can_go_on = self.run(line, observer).err().is_none_or(|failure| !failure.is_fatal());
        if can_go_on && self.session.repeats.waiting().is_empty() {
            self.transcript.truncate(kept);
            self.transcript.extend(waiting.into_iter().chain([line.clone()]));
        }
        can_go_on
    }

    /// The files and folders that its rules come from.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.sources.iter().filter_map(|line| Some(line.path()?.1)).collect()
    }

    /// Reads its rules again and swaps them in under the running world. If they have errors, the world keeps the
    /// rules that it has, and the observer is told of the failure too.
    pub fn refresh(&mut self, observer: &mut Observer<'_>) -> Result<(), Failure> {
        self.swap_rules(observer).inspect_err(|failure| observer(Entry::Failure(failure)))
    }

    /// Completes the end of a line that is being typed; see [`complete`].
    pub fn complete(&self, line: &str) -> Completions {
        let rules = self.world().map(|world| world.rules().clone());
        let rules = rules.or_else(|| Rules::from_layers(self.session.layers.iter().cloned()).ok());
        let earlier = self.opened.clone() + &self.scenario(|_| String::new());
        let Completions { start, candidates } = complete(&format!("{earlier}{line}"), rules.as_ref());
        Completions { start: start - earlier.len(), candidates }
    }

    /// The lines that took effect. A mistake and a false expectation are left out, and a command with another
    /// outcome than was written has the one that it got.
    pub fn lines(&self) -> &[Line] {
        &self.transcript
    }

    /// The [lines](Self::lines) that an undo leaves: without the last that is not blank, or the whole last `repeat`.
    #[doc(hidden)]
    pub fn lines_before_last(&self) -> Option<&[Line]> {
        if !self.session.repeats.waiting().is_empty() {
            return Some(&self.transcript);
        }
        let mut depth = 0;
        let last = self.transcript.iter().rposition(|line| {
            let statement = Statement::parse(&line.text).unwrap_or_default();
            depth += i32::from(statement.is_end) - i32::from(statement.opens_block());
            depth == 0 && !line.text.trim().is_empty()
        });
        Some(&self.transcript[..last?])
    }

    /// Those [lines](Self::lines) as the text of a file. `spell` says how that file should name each path.
    pub fn scenario(&self, spell: impl Fn(&Path) -> String) -> String {
        let mut scenario = String::new();
        for line in &self.transcript {
            let mut text = line.text.clone();
            if let Some((span, path)) = line.path() {
                let path = spell(&path);
                let quote = if path.contains('"') { '\'' } else { '"' };
                text.replace_range(span, &format!("{quote}{path}{quote}"));
            }
            scenario.extend([text.trim_end(), "\n"]);
        }
        scenario
    }

    /// The lines of the open `repeat`, if `line` is an `end` and so may run them.
    fn waiting_for(&self, line: &Line) -> Vec<Line> {
        let is_end = Statement::parse(&line.text).is_ok_and(|statement| statement.is_end);
        if is_end { self.session.repeats.waiting().to_vec() } else { Vec::new() }
    }

    fn swap_rules(&mut self, observer: &mut Observer<'_>) -> Result<(), Failure> {
        let Some(top) = self.sources.last() else { return Ok(()) };
        let layers: Vec<Layer> =
            self.sources.iter().filter_map(|line| self.read(line)).collect::<Result<_, _>>()?;
        let (rules, diagnostics) = Rules::check(layers.iter().cloned());
        self.session.layers = layers;
        let problem = |message: String| Problem::new(top.span(), message);
        let Some(rules) = rules else {
            return Err(problem("the rules have errors".into()).diagnostics(diagnostics).on(top));
        };
        // A world that has yet to start gives the warnings when it does.
        let Some(runner) = &mut self.session.runner else { return Ok(()) };
        let warnings = diagnostics.iter().filter(|found| found.severity() == Severity::Warning);
        warnings.for_each(|warning| observer(Entry::Warning(warning)));
        let changes = runner.reload(rules).map_err(|error| problem(error.to_string()).on(top))?;
        if !changes.is_empty() {
            observer(Entry::Output { time: runner.world.now(), text: changes.to_string().trim_end() });
        }
        runner.publish(observer).map_err(|message| problem(message).on(top))
    }

    fn read(&self, line: &Line) -> Option<Result<Layer, Failure>> {
        let call = Statement::parse(&line.text).ok()?.call?;
        Some(find_layer(self.session.files, line, &call.arguments[0]).map_err(|problem| problem.on(line)))
    }
}

/// For the program's repl.
#[doc(hidden)]
impl<'a> Console<'a> {
    /// The rules of its `use` lines. The observer is told of their warnings.
    pub fn load_rules(&self, observer: &mut Observer<'_>) -> Result<Rules, Failure> {
        let line = self.sources.last().cloned().unwrap_or_else(|| Line::new("console", 1, ""));
        self.session.load_rules(&line, observer).map_err(|problem| problem.on(&line))
    }

    /// Goes on in a world that a game has built, and names its entities after their labels.
    pub fn open(&mut self, world: World) {
        let mut runner = self.session.options.runner(world);
        runner.roster = naming::roster_of(&runner.world);
        self.opened = runner.named_world().entities().map(|(name, _)| format!("spawn {name}\n")).collect();
        self.session.runner = Some(runner);
    }

    /// The world with the names of its entities, once it has started.
    pub fn state(&self) -> Option<State<'_>> {
        self.session.runner.as_ref().map(|runner| runner.named_world())
    }
}
