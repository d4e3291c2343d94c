//! The page of charts.

use std::collections::BTreeMap;

use statblock_report::{escape, page};

use super::chart::{self, Run, Scale};
use super::palette::Palette;
use super::{Section, Series, Unit};
use crate::results::Part;

const STYLE: &str = include_str!("charts.css");

pub(super) fn write(part: &Part) -> String {
    let (sections, runs) = (part.sections(), runs(part));
    let palette = Palette::new(&part.plan, &sections);
    let mut body = String::new();
    for section in &sections {
        // One scale for a section, so that its charts can be compared by eye.
        let scale = match section.key {
            "win_rate" => Scale::shares().with_guide(0.5, "50%".to_owned()),
            "uptime" if runs.is_empty() => Scale::shares(),
            _ => Scale::covering(section.series.iter().flat_map(|series| &series.estimates), 0.0),
        };
        let (class, drawing) = if runs.is_empty() {
            let bars: Vec<_> =
                section.series.iter().map(|series| (series, palette.side(&series.who))).collect();
            ("", chart::bars(&bars, |value| section.unit.format(value), &scale))
        } else {
            let charts = charts(section, &palette, &scale, &runs);
            let paths: Vec<_> = part.plan.sweeps.iter().map(|sweep| sweep.path.as_str()).collect();
            let points = (0..part.points.len()).map(|point| part.plan.values(point));
            let table = table(&paths, points, &section.series, section.unit);
            let class = if charts.len() > 1 { "sim-wide" } else { "" };
            (class, format!("<div class=\"sim-charts\">\n{}</div>\n{table}", charts.concat()))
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

/// One chart of all the sides, or one for each fighter.
fn charts(section: &Section, palette: &Palette<'_>, scale: &Scale, runs: &[Run<'_>]) -> Vec<String> {
    let mut charts = Vec::new();
    for group in section.series.chunk_by(|a, b| a.what.is_empty() || a.who == b.who) {
        let heading = if group[0].what.is_empty() { "" } else { &group[0].who };
        let coloured: Vec<_> = group.iter().map(|series| (series, palette.line(series))).collect();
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
            runs.push(Run {
                path: &longest.path,
                points: Vec::new(),
                caption: others.join(", "),
                shaded: Vec::new(),
            });
            runs.len() - 1
        });
        runs[position].points.push((point, values[along]));
    }
    runs
}

/// A row for each point, which has a value for each path.
pub(super) fn table(
    paths: &[&str],
    points: impl Iterator<Item = Vec<f64>>,
    all: &[Series],
    unit: Unit,
) -> String {
    let heads = paths.iter().copied().chain(all.iter().map(|series| series.name.as_str()));
    let heads: String =
        heads.map(|head| format!("<th>{}</th>", escape(head).replace('.', ".<wbr>"))).collect();
    let row = |(point, values): (usize, Vec<f64>)| {
        let values: String = values.iter().map(|value| format!("<th>{value}</th>")).collect();
        let figures = all.iter().map(|series| {
            let estimate = &series.estimates[point];
            let (value, interval) = (unit.value(estimate), unit.interval(estimate));
            format!("<td>{}<small>{}</small></td>", escape(&value), escape(&interval))
        });
        format!("<tr>{values}{}</tr>\n", figures.collect::<String>())
    };
    format!(
        "<details><summary>As a table</summary><div class=\"sb-table\" tabindex=\"0\"><table>\n<thead><tr>{heads}</tr></thead>\n{}</table></div></details>\n",
        points.enumerate().map(row).collect::<String>()
    )
}
