//! Random actions.

use super::*;

impl Writer {
    pub(super) fn actions(&mut self, most: usize, site: Site) -> String {
        self.list(most, |writer| writer.action(site))
    }

    fn action(&mut self, site: Site) -> String {
        let amount = self.action_amount(site);
        let (verb, takes_calculation) = match self.verb_of_topics(&amount, site) {
            Some(verb) => (
                verb.clone(),
                ["damage", "retime", "var", "revive"].iter().any(|name| verb.starts_with(name)),
            ),
            None => self.verb(&amount, site),
        };
        let is_one_of = |verbs: &[&str]| verbs.iter().any(|name| verb.starts_with(&format!("{name} =")));
        let takes_from = is_one_of(&["damage", "heal", "apply", "emit", "kill"]);
        let takes_by = is_one_of(&["remove", "cleanse", "retime"]);
        let takes_raw = is_one_of(&["damage", "heal"]);
        let mut keys = vec![verb];
        keys! { self, keys;
            35 => "to" = self.recipient(site);
            if takes_from { self.with(Topic::Ownership, 25) } else { 0 } => "from" = self.doer(site);
            if takes_by { self.with(Topic::Ownership, 40) } else { 0 } => "by" = self.doer(site);
            if takes_raw { self.with(Topic::Hits, 15) } else { 0 } => "raw" = true;
            10 => "if" = self.condition();
            8 => "chance" = 0.6;
            if takes_calculation { 35 } else { 0 } => "calculation" = self.calculation();
            if site.in_effect { 10 } else { 0 } => "capture" = self.word(&["live", "snapshot"]);
        }
        inline(&keys)
    }

    /// A value for `to`.
    fn recipient(&mut self, site: Site) -> String {
        match () {
            () if self.uses(Topic::Ownership, 30) => {
                format!("{{ {} = \"{}\" }}", self.rng.pick(&["holders", "source_of"]), self.matched_text())
            }
            () if self.rng.percent(5) => quoted("target"),
            () if site.in_reaction => self.word(&["other", "other", "applier"]),
            () if site.in_on_remove => self.word(&["other", "source"]),
            () => quoted("source"),
        }
    }

    /// A value for `from` or `by`.
    fn doer(&mut self, site: Site) -> String {
        match () {
            () if self.rng.percent(25) => format!("{{ source_of = \"{}\" }}", self.matched_text()),
            () if site.in_reaction => self.word(&["source", "applier", "applier", "other", "other", "none"]),
            () if site.in_on_remove => self.word(&["source", "target", "other", "other", "none"]),
            () => self.word(&["source", "target", "target", "none"]),
        }
    }

    /// Now and then, a verb that only the ruleset's topics allow.
    fn verb_of_topics(&mut self, amount: &str, site: Site) -> Option<String> {
        let timers = self.has(Topic::Timers);
        let change = self.rng.pick(&["add = 1.5", "add = -1", "set = 0", "set = 2", "multiply = 0.5"]);
        let abilities = if self.rng.percent(50) { self.ability_name() } else { self.word(&SKILLS) };
        let first_ability = site.first_ability.filter(|&first| first < ABILITIES && self.has(Topic::Casts));
        Some(match self.rng.below(50) {
            0 | 1 if timers => format!("retime = \"{}\", {change}", self.matched_text()),
            2 if timers => format!("cooldown = {abilities}, {change}"),
            3 if timers => format!("cancel = {abilities}"),
            4 if timers => self.rng.pick(&["kill = true", "revive = 0.5"]).into(),
            5..9 => {
                let ability = self.rng.between(first_ability?, ABILITIES - 1);
                format!("activate = \"A{ability}\"{}", self.rng.pick(&["", ", free = true"]))
            }
            9..18 if site.has_vars => format!("var = {}, {change}", self.word(&["charge", "gauge"])),
            18..22 if self.has(Topic::Hits) => {
                let mut types = DAMAGE_TYPES;
                self.rng.shuffle(&mut types);
                let mut parts = vec![format!("{} = \"2 * ({amount})\"", types[0])];
                for name in &types[1..self.rng.between(1, 3)] {
                    parts.push(format!("{name} = \"{}\"", self.action_amount(site)));
                }
                format!("damage = {}", inline(&parts))
            }
            _ => return None,
        })
    }

    /// With whether it has a number to calculate.
    fn verb(&mut self, amount: &str, site: Site) -> (String, bool) {
        let mut keys = Vec::new();
        match self.rng.below(22) {
            0 | 1 => keys.push(format!("heal = \"{amount}\"")),
            2..=4 => {
                let changes = [
                    format!("add = \"{amount}\""),
                    format!("add = \"-3 * ({amount})\""),
                    format!("set = \"{amount}\""),
                    "multiply = 0.5".into(),
                ];
                keys.push(format!("vital = {}, {}", self.word(&VITALS), self.rng.pick(&changes)));
            }
            5 => {
                let change = self.rng.pick(&["add = 0.7", "add = -1.1", "set = 9", "multiply = 0.9"]);
                keys.push(format!("base = {}, {change}", self.word(&["Might", "Wit", "Speed"])));
            }
            6..=10 if site.first_effect < LASTING_EFFECTS => {
                keys! { self, keys;
                    100 => "apply" = self.lasting_effect(site.first_effect);
                    30 => "magnitude" = quoted(format!("({amount}) / 5"));
                    20 => "duration" = self.word(&["0", "1.5", "roll(1, 3)"]);
                    15 => "stacks" = 2;
                    15 => "rank" = 2;
                }
            }
            11 if self.rng.percent(50) => return (format!("remove = {}", self.lasting_effect(0)), false),
            11 => keys.push(format!("remove = {}, stacks = 1", self.lasting_effect(0))),
            12 => keys.push(format!(
                "cooldown = {}, add = {}",
                self.ability_name(),
                self.rng.pick(&[-1.0, 0.5])
            )),
            13 if !site.in_then => {
                let site = Site { has_event: true, in_then: true, ..site };
                return (format!("then = {}", self.actions(2, site)), false);
            }
            14 => keys.push(format!("cleanse = {}, count = {}", self.word(&KINDS), self.rng.between(1, 3))),
            15 => {
                return (
                    format!("{} = {}", self.rng.pick(&["tag", "untag", "untag"]), self.word(&MARKS)),
                    false,
                );
            }
            16 => keys.push(format!("emit = {}, magnitude = \"{amount}\"", self.word(&EVENTS))),
            17 if site.in_effect => keys.push(format!("stacks = {}", self.rng.pick(&[-1, -1, 1]))),
            18 if !site.in_effect => keys.push(format!("apply = \"I{}\"", self.rng.below(INSTANT_EFFECTS))),
            _ => {
                keys! { self, keys;
                    100 => "damage" = quoted(format!("2 * ({amount})"));
                    75 => "type" = self.word(&DAMAGE_TYPES);
                    15 => "tags" = self.one_of(&SKILLS);
                    15 => "params" = "{ pierce = 5 }";
                }
            }
        }
        (keys.join(", "), true)
    }
}
