//! What a fighter chooses, and against whom: by score, or by its priority list.

use std::cmp::Ordering;
use std::time::Duration;

use statblock::{Entity, Role, World};
use statblock_scenario::{Priority, format_time};

use crate::aim::AimedAt;
use crate::arena::{FightSetup, Fighter};
use crate::error::{Error, refuse};
use crate::fight::Fight;
use crate::scoreboard::Scoreboard;
use crate::usage::{AbilityUsage, Recharge};

/// What a fighter chooses from. Its times are nanoseconds from the start of the fight.
#[derive(Clone)]
pub(crate) struct Repertoire {
    /// One for each line of its priority list, or without a list for each ability in the order of their names.
    entries: Vec<Entry>,
    /// Whether the entries have to follow the abilities that it has at each turn.
    may_grow: bool,
    /// Before then, no entry is ready.
    pub idle_until: u64,
}

#[derive(Clone, Copy)]
struct Entry {
    /// A position in [`FightSetup::usages`].
    usage: usize,
    /// Before then the ability is sure to be on cooldown. Not asking the world about those is what makes a fight fast.
    ready_at: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct Choice {
    /// A position in the repertoire.
    pub entry: usize,
    target: Entity,
    score: f64,
}

impl Repertoire {
    pub(crate) fn new(world: &World, setup: &FightSetup, fighter: &Fighter) -> Result<Self, Error> {
        let entry = |ability| Entry { usage: setup.usage_of(ability), ready_at: 0 };
        let entries = match &fighter.priorities[..] {
            [] => world.abilities(fighter.entity)?.map(entry).collect(),
            lines => lines.iter().map(|line| entry(line.ability)).collect(),
        };
        Ok(Self {
            entries,
            may_grow: setup.can_grant_abilities && fighter.priorities.is_empty(),
            idle_until: 0,
        })
    }

    pub(crate) fn forget_cooldowns(&mut self) {
        self.entries.iter_mut().for_each(|entry| entry.ready_at = 0);
        self.idle_until = 0;
    }

