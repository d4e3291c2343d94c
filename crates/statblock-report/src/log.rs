//! The event log: the rows that `statblock run` prints.

use std::time::Duration;

use statblock_scenario::{Entry, Row, RowKind, Timeline, format_time};

use crate::markup::escape;

#[derive(Debug)]
pub(crate) struct Log {
    timeline: Timeline,
    html: String,
    /// How many more rows it takes.
    room: usize,
    is_cut: bool,
    /// Of the last row. A time is written only where it changes.
    time: Option<Duration>,
}

impl Log {
    pub(crate) fn new(room: usize) -> Self {
        Self { timeline: Timeline::default(), html: String::new(), room, is_cut: false, time: None }
    }

    pub(crate) fn record(&mut self, entry: Entry<'_>) {
        if !self.is_cut {
            self.timeline.record(entry);
            self.timeline.take_rows().iter().for_each(|row| self.add(row));
        }
    }

    /// Writes the rows that were still being folded, and gives the room that is left.
    pub(crate) fn close(&mut self) -> usize {
        std::mem::take(&mut self.timeline).finish().iter().for_each(|row| self.add(row));
        self.room
    }

    pub(crate) fn into_html(mut self) -> String {
        self.close();
        if self.is_cut {
            self.html += "<li class=\"sb-comment\"><span>The log is full. <code>statblock run</code> prints all of it.</span></li>\n";
        }
        format!(
            "<section class=\"sb-events\"><h3>Events</h3><ol class=\"sb-log\" tabindex=\"0\">\n{}</ol></section>\n",
            self.html
        )
    }

    fn add(&mut self, row: &Row) {
        let Some(room) = self.room.checked_sub(1) else {
            self.is_cut = true;
            return;
        };
        let (class, text) = match row.kind {
            RowKind::Warning => return,
            RowKind::Comment => ("sb-comment", &*row.text),
            RowKind::Command => ("sb-command", &*row.text),
            RowKind::Met => ("sb-met", &*row.text),
            RowKind::Output => ("sb-output", &*row.text),
            // The first line is enough, since the whole failure is shown above the charts.
            RowKind::Failure => ("sb-unmet", row.text.lines().next().unwrap_or_default()),
            _ => ("sb-event", &*row.text),
        };
        let moment =
            row.time.map(|time| format!(" data-time=\"{}\"", time.as_secs_f64())).unwrap_or_default();
        let time = row.time.filter(|_| row.time != self.time).map(format_time).unwrap_or_default();
        let entity =
            row.entity.as_deref().map(|name| format!("<b>{}</b> ", escape(name))).unwrap_or_default();
        self.html += &format!(
            "<li class=\"{class}\"{moment}><i>{time}</i><span>{entity}{}</span></li>\n",
            escape(text)
        );
        (self.room, self.time) = (room, row.time);
    }
}
