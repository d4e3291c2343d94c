//! Bringing placed state in line with the rules in force.

use std::collections::HashMap;

use smallvec::SmallVec;

use crate::api::RemovalCause;
use crate::base::error::Error;
use crate::base::handle::EntityRef;
use crate::base::ids::{AbilityIx, AttributeIx, EffectIx, TagIx};
use crate::base::time::{self, NEVER};
use crate::base::{sort, sorted};
use crate::engine::{Engine, OnFault, ResolvedArgs, Retry};
use crate::formula::{Formula, Who};
use crate::query::EvalContext;
use crate::rules::{Cell, CellRole, CounterKey, CounterKind, Effect, Entry, LetStage, RuleSet};
use crate::state::{
    CueSource, DirtyAttribute, DirtyCounter, DirtyIx, Held, HoldKind, InstanceFlag, InstanceKey, InstanceRef,
    Owner, Part, Slot, SparseKey, SparseRecord, State,
};

/// Some of an instance's cells, as rows of its effect's layout.
pub(super) type CellRows = SmallVec<[u32; 4]>;

/// The totals of one entity's effects before their instances were adapted. Sorted by effect.
type Totals = Vec<(EffectIx, f64)>;

/// The work that remains for [`Engine::adapt`] after an image is placed.
#[derive(Default)]
pub(crate) struct LoadFixups {
    pub has_new_rules: bool,
    pub is_import: bool,
    /// For a reload: the attributes that stood at a baseline which has moved, each with its old value.
    pub moved_baselines: HashMap<Slot, Vec<(AttributeIx, f64)>>,
    /// Each entity with the sorted tags and cues that it had in the image. `None` if no event need report them.
    pub(super) entities: Vec<(Slot, Option<Vec<CounterKey>>)>,
    /// The entities that have opted in to bulk effects.
    pub(super) members: Vec<Slot>,
    /// Instances to adapt, entity by entity, each with the cells that must be worked out.
    pub(super) missing_cells: Vec<(InstanceKey, CellRows)>,
    /// The captures of running abilities that the image lacks, each by its position in the ability's list.
    pub(super) missing_captures: Vec<(Slot, AbilityIx, usize)>,
}

