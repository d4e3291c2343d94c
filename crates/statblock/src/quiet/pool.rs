//! Quiet hits, pulses and vital calls: a pool moves, and stays between the same thresholds.

use super::UNUSUAL;
use super::parties::Parties;
use crate::command::Hit;
use crate::damage::HitResult;
use crate::effect::InstanceFlag;
use crate::engine::{Engine, Reader};
use crate::event::Detail;
use crate::formula::{Formula, Who};
use crate::handle::Entity;
use crate::ids::{DamageTypeIx, EffectIx, VitalId, VitalIx};
use crate::number;
use crate::rules::{ActionKind, Book, Change, Effect};
use crate::store::{Flag, Slot, Timer};
use crate::time::{self, Nanos};
use crate::vital::Pool;

/// How an amount gets to its pool.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Route {
    Direct,
    Healing,
    Damage(Option<DamageTypeIx>),
}

impl Route {
    /// The pool that the funnel leads to, and the formulas on the way.
    #[cfg_attr(not(statblock_small), inline(always))]
    fn funnel(self, book: &Book) -> (Option<VitalIx>, [Option<&Formula>; 2]) {
        match self {
            Self::Direct => (None, [None, None]),
            Self::Healing => (book.health, [book.funnel.healing.as_ref(), None]),
            Self::Damage(None) => (book.health, [book.funnel.outgoing.as_ref(), None]),
            Self::Damage(Some(kind)) => {
                let kind = &book.damage_types[kind];
                (kind.vital, [kind.outgoing.as_ref(), kind.mitigation.as_ref()])
            }
        }
    }
}

/// A pulse that is one change to its holder's pool, which always happens and needs no dice.
#[derive(Debug)]
pub(crate) struct QuietPulse {
    route: Route,
    vital: VitalIx,
    amount: Formula,
    /// The amount, if it is a constant that meets no formula on its way.
    fixed: Option<f64>,
}

impl QuietPulse {
    pub(crate) fn of(book: &Book, effect: &Effect) -> Option<Self> {
        let [action] = &effect.on_pulse[..] else { return None };
        let (route, vital, amount) = match &action.kind {
            ActionKind::Vital { change: Change::Add, vital, amount } => (Route::Direct, Some(*vital), amount),
            ActionKind::Damage { amount, kind, tags, params } if tags.is_empty() && params.is_empty() => {
                (Route::Damage(*kind), None, amount)
            }
            ActionKind::Heal { amount, tags, params } if tags.is_empty() && params.is_empty() => {
                (Route::Healing, None, amount)
            }
            _ => return None,
        };
        let (funnelled, formulas) = route.funnel(book);
        let is_usable = |amount: &f64| amount.is_finite() && (route == Route::Direct || *amount >= 0.0);
        let fixed =
            amount.as_constant().filter(|amount| is_usable(amount) && formulas.iter().all(Option::is_none));
        let is_unconditional =
            action.condition.is_none() && action.chance.is_none() && action.calculation.is_none();
        let is_simple = is_unconditional && action.to == Who::Target && !action.live && !amount.rolls;
        Some(Self { route, vital: vital.or(funnelled)?, amount: amount.clone(), fixed }).filter(|_| is_simple)
    }
}

/// A change to a pool that has been found quiet, and not yet made.
#[derive(Clone, Copy)]
struct Moved {
    vital: VitalIx,
    position: usize,
    old: f64,
    new: f64,
    max: f64,
    since: Nanos,
    /// Whether the pool has no rate and no band, and so no timer to keep in line.
    is_inert: bool,
}

