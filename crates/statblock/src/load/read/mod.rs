//! Reads definitions out of a tree that conforms: resolves their names and compiles their formulas.
//!
//! A part with a mistake is reported and left out, so what is read can always be linked, though never run.

mod ability;
mod action;
mod effect;
mod function;
mod funnel;
mod hold;
mod memory;
mod number;
mod stat;
mod tooltip;
mod traps;
mod trigger;
mod visibility;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use number::Wanted;

use super::conform::alternatives;
use super::declare::{self, BLOCKED_CUE, DAMAGE, DEAD, WORLD_CLOCK};
use super::ranks::Ranked;
use super::report::Report;
use super::tree::{Node, Place, Value};
use crate::base::ids::*;
use crate::base::names::{Name, NameList, Names};
use crate::base::{limits, sort};
use crate::formula::{Curve, Function, Matcher, Query};
use crate::rules::{Attribute, Builtin, Calculation, Clock, Let, Params, RuleSet};

struct Reader<'a> {
    tree: &'a Node,
    names: &'a Names,
    ranked: &'a Ranked<'a>,
    report: &'a mut Report,
    /// The params that `[damage]` declares.
    hit_params: &'a [ParamIx],
    // What later definitions build on, in the order in which it is read.
    curves: Table<CurveIx, Option<Arc<Curve>>>,
    functions: Table<FunctionIx, Option<Arc<Function>>>,
    attributes: Table<AttributeIx, Attribute>,
    calculations: Table<CalculationIx, Calculation>,
    used_calculations: HashSet<CalculationIx>,
    /// The effects that any formula asks about.
    queried: HashSet<EffectIx>,
    /// What any formula or action reads instance by instance.
    read_by_instance: HashSet<Matcher>,
    /// What any `holders` names, and likewise any `source_of`.
    counted_holders: HashSet<Matcher>,
    followed_to_source: HashSet<Matcher>,
}

pub(super) fn rules(tree: &Node, names: &Names, ranked: &Ranked<'_>, report: &mut Report) -> RuleSet {
    let mut reader = Reader {
        tree,
        names,
        ranked,
        report,
        hit_params: &param_list(tree.at("damage"), names),
        curves: Table::default(),
        functions: Table::default(),
        attributes: Table::default(),
        calculations: Table::default(),
        used_calculations: HashSet::new(),
        queried: HashSet::new(),
        read_by_instance: HashSet::new(),
        counted_holders: HashSet::new(),
        followed_to_source: HashSet::new(),
    };
    reader.curves = names.curves.indices().map(|_| None).collect();
    reader.functions = names.functions.indices().map(|_| None).collect();
    reader.curves = reader.each("curves", &names.curves, Reader::curve);
    reader.read_functions();
    reader.attributes = reader.each("attributes", &names.attributes, Reader::attribute);
    reader.calculations = reader.each("calculations", &names.calculations, Reader::calculation);
    reader.finish()
}