impl Engine<'_> {
    /// Every instance gets its numbers before any entity settles, since settling one can reach another.
    /// Likewise every entity settles before any follow-up runs.
    pub(crate) fn adapt(&mut self, fixups: &LoadFixups) {
        #[cfg(feature = "validate")]
        {
            self.command.is_loading = true;
        }
        fixups.members.iter().for_each(|&slot| self.state.join_swarm(slot));
        let mut totals = HashMap::new();
        for instances in fixups.missing_cells.chunk_by(|(a, _), (b, _)| a.slot == b.slot) {
            let slot = instances[0].0.slot;
            self.state.prefetch_effects_on(self.rules, slot);
            totals.insert(slot, self.totals(slot));
            for (key, rows) in instances {
                self.fill_missing_cells(*key, rows, fixups.has_new_rules);
                self.command.cells.0.clear();
            }
        }
        for &(slot, ability, position) in &fixups.missing_captures {
            self.capture_for_running(slot, ability, position);
        }
        for &(slot, _) in &fixups.entities {
            self.start_entity(slot);
        }
        for (slot, stored_counters) in &fixups.entities {
            self.state.prefetch_effects_on(self.rules, *slot);
            let earlier_jobs = self.command.jobs.len();
            self.transact_or_report(*slot, OnFault::Report, |engine| {
                let dirty = engine.mark_dirty(*slot);
                engine.transaction.dirty_entities[dirty].is_spawning = fixups.is_import;
                engine.invalidate_attributes(dirty);
                for &(attribute, old) in fixups.moved_baselines.get(slot).into_iter().flatten() {
                    let new = engine.reader().attribute(*slot, attribute);
                    engine.transaction.dirty_entities[dirty].attributes.push(DirtyAttribute {
                        attribute,
                        old,
                        new,
                    });
                }
                if fixups.has_new_rules || fixups.is_import {
                    engine.invalidate_counters(dirty, stored_counters.as_deref(), fixups.is_import);
                    engine.invalidate_all(dirty, totals.get(slot).map_or(&[], Vec::as_slice));
                } else {
                    engine.review_wrong_flags(*slot);
                    engine.restore_levels(*slot);
                }
                Ok(())
            });
            if fixups.has_new_rules || fixups.is_import {
                self.follow_recharge_speeds(*slot);
            }
            self.command.jobs[earlier_jobs..].reverse();
            self.tidy_up();
        }
        // The last job runs first, so the two reversals put the first entity's first job there.
        self.command.jobs.reverse();
        self.finish_command();
        for &(slot, _) in &fixups.entities {
            if self.reader().is_unsettled(slot) {
                self.command.retries.push((slot, Retry::Pools));
                self.finish_command();
            }
        }
        #[cfg(feature = "validate")]
        {
            self.command.is_loading = false;
            fixups.entities.iter().for_each(|&(slot, _)| self.validate(slot));
        }
    }

    fn totals(&self, slot: Slot) -> Totals {
        let references = self.state.list::<InstanceRef>(slot);
        let mut totals = Totals::with_capacity(references.len());
        for same in references.chunk_by(|a, b| a.effect == b.effect) {
            let effect = same[0].effect;
            totals.push((effect, self.reader().current_summary(slot, effect).total));
        }
        totals
    }

    /// Reads from the user as it is now what a running ability should have kept.
    fn capture_for_running(&mut self, slot: Slot, index: AbilityIx, position: usize) {
        let Some(running) = self.state.running(slot, index) else { return };
        let ability = &self.rules.abilities[index];
        let answer = self.reader().kept_answer(Some(slot), ability.captures[position]);
        let offset = running.layout(ability).captures.start + position;
        *self.state.item_mut(running.cells.start() + offset as u32) = answer.to_bits();
    }

    /// Under unchanged rules a load trusts which instances count, unless that is impossible.
    fn review_wrong_flags(&mut self, slot: Slot) {
        for position in 0..self.state.list::<InstanceRef>(slot).len() {
            if let Some(instance) = self.state.live_instance(self.state.key_at(slot, position))
                && self.reader().has_wrong_flags(slot, instance)
            {
                self.mark_effect_dirty(slot, instance.effect);
            }
        }
    }

    fn fill_missing_cells(&mut self, key: InstanceKey, rows: &CellRows, has_new_rules: bool) {
        let instance = *self.state.instance(key.at);
        let effect = &self.rules.effects[instance.effect];
        let missing_cells: SmallVec<[Cell; 4]> =
            rows.iter().map(|&row| effect.layout.cells[row as usize]).collect();
        let missing_cells = missing_cells.as_slice();
        let now = self.state.clock_now(key.slot, effect.clock);
        // The captures come first, since the formulas of the magnitude and of the other cells read them.
        for cell in missing_cells {
            if let CellRole::Capture(position) | CellRole::LastSeen(position) = cell.role {
                let answer =
                    self.reader().kept_answer(self.state.find(instance.source), effect.captures[position]);
                self.state.set_cell(key.at, cell.offset, answer.to_bits());
            }
        }
        if has_new_rules {
            self.renew_values(key, missing_cells).unwrap_or_else(|error| self.report_fault(key.slot, &error));
        }
        self.fill_missing_lets(key, missing_cells, |stage| {
            stage == LetStage::AfterMagnitude || !has_new_rules
        });
        let context = self.instance_context(key);
        for cell in missing_cells {
            let resolved = match cell.role {
                CellRole::Modifier(index) => self.resolve_modifier(effect, index, &context).map(f64::to_bits),
                CellRole::Period => self.resolve_period(effect, &context),
                CellRole::Shield => self.resolve_shield(effect, &context).map(f64::to_bits),
                CellRole::Duration => {
                    let stated =
                        effect.duration.as_ref().and_then(Formula::as_constant).map(time::from_seconds);
                    Ok(stated.unwrap_or(time::until(instance.ends(), now)).max(1))
                }
                CellRole::Named(name) => {
                    let Some(named) = effect.layout.named.iter().find(|named| named.name == name) else {
                        continue;
                    };
                    self.number(&named.start, &context, &context.owner.key(name)).map(f64::to_bits)
                }
                CellRole::Gauge(gauged, part) => {
                    self.start_of_gauge(key.slot, effect, gauged, part, &context)
                }
                CellRole::Capture(_) | CellRole::LastSeen(_) | CellRole::Let(_) => continue,
                // No formula gives these, so they keep their defaults.
                CellRole::Param(_)
                | CellRole::GivenParams
                | CellRole::PinnedModifier(_)
                | CellRole::Resistance
                | CellRole::HitContext
                | CellRole::Applied
                | CellRole::TriggerReady(_) => continue,
            };
            match resolved {
                Ok(bits) => {
                    self.state.set_cell(key.at, cell.offset, bits);
                    self.command.cells.set(context.params, cell.offset, bits);
                }
                Err(error) => self.report_fault(key.slot, &error),
            }
        }
        // A new or shorter period must not wait out the old one.
        if instance.next_pulse == NEVER || effect.layout.period.is_none() {
            let period = effect.period_in(self.state.cells(effect, &instance));
            self.state.instance_mut(key.at).next_pulse = instance.next_pulse.min(now.saturating_add(period));
        }
    }

    /// A named value whose formula fails keeps its old number.
    fn fill_missing_lets(
        &mut self,
        key: InstanceKey,
        missing_cells: &[Cell],
        is_due: impl Fn(LetStage) -> bool,
    ) {
        let effect = &self.rules.effects[self.state.instance(key.at).effect];
        let context = self.instance_context(key);
        for cell in missing_cells {
            if let CellRole::Let(position) = cell.role
                && is_due(effect.lets[position].stage)
            {
                match self.resolve_let(&effect.lets[position], &effect.tags, &context) {
                    Ok(value) => self.state.set_cell(key.at, cell.offset, value.to_bits()),
                    Err(error) => self.report_fault(key.slot, &error),
                }
            }
        }
    }

    /// Replaces the params and the magnitude that came from the old rules with those of the new rules.
    fn renew_values(&mut self, key: InstanceKey, missing_cells: &[Cell]) -> Result<(), Error> {
        let mut instance = *self.state.instance(key.at);
        let effect = &self.rules.effects[instance.effect];
        let mut formula = Some(&effect.magnitude).filter(|_| !instance.is(InstanceFlag::GivenMagnitude));
        let mut context = None;
        if let Some((entry, given, hold_context)) = self.entry_of(key) {
            self.renew_params(key, effect, entry, &given);
            formula =
                entry.magnitude.as_ref().or(Some(&effect.magnitude)).filter(|_| given.magnitude.is_none());
            context = entry.magnitude.as_ref().map(|_| hold_context);
            instance
                .set(InstanceFlag::GivenMagnitude, entry.magnitude.is_some() || given.magnitude.is_some());
            if let Some(stacks) = entry
                .stacks
                .as_ref()
                .map_or(Some(1.0), Formula::as_constant)
                .filter(|_| !effect.layout.counts_itself)
            {
                let context = self.instance_context(key);
                let mut limit = self.stack_limit(effect, &context)?;
                // The source that allowed the present stacks may have changed or gone.
                if effect.stacking.limit.as_ref().is_some_and(|limit| limit.reads_from(Who::Source)) {
                    limit = limit.max(instance.stacks);
                }
                instance.stacks = crate::base::number::count(stacks).clamp(1, limit);
            }
        }
        let share =
            effect.layout.resistance.map_or(1.0, |offset| f64::from_bits(self.state.cell(&instance, offset)));
        // A resisted magnitude depended on the target, so a timed instance keeps it. A held instance takes the new
        // magnitude, resisted by the same share.
        let stands = instance.is(InstanceFlag::FixedMagnitude) || (share != 1.0 && instance.hold().is_none());
        *self.state.instance_mut(key.at) = instance;
        self.fill_missing_lets(key, missing_cells, |stage| stage < LetStage::AfterMagnitude);
        if let Some(formula) = formula.filter(|_| !stands) {
            let context = context.unwrap_or_else(|| self.instance_context(key));
            let location = Owner::Effect(instance.effect).key("magnitude");
            let magnitude = self.number(formula, &context, &location)?;
            instance.magnitude = location.check(self.rules, effect.resisted(magnitude, share))?;
            instance.set(InstanceFlag::FixedMagnitude, formula.is_fixed_once_resolved());
            *self.state.instance_mut(key.at) = instance;
        }
        Ok(())
    }

    fn renew_params(&mut self, key: InstanceKey, effect: &Effect, entry: &Entry, given: &ResolvedArgs) {
        let Some(mask) = effect.layout.given_params else { return };
        let mut are_given = 0;
        for (position, &(param, default)) in effect.params.0.iter().enumerate() {
            let by_host =
                given.params.iter().find(|(known, _)| *known == param).map(|&(_, value)| Some(value));
            let by_entry = entry
                .params
                .iter()
                .find(|(known, _)| *known == param)
                .map(|(_, formula)| formula.as_constant());
            if Some(param) == self.rules.rank && by_host.or(by_entry).is_none() {
                // The rank came from a formula or from the hold's ability, so it stands.
                are_given |= self.state.cell(self.state.instance(key.at), mask) & 1 << position;
                continue;
            }
            are_given |= u64::from(by_host.or(by_entry).is_some()) << position;
            if let Some(value) =
                by_host.or(by_entry).unwrap_or(Some(default)).filter(|value| value.is_finite())
            {
                self.state.set_cell(key.at, position, value.to_bits());
            }
        }
        self.state.set_cell(key.at, mask, are_given);
    }

    /// A hold's kind, the magnitude and params that the host gave the hold, and the context for its entries'
    /// formulas.
    fn taken_with(&self, slot: Slot, serial: u64) -> (HoldKind, ResolvedArgs, EvalContext) {
        let held = self.state.held(slot, serial);
        let mut given = ResolvedArgs::default();
        for part in held.into_iter().flat_map(|held| self.state.items(held.parts)) {
            match *part {
                Part::Magnitude(magnitude) => given.magnitude = Some(magnitude),
                Part::Param(param, value) => given.params.push((param, value)),
                _ => {}
            }
        }
        let (kind, source) =
            held.map_or((HoldKind::Innate, EntityRef::NONE), |held| (held.kind, held.source));
        let context = EvalContext {
            source_kind: kind.source_kind(),
            ..EvalContext::new(Owner::Hold(kind), source, self.state.reference(slot))
        };
        (kind, given, context)
    }
}

