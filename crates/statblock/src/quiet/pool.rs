//! Quiet hits, pulses and vital calls: a pool moves, and stays between the same thresholds.

use super::UNUSUAL;
use crate::command::Hit;
use crate::damage::{Happening, HitResult};
use crate::effect::{Instance, InstanceKey};
use crate::engine::{Engine, Reader};
use crate::event::Detail;
use crate::formula::{Env, Formula, Query, Var, Who};
use crate::handle::{Entity, EntityRef};
use crate::ids::{DamageTypeIx, EffectIx, VitalId, VitalIx};
use crate::number;
use crate::rules::{ActionKind, Change, Effect};
use crate::store::{Flag, Slot};
use crate::time;
use crate::vital::Pool;

/// Whether an effect's pulse is one change to its holder's pool, which always happens and needs no dice.
pub(crate) fn is_simple_pulse(effect: &Effect) -> bool {
    let [action] = &effect.on_pulse[..] else { return false };
    let amount = match &action.kind {
        ActionKind::Vital { change: Change::Add, amount, .. } => amount,
        ActionKind::Damage { amount, tags, params, .. } | ActionKind::Heal { amount, tags, params }
            if tags.is_empty() && params.is_empty() =>
        {
            amount
        }
        _ => return false,
    };
    let is_unconditional =
        action.condition.is_none() && action.chance.is_none() && action.calculation.is_none();
    is_unconditional && action.to == Who::Target && !action.live && !amount.rolls
}

/// What the formulas of a quiet change can ask.
struct Parties<'a> {
    reader: Reader<'a>,
    source: Option<Slot>,
    target: Slot,
    /// For a pulse.
    instance: Option<&'a Instance>,
    /// For damage, its type.
    damage: Option<Option<DamageTypeIx>>,
    amount: f64,
}

/// A change to a pool that has been found quiet, and not yet made.
struct Moved {
    position: usize,
    old: f64,
    pool: Pool,
}

