//! Damage and healing, as far as the pools.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::rc::Rc;

use super::commands::Hit;
use super::formula::{Formula, at_most, greater, lesser, same};
use super::hooks::{Blocked, Passage};
use super::parts::{Part, join};
use super::pools::Change;
use super::reactions::Occasion;
use super::scope::{Context, Happening, finite};
use super::state::Serial;
use super::tree::Name;
use super::{Model, Outcome};
use crate::fact::{Value, values};

impl Happening {
    pub fn result(&self) -> Vec<Value<'static>> {
        values![self.requested, self.after_mitigation, self.absorbed, self.dealt, self.overkill]
    }
}

/// A hit or a heal on its way.
#[derive(Clone)]
pub struct Blow<'r> {
    pub heals: bool,
    pub parts: Vec<Part>,
    /// The tags of the action and of what is behind it, without those of damage types.
    pub tags: Vec<Name>,
    pub event: Happening,
    pub cause: Context<'r>,
}

impl<'r> Blow<'r> {
    fn sum(&self) -> f64 {
        self.parts.iter().map(|part| part.amount).sum()
    }

    /// The type that events name, which a hit of several parts lacks.
    fn damage_type(&self) -> Option<Name> {
        self.parts[0].damage_type.filter(|_| self.parts.len() == 1)
    }

    /// The hit's own tags, with those of these parts' types.
    fn tags_with(&self, parts: &[Part]) -> Vec<Name> {
        let types = parts.iter().filter(|_| !self.heals).map(Part::tag);
        types.chain(self.tags.iter().copied()).collect()
    }

    /// What a formula of the funnel sees of one part.
    pub fn context_of(&self, part: &Part) -> Context<'r> {
        let event = Happening { tags: self.tags_with(std::slice::from_ref(part)), ..self.event.clone() };
        Context { event: Some(Rc::new(event)), amount: part.amount, ..self.cause.clone() }
    }

    fn set_parts(&mut self, parts: Vec<Part>) {
        self.event.tags = self.tags_with(&parts);
        self.parts = parts;
    }
}

impl<'r> Model<'r> {
    /// Takes a hit as far as the pools, and gives the number of its change there.
    pub fn hit(&mut self, heals: bool, hit: &Hit, cause: &Context<'r>) -> Outcome<usize> {
        if self.state.body(cause.target).dead {
            return Err("dead");
        }
        let mut tags = hit.tags.clone();
        tags.extend(cause.effect.iter().flat_map(|effect| &effect.identity));
        tags.extend(cause.ability.iter().filter(|_| !cause.is_later).flat_map(|ability| &ability.tags));
        let requested = hit.parts.iter().map(|part| part.1).sum();
        let event = Happening {
            serial: self.state.next_serial(),
            requested,
            magnitude: requested,
            params: hit.params.clone(),
            scene: cause.scene,
            ..Happening::default()
        };
        let mut blow = Blow { heals, parts: Vec::new(), tags, event, cause: cause.clone() };
        blow.set_parts(join(hit.parts.iter().map(|&(damage_type, amount)| Part::new(damage_type, amount))));
        self.saw_if(hit.raw, "raw");
        self.saw_if(blow.parts.len() > 1, "several parts");
        let outcome = if heals { self.heal(&mut blow, hit.raw) } else { self.damage(&mut blow, hit.raw) };
        self.pending.damage.extend((!heals).then(|| (cause.target, Rc::new(blow.event.clone()))));
        outcome
            .map(|()| self.queue(cause.target, self.rules.health, Change::Hit(Box::new(blow)), cause.source))
    }

    fn heal(&mut self, blow: &mut Blow<'r>, is_raw: bool) -> Outcome {
        let rules = self.rules;
        self.check_pool(blow.cause.target, rules.health)?;
        if !is_raw {
            self.modify_parts(blow, "source", "healing")?;
        }
        blow.event.after_outgoing = blow.sum();
        self.apply_formula(blow, |_| rules.healing.as_ref())?;
        self.modify_parts(blow, "target", "healing_taken")?;
        self.meet_hooks(blow, "healing")?;
        blow.event.after_mitigation = blow.sum();
        Ok(())
    }

    fn damage(&mut self, blow: &mut Blow<'r>, is_raw: bool) -> Outcome {
        let rules = self.rules;
        let kind = |part: &Part| part.damage_type.map(|name| &rules.damage_types[name]);
        if !is_raw {
            let converted = self.convert(blow)?;
            blow.set_parts(converted);
        }
        self.drop_parts_that_cannot_land(blow)?;
        if !is_raw {
            self.modify_parts(blow, "source", "damage")?;
            blow.set_parts(join(blow.parts.clone()));
            self.apply_formula(blow, |part| {
                kind(part).and_then(|it| it.outgoing.as_ref()).or(rules.outgoing.as_ref())
            })?;
            self.meet_hooks(blow, "dealing")?;
        }
        blow.event.after_outgoing = blow.sum();
        self.meet_hooks(blow, "incoming")?;
        self.apply_formula(blow, |part| kind(part)?.mitigation.as_ref())?;
        self.modify_parts(blow, "target", "damage_taken")?;
        self.meet_hooks(blow, "mitigated")?;
        blow.event.after_mitigation = blow.sum();
        for part in blow.parts.iter_mut().filter(|part| kind(part).is_none_or(|kind| kind.shields)) {
            part.amount = self.absorb(blow.cause.target, part.damage_type, part.amount);
        }
        blow.event.absorbed = blow.event.after_mitigation - blow.sum();
        self.meet_hooks(blow, "unshielded")
    }

