//! Each record of an entity as a row, and back. The usual value of a word is 0, which costs no byte.
//!
//! Reading checks all that the world relies on, since the words come from the network.

use super::sheet::{Key, Kind, Row, Sheet};
use super::wire::Malformed;
use crate::api::SourceKind;
use crate::base::handle::EntityRef;
use crate::base::ids::{Ix, KitIx, Table};
use crate::base::limits;
use crate::base::time::{self, NEVER, Nanos, SECOND, TimeScale};
use crate::formula::Formula;
use crate::rules::{Ability, Clock, Effect, Operation, RuleSet};
use crate::state::{
    Cooldown, HeldCharge, HoldKind, Instance, InstanceFlag, PackedAbility, Part, Pool, Running, Span,
};

/// The server's serials are below this, and a client's predictions take those above.
pub(crate) const FIRST_PREDICTED: u64 = 1 << 59 | 1 << 31;

const OUT_OF_RANGE: Malformed = Malformed("a number is out of range");

pub(crate) fn ensure(holds: bool) -> Result<(), Malformed> {
    if holds { Ok(()) } else { Err(OUT_OF_RANGE) }
}

pub(crate) fn index<I: Ix, T>(table: &Table<I, T>, word: impl Into<u64>) -> Result<I, Malformed> {
    let word = word.into();
    ensure(word < table.len() as u64).map(|()| I::new(word as usize))
}

pub(crate) fn optional_word(index: Option<impl Ix>) -> u64 {
    index.map_or(0, |index| index.get() as u64 + 1)
}

pub(crate) fn optional<I: Ix, T>(table: &Table<I, T>, word: u64) -> Result<Option<I>, Malformed> {
    word.checked_sub(1).map(|word| index(table, word)).transpose()
}

pub(crate) fn choice<T: Copy>(all: &[T], word: u64) -> Result<T, Malformed> {
    usize::try_from(word).ok().and_then(|position| all.get(position)).copied().ok_or(OUT_OF_RANGE)
}

pub(crate) fn float(word: u64) -> Result<f64, Malformed> {
    Some(f64::from_bits(word)).filter(|value| value.is_finite()).ok_or(OUT_OF_RANGE)
}

pub(crate) fn count(word: u64) -> Result<u32, Malformed> {
    word.try_into().map_err(|_| OUT_OF_RANGE)
}

pub(crate) fn serial(word: u64) -> Result<u64, Malformed> {
    ensure((1..FIRST_PREDICTED).contains(&word)).map(|()| word)
}

/// Swaps 0 and [`NEVER`], so it is its own inverse.
pub(crate) fn deadline(time: Nanos) -> u64 {
    if time == 0 || time == NEVER { !time } else { time }
}

pub(crate) fn party_words(entity: EntityRef) -> [u64; 2] {
    if entity.is_none() { [0, 0] } else { [u64::from(entity.index) + 1, (entity.generation / 2).into()] }
}

pub(crate) fn party(place: u64, age: u64) -> EntityRef {
    match place.checked_sub(1) {
        Some(index) => EntityRef { index: index as u32, generation: (age as u32) << 1 | 1 },
        None => EntityRef::NONE,
    }
}

/// An entity's fixed fields, and the one switch of the world that its predictions depend on.
#[derive(Clone, Copy)]
pub(crate) struct Body {
    pub kit: Option<KitIx>,
    pub is_dead: bool,
    pub is_bulk: bool,
    pub birth: u64,
    pub cross_affects: bool,
}

impl Body {
    pub(crate) fn write(self, sheet: &mut Sheet) {
        let Self { kit, is_dead, is_bulk, birth, cross_affects } = self;
        let words = [optional_word(kit), is_dead.into(), is_bulk.into(), birth, (!cross_affects).into()];
        sheet.push(Key::new(Kind::Body, 0_u32), words);
    }

    pub(crate) fn of(rules: &RuleSet, sheet: &Sheet) -> Result<Self, Malformed> {
        let row = sheet.of(Kind::Body).next().ok_or(Malformed("an entity has no body"))?;
        ensure(row.word(3) < FIRST_PREDICTED)?;
        Ok(Self {
            kit: optional(&rules.kits, row.word(0))?,
            is_dead: row.word(1) != 0,
            is_bulk: row.word(2) != 0,
            birth: row.word(3),
            cross_affects: row.word(4) == 0,
        })
    }
}

pub(crate) fn write_time_scale(sheet: &mut Sheet, time_scale: TimeScale) {
    let TimeScale { world, own, rate, host_rate, first_due: _ } = time_scale;
    sheet.push(Key::new(Kind::TimeScale, 0_u32), [world, own, rate, host_rate]);
}

