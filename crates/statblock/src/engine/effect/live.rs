//! Live capture: instances that keep reading their source and their holder.

use crate::base::error::Error;
use crate::base::ids::EffectIx;
use crate::engine::Engine;
use crate::rules::Listens;
use crate::state::{Among, InstanceFlag, InstanceKey, Slot, TouchIx};

impl Engine<'_> {
    /// Lets an instance's source find it. A holder needs no such link to its own instances.
    pub(crate) fn follow_source(&mut self, key: InstanceKey) {
        let Some(source) =
            self.state.find(self.state.instance(key.at).source).filter(|&source| source != key.slot)
        else {
            return;
        };
        // Links are not removed when an instance ends, but weeded out when their list is full.
        if self.state.is_full::<InstanceKey>(source) {
            self.with_followers(source, |engine, followers| {
                followers.retain(|follower| *follower != key);
                engine.state.replace(source, followers);
                engine.state.reserve::<InstanceKey>(source, followers.len(), key);
            });
        }
        self.state.push(source, key);
    }

    /// Lends `visit` a list of the instances elsewhere that are tied to this source, oldest first.
    pub(crate) fn with_followers(
        &mut self,
        slot: Slot,
        visit: impl FnOnce(&mut Self, &mut Vec<InstanceKey>),
    ) {
        let (source, mut followers) = (self.state.reference(slot), std::mem::take(&mut self.scratch.keys));
        let still_follows = |key: &&InstanceKey| {
            self.state.live_instance(**key).is_some_and(|instance| instance.source == source)
        };
        followers.clear();
        followers.extend(self.state.list::<InstanceKey>(slot).iter().filter(still_follows));
        followers.sort_unstable();
        followers.dedup();
        if followers.len() * 2 < self.state.list::<InstanceKey>(slot).len() {
            self.state.replace(slot, &followers);
        }
        visit(self, &mut followers);
        self.scratch.keys = followers;
    }

    #[inline(never)]
    pub(crate) fn tell_followers(&mut self, slot: Slot) {
        self.with_followers(slot, |engine, followers| {
            for follower in &*followers {
                if engine.book.effects[engine.state.instance(follower.at).effect].layout.follows {
                    let touch = engine.touch(follower.slot);
                    let touch = &mut engine.transaction.touches[touch];
                    touch.has_stale_live = !touch.is_cut_off;
                }
            }
        });
    }

    /// Stores a source as it is now, before it despawns.
    pub(crate) fn remember_source(&mut self, source: Slot, key: InstanceKey) {
        let effect = &self.book.effects[self.state.instance(key.at).effect];
        if effect.layout.last_seen != effect.layout.captures {
            for (position, &query) in effect.captures.iter().enumerate() {
                let answer = self.reader().kept_answer(Some(source), query);
                self.state.set_cell(key.at, effect.layout.last_seen + position, answer.to_bits());
            }
        }
    }

    /// Evaluates the entity's live magnitudes, live modifiers and `active_if` conditions again.
    #[inline(never)]
    pub(crate) fn follow_live(&mut self, touch: TouchIx) {
        let slot = self.transaction.touches[touch].slot;
        if !self.state.listens(slot, Listens::LIVE) {
            return;
        }
        let mut following = Among::new(self.book.rosters.listeners(Listens::LIVE));
        while let Some(effect) = following.next_effect(self.state, slot) {
            let definition = &self.book.effects[effect];
            if definition.active_if.is_some() {
                self.set_unmet(slot, effect, self.reader().is_unmet(slot, definition));
            }
            for position in self.state.positions(slot, effect).filter(|_| definition.layout.follows) {
                let (key, cells) = (self.state.key_at(slot, position), self.command.cells.end());
                let Some(was_failing) =
                    self.state.live_instance(key).map(|instance| instance.is(InstanceFlag::Failing))
                else {
                    continue;
                };
                let followed = self.follow(key);
                self.command.cells.0.truncate(cells as usize);
                if followed.is_err() != was_failing {
                    self.state.instance_mut(key.at).set(InstanceFlag::Failing, !was_failing);
                    followed.unwrap_or_else(|error| self.report_fault(slot, &error));
                }
            }
        }
    }

    fn set_unmet(&mut self, slot: Slot, effect: EffectIx, is_unmet: bool) {
        for position in self.state.positions(slot, effect) {
            let at = self.state.key_at(slot, position).at;
            if self.state.instance(at).is(InstanceFlag::Unmet) != is_unmet {
                self.touch_effect(slot, effect);
                self.state.instance_mut(at).set(InstanceFlag::Unmet, is_unmet);
            }
        }
    }

    /// A formula that fails keeps its last value, and the others go on.
    fn follow(&mut self, key: InstanceKey) -> Result<(), Error> {
        let instance = *self.state.instance(key.at);
        let (effect, mut frame) = (&self.book.effects[instance.effect], self.instance_frame(key));
        let mut result = Ok(());
        if effect.magnitude_follows() && !instance.is(InstanceFlag::GivenMagnitude) {
            let share = effect
                .layout
                .resistance
                .map_or(1.0, |offset| self.command.cells.number(frame.params, offset));
            let spot = frame.owner.key("magnitude");
            let magnitude = self.number(&effect.magnitude, &self.viewed(&frame, true), spot);
            match magnitude.and_then(|magnitude| spot.check(self.book, effect.resisted(magnitude, share))) {
                Ok(magnitude) if magnitude != instance.magnitude => {
                    self.touch_effect(key.slot, instance.effect);
                    self.state.instance_mut(key.at).magnitude = magnitude;
                    frame.magnitude = magnitude;
                }
                unchanged => result = unchanged.map(drop),
            }
        }
        for (index, modifier) in effect.modifiers.iter().enumerate() {
            let Some(offset) = effect.layout.modifiers[index].filter(|_| modifier.live) else { continue };
            match self.resolve_modifier(effect, index, &frame) {
                Ok(value) if value.to_bits() != self.state.cell(&instance, offset) => {
                    self.touch_effect(key.slot, instance.effect);
                    self.state.set_cell(key.at, offset, value.to_bits());
                }
                unchanged => result = result.and(unchanged.map(drop)),
            }
        }
        result
    }
}
