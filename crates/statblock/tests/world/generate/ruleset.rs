//! Random rulesets that use every mechanic. The names are the same for every seed.

use statblock::{Diagnostic, Rules, Severity};

use self::topics::Topic;
use super::Rng;

/// How much the rules may do by themselves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// Every mechanic, with failing formulas and the odd loop.
    Wild,
    /// As `Wild`, with only the keys that the naive model knows.
    #[allow(dead_code, reason = "only the model's tests ask for it")]
    Modelled,
    /// No actions, no moving pools and no loops, so that an effect leaves nothing behind.
    Passive,
}

/// Health holds `Band.Low` at and below this fraction, and nothing else grants it.
pub const HEALTH_BAND: f64 = 0.4;

/// A live modifier reads only attributes before its own, which rules out cycles.
const ATTRIBUTES: [&str; 5] = ["Might", "Wit", "Power", "Armour", "Speed"];
const VITALS: [&str; 3] = ["Health", "Stamina", "Mana"];
/// What is switched by one of these grants only later ones, unless a loop is wanted.
const MARKS: [&str; 6] = ["Mark.A", "Mark.B", "Mark.C.Deep", "Mark.C", "Mark.D", "Mark.E"];
const VITAL_TAGS: [&str; 5] = ["Band.Low", "Band.Mid", "Band.High", "Band.Empty", "State.Dead"];
const IMMUNITIES: [&str; 4] = ["Immune.Kind.Bad", "Immune.Kind", "Immune.Damage.Fire", "Immune.Damage"];
const KINDS: [&str; 3] = ["Kind.Good", "Kind.Bad", "Kind.Bad.Control"];
const EVENTS: [&str; 3] = ["Event.Ping", "Event.Ping.Loud", "Event.Pong"];
const SKILLS: [&str; 2] = ["Skill.Melee", "Skill.Spell"];
const DAMAGE_TYPES: [&str; 4] = ["Fire", "Physical", "Poison", "Drain"];
const MODES: [&str; 8] =
    ["independent", "strongest", "merge", "refresh", "replace", "extend", "count", "ignore"];
/// Their ends read only attributes that no live modifier changes.
const MOVING_BANDS: [&str; 2] = [
    r#"[{ tag = "Band.Mid", at_most = "5 + Might", fraction = false }]"#,
    r#"[{ tag = "Band.High", at_least = "0.5 + Wit / 150" }, { tag = "Band.Mid", at_least = 4, at_most = "6 + Wit", fraction = false }]"#,
];
const GAME_DATA: &str = r#"{ range = 5, sound = "whoosh", hidden = true, frames = [1, 2] }"#;
const LASTING_EFFECTS: usize = 12;
const INSTANT_EFFECTS: usize = 3;
const ABILITIES: usize = 5;

/// What tests rely on, and what random parts refer to.
const FIXED: &str = r#"
clocks = ["turn"]
innate = ["Nature"]
curves.Ramp = { points = [[0, 0], [10, 4], [40, 7]], interpolation = "linear" }
curves.Stairs = { points = [[0, 1], [8, 2], [16, 3]], interpolation = "step" }
functions.edge = { args = ["share"], formula = "Wit * share + 1" }
functions.most_health = "60 + Might * 3"
groups.Ranked.weights = [1, 0.5]
calculations.Linear = { scale = 1.5, bias = 0.1 }
calculations.Formula.formula = "input + source.Wit / 30"
calculations.Picky = { reject_if = "target.has('Mark.A')", reason = "marked" }
calculations.Native = { native = true, captures = ["Might"] }
calculations.Unregistered.native = true
diminishing.Control = { tags = ["Kind.Bad.Control"], factors = [1, 0.5, 0], reset = 3 }
healing.formula = "amount * (1 + source.Wit / 50)"
kits.Bare.vitals = []
effects.Probe = { name = "Probe", description = "Shows the dice.", icon = "die", duration = 1, magnitude = "roll(1, 1000000000)" }
effects.Echo = { duration = 1, on_apply = [{ apply = "Echo" }] }
effects.Focus = { duration = 6, status = "Status.Focus", active_if = "target.Power > 27" }
effects.Tether = { duration = 6, capture = "live", modifiers = [{ attribute = "Speed", add = "source.Wit" }] }

[damage]
outgoing = "amount * (1 + source.Power / 100)"
params = { pierce = 0 }
types.Fire.mitigation = "amount * if(event.has('Skill.Spell'), 1.25, 1 - target.Resist)"
types.Physical.mitigation = "amount * 50 / (50 + max(target.Armour - event.params.pierce, 0))"
types.Poison.outgoing = "amount"
types.Poison.shields = false
types.Drain.vital = "Mana"
"#;

