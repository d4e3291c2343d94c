//! One fight: who decides when, and what they choose.

use std::cmp::Ordering;
use std::time::Duration;

use statblock::{AbilityId, Entity, ErrorKind, Role, World};

use crate::aim::AimedAt;
use crate::arena::{Arena, FightSetup};
use crate::error::{Error, refuse};
use crate::scoreboard::Scoreboard;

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

impl Arena {
    pub(crate) fn fight(
        &mut self,
        seed: u64,
        observer: &mut dyn FnMut(Duration, Move<'_>),
    ) -> Result<Scoreboard<'_>, Error> {
        self.world.restore(&self.start)?;
        self.world.reseed(seed);
        let mut fight = Fight {
            world: &mut self.world,
            setup: &self.setup,
            scoreboard: Scoreboard::new(&self.setup),
            dice: Dice::new(seed),
            observer,
            options: Vec::new(),
            targets: Vec::new(),
            held: Vec::new(),
            resting: vec![Vec::new(); self.setup.fighters.len()],
        };
        fight.run().map_err(|error| Error(format!("in the fight with seed {seed}, {error}")))?;
        Ok(fight.scoreboard)
    }
}

struct Fight<'a, 'w> {
    world: &'a mut World,
    setup: &'a FightSetup,
    scoreboard: Scoreboard<'a>,
    dice: Dice,
    observer: &'w mut dyn FnMut(Duration, Move<'_>),
    /// Of the decision at hand.
    options: Vec<Choice>,
    targets: Vec<Entity>,
    /// Each with the time from which it is let go.
    held: Vec<(Entity, AbilityId, Duration)>,
    /// For each fighter, the abilities that are sure to be on cooldown, and until when. Most of the time that
    /// is all of them, and not scoring those is what makes a fight fast.
    resting: Vec<Vec<(AbilityId, Duration)>>,
}

#[derive(Clone, Copy)]
struct Choice {
    ability: AbilityId,
    target: Entity,
    score: f64,
}

impl Fight<'_, '_> {
    fn run(&mut self) -> Result<(), Error> {
        let FightSetup { began, reaction, time_limit, ref fighters, .. } = *self.setup;
        // All times here are nanoseconds, and `now` and `turns` count from the start of the fight.
        let (limit, reaction, mut now) = (time_limit.as_nanos() as u64, reaction.as_nanos() as u64, 0);
        // Random times, so that being first in the scenario is no advantage.
        let mut turns: Vec<_> = fighters.iter().map(|_| self.dice.below(reaction)).collect();
        while !self.scoreboard.is_over() {
            let standing =
                turns.iter().zip(0..).filter(|&(_, position)| self.scoreboard.is_standing(position));
            let Some((&turn, position)) = standing.min_by_key(|&(&turn, _)| turn) else { break };
            self.world.advance(Duration::from_nanos(turn.min(limit) - now));
            now = turn;
            self.scoreboard.read(self.world)?;
            if now >= limit {
                self.scoreboard.close(began + time_limit);
            } else if !self.scoreboard.is_over() && self.scoreboard.is_standing(position) {
                self.decide(position)?;
                self.scoreboard.read(self.world)?;
            }
            turns[position] += reaction / 2 + self.dice.below(reaction);
        }
        Ok(())
    }

    fn decide(&mut self, position: usize) -> Result<(), Error> {
        let (user, now) = (self.setup.fighters[position].entity, self.world.now());
        for (_, ability, _) in
            self.held.extract_if(.., |&mut (holder, _, until)| holder == user && until <= now)
        {
            self.world.cancel(user, ability)?;
            (self.observer)(now, Move::Cancel { user, ability });
        }
        self.weigh(position, now)?;
        let Some(Choice { ability, target, .. }) = self.choose() else { return Ok(()) };
        let usage = self.setup.usage(ability);
        self.targets.clear();
        if matches!(usage.aim, AimedAt::Enemies | AimedAt::Allies) {
            for other in candidates(self.setup, &self.scoreboard, position, usage.aim) {
                if self.world.score(user, ability.at(other))? > 0.0 {
                    self.targets.push(other);
                }
            }
        } else {
            self.targets.push(target);
        }
        let aim = self.targets.iter().fold(statblock::Aim::from(ability), |aim, &target| aim.at(target));
        let activation = match self.world.activate(user, aim) {
            Ok(activation) => activation,
            Err(error) => return self.ignore_refusal(position, ability, &error),
        };
        (self.observer)(now, Move::Activate { user, ability, targets: &self.targets, hits: usage.needs_hit });
        for &target in self.targets.iter().filter(|_| usage.needs_hit) {
            let error = self.world.report_hit(&activation, target).err();
            error.iter().try_for_each(|error| self.ignore_refusal(position, ability, error))?;
            (self.observer)(now, Move::Hit { target, refusal: error.map(|error| error.kind()) });
        }
        if usage.has_plain_cooldown {
            self.resting[position].push((ability, now + self.world.cooldown(user, ability)?));
        }
        if usage.blocks && self.world.running(user, ability)? == Some(Duration::MAX) {
            self.held.retain(|&(holder, held, _)| (holder, held) != (user, ability));
            self.held.push((user, ability, now + HELD));
        }
        Ok(())
    }

