//! Follows a run, and looks at its world at every moment at which something happened.

use std::collections::BTreeMap;
use std::time::Duration;

use statblock::{Entity, World};
use statblock_scenario::{Entry, Happenings, State, format_time};

use crate::log::Log;
use crate::markup::escape;
use crate::segment::Segment;
use crate::shadow::{NANOSECOND, Shadow};

const MOMENTS: usize = 20_000;
/// Over all rows. Each is some tens of bytes of the page.
const KEYFRAMES: usize = 200_000;
/// Moments with a change and no event. Finding one takes some fifty copies of the world.
const SILENT_MOMENTS: usize = 2_000;
const TAKES: usize = 50;
const LOG_ROWS: usize = 5_000;

/// Is told of a run's entries, and draws them.
///
/// ```
/// # use statblock_scenario::{Case, Disk, Options};
/// # let cases = Case::parse("a.scenario", "use adventure \n spawn hero \n apply hero Haste \n at 9");
/// let mut recorder = statblock_report::Recorder::new("");
/// cases[0].run(&Disk, Options::default(), &mut |entry| recorder.record(entry));
/// assert!(statblock_report::page("A sprint", &recorder.finish()).contains("Haste"));
/// ```
#[derive(Debug)]
pub struct Recorder {
    title: String,
    segment: Segment,
    /// Those that a `load` has ended.
    earlier: Vec<Segment>,
    /// From when the world has started.
    shadow: Option<Shadow>,
    names: BTreeMap<Entity, String>,
    /// Whether a command has run since the last sample.
    is_stale: bool,
    moments: usize,
    silent_moments: usize,
    keyframes: usize,
    /// Where the page was full.
    cut: Option<Duration>,
    met: usize,
    failed: usize,
    /// Failures and warnings, as HTML.
    problems: Vec<String>,
}

impl Recorder {
    /// The title is a heading above the drawing, unless it is empty.
    pub fn new(title: &str) -> Self {
        Self {
            title: title.to_owned(),
            segment: Segment::new(Duration::ZERO, Log::new(LOG_ROWS)),
            earlier: Vec::new(),
            shadow: None,
            names: BTreeMap::new(),
            is_stale: false,
            moments: 0,
            silent_moments: 0,
            keyframes: 0,
            cut: None,
            met: 0,
            failed: 0,
            problems: Vec::new(),
        }
    }

    /// Takes the next entry of the run.
    pub fn record(&mut self, entry: Entry<'_>) {
        match entry {
            Entry::Met { .. } => self.met += 1,
            Entry::Warning(warning) => self.add_problem("sb-warning", warning),
            Entry::Failure(failure) => {
                self.failed += 1;
                self.add_problem("sb-failure", failure);
            }
            _ if self.cut.is_some() => {}
            Entry::Command { time, text, .. } => self.begin_command(time, text),
            Entry::Events(events) => self.follow(events),
            Entry::State(state) => self.catch_up(state),
            _ => {}
        }
        if self.cut.is_none() {
            self.segment.log.record(entry);
        }
    }

    /// The run as a fragment of HTML, for [`page`](crate::page) or for a page of your own.
    pub fn finish(self) -> String {
        let mut html = String::from("<div class=\"sb-report\">\n");
        if !self.title.is_empty() {
            html += &format!("<h2>{}</h2>\n", escape(&self.title));
        }
        html += &match (self.failed, self.met) {
            (0, 0) => String::new(),
            (0, 1) => "<p class=\"sb-passed\">✓ 1 expectation held</p>\n".to_owned(),
            (0, met) => format!("<p class=\"sb-passed\">✓ {met} expectations held</p>\n"),
            (1, _) => "<p class=\"sb-failed\">✗ 1 failure</p>\n".to_owned(),
            (failed, _) => format!("<p class=\"sb-failed\">✗ {failed} failures</p>\n"),
        };
        html.extend(self.problems);
        if let Some(time) = self.cut {
            let time = format_time(time);
            html += &format!("<p class=\"sb-warning\">The page is full at {time}. The run went on.</p>\n");
        }
        if self.shadow.is_some() {
            for (position, segment) in self.earlier.into_iter().chain([self.segment]).enumerate() {
                if position > 0 {
                    html += &format!("<h3>Loaded a save from {}</h3>\n", format_time(segment.start));
                }
                html += &segment.into_html();
            }
        }
        html + "</div>\n"
    }

    fn add_problem(&mut self, class: &str, problem: &dyn std::fmt::Display) {
        /// The heading still counts the rest.
        const SHOWN: usize = 100;
        if self.problems.len() < SHOWN {
            self.problems.push(format!("<pre class=\"{class}\">{}</pre>\n", escape(&problem.to_string())));
        }
    }

    fn begin_command(&mut self, time: Duration, text: &str) {
        // Only a `load` moves the clock without a wait.
        if time != self.segment.end {
            if self.earlier.len() + 1 == TAKES {
                self.cut = Some(self.segment.end);
                return;
            }
            let next = Segment::new(time, Log::new(self.segment.log.close()));
            self.earlier.push(std::mem::replace(&mut self.segment, next));
        }
        self.segment.note_command(text);
        self.is_stale = true;
    }

    fn follow(&mut self, events: Happenings<'_>) {
        let Some(mut shadow) = self.shadow.take() else { return };
        let mut events = events.iter().peekable();
        while let Some(happening) = events.next() {
            let time = happening.event().time();
            if !self.is_stale {
                self.pass_time(&mut shadow, time.saturating_sub(NANOSECOND));
            }
            if self.cut.is_some() {
                break;
            }
            self.segment.note_event(happening);
            let is_last_of_moment = events.peek().is_none_or(|next| next.event().time() != time);
            // The events of a command wait for the state that ends its line.
            if is_last_of_moment && !self.is_stale {
                shadow.advance_to(time);
                self.sample(shadow.world());
            }
        }
        self.shadow = Some(shadow);
    }

    /// Crosses a span without events, and samples whatever changes in it nonetheless.
    fn pass_time(&mut self, shadow: &mut Shadow, end: Duration) {
        while self.cut.is_none() && shadow.advance_to_change(end, &self.segment.entities()) {
            self.silent_moments += 1;
            self.sample(shadow.world());
        }
    }

    fn catch_up(&mut self, state: State<'_>) {
        if !std::mem::take(&mut self.is_stale)
            && let Some(mut shadow) = self.shadow.take()
        {
            self.pass_time(&mut shadow, state.world().now());
            self.segment.end = self.cut.unwrap_or(state.world().now());
            self.shadow = Some(shadow);
            return;
        }
        for (name, entity) in state.entities() {
            if self.names.get(&entity).is_none_or(|known| known != name) {
                self.names.insert(entity, name.to_owned());
            }
            self.segment.add_entity(entity, name);
        }
        self.sample(state.world());
        self.shadow = Some(Shadow::new(state.world()));
    }

    fn sample(&mut self, world: &World) {
        self.keyframes += self.segment.sample(world, &self.names);
        self.moments += 1;
        if self.moments >= MOMENTS || self.silent_moments >= SILENT_MOMENTS || self.keyframes >= KEYFRAMES {
            self.cut = Some(world.now());
        }
    }
}
