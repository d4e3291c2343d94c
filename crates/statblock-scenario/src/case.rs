//! A whole scenario: a file, or a section of a Markdown page.

mod mentions;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use statblock::{ForcedDice, Layer, World};

use crate::entry::{Entry, Observer};
use crate::failure::{Failure, Problem};
use crate::files::Files;
use crate::force;
use crate::grammar::Verb;
use crate::line::Line;
use crate::markdown::{self, Block, Section};
use crate::priority::Priority;
use crate::repeat::Repeats;
use crate::session::{self, Options, Session};
use crate::statement::Statement;

const MOST_LINES: usize = 1_000_000;
const MOST_MISTAKES: usize = 200;

/// The lines of one scenario, with the rules that are written beside them.
///
/// ```
/// # use statblock_scenario::{Case, Disk, Options};
/// let cases = Case::parse("a.scenario", "use adventure \n spawn hero \n expect hero.MoveSpeed == 2");
/// let report = cases[0].run(&Disk, Options::default(), &mut |_| {});
/// assert_eq!(report.failures()[0].line().number(), 3);
/// ```
#[derive(Clone, Debug)]
pub struct Case {
    title: String,
    /// Where it begins, for what no one line is to blame for.
    start: Line,
    lines: Vec<Line>,
    /// By block name; the blocks without one are the top layer.
    blocks: BTreeMap<Option<String>, Layer>,
    file_mistakes: Vec<Failure>,
    /// In place of its own.
    pub(crate) rules: Option<statblock::Rules>,
}

/// How a [`Case`] went.
#[derive(Clone, Debug)]
pub struct Report {
    failures: Vec<Failure>,
    world: Option<World>,
    priorities: Vec<Priority>,
}

impl Report {
    fn new(failures: Vec<Failure>, session: Session<'_>) -> Self {
        let (world, priorities) = session.into_parts();
        Self { failures, world, priorities }
    }

    /// Whether the rules loaded, and every line did what it said.
    pub fn passed(&self) -> bool {
        self.failures.is_empty()
    }

    /// In the order of their lines.
    pub fn failures(&self) -> &[Failure] {
        &self.failures
    }

    /// The lines of all priority lists, for the simulator.
    #[doc(hidden)]
    pub fn priorities(&self) -> &[Priority] {
        &self.priorities
    }

    /// The world as the last line that ran left it, unless it never started.
    pub fn into_world(self) -> Option<World> {
        self.world
    }
}

impl Case {
    /// The cases in a file's text: one for each `##` section with a `scenario` block if the path ends in `.md`,
    /// and otherwise one for the whole text, unless it is blank. Mistakes are reported when a case runs.
    pub fn parse(path: impl AsRef<Path>, text: &str) -> Vec<Self> {
        let file: Arc<Path> = path.as_ref().into();
        let text = text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n");
        let numbered = text.split(['\n', '\r']).zip(1..=MOST_LINES + 2);
        let lines: Vec<_> = numbered
            .map(|(text, number)| Line { file: file.clone(), number, text: text.to_owned() })
            .collect();
        // The last line break leaves an empty line after it.
        if let [extra, rest @ ..] = lines.get(MOST_LINES..).unwrap_or_default()
            && !(extra.text.is_empty() && rest.is_empty())
        {
            let problem = Problem::new(extra.span(), format!("this file has more than {MOST_LINES} lines"));
            let file_mistakes = vec![problem.help("split it into several files").on(extra)];
            return vec![Self { file_mistakes, ..Self::empty("", extra.clone()) }];
        }
        if has_extension(&file, "md") {
            return markdown::sections(&lines).iter().filter_map(Self::from_section).collect();
        }
        let start = lines.iter().find(|line| !line.text.trim().is_empty()).cloned();
        Vec::from_iter(start.map(|start| Self { lines, ..Self::empty("", start) }))
    }

    /// Whether the path ends in `.scenario` or `.md`.
    pub fn is_case_file(path: &Path) -> bool {
        has_extension(path, "scenario") || has_extension(path, "md")
    }

    /// Its section's heading; empty for a whole file.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// The line that it begins on.
    pub fn start(&self) -> &Line {
        &self.start
    }

    /// The rules in the blocks that open as `toml name=NAME`, or with `None` in those that have no name.
    pub fn block(&self, name: Option<&str>) -> Option<&Layer> {
        self.blocks.get(&name.map(str::to_owned))
    }

    pub(crate) fn block_names(&self) -> impl Iterator<Item = &str> {
        self.blocks.keys().filter_map(Option::as_deref)
    }

