//! All the rows of one entity.

use std::collections::BTreeMap;
use std::time::Duration;

use statblock::{AbilityId, AttributeId, Entity, Error, EventKind, InstanceView, Role, VitalId};
use statblock_scenario::{Happening, format_number, format_time};

use crate::exposure::Exposure;
use crate::markup::{breakable, escape};
use crate::plot::{self, Axis};
use crate::pool::PoolHistory;
use crate::row::{Keyframe, Kind, Level, Notes, Row};
use crate::sample::{LISTED, Sample, Sources};

#[derive(Debug)]
pub(crate) struct EntityTrack {
    pub name: String,
    pub exposure: Exposure,
    /// Until it is gone.
    entity: Option<Entity>,
    /// Each that it has had.
    kits: Vec<String>,
    born: Option<Duration>,
    rows: BTreeMap<(Kind, String), Row>,
    /// By the vital's name.
    pools: BTreeMap<String, PoolHistory>,
    /// The first things that have happened to the entity since the last sample, in words.
    recent_events: Vec<String>,
    unlisted_events: usize,
    uses: BTreeMap<String, u32>,
}

/// What one row shows now.
struct RowValue {
    level: Level,
    tone: &'static str,
    note: String,
    is_drawn: bool,
}

type RowValues = BTreeMap<(Kind, String), RowValue>;

impl EntityTrack {
    pub(crate) fn new(entity: Entity, name: &str) -> Self {
        Self {
            name: name.to_owned(),
            entity: Some(entity),
            kits: Vec::new(),
            born: None,
            rows: BTreeMap::new(),
            exposure: Exposure::default(),
            pools: BTreeMap::new(),
            recent_events: Vec::new(),
            unlisted_events: 0,
            uses: BTreeMap::new(),
        }
    }

    pub(crate) fn entity(&self) -> Option<Entity> {
        self.entity
    }

    pub(crate) fn is(&self, entity: Entity) -> bool {
        self.entity == Some(entity)
    }

    pub(crate) fn retire(&mut self) {
        self.entity = None;
    }

    pub(crate) fn note_event(&mut self, happening: Happening<'_>) {
        if let (EventKind::Activated, Some(ability)) = (happening.event().kind(), happening.subject()) {
            *self.uses.entry(ability.to_owned()).or_default() += 1;
        }
        // A pool's note gives its own old and new value, and has no use for those of other pools.
        let is_of_pool = matches!(
            happening.event().kind(),
            EventKind::VitalChanged | EventKind::VitalDepleted | EventKind::VitalFull
        );
        if is_of_pool || happening.is_noise() {
            return;
        }
        if self.recent_events.len() < LISTED {
            self.recent_events.push(happening.to_string());
        } else {
            self.unlisted_events += 1;
        }
    }

    /// Lets time pass without a change. Adds a step wherever a pool starts or stops, and gives their number.
    pub(crate) fn advance_to(&mut self, end: Duration, notes: &mut Notes) -> usize {
        self.exposure.advance_to(end);
        let mut added = 0;
        for (name, pool) in &mut self.pools {
            while let Some(time) = pool.next_bend(end) {
                pool.advance_to(time);
                let step = Keyframe { time, level: Level::Pool(pool.anchor), note: notes.add(pool.note()) };
                let row = self.rows.get_mut(&(Kind::Vital, name.clone()));
                added += usize::from(row.is_some_and(|row| row.add(step)));
            }
            pool.advance_to(end);
        }
        added
    }

