//! One fight: who decides when, and what comes of a choice.

use std::time::Duration;

use statblock::{AbilityId, Activation, Aim, Entity, ErrorKind, World};

use crate::arena::{Arena, FightSetup};
use crate::choice::{Choice, Repertoire};
use crate::dice::Dice;
use crate::error::{Error, refuse};
use crate::scoreboard::{FighterStats, Scoreboard};
use crate::usage::AbilityUsage;

/// How long a fighter keeps up an endless ability that blocks others, such as a raised shield.
const HELD: Duration = Duration::from_secs(1);

/// What a fighter did, at the world's time.
pub(crate) enum Move<'a> {
    Activate {
        user: Entity,
        ability: AbilityId,
        targets: &'a [Entity],
        hits: bool,
    },
    /// The latest activation was reported to hit.
    Hit {
        target: Entity,
        refusal: Option<ErrorKind>,
    },
    Cancel {
        user: Entity,
        ability: AbilityId,
    },
}

/// The lists of a fight, which are kept for the next so that it allocates nothing.
#[derive(Clone)]
pub(crate) struct Scratch {
    lists: Lists,
    stats: Vec<FighterStats>,
}

#[derive(Clone, Default)]
pub(crate) struct Lists {
    /// One for each fighter.
    pub repertoires: Vec<Repertoire>,
    /// When each fighter next decides.
    turns: Vec<u64>,
    /// Of the decision at hand: the positions of the entries of the repertoire that may be usable.
    pub open: Vec<usize>,
    pub options: Vec<Choice>,
    pub targets: Vec<Entity>,
    /// Each with the world's time from which it is let go.
    held: Vec<(Entity, AbilityId, Duration)>,
}

impl Scratch {
    pub(crate) fn new(world: &World, setup: &FightSetup) -> Result<Self, Error> {
        let repertoires = setup.fighters.iter().map(|fighter| Repertoire::new(world, setup, fighter));
        let lists = Lists { repertoires: repertoires.collect::<Result<_, _>>()?, ..Lists::default() };
        Ok(Self { lists, stats: Vec::new() })
    }
}

impl Arena {
    pub(crate) fn fight(
        &mut self,
        seed: u64,
        observer: &mut dyn FnMut(Duration, Move<'_>),
    ) -> Result<Scoreboard<'_>, Error> {
        self.world.restore(&self.start)?;
        self.world.reseed(seed);
        let Scratch { lists, stats } = &mut self.scratch;
        lists.held.clear();
        lists.repertoires.iter_mut().for_each(Repertoire::forget_cooldowns);
        let mut fight = Fight {
            world: &mut self.world,
            setup: &self.setup,
            scoreboard: Scoreboard::new(&self.setup, stats),
            dice: Dice::new(seed),
            now: 0,
            lists,
            observer,
        };
        fight.run().map_err(|error| Error(format!("in the fight with seed {seed}, {error}")))?;
        Ok(fight.scoreboard)
    }
}

/// Its times that are plain numbers are nanoseconds from the start of the fight.
pub(crate) struct Fight<'a, 'w> {
    pub world: &'a mut World,
    pub setup: &'a FightSetup,
    pub scoreboard: Scoreboard<'a>,
    pub dice: Dice,
    pub now: u64,
    pub lists: &'a mut Lists,
    observer: &'w mut dyn FnMut(Duration, Move<'_>),
}

impl Fight<'_, '_> {
    fn run(&mut self) -> Result<(), Error> {
        let FightSetup { began, reaction, time_limit, ref fighters, .. } = *self.setup;
        let (limit, reaction) = (time_limit.as_nanos() as u64, reaction.as_nanos() as u64);
        self.lists.turns.clear();
        // Random times, so that being first in the scenario is no advantage.
        self.lists.turns.extend(fighters.iter().map(|_| self.dice.below(reaction)));
        while !self.scoreboard.is_over() {
            let (position, turn) = earliest(&self.lists.turns);
            if !self.scoreboard.is_standing(position) {
                self.lists.turns[position] = u64::MAX;
                continue;
            }
            self.world.advance(Duration::from_nanos(turn.min(limit) - self.now));
            self.now = turn;
            self.scoreboard.read(self.world)?;
            // At most turns, all of the fighter's abilities are on cooldown.
            let is_idle = turn < self.lists.repertoires[position].idle_until && self.lists.held.is_empty();
            if turn >= limit {
                self.scoreboard.close(began + time_limit);
            } else if !is_idle && !self.scoreboard.is_over() && self.scoreboard.is_standing(position) {
                self.decide(position)?;
                self.scoreboard.read(self.world)?;
            }
            self.lists.turns[position] = turn + reaction / 2 + self.dice.below(reaction);
        }
        Ok(())
    }

