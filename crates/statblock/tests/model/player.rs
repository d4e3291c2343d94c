//! Picks steps from what the model shows. Most make sense; some are stale, foreign or invalid.

use std::collections::BTreeMap;

use crate::generate::Rng;
use crate::naive::rules::{Holdable, OPERATIONS};
use crate::naive::state::{Gifts, Held, Nanos, Serial};
use crate::naive::tree::Name;
use crate::naive::{Custom, Given, Hit, Model, Order};

const KINDS: [Name; 5] = ["world", "ability", "area", "surface", "item"];
const LOOSE_TAGS: [Name; 14] = [
    "Mark.A",
    "Mark.A",
    "Mark.B",
    "Mark.B",
    "Mark.C",
    "Mark.C.Deep",
    "Mark.D",
    "Mark.E",
    "Mark",
    "Immune.Kind.Bad",
    "Immune.Kind.Good",
    "Immune.Kind",
    "Immune.Damage.Fire",
    "Immune.Damage",
];

#[derive(Debug)]
pub enum Step {
    /// Several are a batch.
    Run(Vec<(Serial, Order)>),
    Advance(Nanos),
}

pub struct Player<'a, 'r> {
    pub rng: &'a mut Rng,
    pub model: &'a Model<'r>,
    /// The despawned too.
    pub entities: Vec<Serial>,
}

impl Player<'_, '_> {
    pub fn step(&mut self) -> Step {
        let count = self.model.state.bodies.len();
        if count < 2 || count < 4 && self.rng.percent(4) {
            let kit = self.rng.percent(85).then(|| self.any(&self.model.rules.kits));
            return Step::Run(vec![(
                0,
                Order::Spawn(
                    kit,
                    kit.map(|kit| self.given_for(&self.model.rules.kits[kit])).unwrap_or_default(),
                ),
            )]);
        }
        let order = match self.rng.below(100) {
            0..14 => return Step::Advance(self.span()),
            14..26 => return Step::Run((0..self.rng.between(2, 4)).map(|_| self.batchable()).collect()),
            26..28 => Order::Despawn,
            28..32 => Order::Tick("turn"),
            32..34 => Order::SetTimeScale(self.rng.pick(&[0.0, 0.5, 1.0, 1.0, 1.0 / 3.0, 2.0, 1.7])),
            34 => Order::SetCrossAffects(self.rng.percent(65)),
            _ => return Step::Run(vec![self.batchable()]),
        };
        Step::Run(vec![(self.entity(), order)])
    }

    fn batchable(&mut self) -> (Serial, Order) {
        let (rules, id) = (self.model.rules, self.living());
        if self.model.state.body(id).dead && self.rng.percent(50) {
            return (id, Order::Revive(self.rng.pick(&[0.3, 1.0])));
        }
        let (vital, amount) = (self.any(&rules.vitals), self.rng.pick(&[0.0, 0.1, 5.0, 12.5, 30.0, 90.0]));
        let order = match self.rng.below(100) {
            0..20 => {
                let effect = self.any(&rules.effects);
                Order::Apply(effect, self.given_to(effect))
            }
            20..32 => self.addition(),
            32..48 => self.ending(id),
            48..64 => self.activation(id),
            64..67 if !self.model.activations.is_empty() => {
                Order::ReportHit(self.rng.below(self.model.activations.len()))
            }
            67..69 => self.hold(Held::Kit, &rules.kits),
            69..72 => Order::Emit(
                self.rng.pick(&["Event.Ping", "Event.Ping.Loud", "Event.Pong"]),
                self.other(),
                amount,
            ),
            72..75 => Order::Modify(vital, amount * self.rng.pick(&[1.0, -1.0, -1.0])),
            75..78 => Order::Drain(vital, amount),
            78..80 => Order::Set(vital, amount),
            80 => Order::Fill(vital),
            81 => Order::Kill(self.other()),
            82 => Order::Revive(0.5),
            83 => {
                let mistakes = [
                    Order::ApplyForeign,
                    Order::Set(vital, f64::NAN),
                    Order::Drain(vital, -1.0),
                    Order::Revive(0.0),
                ];
                return (id, self.rng.pick(&mistakes));
            }
            84..88 => Order::Heal(Hit { parts: vec![(None, amount)], ..self.hit(amount) }),
            _ => Order::Damage(self.hit(amount)),
        };
        (if self.rng.percent(1) { self.rng.pick(&self.entities) } else { id }, order)
    }

    fn addition(&mut self) -> Order {
        let rules = self.model.rules;
        match self.rng.below(11) {
            0 | 1 => {
                let effect = self.lasting_effect();
                Order::Take(Held::Effect(effect), self.given_to(effect))
            }
            2 => {
                let custom = self.custom();
                let given = self.given(custom.effects.iter().map(|effect| effect.0));
                Order::HoldCustom(custom, given)
            }
            3 | 4 => self.hold(Held::Item, &rules.items),
            5 => self.hold(Held::Area, &rules.areas),
            6 | 7 => self.hold(Held::Surface, &rules.surfaces),
            _ => Order::Tag(self.rng.pick(&LOOSE_TAGS)),
        }
    }

