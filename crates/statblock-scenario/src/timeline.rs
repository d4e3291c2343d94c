//! A run as rows for people to read.

use std::time::Duration;

use statblock::{Entity, EventKind};

use crate::entry::{Entry, Happening, Happenings};
use crate::number::{brief, format_time};

/// How often an event is shown between two lines of the scenario before its repeats are folded.
const SHOWN_REPEATS: u64 = 5;

/// One row of a [`Timeline`]. Its text is as the user wrote it: see [`printable`](crate::printable).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// What it tells of.
    pub kind: RowKind,
    /// The world's time; comments, warnings and failures have none.
    pub time: Option<Duration>,
    /// For an event, the entity that it happened to.
    pub entity: Option<String>,
    /// One line or several.
    pub text: String,
}

/// The kinds of [`Row`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RowKind {
    /// A comment of the scenario.
    Comment,
    /// A command, with what it gave.
    Command,
    /// An event, or the last of many alike.
    Event,
    /// An expectation that held.
    Met,
    /// What `print` or `explain` says, or what a `load` or a `reload` renamed and dropped.
    Output,
    /// A warning about the rules.
    Warning,
    /// A failure, with its place.
    Failure,
}

/// Turns a run's entries into rows. By default it leaves out noise, and folds an event that keeps repeating.
///
/// ```
/// # use statblock_scenario::{Case, Disk, Options, Timeline};
/// let cases = Case::parse("mud.scenario", "use adventure \n spawn hero \n stand hero Mud");
/// let mut timeline = Timeline::default();
/// cases[0].run(&Disk, Options::default(), &mut |entry| timeline.record(entry));
/// assert!(timeline.finish().iter().any(|row| row.text == "MoveSpeed 1 → 0.6"));
/// ```
#[derive(Debug, Default)]
pub struct Timeline {
    shows_all: bool,
    rows: Vec<Row>,
    repeats: Vec<Repeat>,
    /// How many events have been folded, which orders the folded rows.
    folded: u64,
}

/// Events of one entity, kind and subject since the last line of the scenario.
#[derive(Debug)]
struct Repeat {
    entity: Entity,
    kind: EventKind,
    subject: Option<String>,
    seen: u64,
    fold: Option<Fold>,
}

#[derive(Debug)]
struct Fold {
    since: Duration,
    count: u64,
    order: u64,
    last: LastEvent,
}

/// Only the last event of a fold is put into words, which keeps a year of pulses fast.
#[derive(Debug)]
enum LastEvent {
    InThisBatch(usize),
    Written(Row),
}

impl Timeline {
    /// A timeline with a row for every event.
    pub fn complete() -> Self {
        Self { shows_all: true, ..Self::default() }
    }

    /// Adds the rows for an entry.
    pub fn record(&mut self, entry: Entry<'_>) {
        let (kind, time, text) = match entry {
            Entry::Events(events) => return self.record_events(events),
            Entry::State(_) => return,
            Entry::Warning(warning) => (RowKind::Warning, None, warning.to_string()),
            Entry::Comment(text) => (RowKind::Comment, None, text.to_owned()),
            Entry::Command { time, text, number, refusal, .. } => {
                let outcome = refusal.map(str::to_owned).or(number.map(brief));
                (
                    RowKind::Command,
                    Some(time),
                    outcome.map_or(text.to_owned(), |outcome| format!("{text} => {outcome}")),
                )
            }
            Entry::Met { time, formula } => (RowKind::Met, Some(time), formula.to_owned()),
            Entry::Output { time, text } => (RowKind::Output, Some(time), text.to_owned()),
            Entry::Failure(failure) => (RowKind::Failure, None, failure.to_string()),
        };
        self.close_folds();
        self.repeats.clear();
        self.rows.push(Row { kind, time, entity: None, text });
    }

    /// Takes the rows so far, but for events that are still being folded.
    pub fn take_rows(&mut self) -> Vec<Row> {
        std::mem::take(&mut self.rows)
    }

    /// Takes all the rows that are left.
    pub fn finish(mut self) -> Vec<Row> {
        self.close_folds();
        self.rows
    }

    fn record_events(&mut self, events: Happenings<'_>) {
        for happening in events.iter() {
            if self.shows_all || !happening.is_noise() && !self.fold(happening) {
                self.write_folds(events);
                self.close_folds();
                self.rows.push(row(happening));
            }
        }
        self.write_folds(events);
    }

    /// Says whether the event went into a fold.
    fn fold(&mut self, happening: Happening<'_>) -> bool {
        let event = happening.event();
        let (entity, kind, subject) = (event.entity(), event.kind(), happening.subject());
        let is_same = |known: &&mut Repeat| {
            known.kind == kind && known.entity == entity && known.subject.as_deref() == subject
        };
        let Some(repeat) = self.repeats.iter_mut().find(is_same) else {
            self.repeats.push(Repeat {
                entity,
                kind,
                subject: subject.map(str::to_owned),
                seen: 1,
                fold: None,
            });
            return false;
        };
        repeat.seen += 1;
        if repeat.seen > SHOWN_REPEATS {
            let (since, count) =
                repeat.fold.as_ref().map_or((event.time(), 0), |fold| (fold.since, fold.count));
            self.folded += 1;
            repeat.fold = Some(Fold {
                since,
                count: count + 1,
                order: self.folded,
                last: LastEvent::InThisBatch(happening.index),
            });
        }
        repeat.fold.is_some()
    }

    fn write_folds(&mut self, among: Happenings<'_>) {
        for fold in self.repeats.iter_mut().filter_map(|repeat| repeat.fold.as_mut()) {
            if let LastEvent::InThisBatch(index) = fold.last {
                fold.last = LastEvent::Written(row(Happening { among, index }));
            }
        }
    }

    fn close_folds(&mut self) {
        let mut folds: Vec<Fold> = self.repeats.iter_mut().filter_map(|repeat| repeat.fold.take()).collect();
        folds.sort_by_key(|fold| fold.order);
        for Fold { since, count, last, .. } in folds {
            let LastEvent::Written(mut row) = last else { continue };
            if count > 1 {
                row.text += &format!("  (last of {count} since {})", format_time(since));
            }
            self.rows.push(row);
        }
    }
}

fn row(happening: Happening<'_>) -> Row {
    let (time, entity) = (happening.event().time(), happening.entity().to_owned());
    Row { kind: RowKind::Event, time: Some(time), entity: Some(entity), text: happening.to_string() }
}
