//! Abilities, with their gates and scorers.

use std::collections::HashMap;

use super::action::Site;
use super::memory::let_names;
use super::number::Wanted;
use super::{Reader, param_list, sorted};
use crate::base::ids::VitalIx;
use crate::base::{limits, sort, time};
use crate::formula::{Formula, Params, Query, Scope, Var, Whose, Words};
use crate::load::code::Code;
use crate::load::declare::{self, ABILITY};
use crate::load::tree::{Node, Value};
use crate::rules::{Ability, Action, Gate, Gauge, Let, Role, Scorer};

/// The keys that only matter while an ability runs.
const WHILE_ACTIVE: [&str; 13] = [
    "grants",
    "effects",
    "target_effects",
    "blocks",
    "cancelled_by",
    "on_end",
    "on_cancel",
    "timeline",
    "pay_at",
    "cooldown_from",
    "recast",
    "active_clock",
    "ends_with_target",
];

impl Reader<'_> {
    pub(super) fn ability(&mut self, name: &str) -> Ability {
        let node = self.tree.at("abilities").at(name);
        let names = self.names;
        let params = param_list(node, names);
        let rank = self.ranked.abilities.contains_key(name).then(|| self.ability_rank(node, &params));
        let first_let = params.len() + usize::from(rank.is_some());
        let own = let_names(node.at("let"), |position, _| Var::Let((first_let + position) as u16));
        let target_count = declare::names_targets(node).then_some(first_let + own.len());
        let named: Vec<_> = own
            .iter()
            .copied()
            .chain(rank.as_ref().map(|rank| ("rank", Var::Let(rank.offset))))
            .chain(target_count.map(|offset| ("targets", Var::Let(offset as u16))))
            .collect();
        let words = Words { named: &named, ..Words::default() };
        let scope = Scope { params: Params::Only(&params), words, ..Scope::of(Whose::Parties) };
        let lets = self.lets(node, &own, scope, Vec::from_iter(rank));
        let mut kept = self.params(node);
        kept.0.extend(lets.iter().map(|named| (named.param.unwrap_or_default(), f64::NAN)));
        kept.0.extend(target_count.map(|_| (names.params.find(Let::TARGETS).unwrap_or_default(), 1.0)));
        let site = Site::new(scope);
        self.check_idle_keys(node);
        let active = self.formula(node.at("active"), scope, Wanted::DURATION);
        let cooldown_from = node.at("cooldown_from");
        self.check_dead_tag(node.at("grants"));
        let ability = Ability {
            tags: sorted(self.tags(node.at("tags")).into_iter().chain(names.tags.find(ABILITY))),
            cells_per_target: if lets.iter().any(|named| named.reads_target) { kept.len() } else { 0 },
            params: kept,
            lets,
            target_count,
            costs: self.costs(node.at("costs"), scope),
            cooldown: self.formula(node.at("cooldown"), scope, Wanted::NOT_NEGATIVE),
            cooldown_key: names.cooldowns.find(&declare::cooldown(name, node)).unwrap_or_default(),
            charges: self.formula_or(node.at("charges"), scope, Wanted::COUNT, 1.0),
            clock: self.clock(node.at("clock")),
            requires: self.tags(node.at("requires")),
            blocked_by: self.tags(node.at("blocked_by")),
            target_requires: self.tags(node.at("target_requires")),
            condition: self.formula(node.at("if"), scope, Wanted::ANY),
            actions: self.actions(node.at("do"), site),
            pays_at_finish: active.is_some() && node.at("pay_at").is("finish"),
            cooldown_waits: active.is_some() && (cooldown_from.is("end") || cooldown_from.is("finish")),
            cancel_returns_charge: cooldown_from.is("finish"),
            has_cooldown_group: node.has("cooldown_group"),
            is_self_only: node.at("target").is("self"),
            needs_target: node.at("target").is("required"),
            may_lack_target: node.at("target").is("optional"),
            active_clock: self.clock(node.at("active_clock")),
            restarts: node.at("recast").is("restart"),
            timeline: self.timeline(node.at("timeline"), active.as_ref(), site),
            ends_with_target: node.at("ends_with_target").flag_or(false),
            active,
            grants: self.tags(node.at("grants")),
            user_hold: self.ability_hold(node.at("effects"), scope),
            target_hold: self.ability_hold(node.at("target_effects"), scope),
            blocks: self.tags(node.at("blocks")),
            cancels: self.tags(node.at("cancels")),
            cancelled_by: self.tags(node.at("cancelled_by")),
            on_end: self.actions(node.at("on_end"), site),
            on_cancel: self.actions(node.at("on_cancel"), site),
            on_hit: self.actions(node.at("on_hit"), site),
            on_event: self.tag(node.at("on_event")),
            gates: self.list(node.at("gates"), |reader, gate| reader.gate(gate, scope)),
            scorers: self.list(node.at("scorers"), Self::scorer),
            weight: self.formula_or(node.at("weight"), scope, Wanted::NOT_NEGATIVE, 1.0),
            cue: node.at("cue").text().and_then(|cue| names.cues.find(cue)),
            label: node.at("name").text().cloned(),
            description: node.at("description").text().cloned(),
            icon: node.at("icon").text().cloned(),
            captures: Vec::new(),
            has_requirements: false,
            has_one_charge: false,
        };
        self.check_early_formulas(node, &ability);
        ability
    }

    /// Reports the formulas of a use's checks that read what is not known in time.
    fn check_early_formulas(&mut self, node: &Node, ability: &Ability) {
        let random = |named: &Let| {
            named.is_random.then_some("it is random, and asking whether an ability is ready draws nothing")
        };
        let per_target = |named: &Let| named.reads_target.then_some("it differs from target to target");
        let lets = &ability.lets;
        for (vital, cost) in &ability.costs {
            let place = node.at("costs").at(&self.names.vitals[*vital]);
            self.check_lets(place, Some(cost), lets, |named| random(named).or(per_target(named)));
        }
        for bound in ability.gates.iter().flat_map(|gate| [&gate.min, &gate.max]) {
            self.check_lets(node.at("gates"), bound.as_ref(), lets, random);
        }
        self.check_lets(node.at("if"), ability.condition.as_ref(), lets, random);
        self.check_lets(node.at("weight"), Some(&ability.weight), lets, random);
        self.check_lets(node.at("charges"), Some(&ability.charges), lets, random);
        self.check_lets(node.at("cooldown"), ability.cooldown.as_ref(), lets, per_target);
        self.check_lets(node.at("active"), ability.active.as_ref(), lets, per_target);

        let behind_charges = Let::needed_by(lets, &ability.charges).map(|named| &named.formula);
        let mut reads = behind_charges.chain([&ability.charges]).flat_map(|formula| &formula.reads);
        if reads.any(|(_, query)| matches!(query, Query::Charges(_))) {
            let help = "let both abilities read one attribute";
            self.report.error(
                node.at("charges").place,
                "`charges` cannot ask `charges(..)`, which could ask it back",
                help,
            );
        }
    }

    /// Warns of keys that the ability's other keys leave without effect.
    fn check_idle_keys(&mut self, node: &Node) {
        let is_stated = |key: &&&str| {
            let value = node.at(key);
            let is_default = value.is("start") || value.is("refuse");
            !value.items().is_empty() || value.flag_or(false) || (value.text().is_some() && !is_default)
        };
        if let Some(key) = WHILE_ACTIVE.iter().find(is_stated).filter(|_| node.lacks("active")) {
            let message = format!("`{key}` does nothing without `active`");
            let help = "add `active`, the seconds for which the ability runs";
            self.report.warning(Code::Ignored, node.at(key).key, message, help);
        }
        if is_stated(&&"cooldown_from") && node.lacks("cooldown") {
            let message = "`cooldown_from` does nothing without `cooldown`";
            self.report.warning(Code::Ignored, node.at("cooldown_from").key, message, "add `cooldown`");
        }
        if node.at("target").is("required") && node.has("on_event") {
            let message = "`on_event` names no target, so `target = \"required\"` always refuses it";
            let help = "use a trigger with `{ activate = ..., to = \"other\" }`";
            self.report.warning(Code::Ignored, node.at("on_event").key, message, help);
        }
    }

    fn timeline(
        &mut self,
        list: &Node,
        active: Option<&Formula>,
        site: Site<'_>,
    ) -> Vec<(Formula, Vec<Action>)> {
        if list.items().len() > limits::TIMELINE {
            let message = format!("there are more than {} timeline entries here", limits::TIMELINE);
            self.report.error(list.key, message, "let a periodic effect in `effects` do what repeats");
        }
        self.list(list, |reader, entry| {
            let actions = reader.actions(entry.at("do"), site);
            let at = reader.formula(entry.at("at"), site.scope, Wanted::NOT_NEGATIVE)?;
            if let Some((at, active)) = at.as_constant().zip(active.and_then(Formula::as_constant))
                && time::from_seconds(at) > time::from_seconds(active)
                && !active.is_nan()
            {
                let message = format!("this entry never runs: the ability ends at {active}");
                reader.report.warning(
                    Code::Ignored,
                    entry.at("at").place,
                    message,
                    "lower `at`, or raise `active`",
                );
            }
            Some((at, actions))
        })
    }

    fn costs(&mut self, table: &Node, scope: Scope<'_>) -> Vec<(VitalIx, Formula)> {
        let mut costs = Vec::new();
        for (name, cost) in table.fields() {
            let vital = self.resolve(name, cost.key, &self.names.vitals, "vital");
            costs.extend(vital.zip(self.formula(cost, scope, Wanted::NOT_NEGATIVE)));
        }
        sort::by_key(&mut costs, |&(vital, _)| vital);
        costs
    }

    fn gauge(&mut self, node: &Node, noun: &str) -> Option<Gauge> {
        if self.choice(node, noun, &["vital", "role"])? == 0 {
            self.find(node.at("vital"), &self.names.vitals, "vital").map(Gauge::Vital)
        } else {
            Some(Gauge::Role(if node.at("role").is("health") { Role::Health } else { Role::Stamina }))
        }
    }

    fn gate(&mut self, node: &Node, scope: Scope<'_>) -> Option<Gate> {
        let fraction = node.at("fraction").flag_or(false);
        let wanted = if fraction { Wanted::FRACTION } else { Wanted::ANY };
        let [min, max] = ["min", "max"].map(|key| self.formula(node.at(key), scope, wanted));
        let constant = |bound: &Option<Formula>| bound.as_ref()?.as_constant();
        self.check_order(node, ("min", constant(&min)), ("max", constant(&max)));
        Some(Gate { gauge: self.gauge(node, "gate")?, fraction, min, max })
    }

    fn scorer(&mut self, node: &Node) -> Option<Scorer> {
        let written = node.at("range");
        let range: Option<[f64; 4]> = self.constants(written, Wanted::ANY).try_into().ok();
        let falls = |levels: [f64; 4]| levels.windows(2).any(|pair| pair[0] > pair[1]);
        if matches!(written.value, Value::List(_)) && range.is_none_or(falls) {
            let help = "write `[zero, best_from, best_to, zero]`, such as `[0, 0, 0.25, 0.5]`";
            self.report.error(written.place, "a range is four numbers that never fall", help);
        }
        Some(Scorer {
            fraction: node.at("fraction").flag_or(true),
            range,
            exponent: self.constant(node.at("exponent"), Wanted::POSITIVE).unwrap_or(1.0),
            gauge: self.gauge(node, "scorer")?,
        })
    }

    /// One cooldown cannot be counted in two clocks.
    pub(super) fn check_cooldown_groups(&mut self) {
        let mut first_in = HashMap::new();
        for (name, ability) in self.tree.at("abilities").fields().filter(|(_, ability)| !ability.incomplete) {
            let Some(group) = ability.at("cooldown_group").text() else { continue };
            let clock = ability.at("clock").text();
            let (first, its_clock) = *first_in.entry(group).or_insert((name, clock));
            if clock != its_clock {
                let message = format!("`{name}` and `{first}` share a cooldown, but not a clock");
                self.report.error(ability.at("cooldown_group").place, message, "give both the same `clock`");
            }
        }
    }
}
