//! Figures as bars, and figures over a sweep as lines. Text is HTML, so that it keeps its size at any width.

use statblock_report::escape;

use super::{Series, Unit};
use crate::estimate::Estimate;

/// An axis with round numbers on it.
pub(super) struct Scale {
    low: f64,
    high: f64,
    ticks: Vec<f64>,
    /// A value at which a dashed line crosses the chart, and the line's label.
    guide: Option<(f64, String)>,
}

impl Scale {
    /// Between round numbers, with room for 0, for `also` and for all the estimates.
    pub(super) fn covering<'a>(estimates: impl Iterator<Item = &'a Estimate>, also: f64) -> Self {
        let bounds =
            estimates.filter_map(|estimate| estimate.interval.or(estimate.value.zip(estimate.value)));
        let values: Vec<_> = bounds.flat_map(|(low, high)| [low, high]).chain([0.0, also]).collect();
        let bottom = values.iter().copied().min_by(f64::total_cmp).unwrap_or(0.0);
        let top = values.iter().copied().max_by(f64::total_cmp).filter(|&top| top > bottom).unwrap_or(1.0);
        let step = round_step(top - bottom);
        Self::between((bottom / step + 1e-9).floor() * step, (top / step - 1e-9).ceil() * step)
    }

    /// From 0% to 100%, in quarters.
    pub(super) fn shares() -> Self {
        Self { low: 0.0, high: 1.0, ticks: vec![0.0, 0.25, 0.5, 0.75, 1.0], guide: None }
    }

    pub(super) fn with_guide(self, value: f64, label: String) -> Self {
        Self { guide: Some((value, label)), ..self }
    }

    fn between(low: f64, high: f64) -> Self {
        let step = round_step(high - low);
        let ticks = (0..=7).map(|count| ((low / step - 1e-9).ceil() + f64::from(count)) * step);
        let ticks = ticks.filter(|&tick| tick <= high + step * 1e-9).collect();
        Self { low, high, ticks: if low == high { vec![low] } else { ticks }, guide: None }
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

/// A tick without the dust in its last digits. Fewer digits would give close ticks the same label.
fn tick_label(value: f64) -> String {
    let rounded = format!("{value:.13e}").parse().unwrap_or(value) + 0.0;
    if rounded == 0.0 || (1e-6..1e15).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

/// A series with the classes that colour it.
pub(super) type Coloured<'a> = (&'a Series, String);

/// Each bar grows from 0. `format` writes its figure and the ends of its interval.
pub(super) fn bars(all: &[Coloured<'_>], format: impl Fn(f64) -> String, scale: &Scale) -> String {
    let span = |tag: &str, from: f64, to: f64| {
        let (from, to) = (scale.percent(from), scale.percent(to));
        let (left, right) = if from < to { (from, 100.0 - to) } else { (to, 100.0 - from) };
        format!("<{tag} style=\"left:{left:.2}%;right:{right:.2}%\"></{tag}>")
    };
    let (mut html, mut guide) = (String::new(), String::new());
    if let Some((value, label)) = &scale.guide {
        let left = scale.percent(*value);
        guide = format!("<s class=\"sim-guide\" style=\"left:{left:.2}%\"></s>");
        html += &format!(
            "<div class=\"sim-axis\"><span style=\"left:{left:.2}%\">{}</span></div>\n",
            escape(label)
        );
    }
    for (series, tone) in all {
        let Estimate { value, interval, .. } = series.estimates[0];
        let range = interval.map(|(low, high)| format!("{} to {}", format(low), format(high)));
        html += &format!(
            "<div class=\"sim-bar {tone}\"><span>{}</span><div>{}{guide}{}</div><b>{}</b><small>{}</small></div>\n",
            escape(&series.name).replace('.', ".<wbr>"),
            span("i", 0.0, value.unwrap_or(0.0)),
            interval.map(|(low, high)| span("u", low, high)).unwrap_or_default(),
            escape(&value.map_or("–".to_owned(), &format)),
            escape(&range.unwrap_or_default()),
        );
    }
    format!("<div class=\"sim-bars\">\n{html}</div>\n")
}

/// The points of a chart, each with its value of the sweep that runs along the bottom.
pub(super) struct Run<'a> {
    pub path: &'a str,
    pub points: Vec<(usize, f64)>,
    /// The values of the other sweeps.
    pub caption: String,
    /// Stretches of the bottom axis to shade.
    pub shaded: Vec<(f64, f64)>,
}

pub(super) fn lines(heading: &str, all: &[Coloured<'_>], unit: Unit, up: &Scale, run: &Run<'_>) -> String {
    let across = Scale::between(run.points[0].1, run.points[run.points.len() - 1].1);
    let place = |x: f64, y: f64| format!("{:.2} {:.2}", across.percent(x), 100.0 - up.percent(y));
    let (mut shapes, mut labels, mut legend) = (String::new(), String::new(), String::new());
    for &(low, high) in &run.shaded {
        let (left, right) = (across.percent(low), across.percent(high));
        shapes += &format!("<path class=\"sim-answer\" d=\"M{left:.2} 0H{right:.2}V100H{left:.2}Z\"/>");
    }
    for &tick in &up.ticks {
        let label = match unit {
            Unit::Share => tick_label(tick * 100.0) + "%",
            Unit::Seconds => tick_label(tick) + "s",
            Unit::Amount if tick >= 1e6 => format!("{tick:.1e}"),
            Unit::Amount => tick_label(tick),
        };
        shapes += &format!("<path class=\"sim-grid\" d=\"M0 {:.2}H100\"/>", 100.0 - up.percent(tick));
        labels += &format!("<span class=\"sim-y\" style=\"bottom:{:.2}%\">{label}</span>", up.percent(tick));
    }
    for &tick in &across.ticks {
        let (left, label) = (across.percent(tick), tick_label(tick));
        labels += &format!("<span class=\"sim-x\" style=\"left:{left:.2}%\">{label}</span>");
    }
    if let Some((value, label)) = &up.guide {
        let bottom = up.percent(*value);
        labels +=
            &format!("<span class=\"sim-guide\" style=\"bottom:{bottom:.2}%\">{}</span>", escape(label));
    }
    for (series, tone) in all {
        let points: Vec<_> = run.points.iter().map(|&(point, x)| (x, &series.estimates[point])).collect();
        shapes += &format!("<g class=\"{tone}\">");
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
        legend += &format!("<span class=\"sim-key {tone}\">{}</span> ", escape(name));
    }
    format!(
        r#"<figure><figcaption><b>{}</b> <small>{}</small> {legend}</figcaption><div class="sim-plot"><svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">{shapes}</svg>{labels}</div><p>{}</p></figure>
"#,
        escape(heading),
        escape(&run.caption),
        escape(run.path)
    )
}
