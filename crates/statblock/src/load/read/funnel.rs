//! `[damage]` and `[healing]`.

use super::Reader;
use super::number::Wanted;
use crate::base::ids::{DamageTypeIx, Ix, VitalIx};
use crate::base::limits;
use crate::formula::{EventScope, Formula, Scope, Whose};
use crate::load::declare;
use crate::load::graph::{Graph, spell};
use crate::load::tree::Node;
use crate::rules::{Conversion, DamageType, Funnel};

impl<'a> Reader<'a> {
    pub(super) fn funnel(&mut self) -> Funnel {
        let damage = self.tree.at("damage");
        let mut funnel = Funnel {
            outgoing: self.funnel_step(damage.at("outgoing")),
            healing: self.funnel_step(self.tree.at("healing").at("formula")),
            params: self.params(damage),
            conversions: self.list(damage.at("conversions"), Self::conversion),
        };
        if !self.check_conversions(damage.at("conversions"), &funnel) {
            funnel.conversions.clear();
        }
        funnel
    }

    fn conversion(&mut self, node: &Node) -> Option<Conversion> {
        self.need_any(node, "conversion", &["share", "extra"]);
        let [from, to] =
            ["from", "to"].map(|key| self.find(node.at(key), &self.names.damage_types, "damage type"));
        let share = self.formula_or(node.at("share"), self.funnel_scope(), Wanted::NOT_NEGATIVE, 0.0);
        let extra = self.formula_or(node.at("extra"), self.funnel_scope(), Wanted::NOT_NEGATIVE, 0.0);
        Some(Conversion { from: from?, to: to?, share, extra })
    }

    /// Says whether the conversions are sound.
    fn check_conversions(&mut self, node: &Node, funnel: &Funnel) -> bool {
        let names = &self.names.damage_types;
        let mut graph = Graph::new(names.len());
        funnel
            .conversions
            .iter()
            .for_each(|conversion| graph.add(conversion.from.get(), [conversion.to.get()]));
        let splits_too_far = |kind| funnel.outcomes(kind, limits::HIT_PARTS).len() > limits::HIT_PARTS;
        let (message, help) = if funnel.conversions.len() > limits::CONVERSIONS {
            (
                format!("there are more than {} conversions", limits::CONVERSIONS),
                "join those of one pair of types",
            )
        } else if let Some(cycle) = graph.cycles(&graph.components()).first() {
            let path = spell(cycle.iter().map(|&kind| &names[DamageTypeIx::new(kind)]));
            (
                format!("conversions go round in a loop: {path}"),
                "put the types in an order, and convert only forwards",
            )
        } else if let Some(kind) = names.indices().find(|&kind| splits_too_far(kind)) {
            (
                format!("`{}` can be converted in more than {} ways", names[kind], limits::HIT_PARTS),
                "use fewer steps",
            )
        } else {
            return true;
        };
        self.report.error(node.key, message, help);
        false
    }

    pub(super) fn damage_type(&mut self, name: &str, funnel: &Funnel, health: Option<VitalIx>) -> DamageType {
        let node = self.tree.at("damage").at("types").at(name);
        let layers = self.layers(node);
        let vital = self.find(node.at("vital"), &self.names.vitals, "vital");
        DamageType {
            tag: self.names.tags.find(&declare::damage_tag(name)).unwrap_or_default(),
            outgoing: self.funnel_step(node.at("outgoing")).or_else(|| funnel.outgoing.clone()),
            mitigation: self.funnel_step(node.at("mitigation")),
            shields: node.at("shields").flag_or(true),
            vital: layers.first().map(|&(vital, _)| vital).or(vital).or(health),
            layers,
        }
    }

    fn layers(&mut self, damage_type: &Node) -> Vec<(VitalIx, f64)> {
        let list = damage_type.at("vitals");
        if damage_type.has("vitals") {
            self.choice(damage_type, "damage type", &["vital", "vitals"]);
        }
        if list.is_empty() || list.items().len() > limits::HIT_PARTS {
            self.report.error(
                list.key,
                format!("`vitals` lists from 1 to {} pools", limits::HIT_PARTS),
                "list each once",
            );
        }
        self.list(list, |reader, layer| {
            let factor = reader.constant(layer.at("factor"), Wanted::NOT_NEGATIVE).unwrap_or(1.0);
            Some((reader.find(layer.at("vital"), &reader.names.vitals, "vital")?, factor))
        })
    }

    fn funnel_step(&mut self, node: &Node) -> Option<Formula> {
        self.formula(node, self.funnel_scope(), Wanted::ANY)
    }

    fn funnel_scope(&self) -> Scope<'a> {
        Scope { input: Some("amount"), event: EventScope::Hit(self.hit_params), ..Scope::of(Whose::Parties) }
    }
}
