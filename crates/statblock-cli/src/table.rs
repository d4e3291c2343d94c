//! Lays a timeline's rows out in columns.

use std::time::Duration;

use statblock_scenario::{Row, RowKind, format_time, printable};
use unicode_width::UnicodeWidthStr;

use crate::terminal::{ACCENT, BOLD, FAINT, GOOD, PLAIN, Terminal};

/// Rows wait until the columns' widths are known, but an endless timeline must not.
const PAGE_ROWS: usize = 10_000;

#[derive(Default)]
pub struct Table {
    waiting: Vec<Row>,
    time_width: usize,
    entity_width: usize,
    /// Of the last row printed. A time is written only where it changes.
    time: Option<Duration>,
    kind: Option<RowKind>,
}

impl Table {
    pub fn add(&mut self, rows: Vec<Row>, terminal: &mut Terminal) {
        self.waiting.extend(rows);
        if self.waiting.len() >= PAGE_ROWS {
            self.print(terminal);
        }
    }

    pub fn print(&mut self, terminal: &mut Terminal) {
        let rows = std::mem::take(&mut self.waiting);
        for row in &rows {
            self.time_width = self.time_width.max(row.time.map_or(0, |time| format_time(time).len()));
            self.entity_width = self.entity_width.max(row.entity.as_deref().map_or(0, width));
        }
        for row in &rows {
            self.print_row(row, terminal);
            self.kind = Some(row.kind);
        }
    }

    fn print_row(&mut self, row: &Row, terminal: &mut Terminal) {
        let (mark, style) = match row.kind {
            RowKind::Warning | RowKind::Failure => return terminal.complain(&row.text),
            RowKind::Comment => {
                if !matches!(self.kind, None | Some(RowKind::Comment | RowKind::Warning | RowKind::Failure)) {
                    terminal.line(&[]);
                }
                self.time = None;
                return terminal.line(&[(FAINT, format!("# {}", row.text).trim_end())]);
            }
            RowKind::Command => (">", BOLD),
            RowKind::Met => ("✓", GOOD),
            RowKind::Output => ("?", PLAIN),
            _ => (" ", PLAIN),
        };
        let time = row.time.filter(|_| row.time != self.time).map(format_time).unwrap_or_default();
        let time = format!("{time:>0$}  ", self.time_width);
        self.time = row.time;
        let entity = row.entity.as_deref();
        let entity = entity.map(|name| format!("  {name}{}  ", " ".repeat(self.entity_width - width(name))));
        let text = row.text.replace('\n', &format!("\n{}  ", " ".repeat(time.len())));
        terminal.line(&[
            (PLAIN, &time),
            (style, mark),
            (PLAIN, " "),
            (ACCENT, &entity.unwrap_or_default()),
            (style, &text),
        ]);
    }
}

fn width(name: &str) -> usize {
    printable(name).width()
}
