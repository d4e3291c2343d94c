//! Who spends how long under each status, and where it comes from.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use statblock::{Entity, SourceKind, World};
use statblock_scenario::format_time;

use crate::markup::{breakable, escape};
use crate::track::status_tone;

/// A status, a kit, and a kind of source or `None` for any.
type Key = (String, String, Option<SourceKind>);

/// Times are summed over entities. Instances that overlap on one entity count once.
#[derive(Debug, Default)]
pub(crate) struct Exposure {
    last_sample: Duration,
    /// Each entity's kit and its statuses, since the last sample.
    current: Vec<(String, BTreeSet<Key>)>,
    under: BTreeMap<Key, Duration>,
    /// By kit.
    present: BTreeMap<String, Duration>,
}

impl Exposure {
    pub(crate) fn sample(&mut self, world: &World, entities: impl Iterator<Item = Entity>) {
        self.count_up_to(world.now());
        let rules = world.rules();
        for entity in entities {
            let (Ok(kit), Ok(statuses)) = (world.kit(entity), world.statuses(entity)) else { continue };
            let kit = kit.and_then(|kit| rules.name(kit)).unwrap_or("(no kit)");
            let keys = statuses.flat_map(|instance| {
                let status = instance.status().and_then(|tag| rules.name(tag)).unwrap_or_default();
                [None, Some(instance.source_kind())].map(|source| (status.to_owned(), kit.to_owned(), source))
            });
            self.current.push((kit.to_owned(), keys.collect()));
        }
    }

    fn count_up_to(&mut self, now: Duration) {
        let span = now.saturating_sub(std::mem::replace(&mut self.last_sample, now));
        for (kit, keys) in self.current.drain(..).filter(|_| !span.is_zero()) {
            *self.present.entry(kit).or_default() += span;
            keys.into_iter().for_each(|key| *self.under.entry(key).or_default() += span);
        }
    }

    pub(crate) fn into_html(mut self, end: Duration) -> String {
        self.count_up_to(end);
        if self.under.is_empty() {
            return String::new();
        }
        let sources: BTreeSet<_> = self.under.keys().filter_map(|key| key.2).collect();
        let heads: String = sources.iter().map(|source| format!("<th>From {}</th>", source.name())).collect();
        let mut rows = String::new();
        for ((status, kit, _), &total) in self.under.iter().filter(|(key, _)| key.2.is_none()) {
            let cells = sources.iter().map(|&source| {
                let time = self.under.get(&(status.clone(), kit.clone(), Some(source)));
                format!("<td>{}</td>", time.map_or("–".to_owned(), |&time| format_time(time)))
            });
            let share = 100.0 * total.div_duration_f64(self.present[kit]);
            rows += &format!(
                r#"<tr class="{}"><th>{}</th><th>{}</th>{}<td>{}</td><td class="sb-share" style="--share:{share:.1}%">{share:.0}%</td></tr>
"#,
                status_tone(Some(status)),
                breakable(status),
                escape(kit),
                cells.collect::<String>(),
                format_time(total),
            );
        }
        format!(
            r#"<section class="sb-exposure"><h3>Time under each status</h3><div class="sb-table" tabindex="0"><table>
<thead><tr><th>Status</th><th>On</th>{heads}<th>In all</th><th>Of their time</th></tr></thead>
{rows}</table></div></section>
"#
        )
    }
}
