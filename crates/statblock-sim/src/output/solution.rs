//! What a search found.

use statblock_report::escape;
use statblock_scenario::format_number;

use super::chart::{self, Run, Scale};
use super::palette::Palette;
use super::{Series, TIMEOUTS, Unit, csv, html, text};
use crate::solve::{Answer, AnswerKind, Goal, Solution};

impl Solution {
    /// As plain text, safe for a terminal.
    pub fn to_text(&self) -> String {
        let findings: String = self.findings().iter().map(|finding| format!("  {finding}\n")).collect();
        text::report(&self.plan.title(), &self.preamble(), &[(self.question(), findings)])
    }

    /// As CSV, with a row for each value that was tried.
    pub fn to_csv(&self) -> String {
        let (measure, who) = match &self.goal {
            Goal::WinRate(side, _) => ("win_rate", side.as_str()),
            Goal::Length(_) => ("length", ""),
        };
        let rows =
            self.tried.iter().map(|(value, estimate)| ([value.to_string()], [measure, who, ""], estimate));
        csv::write([self.path.as_str()], rows)
    }

    /// As one self-contained page, with a chart of the values that were tried.
    pub fn to_html(&self) -> String {
        let (points, estimates) = self
            .tried
            .iter()
            .enumerate()
            .map(|(point, &(value, estimate))| ((point, value), estimate))
            .unzip();
        let (goal, palette) = (self.goal.figure(), Palette::new(&self.plan, &[]));
        let (name, tone) = match &self.goal {
            Goal::WinRate(side, _) => (format!("Win rate of {side}"), palette.side(side)),
            Goal::Length(_) => ("Length of a fight".to_owned(), palette.spare()),
        };
        let series = Series { who: name.clone(), what: String::new(), name, estimates };
        let scale = match self.goal {
            Goal::WinRate(..) => Scale::shares(),
            Goal::Length(_) => Scale::covering(series.estimates.iter(), goal),
        };
        let scale = scale.with_guide(goal, format!("goal {}", self.goal_in_words()));
        let shaded: Vec<_> = self.answers.iter().map(|answer| (answer.low, answer.high)).collect();
        let caption = if shaded.is_empty() { "" } else { "An answer's range is shaded grey." };
        let run = Run { path: &self.path, points, caption: caption.to_owned(), shaded };
        let mut body: String =
            self.findings().iter().map(|finding| format!("<p>{}</p>\n", escape(finding))).collect();
        if !self.tried.is_empty() {
            let chart = chart::lines("", &[(&series, tone)], self.unit(), &scale, &run);
            let points = self.tried.iter().map(|&(value, _)| vec![value]);
            let table = html::table(&[&self.path], points, &[series], self.unit());
            body += &format!("<div class=\"sim-search\">\n{chart}{table}</div>\n");
        }
        html::report(
            &self.plan.title(),
            &self.preamble(),
            &html::section("sim-wide", &self.question(), &body),
        )
    }

    fn unit(&self) -> Unit {
        match self.goal {
            Goal::WinRate(..) => Unit::Share,
            Goal::Length(_) => Unit::Seconds,
        }
    }

    fn preamble(&self) -> Vec<String> {
        let each = format!(" for each of {} values,", self.tried.len());
        let mut lines = vec![self.plan.method(&[self.seeds], &each)];
        lines.extend(self.plan.fixed_values());
        lines.extend(self.has_timeouts.then(|| TIMEOUTS.to_owned()));
        lines
    }

    fn question(&self) -> String {
        let (path, goal) = (&self.path, self.goal_in_words());
        match &self.goal {
            Goal::WinRate(side, _) => format!("{path} at which {side} wins {goal}"),
            Goal::Length(_) => format!("{path} at which a mean fight lasts {goal}"),
        }
    }

    fn goal_in_words(&self) -> String {
        match self.goal {
            Goal::WinRate(..) => format_number(self.goal.figure() * 100.0) + "%",
            Goal::Length(_) => format_number(self.goal.figure()) + "s",
        }
    }

    /// A sentence for each answer, or those that say that there is none.
    fn findings(&self) -> Vec<String> {
        if !self.answers.is_empty() {
            return self.answers.iter().map(|answer| self.finding(answer)).collect();
        }
        let miss =
            |position: &usize| (self.tried[*position].1.value.unwrap_or_default() - self.goal.figure()).abs();
        // Of equal misses an end comes first, since that tells which way to widen the range.
        let positions = self.tried.len().checked_sub(1).into_iter().chain(0..self.tried.len());
        let Some(nearest) = positions.min_by(|one, other| miss(one).total_cmp(&miss(other))) else {
            return Vec::new();
        };
        let (low, high, nearest) =
            (self.tried[0].0, self.tried[self.tried.len() - 1].0, self.tried[nearest].0);
        let is_flat = self.tried.iter().all(|(_, estimate)| *estimate == self.tried[0].1);
        let detail = if is_flat {
            format!("Every value that was tried gives {}.", self.figure_at(low))
        } else {
            format!("The nearest is {nearest}, which gives {}.", self.figure_at(nearest))
        };
        vec![format!("None was found from {low} to {high}. {detail}")]
    }

    fn finding(&self, &Answer { value, low, high, kind }: &Answer) -> String {
        match kind {
            AnswerKind::Crossing => {
                format!("{value} ({low} to {high}), which gives {}.", self.figure_at(value))
            }
            AnswerKind::Jump => format!(
                "Between {low} and {high} it jumps over the goal, from {} to {}.",
                self.figure_at(low),
                self.figure_at(high)
            ),
            AnswerKind::Touch => format!(
                "Perhaps {value} ({low} to {high}), which gives {}. The goal is not seen to be passed there.",
                self.figure_at(value)
            ),
        }
    }

    fn figure_at(&self, value: f64) -> String {
        let trial = self.tried.iter().find(|(tried, _)| *tried == value);
        trial.map(|(_, estimate)| self.unit().in_full(estimate)).unwrap_or_default()
    }
}
