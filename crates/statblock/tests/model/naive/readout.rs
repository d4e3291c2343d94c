//! The model's state, as the facts that a host can read from a world.

use super::Model;
use super::state::{Held, Serial, seconds};
use crate::fact::{Fact, Value, values};

impl Model<'_> {
    /// In the order of `Real::readout`.
    pub fn readout(&mut self) -> Vec<Fact<'static>> {
        self.before = self.sheets();
        let mut facts = Vec::new();
        for id in self.state.ids() {
            self.read_entity(id, &mut |kind, values| {
                facts.push(Fact { time: self.state.now, kind, entity: id, values })
            });
        }
        facts
    }

    fn read_entity(&self, id: Serial, note: &mut dyn FnMut(&'static str, Vec<Value<'static>>)) {
        let (body, sheet) = (self.state.body(id), &self.before[&id]);
        note("entity", values![body.kit, body.dead, seconds(body.pace)]);
        let mut instances: Vec<_> = body.instances.iter().collect();
        instances.sort_by_key(|instance| instance.effect.name);
        for it in instances {
            let (context, inactive) = (&it.context, it.asleep.or((!body.counts(it)).then_some("weaker")));
            inactive.inspect(|reason| self.saw(reason));
            let mut values =
                values![it.effect.name, Value::Handle(it.id), inactive, context.source, context.source_kind];
            values.extend(values![context.magnitude, f64::from(context.stacks), it.left, it.shield]);
            values.extend(context.params.iter().map(|param| Value::from(param.1)));
            note("instance", values);
        }
        for hold in &body.holds {
            let name = match hold.what {
                Held::Innate => continue,
                Held::Custom => "Loot",
                Held::Kit(name) | Held::Item(name) | Held::Area(name) | Held::Surface(name) => name,
                Held::Effect(name) | Held::CrossAffect(name) | Held::Ability(name, _) => name,
            };
            note("hold", values![name, Value::Handle(hold.id), hold.source]);
        }
        let (mut tags, mut cues) = (sheet.tags.clone(), Vec::from_iter(sheet.cues.iter().map(|cue| cue.0)));
        tags.sort_unstable();
        cues.sort_unstable();
        cues.dedup();
        note("tags", tags.into_iter().map(Value::from).collect());
        note("cues", cues.into_iter().map(Value::from).collect());
        for &(name, value, base) in &sheet.attributes {
            note("attribute", values![name, value, base]);
        }
        for &(name, value, max) in &sheet.pools {
            note("vital", values![name, value, max]);
        }
        for ability in self.rules.abilities.values() {
            let checked = self.check(id, ability, &[id]);
            let score = checked.as_ref().map_or(0.0, |(context, _)| self.score(context));
            let wait = body.cooldowns.get(ability.cooldown_group).map_or(0, |cooldown| cooldown.left);
            let running = body.running.iter().find(|it| it.ability.name == ability.name);
            let running = running.map(|it| it.left.unwrap_or(i64::MAX));
            note(
                "ability",
                values![
                    ability.name,
                    checked.err(),
                    score,
                    f64::from(self.charges(id, ability)),
                    wait,
                    running
                ],
            );
        }
    }
}
