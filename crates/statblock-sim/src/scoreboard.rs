//! Reads a fight's events: who is still standing, and all that is measured.

use std::time::Duration;

use statblock::{AbilityId, Detail, EffectId, Event, TagId, World};
use statblock_scenario::format_time;

use crate::arena::{FightSetup, Fighter};
use crate::error::{Error, refuse};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Measure {
    /// By the ability that dealt it, or else by the effect. What an effect does later counts for the effect.
    Damage(Option<AbilityId>, Option<EffectId>),
    Uses(AbilityId),
    /// Seconds during the fight, and afterwards a share of the time for which the fighter stood.
    Uptime(TagId),
}

pub(crate) struct Scoreboard<'a> {
    setup: &'a FightSetup,
    /// One for each fighter, and a last for damage that none of them dealt.
    by_fighter: &'a mut [FighterStats],
    /// A moment at which somebody may have fallen. That is judged when all of it has happened, since a
    /// trigger may yet save them.
    in_doubt: Option<Duration>,
    end: Option<Duration>,
}

#[derive(Clone, Default)]
pub(crate) struct FighterStats {
    is_dead: bool,
    is_empty: bool,
    is_out: bool,
    /// The statuses that are on, and since when.
    statuses: Vec<(TagId, Duration)>,
    amounts: Vec<(Measure, f64)>,
}

impl<'a> Scoreboard<'a> {
    /// `by_fighter` is only room, which may hold the last fight.
    pub(crate) fn new(setup: &'a FightSetup, by_fighter: &'a mut Vec<FighterStats>) -> Self {
        by_fighter.resize_with(setup.fighters.len() + 1, FighterStats::default);
        for (position, fighter_stats) in by_fighter.iter_mut().enumerate() {
            fighter_stats.reset(setup.fighters.get(position), setup.began);
        }
        Self { setup, by_fighter, in_doubt: None, end: None }
    }

    pub(crate) fn is_over(&self) -> bool {
        self.end.is_some()
    }

    pub(crate) fn is_standing(&self, position: usize) -> bool {
        !self.by_fighter[position].is_out
    }

    /// How long the fight took.
    pub(crate) fn length(&self) -> Duration {
        self.end.unwrap_or_default().saturating_sub(self.setup.began)
    }

    /// The only side with somebody standing.
    pub(crate) fn winner(&self) -> Option<usize> {
        let mut sides = self.standing_sides();
        sides.next().filter(|&first| sides.all(|side| side == first))
    }

    /// With the position of the fighter that each belongs to.
    pub(crate) fn amounts(&self) -> impl Iterator<Item = (usize, Measure, f64)> {
        self.by_fighter.iter().enumerate().flat_map(|(position, fighter_stats)| {
            fighter_stats.amounts.iter().map(move |&(measure, amount)| (position, measure, amount))
        })
    }

    /// Takes the world's events. Those after the fight's last moment do not count.
    #[inline]
    pub(crate) fn read(&mut self, world: &mut World) -> Result<(), Error> {
        if world.events().is_empty() { Ok(()) } else { self.read_some(world) }
    }

    #[inline(never)]
    fn read_some(&mut self, world: &mut World) -> Result<(), Error> {
        for event in world.events() {
            match (self.in_doubt, event.detail()) {
                // Nobody standing is empty, so only a change to 0 matters. Half of all events end here.
                (None, Detail::VitalChanged { new, .. }) if *new != 0.0 => continue,
                (Some(time), _) if time < event.time() => self.judge(),
                _ => {}
            }
            if !self.is_over() {
                self.enter(event, world)?;
            }
        }
        if self.in_doubt.is_some() {
            self.judge();
        }
        drop(world.drain_events());
        Ok(())
    }

    pub(crate) fn close(&mut self, time: Duration) {
        if self.end.is_none() {
            self.end = Some(time);
            let standing = self.by_fighter.iter_mut().filter(|fighter_stats| !fighter_stats.is_out);
            standing.for_each(|fighter_stats| fighter_stats.settle(self.setup.began, time));
        }
    }

