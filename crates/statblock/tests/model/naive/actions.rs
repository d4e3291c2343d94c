//! Lists of actions.

use std::rc::Rc;

use super::commands::{Given, Hit};
use super::formula::{Formula, greater, lesser};
use super::pools::Change;
use super::reactions::{Occasion, Reaction};
use super::rules::{Action, Application, Params, Whom};
use super::scope::{Context, Happening, NOBODY};
use super::state::{Instance, Serial};
use super::tree::Name;
use super::{Model, Outcome};
use crate::fact::values;

impl<'r> Model<'r> {
    pub fn act(&mut self, actions: &'r [Action], context: &Context<'r>) -> Outcome {
        self.act_on(actions, context, &[context.target])
    }

    pub fn act_on(&mut self, actions: &'r [Action], context: &Context<'r>, targets: &[Serial]) -> Outcome {
        for action in actions {
            let (targets, is_one_of_several) = match action.to {
                Whom::Party("target") => (targets.to_vec(), targets.len() > 1),
                Whom::Holders(_) => (self.named_by(action.to, context), true),
                _ => (vec![targets[0]], false),
            };
            for target in targets {
                let live = action.live.unwrap_or(context.live);
                let context = Context { target, live, ..context.clone() };
                match self.perform(action, &context, is_one_of_several) {
                    Err(failure @ ("calculation_failed" | "limit_reached")) => return Err(failure),
                    Err(_) => self.saw("refused action"),
                    Ok(()) => {}
                }
            }
        }
        Ok(())
    }

    fn perform(&mut self, action: &'r Action, context: &Context<'r>, is_one_of_several: bool) -> Outcome {
        let (to, how) = match action.to {
            Whom::Party(party) => (context.party(party), party),
            Whom::Holders(_) => (Some(context.target), "holders"),
            Whom::SourceOf(_) => (self.named_by(action.to, context).pop(), "source_of"),
        };
        let to = to.unwrap_or(NOBODY);
        // A `then` goes on without its target, as long as the source is there.
        let parties = [Some(to), context.source.filter(|_| action.verb == "then" && how != "source_of")];
        let Some(owner) = parties.into_iter().flatten().find(|&id| self.state.find(id).is_some()) else {
            return Ok(());
        };
        if !self.holds_true(&action.condition, context)? || !self.is_lucky(&action.chance, context)? {
            return Ok(());
        }
        self.saw(action.verb);
        self.saw(how);
        let cause = Context { target: to, ..self.on_behalf_of(action.from, context) };
        let reaches = self.reach_of(action.by, context);
        if let Some(application) = &action.application {
            let given =
                Given { calculation: action.calculation, ..self.given_by(application, None, context)? };
            return self.nested(|model| model.apply(application.effect, to, &given, &cause)).map(drop);
        }
        match action.verb {
            "vital" => self.check_pool(to, action.subject)?,
            "damage" | "heal" if self.state.body(to).dead => return Err("dead"),
            _ => {}
        }
        let amount = self.optional(&action.amount, context)?;
        let amount = amount.map(|amount| self.calculate(action.calculation, amount, context)).transpose()?;
        let (subject, number) = (action.subject, amount.unwrap_or(0.0));
        match action.verb {
            "damage" | "heal" => {
                let mut parts =
                    Vec::from_iter(amount.map(|amount| (action.damage_type, greater(amount, 0.0))));
                for (damage_type, formula) in &action.parts {
                    let amount =
                        self.calculate(action.calculation, self.evaluate(formula, context)?, context)?;
                    parts.push((Some(damage_type), greater(amount, 0.0)));
                }
                let params = self.params(&action.params, context)?;
                let hit = Hit { parts, source: None, tags: action.tags.clone(), params, raw: action.raw };
                self.hit(action.verb == "heal", &hit, &cause)?;
            }
            "vital" => {
                let change = match action.change {
                    "add" => Change::Add(number),
                    "set" => Change::Set(number),
                    _ => Change::Multiply(number),
                };
                self.queue_change(to, subject, change, context.source)?;
            }
            "base" => self.change_base(to, subject, action.change, number),
            "remove" => self.remove_stacks(to, subject, amount.map(whole), reaches)?,
            "cleanse" => {
                self.cleanse(to, subject, amount.map(|count| whole(count).max(0) as u32), reaches);
            }
            "cooldown" => self.move_cooldown(to, subject, number),
            "tag" => self.tag(to, subject),
            "untag" => drop(self.untag(to, subject)),
            "emit" => self.emit(to, subject, cause.source, number),
            "then" => {
                let context = Context { target: to, ..context.clone() };
                self.follow_up(Reaction::Then { owner, actions: &action.then, context, is_one_of_several });
            }
            "stacks" => {
                if let Some(instance) = context.instance.and_then(|id| self.state.instance(id)) {
                    self.recount(instance.id, i64::from(instance.context.stacks) + whole(number), "spent")?;
                }
            }
            verb => panic!("no verb {verb}"),
        }
        Ok(())
    }