impl<'a> Reader<'a> {
    fn finish(mut self) -> RuleSet {
        let Self { tree, names, .. } = self;
        let health = self.role("health", "Health");
        let stamina = self.role("stamina", "Stamina");
        let auto_death = tree.at("roles").at("auto_death").flag_or(true);
        let time_scale = self.find(tree.at("roles").at("time_scale"), &names.attributes, "attribute");
        let vitals = self.each("vitals", &names.vitals, Self::vital);
        for (index, name) in names.vitals.iter() {
            // With `auto_death`, empty health does kill, so `State.Dead` is a correct `depleted_tag` for health.
            if Some(index) != health || !auto_death {
                self.check_dead_tag(tree.at("vitals").at(name).at("depleted_tag"));
            }
        }
        let funnel = self.funnel();
        let damage_types =
            names.damage_types.texts().map(|name| self.damage_type(name, &funnel, health)).collect();
        let mut effects = names.effects.texts().map(|name| self.effect(name)).collect::<Table<EffectIx, _>>();
        let abilities = names.abilities.texts().map(|name| self.ability(name)).collect();
        let tooltips = self.tooltips(&effects, &abilities);
        let kits = self.each("kits", &names.kits, |reader, kit| reader.kit(kit, &vitals, auto_death));
        let items = self.each("items", &names.items, Self::hold);
        let areas = self.each("areas", &names.areas, Self::area);
        let surfaces = self.each("surfaces", &names.surfaces, Self::hold);
        let cross_affects = self.each("cross_affects", &names.cross_affects, Self::cross_affect);
        let innate = self.innate();
        let groups = self.each("groups", &names.groups, Self::group);
        let diminishing = self.each("diminishing", &names.diminishing, Self::diminishing);
        let renames = self.renames();
        let written_visibility = self.visibility();
        self.check_statuses();
        self.check_cooldown_groups();
        self.review_calculations();
        let has_natives = self
            .calculations
            .rows()
            .iter()
            .any(|known| matches!(known.method, crate::rules::Method::Native { .. }));
        let tags = declare::hierarchy(&names.tags);
        for index in effects.indices() {
            let effect = &mut effects[index];
            effect.is_queried = has_natives || effect.active_if.is_some() || self.queried.contains(&index);
            let lineage =
                effect.tags.iter().flat_map(|&tag| std::iter::successors(Some(tag), |&tag| tags[tag].parent));
            let matchers: Vec<_> = lineage.map(Matcher::Tag).chain([Matcher::Effect(index)]).collect();
            let is_in = |set: &HashSet<Matcher>| matchers.iter().any(|matcher| set.contains(matcher));
            effect.has_counted_holders = effect.max_holders.is_some() || is_in(&self.counted_holders);
            effect.leads_to_source = effect.shares_kills || is_in(&self.followed_to_source);
            effect.is_read_by_instance = effect.has_counted_holders
                || effect.leads_to_source
                || is_in(&self.read_by_instance)
                || effect.modifiers.iter().any(|modifier| modifier.subject().is_some());
            effect.is_queried |= effect.is_read_by_instance;
        }
        let mut rules = RuleSet {
            names: names.clone(),
            attributes: self.attributes,
            vitals,
            tags,
            effects,
            kits,
            items,
            areas,
            surfaces,
            cross_affects,
            innate,
            abilities,
            funnel,
            damage_types,
            calculations: self.calculations,
            groups,
            diminishing,
            curves: self.curves,
            functions: self.functions,
            health,
            stamina,
            time_scale,
            auto_death,
            renames,
            builtin: Builtin {
                dead: names.tags.find(DEAD).unwrap_or_default(),
                damage: names.tags.find(DAMAGE).unwrap_or_default(),
                blocked_cue: names.cues.find(BLOCKED_CUE).unwrap_or_default(),
            },
            effect_index: Default::default(),
            scoped: Default::default(),
            tooltips,
            rank: names.params.find(Let::RANK),
            ruleset: declare::ruleset(names),
            fingerprint: tree.digest(),
            text: tree.to_toml(),
            written: tree.to_rule_value(),
            visibility: Default::default(),
        };
        // After an error, indices may point at nothing.
        if !self.report.has_errors() {
            rules.visibility = written_visibility.spread(&rules);
        }
        rules
    }

