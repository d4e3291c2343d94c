//! The page of charts.

use std::collections::BTreeMap;

use statblock_report::{escape, page};

use super::Section;
use super::chart::{self, Coloured, Run, Scale};
use crate::results::Part;

const STYLE: &str = include_str!("charts.css");

pub(super) fn write(part: &Part) -> String {
    let (sections, runs) = (part.sections(), runs(part));
    let mut body = String::new();
    for section in &sections {
        // One scale for a section, so that its charts can be compared by eye.
        let scale = match section.key {
            "win_rate" => Scale::between(0.0, 1.0),
            "uptime" if runs.is_empty() => Scale::between(0.0, 1.0),
            _ => Scale::covering(section.series.iter().flat_map(|series| &series.estimates)),
        };
        let (class, drawing) = if runs.is_empty() {
            ("", chart::bars(&by_side(part, section), section.unit, &scale))
        } else {
            let charts = charts(section, &scale, &runs);
            let class = if charts.len() > 1 { "sim-wide" } else { "" };
            (
                class,
                format!("<div class=\"sim-charts\">\n{}</div>\n{}", charts.concat(), table(part, section)),
            )
        };
        body += &self::section(class, section.title, &drawing);
    }
    report(&part.plan.title(), &part.preamble(&sections), &body)
}

/// The whole page around the HTML of its sections.
pub(super) fn report(title: &str, preamble: &[String], sections: &str) -> String {
    let head = format!(
        "<style>\n{STYLE}</style>\n<div class=\"sb-report sim\">\n<p>{}</p>\n",
        escape(&preamble.join(" "))
    );
    page(title, &format!("{head}<div class=\"sim-sections\">\n{sections}</div>\n</div>"))
}

pub(super) fn section(class: &str, heading: &str, html: &str) -> String {
    format!("<section class=\"{class}\"><h2>{}</h2>\n{html}</section>\n", escape(heading))
}

/// Each series in the colour of its side.
fn by_side<'a>(part: &Part, section: &'a Section) -> Vec<Coloured<'a>> {
    let sides = &part.plan.sides;
    let side = |who: &String| sides.iter().position(|side| side.name == *who || side.members.contains(who));
    section.series.iter().map(|series| (series, side(&series.who).unwrap_or(sides.len()))).collect()
}

/// One chart of all the sides, or one for each fighter.
fn charts(section: &Section, scale: &Scale, runs: &[Run<'_>]) -> Vec<String> {
    let mut charts = Vec::new();
    for group in section.series.chunk_by(|a, b| a.what.is_empty() || a.who == b.who) {
        let heading = if group[0].what.is_empty() { "" } else { &group[0].who };
        // The first colours stand for the sides.
        let coloured: Vec<_> = group.iter().zip(if heading.is_empty() { 0.. } else { 2.. }).collect();
        charts.extend(runs.iter().map(|run| chart::lines(heading, &coloured, section.unit, scale, run)));
    }
    charts
}

/// The sweep with the most values runs along the bottom, once for each combination of the others.
fn runs(part: &Part) -> Vec<Run<'_>> {
    let sweeps = part.plan.sweeps.iter().enumerate();
    let Some((along, longest)) = sweeps.clone().rev().max_by_key(|(_, sweep)| sweep.values.len()) else {
        return Vec::new();
    };
    let (mut runs, mut positions) = (Vec::new(), BTreeMap::new());
    for point in 0..part.points.len() {
        let values = part.plan.values(point);
        let others = sweeps.clone().filter(|&(position, _)| position != along);
        let others: Vec<_> =
            others.map(|(position, sweep)| format!("{} = {}", sweep.path, values[position])).collect();
        let position = *positions.entry(others.clone()).or_insert_with(|| {
            runs.push(Run { path: &longest.path, points: Vec::new(), caption: others.join(", ") });
            runs.len() - 1
        });
        runs[position].points.push((point, values[along]));
    }
    runs
}

fn table(part: &Part, section: &Section) -> String {
    let heads = part
        .plan
        .sweeps
        .iter()
        .map(|sweep| sweep.path.clone())
        .chain(section.series.iter().map(|series| series.name.clone()));
    let heads: String =
        heads.map(|head| format!("<th>{}</th>", escape(&head).replace('.', ".<wbr>"))).collect();
    let row = |point: usize| {
        let values: String =
            part.plan.values(point).iter().map(|value| format!("<th>{value}</th>")).collect();
        let figures = section.series.iter().map(|series| {
            let estimate = &series.estimates[point];
            let (value, interval) = (section.unit.value(estimate), section.unit.interval(estimate));
            format!("<td>{}<small>{}</small></td>", escape(&value), escape(&interval))
        });
        format!("<tr>{values}{}</tr>\n", figures.collect::<String>())
    };
    format!(
        "<details><summary>As a table</summary><div class=\"sb-table\" tabindex=\"0\"><table>\n<thead><tr>{heads}</tr></thead>\n{}</table></div></details>\n",
        (0..part.points.len()).map(row).collect::<String>()
    )
}