/// Keys that only a host reads, in the definitions that have no random keys.
const LABELS: &str = r#"
[attributes.Fame]
data.range = 5
[curves.Flat]
points = [[0, 1], [1, 1]]
data.range = 5
[functions.one]
formula = "1"
data.range = 5
[groups.Lone]
weights = [1]
data.range = 5
[calculations.Same]
data.range = 5
[diminishing.Never]
tags = ["Event.Pong"]
factors = [1]
data.range = 5
[damage.types.Void]
data.range = 5
"#;

/// A template of each kind with a definition that extends it, and texts for players.
const RANKED: &str = r#"
[effects.Blight]
abstract = true
duration = [2, 3.5, 5]
period = 1
on_pulse = [{ damage = [1, 2, "rank"], type = "Poison" }]
[effects.Rot]
extends = "Blight"
rank = "source.Wit / 3"
tooltip = "Lasts {duration:1} s"
[abilities.Curse]
abstract = true
costs = { Mana = [4, 6, 9] }
cooldown = [3, 2]
do = [{ apply = "Rot" }]
[abilities.Wither]
extends = "Curse"
target = "optional"
rank = "source.Might / 6"
tooltip = "Costs {costs.Mana}"
[items.Charm]
abstract = true
abilities = ["Wither"]
[items.Ring]
extends = "Charm"
modifiers = [{ attribute = "Armour", add = 2.5 }]
tooltip = "Of {source.Wit} wit"
[kits.Cultist]
abstract = true
abilities = [{ ability = "Wither", rank = 2 }]
[kits.Witch]
extends = "Cultist"
[areas.Fog]
abstract = true
effects = [{ effect = "Rot", rank = 3 }]
[areas.Miasma]
extends = "Fog"
[surfaces.Slime]
abstract = true
effects = ["Rot"]
[surfaces.Ooze]
extends = "Slime"
[translations.de]
abilities.Wither.name = "Welken"
effects.Rot.tooltip = "Dauert {duration} s"
items.Ring.description = "Ein Ring."
"#;

/// The text of a ruleset, and that text loaded.
pub fn ruleset(seed: u64, style: Style) -> (String, Rules) {
    let mut rng = Rng::new(seed, "rules");
    let is_wild = style != Style::Passive;
    let tests_bands = is_wild && rng.percent(60);
    let topics = Topic::draw(style, &mut rng);
    let mut writer = Writer { rng, is_wild, tests_bands, topics };
    loop {
        let text = writer.ruleset();
        match Rules::from_toml(&text) {
            Ok(rules) => return (text, rules),
            Err(error) if error.diagnostics().iter().all(is_loop_or_remark) => {}
            Err(error) => {
                let fault = error.diagnostics().iter().find(|it| !is_loop_or_remark(it)).unwrap();
                panic!("seed {seed} gave rules that do not load:\n{fault}")
            }
        }
    }
}

/// Loops are left to chance, and rules in which the loader sees one are drawn again.
fn is_loop_or_remark(diagnostic: &Diagnostic) -> bool {
    let text = diagnostic.to_string();
    diagnostic.severity() != Severity::Error
        || text.contains("never settles")
        || text.contains("keep each other on")
        || text.contains("depend on themselves")
}

/// Where an action or a formula stands, which decides what it may name.
#[derive(Clone, Copy, Default)]
struct Site {
    /// Actions apply only effects from this one on, so that the number of instances stays small.
    first_effect: usize,
    /// Actions use only abilities from this one on. `None` where using any could go round without end.
    first_ability: Option<usize>,
    in_effect: bool,
    in_ability: bool,
    has_rank: bool,
    has_event: bool,
    /// In a trigger or a hook, where `other` and `applier` are parties.
    in_reaction: bool,
    /// Directly in a hook, where `amount` is a name.
    has_amount: bool,
    in_pulse: bool,
    in_on_remove: bool,
    in_then: bool,
    /// The effect or ability has the named values of `Writer::lasting_values`.
    has_lasting_values: bool,
    /// The trigger or hook has the named values of `Writer::passing_values`.
    has_passing_values: bool,
    has_vars: bool,
}

struct Writer {
    rng: Rng,
    is_wild: bool,
    /// Whether the tags of pools switch anything. A moving pool then keeps its direction and its fraction,
    /// since a band that turned its own pool around would flip every nanosecond.
    tests_bands: bool,
    topics: Vec<Topic>,
}

