//! Damage and healing.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::rc::Rc;

use super::commands::Hit;
use super::formula::{at_most, greater, lesser, same};
use super::pools::Change;
use super::reactions::Occasion;
use super::scope::{Context, Happening};
use super::state::Serial;
use super::tree::Name;
use super::{Model, Outcome};
use crate::fact::{Value, values};

impl Happening {
    pub fn result(&self) -> Vec<Value<'static>> {
        values![self.requested, self.after_mitigation, self.absorbed, self.dealt, self.overkill]
    }
}

impl<'r> Model<'r> {
    /// Takes a hit as far as the pool, and gives the number of its change there.
    pub fn hit(&mut self, heals: bool, hit: &Hit, cause: &Context<'r>) -> Outcome<usize> {
        let (rules, target) = (self.rules, cause.target);
        let kind = hit.damage_type.map(|name| &rules.damage_types[name]);
        let vital = kind.and_then(|kind| kind.vital).unwrap_or(rules.health);
        if self.state.body(target).dead {
            return Err("dead");
        }
        let own_tag = (!heals).then(|| kind.map_or("Damage", |kind| kind.tag));
        let mut event =
            Happening { requested: hit.amount, params: hit.params.clone(), ..Happening::default() };
        (event.serial, event.magnitude, event.scene) = (self.state.next_serial(), hit.amount, cause.scene);
        event.tags.extend(own_tag.iter().chain(&hit.tags));
        event.tags.extend(cause.effect.iter().flat_map(|effect| &effect.identity));
        event.tags.extend(cause.ability.iter().flat_map(|ability| &ability.tags));
        self.pending.damage.extend((!heals).then(|| (target, Rc::new(event.clone()))));
        let immunities = self.before[&target].immunities(own_tag.as_slice());
        if !immunities.is_empty() {
            let values = [values![hit.damage_type, cause.source, Value::one_of(&immunities)], event.result()];
            self.raise("damage_blocked", target, values.concat());
            self.raise("cue_played", target, values!["Cue.Status.Blocked", cause.source, 0.0]);
            self.occur(Occasion {
                on: "damage_blocked",
                holder: target,
                other: cause.source,
                event: Rc::new(event),
            });
            return Err("immune");
        }
        self.check_pool(target, vital)?;
        let outgoing = kind.and_then(|kind| kind.outgoing.as_ref()).or(rules.outgoing.as_ref());
        let mitigation = kind.and_then(|kind| kind.mitigation.as_ref());
        let context = Context { event: Some(Rc::new(event.clone())), ..cause.clone() };
        let mut amount = hit.amount;
        for formula in
            if heals { [rules.healing.as_ref(), None] } else { [outgoing, mitigation] }.iter().flatten()
        {
            amount = greater(self.evaluate_on(amount, formula, &context)?, 0.0);
        }
        event.after_mitigation = amount;
        if !heals && kind.is_none_or(|kind| kind.shields) {
            amount = self.absorb(target, hit.damage_type, amount);
            event.absorbed = event.after_mitigation - amount;
        }
        let change = Change::Hit {
            heals,
            amount,
            damage_type: hit.damage_type,
            event,
            cause: Box::new(cause.clone()),
        };
        self.queue_change(target, vital, change, cause.source)
    }

    /// Gives what the shields leave of the amount.
    fn absorb(&mut self, target: Serial, damage_type: Option<Name>, amount: f64) -> f64 {
        // Shields from earlier in this transaction count too.
        let mut body = self.state.body(target).clone();
        body.instances.iter_mut().for_each(|it| it.asleep = self.why_asleep(it));
        let shields = body.counting().filter(|it| {
            let types = &it.effect.absorbs_types;
            it.effect.absorb.is_some()
                && (types.is_empty() || damage_type.is_some_and(|name| types.contains(&name)))
        });
        let mut rest = amount;
        for (_, id) in shields.map(|it| (Reverse(it.effect.absorb_priority), it.id)).collect::<BTreeSet<_>>()
        {
            if rest == 0.0 {
                break;
            }
            let instance = self.state.instance_mut(id);
            let (taken, is_spent) = (lesser(rest, instance.shield), at_most(instance.shield, rest));
            instance.shield = if is_spent { 0.0 } else { instance.shield - taken };
            rest = if same(rest, taken) { 0.0 } else { rest - taken };
            match instance.hold {
                None if is_spent => self.end_instance(id, "spent"),
                Some(_) if is_spent => self.saw("held shield spent"),
                _ => self.saw("shield"),
            }
        }
        rest
    }

    /// The pool has taken the hit.
    pub fn tell_of_hit(
        &mut self,
        heals: bool,
        damage_type: Option<Name>,
        event: &Rc<Happening>,
        cause: &Context<'r>,
    ) {
        let (target, source) = (cause.target, cause.source);
        let (effect, ability) = (cause.effect.map(|it| it.name), cause.ability.map(|it| it.name));
        let on = if heals { "healed" } else { "damaged" };
        self.raise(on, target, [values![damage_type, source, effect, ability], event.result()].concat());
        self.occur(Occasion { on, holder: target, other: source, event: event.clone() });
        if let Some(holder) = source.filter(|_| !heals) {
            self.occur(Occasion { on: "dealt_damage", holder, other: Some(target), event: event.clone() });
        }
    }
}