impl<'a> Engine<'a> {
    /// The entry in the rules that a held instance stands for. A hold's nth instance of an effect belongs to the
    /// hold's nth entry for that effect.
    fn entry_of(&self, key: InstanceKey) -> Option<(&'a Entry, ResolvedArgs, EvalContext)> {
        let instance = self.state.instance(key.at);
        let (kind, given, context) = self.taken_with(key.slot, instance.hold()?);
        let mut entries =
            kind.contents(self.rules)?.effects.iter().filter(|entry| entry.effect == instance.effect);
        let siblings = self
            .state
            .instances_of(key.slot, instance.effect)
            .filter(|(_, other)| other.hold() == instance.hold());
        let earlier = siblings.take_while(|(other, _)| other.serial < key.serial).count();
        Some((entries.nth(earlier)?, given, context))
    }

    /// Marks as stale every attribute that may differ from the kit's. The stored values are only a fallback.
    fn invalidate_attributes(&mut self, index: DirtyIx) {
        let rules = self.rules;
        let slot = self.transaction.dirty_entities[index].slot;
        let mut stale = self.reader().own_attributes(slot);
        let mut dependents: Vec<_> = stale
            .iter()
            .flat_map(|&known| {
                [&rules.attributes[known].dependents, &rules.attributes[known].base_dependents]
            })
            .collect();
        for reference in self.state.list::<InstanceRef>(slot) {
            stale.extend(rules.effects[reference.effect].modified_attributes());
            dependents.push(&rules.effects[reference.effect].dependents);
        }
        let parts = self.state.list::<Held>(slot).iter().flat_map(|held| self.state.items(held.parts));
        stale.extend(parts.filter_map(|part| {
            if let Part::Modifier { attribute, .. } = part { Some(*attribute) } else { None }
        }));
        let tags = self
            .state
            .counters_of(slot, CounterKind::Tag)
            .iter()
            .flat_map(|held| rules.lineage(TagIx(held.counter.index())));
        dependents.extend(tags.map(|tag| &rules.tags[tag].dependents));
        for &attribute in stale.iter().chain(dependents.iter().flat_map(|dependents| &dependents.attributes))
        {
            self.transaction.dirty_entities[index].stale_attribute(rules, attribute);
        }
    }

