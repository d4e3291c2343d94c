//! The event log: the rows that `statblock run` prints.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use statblock::World;
use statblock_scenario::{Entry, Happening, Row, RowKind, Timeline, format_time};

use crate::hit::Hit;
use crate::markup::escape;

/// Folded hits take no row, so the rows do not bound them.
const MOST_HITS: usize = 100_000;

#[derive(Debug)]
pub(crate) struct Log {
    timeline: Timeline,
    rows: Vec<Row>,
    /// How many more rows it takes.
    room: usize,
    is_cut: bool,
    commands: usize,
    hits: Vec<(HitKey, Hit)>,
    /// How many of the hits came before the last sample.
    sampled_hits: usize,
}

/// What a hit and its row have in common.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct HitKey {
    commands_before: usize,
    time: Duration,
    entity: String,
    text: String,
}

/// Those with one key are in the order in which they happened.
type Hits = BTreeMap<HitKey, VecDeque<Hit>>;

impl Log {
    pub(crate) fn new(room: usize) -> Self {
        let timeline = Timeline::default();
        Self {
            timeline,
            rows: Vec::new(),
            room,
            is_cut: false,
            commands: 0,
            hits: Vec::new(),
            sampled_hits: 0,
        }
    }

    pub(crate) fn record(&mut self, entry: Entry<'_>) {
        if !self.is_cut {
            self.commands += usize::from(matches!(entry, Entry::Command { .. }));
            self.timeline.record(entry);
            self.timeline.take_rows().into_iter().for_each(|row| self.add(row));
        }
    }

    pub(crate) fn note_event(&mut self, happening: Happening<'_>) {
        let Some(hit) = Hit::of(happening.event()).filter(|_| !self.is_cut) else { return };
        let key = HitKey {
            commands_before: self.commands,
            time: happening.event().time(),
            entity: happening.entity().to_owned(),
            text: happening.to_string(),
        };
        self.hits.push((key, hit));
        self.is_cut = self.hits.len() == MOST_HITS;
    }

    /// Takes the steps that the world has for the hits since the last call.
    pub(crate) fn explain_hits(&mut self, world: &World) {
        let mut histories = BTreeMap::new();
        for (_, hit) in self.hits[self.sampled_hits..].iter_mut().rev() {
            let recent_hits = || world.recent_hits(hit.target).into_iter().flatten().collect();
            let history = histories.entry(hit.target).or_insert_with(recent_hits);
            hit.take_steps(history, world.rules());
        }
        self.sampled_hits = self.hits.len();
    }

    /// Adds the rows that were still being folded, and gives the room that is left.
    pub(crate) fn close(&mut self) -> usize {
        std::mem::take(&mut self.timeline).finish().into_iter().for_each(|row| self.add(row));
        self.room
    }

    pub(crate) fn into_html(mut self) -> String {
        self.close();
        let hint = if self.hits.is_empty() { "" } else { " <small>Click a hit for its steps.</small>" };
        let mut hits = Hits::new();
        self.hits.into_iter().for_each(|(key, hit)| hits.entry(key).or_default().push_back(hit));
        let (mut html, mut commands, mut last_time) = (String::new(), 0, None);
        for row in &self.rows {
            commands += usize::from(row.kind == RowKind::Command);
            html += &row_html(row, last_time, take_hit(&mut hits, row, commands));
            last_time = row.time;
        }
        if self.is_cut {
            html += "<li class=\"sb-comment\"><span>The log is full. <code>statblock run</code> prints all of it.</span></li>\n";
        }
        format!(
            "<section class=\"sb-events\"><h3>Events{hint}</h3><ol class=\"sb-log\" tabindex=\"0\">\n{html}</ol></section>\n"
        )
    }

    fn add(&mut self, row: Row) {
        if self.room == 0 {
            self.is_cut = true;
        } else if row.kind != RowKind::Warning {
            self.room -= 1;
            self.rows.push(row);
        }
    }
}

/// The hit that a row tells of. A row that folds many tells of the last.
fn take_hit(hits: &mut Hits, row: &Row, commands_before: usize) -> Option<Hit> {
    let fold = row.text.rsplit_once("  (last of ");
    let fold = fold.and_then(|(text, rest)| Some((text, rest.split_once(' ')?.0.parse().ok()?)));
    let (text, count): (_, usize) = fold.unwrap_or((&row.text, 1));
    let key = HitKey { commands_before, time: row.time?, entity: row.entity.clone()?, text: text.to_owned() };
    let alike = hits.get_mut(&key)?;
    alike.drain(..count.min(alike.len())).next_back()
}

/// A time is written only where it differs from the last row's.
fn row_html(row: &Row, last_time: Option<Duration>, hit: Option<Hit>) -> String {
    let (class, text) = match row.kind {
        RowKind::Comment => ("sb-comment", &*row.text),
        RowKind::Command => ("sb-command", &*row.text),
        RowKind::Met => ("sb-met", &*row.text),
        RowKind::Output => ("sb-output", &*row.text),
        // The first line is enough, since the whole failure is shown above the charts.
        RowKind::Failure => ("sb-unmet", row.text.lines().next().unwrap_or_default()),
        _ => ("sb-event", &*row.text),
    };
    let moment = row.time.map(|time| format!(" data-time=\"{}\"", time.as_secs_f64())).unwrap_or_default();
    let time = row.time.filter(|_| row.time != last_time).map(format_time).unwrap_or_default();
    let entity = row.entity.as_deref().map(|name| format!("<b>{}</b> ", escape(name))).unwrap_or_default();
    let mut words = entity + &escape(text);
    if let Some(hit) = hit {
        let why = escape(&hit.note());
        words = format!(
            r#"<button class="sb-hit" type="button" aria-expanded="false" data-why="{why}">{words}</button>"#
        );
    }
    format!("<li class=\"{class}\"{moment}><i>{time}</i><span>{words}</span></li>\n")
}
