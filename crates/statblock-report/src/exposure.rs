//! How long each entity lives under each status, and where the status comes from.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use statblock::Entity;
use statblock_scenario::format_time;

use crate::markup::{breakable, escape};
use crate::sample::{LISTED, Sample};
use crate::track::status_tone;

/// Of one entity. Instances that overlap count once, and time spent dead does not count.
#[derive(Debug, Default)]
pub(crate) struct Exposure {
    now: Duration,
    /// The sources of each status since the last sample; `None` while the entity is dead or gone.
    current: Option<BTreeMap<String, BTreeSet<String>>>,
    alive: Duration,
    statuses: BTreeMap<String, StatusTime>,
}

#[derive(Debug, Default)]
struct StatusTime {
    total: Duration,
    by_source: BTreeMap<String, Duration>,
}

impl Exposure {
    pub(crate) fn advance_to(&mut self, time: Duration) {
        let span = time.saturating_sub(std::mem::replace(&mut self.now, time));
        let Some(current) = self.current.as_ref().filter(|_| !span.is_zero()) else { return };
        self.alive += span;
        for (status, sources) in current {
            let time = self.statuses.entry(status.clone()).or_default();
            time.total += span;
            sources.iter().for_each(|source| *time.by_source.entry(source.clone()).or_default() += span);
        }
    }

    pub(crate) fn sample(&mut self, entity: Option<Entity>, sample: &Sample<'_>) {
        let world = sample.world;
        self.current = entity.filter(|&entity| world.is_dead(entity) == Ok(false)).map(|entity| {
            let (sources, mut current) = (sample.sources(entity), BTreeMap::<_, BTreeSet<_>>::new());
            for instance in world.statuses(entity).into_iter().flatten() {
                let status = instance.status().and_then(|tag| world.rules().name(tag)).unwrap_or_default();
                current.entry(status.to_owned()).or_default().insert(sources.describe(&instance));
            }
            current
        });
    }
}

/// A row for each status and named entity. Of those under one status, the longest comes first.
pub(crate) fn table<'a>(entities: impl Iterator<Item = (&'a str, &'a Exposure)>) -> String {
    let mut rows = Vec::new();
    for (name, exposure) in entities {
        rows.extend(exposure.statuses.iter().map(|(status, time)| (status, time, name, exposure.alive)));
    }
    if rows.is_empty() {
        return String::new();
    }
    rows.sort_by_key(|&(status, time, ..)| (status, Reverse(time.total)));
    let rows: String =
        rows.into_iter().map(|(status, time, name, alive)| row(status, time, name, alive)).collect();
    format!(
        r#"<section class="sb-exposure"><h3>Time under each status</h3><div class="sb-table" tabindex="0"><table>
<thead><tr><th>Status</th><th>On</th><th>From</th><th>Time</th><th>Of its time alive</th></tr></thead>
{rows}</table></div></section>
"#
    )
}

fn row(status: &str, time: &StatusTime, name: &str, alive: Duration) -> String {
    let share = 100.0 * time.total.div_duration_f64(alive);
    // Rounding must not turn "briefly" into "never", or "mostly" into "always".
    let percent = match share {
        ..1.0 => "&lt;1".to_owned(),
        _ if share > 99.0 && time.total < alive => "&gt;99".to_owned(),
        _ => format!("{share:.0}"),
    };
    format!(
        r#"<tr class="{}"><th>{}</th><th>{}</th><th>{}</th><td>{}</td><td class="sb-share" style="--share:{share:.1}%">{percent}%</td></tr>
"#,
        status_tone(Some(status)),
        breakable(status),
        escape(name),
        sources(time),
        format_time(time.total),
    )
}

/// The longest first. One alone needs no time of its own.
fn sources(time: &StatusTime) -> String {
    let mut sources: Vec<_> = time.by_source.iter().collect();
    if let [(only, _)] = sources[..] {
        return breakable(only);
    }
    sources.sort_by_key(|&(_, time)| Reverse(time));
    let line =
        |&(source, time): &(&String, &Duration)| format!("{}: {}", breakable(source), format_time(*time));
    let mut lines: Vec<_> = sources.iter().take(LISTED).map(line).collect();
    lines.extend((sources.len() > LISTED).then(|| format!("and {} more", sources.len() - LISTED)));
    lines.join("<br>")
}