    fn decide(&mut self, position: usize) -> Result<(), Error> {
        if !self.lists.held.is_empty() {
            self.let_go(position)?;
        }
        self.find_open_entries(position)?;
        if self.lists.open.is_empty() { Ok(()) } else { self.act(position) }
    }

    #[inline(never)]
    fn let_go(&mut self, position: usize) -> Result<(), Error> {
        let (user, now) = (self.setup.fighters[position].entity, self.world.now());
        let is_due = |&mut (holder, _, until): &mut _| holder == user && until <= now;
        for (_, ability, _) in self.lists.held.extract_if(.., is_due) {
            self.world.cancel(user, ability)?;
            (self.observer)(now, Move::Cancel { user, ability });
        }
        Ok(())
    }

    #[inline(never)]
    fn act(&mut self, position: usize) -> Result<(), Error> {
        let user = self.setup.fighters[position].entity;
        let unchecked = self.only_choice(position);
        let choice = if unchecked.is_some() { unchecked } else { self.choose(position)? };
        let Some(choice) = choice else { return Ok(()) };
        let usage = self.usage(position, choice.entry);
        self.find_targets(position, choice)?;
        let aim = self.lists.targets.iter().fold(Aim::from(usage.ability), |aim, &target| aim.at(target));
        let result = self.world.activate(user, aim);
        if unchecked.is_some() && !self.confirm(position, choice, result.is_ok())? {
            return Ok(());
        }
        match &result {
            Ok(activation) => self.follow_through(position, usage, activation),
            Err(error) => self.ignore_refusal(position, usage.ability, error),
        }
    }

    fn follow_through(
        &mut self,
        position: usize,
        usage: &AbilityUsage,
        activation: &Activation,
    ) -> Result<(), Error> {
        let (user, ability, now) = (self.setup.fighters[position].entity, usage.ability, self.world.now());
        let targets = &self.lists.targets;
        (self.observer)(now, Move::Activate { user, ability, targets, hits: usage.needs_hit });
        for &target in if usage.needs_hit { &targets[..] } else { &[] } {
            let error = self.world.report_hit(activation, target).err();
            error.iter().try_for_each(|error| self.ignore_refusal(position, ability, error))?;
            (self.observer)(now, Move::Hit { target, refusal: error.map(|error| error.kind()) });
        }
        self.note_cooldown(position, usage)?;
        if usage.blocks && self.world.running(user, ability)? == Some(Duration::MAX) {
            self.lists.held.retain(|&(holder, held, _)| (holder, held) != (user, ability));
            self.lists.held.push((user, ability, now + HELD));
        }
        Ok(())
    }

    /// A refusal only wastes the moment, but broken rules would make every figure wrong.
    fn ignore_refusal(
        &self,
        position: usize,
        ability: AbilityId,
        error: &statblock::Error,
    ) -> Result<(), Error> {
        if matches!(error.kind(), ErrorKind::CalculationFailed | ErrorKind::LimitReached | ErrorKind::Invalid)
        {
            let (user, ability) = (&self.setup.fighters[position].name, self.world.rules().name(ability));
            refuse!("{user}'s `{}` failed: {error}", ability.unwrap_or_default());
        }
        Ok(())
    }
}

/// The position and time of the next turn. The first wins a tie.
fn earliest(turns: &[u64]) -> (usize, u64) {
    match *turns {
        // A duel is worth sparing the loop.
        [first, second] => (usize::from(second < first), first.min(second)),
        _ => turns.iter().copied().enumerate().min_by_key(|&(_, turn)| turn).unwrap_or_default(),
    }
}