impl Engine<'_> {
    pub(crate) fn hit_quietly(&mut self, entity: Entity, hit: &Hit, is_damage: bool) -> Option<HitResult> {
        let (book, reader) = (self.book, Reader::new(self.book, self.host, self.state));
        let kind = match hit.damage_type {
            Some(kind) => Some(book.index(kind).filter(|_| is_damage)?),
            None => None,
        };
        let likely_target = Slot(entity.index);
        self.state.fetch_likely_pool(likely_target);
        self.state.fetch_entity(likely_target);
        let target = reader.quick_slot(entity)?;
        let source = match hit.source {
            Some(source) => Some(reader.quick_slot(source)?),
            None => None,
        };

        let route = if is_damage { Route::Damage(kind) } else { Route::Healing };
        let is_plain = hit.tags.is_empty() && hit.params.is_empty() && hit.scene.is_none();
        if !(is_plain
            && (0.0..f64::INFINITY).contains(&hit.amount)
            && reader.goes_unanswered(route, target, source))
        {
            return None;
        }
        let ((vital, formulas), requested) = (route.funnel(book), number::tidy(hit.amount));
        let dealt =
            Parties { reader, source, target, instance: None, route, amount: requested }.through(formulas)?;
        let moved = reader.quiet_move(target, vital?, if is_damage { -dealt } else { dealt })?;
        let (entity, source) = (self.marked(entity), hit.source.map(|source| self.marked(source)));
        self.report_quiet_hit(entity, route, (requested, dealt), source, None);
        self.land_quietly(target, entity, moved);
        Some(unhindered(requested, dealt))
    }

    /// Adds to a pool, as `modify` and `drain` do when it has enough.
    pub(crate) fn change_quietly(&mut self, entity: Entity, vital: VitalId, delta: f64) -> Option<()> {
        let reader = self.reader();
        let slot = reader.quick_slot(entity)?;
        let moved = reader.quiet_move(slot, self.book.index(vital)?, delta)?;
        self.land_quietly(slot, self.marked(entity), moved);
        Some(())
    }

    /// Runs a pulse's timer that is due now, if it still holds and is not the instance's last.
    #[cfg_attr(not(statblock_small), inline(always))]
    pub(crate) fn pulse_quietly(&mut self, timer: Timer) -> Option<()> {
        let (book, reader, slot) = (self.book, Reader::new(self.book, self.host, self.state), timer.slot);
        let instance = reader.state.instance(timer.subject);
        if instance.serial != timer.turn.serial()
            || !instance.is(InstanceFlag::Counts)
            || instance.next_pulse != timer.time
        {
            return None;
        }
        let (effect, source) = (instance.effect, instance.source);
        let (definition, pulse) = (&book.effects[effect], book.rosters.quiet_pulses[effect].as_ref()?);
        let period = match definition.layout.period {
            None => definition.layout.fixed_period,
            Some(_) => definition.period_in(reader.state.cells(definition, instance)),
        };
        let (next, source_slot) = (timer.time.saturating_add(period), reader.state.find_own(source));
        if next > instance.ends() || !reader.goes_unanswered(pulse.route, slot, source_slot) {
            return None;
        }
        let (requested, dealt) = match pulse.fixed {
            Some(amount) => (amount, amount),
            None => {
                let mut parties = Parties {
                    reader,
                    source: source_slot,
                    target: slot,
                    instance: Some(instance),
                    route: pulse.route,
                    amount: 0.0,
                };
                let amount = parties.number(&pulse.amount)?;
                parties.amount = if pulse.route == Route::Direct { amount } else { number::max(amount, 0.0) };
                (parties.amount, parties.through(pulse.route.funnel(book).1)?)
            }
        };
        let delta = if let Route::Damage(_) = pulse.route { -dealt } else { dealt };
        let moved = reader.quiet_move(slot, pulse.vital, delta)?;
        let (entity, source) = (reader.entity(slot), reader.handle(source));

        self.state.instance_mut(timer.subject).next_pulse = next;
        self.state.timers.set(Timer { time: next, ..timer });
        self.record_in_place(entity, || Detail::Pulse { effect: book.id(effect) });
        self.report_quiet_hit(entity, pulse.route, (requested, dealt), source, Some(effect));
        self.land_quietly(slot, entity, moved);
        Some(())
    }

    /// Events carry this world's mark, whichever the host's handle had.
    #[cfg_attr(not(statblock_small), inline(always))]
    fn marked(&self, entity: Entity) -> Entity {
        Entity { world: self.host.mark, ..entity }
    }

    #[cfg_attr(not(statblock_small), inline(always))]
    fn report_quiet_hit(
        &mut self,
        entity: Entity,
        route: Route,
        (requested, dealt): (f64, f64),
        source: Option<Entity>,
        effect: Option<EffectIx>,
    ) {
        let book = self.book;
        let (result, effect) = (unhindered(requested, dealt), effect.map(|effect| book.id(effect)));
        match route {
            Route::Damage(kind) => self.record_in_place(entity, || Detail::Damaged {
                damage_type: kind.map(|kind| book.id(kind)),
                result,
                source,
                effect,
                ability: None,
            }),
            Route::Healing => {
                self.record_in_place(entity, || Detail::Healed { result, source, effect, ability: None })
            }
            Route::Direct => {}
        }
    }

    #[cfg_attr(not(statblock_small), inline(always))]
    fn land_quietly(
        &mut self,
        slot: Slot,
        entity: Entity,
        Moved { vital, position, old, new, max, since, is_inert }: Moved,
    ) {
        let pool = self.state.entry_mut::<Pool>(slot, position);
        (pool.value, pool.since) = (new, since);
        let vital = self.book.id(vital);
        self.record_in_place(entity, || Detail::VitalChanged { vital, old, new, max });
        if !is_inert {
            self.keep_moving(slot, position);
        }
    }

    #[inline(never)]
    fn keep_moving(&mut self, slot: Slot, position: usize) {
        let pool = self.reader().with_wanted_rate(slot, self.state.list::<Pool>(slot)[position]);
        self.store_pool(slot, position, pool, self.state.now());
        self.tidy_up();
    }
}