impl Engine<'_> {
    pub(crate) fn hit_quietly(&mut self, entity: Entity, hit: &Hit, is_damage: bool) -> Option<HitResult> {
        if !(hit.tags.is_empty()
            && hit.params.is_empty()
            && hit.scene.is_none()
            && (0.0..f64::INFINITY).contains(&hit.amount))
        {
            return None;
        }
        let reader = Reader::new(self.book, self.host, self.state);
        let kind = match hit.damage_type {
            Some(kind) => Some(self.book.index(kind).filter(|_| is_damage)?),
            None => None,
        };
        let likely = [Slot(entity.index), Slot(hit.source.unwrap_or(entity).index)];
        let mut bits = self.state.fetch_likely_pool(likely[0]) ^ self.state.fetch_entity(likely[0]);
        for &(is_source, attribute) in kind.map_or(&[][..], |kind| &self.book.rosters.hit_reads[kind]) {
            bits ^= self.state.fetch_attribute(likely[usize::from(is_source)], attribute);
        }
        let target = reader.quick_slot(entity)?;
        let source = match hit.source {
            Some(source) => Some(reader.quick_slot(source)?),
            None => None,
        };
        std::hint::black_box(bits);
        let requested = number::tidy(hit.amount);
        let mut parties = Parties {
            reader,
            source,
            target,
            instance: None,
            damage: is_damage.then_some(kind),
            amount: requested,
        };
        let (result, moved) = parties.funnel()?;
        let (entity, source) =
            (self.marked(entity.reference()), hit.source.map(|source| self.marked(source.reference())));
        let damage = parties.damage;
        self.land_quietly(target, entity, &moved, Some((result, damage, source, None)));
        Some(result)
    }

    /// Adds to a pool, as `modify` and `drain` do when it has enough.
    pub(crate) fn change_quietly(&mut self, entity: Entity, vital: VitalId, delta: f64) -> Option<()> {
        let reader = self.reader();
        let slot = reader.quick_slot(entity)?;
        let moved = reader.quiet_move(slot, self.book.index(vital)?, delta)?;
        self.land_quietly(slot, self.marked(entity.reference()), &moved, None);
        Some(())
    }

    /// The instance counts, and its effect has a simple pulse.
    #[inline(always)]
    pub(crate) fn pulse_quietly(&mut self, key: InstanceKey) -> Option<()> {
        let (book, reader) = (self.book, Reader::new(self.book, self.host, self.state));
        let instance = reader.state.instance(key.at);
        let (index, source) = (instance.effect, instance.source);
        let source_slot = if source.is_none() { None } else { reader.state.find(source) };
        let mut parties = Parties {
            reader,
            source: source_slot,
            target: key.slot,
            instance: Some(instance),
            damage: None,
            amount: 0.0,
        };
        let (hit, moved) = match &book.effects[index].on_pulse.first()?.kind {
            ActionKind::Vital { vital, amount, .. } => {
                (None, reader.quiet_move(key.slot, *vital, parties.number(amount)?)?)
            }
            action @ (ActionKind::Damage { amount, .. } | ActionKind::Heal { amount, .. }) => {
                parties.amount = number::max(parties.number(amount)?, 0.0);
                parties.damage =
                    if let ActionKind::Damage { kind, .. } = action { Some(*kind) } else { None };
                let (result, moved) = parties.funnel()?;
                (Some((result, parties.damage, reader.handle(source), Some(index))), moved)
            }
            _ => return None,
        };
        let entity = reader.entity(key.slot);
        self.record_for(entity, Detail::Pulse { effect: book.id(index) });
        self.land_quietly(key.slot, entity, &moved, hit);
        Some(())
    }

    #[inline(always)]
    fn marked(&self, entity: EntityRef) -> Entity {
        Entity::new(entity, self.host.mark)
    }

    #[inline(always)]
    fn land_quietly(
        &mut self,
        slot: Slot,
        entity: Entity,
        &Moved { position, old, pool }: &Moved,
        hit: Option<Landed>,
    ) {
        let book = self.book;
        if let Some((result, damage, source, effect)) = hit {
            let effect = effect.map(|effect| book.id(effect));
            match damage.map(|kind| kind.map(|kind| book.id(kind))) {
                Some(damage_type) => self.record_for(
                    entity,
                    Detail::Damaged { damage_type, result, source, effect, ability: None },
                ),
                None => self.record_for(entity, Detail::Healed { result, source, effect, ability: None }),
            }
        }
        self.record_for(
            entity,
            Detail::VitalChanged { vital: book.id(pool.vital), old, new: pool.value, max: pool.max },
        );
        let stored = self.state.entry_mut::<Pool>(slot, position);
        let wakes_sooner = pool.wake < stored.wake;
        *stored = pool;
        if wakes_sooner {
            self.set_pool_timer(slot, pool.vital);
            self.tidy_up();
        }
    }
}

/// A hit's result, its type if it is damage, its source and the effect behind it.
type Landed = (HitResult, Option<Option<DamageTypeIx>>, Option<Entity>, Option<EffectIx>);

impl Reader<'_> {
    #[inline(always)]
    fn quiet_move(self, slot: Slot, vital: VitalIx, delta: f64) -> Option<Moved> {
        let (definition, now) = (&self.book.vitals[vital], self.state.now());
        let position = self.state.pool_position(slot, vital).ok()?;
        let mut pool = self.state.list::<Pool>(slot)[position];
        let old = pool.value_at(now);
        let new = old + delta;
        let stays_inside = old > 0.0
            && new > number::dust(old)
            && !number::at_least(new, pool.max)
            && new != old
            && !new.is_nan();
        if !stays_inside || pool.wake <= now || self.state.has_any_flag(slot, UNUSUAL) {
            return None;
        }
        let delay = definition.regen_delay.as_constant()?;
        let restarts = delay != 0.0 && (new < old || !definition.delay_on_loss_only);
        (pool.value, pool.since) =
            (new, if restarts { now.saturating_add(time::from_seconds(delay)) } else { pool.since.max(now) });
        let is_inert = definition.bands.is_empty() && definition.regen.as_constant() == Some(0.0);
        if !is_inert {
            self.keep_standing(slot, &mut pool)?;
        }
        Some(Moved { position, old, pool })
    }

    /// Sets the pool's motion and its next wake, unless it has crossed a band.
    #[inline]
    fn keep_standing(self, slot: Slot, pool: &mut Pool) -> Option<()> {
        let definition = &self.book.vitals[pool.vital];
        if pool.rate == 0.0 {
            pool.rate = self.wanted_rate(slot, pool.vital);
        }
        pool.update_motion(definition, false);
        let standing = pool.standing(definition, self.state.now());
        pool.wake = pool.wake.min(standing.changes);
        (standing.bands == pool.bands).then_some(())
    }

    /// Whether the entity has any effect of a roster that is usually empty.
    #[inline(always)]
    fn has_any(self, slot: Slot, roster: &[EffectIx]) -> bool {
        !roster.is_empty() && self.state.has_among(slot, roster)
    }
}