    fn each<I: Ix, T>(
        &mut self,
        section: &str,
        names: &NameList<I>,
        mut read: impl FnMut(&mut Self, &'a Node) -> T,
    ) -> Table<I, T> {
        let section = self.tree.at(section);
        names.texts().map(|name| read(self, section.at(name))).collect()
    }

    /// Reads each item of a list, and leaves out those with a mistake.
    fn list<T>(&mut self, list: &Node, mut read: impl FnMut(&mut Self, &Node) -> Option<T>) -> Vec<T> {
        // `collect` would leave room for four, and most lists have one large item.
        let mut all = Vec::with_capacity(list.items().len());
        for item in list.items() {
            if let Some(item) = read(self, item) {
                all.push(item);
            }
        }
        all
    }

    /// Resolves the name that `node` holds, if it holds one.
    fn find<I: Ix>(&mut self, node: &Node, names: &NameList<I>, kind: &str) -> Option<I> {
        self.resolve(node.text()?, node.place, names, kind)
    }

    fn resolve<I: Ix>(&mut self, name: &str, place: Place, names: &NameList<I>, kind: &str) -> Option<I> {
        let found = names.find(name);
        if found.is_none() {
            self.report_unknown(name, place, names.rows(), kind);
        }
        found
    }

    fn report_unknown(&mut self, name: &str, place: Place, names: &[Name], kind: &str) {
        let is_attribute = self.names.attributes.find(name).is_some();
        let (known, help) = match kind {
            "attribute" if self.names.vitals.find(name).is_some() => {
                (None, "that is a vital, which only actions and costs can change".to_owned())
            }
            "vital" if is_attribute => (None, "that is an attribute, not a pool".to_owned()),
            "tag" => {
                (Some(names), "nothing grants it; if the host does, list it in `tags = [...]`".to_owned())
            }
            _ => (Some(names), format!("the rules define no {kind} like it")),
        };
        self.report.unknown(place, kind, name, known.unwrap_or_default().iter().map(|name| &**name), &help);
    }

    fn tag(&mut self, node: &Node) -> Option<TagIx> {
        self.find(node, &self.names.tags, "tag")
    }

    /// An effect's name, or else a tag.
    fn matcher(&mut self, node: &Node) -> Option<Matcher> {
        let name = node.text()?;
        let found = Matcher::find(self.names, name);
        if found.is_none() {
            let known = self.names.effects.texts().chain(self.names.tags.texts());
            self.report.unknown(
                node.place,
                "effect or tag",
                name,
                known,
                "the rules define no effect or tag like it",
            );
        }
        found
    }

    /// Notes what a formula asks about effects, so that transactions keep what it needs.
    fn note_queries(&mut self, formula: &crate::formula::Formula) {
        for &(_, query) in &formula.reads {
            self.queried.extend(query.effect());
            match query {
                Query::Effects(matcher) => _ = self.read_by_instance.insert(matcher),
                Query::Holders(matcher) => _ = self.counted_holders.insert(matcher),
                _ if formula.parties.is_empty() => {}
                _ => self.read_by_instance.extend(query.effect().map(Matcher::Effect)),
            }
        }
    }

    /// Sorted, without repeats.
    fn tags(&mut self, list: &Node) -> Vec<TagIx> {
        sorted(self.list(list, Self::tag))
    }

    fn clock(&mut self, node: &Node) -> Clock {
        let Some(name) = node.text() else { return Clock::Own };
        if node.is(WORLD_CLOCK) {
            return Clock::World;
        }
        self.names.clocks.find(name).map(Clock::Named).unwrap_or_else(|| {
            let known = self.names.clocks.texts().chain([WORLD_CLOCK]);
            let help = format!("declare it at the top of a file: `clocks = [\"{name}\"]`");
            self.report.unknown(node.place, "clock", name, known, &help);
            Clock::Own
        })
    }

    /// The params that a definition declares.
    fn params(&mut self, owner: &Node) -> Params {
        let declared = owner.at("params");
        if declared.keys().count() > limits::PARAMS {
            let message = format!("there are more than {} params here", limits::PARAMS);
            self.report.error(declared.key, message, "keep the rest in attributes");
        }
        let defaults = declared.fields().filter_map(|(name, node)| {
            declare::check_word(name, node.key, self.report);
            Some((self.names.params.find(name)?, self.constant(node, Wanted::ANY)?))
        });
        let mut defaults: Vec<_> = defaults.collect();
        sort::by_key(&mut defaults, |&(param, _)| param);
        Params(defaults)
    }

    /// The params that `user` sets, of those that `owner` declares. `keys` are what else a slip may have meant.
    fn arguments<T>(
        &mut self,
        user: &Node,
        owner: &Node,
        keys: &[&str],
        mut read: impl FnMut(&mut Self, &Node) -> Option<T>,
    ) -> Vec<(ParamIx, T)> {
        let declared = owner.at("params");
        let mut given = Vec::new();
        for (name, node) in user.at("params").fields() {
            if declared.has(name) {
                given.extend(self.names.params.find(name).zip(read(self, node)));
            } else {
                let known = || declared.keys().take(limits::PARAMS).chain(keys.iter().copied());
                let help = match known().next() {
                    Some(_) => format!("here a key is {}", alternatives(known())),
                    None => format!("declare it with a default: `params = {{ {name} = 0 }}`"),
                };
                self.report.unknown(node.key, "param", name, known(), &help);
            }
        }
        sort::by_key(&mut given, |&(param, _)| param);
        given
    }

    /// The rank that `user` gives to the effect or ability `name`, as a param. `ranked` lists those that have a rank.
    fn given_rank<T>(
        &mut self,
        user: &Node,
        name: &str,
        ranked: &HashMap<&str, usize>,
        read: impl FnOnce(&mut Self, &Node) -> Option<T>,
    ) -> Option<(ParamIx, T)> {
        let node = user.get("rank")?;
        if matches!(node.value, Value::List(_)) {
            self.report.error(
                node.place,
                "a rank cannot be a list by rank",
                "write a number, or a formula of `rank`",
            );
        }
        let rank = read(self, node)?;
        if !ranked.contains_key(name) {
            let help = "give it a list by rank or a formula with `rank`, or remove this";
            self.report.warning(
                super::code::Code::Ignored,
                node.key,
                format!("`{name}` has no use for a rank"),
                help,
            );
            return None;
        }
        Some((self.names.params.find(Let::RANK)?, rank))
    }

    /// Which of `keys` the table has. It must have exactly one.
    fn choice(&mut self, table: &Node, noun: &str, keys: &[&str]) -> Option<usize> {
        let mut present = (0..keys.len()).filter(|&position| table.has(keys[position]));
        let first = present.next();
        if let Some((first, second)) = first.zip(present.next()) {
            let message = format!("this {noun} has both `{}` and `{}`", keys[first], keys[second]);
            self.report.error(
                table.at(keys[second]).key,
                message,
                format!("keep one, or write a second {noun}"),
            );
        }
        self.need_any(table, noun, keys);
        first
    }

    fn need_any(&mut self, table: &Node, noun: &str, keys: &[&str]) {
        if keys.iter().all(|key| table.lacks(key)) {
            let help = format!("add {}", alternatives(keys.iter().copied()));
            self.report.error(table.key, format!("this {noun} is incomplete"), help);
        }
    }

    fn renames(&mut self) -> HashMap<(&'static str, Name), Name> {
        let mut renames = HashMap::new();
        for (kind, names) in declare::lists(self.names) {
            let Some(table) = self.tree.at("renames").get(kind) else { continue };
            let known: HashSet<&str> = names.iter().map(|name| &**name).collect();
            for (old, node) in table.fields() {
                let Some(new) = node.text() else { continue };
                if !known.contains(&**new) {
                    let help = "write `Old = \"New\"`, with the name that the rules use now on the right";
                    self.report.unknown(node.place, "name", new, names.iter().map(|name| &**name), help);
                }
                renames.insert((kind, old.clone()), new.clone());
            }
        }
        renames
    }
}

/// The params that a definition declares, for the scope of its formulas.
fn param_list(owner: &Node, names: &Names) -> Vec<ParamIx> {
    owner.at("params").keys().filter_map(|name| names.params.find(name)).collect()
}

pub(super) fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut all = Vec::new();
    for item in items {
        all.push(item);
    }
    sort::distinct(&mut all);
    all
}
