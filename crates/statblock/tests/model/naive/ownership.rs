//! Who applied what: the parties that instances lead to, shared kills and `max_holders`.

use std::collections::BTreeMap;

use super::Model;
use super::rules::{Effect, Rules, Whom};
use super::scope::Context;
use super::sheet::{Line, Sheet};
use super::state::{Instance, Serial};
use super::tree::Name;

impl Sheet {
    fn in_force<'a>(&'a self, rules: &'a Rules, text: Name) -> impl Iterator<Item = &'a Line> {
        self.instances.iter().filter(move |line| line.counts && line.matches(rules, text))
    }

    pub fn count_effects(&self, rules: &Rules, text: Name) -> f64 {
        self.in_force(rules, text).count() as f64
    }

    /// A sheet with nothing but the instances of one source.
    pub fn applied_by(&self, source: Serial) -> Self {
        let instances = self.instances.iter().filter(|line| line.source == Some(source)).cloned().collect();
        Self { instances, ..Self::default() }
    }
}

impl<'r> Model<'r> {
    /// The living that hold a matching instance of the actor's, in the order of the oldest that each holds.
    fn holders(&self, actor: Option<Serial>, text: Name) -> Vec<Serial> {
        let mut holders = BTreeMap::new();
        for &id in self.before.keys().filter(|_| actor.is_some_and(|id| self.before.contains_key(&id))) {
            let is_elsewhere = self.pending.taker.is_some_and(|taker| taker != id);
            let sheet = if is_elsewhere { self.sheet_so_far(id).into() } else { self.seen(id).unwrap() };
            let oldest = sheet.in_force(self.rules, text).find(|line| line.source == actor);
            holders.extend(oldest.filter(|_| !sheet.has("State.Dead")).map(|line| (line.id, id)));
        }
        holders.into_values().collect()
    }

    pub fn count_holders(&self, context: &Context, party: Name, text: Name) -> f64 {
        self.holders(context.party(party), text).len() as f64
    }

    /// The entities that a value of `to`, `from` or `by` names, the despawned too.
    pub fn named_by(&self, whom: Whom, context: &Context) -> Vec<Serial> {
        match whom {
            Whom::Party(party) => Vec::from_iter(context.party(party)),
            Whom::Holders(text) => self.holders(context.source, text),
            Whom::SourceOf(text) => {
                let actor = context.source.and_then(|id| self.seen(id));
                let newest = actor.as_ref().and_then(|sheet| sheet.in_force(self.rules, text).last());
                Vec::from_iter(newest.and_then(|line| line.source))
            }
        }
    }

    /// The context of what an action does, once its own formulas have been worked out.
    pub fn on_behalf_of(&self, from: Whom, context: &Context<'r>) -> Context<'r> {
        if from == Whom::Party("source") {
            return context.clone();
        }
        self.saw("from");
        let source = self.named_by(from, context).pop().filter(|&id| self.state.find(id).is_some());
        Context { source, captured: None, is_hearsay: false, ..context.clone() }
    }

    /// Tells which instances an action with this `by` may touch.
    pub fn reach_of(&self, by: Option<Whom>, context: &Context) -> impl Fn(&Instance) -> bool + use<> {
        self.saw_if(by.is_some(), "by");
        let sources = match by {
            None => None,
            Some(Whom::Party("none")) => Some(vec![None]),
            Some(whom) => Some(self.named_by(whom, context).into_iter().map(Some).collect()),
        };
        move |instance| sources.as_ref().is_none_or(|sources| sources.contains(&instance.context.source))
    }

    /// The killer, and then each owner that the kill is shared with, nearest first, with how many links away it is.
    pub fn credited(&self, killer: Serial) -> Vec<(Serial, Serial)> {
        let mut credited = vec![(killer, 0)];
        let mut next = 0;
        while let Some(&(id, distance)) = credited.get(next) {
            let links = self.state.find(id).into_iter().flat_map(|body| body.counting());
            for owner in links.filter(|it| it.effect.shares_kills).filter_map(|it| it.context.source) {
                if credited.iter().all(|it| it.0 != owner) {
                    self.saw("shares_kills");
                    credited.push((owner, distance + 1));
                }
            }
            next += 1;
        }
        credited
    }

    /// Ends the source's instances on the entities past the effect's `max_holders`.
    pub fn limit_holders(&mut self, effect: &Effect, source: Option<Serial>) {
        let Some(most) =
            effect.max_holders.filter(|_| source.is_some_and(|id| self.state.find(id).is_some()))
        else {
            return;
        };
        let is_counted = |it: &Instance| it.effect.name == effect.name && it.context.source == source;
        let mut holders: Vec<_> =
            self.state.ids().into_iter().map(|id| self.applied_instances(id, is_counted)).collect();
        holders.retain(|instances| !instances.is_empty());
        holders.sort_by_key(|instances| instances.iter().map(|it| it.applied).max());
        for instance in holders[..holders.len().saturating_sub(most)].iter().flatten() {
            self.saw("max_holders");
            self.end_instance(instance.id, "replaced");
        }
    }
}
