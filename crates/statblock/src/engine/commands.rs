//! Checking the host's commands and handing each to its domain.

use super::{
    CheckedActivation, Engine, HitPart, HitSpec, Move, OnFault, ResolvedArgs, Sources, StagedActivation,
};
use crate::api::{
    Activation, Aim, BatchError, Command, CommandKind, Hit, HitResult, Outcome, RemovalCause, With,
};
use crate::base::error::{Error, ErrorKind, finite, non_negative};
use crate::base::handle::{Entity, EntityRef, HoldId, InstanceId};
use crate::base::ids::{EffectId, VitalId};
use crate::base::time;
use crate::query::{EvalContext, ParamCells};
use crate::rules::{Change, Listed};
use crate::state::{Held, HoldKind, InstanceRef, Owner, Slot};

/// An outcome, or where to find it once the pools have changed.
#[derive(Clone, Copy)]
enum Staged {
    Done,
    Applied(Option<InstanceId>),
    Held(HoldId),
    Found(bool),
    Cleansed(u32),
    /// The position in `Transaction::pool_changes`.
    Drained(usize),
    /// The position of the hit's payload in the command's list.
    Hit(u32),
    Activated(StagedActivation),
}

/// What a command needs to know of the batch that it is part of.
#[derive(Clone, Copy)]
pub(crate) struct InBatch<'a> {
    /// For an activation: the ability's params from before the batch, which may change its grant.
    pub params: &'a [u64],
}