    /// Makes the transaction report the difference between the image's tags and cues and those that there are now.
    /// An import reports every tag and cue as gained, but those that the image had do not set off `removed_by`.
    fn invalidate_counters(&mut self, index: DirtyIx, stored: Option<&[CounterKey]>, is_import: bool) {
        let Some(stored) = stored else { return };
        let dirty = &mut self.transaction.dirty_entities[index];
        let slot = dirty.slot;
        let held = [CounterKind::Tag, CounterKind::Cue]
            .into_iter()
            .flat_map(|kind| self.state.counters_of(slot, kind));
        dirty.counters.extend(held.map(|held| held.counter).chain(stored.iter().copied()).map(|counter| {
            let was_stored = stored.binary_search(&counter).is_ok();
            let is_held = self.state.count(slot, counter) > 0;
            DirtyCounter {
                counter,
                is_held,
                was_held: was_stored && !is_import,
                is_noticed: was_stored,
                by: CueSource::NONE,
            }
        }));
        sort::by_key(&mut dirty.counters, |entry| entry.counter);
        dirty.counters.dedup_by_key(|entry| entry.counter);
    }

    /// Queues everything on the entity for review, and gives its holds the contents that the rules now list.
    fn invalidate_all(&mut self, index: DirtyIx, totals: &[(EffectIx, f64)]) {
        let slot = self.transaction.dirty_entities[index].slot;
        let keys: Vec<_> = (0..self.state.list::<InstanceRef>(slot).len())
            .map(|position| self.state.key_at(slot, position))
            .collect();
        for &key in keys.iter().rev() {
            let instance = *self.state.instance(key.at);
            self.mark_effect_dirty(slot, instance.effect);
            let is_unlisted = instance
                .hold()
                .is_some_and(|hold| self.taken_with(slot, hold).0.contents(self.rules).is_some())
                && self.entry_of(key).is_none();
            let has_lost_source = !instance.source.is_none() && self.state.find(instance.source).is_none();
            if is_unlisted {
                self.end_instance(key, RemovalCause::Released);
            } else if has_lost_source
                && self.rules.effects[instance.effect].is_bound_to_source()
                && !instance.is(InstanceFlag::Spent)
            {
                self.end_instance(key, RemovalCause::Despawned);
            }
        }
        for entry in &mut self.transaction.dirty_entities[index].effects {
            let position = sorted::search(totals, entry.effect, |&(effect, _)| effect).ok();
            if let Some((before, position)) = entry.before.as_mut().zip(position) {
                before.total = totals[position].1;
            }
        }
        let holds: Vec<u64> = self.state.list::<Held>(slot).iter().map(|held| held.serial).collect();
        holds.into_iter().chain([HoldKind::INNATE_SERIAL]).for_each(|hold| self.hold_new_entries(slot, hold));

        if self.rules.time_scale.is_none() {
            self.store_time_scale(
                slot,
                self.state.time_scale(slot).map_or(time::SECOND, |time_scale| time_scale.host_rate),
            );
        }
        let running = self.state.running_abilities(slot);
        let aimless: Vec<_> = running.filter(|running| self.has_lost_targets(running, false)).collect();
        for running in aimless {
            self.cancel_ability(slot, running.ability);
        }
        for position in orphaned_holds(self.rules, self.state, slot).into_iter().rev() {
            self.release_hold(slot, position);
        }
        self.fit_pools_to_kit(index);
        self.queue_cross_affects(slot);
        let dirty = &mut self.transaction.dirty_entities[index];
        self.state.pools(slot).for_each(|pool| dirty.stale_vital(pool.vital));
        dirty.has_stale_live = true;
        dirty.has_new_counters = true;
        dirty.has_watched_counters = true;
    }

