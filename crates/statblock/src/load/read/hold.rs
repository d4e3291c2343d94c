//! Kits, items, areas, surfaces, cross-affects and the innate hold.

use std::collections::HashSet;

use super::Reader;
use super::effect::is_instant;
use super::number::Wanted;
use super::stat::{followed, is_left_out};
use crate::base::ids::{Table, TagIx, VitalIx};
use crate::base::sort;
use crate::formula::{Scope, Whose};
use crate::load::code::Code;
use crate::load::tree::Node;
use crate::rules::{Area, CrossAffect, Entry, Grant, Hold, Kit, Vital};

impl Reader<'_> {
    pub(super) fn hold(&mut self, node: &Node) -> Hold {
        self.check_dead_tag(node.at("grants"));
        Hold {
            effects: self
                .list(node.at("effects"), |reader, node| reader.held_effect(node, Scope::of(Whose::Parties))),
            grants: self.tags(node.at("grants")),
            abilities: self.list(node.at("abilities"), Self::grant),
        }
    }

    pub(super) fn ability_hold(&mut self, list: &Node, scope: Scope<'_>) -> Hold {
        Hold { effects: self.list(list, |reader, node| reader.held_effect(node, scope)), ..Hold::default() }
    }

    fn held_effect(&mut self, node: &Node, scope: Scope<'_>) -> Option<Entry> {
        let name = node.at("effect").text()?;
        let definition = self.tree.at("effects").at(name);
        if let Some(duration) = node.at("params").get("duration")
            && !definition.at("params").has("duration")
        {
            let help = "it lasts as long as the hold; remove `duration`";
            self.report.warning(Code::Ignored, duration.key, "a held effect ignores `duration`", help);
            let mut without = node.clone();
            without.fields_mut()?.get_mut("params")?.fields_mut()?.remove("duration");
            return self.held_effect(&without, scope);
        }
        if is_instant(definition) {
            let help = "give it `duration = inf`, or something that lasts, such as `modifiers` or `period`";
            self.report.error(
                node.at("effect").place,
                format!("`{name}` is instant, so it cannot be held"),
                help,
            );
        }
        self.entry(node, "effect", scope)
    }

    pub(super) fn grant(&mut self, node: &Node) -> Option<Grant> {
        let ability = self.find(node.at("ability"), &self.names.abilities, "ability")?;
        let definition = self.tree.at("abilities").at(&self.names.abilities[ability]);
        let constant = |reader: &mut Self, value: &Node| reader.constant(value, Wanted::ANY);
        let mut params = self.arguments(node, definition, &[], constant);
        params.extend(self.given_rank(
            node,
            &self.names.abilities[ability],
            &self.ranked.abilities,
            constant,
        ));
        Some(Grant { ability, params })
    }

    pub(super) fn innate(&mut self) -> Hold {
        let mut seen = HashSet::new();
        let mut effects = self.list(self.tree.at("innate"), |reader, node| {
            let entry = reader.held_effect(node, Scope::of(Whose::Parties))?;
            // Equal entries have been merged already.
            if !seen.insert(entry.effect) {
                let message = format!(
                    "`{}` is innate twice, with different values",
                    reader.names.effects[entry.effect]
                );
                reader.report.error(node.place, message, "keep one of the two");
            }
            Some(entry)
        });
        sort::by_key(&mut effects, |entry| entry.effect);
        Hold { effects, ..Hold::default() }
    }

    pub(super) fn kit(&mut self, node: &Node, vitals: &Table<VitalIx, Vital>, auto_death: bool) -> Kit {
        let mut bases = Vec::new();
        for (name, base) in node.at("base").fields() {
            let attribute = self.resolve(name, base.key, &self.names.attributes, "attribute");
            bases.extend(attribute.zip(self.formula(base, followed(), Wanted::ANY)));
        }
        sort::by_key(&mut bases, |&(attribute, _)| attribute);
        let is_kept = |vital: &VitalIx| !is_left_out(&vitals[*vital].max);
        Kit {
            hold: self.hold(node),
            bases,
            vitals: node
                .get("vitals")
                .map(|list| self.kit_vitals(list).into_iter().filter(is_kept).collect()),
            auto_death: node.at("auto_death").flag_or(auto_death),
            values: Vec::new(),
        }
    }

    fn kit_vitals(&mut self, list: &Node) -> Vec<VitalIx> {
        let mut listed = Vec::new();
        let mut seen = HashSet::new();
        for item in list.items() {
            let Some(vital) = self.find(item, &self.names.vitals, "vital") else { continue };
            if seen.insert(vital) {
                listed.push(vital);
            } else {
                let message = format!("`{}` is listed twice", self.names.vitals[vital]);
                self.report.warning(
                    Code::Duplicate,
                    item.place,
                    message,
                    "the repeat is left out; remove it",
                );
            }
        }
        sort::ascending(&mut listed);
        listed
    }

    pub(super) fn area(&mut self, node: &Node) -> Area {
        Area { hold: self.hold(node), affects: self.tags(node.at("affects")) }
    }

    pub(super) fn cross_affect(&mut self, node: &Node) -> CrossAffect {
        let hold = self.hold(node);
        match self.tag(node.at("when")) {
            Some(when) => CrossAffect { hold, when, descendants: node.at("descendants").flag_or(false) },
            // An empty hold keeps the faulty cross-affect from being reported as part of a loop.
            None => CrossAffect { hold: Hold::default(), when: TagIx::default(), descendants: false },
        }
    }
}