pub(crate) fn time_scale(sheet: &Sheet) -> Result<Option<TimeScale>, Malformed> {
    let Some(row) = sheet.of(Kind::TimeScale).next() else { return Ok(None) };
    let [world, own, rate, host_rate] = [0, 1, 2, 3].map(|index| row.word(index));
    ensure(own < NEVER && rate.max(host_rate) <= time::from_seconds(limits::TIME_SCALE))?;
    Ok(Some(TimeScale::new(world, own, rate, host_rate)))
}

/// The pool's other fields are not sent, since they follow from these and the time.
pub(crate) fn pool_words(rules: &RuleSet, pool: &Pool) -> [u64; 6] {
    let [rest, bands] = pool.level_words(rules);
    [pool.value.to_bits(), pool.since, pool.rate.to_bits(), pool.max.to_bits(), rest, bands]
}

#[inline]
pub(crate) fn pool(rules: &RuleSet, row: Row<'_>, is_dead: bool) -> Result<Pool, Malformed> {
    let value = float(row.word(0))?;
    let rate = float(row.word(2))?;
    let max = float(row.word(3))?;
    ensure(max >= 0.0 && (0.0..=if max > 0.0 { max } else { 1.0 }).contains(&value))?;
    let vital = index(&rules.vitals, row.key.index)?;
    let mut pool = Pool::new(vital, value, row.word(1), rate, max);
    pool.read_level_words(rules, row)?;
    pool.update_motion(&rules.vitals[vital], is_dead);
    Ok(pool)
}

const USUAL_FLAGS: u16 = InstanceFlag::Started as u16
    | InstanceFlag::Counts as u16
    | InstanceFlag::Granting as u16
    | InstanceFlag::WasCounting as u16;
/// Where an instance's cells start in its row.
const CELLS: usize = 11;

/// What a row leaves out of a whole time: the constant that the rules state.
fn stated_time(formula: Option<&Formula>) -> Nanos {
    formula.and_then(Formula::as_constant).map_or(0, time::from_seconds)
}

/// 0 for a whole time that the rules state, or that belongs to no end.
pub(crate) fn duration_word(whole: Nanos, ends: Nanos, formula: Option<&Formula>) -> u64 {
    if ends == NEVER || whole == stated_time(formula) { 0 } else { whole }
}

pub(crate) fn duration(word: u64, formula: Option<&Formula>) -> Nanos {
    if word == 0 { stated_time(formula) } else { word }
}

pub(crate) fn write_instance(sheet: &mut Sheet, effect: &Effect, instance: &Instance, cells: &[u64]) {
    let [place, age] = party_words(instance.source);
    let words: [u64; CELLS] = [
        instance.magnitude.to_bits(),
        deadline(instance.expires_or_hold),
        instance.began,
        (instance.flags ^ USUAL_FLAGS).into(),
        place,
        age,
        instance.source_kind as u64,
        (instance.stacks ^ 1).into(),
        deadline(instance.next_pulse),
        duration_word(instance.duration, instance.ends(), effect.duration.as_ref()),
        optional_word(instance.ability.get()),
    ];
    let key = Key::new(Kind::Instance, instance.effect.0).with_serial(instance.serial);
    sheet.push_with_tail(key, words, cells);
}

/// One flag of an instance's row, which spares reading the whole instance.
pub(crate) fn has_flag(row: Row<'_>, flag: InstanceFlag) -> bool {
    (row.word(3) as u16 ^ USUAL_FLAGS) & flag as u16 != 0
}

/// As [`Instance::ends`], from an instance's row.
pub(crate) fn end_of(row: Row<'_>) -> Nanos {
    if has_flag(row, InstanceFlag::Held) { NEVER } else { deadline(row.word(1)) }
}

pub(crate) fn instance(rules: &RuleSet, row: Row<'_>) -> Result<Instance, Malformed> {
    let transient = InstanceFlag::New as u16 | InstanceFlag::Retimed as u16;
    let effect = index(&rules.effects, row.key.index)?;
    Ok(Instance {
        serial: serial(row.key.serial)?,
        magnitude: float(row.word(0))?,
        expires_or_hold: deadline(row.word(1)),
        began: row.word(2),
        flags: (row.word(3) as u16 ^ USUAL_FLAGS) & !transient,
        source: party(row.word(4), row.word(5)),
        source_kind: choice(SourceKind::ALL, row.word(6))?,
        stacks: count(row.word(7))? ^ 1,
        next_pulse: deadline(row.word(8)),
        duration: duration(row.word(9), rules.effects[effect].duration.as_ref()),
        ability: PackedAbility::new(optional(&rules.abilities, row.word(10))?),
        cells: 0,
        effect,
    })
}