/// Adds each `key = value` with the chance in percent before it.
macro_rules! keys {
    ($writer:ident, $keys:ident; $($chance:expr => $key:literal = $value:expr;)*) => {$(
        if $writer.rng.percent($chance) {
            $keys.push(format!("{} = {}", $key, $value));
        }
    )*};
}

// After the macro, which they use.
mod abilities;
mod actions;
mod effects;
mod formulas;
mod modifiers;
mod reactions;
mod topics;

fn quoted(text: impl std::fmt::Display) -> String {
    format!("\"{text}\"")
}

fn inline(keys: &[String]) -> String {
    format!("{{ {} }}", keys.join(", "))
}

fn section(name: &str, keys: &[String]) -> String {
    format!("\n[{name}]\n{}\n", keys.join("\n"))
}

/// Pieces.
impl Writer {
    /// A chance that is 0 in passive rules.
    fn wild(&self, chance: usize) -> usize {
        if self.is_wild { chance } else { 0 }
    }

    fn word(&mut self, words: &[&str]) -> String {
        quoted(self.rng.pick(words))
    }

    fn list(&mut self, most: usize, mut item: impl FnMut(&mut Self) -> String) -> String {
        let items: Vec<String> = (0..self.rng.between(1, most)).map(|_| item(self)).collect();
        format!("[{}]", items.join(", "))
    }

    fn one_of(&mut self, words: &[&str]) -> String {
        format!("[{}]", self.word(words))
    }

    fn tested_tag(&mut self, level: usize) -> String {
        match () {
            () if self.tests_bands && self.rng.percent(35) => self.word(&VITAL_TAGS),
            () if self.rng.percent(self.wild(10)) => self.word(&MARKS),
            () => self.word(&MARKS[..level]),
        }
    }

    fn tested(&mut self, level: usize) -> String {
        format!("[{}]", self.tested_tag(level))
    }

    fn granted(&mut self, level: usize) -> String {
        let is_immunity = self.rng.percent(self.wild(20));
        self.one_of(if is_immunity { &IMMUNITIES } else { &MARKS[level..] })
    }

    fn lasting_effect(&mut self, first: usize) -> String {
        quoted(format!("E{:02}", self.rng.between(first, LASTING_EFFECTS - 1)))
    }

    /// An effect's name, or a tag of effects.
    fn matched_text(&mut self) -> String {
        if self.rng.percent(30) {
            format!("E{:02}", self.rng.below(LASTING_EFFECTS))
        } else {
            self.rng.pick(&["Kind", "Kind", "Kind.Good", "Kind.Bad"]).into()
        }
    }

    fn ability_name(&mut self) -> String {
        quoted(format!("A{}", self.rng.below(ABILITIES)))
    }

    fn grant(&mut self) -> String {
        let name = self.ability_name();
        match self.rng.below(10) {
            0 | 1 => format!("{{ ability = {name}, rank = 3 }}"),
            2 => format!("{{ ability = {name}, params = {{ rank = 2 }} }}"),
            _ => name,
        }
    }

    fn calculation(&mut self) -> String {
        let is_failing = self.rng.percent(self.wild(8));
        self.word(if is_failing {
            &["Picky", "Picky", "Unregistered"]
        } else {
            &["Native", "Native", "Native", "Linear", "Formula"]
        })
    }
}

/// Definitions other than effects.
impl Writer {
    fn ruleset(&mut self) -> String {
        let tags = [&MARKS[..], &VITAL_TAGS[..4], &KINDS, &EVENTS, &SKILLS].concat();
        let mut text = format!("tags = {tags:?}{FIXED}");
        text += &self.damage_keys();
        text += &self.attributes();
        text += &self.vitals();
        let first_mode = self.rng.below(MODES.len());
        text.extend(
            (0..LASTING_EFFECTS).map(|index| self.lasting(index, MODES[(first_mode + index) % MODES.len()])),
        );
        text.extend((0..INSTANT_EFFECTS).map(|index| self.instant(index)));
        text.extend((0..ABILITIES).map(|index| self.ability(index)));
        if self.has(Topic::Memory) {
            text += &section("functions.lucky", &["formula = \"random() < Wit / 12\"".into()]);
        }
        if self.has(Topic::Casts) {
            text += LABELS;
        }
        if self.has(Topic::Timers) {
            // `Echo` applies itself without end, so this ending meets a limit outside any command.
            text += &section(
                "effects.Fuse",
                &["duration = 0.5".into(), "on_expire = [{ apply = \"Echo\" }]".into()],
            );
        }
        if self.has(Topic::Ranks) {
            text += RANKED;
        }
        text + &self.holds()
    }