    fn params(&self, formulas: &[(Name, Formula)], context: &Context<'r>) -> Outcome<Params> {
        formulas.iter().map(|(name, formula)| Ok((*name, self.evaluate(formula, context)?))).collect()
    }

    pub fn given_by(
        &self,
        written: &Application,
        magnitude: Option<f64>,
        context: &Context<'r>,
    ) -> Outcome<Given> {
        Ok(Given {
            magnitude: if magnitude.is_some() {
                magnitude
            } else {
                self.optional(&written.magnitude, context)?
            },
            duration: written.duration.as_ref().map(|_| self.span(&written.duration, context)).transpose()?,
            stacks: self.whole(&written.stacks, context)?,
            params: self.params(&written.params, context)?,
            ..Given::default()
        })
    }

    fn change_base(&mut self, target: Serial, name: Name, change: Name, number: f64) {
        self.touch(target);
        let difference = self.state.body_mut(target).permanent.remove(name).unwrap_or(0.0);
        let (attribute, of_the_rules) =
            (&self.rules.attributes[name], self.sheet(target).answer("base", name));
        let base = of_the_rules + difference;
        let mut wanted = match change {
            "add" => base + number,
            "set" => number,
            _ => base * number,
        };
        let bound = |formula: &Formula| formula.value(self.rules, &*self.before[&target]);
        wanted = attribute.min.as_ref().map_or(wanted, |min| greater(wanted, bound(min)));
        wanted = attribute.max.as_ref().map_or(wanted, |max| lesser(wanted, bound(max)));
        self.state.body_mut(target).permanent.insert(name, wanted - of_the_rules);
    }

    fn remove_stacks(
        &mut self,
        target: Serial,
        effect: Name,
        stacks: Option<i64>,
        reaches: impl Fn(&Instance) -> bool,
    ) -> Outcome {
        let mut wanted = stacks.unwrap_or(i64::MAX);
        for instance in self.applied_instances(target, |it| it.effect.name == effect && reaches(it)) {
            let had = i64::from(instance.context.stacks);
            if wanted > 0 {
                self.recount(instance.id, had - wanted, "removed")?;
            }
            wanted -= had;
        }
        Ok(())
    }

    pub fn tag(&mut self, target: Serial, tag: Name) {
        self.touch(target);
        self.state.body_mut(target).loose_tags.push(tag);
    }

    pub fn untag(&mut self, target: Serial, tag: Name) -> bool {
        let tags = &mut self.state.body_mut(target).loose_tags;
        let taken = tags.iter().position(|held| *held == tag).map(|index| tags.remove(index));
        taken.inspect(|_| self.touch(target)).is_some()
    }

    pub fn emit(&mut self, target: Serial, tag: Name, other: Option<Serial>, magnitude: f64) {
        self.raise("emitted", target, values![tag, other, magnitude]);
        let event = Rc::new(Happening {
            serial: self.state.next_serial(),
            magnitude,
            tags: vec![tag],
            ..Happening::default()
        });
        self.occur(Occasion { on: tag, holder: target, other, event });
    }
}

fn whole(number: f64) -> i64 {
    super::formula::round(number) as i64
}