    /// Adds a step to each row that has changed, and gives their number.
    pub(crate) fn sample(&mut self, sample: &Sample<'_>, notes: &mut Notes) -> usize {
        let time = sample.world.now();
        let mut added = self.advance_to(time, notes);
        self.born.get_or_insert(time);
        self.exposure.sample(self.entity, sample);
        let mut row_values = self.entity.and_then(|entity| self.see(entity, sample).ok()).unwrap_or_default();
        self.pools.retain(|name, _| row_values.contains_key(&(Kind::Vital, name.clone())));
        self.recent_events.clear();
        self.unlisted_events = 0;
        for (key, row) in &self.rows {
            if row.last().level != Level::Absent && !row_values.contains_key(key) {
                let note = format!("{} is gone since {}", key.1, format_time(time));
                let gone = RowValue { level: Level::Absent, tone: row.tone, note, is_drawn: false };
                row_values.insert(key.clone(), gone);
            }
        }
        for (key, RowValue { level, tone, note, is_drawn }) in row_values {
            let row = self.rows.entry(key).or_insert(Row { tone, is_drawn, keyframes: Vec::new() });
            row.is_drawn |= is_drawn;
            added += usize::from(row.add(Keyframe { time, level, note: notes.add(note) }));
        }
        added
    }

    fn see(&mut self, entity: Entity, sample: &Sample<'_>) -> Result<RowValues, Error> {
        let (world, rules) = (sample.world, sample.world.rules());
        if let Some(kit) = world.kit(entity)?.and_then(|kit| rules.name(kit))
            && self.kits.last().is_none_or(|last| last != kit)
        {
            self.kits.push(kit.to_owned());
        }
        let mut row_values = RowValues::new();
        let mut add = |kind, name: Option<&str>, level, tone, note, is_drawn| {
            let key = (kind, name.unwrap_or_default().to_owned());
            row_values.insert(key, RowValue { level, tone, note, is_drawn });
        };
        let context = self.context(sample);
        for vital in rules.all::<VitalId>() {
            let Some(anchor) = world.anchor(entity, vital)? else { continue };
            let roles = [(Role::Health, "sb-health"), (Role::Stamina, "sb-stamina")];
            let role = roles.iter().find(|(role, _)| rules.role(*role) == Some(vital));
            let name = rules.name(vital);
            let pool = self.pools.entry(name.unwrap_or_default().to_owned());
            let pool = pool.or_insert_with(|| PoolHistory::new(anchor, world.now()));
            pool.set_anchor(anchor, &context);
            add(
                Kind::Vital,
                name,
                Level::Pool(anchor),
                role.map_or("sb-pool", |role| role.1),
                pool.note(),
                true,
            );
        }
        for attribute in rules.all::<AttributeId>() {
            let why = world.explain(entity, attribute)?;
            let note = why.display_with(|source| sample.name(source)).to_string();
            add(Kind::Attribute, rules.name(attribute), Level::Number(why.value), "sb-number", note, true);
        }
        let instances: Vec<_> = world.instances(entity)?.collect();
        let sources = sample.sources(entity);
        for alike in instances.chunk_by(|a, b| a.effect() == b.effect()) {
            let name = rules.name(alike[0].effect());
            let status = alike[0].status().and_then(|tag| rules.name(tag));
            let is_drawn = status.is_some() || alike.iter().any(|instance| instance.remaining().is_some());
            let counting = alike.iter().filter(|instance| instance.inactive().is_none());
            let stacks = counting.map(InstanceView::stacks).fold(0, u32::saturating_add);
            let note = status.or(name).unwrap_or_default().to_owned() + &instances_note(alike, &sources);
            add(Kind::Status, name, Level::Stacks(stacks), status_tone(status), note, is_drawn);
        }
        for (tag, count) in world.tags(entity)? {
            let is_status = instances
                .iter()
                .any(|instance| instance.status() == Some(tag) && instance.inactive().is_none());
            let note = format!("{} has a count of {count}", rules.name(tag).unwrap_or_default());
            add(Kind::Tag, rules.name(tag), Level::Stacks(count), "sb-tag", note, !is_status);
        }
        for ability in rules.all::<AbilityId>() {
            let name = rules.name(ability).unwrap_or_default();
            let uses = self.uses.get(name).copied().unwrap_or(0);
            let is_running = world.running(entity, ability)?.is_some();
            // After a `load`, an ability may be running without a use in this drawing.
            if uses > 0 || is_running || self.rows.contains_key(&(Kind::Ability, name.to_owned())) {
                let description = rules.ability_label(ability).and_then(|label| label.description);
                let note = description.map_or(name.to_owned(), |text| format!("{name}: {text}"));
                add(Kind::Ability, Some(name), Level::Ability { uses, is_running }, "sb-ability", note, true);
            }
        }
        Ok(row_values)
    }

