//! Figures as bars, and figures over a sweep as lines. Text is HTML, so that it keeps its size at any width.

use statblock_report::escape;
use statblock_scenario::format_number;

use super::{DRAW, Series, Unit};
use crate::estimate::Estimate;

const COLOURS: usize = 8;

/// An axis with round numbers on it.
pub(super) struct Scale {
    low: f64,
    high: f64,
    ticks: Vec<f64>,
}

impl Scale {
    /// From 0 to a round number above all of them.
    pub(super) fn covering<'a>(estimates: impl Iterator<Item = &'a Estimate>) -> Self {
        let tops =
            estimates.filter_map(|estimate| estimate.interval.map(|(_, high)| high).or(estimate.value));
        let top = tops.max_by(f64::total_cmp).filter(|&top| top > 0.0).unwrap_or(1.0);
        let step = round_step(top);
        Self::between(0.0, (top / step - 1e-9).ceil() * step)
    }

    pub(super) fn between(low: f64, high: f64) -> Self {
        let step = round_step(high - low);
        let ticks = (0..=6).map(|count| ((low / step - 1e-9).ceil() + f64::from(count)) * step);
        let ticks = ticks.filter(|&tick| tick <= high + step * 1e-9).collect();
        Self { low, high, ticks: if low == high { vec![low] } else { ticks } }
    }

    fn percent(&self, value: f64) -> f64 {
        let share = (value - self.low) / (self.high - self.low);
        if share.is_finite() { 100.0 * share } else { 50.0 }
    }
}

/// The smallest 1, 2 or 5 times a power of ten that crosses the span in five steps.
fn round_step(span: f64) -> f64 {
    let written = format!("{:e}", span / 5.0);
    let power =
        written.split_once('e').and_then(|(_, power)| format!("1e{power}").parse().ok()).unwrap_or(1.0);
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|digit| digit * power)
        .find(|step| step * 5.000_001 >= span)
        .unwrap_or(10.0 * power)
}

/// A series with its colour.
pub(super) type Coloured<'a> = (&'a Series, usize);

fn tone((series, colour): Coloured<'_>) -> String {
    if series.who == DRAW { String::new() } else { format!(" sim-{}", colour % COLOURS) }
}

pub(super) fn bars(all: &[Coloured<'_>], unit: Unit, scale: &Scale) -> String {
    let bar = |&(series, colour): &Coloured<'_>| {
        let estimate = &series.estimates[0];
        let whisker = estimate.interval.map(|(low, high)| {
            format!(
                "<u style=\"left:{:.2}%;right:{:.2}%\"></u>",
                scale.percent(low),
                100.0 - scale.percent(high)
            )
        });
        format!(
            "<div class=\"sim-bar{}\"><span>{}</span><div><i style=\"width:{:.2}%\"></i>{}</div><b>{}</b><small>{}</small></div>\n",
            tone((series, colour)),
            escape(&series.name).replace('.', ".<wbr>"),
            scale.percent(estimate.value.unwrap_or(0.0)),
            whisker.unwrap_or_default(),
            escape(&unit.value(estimate)),
            escape(&unit.interval(estimate)),
        )
    };
    format!("<div class=\"sim-bars\">\n{}</div>\n", all.iter().map(bar).collect::<String>())
}

/// The points of a chart, each with its value of the sweep that runs along the bottom.
pub(super) struct Run<'a> {
    pub path: &'a str,
    pub points: Vec<(usize, f64)>,
    /// The values of the other sweeps.
    pub caption: String,
}

pub(super) fn lines(heading: &str, all: &[Coloured<'_>], unit: Unit, up: &Scale, run: &Run<'_>) -> String {
    let across = Scale::between(run.points[0].1, run.points[run.points.len() - 1].1);
    let place = |x: f64, y: f64| format!("{:.2} {:.2}", across.percent(x), 100.0 - up.percent(y));
    let (mut shapes, mut labels, mut legend) = (String::new(), String::new(), String::new());
    for &tick in &up.ticks {
        let label = match unit {
            Unit::Share => format_number(tick * 100.0) + "%",
            Unit::Seconds => format_number(tick) + "s",
            Unit::Amount if tick >= 1e6 => format!("{tick:.1e}"),
            Unit::Amount => format_number(tick),
        };
        shapes += &format!("<path class=\"sim-grid\" d=\"M0 {:.2}H100\"/>", 100.0 - up.percent(tick));
        labels += &format!("<span class=\"sim-y\" style=\"bottom:{:.2}%\">{label}</span>", up.percent(tick));
    }
    for &tick in &across.ticks {
        let (left, label) = (across.percent(tick), format_number(tick));
        labels += &format!("<span class=\"sim-x\" style=\"left:{left:.2}%\">{label}</span>");
    }
    for &(series, colour) in all {
        let points: Vec<_> = run.points.iter().map(|&(point, x)| (x, &series.estimates[point])).collect();
        shapes += &format!("<g class=\"{}\">", tone((series, colour)).trim_start());
        for known in
            points.split(|(_, estimate)| estimate.interval.is_none()).filter(|known| !known.is_empty())
        {
            let bounds = known.iter().filter_map(|(x, estimate)| Some((*x, estimate.interval?)));
            let lows = bounds.clone().map(|(x, (low, _))| place(x, low));
            let outline: Vec<_> = lows.chain(bounds.rev().map(|(x, (_, high))| place(x, high))).collect();
            shapes += &format!("<path class=\"sim-band\" d=\"M{}Z\"/>", outline.join("L"));
        }
        for known in points.split(|(_, estimate)| estimate.value.is_none()).filter(|known| !known.is_empty())
        {
            let line: Vec<_> =
                known.iter().filter_map(|(x, estimate)| Some(place(*x, estimate.value?))).collect();
            shapes += &format!("<path d=\"M{}\"/>", line.join("L"));
            for ((x, estimate), at) in known.iter().zip(&line) {
                let tip =
                    format!("{} at {x}: {}\n{}", series.name, unit.value(estimate), unit.interval(estimate));
                shapes +=
                    &format!("<path class=\"sim-dot\" d=\"M{at}h0\"><title>{}</title></path>", escape(&tip));
            }
        }
        shapes += "</g>";
        let name = if series.what.is_empty() { &series.who } else { &series.what };
        legend += &format!("<span class=\"sim-key{}\">{}</span> ", tone((series, colour)), escape(name));
    }
    format!(
        r#"<figure><figcaption><b>{}</b> <small>{}</small> {legend}</figcaption><div class="sim-plot"><svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">{shapes}</svg>{labels}</div><p>{}</p></figure>
"#,
        escape(heading),
        escape(&run.caption),
        escape(run.path)
    )
}
