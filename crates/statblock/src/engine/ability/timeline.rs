//! What comes due while an ability runs: the entries of its timeline, and its end.

use crate::base::error::Error;
use crate::base::ids::AbilityIx;
use crate::base::time::{self, NEVER, Nanos, TICK_NOW, one_tick_closer};
use crate::engine::{Engine, OnFault, Rank, Task};
use crate::query::EvalContext;
use crate::rules::Clock;
use crate::state::{Flags, Running, Slot, SparseRecord};

impl Engine<'_> {
    /// Adds to the command's cells how long after the start each entry comes. `scale` fits a time to the use's length.
    pub(super) fn time_steps(
        &mut self,
        index: AbilityIx,
        context: &EvalContext,
        scale: impl Fn(Nanos) -> Nanos,
    ) -> Result<(), Error> {
        for (position, (at, _)) in self.rules.abilities[index].timeline.iter().enumerate() {
            let at = self.number(at, context, &context.owner.key("timeline").at(position))?;
            self.command.cells.0.push(scale(time::from_seconds(at)));
        }
        Ok(())
    }

    /// Queues the entries at 0, and after those the end of a use that takes no time. `steps` is where
    /// [`Self::time_steps`] put the times.
    #[cold]
    pub(super) fn queue_first_steps(&mut self, slot: Slot, running: &Running, steps: u32) {
        let &Running { ability, serial, .. } = running;
        for position in 0..self.rules.abilities[ability].timeline.len() {
            if self.command.cells.0[steps as usize + position] == 0 {
                self.follow_up(slot, Rank::Then, Task::Step { ability, serial, position });
            }
        }
        if running.duration == 0 {
            self.follow_up(slot, Rank::Then, Task::Finish { ability, serial });
        }
    }

    /// Runs the one thing that is due next: an entry of the timeline while any is waiting, and then the end.
    #[inline(never)]
    pub(crate) fn finish_ability(&mut self, slot: Slot, index: AbilityIx) {
        let Some(running) = self.state.running(slot, index) else { return };
        let ability = &self.rules.abilities[index];
        let Some(position) = running.due(ability, self.state).1 else {
            return self.end_in_full(slot, running);
        };
        *self
            .state
            .item_mut(running.cells.start() + (running.layout(ability).steps.start + position) as u32) =
            NEVER;
        self.set_timer(self.reader().running_timer(slot, index));
        self.run_step(slot, &running, position);
    }

    /// An entry that fails is skipped, and the ability runs on.
    pub(crate) fn run_step(&mut self, slot: Slot, running: &Running, position: usize) {
        let (_, actions) = &self.rules.abilities[running.ability].timeline[position];
        self.transact_or_report(slot, OnFault::Refuse, |engine| {
            let (context, targets) = engine.running_context(slot, running);
            engine.run_actions_on(actions, &context, &targets, "timeline.do")
        });
    }

    /// Moves the abilities that run on this named clock one tick closer to their entries and their ends.
    pub(crate) fn tick_running(&mut self, slot: Slot, clock: Clock) {
        for position in 0..self.state.list::<SparseRecord>(slot).len() {
            let SparseRecord::Running(running) = self.state.list(slot)[position] else { continue };
            let ability = &self.rules.abilities[running.ability];
            if ability.active_clock == clock {
                let ends = one_tick_closer(running.ends);
                *self.state.entry_mut(slot, position) = SparseRecord::Running(Running { ends, ..running });
                for offset in running.layout(ability).steps {
                    let due: &mut Nanos = self.state.item_mut(running.cells.start() + offset as u32);
                    *due = one_tick_closer(*due);
                }
            }
        }
    }

    /// Runs what the tick has made due, in the order of the times and then of the uses' ages.
    pub(crate) fn run_ticked_abilities(&mut self, slot: Slot, clock: Clock) {
        let abilities = &self.rules.abilities;
        while self.state.flag(slot, Flags::RUNNING) {
            let ticked = self
                .state
                .running_abilities(slot)
                .filter(|running| abilities[running.ability].active_clock == clock);
            let next = ticked
                .map(|running| {
                    (running.due(&abilities[running.ability], self.state).0, running.serial, running.ability)
                })
                .min();
            let Some((_, _, ability)) = next.filter(|&(due, ..)| due <= TICK_NOW) else { return };
            self.finish_ability(slot, ability);
            self.finish_command();
        }
    }
}
