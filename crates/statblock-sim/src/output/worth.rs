//! The ranking of attributes.

use statblock_report::escape;
use statblock_scenario::format_number;

use super::chart::{self, Scale};
use super::palette::Palette;
use super::{Series, TIMEOUTS, Unit, csv, html, text};
use crate::estimate::Estimate;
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

    /// As one self-contained page of charts.
    pub fn to_html(&self) -> String {
        let mut body = String::new();
        if self.ranked().next().is_some() {
            let heading = format!("Change in the win rate of {}, in percentage points", self.side);
            let win_rate = self.chart(&heading, Unit::Share, |worth| worth.win_rate);
            let length = self.chart("Change in the length of a fight", Unit::Seconds, |worth| worth.length);
            body += &format!("<div class=\"sim-changes\">\n{win_rate}{length}</div>\n");
        }
        body.extend(self.idle().map(|line| format!("<p>{}</p>\n", escape(&line))));
        html::report(
            &self.plan.title(),
            &self.preamble(),
            &html::section("sim-wide", &self.question(), &body),
        )
    }

    /// A bar for each attribute that changed a fight.
    fn chart(&self, heading: &str, unit: Unit, figure: fn(&AttributeWorth) -> Estimate) -> String {
        let series = |worth: &AttributeWorth| Series {
            who: self.fighter.clone(),
            what: worth.attribute.clone(),
            name: format!(
                "{} {} → {}",
                worth.attribute,
                format_number(worth.before),
                format_number(worth.after)
            ),
            estimates: vec![figure(worth)],
        };
        let all: Vec<_> = self.ranked().map(series).collect();
        let scale = Scale::covering(all.iter().flat_map(|series| &series.estimates), 0.0);
        let tone = Palette::new(&self.plan, &[]).side(&self.side);
        let coloured: Vec<_> = all.iter().map(|series| (series, tone.clone())).collect();
        let bars = chart::bars(&coloured, |value| unit.signed(value), &scale.with_guide(0.0, "0".to_owned()));
        format!("<figure><figcaption><b>{}</b></figcaption>\n{bars}</figure>\n", escape(heading))
    }

    /// The attributes that changed a fight.
    fn ranked(&self) -> impl Iterator<Item = &AttributeWorth> {
        self.attributes.iter().filter(|worth| worth.changed_fights > 0)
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
        self.ranked().map(row).collect()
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
