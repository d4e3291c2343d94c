//! What the repl does with each line: the scenario language, and its own commands that start with `:`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use statblock::World;
use statblock_scenario::{
    Case, Console, Disk, Entry, Line, Observer, Options, Row, RowKind, Timeline, format_time, usages,
};

use super::{look, saved};
use crate::disk;
use crate::sources::{self, TidyDisk};
use crate::table::Table;
use crate::terminal::{BOLD, FAINT, GOOD, PLAIN, Terminal};
use crate::watch::Listing;

/// What messages call the typed lines. It has no folder, so paths are relative to the current one.
const TYPED: &str = "repl";

/// How many entities of an opened world are listed unasked.
const FIRST_ENTITIES: usize = 20;

const COMMANDS: [(&str, &str); 8] = [
    (":entities [TEXT]", "List the entities, or those with this in their name, label or kit"),
    (":history ENTITY", "Show an entity's latest hits and refusals"),
    (":save FILE", "Write the lines that took effect as a scenario"),
    (":save! FILE", "The same, in the place of a file that exists"),
    (":replay", "Play those lines again from the start, under the rules as they are now"),
    (":undo", "The same, without the last of them"),
    (":help", "Show this"),
    (":quit", "Leave, as Ctrl-D does"),
];

#[derive(PartialEq)]
pub enum Next {
    Continue,
    Quit,
}

pub struct ReplState {
    console: Console<'static>,
    origin: Option<Origin>,
    rule_files: Listing,
    /// A reload that Tab set off, to be told of when the terminal is free.
    reloads: Vec<Reload>,
    lines_read: usize,
    /// What `:save` has written, and so may write again.
    saved: Vec<PathBuf>,
    echoes: bool,
    has_failed: bool,
}

/// The world of a save or a replay, as it was when the repl started in it.
struct Origin {
    world: World,
    /// How many of the console's first lines are the `use` lines of the program's arguments.
    rule_lines: usize,
}

struct Reload {
    file: PathBuf,
    rows: Vec<Row>,
    succeeded: bool,
}

impl ReplState {
    pub fn new() -> Self {
        Self {
            console: Console::new(&TidyDisk),
            origin: None,
            rule_files: Listing::default(),
            reloads: Vec::new(),
            lines_read: 0,
            saved: Vec::new(),
            echoes: true,
            has_failed: false,
        }
    }

    /// From now on, a command is not repeated under the prompt unless it has an outcome to show.
    pub fn omit_echoes(&mut self) {
        self.echoes = false;
    }

