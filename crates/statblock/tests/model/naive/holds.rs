//! Taking and releasing holds.

use std::rc::Rc;

use super::commands::{Custom, Given};
use super::rules::{Application, Holdable};
use super::scope::Context;
use super::sheet::Sheet;
use super::state::{Gifts, Held, Hold, Serial};
use super::tree::Name;
use super::{Model, Outcome};
use crate::fact::values;

impl Gifts {
    fn gives_any(&self, what: Held) -> bool {
        matches!(what, Held::Kit(_)) || self.tags.len() + self.abilities.len() + self.modifiers.len() > 0
    }
}

impl<'r> Model<'r> {
    pub fn add_hold(&mut self, target: Serial, what: Held, source: Option<Serial>, gifts: Gifts) -> Serial {
        let id = self.state.next_serial();
        if gifts.gives_any(what) {
            self.touch(target);
        }
        self.state.body_mut(target).holds.push(Hold { id, what, source, gifts: Rc::new(gifts) });
        id
    }

    pub fn take_hold(
        &mut self,
        target: Serial,
        what: Held,
        holdable: &'r Holdable,
        given: &Given,
    ) -> Outcome<Serial> {
        let hold = self.add_listed_hold(target, what, holdable, given);
        self.hold_all(target, hold, what, &holdable.effects, given).map(|()| hold)
    }

    pub fn add_listed_hold(
        &mut self,
        target: Serial,
        what: Held,
        holdable: &Holdable,
        given: &Given,
    ) -> Serial {
        let abilities =
            holdable.abilities.iter().map(|grant| (grant.ability, grant.params.clone())).collect();
        let gifts = Gifts { tags: holdable.grants.clone(), abilities, modifiers: Vec::new() };
        self.add_hold(target, what, given.source, gifts)
    }

    pub fn hold_all(
        &mut self,
        target: Serial,
        hold: Serial,
        what: Held,
        effects: &[Application],
        given: &Given,
    ) -> Outcome {
        let kind = match what {
            Held::Item(_) => "item",
            Held::Area(_) => "area",
            Held::Surface(_) => "surface",
            _ => "world",
        };
        for application in effects {
            if let Held::CrossAffect(_) = what {
                // It is taken in the middle of settling, where the stacks of its earlier effects show already.
                let tags = self.before[&target].tags.clone();
                self.before.insert(target, Rc::new(Sheet { tags, ..self.sheet(target) }));
            }
            let held = self.hold_listed(hold, application, given, &given.context(target, kind));
            match what {
                Held::CrossAffect(_) | Held::Innate if held.is_err() => {
                    self.raise("formula_failed", target, values![])
                }
                _ => held?,
            }
        }
        Ok(())
    }

    pub fn take_custom(&mut self, target: Serial, custom: &Custom, whole: &Given) -> Outcome<Serial> {
        let hold = self.add_hold(target, Held::Custom, whole.source, custom.gifts.clone());
        for (effect, own) in &custom.effects {
            let given = Given {
                source: own.source.or(whole.source),
                magnitude: own.magnitude.or(whole.magnitude),
                params: [whole.params.clone(), own.params.clone()].concat(),
                has_scene: own.has_scene || whole.has_scene,
                ..own.clone()
            };
            self.hold_effect(hold, effect, &given, &given.context(target, custom.kind))?;
        }
        Ok(hold)
    }

    /// Holds an effect that the rules list. What the host gives replaces what is written there.
    pub fn hold_listed(
        &mut self,
        hold: Serial,
        listed: &Application,
        host: &Given,
        cause: &Context<'r>,
    ) -> Outcome {
        let mut given = self.given_by(listed, host.magnitude, cause)?;
        given.params.extend(&host.params);
        self.hold_effect(hold, listed.effect, &given, cause)
    }

    pub fn hold_effect(&mut self, hold: Serial, name: Name, given: &Given, cause: &Context<'r>) -> Outcome {
        let (effect, target) = (&self.rules.effects[name], cause.target);
        let mut context = self.context_for(effect, target, given, cause);
        context.stacks = effect.within_limit(context.stacks);
        if !self.holds_true(&effect.condition, &context)? {
            self.saw("hold without its effect");
            return Ok(());
        }
        let mut instance = self.draft(context, given)?;
        let context = Context { instance: Some(instance.id), ..instance.context.clone() };
        self.resolve(&mut instance)?;
        instance.hold = Some(hold);
        // Nobody could be refused on behalf of these two, so their `on_apply` is a transaction of its own.
        let mut holds = self.state.body(target).holds.iter();
        let waits = holds.any(|it| it.id == hold && matches!(it.what, Held::CrossAffect(_) | Held::Innate));
        let starts = !waits && matches!(self.why_asleep(&instance), None | Some("suspended"));
        instance.unannounced = !starts;
        self.touch(target);
        self.state.body_mut(target).instances.push(instance);
        let immunities = self.before[&target].immunities(&effect.identity);
        if !immunities.is_empty() {
            self.saw("held while immune");
            self.block(&context, &immunities);
        } else if starts {
            self.announce(&context, self.before[&target].kit, None);
            self.act(&effect.on_apply, &context)?;
        }
        Ok(())
    }

    pub fn release(&mut self, target: Serial, hold: Serial) {
        let body = self.state.body_mut(target);
        let Hold { what, gifts, .. } =
            body.holds.remove(body.holds.iter().position(|held| held.id == hold).unwrap());
        body.kit = body.kit.filter(|_| !matches!(what, Held::Kit(_)));
        let ended: Vec<_> =
            body.instances.iter().filter(|it| it.hold == Some(hold)).map(|it| it.id).collect();
        if gifts.gives_any(what) {
            self.touch(target);
        }
        ended.into_iter().for_each(|id| self.end_instance(id, "released"));
        self.give_pools(target);
    }

    /// Says whether there was one.
    pub fn release_newest(&mut self, target: Serial, wanted: impl Fn(Held) -> bool) -> bool {
        let newest =
            self.state.body(target).holds.iter().rev().find(|hold| wanted(hold.what)).map(|hold| hold.id);
        newest.inspect(|&hold| self.release(target, hold)).is_some()
    }
}
