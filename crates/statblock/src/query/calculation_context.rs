//! What the host's calculations see.

use std::fmt;
use std::time::Duration;

use super::{ContextEnv, EventPayload, Feeds, Reader};
use crate::api::{HitContext, HitData, Reading};
use crate::base::error::Error;
use crate::base::handle::Entity;
use crate::base::ids::*;
use crate::formula::{Env, Query, Who};
use crate::rules::{Effect, Listed};
use crate::state::State;

/// All that a [`NativeCalculation`](super::NativeCalculation) may look at. The world in it is as it was before the transaction.
pub struct CalculationContext<'a> {
    pub(crate) env: ContextEnv<'a>,
    pub(crate) outer: Option<&'a State>,
    pub(crate) index: Option<u32>,
    pub(crate) feeds: Feeds,
}

/// What is being calculated, and for whom.
impl CalculationContext<'_> {
    /// The modifier's or action's resolved number.
    pub fn input(&self) -> f64 {
        self.env.input
    }

    /// Who it comes from. That entity may have despawned; [`Self::captured`] still answers.
    pub fn source(&self) -> Option<Entity> {
        self.env.reader.handle(self.env.context.source)
    }

    /// Who it is aimed at.
    pub fn target(&self) -> Entity {
        Entity::new(self.env.context.target, self.env.reader.host.world_id)
    }

    /// The effect whose modifier or action it is.
    pub fn effect(&self) -> Option<EffectId> {
        self.env.context.owner.effect().map(|effect| self.env.reader.rules.id(effect))
    }

    /// The ability whose action it is, or that applied the effect, however long ago.
    pub fn ability(&self) -> Option<AbilityId> {
        self.env.context.ability.map(|ability| self.env.reader.rules.id(ability))
    }

    /// Which modifier or action it is, counted from 0.
    pub fn index(&self) -> usize {
        self.index.unwrap_or(0) as usize
    }

    /// The attribute of a modifier or a `base` action.
    pub fn attribute(&self) -> Option<AttributeId> {
        if let Feeds::Modifier(Some(attribute)) | Feeds::Base(attribute) = self.feeds {
            Some(self.env.reader.rules.id(attribute))
        } else {
            None
        }
    }

    /// The vital of a `vital` action.
    pub fn vital(&self) -> Option<VitalId> {
        if let Feeds::Vital(vital) = self.feeds { Some(self.env.reader.rules.id(vital)) } else { None }
    }

    /// Whether it feeds a lasting modifier rather than an instant change.
    pub fn is_lasting(&self) -> bool {
        matches!(self.feeds, Feeds::Modifier(_))
    }

    /// The effect's magnitude.
    pub fn magnitude(&self) -> f64 {
        self.env.context.magnitude
    }

    /// The effect's stacks.
    pub fn stacks(&self) -> u32 {
        self.env.context.stacks
    }

    /// A param of the effect or ability, if it declares it.
    pub fn param(&self, param: ParamId) -> Option<f64> {
        self.env.context.param(self.env.reader.rules, self.env.cells, self.env.reader.index(param).ok()?)
    }

    /// The origin that the host gave. A lasting effect keeps it for its pulses, and a trigger gets that of its hit.
    pub fn origin(&self) -> Option<[f64; 3]> {
        self.hit_context().origin
    }

    /// The hit data that the host gave, kept likewise.
    pub fn hit_data(&self) -> Option<HitData> {
        self.hit_context().hit_data
    }

    /// The source's attribute as `source.X` would read it here. List it in the calculation's `captures` for a
    /// snapshot to keep it; otherwise it is read as it is now.
    pub fn captured(&self, attribute: AttributeId) -> Result<f64, Error> {
        Ok(self.env.read(Who::Source, Query::Attribute(self.env.reader.index(attribute)?)))
    }

    /// As [`Self::captured`], for a vital's value.
    pub fn captured_vital(&self, vital: VitalId) -> Result<f64, Error> {
        Ok(self.env.read(Who::Source, Query::Vital(self.env.reader.index(vital)?)))
    }

    /// The hit whose amount this is, in a `damage` or `heal` action. For a hit of several parts, it shows one part.
    pub fn hit(&self) -> Option<HitView<'_>> {
        if let Feeds::Hit(payload) = self.feeds { Some(self.view(payload)) } else { None }
    }

    /// What formulas here call `event`: the hit or the event that a trigger, a hook or a `then` answers.
    pub fn event(&self) -> Option<HitView<'_>> {
        self.env.event.map(|payload| self.view(payload))
    }

    fn view(&self, payload: u32) -> HitView<'_> {
        HitView {
            reader: self.env.reader,
            payload: &self.env.payloads[payload as usize],
            cells: self.env.cells,
        }
    }

    /// Any entity's stat block.
    pub fn world(&self) -> WorldView<'_> {
        WorldView { reader: self.env.reader, outer: self.outer }
    }

    fn hit_context(&self) -> HitContext {
        let cells = |start: u32| &self.env.cells[start as usize..][..Effect::CONTEXT_CELLS];
        self.env.context.hit_context.map(|start| HitContext::from_cells(cells(start))).unwrap_or_default()
    }
}