pub(crate) fn cells(rules: &RuleSet, instance: &Instance, row: Row<'_>) -> Vec<u64> {
    let effect = &rules.effects[instance.effect];
    let pinned = if instance.is(InstanceFlag::Pinned) { effect.modifiers.len() } else { 0 };
    (0..effect.layout.len + pinned).map(|offset| row.word(CELLS + offset)).collect()
}

pub(crate) fn write_cooldown(sheet: &mut Sheet, cooldown: Cooldown) {
    let Cooldown { key, ability, clock, missing, ready, length, serial, speed, since } = cooldown;
    let clock = match clock {
        Clock::Own => 0,
        Clock::World => 1,
        Clock::Named(clock) => u64::from(clock.0) + 2,
    };
    let words = [missing.into(), ready, length, serial, clock, ability.0.into(), speed ^ SECOND, since];
    sheet.push(Key::new(Kind::Cooldown, key.0), words);
}

pub(crate) fn cooldown(rules: &RuleSet, row: Row<'_>) -> Result<Cooldown, Malformed> {
    let key = index(&rules.names.cooldowns, row.key.index)?;
    let ability = index(&rules.abilities, row.word(5))?;
    ensure(row.word(2) > 0 && rules.abilities[ability].cooldown_key == key)?;
    Ok(Cooldown {
        key,
        ability,
        speed: row.word(6) ^ SECOND,
        since: row.word(7),
        missing: count(row.word(0))?,
        ready: row.word(1),
        length: row.word(2),
        serial: serial(row.word(3))?,
        clock: match row.word(4) {
            0 => Clock::Own,
            1 => Clock::World,
            named => Clock::Named(index(&rules.names.clocks, named - 2)?),
        },
    })
}

/// Where a running ability's cells start in its row.
const RUNNING_CELLS: usize = 7;
const HAS_HIT_CONTEXT: u64 = 1;
const IS_FREE: u64 = 1 << 1;

pub(crate) fn write_running(sheet: &mut Sheet, ability: &Ability, running: &Running, cells: &[u64]) {
    let layout = running.layout(ability);
    let head: [u64; RUNNING_CELLS] = [
        deadline(running.ends),
        running.serial,
        layout.target_count(cells.len()) as u64,
        (u64::from(running.has_hit_context) * HAS_HIT_CONTEXT) | (u64::from(running.is_free) * IS_FREE),
        duration_word(running.duration, running.ends, ability.active.as_ref()),
        running.held_charge.length,
        running.held_charge.speed,
    ];
    let cells = cells
        .iter()
        .enumerate()
        .map(|(offset, &cell)| if layout.steps.contains(&offset) { deadline(cell) } else { cell });
    sheet.push(Key::new(Kind::Running, running.ability.0), head.into_iter().chain(cells));
}

/// Gives the record without its cells, and the cells.
pub(crate) fn running(rules: &RuleSet, row: Row<'_>) -> Result<(Running, Vec<u64>), Malformed> {
    let ability = index(&rules.abilities, row.key.index)?;
    let definition = &rules.abilities[ability];
    let running = Running {
        ability,
        ends: deadline(row.word(0)),
        serial: serial(row.word(1))?,
        has_hit_context: row.word(3) & HAS_HIT_CONTEXT != 0,
        is_free: row.word(3) & IS_FREE != 0,
        duration: duration(row.word(4), definition.active.as_ref()),
        held_charge: HeldCharge { length: row.word(5), speed: row.word(6) },
        cells: Span::default(),
    };
    ensure((1..=row.words.len() as u64).contains(&row.word(2)))?;
    let layout = running.layout(definition);
    let len = layout.len(row.word(2) as usize);
    let mut cells: Vec<u64> = (0..len).map(|offset| row.word(RUNNING_CELLS + offset)).collect();
    cells[layout.steps].iter_mut().for_each(|due| *due = deadline(*due));
    // The first cell of a hit context has flags and the last a part, and neither is a coordinate.
    let coordinates = cells[layout.hit_context].iter().skip(1).rev().skip(1);
    cells[layout.costs].iter().chain(coordinates).try_for_each(|&word| float(word).map(drop))?;
    Ok((running, cells))
}

