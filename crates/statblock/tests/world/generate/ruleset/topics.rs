//! Groups of keys that a ruleset uses or leaves out as a whole.
//!
//! The library takes shorter paths for rules that lack a feature, so games without each group matter too.

use super::{Rng, Style, Writer};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Topic {
    /// Questions and actions by source, `from`, `shares_kills` and `max_holders`.
    Ownership,
    /// Modifiers with `of`.
    ScopedModifiers,
    Hooks,
    /// Parts, conversions, layered pools and `raw`.
    Hits,
    /// The triggers on healing and applying, `for`, `chain = "once"`, and named values of triggers and hooks.
    Reactions,
    /// `on_remove`, and whatever moves a running timer or a shield.
    Timers,
    /// Targets, payment, timelines and the `activate` action.
    Casts,
    /// Named values that last, vars, stepped fractions, moving bands and `toward`.
    Memory,
    /// Questions that make a snapshot keep who applied what.
    KeptLinks,
    /// Ranks, templates, tooltips, translations and an item's own modifiers.
    Ranks,
}

const MODELLED: [Topic; 5] =
    [Topic::Ownership, Topic::ScopedModifiers, Topic::Hooks, Topic::Hits, Topic::Reactions];
const UNMODELLED: [Topic; 5] = [Topic::Timers, Topic::Casts, Topic::Memory, Topic::KeptLinks, Topic::Ranks];

impl Topic {
    pub(super) fn draw(style: Style, rng: &mut Rng) -> Vec<Self> {
        let mut topics = match style {
            Style::Wild => [&MODELLED[..], &UNMODELLED].concat(),
            Style::Modelled => MODELLED.to_vec(),
            Style::Passive => vec![Self::ScopedModifiers],
        };
        let chance = rng.pick(&[0, 40, 70, 70, 100, 100]);
        topics.retain(|_| rng.percent(chance));
        topics
    }
}

impl Writer {
    pub(super) fn has(&self, topic: Topic) -> bool {
        self.topics.contains(&topic)
    }

    /// A chance that is 0 in rules without the topic.
    pub(super) fn with(&self, topic: Topic, chance: usize) -> usize {
        if self.has(topic) { chance } else { 0 }
    }

    /// Draws against that chance.
    pub(super) fn uses(&mut self, topic: Topic, chance: usize) -> bool {
        self.rng.percent(self.with(topic, chance))
    }
}
