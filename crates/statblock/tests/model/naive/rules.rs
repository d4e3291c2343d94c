//! A ruleset, key by key, with the defaults that the manual states.

use std::collections::BTreeMap;

use super::formula::{Curve, Formula};
use super::tree::{Name, Node, name};

pub type Params = Vec<(Name, f64)>;

/// A struct whose fields are each read from `$node`, which is the definition called `$name`.
macro_rules! definitions {
    ($name:ident, $node:ident; $($type:ident { $($field:ident: $kind:ty = $read:expr,)* })*) => {$(
        pub struct $type { $(pub $field: $kind,)* }

        impl $type {
            #[allow(unused_variables, reason = "not every definition has a name")]
            fn read($name: Name, $node: &Node) -> Self {
                Self { $($field: $read,)* }
            }
        }
    )*};
}

definitions! { own_name, node;
    Rules {
        attributes: BTreeMap<Name, Attribute> = table(node.get("attributes"), Attribute::read),
        vitals: BTreeMap<Name, Vital> = table(node.get("vitals"), Vital::read),
        effects: BTreeMap<Name, Effect> = table(node.get("effects"), Effect::read),
        abilities: BTreeMap<Name, Ability> = table(node.get("abilities"), Ability::read),
        kits: BTreeMap<Name, Holdable> = table(node.get("kits"), Holdable::read),
        items: BTreeMap<Name, Holdable> = table(node.get("items"), Holdable::read),
        areas: BTreeMap<Name, Holdable> = table(node.get("areas"), Holdable::read),
        surfaces: BTreeMap<Name, Holdable> = table(node.get("surfaces"), Holdable::read),
        cross_affects: BTreeMap<Name, Holdable> = table(node.get("cross_affects"), Holdable::read),
        innate: Vec<Application> = list(node.get("innate"), Application::read),
        diminishing: BTreeMap<Name, Diminishing> = table(node.get("diminishing"), Diminishing::read),
        calculations: BTreeMap<Name, Calculation> = table(node.get("calculations"), Calculation::read),
        groups: BTreeMap<Name, Vec<f64>> = table(node.get("groups"), |_, group| group.get("weights").numbers()),
        curves: BTreeMap<Name, Curve> = table(node.get("curves"), |_, curve| Curve {
            points: list(curve.get("points"), |_, point| point.numbers()),
            steps: curve.get("interpolation").word() == Some("step"),
        }),
        functions: BTreeMap<Name, (Vec<Name>, Formula)> = table(node.get("functions"), |_, function| {
            (function.get("args").words(), formula(function.main("formula")).unwrap())
        }),
        outgoing: Option<Formula> = formula(node.get("damage").get("outgoing")),
        hit_params: Params = constants(node.get("damage").get("params")),
        damage_types: BTreeMap<Name, DamageType> = table(node.get("damage").get("types"), DamageType::read),
        conversions: Vec<Conversion> = list(node.get("damage").get("conversions"), Conversion::read),
        healing: Option<Formula> = formula(node.get("healing").get("formula")),
        health: Name = node.get("roles").get("health").word().unwrap_or("Health"),
        stamina: Name = node.get("roles").get("stamina").word().unwrap_or("Stamina"),
        time_scale: Option<Name> = node.get("roles").get("time_scale").word(),
        auto_death: bool = node.get("roles").get("auto_death").flag().unwrap_or(true),
    }
    Attribute {
        base: Formula = formula(node.main("base")).unwrap_or(Formula::Number(0.0)),
        min: Option<Formula> = formula(node.get("min")),
        max: Option<Formula> = formula(node.get("max")),
        last_step: Option<Formula> = formula(node.get("final")),
    }
    Vital {
        name: Name = own_name,
        max: Formula = formula(node.main("max")).unwrap(),
        regen: Formula = formula(node.get("regen")).unwrap_or(Formula::Number(0.0)),
        regen_delay: Formula = formula(node.get("regen_delay")).unwrap_or(Formula::Number(0.0)),
        delay_on_gain: bool = node.get("delay_on").word() != Some("loss"),
        regen_from_empty: bool = node.get("regen_from_empty").flag().unwrap_or(true),
        start: Formula = match node.get("start").word() {
            Some("empty") => Formula::Number(0.0),
            Some("full") => Formula::Number(f64::MAX),
            _ => formula(node.get("start")).unwrap_or(Formula::Number(f64::MAX)),
        },
        on_max_change: Name = node.get("on_max_change").word().unwrap_or("keep_fraction"),
        depleted_tag: Option<Name> = node.get("depleted_tag").word(),
        depleted_event: Option<Name> = node.get("depleted_event").word(),
        on_depleted: Vec<Action> = actions(node.get("on_depleted")),
        on_full: Vec<Action> = actions(node.get("on_full")),
        bands: Vec<Band> = list(node.get("bands"), Band::read),
        cross_affects: bool = node.get("cross_affects").flag().unwrap_or(true),
    }
    Band {
        tag: Name = node.get("tag").word().unwrap(),
        at_least: f64 = node.get("at_least").number().unwrap_or(-1e9),
        at_most: f64 = node.get("at_most").number().unwrap_or(1e9),
    }
    Effect {
        name: Name = own_name,
        lasts: bool = one_of(node, &KEYS_THAT_LAST).is_some(),
        status: Option<Name> = node.get("status").word(),
        identity: Vec<Name> = node.get("status").word().into_iter().chain(node.get("tags").words()).collect(),
        cue: Option<Name> =
            node.get("cue").word().or(node.get("status").word().map(|status| name(&format!("Cue.{status}")))),
        magnitude: Option<Formula> = formula(node.get("magnitude")),
        neutral: f64 = node.get("neutral").number().unwrap_or(0.0),
        params: Params = constants(node.get("params")),
        duration: Option<Formula> = formula(node.get("duration")),
        resisted_by: Option<Name> = node.get("resisted_by").word(),
        duration_resisted_by: Option<Name> = node.get("duration_resisted_by").word(),
        live: bool = is_live(node).unwrap_or(false),
        stacking: Stacking = Stacking::read("", node.get("stacking")),
        clock: Option<Name> = node.get("clock").word(),
        on_sources_clock: bool = node.get("clock_of").word() == Some("source"),
        modifiers: Vec<Modifier> = list(node.get("modifiers"), Modifier::read),
        grants: Vec<Name> = node.get("grants").words(),
        abilities: Vec<Grant> = list(node.get("abilities"), Grant::read),
        blocks: Vec<Name> = node.get("blocks").words(),
        absorb: Option<Formula> = formula(node.get("absorb").main("amount")),
        absorbs_types: Vec<Name> = node.get("absorb").get("types").words(),
        absorb_priority: i64 = node.get("absorb").get("priority").number().unwrap_or(0.0) as i64,
        triggers: Vec<Trigger> = list(node.get("triggers"), Trigger::read),
        hooks: Vec<Hook> = list(node.get("hooks"), Hook::read),
        shares_kills: bool = node.get("shares_kills").flag().unwrap_or(false),
        max_holders: Option<usize> = node.get("max_holders").number().map(|most| most as usize),
        period: Option<Formula> = formula(node.get("period")),
        pulse_on_apply: bool = node.get("pulse_on_apply").flag().unwrap_or(false),
        on_apply: Vec<Action> = actions(node.get("on_apply")),
        on_pulse: Vec<Action> = actions(node.get("on_pulse")),
        on_expire: Vec<Action> = actions(node.get("on_expire")),
        requires: Vec<Name> = node.get("requires").words(),
        blocked_by: Vec<Name> = node.get("blocked_by").words(),
        condition: Option<Formula> = formula(node.get("if")),
        suspended_by: Vec<Name> = node.get("suspended_by").words(),
        active_while: Vec<Name> = node.get("active_while").words(),
        active_if: Option<Formula> = formula(node.get("active_if")),
        on_resume: Name = node.get("on_resume").word().unwrap_or("keep"),
        removed_by: Vec<Name> = node.get("removed_by").words(),
        ends_with_source: bool = node.get("ends_with_source").flag().unwrap_or(false),
    }
    Stacking {
        mode: Name = node.main("mode").word().unwrap_or("independent"),
        per_source: bool = node.get("per").word() == Some("source"),
        limit: Option<u32> = node.get("limit").number().map(|limit| limit as u32),
        restart_period: bool = node.get("restart_period").flag().unwrap_or(false),
        carry_over: f64 = node.get("carry_over").number().unwrap_or(0.0),
        max_duration: Option<Formula> = formula(node.get("max_duration")),
        restart: bool = node.get("restart").flag().unwrap_or(true),
        deny: bool = node.get("deny").flag().unwrap_or(false),
        expires_one: bool = node.get("expire").word() == Some("one"),
        on_overflow: Vec<Action> = actions(node.get("on_overflow")),
    }
    Modifier {
        subject: Subject = Subject {
            name: node.get("attribute").word().or(node.get("of").word()).unwrap(),
            tags: node.get("for").words(),
            vital: node.get("vital").word(),
        },
        operation: Name = one_of(node, &OPERATIONS).unwrap(),
        amount: Formula = formula(node.get(one_of(node, &OPERATIONS).unwrap())).unwrap(),
        priority: i64 = node.get("priority").number().unwrap_or(0.0) as i64,
        group: Option<Name> = node.get("group").word(),
        calculation: Option<Name> = node.get("calculation").word(),
        live: Option<bool> = is_live(node),
    }
    Response {
        on: Name = node.get("on").word().unwrap(),
        tags: Vec<Name> = node.get("for").words(),
        named: Vec<(Name, Formula)> = formulas(node.get("let")),
        actions: Vec<Action> = actions(node.get("do")),
        condition: Option<Formula> = formula(node.get("if")),
        chance: Option<Formula> = formula(node.get("chance")),
        cooldown: Option<Formula> = formula(node.get("cooldown")),
        clock: Option<Name> = node.get("clock").word(),
    }
    Trigger {
        response: Response = Response::read("", node),
        chain: bool = node.get("chain").flag().unwrap_or(false),
        chains_once: bool = node.get("chain").word() == Some("once"),
    }
    Hook {
        response: Response = Response::read("", node),
        change: Option<(Name, Formula)> = one_of(node, &CHANGES).map(|key| (key, formula(node.get(key)).unwrap())),
        blocks: bool = node.get("block").flag().unwrap_or(false),
        priority: i64 = node.get("priority").number().unwrap_or(0.0) as i64,
    }
    Action {
        verb: Name = one_of(node, &VERBS).unwrap(),
        subject: Name = node.get(one_of(node, &VERBS).unwrap()).word().unwrap_or(""),
        change: Name = one_of(node, &CHANGES).unwrap_or(""),
        amount: Option<Formula> =
            one_of(node, &["damage", "heal", "add", "set", "multiply", "magnitude", "count", "stacks"])
                .and_then(|key| formula(node.get(key))),
        parts: Vec<(Name, Formula)> = formulas(node.get("damage")),
        raw: bool = node.get("raw").flag().unwrap_or(false),
        application: Option<Application> = node.get("apply").given().map(|_| Application::read("", node)),
        damage_type: Option<Name> = node.get("type").word(),
        tags: Vec<Name> = node.get("tags").words(),
        params: Vec<(Name, Formula)> = formulas(node.get("params")),
        then: Vec<Action> = actions(node.get("then")),
        to: Whom = Whom::read(node.get("to")).unwrap_or(Whom::Party("target")),
        from: Whom = Whom::read(node.get("from")).unwrap_or(Whom::Party("source")),
        by: Option<Whom> = Whom::read(node.get("by")),
        condition: Option<Formula> = formula(node.get("if")),
        chance: Option<Formula> = formula(node.get("chance")),
        calculation: Option<Name> = node.get("calculation").word(),
        live: Option<bool> = is_live(node),
    }
    Application {
        effect: Name = node.main("effect").word().or(node.get("apply").word()).unwrap(),
        magnitude: Option<Formula> = formula(node.get("magnitude")),
        duration: Option<Formula> = formula(node.get("duration")),
        stacks: Option<Formula> = formula(node.get("stacks")),
        params: Vec<(Name, Formula)> =
            inline_params(node).map(|(key, value)| (key, formula(value).unwrap())).collect(),
    }
    Grant {
        ability: Name = node.main("ability").word().unwrap(),
        params: Params = inline_params(node).map(|(key, value)| (key, value.number().unwrap())).collect(),
    }
    Holdable {
        effects: Vec<Application> = list(node.get("effects"), Application::read),
        grants: Vec<Name> = node.get("grants").words(),
        abilities: Vec<Grant> = list(node.get("abilities"), Grant::read),
        bases: Vec<(Name, Formula)> = formulas(node.get("base")),
        vitals: Option<Vec<Name>> = node.get("vitals").given().map(Node::words),
        auto_death: Option<bool> = node.get("auto_death").flag(),
        affects: Vec<Name> = node.get("affects").words(),
        when: Name = node.get("when").word().unwrap_or(""),
        descendants: bool = node.get("descendants").flag().unwrap_or(false),
    }
    Ability {
        name: Name = own_name,
        tags: Vec<Name> = node.get("tags").words().into_iter().chain(["Ability"]).collect(),
        params: Params = constants(node.get("params")),
        cue: Option<Name> = node.get("cue").word(),
        requires: Vec<Name> = node.get("requires").words(),
        blocked_by: Vec<Name> = node.get("blocked_by").words(),
        target_requires: Vec<Name> = node.get("target_requires").words(),
        condition: Option<Formula> = formula(node.get("if")),
        gates: Vec<Gauge> = list(node.get("gates"), Gauge::read),
        scorers: Vec<Gauge> = list(node.get("scorers"), Gauge::read),
        weight: Formula = formula(node.get("weight")).unwrap_or(Formula::Number(1.0)),
        cooldown: Option<Formula> = formula(node.get("cooldown")),
        charges: u32 = node.get("charges").number().unwrap_or(1.0) as u32,
        cooldown_group: Name = node.get("cooldown_group").word().unwrap_or(own_name),
        clock: Option<Name> = node.get("clock").word(),
        costs: Vec<(Name, Formula)> = formulas(node.get("costs")),
        actions: Vec<Action> = actions(node.get("do")),
        on_hit: Vec<Action> = actions(node.get("on_hit")),
        on_event: Option<Name> = node.get("on_event").word(),
        cancels: Vec<Name> = node.get("cancels").words(),
        active: Option<Formula> = formula(node.get("active")),
        grants: Vec<Name> = node.get("grants").words(),
        effects: Vec<Application> = list(node.get("effects"), Application::read),
        target_effects: Vec<Application> = list(node.get("target_effects"), Application::read),
        blocks: Vec<Name> = node.get("blocks").words(),
        cancelled_by: Vec<Name> = node.get("cancelled_by").words(),
        on_end: Vec<Action> = actions(node.get("on_end")),
        on_cancel: Vec<Action> = actions(node.get("on_cancel")),
    }
    Gauge {
        vital: Option<Name> = node.get("vital").word(),
        role: Option<Name> = node.get("role").word(),
        fraction: Option<bool> = node.get("fraction").flag(),
        min: f64 = node.get("min").number().unwrap_or(f64::MIN),
        max: f64 = node.get("max").number().unwrap_or(f64::MAX),
        range: Vec<f64> = node.get("range").numbers(),
        exponent: f64 = node.get("exponent").number().unwrap_or(1.0),
    }
    DamageType {

        outgoing: Option<Formula> = formula(node.get("outgoing")),
        mitigation: Option<Formula> = formula(node.get("mitigation")),
        shields: bool = node.get("shields").flag().unwrap_or(true),
        vital: Option<Name> = node.get("vital").word(),
        layers: Vec<Layer> = list(node.get("vitals"), Layer::read),
    }
    Layer {
        vital: Name = node.main("vital").word().unwrap(),
        factor: f64 = node.get("factor").number().unwrap_or(1.0),
    }
    Conversion {
        from: Name = node.get("from").word().unwrap(),
        to: Name = node.get("to").word().unwrap(),
        share: Option<Formula> = formula(node.get("share")),
        extra: Option<Formula> = formula(node.get("extra")),
    }
    Diminishing {
        tags: Vec<Name> = node.get("tags").words(),
        factors: Vec<f64> = node.get("factors").numbers(),
        reset: f64 = node.get("reset").number().unwrap_or(0.0),
    }
    Calculation {
        scale: f64 = node.get("scale").number().unwrap_or(1.0),
        bias: f64 = node.get("bias").number().unwrap_or(0.0),
        formula: Option<Formula> = formula(node.get("formula")),
        native: bool = node.get("native").flag().unwrap_or(false),
        reject_if: Option<Formula> = formula(node.get("reject_if")),
    }
}