/// A hold without its serial, which is in its key.
pub(crate) struct Hold {
    pub kind: HoldKind,
    pub source: EntityRef,
    pub parts: Vec<Part>,
    pub label: Vec<u8>,
}

/// How many words a hold has before its parts. `PART` is how many each part has.
const HOLD_HEAD: usize = 6;
const PART: usize = 4;

impl Hold {
    pub(crate) fn write(&self, sheet: &mut Sheet, serial: u64) {
        let (kind, which) = match self.kind {
            HoldKind::Kit(kit) => (0, kit.0),
            HoldKind::Item(item) => (1, item.0),
            HoldKind::Area(area) => (2, area.0),
            HoldKind::Surface(surface) => (3, surface.0),
            HoldKind::CrossAffect(cross_affect) => (4, cross_affect.0),
            HoldKind::User(ability) => (5, ability.0),
            HoldKind::Target(ability) => (6, ability.0),
            HoldKind::Effect(effect) => (7, effect.0),
            HoldKind::Custom(_) | HoldKind::Innate => (8, self.kind.source_kind() as u16),
        };
        let [place, age] = party_words(self.source);
        let head: [u64; HOLD_HEAD] =
            [kind, which.into(), place, age, self.parts.len() as u64, self.label.len() as u64];
        let parts = self.parts.iter().flat_map(|&part| -> [u64; PART] {
            match part {
                Part::Magnitude(value) => [0, 0, 0, value.to_bits()],
                Part::Param(param, value) => [1, param.0.into(), 0, value.to_bits()],
                Part::Effect(effect) => [2, effect.0.into(), 0, 0],
                Part::Modifier { attribute, operation, value } => {
                    [3, attribute.0.into(), operation as u64, value.to_bits()]
                }
                Part::Tag(tag) => [4, tag.0.into(), 0, 0],
                Part::Ability(ability) => [5, ability.0.into(), 0, 0],
                Part::AbilityParam(ability, param, value) => {
                    [6, ability.0.into(), param.0.into(), value.to_bits()]
                }
            }
        });
        let label = self
            .label
            .chunks(8)
            .map(|bytes| bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)));
        sheet.push(
            Key::new(Kind::Hold, 0_u32).with_serial(serial),
            head.into_iter().chain(parts).chain(label),
        );
    }

    pub(crate) fn of(rules: &RuleSet, row: Row<'_>) -> Result<Self, Malformed> {
        let [kind, which, place, age, parts, label] = std::array::from_fn(|index| row.word(index));
        ensure(
            row.key.index == 0 && parts <= limits::CUSTOM_PARTS as u64 && label <= limits::LABEL_BYTES as u64,
        )?;
        let kind = match kind {
            0 => HoldKind::Kit(index(&rules.kits, which)?),
            1 => HoldKind::Item(index(&rules.items, which)?),
            2 => HoldKind::Area(index(&rules.areas, which)?),
            3 => HoldKind::Surface(index(&rules.surfaces, which)?),
            4 => HoldKind::CrossAffect(index(&rules.cross_affects, which)?),
            5 => HoldKind::User(index(&rules.abilities, which)?),
            6 => HoldKind::Target(index(&rules.abilities, which)?),
            7 => HoldKind::Effect(index(&rules.effects, which)?),
            _ => HoldKind::Custom(choice(SourceKind::ALL, which)?),
        };
        let label_start = HOLD_HEAD + parts as usize * PART;
        let part = |start: usize| {
            let [kind, which, detail, value] = std::array::from_fn(|index| row.word(start + index));
            let value = float(value)?;
            Ok(match kind {
                0 => Part::Magnitude(value),
                1 => Part::Param(index(&rules.names.params, which)?, value),
                2 => Part::Effect(index(&rules.effects, which)?),
                3 => {
                    let attribute = index(&rules.attributes, which)?;
                    let operation = choice(&Operation::ALL, detail)?;
                    Part::Modifier { attribute, operation, value }
                }
                4 => Part::Tag(index(&rules.tags, which)?),
                5 => Part::Ability(index(&rules.abilities, which)?),
                _ => Part::AbilityParam(
                    index(&rules.abilities, which)?,
                    index(&rules.names.params, detail)?,
                    value,
                ),
            })
        };
        Ok(Self {
            kind,
            source: party(place, age),
            parts: (HOLD_HEAD..label_start).step_by(PART).map(part).collect::<Result<_, _>>()?,
            label: (0..label as usize)
                .map(|at| (row.word(label_start + at / 8) >> (at % 8 * 8)) as u8)
                .collect(),
        })
    }
}