    /// The mistakes that show without running it, up to 200.
    pub fn mistakes(&self) -> Vec<Failure> {
        let mut repeats = Repeats::default();
        let mut check = |line: &Line| {
            let statement = Statement::parse(&line.text)?;
            repeats.take(line, &statement)?;
            let force = statement.call.filter(|call| call.form.verb == Verb::Force);
            force.map_or(Ok(()), |call| force::apply(&call, ForcedDice::default()).map(drop))
        };
        let in_lines = self.lines.iter().filter_map(|line| Some(check(line).err()?.on(line)));
        let mut mistakes: Vec<_> =
            self.file_mistakes.iter().cloned().chain(in_lines).take(MOST_MISTAKES).collect();
        if mistakes.is_empty() {
            mistakes.extend(repeats.unclosed());
        }
        mistakes
    }

    /// The rules that it starts with, lowest layer first.
    pub fn layers(&self, files: &dyn Files) -> Result<Vec<Layer>, Failure> {
        let mut layers = Vec::new();
        for line in &self.lines {
            if let Ok(Statement { call: Some(call), .. }) = Statement::parse(&line.text)
                && call.form.verb == Verb::Use
            {
                layers.push(
                    session::find_layer(files, line, &call.arguments[0])
                        .map_err(|problem| problem.on(line))?,
                );
            }
        }
        layers.extend(self.block(None).cloned());
        Ok(layers)
    }

    /// Makes it start with these rules, whatever its `use` lines and blocks say.
    #[must_use]
    pub fn with_rules(self, rules: statblock::Rules) -> Self {
        Self { rules: Some(rules), ..self }
    }

    /// Runs it in a new world, up to its end or its first [fatal](Failure::is_fatal) failure.
    /// If it has [mistakes](Self::mistakes), those are its failures and nothing runs.
    pub fn run(&self, files: &dyn Files, options: Options, observer: &mut Observer<'_>) -> Report {
        let mut failures = self.mistakes();
        if !failures.is_empty() {
            failures.iter().for_each(|failure| observer(Entry::Failure(failure)));
            return Report { failures, world: None, priorities: Vec::new() };
        }
        let mut session = Session::for_case(self, files, options);
        for line in &self.lines {
            failures.extend(session.run(line, observer).err());
            if failures.last().is_some_and(Failure::is_fatal) {
                return Report::new(failures, session);
            }
        }
        failures.extend(session.finish(&self.start, observer).err());
        Report::new(failures, session)
    }

    fn empty(title: &str, start: Line) -> Self {
        Self {
            title: title.to_owned(),
            start,
            lines: Vec::new(),
            blocks: BTreeMap::new(),
            file_mistakes: Vec::new(),
            rules: None,
        }
    }

    fn from_section(section: &Section<'_>) -> Option<Self> {
        let counts = |block: &&Block<'_>| block.language() == "scenario" || hidden_scenario(block).is_some();
        let mut case = Self::empty(section.title, section.blocks.iter().find(counts)?.fence.clone());
        for block in &section.blocks {
            case.file_mistakes.extend(hidden_scenario(block));
            match block.language().as_str() {
                "scenario" => case.lines.extend_from_slice(block.lines),
                "toml" => case.add_rules(block),
                _ => {}
            }
        }
        Some(case)
    }

    fn add_rules(&mut self, block: &Block<'_>) {
        let name = block.name().map(str::to_owned);
        let layer = self.blocks.remove(&name).unwrap_or_default();
        let text: String = block.lines.iter().flat_map(|line| [&line.text, "\n"]).collect();
        let layer = layer.excerpt(block.fence.file.to_string_lossy(), block.fence.number + 1, text);
        self.blocks.insert(name, layer);
    }
}

/// A slip in a fence that would otherwise skip a scenario without a word.
fn hidden_scenario(block: &Block<'_>) -> Option<Failure> {
    let (language, fence) = (block.language(), block.fence);
    let swallows = |line: &Line| line.text.trim().trim_start_matches(['`', '~']) == "scenario";
    let problem = if language.len() < 12 && (1..=2).contains(&strsim::osa_distance(&language, "scenario")) {
        Problem::new(fence.span(), format!("unknown kind of block `{language}`"))
            .help("did you mean `scenario`?")
    } else if !block.is_closed && (language == "scenario" || block.lines.iter().any(swallows))
        || language == "toml" && block.lines.iter().any(swallows)
    {
        Problem::new(fence.span(), "this block is never closed")
            .help("end it with the same fence on a line of its own")
    } else {
        return None;
    };
    Some(problem.on(fence))
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}
