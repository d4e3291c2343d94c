//! Writing an entity's sheet. What an audience may not see is left out here, and so never reaches its bytes.

use smallvec::SmallVec;

use super::records::{self, Body, Hold};
use super::sheet::{Kind, Row, Sheet};
use super::wire::Malformed;
use crate::base::ids::AbilityIx;
use crate::base::time::{NEVER, Nanos};
use crate::formula::{Matcher, Query};
use crate::query::Reader;
use crate::rules::{Audience, CellRole, CounterKey, CounterKind, Effect};
use crate::state::{
    Cooldown, Counter, Held, HoldKind, Instance, InstanceFlag, InstanceRef, PackedAbility, Part, Running,
    Slot, SparseRecord, at_speed,
};

pub(crate) const COUNTER_KINDS: [CounterKind; 6] = {
    use CounterKind::*;
    [Tag, NoCrossAffect, Loose, Block, Cue, Ability]
};

#[derive(Clone, Copy)]
pub(crate) struct Capturer<'a> {
    pub reader: Reader<'a>,
    pub slot: Slot,
    pub audience: Audience,
}

impl Capturer<'_> {
    /// Overwrites `sheet`, to use its memory again.
    pub(crate) fn fill(self, sheet: &mut Sheet) -> Result<(), Malformed> {
        let Self { reader: Reader { rules, state, .. }, slot, audience } = self;
        let visibility = &rules.visibility;
        let rows = &mut sheet.0;
        let sees_private = audience >= Audience::Owner;
        let body = Body {
            kit: state.kit(slot),
            is_dead: state.is_dead(slot),
            is_bulk: state.swarm_row(slot).is_some(),
            birth: if sees_private { state.birth(slot) } else { 0 },
            cross_affects: state.globals.cross_affects || audience != Audience::Owner,
        };
        rows.clear();
        rows.push(body.row());
        rows.extend(state.time_scale(slot).map(records::time_scale_row));
        let pools = state.pools(slot).filter(|pool| visibility.vitals[pool.vital] <= audience);
        rows.extend(pools.map(|pool| records::pool_row(rules, &pool)));
        let instances = state.list::<InstanceRef>(slot).iter();
        let instances = instances.filter(|reference| visibility.effects[reference.effect] <= audience);
        rows.extend(instances.map(|reference| self.instance(state.instance(reference.at))));
        self.add_counters(sheet)?;

        let rows = &mut sheet.0;
        for attribute in self.reader.own_attributes(slot) {
            if visibility.attributes[attribute] <= audience {
                let value = self.reader.attribute(slot, attribute);
                let change = self.reader.permanent_change(slot, attribute);
                let differs = value != rules.kit_value(body.kit, attribute);
                rows.extend(differs.then(|| Row::new(Kind::Attribute, attribute.0, [value.to_bits()])));
                let words = [change.difference.to_bits(), change.remainder.to_bits()];
                rows.extend((!change.is_none()).then(|| Row::new(Kind::Base, attribute.0, words)));
            }
        }
        rows.extend(
            state.list::<Held>(slot).iter().filter(|_| sees_private).filter_map(|held| self.hold(held)),
        );
        rows.extend(self.cooldowns().into_iter().map(|cooldown| self.cooldown(cooldown)));
        rows.extend(state.list::<SparseRecord>(slot).iter().filter_map(|&record| match record {
            SparseRecord::Running(running) if visibility.abilities[running.ability] <= audience => {
                Some(self.running(running))
            }
            SparseRecord::Diminished { table, count, resets } if sees_private => {
                Some(Row::new(Kind::Diminished, table.0, [count.into(), resets]))
            }
            _ => None,
        }));
        rows.sort_unstable_by_key(|row| row.key);
        Ok(())
    }

    /// The world's time at which the sheet changes although nothing touches the entity. Only a charge returns without
    /// a timer.
    pub(crate) fn expiry(self) -> Nanos {
        let Self { reader: Reader { rules, state, .. }, slot, audience } = self;
        let running = state.cooldowns(slot).filter(|cooldown| cooldown.speed > 0);
        let shown = running.filter(|cooldown| rules.visibility.cooldowns[cooldown.key] <= audience);
        let returns = shown.map(|cooldown| {
            let now = state.clock_now(slot, cooldown.clock);
            state.world_time(slot, cooldown.clock, now.saturating_add(cooldown.wait(now)))
        });
        returns.min().unwrap_or(NEVER)
    }

    fn add_counters(self, sheet: &mut Sheet) -> Result<(), Malformed> {
        let Reader { rules, state, .. } = self.reader;
        let mut counters: SmallVec<[Counter; 16]> = state.list(self.slot).into();
        sheet.implied_counters(rules, state.now(), |counter: CounterKey| {
            if let Ok(position) = counters.binary_search_by_key(&counter, |held| held.counter) {
                counters[position].count = counters[position].count.saturating_sub(1);
            }
        })?;
        counters.retain(|held| held.count > 0 && rules.shows_counter(self.audience, held.counter));
        sheet.0.extend(counters.iter().map(|&Counter { counter, count }| {
            let index = counter.index() * COUNTER_KINDS.len() as u32 + counter.kind() as u32;
            Row::new(Kind::Counter, index, [(count - 1).into()])
        }));
        Ok(())
    }

    /// The public gets what a HUD and an explanation need. The owner also gets what it takes to run the instance.
    fn instance(self, instance: &Instance) -> Row {
        let effect = &self.reader.rules.effects[instance.effect];
        let mut cells: SmallVec<[u64; 16]> = self.reader.state.cells(effect, instance).into();
        for cell in &effect.layout.cells {
            // Only a pinned instance has cells past the layout's length.
            let Some(words) = cells.get_mut(cell.range()) else { continue };
            if cell.audience > self.audience {
                words.fill(0);
            } else if let Some(stand_in) = self.stand_in(effect, instance, cell.role) {
                words.fill(stand_in.to_bits());
            }
        }
        let mut instance = *instance;
        let is_shown =
            |&ability: &AbilityIx| self.reader.rules.visibility.abilities[ability] <= self.audience;
        instance.ability = PackedAbility::new(instance.ability.get().filter(is_shown));
        if self.audience == Audience::Public {
            instance.ability = PackedAbility::NONE;
            instance.next_pulse = NEVER;
            instance.set(InstanceFlag::GivenMagnitude, false);
            instance.set(InstanceFlag::FixedMagnitude, false);
        }
        records::instance_row(effect, &instance, &cells)
    }

    /// What to send in place of a cell whose value would give away something that `[visibility]` hides.
    fn stand_in(self, effect: &Effect, instance: &Instance, role: CellRole) -> Option<f64> {
        let rules = self.reader.rules;
        let is_hidden = |attribute| rules.visibility.attributes[attribute] > self.audience;
        match role {
            CellRole::Modifier(index) | CellRole::PinnedModifier(index) => {
                let modifier = &effect.modifiers[index];
                modifier.attribute().is_some_and(is_hidden).then(|| modifier.neutral())
            }
            CellRole::Capture(position) | CellRole::LastSeen(position) => {
                let query = effect.captures[position];
                let is_secret = self.needed_for(query) > self.audience_of(instance.source);
                is_secret.then(|| self.reader.kept_answer(None, query))
            }
            CellRole::Resistance => {
                let hidden = effect.resisted_by.filter(|&attribute| is_hidden(attribute));
                hidden.map(|attribute| 1.0 - rules.attributes[attribute].default)
            }
            CellRole::Param(_)
            | CellRole::GivenParams
            | CellRole::Period
            | CellRole::Duration
            | CellRole::Shield
            | CellRole::HitContext
            | CellRole::Applied
            | CellRole::TriggerReady(_)
            | CellRole::Let(_)
            | CellRole::Gauge(..)
            | CellRole::Named(_) => None,
        }
    }

    /// The client's audience for `entity`. The owner of this sheet's entity is only the public for any other.
    fn audience_of(self, entity: crate::base::handle::EntityRef) -> Audience {
        let is_other = entity != self.reader.state.reference(self.slot);
        if is_other && self.audience == Audience::Owner { Audience::Public } else { self.audience }
    }

    /// The widest audience that may know the answer to the query.
    fn needed_for(self, query: Query) -> Audience {
        let rules = self.reader.rules;
        let visibility = &self.reader.rules.visibility;
        match query {
            Query::Attribute(attribute) | Query::Base(attribute) => visibility.attributes[attribute],
            Query::Vital(vital)
            | Query::Max(vital)
            | Query::Fraction(vital)
            | Query::SteppedFraction(vital, _) => visibility.vitals[vital],
            Query::Stacks(effect)
            | Query::Total(effect)
            | Query::Remaining(effect)
            | Query::Shield(effect) => visibility.effects[effect],
            Query::Effects(matcher) | Query::Holders(matcher) => {
                let effects = rules.matching(&matcher).iter().map(|&effect| visibility.effects[effect]);
                let of_tag = if let Matcher::Tag(tag) = matcher { Some(visibility.tags[tag]) } else { None };
                effects.chain(of_tag).max().unwrap_or_default()
            }
            Query::Cooldown(ability) | Query::Charges(ability) => {
                visibility.cooldowns[rules.abilities[ability].cooldown_key]
            }
            Query::Scoped(snapshot, _) => {
                let effects = rules.scoped.effects_behind(snapshot).map(|effect| visibility.effects[effect]);
                effects.max().unwrap_or_default()
            }
            Query::Has(tag) => {
                let below = &visibility.tags.rows()[tag.0 as usize..rules.tags[tag].end.0 as usize];
                below.iter().copied().max().unwrap_or_default()
            }
        }
    }

    fn hold(self, held: &Held) -> Option<Row> {
        let Reader { rules, state, .. } = self.reader;
        let visibility = &rules.visibility;
        let is_shown = match held.kind {
            HoldKind::User(ability) | HoldKind::Target(ability) => {
                visibility.abilities[ability] <= self.audience_of(held.source)
            }
            HoldKind::Effect(effect) => visibility.effects[effect] <= self.audience,
            HoldKind::CrossAffect(index) => visibility.tags[rules.cross_affects[index].when] <= self.audience,
            _ => true,
        };
        let needed = |part: &Part| match *part {
            Part::Magnitude(_) | Part::Param(..) => {
                held.kind.effects(rules).map(|effect| visibility.effects[effect]).min().unwrap_or_default()
            }
            Part::Effect(effect) => visibility.effects[effect],
            Part::Modifier { attribute, .. } => visibility.attributes[attribute],
            Part::Tag(tag) => visibility.tags[tag],
            Part::Ability(ability) | Part::AbilityParam(ability, ..) => visibility.abilities[ability],
        };
        is_shown.then(|| {
            let parts = state.items(held.parts).iter().filter(|part| needed(part) <= self.audience);
            let parts = parts.copied().collect();
            let label = state.items(held.label).to_vec();
            Hold { kind: held.kind, source: held.source, parts, label }.row(held.serial)
        })
    }

    /// A hidden running ability may hold a charge of a group's cooldown that is shown. The charge is then sent as
    /// one that is away, and whose time stands still.
    fn cooldowns(self) -> SmallVec<[Cooldown; 8]> {
        let Reader { rules, state, .. } = self.reader;
        let visibility = &rules.visibility;
        let mut cooldowns: SmallVec<[Cooldown; 8]> = state.cooldowns(self.slot).collect();
        for Running { ability, serial, held_charge, .. } in state.running_abilities(self.slot) {
            if held_charge.length == 0 || visibility.abilities[ability] <= self.audience {
                continue;
            }
            let key = rules.abilities[ability].cooldown_key;
            if let Some(returning) = cooldowns.iter_mut().find(|known| known.key == key) {
                returning.missing = returning.missing.saturating_add(1);
                continue;
            }
            let clock = rules.abilities[ability].clock;
            let length = at_speed(held_charge.length, held_charge.speed);
            let mut still =
                Cooldown { key, ability, clock, missing: 1, ready: 0, length, serial, speed: 0, since: 0 };
            still.ready = still.progress(state.clock_now(self.slot, clock)).saturating_add(length);
            cooldowns.push(still);
        }
        cooldowns.retain(|cooldown| visibility.cooldowns[cooldown.key] <= self.audience);
        cooldowns
    }

    /// A group's cooldown does not tell which hidden ability started it.
    fn cooldown(self, mut cooldown: Cooldown) -> Row {
        let rules = self.reader.rules;
        let is_shown = |ability: AbilityIx| rules.visibility.abilities[ability] <= self.audience;
        if !is_shown(cooldown.ability) {
            let mut group = rules
                .abilities
                .indices()
                .filter(|&member| rules.abilities[member].cooldown_key == cooldown.key);
            cooldown.ability = group.find(|&member| is_shown(member)).unwrap_or(cooldown.ability);
        }
        records::cooldown_row(cooldown)
    }

    /// The public gets what a cast bar and an animation need. The owner also gets what it takes to run the use.
    fn running(self, running: Running) -> Row {
        let ability = &self.reader.rules.abilities[running.ability];
        let layout = running.layout(ability);
        let mut cells: SmallVec<[u64; 16]> = self.reader.state.items(running.cells).into();
        for (cell, &query) in cells[layout.captures].iter_mut().zip(&ability.captures) {
            if self.needed_for(query) > self.audience {
                *cell = self.reader.kept_answer(None, query).to_bits();
            }
        }
        for (cell, &(vital, _)) in cells[layout.costs].iter_mut().zip(&ability.costs) {
            if self.audience == Audience::Public || self.reader.rules.visibility.vitals[vital] > self.audience
            {
                *cell = 0;
            }
        }
        if self.audience == Audience::Public {
            cells[ability.declared_params().len()..ability.params.len()].fill(0);
            let later_params = cells.len() - running.later_params(ability, self.reader.state).len();
            cells[later_params..].fill(0);
            cells[layout.steps].fill(NEVER);
        }
        records::running_row(ability, &running, &cells)
    }
}