#[cfg_attr(not(statblock_small), inline(always))]
fn unhindered(requested: f64, dealt: f64) -> HitResult {
    HitResult { requested, after_mitigation: dealt, absorbed: 0.0, dealt, overkill: 0.0 }
}

impl Reader<'_> {
    /// Whether no immunity, shield or trigger can have a say. In most rules the rosters are empty.
    #[cfg_attr(not(statblock_small), inline(always))]
    fn goes_unanswered(self, route: Route, target: Slot, source: Option<Slot>) -> bool {
        let has_any = |slot, roster: &[EffectIx]| !roster.is_empty() && self.state.has_among(slot, roster);
        let (shields, triggered) = (&self.book.rosters.shields, &self.book.rosters.triggered);
        let is_stopped = matches!(route, Route::Damage(_))
            && (self.state.flag(target, Flag::Immune) || has_any(target, shields));
        route == Route::Direct
            || !(is_stopped
                || has_any(target, triggered)
                || source.is_some_and(|source| has_any(source, triggered)))
    }

    #[cfg_attr(not(statblock_small), inline(always))]
    fn quiet_move(self, slot: Slot, vital: VitalIx, delta: f64) -> Option<Moved> {
        let now = self.state.now();
        let (definition, position) = (&self.book.vitals[vital], self.state.pool_position(slot, vital).ok()?);
        let pool = &self.state.list::<Pool>(slot)[position];
        let (old, max) = (pool.value_at(now), pool.max);
        let (new, margin) = (old + delta, number::dust(max));
        let stays_inside = old > 0.0 && new > margin && new < max - margin && new != old;
        if !stays_inside || pool.wake <= now || self.state.has_any_flag(slot, UNUSUAL) {
            return None;
        }
        let delay = definition.regen_delay.as_constant()?;
        let restarts = delay != 0.0 && (new < old || !definition.delay_on_loss_only);
        let since =
            if restarts { now.saturating_add(time::from_seconds(delay)) } else { pool.since.max(now) };
        if !definition.bands.is_empty()
            && !self.stays_in_bands(slot, Pool { value: new, since, ..*pool }, now)
        {
            return None;
        }
        let is_inert = definition.bands.is_empty() && definition.regen.as_constant() == Some(0.0);
        Some(Moved { vital, position, old, new, max, since, is_inert })
    }

    #[inline(never)]
    fn stays_in_bands(self, slot: Slot, pool: Pool, now: Nanos) -> bool {
        let (definition, mut pool) = (&self.book.vitals[pool.vital], self.with_wanted_rate(slot, pool));
        pool.update_motion(definition, false);
        pool.standing(definition, now).bands == pool.bands
    }
}