    /// The command and the events of this moment, as lines for a pool's note.
    fn context(&self, sample: &Sample<'_>) -> String {
        let command = sample.command.map(|command| format!("> {command}"));
        let more = (self.unlisted_events > 0).then(|| format!("and {} more", self.unlisted_events));
        let lines: String = command
            .iter()
            .chain(&self.recent_events)
            .chain(&more)
            .map(|line| format!("\n    {line}"))
            .collect();
        if lines.is_empty() { lines } else { format!("\n  at that moment:{lines}") }
    }

    pub(crate) fn to_html(&self, axis: &Axis) -> String {
        let (mut drawn, mut steady, mut steady_count) = (String::new(), String::new(), 0);
        for ((kind, name), row) in self.rows.iter().filter(|(_, row)| row.is_drawn) {
            let first = &row.keyframes[0];
            let is_steady = matches!(kind, Kind::Attribute | Kind::Tag)
                && Some(first.time) == self.born
                && row.keyframes.iter().all(|step| step.level == first.level || self.is_gone_at(step));
            let plot = if is_steady { String::new() } else { plot::draw(*kind, row, axis) };
            steady_count += usize::from(is_steady);
            *(if is_steady { &mut steady } else { &mut drawn }) += &format!(
                r#"<div class="sb-row {tone}" data-name="{name}" data-steps='{keyframes}'><span class="sb-label">{label}</span>{plot}<button class="sb-value" type="button" aria-expanded="false">{value}</button></div>
"#,
                tone = row.tone,
                name = escape(name),
                keyframes = row.to_json(),
                label = breakable(name),
                value = row.last().level.label(axis.end),
            );
        }
        if steady_count > 0 {
            drawn += &format!(
                "<details><summary>{steady_count} unchanged</summary><div class=\"sb-steady\">\n{steady}</div></details>\n"
            );
        }
        let (name, kits) = (escape(&self.name), escape(&self.kits.join(" → ")));
        format!(
            "<section class=\"sb-entity\" data-name=\"{name}\"><h3>{name} <small>{kits}</small></h3>\n{drawn}</section>\n"
        )
    }

    /// Whether the step only says that the whole entity has despawned.
    fn is_gone_at(&self, step: &Keyframe) -> bool {
        let has_ended = |row: &Row| row.last().level == Level::Absent && row.last().time <= step.time;
        step.level == Level::Absent && self.rows.values().all(has_ended)
    }
}

fn instances_note(instances: &[InstanceView<'_>], sources: &Sources<'_>) -> String {
    let mut note = String::new();
    for instance in instances.iter().take(LISTED) {
        note += &format!("\n  from {}", sources.describe(instance));
        if instance.magnitude() != 0.0 {
            note += &format!(", magnitude {}", format_number(instance.magnitude()));
        }
        if instance.stacks() > 1 {
            note += &format!(", {} stacks", instance.stacks());
        }
        note.extend(instance.inactive().map(|why| format!(" (does not count: {})", why.name())));
    }
    if instances.len() > LISTED {
        note += &format!("\n  and {} more", instances.len() - LISTED);
    }
    note
}

pub(crate) fn status_tone(status: Option<&str>) -> &'static str {
    let tone = |part| match part {
        "Buff" => Some("sb-buff"),
        "Debuff" => Some("sb-debuff"),
        _ => None,
    };
    status.and_then(|status| status.split('.').find_map(tone)).unwrap_or("sb-effect")
}
