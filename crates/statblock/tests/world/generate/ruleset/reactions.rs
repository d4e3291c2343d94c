//! Random triggers and hooks.

use super::*;

const OCCASIONS: [&str; 8] =
    ["damaged", "damage_blocked", "dealt_damage", "healed", "dealt_kill", "died", "activated", "lethal"];
const STAGES: [&str; 7] = ["dealing", "incoming", "mitigated", "unshielded", "healing", "effect", "ability"];

impl Writer {
    pub(super) fn trigger(&mut self, site: Site) -> String {
        let on = match () {
            () if self.rng.percent(20) => self.rng.pick(&EVENTS),
            () if self.uses(Topic::Reactions, 25) => self.rng.pick(&["dealt_healing", "applied", "received"]),
            () => self.rng.pick(&OCCASIONS),
        };
        let chains = self.rng.percent(20);
        // These react to what triggers do, so an ability that they used could set them off again.
        let may_loop = chains || ["dealt_kill", "died", "lethal"].contains(&on);
        let mut site = Site { has_event: true, first_ability: (!may_loop).then_some(0), ..site };
        let mut keys = self.begin_reaction(on, &mut site);
        let saves = on == "lethal" && self.rng.percent(60);
        let is_once = self.uses(Topic::Reactions, 60);
        keys! { self, keys;
            100 => "do" = if saves { "[{ heal = 20 }]".into() } else { self.actions(if chains { 1 } else { 2 }, site) };
            if chains { 100 } else { 0 } => "chain" = if is_once { "\"once\"" } else { "true" };
            self.with(Topic::Reactions, 15) => "for" = self.tags_met(on);
            15 => "if" = self.word(&["event.dealt > 3", "not event.has('Damage.Fire')", "other.Might > 5"]);
            15 => "chance" = 0.5;
        }
        self.add_cooldown(if chains && !is_once { 80 } else { 30 }, &mut keys);
        inline(&keys)
    }

    pub(super) fn hook(&mut self, site: Site) -> String {
        let on = self.rng.pick(&STAGES);
        let mut site = Site { has_amount: true, ..site };
        let mut keys = self.begin_reaction(on, &mut site);
        let amount = self.amount(site);
        let change = match self.rng.below(12) {
            0 | 1 => None,
            2 => Some("block = true".into()),
            3 | 5 | 7 if on == "healing" => Some("block = true".into()),
            _ if on == "ability" => Some("block = true".into()),
            3 | 4 => Some(format!("add = \"{amount}\"")),
            5 | 6 => Some(format!("add = \"-({amount})\"")),
            7 | 8 => Some(format!("multiply = \"0.4 + ({amount}) / 10\"")),
            9 if on == "effect" => Some("set = inf".into()),
            _ => Some(format!("set = \"{amount}\"")),
        };
        let blocks = change.as_ref().is_some_and(|change| change.starts_with("block"));
        let conditions = ["amount > 3", "other.Might > 8", "target.fraction('Health') < 0.7", "stacks < 2"];
        keys! { self, keys;
            if change.is_none() { 100 } else { 40 } => "do" = self.actions(2, site);
            35 => "for" = self.tags_met(on);
            25 => "if" = self.word(&conditions);
            if blocks { 60 } else { 15 } => "chance" = 0.5;
            20 => "priority" = self.rng.pick(&[-1, 1]);
        }
        keys.extend(change);
        self.add_cooldown(30, &mut keys);
        inline(&keys)
    }

    /// The first keys of a trigger or a hook. The site gains the names that those keys bring.
    fn begin_reaction(&mut self, on: &str, site: &mut Site) -> Vec<String> {
        let mut keys = vec![format!("on = \"{on}\"")];
        site.in_reaction = true;
        if self.uses(Topic::Reactions, 20) {
            keys.push(format!("let = {}", self.passing_values(*site)));
            site.has_passing_values = true;
        }
        keys
    }

    /// A value for `for` that suits an occasion or a stage.
    fn tags_met(&mut self, on: &str) -> String {
        match on {
            "effect" | "applied" | "received" => self.one_of(&KINDS),
            "ability" | "activated" => self.one_of(&SKILLS),
            _ => self.tags_of_hits(),
        }
    }

    fn add_cooldown(&mut self, chance: usize, keys: &mut Vec<String>) {
        if self.rng.percent(chance) {
            keys! { self, keys;
                100 => "cooldown" = self.rng.pick(&[0.5, 2.0]);
                30 => "clock" = self.word(&["turn", "world"]);
            }
        }
    }
}