    /// More keys of the `[damage]` table, with which `FIXED` ends.
    fn damage_keys(&mut self) -> String {
        let layers = [
            "[{ vital = \"Stamina\", factor = 2 }, \"Health\"]",
            "[{ vital = \"Mana\", factor = 0 }, \"Health\"]",
            "[\"Mana\", { vital = \"Stamina\", factor = 0.5 }, \"Health\"]",
            "[\"Health\", \"Stamina\"]",
        ];
        let mut keys = Vec::new();
        keys! { self, keys;
            self.with(Topic::Hits, 70) => "conversions" = self.list(3, Self::conversion);
            self.with(Topic::Hits, 70) => "types.Fire.vitals" = self.rng.pick(&layers);
            self.with(Topic::Hits, 30) => "types.Poison.vitals" = self.rng.pick(&layers);
        }
        keys.join("\n") + "\n"
    }

    /// Types become only later ones of this order, which rules out loops.
    fn conversion(&mut self) -> String {
        let order = ["Physical", "Poison", "Fire", "Drain"];
        let from = self.rng.pick(&[0, 0, 1, 2]);
        let has_share = self.rng.percent(80);
        let mut keys = Vec::new();
        keys! { self, keys;
            100 => "from" = quoted(order[from]);
            100 => "to" = self.word(&order[from + 1..]);
            if has_share { 100 } else { 0 } => "share" = self.word(&["0.25", "0.6", "1", "source.Wit / 10", "source.has('Mark.A')"]);
            if has_share { 25 } else { 100 } => "extra" = self.word(&["0.1", "max(source.Might, 0) / 40"]);
        }
        inline(&keys)
    }

    fn attributes(&mut self) -> String {
        // At -20, the maximum of health is 0.
        let least_might = if self.is_wild && !self.tests_bands { -30 } else { -10 };
        let mut keys = Vec::new();
        keys! { self, keys;
            100 => "Might" = format!("{{ base = 10, min = {least_might}, max = 200 }}");
            100 => "Wit" = format!("{{ base = {}, min = 0, max = 60 }}", self.rng.pick(&[4.0, 7.7]));
            100 => "Power" = format!("{{ base = {}, max = 500 }}", self.word(&["Might * 2 + Wit", "edge(1.5) + Ramp(Might)"]));
            100 => "Armour" = format!("{{ base = \"Power / 3\", final = {} }}", self.word(&["round(value)", "min(value, 20) + sqrt(max(value - 20, 0))"]));
            100 => "Speed" = format!("{{ base = 1, min = 0, max = {} }}", self.word(&["30", "3 + Wit"]));
            100 => "Tempo" = "{ base = \"Speed\", min = 0, max = 2 }";
            100 => "Resist" = "{ base = \"Wit / 40\", min = 0, max = 1 }";
        }
        section("attributes", &keys)
    }

    fn vitals(&mut self) -> String {
        let most_mana = if self.tests_bands { "10 + Wit * 5" } else { "Wit * 5" };
        let maxima = ["most_health()", self.rng.pick(&["50", "20 + Speed * 10"]), most_mana];
        let bands = [
            format!("[{{ tag = \"Band.Low\", at_most = {HEALTH_BAND} }}]"),
            "[{ tag = \"Band.Mid\", at_least = 0.25, at_most = 0.75 }]".into(),
            "[{ tag = \"Band.High\", at_least = 0.9 }, { tag = \"Band.Mid\", at_most = 0.5 }]".into(),
        ];
        let mut text = format!("\n[roles]\nauto_death = {}\n", self.rng.percent(85));
        if self.rng.percent(30) {
            text += "health = \"Health\"\nstamina = \"Stamina\"\n";
        }
        if self.rng.percent(self.wild(30)) {
            text += "time_scale = \"Tempo\"\n";
        }
        for ((name, max), bands) in VITALS.into_iter().zip(maxima).zip(bands) {
            let mut keys = vec![format!("max = \"{max}\"")];
            // Tests rely on the fixed band of health, and on health that only hits and regeneration move.
            let varies =
                |writer: &Self, chance| if name == "Health" { 0 } else { writer.with(Topic::Memory, chance) };
            let bands =
                if self.rng.percent(varies(self, 50)) { self.rng.pick(&MOVING_BANDS).into() } else { bands };
            if self.is_wild {
                let moves = self.rng.percent(80);
                let is_free = !(moves && self.tests_bands);
                let rates = ["10", "3.7", "-2.5", "Speed * 3", "Wit - 6"];
                keys! { self, keys;
                    100 => "bands" = bands;
                    if moves { 100 } else { 0 } => "regen" = self.word(&rates[..if is_free { 5 } else { 4 }]);
                    50 => "regen_delay" = self.word(&["0.5", "2", "Wit / 7"]);
                    35 => "delay_on" = self.word(&["loss", "loss", "loss", "change"]);
                    25 => "regen_from_empty" = false;
                    if name == "Health" { 0 } else { 30 } => "start" = self.rng.pick(&["\"empty\"", "12"]);
                    if is_free { 80 } else { 0 } => "on_max_change" = self.word(&["keep_fraction", "keep_value", "keep_missing"]);
                    60 => "depleted_tag" = quoted("Band.Empty");
                    30 => "depleted_event" = self.word(&EVENTS);
                    30 => "on_depleted" = self.actions(2, Site::default());
                    20 => "on_full" = self.actions(1, Site::default());
                    15 => "cross_affects" = false;
                    if moves && is_free { varies(self, 60) } else { 0 } => "toward" = self.word(&["15", "Might * 2", "Speed * 10"]);
                    self.with(Topic::Casts, 10) => "data" = GAME_DATA;
                }
            }
            text += &section(&format!("vitals.{name}"), &keys);
        }
        text
    }