    /// Leaves out the parts that the victim is immune to or has no pool for, and refuses a hit that has no other.
    fn drop_parts_that_cannot_land(&mut self, blow: &mut Blow<'r>) -> Outcome {
        let victim = self.before[&blow.cause.target].clone();
        let (mut parts, immune): (Vec<_>, Vec<_>) =
            blow.parts.iter().cloned().partition(|part| victim.immunities(&[part.tag()]).is_empty());
        if parts.is_empty() {
            let immunities = victim.immunities(&Vec::from_iter(immune.iter().map(Part::tag)));
            blow.set_parts(join(immune));
            return self.block_blow(blow, &immunities);
        }
        self.saw_if(!immune.is_empty(), "immune part");
        parts.retain(|part| part.layers(self.rules).iter().any(|layer| victim.pool(layer.0).is_some()));
        if parts.is_empty() {
            return Err("no_vital");
        }
        blow.set_parts(parts);
        Ok(())
    }

    fn block_blow(&mut self, blow: &Blow<'r>, immunities: &[Name]) -> Outcome {
        let (target, source) = (blow.cause.target, blow.cause.source);
        self.raise("cue_played", target, values!["Cue.Status.Blocked", source, 0.0]);
        if blow.heals {
            self.raise("healing_blocked", target, [values![source], blow.event.result()].concat());
            return Err("immune");
        }
        let values = [values![blow.damage_type(), source, Value::one_of(immunities)], blow.event.result()];
        self.raise("damage_blocked", target, values.concat());
        self.occur(Occasion {
            on: "damage_blocked",
            holder: target,
            other: source,
            event: Rc::new(blow.event.clone()),
        });
        Err("immune")
    }

    fn modify_parts(&self, blow: &mut Blow<'r>, party: Name, of: Name) -> Outcome {
        for index in 0..blow.parts.len() {
            let part = &blow.parts[index];
            let tags = [blow.tags_with(std::slice::from_ref(part)), part.former_tags.clone()].concat();
            blow.parts[index].amount =
                finite(self.modified(&self.read(&blow.cause, party), of, &tags, part.amount))?;
        }
        Ok(())
    }

    fn apply_formula(
        &self,
        blow: &mut Blow<'r>,
        formula_of: impl Fn(&Part) -> Option<&'r Formula>,
    ) -> Outcome {
        for index in 0..blow.parts.len() {
            if let Some(formula) = formula_of(&blow.parts[index]) {
                let amount = self.evaluate(formula, &blow.context_of(&blow.parts[index]))?;
                blow.parts[index].amount = greater(amount, 0.0);
            }
        }
        Ok(())
    }

    fn meet_hooks(&mut self, blow: &mut Blow<'r>, on: Name) -> Outcome {
        let (attacker, victim) = (blow.cause.source, Some(blow.cause.target));
        let (holder, other) = if on == "dealing" { (attacker, victim) } else { (victim, attacker) };
        let Happening { requested, ref tags, ref params, scene, .. } = blow.event;
        let event = Happening {
            requested,
            tags: tags.clone(),
            params: params.clone(),
            scene,
            ..Happening::default()
        };
        let mut amounts = Vec::from_iter(blow.parts.iter().map(|part| part.amount));
        if let Err(Blocked) =
            self.pass(&Passage { on, holder, other, event: Rc::new(event) }, &mut amounts)?
        {
            return self.block_blow(blow, &["Immune"]);
        }
        blow.parts.iter_mut().zip(amounts).for_each(|(part, amount)| part.amount = amount);
        Ok(())
    }

    /// Gives what the shields leave of the amount.
    fn absorb(&mut self, target: Serial, damage_type: Option<Name>, amount: f64) -> f64 {
        let body = self.body_so_far(target);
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
            self.touch(target);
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

    /// The pools have taken the hit.
    pub fn tell_of_hit(&mut self, blow: &Blow<'r>, event: &Rc<Happening>) {
        let Context { target, source, effect, ability, .. } = blow.cause;
        let (on, dealt) = if blow.heals { ("healed", "dealt_healing") } else { ("damaged", "dealt_damage") };
        let causes = values![blow.damage_type(), source, effect.map(|it| it.name), ability.map(|it| it.name)];
        self.raise(on, target, [causes, event.result()].concat());
        self.occur(Occasion { on, holder: target, other: source, event: event.clone() });
        if let Some(holder) = source {
            self.occur(Occasion { on: dealt, holder, other: Some(target), event: event.clone() });
        }
    }
}