impl Engine<'_> {
    pub(crate) fn run(&mut self, kind: &CommandKind) -> Result<Outcome, Error> {
        let outcome = match *kind {
            CommandKind::Spawn() => self.spawn(None).map(Outcome::Spawned),
            CommandKind::SpawnKit(ref kit) => self.spawn(Some(kit)).map(Outcome::Spawned),
            CommandKind::Despawn(entity) => self.despawn(entity).map(|()| Outcome::Done),
            CommandKind::Tick(entity, clock) => self.tick(entity, clock).map(|()| Outcome::Done),
            CommandKind::SetTimeScale(entity, scale) => {
                self.set_time_scale(entity, scale).map(|()| Outcome::Done)
            }
            CommandKind::SetCrossAffects(on) => {
                self.switch_cross_affects(on);
                Ok(Outcome::Done)
            }
            CommandKind::SetBulk(entity, on) => self.set_bulk(entity, on).map(|()| Outcome::Done),
            CommandKind::ApplyBulk(ref effect) => self.apply_bulk(effect, None).map(Outcome::AppliedBulk),
            CommandKind::ApplyBulkTo(ref effect, ref targets) => {
                self.apply_bulk(effect, Some(targets)).map(Outcome::AppliedBulk)
            }
            CommandKind::StopBulk(run) => self.stop_bulk(run).map(|()| Outcome::Done),
            _ => self.run_transaction(kind),
        };
        self.finish_command();
        outcome
    }

    fn run_transaction(&mut self, kind: &CommandKind) -> Result<Outcome, Error> {
        let staged = self.transact_for_host(on_fault(kind), |engine| engine.stage(kind, None))?;
        Ok(self.outcome(staged))
    }

    /// As [`Self::run`] for an `apply`. The frequent combat commands each have an entry point, which saves building a
    /// [`CommandKind`].
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn run_apply(
        &mut self,
        entity: Entity,
        effect: &With<EffectId>,
    ) -> Result<Option<InstanceId>, Error> {
        let result = self.transact_for_host(OnFault::Refuse, |engine| engine.stage_apply(entity, effect));
        self.finish_command();
        result
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn run_hit(
        &mut self,
        entity: Entity,
        hit: &Hit,
        is_healing: bool,
    ) -> Result<HitResult, Error> {
        let staged =
            self.transact_for_host(OnFault::Refuse, |engine| engine.stage_hit(entity, hit, is_healing));
        let result = staged.map(|payload| self.command.payloads[payload as usize].result);
        self.finish_command();
        result
    }

    /// Most refusals come from checks that only read, so those checks run before a transaction begins.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn run_activate(&mut self, user: Entity, aim: &Aim) -> Result<Activation, Error> {
        match self.check_activation(user, aim, None) {
            Ok(checked) => self.run_checked(checked, aim),
            Err(error) => {
                self.command.cells.0.clear();
                Err(error)
            }
        }
    }

    #[inline(never)]
    fn run_checked(&mut self, checked: CheckedActivation, aim: &Aim) -> Result<Activation, Error> {
        let staged = self.transact(OnFault::Refuse, |engine| engine.stage_activation(&checked, aim, None));
        let result = staged.map(|staged| self.activation(staged));
        self.finish_command();
        result
    }

    /// As [`Self::transact`], except that a refusal for immunity commits: its events are kept and its triggers run.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn transact_for_host<T>(
        &mut self,
        on_fault: OnFault,
        stage: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.transact(on_fault, |engine| match stage(engine) {
            Err(error) if error.kind() != ErrorKind::Immune => Err(error),
            to_commit => Ok(to_commit),
        })?
    }

    pub(crate) fn run_batch(&mut self, commands: &[Command]) -> Result<Vec<Outcome>, BatchError> {
        let mut index = None;
        let mut first_changes = Vec::with_capacity(commands.len());
        let only_ends = commands.iter().all(|command| on_fault(&command.0) == OnFault::Report);
        let params: Vec<ParamCells> = commands
            .iter()
            .map(|command| match &command.0 {
                CommandKind::Activate(user, aim) => self.reader().params_for(*user, aim),
                _ => ParamCells::new(),
            })
            .collect();
        let staged = self.transact(if only_ends { OnFault::Report } else { OnFault::Refuse }, |engine| {
            let mut staged = Vec::with_capacity(commands.len());
            for (position, command) in commands.iter().enumerate() {
                index = Some(position);
                first_changes.push(engine.transaction.pool_changes.len());
                staged.push(engine.stage(&command.0, Some(InBatch { params: &params[position] }))?);
            }
            index = None;
            Ok(staged)
        });

        let outcomes = match staged {
            Ok(staged) => Ok(staged.into_iter().map(|staged| self.outcome(staged)).collect()),
            Err(error) => {
                let unpaid = self.transaction.pool_changes.iter().position(|change| change.is_unpaid);
                let payer = unpaid.map(|change| first_changes.partition_point(|&first| first <= change) - 1);
                Err(BatchError { index: index.or(payer), error })
            }
        };
        self.finish_command();
        outcomes
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn outcome(&self, staged: Staged) -> Outcome {
        match staged {
            Staged::Done => Outcome::Done,
            Staged::Applied(instance) => Outcome::Applied(instance),
            Staged::Held(hold) => Outcome::Held(hold),
            Staged::Found(is_found) => Outcome::Found(is_found),
            Staged::Cleansed(count) => Outcome::Cleansed(count),
            Staged::Activated(staged) => Outcome::Activated(self.activation(staged)),
            Staged::Drained(change) => Outcome::Drained(self.transaction.pool_changes[change].moved.abs()),
            Staged::Hit(payload) => Outcome::Hit(self.command.payloads[payload as usize].result),
        }
    }

    #[inline(never)]
    fn stage(&mut self, kind: &CommandKind, batch: Option<InBatch<'_>>) -> Result<Staged, Error> {
        self.transaction.actor = EntityRef::NONE;
        let reader = self.reader();
        let staged = match *kind {
            CommandKind::Apply(entity, ref effect) => Staged::Applied(self.stage_apply(entity, effect)?),
            CommandKind::Remove(handle) => {
                let instance = reader.find_instance(handle)?;
                if self.state.instance(instance.at).hold().is_some() {
                    return Err(Error::text(
                        ErrorKind::Denied,
                        "a held instance ends when its hold is released",
                    ));
                }
                self.end_instance(instance, RemovalCause::Removed);
                Staged::Done
            }
            CommandKind::Cleanse(entity, tag, count) => {
                let slot = reader.slot(entity)?;
                let tag = reader.index(tag)?;
                Staged::Cleansed(self.cleanse(slot, tag, count, Sources::Any))
            }
            CommandKind::CleanseFrom(entity, tag, count, source) => {
                let slot = reader.slot(entity)?;
                let tag = reader.index(tag)?;
                self.transaction.actor = reader.party(Some(source))?;
                let before = self.state.list::<InstanceRef>(slot).len();
                self.cleanse(slot, tag, count, Sources::Any);
                Staged::Cleansed((before - self.state.list::<InstanceRef>(slot).len()) as u32)
            }
            CommandKind::RemoveEffect(entity, effect, source) => {
                Staged::Found(self.remove_effect(entity, effect, source)?)
            }
            CommandKind::AddStacks(instance, delta) => {
                self.add_stacks(instance, delta).map(|()| Staged::Done)?
            }
            CommandKind::SetRemaining(instance, remaining) => {
                self.set_remaining(instance, remaining).map(|()| Staged::Done)?
            }
            CommandKind::SetBase(entity, attribute, value) => {
                self.stage_base(entity, attribute, Change::Set, value).map(|()| Staged::Done)?
            }
            CommandKind::AddBase(entity, attribute, delta) => {
                self.stage_base(entity, attribute, Change::Add, delta).map(|()| Staged::Done)?
            }
            CommandKind::SetCooldown(entity, ability, remaining) => {
                let slot = reader.slot(entity)?;
                let ability = reader.index(ability)?;
                self.set_cooldown(slot, ability, time::from_duration(remaining))?;
                Staged::Done
            }
            CommandKind::SetKit(entity, ref kit) => self.take(entity, kit, HoldKind::Kit)?,
            CommandKind::Hold(entity, ref effect) => self.take(entity, effect, HoldKind::Effect)?,
            CommandKind::Equip(entity, ref item) => self.take(entity, item, HoldKind::Item)?,
            CommandKind::Enter(entity, ref area) => self.take(entity, area, HoldKind::Area)?,
            CommandKind::Stand(entity, ref surface) => self.take(entity, surface, HoldKind::Surface)?,
            CommandKind::HoldCustom(entity, ref hold) => {
                let slot = reader.slot(entity)?;
                let serial = self.take_custom_hold(slot, hold)?;
                Staged::Held(self.reader().hold_id(slot, serial))
            }
            CommandKind::Release(handle) => {
                let (slot, position) = reader.find_hold(handle)?;
                if let HoldKind::CrossAffect(_) | HoldKind::User(_) | HoldKind::Target(_) =
                    self.state.list::<Held>(slot)[position].kind
                {
                    return Err(Error::text(ErrorKind::Denied, "this hold ends with its tag or its ability"));
                }
                self.release_hold(slot, position);
                Staged::Done
            }
            CommandKind::Unequip(entity, item) => {
                let slot = reader.slot(entity)?;
                let kind = HoldKind::Item(reader.index(item)?);
                Staged::Found(self.release_newest(slot, |held| held.kind == kind))
            }
            CommandKind::Leave(entity, area) => {
                let slot = reader.slot(entity)?;
                let kind = HoldKind::Area(reader.index(area)?);
                Staged::Found(self.release_newest(slot, |held| held.kind == kind))
            }
            CommandKind::LeaveFrom(entity, area, source) => {
                let slot = reader.slot(entity)?;
                let kind = HoldKind::Area(reader.index(area)?);
                reader.check_world(source.world)?;
                Staged::Found(
                    self.release_newest(slot, |held| held.kind == kind && held.source == source.reference()),
                )
            }
            CommandKind::StepOff(entity) => {
                let slot = reader.slot(entity)?;
                Staged::Found(self.release_newest(slot, |held| matches!(held.kind, HoldKind::Surface(_))))
            }
            CommandKind::Tag(entity, tag) => {
                let slot = reader.slot(entity)?;
                let tag = reader.index(tag)?;
                self.add_loose_tag(slot, tag);
                Staged::Done
            }
            CommandKind::Untag(entity, tag) => {
                let slot = reader.slot(entity)?;
                let tag = reader.index(tag)?;
                Staged::Found(self.take_loose_tag(slot, tag))
            }
            CommandKind::Emit(entity, tag, other, magnitude) => {
                let slot = reader.slot(entity)?;
                let tag = reader.index(tag)?;
                let other = reader.party(other)?;
                self.emit(slot, tag, other, finite("a magnitude", magnitude)?);
                Staged::Done
            }
            CommandKind::Modify(entity, vital, delta) => match finite("a change to a vital", delta)? {
                loss if loss < 0.0 => self.spend(entity, vital, -loss, batch)?,
                gain => self.move_vital(entity, vital, Move::Change(Change::Add, gain))?,
            },
            CommandKind::Drain(entity, vital, amount) => {
                self.move_vital(entity, vital, Move::Change(Change::Add, -non_negative("a drain", amount)?))?;
                return Ok(Staged::Drained(self.transaction.pool_changes.len() - 1));
            }
            CommandKind::Set(entity, vital, value) => {
                self.move_vital(entity, vital, Move::Change(Change::Set, finite("a vital's value", value)?))?
            }
            CommandKind::Fill(entity, vital) => {
                self.move_vital(entity, vital, Move::Change(Change::Add, f64::INFINITY))?
            }
            CommandKind::Damage(entity, ref hit) => {
                return self.stage_hit(entity, hit, false).map(Staged::Hit);
            }
            CommandKind::Heal(entity, ref hit) => return self.stage_hit(entity, hit, true).map(Staged::Hit),
            CommandKind::Kill(entity, killer) => {
                let slot = reader.slot(entity)?;
                let killer = reader.party(killer)?;
                self.stage_kill(slot, killer)?;
                Staged::Done
            }
            CommandKind::Revive(entity, fraction) => {
                let slot = reader.slot(entity)?;
                self.stage_revival(slot, fraction)?;
                Staged::Done
            }
            CommandKind::Activate(entity, ref aim) => {
                let checked = self.check_activation(entity, aim, batch)?;
                Staged::Activated(self.stage_activation(&checked, aim, batch)?)
            }
            CommandKind::Cancel(entity, ability) => {
                let slot = reader.slot(entity)?;
                let ability = reader.index(ability)?;
                Staged::Found(self.cancel_ability(slot, ability))
            }
            CommandKind::ReportHitWith(ref activation, target, ref params) => {
                self.land_hit(activation, target, params)?;
                Staged::Done
            }
            CommandKind::ReportHit(ref activation, target) => {
                self.land_hit(activation, target, &[])?;
                Staged::Done
            }
            CommandKind::Spawn()
            | CommandKind::SpawnKit(_)
            | CommandKind::Despawn(_)
            | CommandKind::Tick(..)
            | CommandKind::SetTimeScale(..)
            | CommandKind::SetCrossAffects(_)
            | CommandKind::SetBulk(..)
            | CommandKind::ApplyBulk(_)
            | CommandKind::ApplyBulkTo(..)
            | CommandKind::StopBulk(_) => {
                return Err(Error::invalid(
                    "this command is not a single transaction, so it cannot be part of a batch",
                ));
            }
        };
        Ok(staged)
    }

    fn take<I: Listed>(
        &mut self,
        entity: Entity,
        what: &With<I>,
        kind: fn(I::Ix) -> HoldKind,
    ) -> Result<Staged, Error> {
        let slot = self.reader().slot(entity)?;
        let kind = kind(self.reader().index(what.what)?);
        let (values, context) = self.given(slot, &what.given, kind)?;
        let serial = self.take_hold(slot, kind, &values, &context)?;
        Ok(Staged::Held(self.reader().hold_id(slot, serial)))
    }

    fn move_vital(&mut self, entity: Entity, vital: VitalId, change: Move) -> Result<Staged, Error> {
        let reader = self.reader();
        let slot = reader.slot(entity)?;
        let vital = reader.index(vital)?;
        reader.check_pool(slot, vital)?;
        self.stage_move(slot, vital, change, EntityRef::NONE);
        Ok(Staged::Done)
    }

    fn spend(
        &mut self,
        entity: Entity,
        vital: VitalId,
        cost: f64,
        batch: Option<InBatch<'_>>,
    ) -> Result<Staged, Error> {
        self.move_vital(entity, vital, Move::spend(cost, batch))?;
        if batch.is_none() {
            let reader = self.reader();
            reader.check_payable(reader.slot(entity)?, reader.index(vital)?, cost)?;
        }
        Ok(Staged::Done)
    }

    #[inline(never)]
    fn stage_apply(&mut self, entity: Entity, effect: &With<EffectId>) -> Result<Option<InstanceId>, Error> {
        if self.state.needs_prefetch() {
            self.prefetch_for_effect(Slot(entity.index), effect.what);
        }
        let slot = self.reader().slot(entity)?;
        let index = self.reader().index(effect.what)?;
        let mut values = ResolvedArgs::default();
        let mut context =
            EvalContext::new(Owner::Hold(HoldKind::Effect(index)), EntityRef::NONE, entity.reference());
        let rules = self.rules;
        let declares = |param| rules.effects[index].params.position(param).is_some();
        self.check_given(&effect.given, declares, &mut values, &mut context)?;
        self.transaction.actor = context.source;
        let instance = self.apply(slot, index, &values, &context)?;
        Ok(instance.map(|instance| self.reader().instance_id(instance)))
    }

    #[inline(never)]
    fn stage_hit(&mut self, entity: Entity, hit: &Hit, is_healing: bool) -> Result<u32, Error> {
        if self.state.needs_prefetch() {
            self.prefetch_for_hit(Slot(entity.index), hit);
        }
        let reader = self.reader();
        let slot = reader.slot(entity)?;
        let source = reader.party(hit.source)?;
        let amount = non_negative(if is_healing { "healing" } else { "damage" }, hit.amount)?;
        let kind = hit.damage_type.map(|kind| reader.index(kind)).transpose()?;
        if is_healing && (kind.is_some() || hit.parts.is_some()) {
            return Err(Error::invalid("healing has no damage type"));
        }
        let mut context = EvalContext::new(Owner::Host, source, entity.reference());
        let mut spec = HitSpec {
            parts: &[HitPart::new(kind, amount)],
            tags: &[],
            params: None,
            is_raw: hit.is_raw.is_some(),
        };
        let parts;
        if let Some(more) = &hit.parts {
            parts = self.check_parts(spec.parts[0], more)?;
            spec.parts = &parts;
        }
        let tags;
        if !hit.tags.is_empty() || !hit.params.is_empty() {
            (tags, spec.params) = self.check_hit_extras(hit)?;
            spec.tags = &tags;
        }
        context.hit_context = self.hit_context(hit.hit_context.as_deref())?;
        self.reader().check_alive(slot)?;
        self.transaction.actor = source;
        if is_healing { self.heal(slot, &spec, &context) } else { self.damage(slot, &spec, &context) }
    }
}

/// A command that only ends something must not be refused because a formula fails as a result.
#[inline]
fn on_fault(kind: &CommandKind) -> OnFault {
    if kind.only_ends() { OnFault::Report } else { OnFault::Refuse }
}
