//! All the rows of one entity.

use std::collections::BTreeMap;
use std::time::Duration;

use statblock::{
    AbilityId, Anchor, AttributeId, Entity, Error, EventKind, InstanceView, Role, VitalId, World,
};
use statblock_scenario::{Happening, format_number, format_time};

use crate::markup::{breakable, escape};
use crate::plot::{self, Axis};
use crate::row::{Keyframe, Kind, Level, Notes, Row};

/// How many events of one moment, or instances of one effect, an explanation lists.
const LISTED: usize = 12;

#[derive(Debug)]
pub(crate) struct EntityTrack {
    pub name: String,
    /// Until it is gone.
    entity: Option<Entity>,
    /// Each that it has had.
    kits: Vec<String>,
    born: Option<Duration>,
    rows: BTreeMap<(Kind, String), Row>,
    /// What has happened to the entity since the last sample, in words.
    recent_events: Vec<String>,
    uses: BTreeMap<String, u32>,
}

/// A moment of the run.
pub(crate) struct Sample<'a> {
    pub world: &'a World,
    pub names: &'a BTreeMap<Entity, String>,
    pub command: Option<&'a str>,
}

/// What one row shows now.
struct RowValue {
    level: Level,
    tone: &'static str,
    note: String,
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
            recent_events: Vec::new(),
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
        if self.recent_events.len() < LISTED && !happening.is_noise() {
            self.recent_events.push(happening.to_string());
        }
    }

    /// Adds a step to each row that has changed, and gives their number.
    pub(crate) fn sample(&mut self, sample: &Sample<'_>, notes: &mut Notes) -> usize {
        let time = sample.world.now();
        self.born.get_or_insert(time);
        let mut row_values = self.entity.and_then(|entity| self.see(entity, sample).ok()).unwrap_or_default();
        self.recent_events.clear();
        for (key, row) in &self.rows {
            if row.last().level != Level::Absent && !row_values.contains_key(key) {
                let note = format!("{} is gone since {}", key.1, format_time(time));
                row_values.insert(key.clone(), RowValue { level: Level::Absent, tone: row.tone, note });
            }
        }
        let mut added = 0;
        for (key, RowValue { level, tone, note }) in row_values {
            let is_pool = key.0 == Kind::Vital;
            let keyframes =
                &mut self.rows.entry(key).or_insert(Row { tone, keyframes: Vec::new() }).keyframes;
            let is_same_level = keyframes.last().is_some_and(|last| last.level == level);
            // A pool's note tells of its last change, so it stays until the next.
            if is_same_level && is_pool {
                continue;
            }
            let note = notes.add(note);
            if !is_same_level || keyframes.last().is_some_and(|last| last.note != note) {
                keyframes.push(Keyframe { time, level, note });
                added += 1;
            }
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
        let mut add = |kind, name: Option<&str>, level, tone, note| {
            row_values.insert((kind, name.unwrap_or_default().to_owned()), RowValue { level, tone, note });
        };
        for vital in rules.all::<VitalId>() {
            let Some(anchor) = world.anchor(entity, vital)? else { continue };
            let roles = [(Role::Health, "sb-health"), (Role::Stamina, "sb-stamina")];
            let role = roles.iter().find(|(role, _)| rules.role(*role) == Some(vital));
            let (tone, note) = (role.map_or("sb-pool", |role| role.1), self.pool_note(&anchor, sample));
            add(Kind::Vital, rules.name(vital), Level::Pool(anchor), tone, note);
        }
        for attribute in rules.all::<AttributeId>() {
            let why = world.explain(entity, attribute)?;
            let note = why.display_with(|source| sample.name(source)).to_string();
            add(Kind::Attribute, rules.name(attribute), Level::Number(why.value), "sb-number", note);
        }
        let instances: Vec<_> = world.instances(entity)?.collect();
        for alike in instances.chunk_by(|a, b| a.effect() == b.effect()) {
            let (name, status) = (rules.name(alike[0].effect()), alike[0].status());
            if status.is_some() || alike.iter().any(|instance| instance.remaining().is_some()) {
                let status = status.and_then(|tag| rules.name(tag));
                let counting = alike.iter().filter(|instance| instance.inactive().is_none());
                let stacks = counting.map(InstanceView::stacks).fold(0, u32::saturating_add);
                let note = status.or(name).unwrap_or_default().to_owned() + &sample.instances_note(alike);
                add(Kind::Status, name, Level::Stacks(stacks), status_tone(status), note);
            }
        }
        for (tag, count) in world.tags(entity)? {
            if instances.iter().all(|instance| instance.status() != Some(tag)) {
                let note = format!("{} has a count of {count}", rules.name(tag).unwrap_or_default());
                add(Kind::Tag, rules.name(tag), Level::Stacks(count), "sb-tag", note);
            }
        }
        for ability in rules.all::<AbilityId>() {
            let name = rules.name(ability).unwrap_or_default();
            let uses = self.uses.get(name).copied().unwrap_or(0);
            let is_running = world.running(entity, ability)?.is_some();
            if uses > 0 || is_running {
                let description = rules.ability_label(ability).and_then(|label| label.description);
                let note = description.map_or(name.to_owned(), |text| format!("{name}: {text}"));
                add(Kind::Ability, Some(name), Level::Ability { uses, is_running }, "sb-ability", note);
            }
        }
        Ok(row_values)
    }

    /// The script puts the value at the cursor above it.
    fn pool_note(&self, anchor: &Anchor, sample: &Sample<'_>) -> String {
        let is_at_bound = anchor.value == if anchor.rate > 0.0 { anchor.max } else { 0.0 };
        let mut note = if anchor.rate == 0.0 || is_at_bound {
            "  not moving".to_owned()
        } else {
            let (sign, rate) = (if anchor.rate > 0.0 { "+" } else { "" }, format_number(anchor.rate));
            let (value, since) = (format_number(anchor.value), format_time(anchor.since));
            format!("  moving {sign}{rate} a second, from {value} at {since}")
        };
        note += &format!("\n  last changed at {}", format_time(sample.world.now()));
        note.extend(sample.command.map(|command| format!("\n    > {command}")));
        note.extend(self.recent_events.iter().map(|recent_events| format!("\n    {recent_events}")));
        note
    }

    pub(crate) fn to_html(&self, axis: &Axis) -> String {
        let (mut drawn, mut steady, mut steady_count) = (String::new(), String::new(), 0);
        for ((kind, name), row) in &self.rows {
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

impl Sample<'_> {
    fn name(&self, entity: Entity) -> &str {
        self.names.get(&entity).map_or("someone", String::as_str)
    }

    fn instances_note(&self, instances: &[InstanceView<'_>]) -> String {
        let mut note = String::new();
        for instance in instances.iter().take(LISTED) {
            note += &format!("\n  from {}", instance.source_kind().name());
            note.extend(instance.source().map(|source| format!(", by {}", self.name(source))));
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
}

pub(crate) fn status_tone(status: Option<&str>) -> &'static str {
    let tone = |part| match part {
        "Buff" => Some("sb-buff"),
        "Debuff" => Some("sb-debuff"),
        _ => None,
    };
    status.and_then(|status| status.split('.').find_map(tone)).unwrap_or("sb-effect")
}