/// What a modifier changes: an attribute, or what `of` names.
#[derive(Clone)]
pub struct Subject {
    pub name: Name,
    pub tags: Vec<Name>,
    pub vital: Option<Name>,
}

/// A value of `to`, `from` or `by`.
#[derive(Clone, Copy, PartialEq)]
pub enum Whom {
    Party(Name),
    Holders(Name),
    SourceOf(Name),
}

impl Whom {
    fn read(node: &Node) -> Option<Self> {
        let holders = node.get("holders").word().map(Self::Holders);
        let source_of = node.get("source_of").word().map(Self::SourceOf);
        node.word().map(Self::Party).or(holders).or(source_of)
    }
}

const KEYS_THAT_LAST: [Name; 12] = [
    "duration",
    "status",
    "grants",
    "blocks",
    "modifiers",
    "abilities",
    "triggers",
    "absorb",
    "period",
    "hooks",
    "shares_kills",
    "max_holders",
];
const CHANGES: [Name; 3] = ["add", "set", "multiply"];
pub const OPERATIONS: [Name; 5] = ["add", "increase", "multiply", "add_final", "override"];
/// `stacks` is last, since it is an argument of others too.
const VERBS: [Name; 13] = [
    "damage", "heal", "vital", "base", "apply", "remove", "cleanse", "cooldown", "tag", "untag", "emit",
    "then", "stacks",
];