impl fmt::Debug for CalculationContext<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CalculationContext")
            .field("input", &self.input())
            .field("target", &self.target())
            .finish_non_exhaustive()
    }
}

/// A hit inside a calculation. It tells what the hit's `damaged` or `healed` event tells.
#[derive(Clone, Copy)]
pub struct HitView<'a> {
    reader: Reader<'a>,
    payload: &'a EventPayload,
    cells: &'a [u64],
}

impl HitView<'_> {
    /// The tags of its types, its own, and those of its effect and ability. One may come twice.
    pub fn tags(&self) -> impl Iterator<Item = TagId> {
        self.payload.all_tags(self.reader.rules, self.cells).into_iter().map(|tag| self.reader.rules.id(tag))
    }

    /// Whether it has this tag or one below it.
    pub fn has(&self, tag: TagId) -> bool {
        self.reader.index(tag).is_ok_and(|tag| self.payload.has(self.reader.rules, self.cells, tag))
    }

    /// Its value of a param that `[damage]` declares.
    pub fn param(&self, param: ParamId) -> Option<f64> {
        let value = EventPayload::param(
            Some(self.payload),
            self.reader.rules,
            self.cells,
            self.reader.index(param).ok()?,
        );
        Some(value).filter(|value| !value.is_nan())
    }

    /// The ability behind it.
    pub fn ability(&self) -> Option<AbilityId> {
        self.payload.ability.map(|ability| self.reader.rules.id(ability))
    }
}

impl fmt::Debug for HitView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HitView").field("ability", &self.ability()).finish_non_exhaustive()
    }
}

/// A read-only world inside a calculation. Each method answers as [`World`](crate::World)'s of the same name.
#[derive(Clone, Copy)]
pub struct WorldView<'a> {
    reader: Reader<'a>,
    outer: Option<&'a State>,
}

impl WorldView<'_> {
    /// The time since the world began.
    pub fn now(&self) -> Duration {
        Duration::from_nanos(self.reader.state.now())
    }

    /// An attribute's value.
    pub fn value(&self, entity: Entity, attribute: AttributeId) -> Result<f64, Error> {
        self.ask(entity, attribute, Query::Attribute)
    }

    /// An attribute's base with its permanent changes.
    pub fn base(&self, entity: Entity, attribute: AttributeId) -> Result<f64, Error> {
        self.ask(entity, attribute, Query::Base)
    }

    /// Whether the entity has this tag or one below it.
    pub fn has_tag(&self, entity: Entity, tag: TagId) -> Result<bool, Error> {
        Ok(self.ask(entity, tag, Query::Has)? != 0.0)
    }

    /// A pool. An entity without it reads 0 throughout.
    pub fn vital(&self, entity: Entity, vital: VitalId) -> Result<Reading, Error> {
        Ok(Reading {
            value: self.ask(entity, vital, Query::Vital)?,
            max: self.ask(entity, vital, Query::Max)?,
        })
    }

    /// An effect's stacks, summed over all its instances.
    pub fn stacks(&self, entity: Entity, effect: EffectId) -> Result<u32, Error> {
        Ok(self.ask(entity, effect, Query::Stacks)? as u32)
    }

    /// The longest remaining time among an effect's timed instances.
    pub fn remaining(&self, entity: Entity, effect: EffectId) -> Result<Duration, Error> {
        Ok(Duration::from_nanos(crate::base::time::from_seconds(self.ask(
            entity,
            effect,
            Query::Remaining,
        )?)))
    }

    /// Magnitude × stacks, summed over an effect's instances that count.
    pub fn total(&self, entity: Entity, effect: EffectId) -> Result<f64, Error> {
        self.ask(entity, effect, Query::Total)
    }

    /// What an effect's instances that count can still absorb.
    pub fn shield(&self, entity: Entity, effect: EffectId) -> Result<f64, Error> {
        self.ask(entity, effect, Query::Shield)
    }

    fn ask<I: Listed>(&self, entity: Entity, id: I, query: fn(I::Ix) -> Query) -> Result<f64, Error> {
        let Reader { rules, host, .. } = self.reader;
        let answer = self.reader.ask(entity, id, query);
        self.outer
            .filter(|_| answer.is_err())
            .map_or(answer, |outer| Reader::new(rules, host, outer).ask(entity, id, query))
    }
}

impl fmt::Debug for WorldView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WorldView").field("now", &self.now()).finish_non_exhaustive()
    }
}