    fn enter(&mut self, event: &Event, world: &World) -> Result<(), Error> {
        let (setup, time) = (self.setup, event.time());
        let at = || format_time(time.saturating_sub(setup.began));
        match event.detail() {
            Detail::PulseFailed { failure, .. } | Detail::FormulaFailed { failure, .. } => {
                refuse!("a formula failed after {}: {failure}", at());
            }
            Detail::LimitReached { .. } => {
                refuse!("the rules ran away after {}: {}", at(), event.named(world.rules()))
            }
            _ => {}
        }
        let position = setup.position(event.entity()).filter(|&position| self.is_standing(position));
        let Some(fighter_stats) = position.map(|position| &mut self.by_fighter[position]) else {
            return Ok(());
        };
        match *event.detail() {
            Detail::Damaged { result, source, ability, effect, ref tags, .. } => {
                let is_own_hit = setup.ability_tag.is_some_and(|tag| tags.contains(&tag));
                let ability = ability.filter(|_| is_own_hit || effect.is_none());
                let dealer = source.and_then(|source| setup.position(source));
                let measure = Measure::Damage(ability, effect.filter(|_| ability.is_none()));
                self.by_fighter[dealer.unwrap_or(setup.fighters.len())].add(measure, result.dealt);
                return Ok(());
            }
            Detail::Activated { ability, .. } => fighter_stats.add(Measure::Uses(ability), 1.0),
            Detail::TagGained { tag, .. } if setup.statuses.binary_search(&tag).is_ok() => {
                fighter_stats.statuses.push((tag, time))
            }
            Detail::TagLost { tag, .. } => fighter_stats.end_status(tag, time),
            Detail::VitalChanged { vital, new, .. } | Detail::VitalDepleted { vital, new, .. }
                if Some(vital) == setup.health =>
            {
                fighter_stats.is_empty = new == 0.0;
            }
            Detail::Died { .. } => fighter_stats.is_dead = true,
            Detail::Revived { .. } => fighter_stats.is_dead = false,
            _ => {}
        }
        if fighter_stats.is_dead || fighter_stats.is_empty {
            self.in_doubt = Some(time);
        }
        Ok(())
    }

    fn judge(&mut self) {
        let Some(time) = self.in_doubt.take() else { return };
        for fighter_stats in self.by_fighter.iter_mut() {
            if !fighter_stats.is_out && (fighter_stats.is_dead || fighter_stats.is_empty) {
                fighter_stats.is_out = true;
                fighter_stats.settle(self.setup.began, time);
            }
        }
        if self.winner().is_some() || self.standing_sides().next().is_none() {
            self.close(time);
        }
    }

    fn standing_sides(&self) -> impl Iterator<Item = usize> {
        let fighters = self.setup.fighters.iter().zip(self.by_fighter.iter());
        fighters.filter(|(_, fighter_stats)| !fighter_stats.is_out).map(|(fighter, _)| fighter.side)
    }
}

impl FighterStats {
    fn reset(&mut self, fighter: Option<&Fighter>, began: Duration) {
        let Self { is_dead, is_empty, is_out, statuses, amounts } = self;
        (*is_dead, *is_empty, *is_out) = (false, false, fighter.is_none());
        statuses.clear();
        statuses.extend(fighter.iter().flat_map(|fighter| &fighter.statuses).map(|&tag| (tag, began)));
        amounts.clear();
    }

    fn add(&mut self, measure: Measure, amount: f64) {
        match self.amounts.iter_mut().find(|(known, _)| *known == measure) {
            Some((_, sum)) => *sum += amount,
            None if amount > 0.0 => self.amounts.push((measure, amount)),
            None => {}
        }
    }

    fn end_status(&mut self, tag: TagId, time: Duration) {
        if let Some(position) = self.statuses.iter().position(|&(known, _)| known == tag) {
            let (_, since) = self.statuses.swap_remove(position);
            self.add(Measure::Uptime(tag), (time - since).as_secs_f64());
        }
    }

    /// Ends its part in the fight.
    fn settle(&mut self, began: Duration, time: Duration) {
        while let Some(&(tag, _)) = self.statuses.last() {
            self.end_status(tag, time);
        }
        for (_, amount) in
            self.amounts.iter_mut().filter(|(measure, _)| matches!(measure, Measure::Uptime(_)))
        {
            *amount /= (time - began).as_secs_f64();
        }
    }
}