    #[inline(never)]
    fn follow_grants(&mut self, world: &World, setup: &FightSetup, fighter: &Fighter) -> Result<(), Error> {
        let known = self.entries.iter().map(|entry| setup.usages[entry.usage].ability);
        if !world.abilities(fighter.entity)?.eq(known) {
            *self = Self::new(world, setup, fighter)?;
        }
        Ok(())
    }
}

impl<'a> Fight<'a, '_> {
    pub(crate) fn usage(&self, position: usize, entry: usize) -> &'a AbilityUsage {
        &self.setup.usages[self.lists.repertoires[position].entries[entry].usage]
    }

    /// Lists the entries that no quick check rules out.
    #[inline]
    pub(crate) fn find_open_entries(&mut self, position: usize) -> Result<(), Error> {
        let (world, fighter) = (&*self.world, &self.setup.fighters[position]);
        let (user, repertoire) = (fighter.entity, &mut self.lists.repertoires[position]);
        if repertoire.may_grow {
            repertoire.follow_grants(world, self.setup, fighter)?;
        }
        self.lists.open.clear();
        for (index, entry) in repertoire.entries.iter().enumerate() {
            if self.now < entry.ready_at {
                continue;
            }
            let usage = &self.setup.usages[entry.usage];
            let is_shut = usage.aim == AimedAt::Nobody
                || fighter.priorities.is_empty() && usage.scorer_windows.iter().any(|window| window.is_shut(world, user))
                || usage.cost_windows.iter().any(|window| window.is_shut(world, user))
                // A fighter who kept starting a cast over would never finish one.
                || usage.restarts && world.running(user, usage.ability)?.is_some();
            if !is_shut {
                self.lists.open.push(index);
            }
        }
        Ok(())
    }

    /// Notes for how long the ability cannot be used, if that is sure.
    pub(crate) fn note_cooldown(&mut self, position: usize, usage: &AbilityUsage) -> Result<(), Error> {
        let user = self.setup.fighters[position].entity;
        let is_spent = match usage.recharge {
            Recharge::Unsure => false,
            Recharge::OneCharge => true,
            Recharge::Charges => self.world.charges(user, usage.ability) == Ok(0),
        };
        if !is_spent {
            return Ok(());
        }
        let wait = u64::try_from(self.world.cooldown(user, usage.ability)?.as_nanos()).unwrap_or(u64::MAX);
        let repertoire = &mut self.lists.repertoires[position];
        let mut soonest = u64::MAX;
        for entry in &mut repertoire.entries {
            if std::ptr::eq(&self.setup.usages[entry.usage], usage) {
                entry.ready_at = self.now.saturating_add(wait);
            }
            soonest = soonest.min(entry.ready_at);
        }
        repertoire.idle_until = if repertoire.may_grow { 0 } else { soonest };
        Ok(())
    }

    /// The one ability and target that scoring could come to, if it needs no score to know them. Activating makes the same
    /// checks as scoring, so the fighter just tries, and then calls [`Self::confirm`].
    pub(crate) fn only_choice(&self, position: usize) -> Option<Choice> {
        let &[entry] = &self.lists.open[..] else { return None };
        let usage = self.usage(position, entry);
        if !usage.is_always_wanted
            || is_for_all(usage.aim)
            || !self.setup.fighters[position].priorities.is_empty()
        {
            return None;
        }
        let mut targets = candidates(self.setup, &self.scoreboard, position, usage.aim);
        let target = targets.next()?;
        targets.next().is_none().then_some(Choice { entry, target, score: 1.0 })
    }

    /// Whether scoring would have made the choice that was tried. If so, it takes the draw that choosing takes.
    pub(crate) fn confirm(
        &mut self,
        position: usize,
        choice: Choice,
        is_activated: bool,
    ) -> Result<bool, Error> {
        let is_chosen = is_activated || self.rate(position, choice.entry, choice.target)? > 0.0;
        if !is_chosen {
            self.note_cooldown(position, self.usage(position, choice.entry))?;
        } else if !self.setup.takes_best {
            self.dice.fraction();
        }
        Ok(is_chosen)
    }

    /// Of the open entries.
    pub(crate) fn choose(&mut self, position: usize) -> Result<Option<Choice>, Error> {
        let has_list = !self.setup.fighters[position].priorities.is_empty();
        self.lists.options.clear();
        for index in 0..self.lists.open.len() {
            let entry = self.lists.open[index];
            match self.best_target(position, entry)? {
                Some(choice) if has_list => return Ok(Some(choice)),
                Some(choice) => self.lists.options.push(choice),
                // Another ability of its group, or the rules, may have started the cooldown.
                None => self.note_cooldown(position, self.usage(position, entry))?,
            }
        }
        let options = &self.lists.options;
        if self.setup.takes_best {
            // As `World::best_ability`, the first by name wins a tie.
            return Ok(options
                .iter()
                .copied()
                .reduce(|best, next| if next.score > best.score { next } else { best }));
        }
        let Some((last, others)) = options.split_last() else { return Ok(None) };
        let mut lot = self.dice.fraction() * options.iter().map(|option| option.score).sum::<f64>();
        let drawn = others.iter().find(|option| {
            lot -= option.score;
            lot < 0.0
        });
        Ok(Some(*drawn.unwrap_or(last)))
    }

    /// Lists whom the chosen ability is used on.
    pub(crate) fn find_targets(&mut self, position: usize, choice: Choice) -> Result<(), Error> {
        let aim = self.usage(position, choice.entry).aim;
        self.lists.targets.clear();
        if !is_for_all(aim) {
            self.lists.targets.push(choice.target);
            return Ok(());
        }
        for other in candidates(self.setup, &self.scoreboard, position, aim) {
            if self.rate(position, choice.entry, other)? > 0.0 {
                self.lists.targets.push(other);
            }
        }
        Ok(())
    }

    fn best_target(&mut self, position: usize, entry: usize) -> Result<Option<Choice>, Error> {
        let health =
            |entity| self.world.vital_by_role(entity, Role::Health).map(|reading| reading.fraction());
        let (mut best, mut ties) =
            (Choice { entry, target: self.setup.fighters[position].entity, score: 0.0 }, 0);
        for target in candidates(self.setup, &self.scoreboard, position, self.usage(position, entry).aim) {
            let score = self.rate(position, entry, target)?;
            if score <= 0.0 || score < best.score {
                continue;
            }
            // Among targets with equal scores, the lowest fraction of health wins. A further tie is drawn by lot.
            let order = if score > best.score {
                Ordering::Less
            } else {
                health(target)?.total_cmp(&health(best.target)?)
            };
            ties = if order.is_lt() { 1 } else { ties + u64::from(order.is_eq()) };
            if order.is_lt() || order.is_eq() && self.dice.below(ties) == 0 {
                best = Choice { entry, target, score };
            }
        }
        Ok((ties > 0).then_some(best))
    }

    /// The ability's score against the target. A line of a priority list scores 1 if it can be used, and otherwise 0.
    fn rate(&self, position: usize, entry: usize, target: Entity) -> Result<f64, Error> {
        let (fighter, usage) = (&self.setup.fighters[position], self.usage(position, entry));
        let aim = usage.ability.at(target);
        let Some(line) = fighter.priorities.get(entry) else {
            return Ok(self.world.score(fighter.entity, aim)?);
        };
        if self.world.can_activate(fighter.entity, aim).is_err() {
            return Ok(0.0);
        }
        if usage.aim != AimedAt::User {
            return self.holds(line, target).map(f64::from);
        }
        // The user can be named, so `target` is free to stand for an enemy.
        for enemy in candidates(self.setup, &self.scoreboard, position, AimedAt::Enemy) {
            if self.holds(line, enemy)? {
                return Ok(1.0);
            }
        }
        Ok(0.0)
    }

    fn holds(&self, line: &Priority, target: Entity) -> Result<bool, Error> {
        let Some(condition) = &line.condition else { return Ok(true) };
        let time = Duration::from_nanos(self.now);
        let Some(holds) = condition.holds(self.world, target, time.as_secs_f64()) else {
            let failure =
                line.blame("this gives no finite number", "guard a division, as in `x > 0 and 1 / x < 2`");
            refuse!("a condition failed after {}\n{failure}", format_time(time));
        };
        Ok(holds)
    }
}

fn is_for_all(aim: AimedAt) -> bool {
    matches!(aim, AimedAt::Enemies | AimedAt::Allies)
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
