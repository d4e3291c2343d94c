//! The ranking of attributes.

use statblock_report::escape;
use statblock_scenario::format_number;

use super::{TIMEOUTS, Unit, csv, html, text};
use crate::worth::{AttributeWorth, Worth};

const HEADS: [&str; 4] = ["attribute", "value", "win rate", "length of a fight"];

impl Worth {
    /// As a table of plain text, safe for a terminal.
    pub fn to_text(&self) -> String {
        let rows = self.table();
        let table = if rows.is_empty() { String::new() } else { text::table(HEADS, &rows) };
        let idle = self.idle().map(|line| format!("  {line}\n")).unwrap_or_default();
        text::report(&self.plan.title(), &self.preamble(), &[(self.question(), table + &idle)])
    }

    /// As CSV, with two rows for each attribute.
    pub fn to_csv(&self) -> String {
        let rows = self.attributes.iter().flat_map(|worth| {
            let changes = [("win_rate_change", &worth.win_rate), ("length_change", &worth.length)];
            changes.map(|(measure, estimate)| {
                let values = [worth.before, worth.after].map(|value| csv::number(Some(value)));
                (values, [measure, &self.fighter, &worth.attribute], estimate)
            })
        });
        csv::write(["before", "after"], rows)
    }

    /// As one self-contained page.
    pub fn to_html(&self) -> String {
        let row = |tag: &str, cells: [&str; 4]| {
            format!("<tr>{}</tr>\n", cells.map(|cell| format!("<{tag}>{}</{tag}>", escape(cell))).concat())
        };
        let rows: String =
            self.table().iter().map(|cells| row("td", cells.each_ref().map(String::as_str))).collect();
        let idle = self.idle().map(|line| format!("<p>{}</p>\n", escape(&line))).unwrap_or_default();
        let body = format!(
            "<div class=\"sb-table\" tabindex=\"0\"><table>\n<thead>{}</thead>\n{rows}</table></div>\n{idle}",
            row("th", HEADS)
        );
        html::report(
            &self.plan.title(),
            &self.preamble(),
            &html::section("sim-wide", &self.question(), &body),
        )
    }

    fn preamble(&self) -> Vec<String> {
        let mut lines = vec![self.plan.method(&[self.seeds], " for each attribute,")];
        lines.extend(self.plan.fixed_values());
        lines.push(format!(
            "Without a gain, {} wins {}, and a mean fight lasts {}.",
            self.side,
            Unit::Share.in_full(&self.win_rate),
            Unit::Seconds.in_full(&self.length)
        ));
        lines.extend(self.has_timeouts.then(|| TIMEOUTS.to_owned()));
        lines
    }

    fn question(&self) -> String {
        format!("What a gain is worth to {}", self.fighter)
    }

    /// A row for each attribute that changed a fight.
    fn table(&self) -> Vec<[String; 4]> {
        let row = |worth: &AttributeWorth| {
            [
                worth.attribute.clone(),
                format!("{} to {}", format_number(worth.before), format_number(worth.after)),
                Unit::Share.change(&worth.win_rate),
                Unit::Seconds.change(&worth.length),
            ]
        };
        self.attributes.iter().filter(|worth| worth.changed_fights > 0).map(row).collect()
    }

    fn idle(&self) -> Option<String> {
        let name = |worth: &AttributeWorth| {
            let remark = if worth.before == worth.after { " (its value stays)" } else { "" };
            format!("{}{remark}", worth.attribute)
        };
        let names: Vec<_> =
            self.attributes.iter().filter(|worth| worth.changed_fights == 0).map(name).collect();
        (!names.is_empty()).then(|| format!("No fight was changed by {}.", names.join(", ")))
    }
}