impl Rules {
    pub fn parse(text: &str) -> Self {
        Self::read("", &Node::parse(text))
    }
}

fn table<T>(node: &Node, read: fn(Name, &Node) -> T) -> BTreeMap<Name, T> {
    node.entries().into_iter().map(|(name, node)| (name, read(name, node))).collect()
}

fn list<T>(node: &Node, read: fn(Name, &Node) -> T) -> Vec<T> {
    node.items().iter().map(|item| read("", item)).collect()
}

fn actions(node: &Node) -> Vec<Action> {
    list(node, Action::read)
}

fn formula(node: &Node) -> Option<Formula> {
    match node {
        Node::Text(text) => Some(Formula::parse(text)),
        // The parts of a hit.
        Node::Table(_) => None,
        _ => node.number().map(Formula::Number),
    }
}

fn formulas(node: &Node) -> Vec<(Name, Formula)> {
    table(node, |_, value| formula(value).unwrap()).into_iter().collect()
}

fn constants(node: &Node) -> Params {
    table(node, |_, value| value.number().unwrap()).into_iter().collect()
}

fn one_of(node: &Node, keys: &[Name]) -> Option<Name> {
    keys.iter().copied().find(|key| node.get(key).given().is_some())
}

fn is_live(node: &Node) -> Option<bool> {
    node.get("capture").word().map(|capture| capture == "live")
}

fn inline_params(node: &Node) -> impl Iterator<Item = (Name, &Node)> {
    const KEYS: &str =
        "effect ability apply magnitude duration stacks params to from if chance calculation capture";
    let inline = node.entries().into_iter().filter(|(key, _)| !KEYS.split(' ').any(|known| known == *key));
    inline.chain(node.get("params").entries())
}