    /// Finds the best target for each ability that can be used.
    fn weigh(&mut self, position: usize, now: Duration) -> Result<(), Error> {
        let (world, user) = (&*self.world, self.setup.fighters[position].entity);
        let health = |entity| world.vital_by_role(entity, Role::Health).map(|reading| reading.fraction());
        let resting = &mut self.resting[position];
        resting.retain(|&(_, until)| now < until);
        self.options.clear();
        for ability in world.abilities(user)? {
            if resting.iter().any(|&(known, _)| known == ability) {
                continue;
            }
            let usage = self.setup.usage(ability);
            if usage.windows.iter().any(|window| window.is_shut(world, user)) {
                continue;
            }
            // A fighter who kept starting a cast over would never finish one.
            if usage.restarts && world.running(user, ability)?.is_some() {
                continue;
            }
            let (mut best, mut ties) = (Choice { ability, target: user, score: 0.0 }, 0);
            for target in candidates(self.setup, &self.scoreboard, position, usage.aim) {
                let score = world.score(user, ability.at(target))?;
                if score <= 0.0 || score < best.score {
                    continue;
                }
                // Of equal scores the most hurt wins, and of those each has the same chance.
                let order = if score > best.score {
                    Ordering::Less
                } else {
                    health(target)?.total_cmp(&health(best.target)?)
                };
                ties = if order.is_lt() { 1 } else { ties + u64::from(order.is_eq()) };
                if order.is_lt() || order.is_eq() && self.dice.below(ties) == 0 {
                    best = Choice { ability, target, score };
                }
            }
            if ties > 0 {
                self.options.push(best);
            }
        }
        Ok(())
    }

    fn choose(&mut self) -> Option<Choice> {
        if self.setup.takes_best {
            // As `World::best_ability`, the first by name wins a tie.
            return self
                .options
                .iter()
                .copied()
                .reduce(|best, next| if next.score > best.score { next } else { best });
        }
        let (last, others) = self.options.split_last()?;
        let mut lot = self.dice.fraction() * self.options.iter().map(|option| option.score).sum::<f64>();
        let drawn = others.iter().find(|option| {
            lot -= option.score;
            lot < 0.0
        });
        Some(*drawn.unwrap_or(last))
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

/// Those standing at whom an ability may be aimed.
fn candidates(
    setup: &FightSetup,
    scoreboard: &Scoreboard<'_>,
    user: usize,
    aim: AimedAt,
) -> impl Iterator<Item = Entity> {
    let side = setup.fighters[user].side;
    setup.fighters.iter().enumerate().filter_map(move |(position, fighter)| {
        let fits = match aim {
            AimedAt::Enemy | AimedAt::Enemies => fighter.side != side,
            AimedAt::Ally | AimedAt::Allies => fighter.side == side,
            AimedAt::User => position == user,
            AimedAt::Nobody => false,
        };
        (fits && scoreboard.is_standing(position)).then_some(fighter.entity)
    })
}

/// SplitMix64, for the fighters' choices. The world has its own generator for the rules' rolls.
struct Dice(u64);

impl Dice {
    /// The world's generator starts at the seed itself, and must not give the same numbers.
    fn new(seed: u64) -> Self {
        Self(Self(!seed).next())
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let rounds = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb), (31, 1)];
        rounds.into_iter().fold(self.0, |bits, (shift, factor)| (bits ^ (bits >> shift)).wrapping_mul(factor))
    }

    fn below(&mut self, bound: u64) -> u64 {
        ((u128::from(self.next()) * u128::from(bound)) >> 64) as u64
    }

    fn fraction(&mut self) -> f64 {
        const STEPS: u64 = 1 << 53;
        self.below(STEPS) as f64 / STEPS as f64
    }
}