    pub fn now(&self) -> Duration {
        self.console.world().map_or(Duration::ZERO, World::now)
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    /// A path that cannot be read is an error. A mistake inside one is not, as it can be put right meanwhile.
    pub fn open(&mut self, paths: &[PathBuf], terminal: &mut Terminal) -> Result<(), String> {
        for path in paths {
            if sources::is_page(path) {
                return Err(format!(
                    "error: {} is a page; the repl takes rules or a .scenario file",
                    path.display()
                ));
            }
            if Case::is_case_file(path) {
                let lines =
                    sources::read_some(path)?.iter().flat_map(Case::lines).cloned().collect::<Vec<_>>();
                self.play(&lines, terminal);
                continue;
            }
            self.use_rules(path)?;
        }
        if self.console.world().is_none() && !self.has_failed {
            let (rows, result) = record(|observer| self.console.refresh(observer));
            self.has_failed = result.is_err();
            show(rows, terminal);
        }
        self.follow_rules();
        Ok(())
    }

    /// Here a mistake in the rules is an error too, since the save cannot open without them.
    pub fn open_save(
        &mut self,
        paths: &[PathBuf],
        save: &Path,
        adapts: bool,
        terminal: &mut Terminal,
    ) -> Result<(), String> {
        for path in paths {
            if sources::is_page(path) || Case::is_case_file(path) {
                return Err(format!("error: `--load` takes rules, and {} has scenarios", path.display()));
            }
            self.use_rules(path)?;
        }
        let (rows, rules) = record(|observer| self.console.load_rules(observer));
        show(rows, terminal);
        let world = saved::open(save, rules.map_err(|failure| failure.to_string())?, adapts, terminal)?;
        terminal.line(&[(FAINT, &format!("Opened {} at {}.", save.display(), format_time(world.now())))]);
        self.start_in(world, terminal);
        Ok(())
    }

    pub fn start_in(&mut self, world: World, terminal: &mut Terminal) {
        let rules = world.rules();
        let natives: Vec<_> = rules.native_calculations().filter_map(|id| rules.name(id)).collect();
        if !natives.is_empty() {
            let names = natives.join("`, `");
            terminal.complain(format!(
                "warning: only the game has the code of `{names}`, so each use fails here"
            ));
        }
        self.console.open(world.clone());
        self.origin = Some(Origin { world, rule_lines: self.console.lines().len() });
        self.follow_rules();
        self.list_entities("", FIRST_ENTITIES, terminal);
    }

    pub fn take(&mut self, text: &str, terminal: &mut Terminal) -> Next {
        self.lines_read += 1;
        self.reload();
        for Reload { file, rows, succeeded } in self.reloads.drain(..) {
            let verdict = if succeeded { "the rules are reloaded" } else { "the rules stay as they were" };
            terminal.line(&[(FAINT, &format!("{} changed: {verdict}", file.display()))]);
            show(rows, terminal);
        }
        let text = text.trim_end();
        let (command, argument) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
        let result = match (command, argument.trim()) {
            ("", _) => Ok(()),
            (":quit" | ":q" | "quit" | "exit", "") => return Next::Quit,
            (":help" | "help" | "?", _) => {
                help(terminal);
                Ok(())
            }
            (":save" | ":save!", file) => self.save(file, command == ":save!", terminal),
            (":replay", "") => {
                self.restart(self.console.lines().to_vec(), terminal);
                Ok(())
            }
            (":undo", "") => self.undo(terminal),
            (":entities", filter) => {
                self.list_entities(unquoted(filter), usize::MAX, terminal);
                Ok(())
            }
            (":history", name) => self.show_history(unquoted(name), terminal),
            _ if command.starts_with(':') => {
                let known = COMMANDS.map(|(usage, _)| format!("`{usage}`")).join(", ");
                Err(format!("error: the repl has no `{}`; it has {known}", text.trim()))
            }
            _ => {
                self.run(&Line::new(TYPED, self.lines_read, text), terminal);
                Ok(())
            }
        };
        self.has_failed |= result.map_err(|error| terminal.complain(error)).is_err();
        self.follow_rules();
        Next::Continue
    }

    /// Where the word at the end of `text` starts, and the ways to finish it.
    pub fn complete(&mut self, text: &str) -> (usize, Vec<String>) {
        if let Some(name) = text.strip_prefix(":history ").map(str::trim_start) {
            let names =
                self.console.state().into_iter().flat_map(|state| state.entities().map(|(name, _)| name));
            let matching = names.filter(|known| known.to_lowercase().starts_with(&name.to_lowercase()));
            return (text.len() - name.len(), matching.map(str::to_owned).collect());
        }
        if text.starts_with(':') {
            let commands = COMMANDS.iter().filter_map(|(usage, _)| usage.split(' ').next());
            return (0, commands.filter(|command| command.starts_with(text)).map(str::to_owned).collect());
        }
        self.reload();
        let completions = self.console.complete(text);
        (completions.start, completions.candidates)
    }

    fn use_rules(&mut self, path: &Path) -> Result<(), String> {
        let name = path.to_string_lossy();
        let quote = if name.contains('"') { '\'' } else { '"' };
        let name = sources::pack(path)?.map_or(format!("{quote}{name}{quote}"), str::to_owned);
        let line = Line::new("arguments", 1, format!("use {name}"));
        self.console.run(&line, &mut |_| {}).map_err(|failure| failure.to_string())
    }

    fn list_entities(&self, filter: &str, most: usize, terminal: &mut Terminal) {
        match self.console.state() {
            Some(state) => look::entities(state, filter, most, terminal),
            None => terminal.line(&[(FAINT, look::NO_ENTITY)]),
        }
    }

    fn show_history(&self, name: &str, terminal: &mut Terminal) -> Result<(), String> {
        if name.is_empty() {
            return Err("error: `:history` needs an entity, as in `:history hero`".into());
        }
        let unknown = |help: Option<String>| {
            let help = help.unwrap_or_else(|| "`:entities` lists them".into());
            format!("error: there is no entity `{name}`\n  help: {help}")
        };
        let state = self.console.state().ok_or_else(|| unknown(None))?;
        let entity = state.find(name).map_err(unknown)?;
        look::history(state, entity, terminal).map_err(|error| format!("error: `{name}`: {error}"))
    }

    fn run(&mut self, line: &Line, terminal: &mut Terminal) {
        let echoes = self.echoes;
        let (rows, result) = record(|observer| {
            self.console.run(line, &mut |entry| match entry {
                Entry::Comment(_) | Entry::Command { number: None, refusal: None, .. } if !echoes => {}
                _ => observer(entry),
            })
        });
        self.has_failed |= result.is_err();
        show(rows, terminal);
    }

    /// The new world takes the old one's place only if every line still runs, so that none is lost.
    fn restart(&mut self, lines: Vec<Line>, terminal: &mut Terminal) {
        let old = std::mem::replace(&mut self.console, Console::new(&TidyDisk));
        let (rule_lines, typed) = lines.split_at(self.rule_lines());
        if !(self.play(rule_lines, terminal) && self.reopen(terminal) && self.play(typed, terminal)) {
            self.console = old;
            terminal.line(&[(FAINT, "The lines no longer play to their end, so the world stays as it was.")]);
        }
    }

    /// How many of the console's lines come before an opened world.
    fn rule_lines(&self) -> usize {
        self.origin.as_ref().map_or(0, |origin| origin.rule_lines)
    }

    /// Brings an opened world back, under the rules as they are now. Says whether those load.
    fn reopen(&mut self, terminal: &mut Terminal) -> bool {
        let Some(origin) = &self.origin else { return true };
        self.console.open(origin.world.clone());
        let (rows, result) = record(|observer| self.console.refresh(observer));
        self.has_failed |= result.is_err();
        show(rows, terminal);
        result.is_ok()
    }

    /// Stops where `statblock run` would, and says whether it reached the end.
    fn play(&mut self, lines: &[Line], terminal: &mut Terminal) -> bool {
        let (rows, is_whole) =
            record(|observer| lines.iter().all(|line| self.console.replay(line, observer)));
        self.has_failed |= rows.iter().any(|row| row.kind == RowKind::Failure);
        show(rows, terminal);
        is_whole
    }

    fn undo(&mut self, terminal: &mut Terminal) -> Result<(), String> {
        let lines = self.console.lines_before_last().filter(|lines| lines.len() >= self.rule_lines());
        let lines = lines.ok_or("error: there is no line to undo")?;
        self.restart(lines.to_vec(), terminal);
        Ok(())
    }

    fn reload(&mut self) {
        let Some(file) = self.rule_files.update() else { return };
        let (rows, result) = record(|observer| self.console.refresh(observer));
        self.reloads.push(Reload { file, rows, succeeded: result.is_ok() });
    }

    fn follow_rules(&mut self) {
        let paths = self.console.paths();
        if paths != self.rule_files.roots() {
            self.rule_files = Listing::of(paths);
        }
    }

    fn save(&mut self, name: &str, replaces: bool, terminal: &mut Terminal) -> Result<(), String> {
        if self.origin.is_some() {
            return Err("error: a scenario starts from an empty world, so these lines cannot be saved".into());
        }
        let mut file = PathBuf::from(name.trim_matches(['"', '\'']));
        if file.file_name().is_none() || name.ends_with(['/', '\\']) {
            return Err("error: `:save` needs a file, as in `:save mud.scenario`".into());
        }
        if !file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("scenario")) {
            file.add_extension("scenario");
        }
        if file.exists() && !replaces && !self.saved.contains(&file) {
            return Err(format!("error: {0} already exists; `:save! {0}` replaces it", file.display()));
        }
        let folder = file.parent().unwrap_or(Path::new(""));
        let text = self.console.scenario(|path| sources::relative(path, folder));
        if text.trim().is_empty() {
            return Err("error: no line has taken effect yet, so there is nothing to save".into());
        }
        disk::write(&file, text.as_bytes())?;
        terminal.line(&[(GOOD, "wrote "), (PLAIN, &file.to_string_lossy())]);
        // The rules may have been reloaded between the typed lines, so check that the saved scenario still passes.
        for case in Case::parse(&file, &text) {
            if let [failure, ..] = case.run(&Disk, Options::default(), &mut |_| {}).failures() {
                terminal.complain(format!(
                    "warning: under the rules as they are now, it does not pass\n{failure}"
                ));
            }
        }
        self.saved.push(file);
        Ok(())
    }
}

fn unquoted(text: &str) -> &str {
    ['"', '\''].iter().find_map(|&quote| text.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(text)
}

fn record<T>(action: impl FnOnce(&mut Observer<'_>) -> T) -> (Vec<Row>, T) {
    let mut timeline = Timeline::default();
    let result = action(&mut |entry| timeline.record(entry));
    (timeline.finish(), result)
}

fn show(rows: Vec<Row>, terminal: &mut Terminal) {
    let mut table = Table::default();
    table.add(rows, terminal);
    table.print(terminal);
}

fn help(terminal: &mut Terminal) {
    terminal.line(&[(BOLD, "[at SECONDS] [COMMAND] [=> OUTCOME]"), (PLAIN, ", where a command is one of:")]);
    usages().for_each(|usage| terminal.line(&[(PLAIN, "  "), (PLAIN, &usage)]));
    terminal.line(&[(BOLD, "\nThe repl's own:")]);
    COMMANDS.iter().for_each(|(usage, purpose)| terminal.line(&[(PLAIN, &format!("  {usage:18}{purpose}"))]));
}