impl Parties<'_> {
    #[inline(always)]
    fn funnel(&mut self) -> Option<(HitResult, Moved)> {
        let (reader, book, requested) = (self.reader, self.reader.book, self.amount);
        let triggered = &book.rosters.triggered;
        if reader.has_any(self.target, triggered)
            || self.source.is_some_and(|source| reader.has_any(source, triggered))
        {
            return None;
        }
        let (vital, formulas) = match self.damage {
            Some(_)
                if reader.state.flag(self.target, Flag::Immune)
                    || reader.has_any(self.target, &book.rosters.shields) =>
            {
                return None;
            }
            Some(Some(kind)) => {
                let kind = &book.damage_types[kind];
                (kind.vital?, [kind.outgoing.as_ref(), kind.mitigation.as_ref()])
            }
            Some(None) => (book.health?, [book.funnel.outgoing.as_ref(), None]),
            None => (book.health?, [book.funnel.healing.as_ref(), None]),
        };
        for formula in formulas.into_iter().flatten() {
            self.amount = number::max(self.number(formula)?, 0.0);
        }
        let dealt = self.amount;
        let moved =
            reader.quiet_move(self.target, vital, if self.damage.is_some() { -dealt } else { dealt })?;
        Some((HitResult { requested, after_mitigation: dealt, absorbed: 0.0, dealt, overkill: 0.0 }, moved))
    }

    /// A failure is left to the full path, which names it.
    #[inline(always)]
    fn number(&mut self, formula: &Formula) -> Option<f64> {
        Some(formula.evaluate(self)).filter(|value| value.is_finite())
    }

    #[inline(never)]
    fn read_any(&self, who: Who, query: Query) -> f64 {
        if who != Who::Source {
            return self.reader.answer(Some(self.target), query);
        }
        let captured = self.instance.and_then(|instance| {
            let effect = &self.reader.book.effects[instance.effect];
            Some(
                self.reader
                    .state
                    .cell(instance, effect.layout.captures + effect.captures.binary_search(&query).ok()?),
            )
        });
        captured.map_or_else(|| self.reader.answer(self.source, query), f64::from_bits)
    }

    #[inline(never)]
    fn rare_var(&self, var: Var) -> f64 {
        let (book, instance) = (self.reader.book, self.instance);
        let value = match var {
            Var::Magnitude => instance.map(|instance| instance.magnitude),
            Var::Stacks => instance.map(|instance| instance.stacks.into()),
            Var::Param(param) => instance.and_then(|instance| {
                Some(f64::from_bits(
                    self.reader.state.cell(instance, book.effects[instance.effect].params.position(param)?),
                ))
            }),
            Var::EventParam(param) => Some(Happening::param(None, book, &[], param)),
            Var::EventHas(tag) => {
                let (is_damage, kind, effect) =
                    (self.damage.is_some(), self.damage.flatten(), instance.map(|instance| instance.effect));
                Some(
                    Happening { is_damage, kind, effect, ..Happening::new(EntityRef::NONE) }
                        .has(book, &[], tag)
                        .into(),
                )
            }
            Var::Input | Var::Event(_) => None,
        };
        value.unwrap_or(f64::NAN)
    }
}

impl Env for Parties<'_> {
    #[inline(always)]
    fn read(&self, who: Who, query: Query) -> f64 {
        let slot = if who == Who::Source {
            self.source.filter(|_| self.instance.is_none())
        } else {
            Some(self.target)
        };
        if let (Some(slot), Query::Attribute(attribute)) = (slot, query)
            && let Some(value) = self.reader.state.in_dense_column(slot, attribute)
        {
            return value;
        }
        self.read_any(who, query)
    }

    #[inline(always)]
    fn var(&self, var: Var) -> f64 {
        if let Var::Input = var { self.amount } else { self.rare_var(var) }
    }
}