    fn ending(&mut self, id: Serial) -> Order {
        let (rules, body) = (self.model.rules, self.model.state.body(id));
        let instance = self.rng.among(body.instances.iter().map(|instance| instance.id));
        let hold =
            self.rng.among(body.holds.iter().filter(|hold| hold.what != Held::Innate).map(|hold| hold.id));
        match (self.rng.below(16), instance, hold) {
            (0 | 1, Some(instance), _) => Order::Remove(instance),
            (2..8, _, Some(hold)) => Order::Release(hold),
            (8, ..) => Order::Cleanse(
                self.rng.pick(&["Kind", "Kind.Bad", "Status"]),
                self.rng.pick(&[None, Some(1)]),
            ),
            (9, ..) => Order::Unequip(self.any(&rules.items)),
            (10, ..) => Order::Leave(self.any(&rules.areas)),
            (11, ..) => Order::StepOff,
            (12, ..) => Order::Cancel(self.any(&rules.abilities)),
            _ => Order::Untag(self.rng.among(body.loose_tags.clone()).unwrap_or("Mark.A")),
        }
    }

    fn activation(&mut self, id: Serial) -> Order {
        let (abilities, body) = (&self.model.rules.abilities, self.model.state.body(id));
        let granted =
            self.rng.among(abilities.keys().copied().filter(|ability| body.grant(ability).is_some()));
        let ability = granted.filter(|_| self.rng.percent(95)).unwrap_or_else(|| self.any(abilities));
        let targets = (0..self.rng.pick(&[0, 1, 1, 2, 3])).map(|_| self.entity()).collect();
        Order::Activate(ability, targets, self.rng.percent(20))
    }

    /// Round spans make things fall due at one instant, and odd ones between nanoseconds.
    fn span(&mut self) -> Nanos {
        match self.rng.below(3) {
            0 => self.rng.below(2_000_000_000) as Nanos,
            _ => self.rng.pick(&[0, 250, 500, 500, 1000, 1000, 2000, 4000]) * 1_000_000,
        }
    }

    fn any<T>(&mut self, table: &BTreeMap<Name, T>) -> Name {
        self.rng.among(table.keys().copied()).unwrap()
    }

    fn lasting_effect(&mut self) -> Name {
        let effects = self.model.rules.effects.values();
        self.rng.among(effects.filter(|effect| effect.lasts).map(|effect| effect.name)).unwrap()
    }

    fn living(&mut self) -> Serial {
        self.rng.pick(&self.model.state.ids())
    }

    fn entity(&mut self) -> Serial {
        if self.rng.percent(1) { self.rng.pick(&self.entities) } else { self.living() }
    }

    fn other(&mut self) -> Option<Serial> {
        (!self.model.state.bodies.is_empty() && self.rng.percent(70)).then(|| self.entity())
    }

    fn hold(&mut self, kind: fn(Name) -> Held, table: &BTreeMap<Name, Holdable>) -> Order {
        let name = self.any(table);
        Order::Take(kind(name), self.given_for(&table[name]))
    }

    fn given_for(&mut self, holdable: &Holdable) -> Given {
        self.given(holdable.effects.iter().map(|listed| listed.effect))
    }

    fn given(&mut self, mut effects: impl Iterator<Item = Name>) -> Given {
        let has_rank = effects.any(|effect| !self.model.rules.effects[effect].params.is_empty());
        Given {
            source: self.other(),
            magnitude: self.rng.percent(30).then(|| self.rng.pick(&[0.3, 0.6, 1.0, 1.4, 2.2])),
            params: Vec::from_iter((has_rank && self.rng.percent(10)).then_some(("rank", 4.0))),
            has_scene: self.rng.percent(20),
            ..Given::default()
        }
    }

    fn given_to(&mut self, effect: Name) -> Given {
        let (effect, mut given) = (&self.model.rules.effects[effect], self.given([effect].into_iter()));
        if effect.lasts && self.rng.percent(20) {
            given.duration = Some(self.rng.percent(80).then(|| self.span() as f64 / 1e9));
        }
        given.stacks = self.rng.percent(15).then(|| self.rng.between(2, 3) as u32);
        given.source_kind = self.rng.percent(10).then(|| self.rng.pick(&KINDS));
        given
    }

    fn custom(&mut self) -> Custom {
        let rules = self.model.rules;
        let mut custom = Custom { kind: self.rng.pick(&KINDS), effects: Vec::new(), gifts: Gifts::default() };
        for _ in 0..self.rng.between(1, 4) {
            match self.rng.below(5) {
                0 => {
                    let effect = self.lasting_effect();
                    let source = self.rng.percent(50).then(|| self.living());
                    custom.effects.push((effect, Given { source, ..self.given_to(effect) }));
                }
                1 => custom.gifts.tags.push(self.rng.pick(&LOOSE_TAGS)),
                2 => custom.gifts.abilities.push((self.any(&rules.abilities), vec![("rank", 2.0)])),
                _ => {
                    let (operation, amount) =
                        (self.rng.pick(&OPERATIONS), self.rng.pick(&[0.0, 0.1, 0.7, 1.9]));
                    custom.gifts.modifiers.push((self.any(&rules.attributes), operation, amount));
                }
            }
        }
        custom
    }

    fn hit(&mut self, amount: f64) -> Hit {
        let is_special = self.rng.percent(20);
        let types = &self.model.rules.damage_types;
        let mut parts = vec![(self.rng.percent(75).then(|| self.any(types)), amount)];
        while parts[0].0.is_some() && self.rng.percent(20) {
            parts.push((Some(self.any(types)), self.rng.pick(&[0.0, 4.0, 25.0])));
        }
        Hit {
            parts,
            raw: self.rng.percent(10),
            source: self.other(),
            tags: Vec::from_iter(is_special.then(|| self.rng.pick(&["Skill.Melee", "Skill.Spell"]))),
            params: Vec::from_iter(is_special.then_some(("pierce", 3.0))),
        }
    }
}
