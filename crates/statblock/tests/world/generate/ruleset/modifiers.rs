//! Random modifiers, of attributes and of hits, abilities and effects.

use super::*;

impl Writer {
    pub(super) fn modifiers(&mut self, effect_is_live: bool, site: Site) -> String {
        let most = if self.has(Topic::ScopedModifiers) { 4 } else { 3 };
        self.list(most, |writer| writer.modifier(effect_is_live, site))
    }

    fn modifier(&mut self, effect_is_live: bool, site: Site) -> String {
        let is_live = effect_is_live != self.rng.percent(15);
        // Magnitudes read the first two attributes, so what follows its magnitude leaves those alone.
        let position = self.rng.between(if is_live || effect_is_live { 2 } else { 0 }, ATTRIBUTES.len() - 1);
        let amount = if is_live { self.live_amount(position, site) } else { self.amount(site) };
        let mut keys = if self.uses(Topic::ScopedModifiers, 40) {
            self.scoped_modifier(&amount)
        } else {
            vec![format!("attribute = \"{}\"", ATTRIBUTES[position]), self.operation(&amount)]
        };
        let can_rank = !keys.iter().any(|key| key.starts_with("override"));
        let is_endless = keys.iter().any(|key| key.ends_with("inf"));
        keys! { self, keys;
            if is_live == effect_is_live { 0 } else { 100 } => "capture" = quoted(if is_live { "live" } else { "snapshot" });
            if can_rank { 25 } else { 0 } => "group" = quoted("Ranked");
            if is_live || is_endless { 0 } else { 25 } => "calculation" = self.calculation();
        }
        inline(&keys)
    }

    fn operation(&mut self, amount: &str) -> String {
        match self.rng.below(12) {
            0..=2 => format!("add = \"{amount}\""),
            3 => format!("add = \"-({amount})\""),
            4 | 5 => format!("increase = \"({amount}) / 10 - 0.3\""),
            6 => format!("multiply = \"0.7 + ({amount}) / 10\""),
            7 | 8 => "multiply = \"magnitude\"".into(),
            9 | 10 => format!("add_final = \"{amount}\""),
            _ => format!("override = \"{amount}\", priority = {}", self.rng.below(2)),
        }
    }

    fn scoped_modifier(&mut self, amount: &str) -> Vec<String> {
        let hits = ["damage", "damage", "damage_taken", "damage_taken", "healing", "healing_taken"];
        let uses = ["cost", "cooldown", "active"];
        let applications = ["duration", "duration_taken", "period", "magnitude"];
        let (of, tags) = match self.rng.below(15) {
            0 | 1 if self.has(Topic::Timers) => ("recharge", self.one_of(&SKILLS)),
            2 | 3 if self.has(Topic::Memory) => {
                (self.rng.pick(&["let.force", "let.cut"]), self.one_of(&["Skill", "Kind"]))
            }
            4..7 => (self.rng.pick(&uses), self.one_of(&SKILLS)),
            7..11 => (self.rng.pick(&applications), self.one_of(&["Kind", "Kind.Good", "Kind.Bad"])),
            _ => (self.rng.pick(&hits), self.tags_of_hits()),
        };
        let operation = match of {
            // Very short periods would only make games slow.
            "period" => {
                self.rng.pick(&["add = 0.3", "increase = 0.5", "multiply = 0", "override = 0.4"]).into()
            }
            // A magnitude that scaled the next one would soon be too large to compare.
            "magnitude" => {
                self.rng.pick(&["add = 0.2", "add = -0.5", "increase = 0.5", "override = 0.8"]).into()
            }
            "duration" if self.rng.percent(15) => "override = inf".into(),
            _ => self.operation(amount),
        };
        let mut keys = vec![format!("of = \"{of}\""), operation];
        keys! { self, keys;
            50 => "for" = tags;
            if of == "cost" { 40 } else { 0 } => "vital" = self.word(&VITALS);
        }
        keys
    }

    /// A value for `for`, where hits are tested.
    pub(super) fn tags_of_hits(&mut self) -> String {
        let lists: [&[&str]; 6] = [
            &["Damage.Fire"],
            &["Damage.Physical"],
            &["Damage"],
            &["Skill"],
            &["Kind.Bad"],
            &["Damage.Physical", "Damage.Fire"],
        ];
        format!("{:?}", self.rng.pick(&lists))
    }
}
