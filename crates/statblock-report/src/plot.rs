//! Rows as SVG. A drawing is stretched to its box, so it holds no text and its strokes do not scale.

use std::time::Duration;

use statblock_scenario::{format_number, format_time};

use crate::row::{Kind, Level, Row};

const WIDTH: f64 = 1000.0;
const HEIGHT: f64 = 100.0;
/// As many as fit on a phone.
const TICKS: u32 = 7;

pub(crate) struct Axis {
    start: Duration,
    pub end: Duration,
    ticks: Vec<Duration>,
}

impl Axis {
    pub(crate) fn new(start: Duration, end: Duration) -> Self {
        const MINUTE: u64 = 60_000;
        let decades = |unit: u64, count| {
            (0..count).flat_map(move |power| [1, 2, 5].map(|digit| digit * 10u64.pow(power) * unit))
        };
        let minutes = [1, 2, 5, 10, 15, 30, 60, 120, 240, 360, 720].map(|count| count * MINUTE);
        let millis =
            decades(1, 4).chain([10_000, 15_000, 30_000]).chain(minutes).chain(decades(1440 * MINUTE, 6));
        let mut gaps = millis.map(Duration::from_millis);
        let gap = gaps.find(|&gap| gap * TICKS > end - start).unwrap_or(Duration::MAX).as_nanos();
        let counts = start.as_nanos().div_ceil(gap)..=end.as_nanos() / gap;
        Self { start, end, ticks: counts.map(|count| Duration::from_nanos((count * gap) as u64)).collect() }
    }

    pub(crate) fn labels(&self) -> String {
        let label = |&tick: &Duration| {
            format!("<span style=\"left:{:.2}%\">{}</span>", self.x(tick) / WIDTH * 100.0, format_time(tick))
        };
        self.ticks.iter().map(label).collect()
    }

    fn x(&self, time: Duration) -> f64 {
        if self.end == self.start {
            return 0.0;
        }
        WIDTH * time.saturating_sub(self.start).div_duration_f64(self.end - self.start)
    }

    /// Each step of a row with the time at which it ends, and its left and right edge.
    fn spans<'a>(&'a self, row: &'a Row) -> impl Iterator<Item = Span<'a>> {
        row.spans(self.end).enumerate().map(move |(position, (step, end))| {
            // A run that takes no time still shows how it ended.
            let right = if position + 1 == row.keyframes.len() { WIDTH } else { self.x(end) };
            Span { level: &step.level, start: step.time, end, left: self.x(step.time), right }
        })
    }
}

struct Span<'a> {
    level: &'a Level,
    start: Duration,
    end: Duration,
    left: f64,
    right: f64,
}

pub(crate) fn draw(kind: Kind, row: &Row, axis: &Axis) -> String {
    let first = &row.keyframes[0];
    let value = first.level.value_at(first.time);
    let is_flat = row.spans(axis.end).all(|(step, end)| {
        let has_same_max = match (&step.level, &first.level) {
            (Level::Pool(anchor), Level::Pool(first)) => anchor.max == first.max,
            _ => false,
        };
        has_same_max && [step.time, end].iter().all(|&time| step.level.value_at(time) == value)
    });
    let (class, (shapes, scale)) = match kind {
        Kind::Vital if is_flat => ("sb-lane", (chart(row, axis).0, String::new())),
        Kind::Vital | Kind::Attribute => ("sb-chart", chart(row, axis)),
        Kind::Status | Kind::Tag | Kind::Ability => ("sb-lane", (lane(row, axis), String::new())),
    };
    let grid: String = axis.ticks.iter().map(|&tick| format!("M{:.1} 0V{HEIGHT}", axis.x(tick))).collect();
    format!(
        r#"{scale}<div class="sb-plot {class}"><svg viewBox="0 0 {WIDTH} {HEIGHT}" preserveAspectRatio="none" aria-hidden="true">{}{shapes}</svg></div>"#,
        path("sb-grid", &grid)
    )
}

/// The shapes, and the labels of their scale.
fn chart(row: &Row, axis: &Axis) -> (String, String) {
    let extents = row.keyframes.iter().filter_map(|step| match step.level {
        Level::Number(value) => Some(value),
        Level::Pool(anchor) => Some(anchor.max),
        _ => None,
    });
    let (low, high) = extents.fold((0.0, 0.0), |(low, high), value| {
        (if value < low { value } else { low }, if value > high { value } else { high })
    });
    // Halves, so that the widest range is still finite.
    let share = |value: f64| (value / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0);
    let y = |value: f64| if share(value).is_finite() { HEIGHT * (1.0 - share(value)) } else { HEIGHT };
    let (mut line, mut area, mut ceiling) = (String::new(), String::new(), String::new());
    let spans: Vec<_> = axis.spans(row).collect();
    for present in spans.split(|span| *span.level == Level::Absent) {
        let (Some(first), Some(last)) = (present.first(), present.last()) else { continue };
        let mut points = Vec::new();
        for span in present {
            for (x, time) in [(span.left, span.start), (span.right, span.end)] {
                points.extend(span.level.value_at(time).map(|value| format!("{x:.1} {:.1}", y(value))));
            }
            if let Level::Pool(anchor) = span.level
                && anchor.max < high
            {
                ceiling += &format!("M{:.1} {:.1}H{:.1}", span.left, y(anchor.max), span.right);
            }
        }
        points.dedup();
        let points = points.join("L");
        line += &format!("M{points}");
        area +=
            &format!("M{:.1} {floor:.1}L{points}L{:.1} {floor:.1}Z", first.left, last.right, floor = y(0.0));
    }
    let scale = format!("<span class=\"sb-scale\">{} to {}</span>", format_number(low), format_number(high));
    (path("sb-area", &area) + &path("sb-ceiling", &ceiling) + &path("sb-line", &line), scale)
}

fn lane(row: &Row, axis: &Axis) -> String {
    let (mut on, mut dormant, mut marks, mut used) = (String::new(), String::new(), String::new(), 0);
    for Span { level, left, right, .. } in axis.spans(row) {
        let bar = |top: u8| format!("M{left:.1} {top}H{right:.1}V{}H{left:.1}Z", 100 - top);
        match *level {
            Level::Stacks(0) => dormant += &bar(22),
            Level::Stacks(_) | Level::Ability { is_running: true, .. } => on += &bar(22),
            _ => {}
        }
        if let Level::Ability { uses, .. } = *level
            && std::mem::replace(&mut used, uses) < uses
        {
            marks += &format!("M{left:.1} 10V90");
        }
    }
    path("sb-dormant", &dormant) + &path("sb-on", &on) + &path("sb-line", &marks)
}

fn path(class: &str, outline: &str) -> String {
    if outline.is_empty() { String::new() } else { format!("<path class=\"{class}\" d=\"{outline}\"/>") }
}