    fn held_effect(&mut self, first: usize) -> String {
        let mut keys = vec![format!("effect = {}", self.lasting_effect(first))];
        keys! { self, keys;
            40 => "magnitude" = self.word(&["0.7", "1.6", "1 + source.Wit / 20"]);
            15 => "stacks" = 2;
            15 => "rank" = 2;
        }
        if !keys.iter().any(|key| key.starts_with("rank")) {
            keys! { self, keys; 5 => "params" = "{ rank = 3 }"; }
        }
        inline(&keys)
    }

    /// Its effects and tags switch only what comes after `first_effect`.
    fn hold(&mut self, first_effect: usize) -> Vec<String> {
        let mut keys = Vec::new();
        keys! { self, keys;
            self.with(Topic::Casts, 10) => "data" = GAME_DATA;
            85 => "effects" = self.list(2, |writer| writer.held_effect(first_effect));
            35 => "grants" = self.granted(Self::level(first_effect));
        }
        keys
    }

    fn holds(&mut self) -> String {
        let (site, mut nature) = (Site { in_effect: true, ..Site::default() }, Vec::new());
        keys! { self, nature;
            100 => "modifiers" = "[{ attribute = \"Armour\", add = 1.1 }]";
            self.with(Topic::Hooks, 50) => "hooks" = self.list(2, |writer| writer.hook(site));
            self.wild(60) => "triggers" = self.list(2, |writer| writer.trigger(site));
        }
        let mut text = section("effects.Nature", &nature);
        for index in 0..3 {
            let [mut kit, mut item, mut area, mut surface] = [(); 4].map(|()| self.hold(0));
            keys! { self, kit;
                100 => "abilities" = self.list(5, Self::grant);
                70 => "base" = self.rng.pick(&["{ Might = 14 }", "{ Wit = 11.3, Speed = 1.2 }", "{ Armour = \"Might\" }"]);
                25 => "vitals" = self.rng.pick(&["[\"Health\"]", "[\"Health\", \"Mana\"]", "[\"Stamina\"]"]);
                15 => "auto_death" = false;
            }
            keys! { self, surface; 15 => "abilities" = self.list(1, Self::grant); }
            keys! { self, area; 15 => "abilities" = self.list(1, Self::grant); }
            keys! { self, item; 50 => "abilities" = self.list(2, Self::grant); }
            keys! { self, area; 35 => "affects" = self.tested(MARKS.len()); }
            let first_effect = self.rng.below(LASTING_EFFECTS);
            let mut cross_affect = self.hold(first_effect);
            keys! { self, cross_affect;
                100 => "when" = self.tested_tag(Self::level(first_effect));
                30 => "descendants" = true;
                20 => "abilities" = self.list(1, Self::grant);
            }
            let sections = [
                ("kits.K", kit),
                ("items.T", item),
                ("areas.R", area),
                ("surfaces.S", surface),
                ("cross_affects.X", cross_affect),
            ];
            text.extend(sections.iter().map(|(name, keys)| section(&format!("{name}{index}"), keys)));
        }
        text
    }
}