    fn hold_new_entries(&mut self, slot: Slot, hold: u64) {
        let (kind, given, context) = self.taken_with(slot, hold);
        let mut seen = HashMap::new();
        for (index, entry) in
            kind.contents(self.rules).into_iter().flat_map(|contents| &contents.effects).enumerate()
        {
            let wanted = seen.entry(entry.effect).or_default();
            *wanted += 1;
            if self
                .state
                .instances_of(slot, entry.effect)
                .filter(|(_, instance)| instance.hold() == Some(hold))
                .count()
                < *wanted
            {
                let values = self.entry_values(entry, index, &given, &context);
                let held = values
                    .and_then(|values| self.hold_effect(slot, entry.effect, hold, &values, &context, false));
                held.unwrap_or_else(|error| self.report_fault(slot, &error));
            }
        }
    }
}

/// The positions of the holds that wait for the end of an ability which is not running.
pub(super) fn orphaned_holds(rules: &RuleSet, state: &State, slot: Slot) -> Vec<usize> {
    let holder = state.reference(slot);
    let mut unclaimed = HashMap::new();
    let mut is_orphan = |held: &Held| {
        let (HoldKind::User(ability) | HoldKind::Target(ability)) = held.kind else { return false };
        let is_on_target = held.kind == HoldKind::Target(ability);
        // A target that was named twice has two holds.
        let left = unclaimed.entry((ability, is_on_target, held.source)).or_insert_with(|| {
            match state
                .find(held.source)
                .and_then(|user| state.sparse_record(user, SparseKey::Running(ability)))
            {
                Some(SparseRecord::Running(running)) if is_on_target => {
                    let targets = running.targets(&rules.abilities[ability], state);
                    targets.iter().filter(|&&target| target == holder.to_bits()).count()
                }
                run => usize::from(run.is_some() && held.source == holder),
            }
        });
        std::mem::replace(left, left.saturating_sub(1)) == 0
    };
    let holds = state.list::<Held>(slot);
    (0..holds.len()).filter(|&position| is_orphan(&holds[position])).collect()
}
