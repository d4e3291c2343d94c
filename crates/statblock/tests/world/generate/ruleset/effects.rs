//! Random effects, and the actions in them.

use super::*;

/// Actions.
impl Writer {
    pub(super) fn actions(&mut self, most: usize, site: Site) -> String {
        self.list(most, |writer| writer.action(site))
    }

    fn action(&mut self, site: Site) -> String {
        let amount = if self.rng.percent(8) { "roll(1, 6)".into() } else { self.amount(site) };
        let (verb, takes_calculation) = self.verb(&amount, site);
        let mut keys = vec![verb];
        let parties: &[&str] = if site.in_trigger { &["other", "other", "applier"] } else { &["source"] };
        keys! { self, keys;
            30 => "to" = self.word(parties);
            10 => "if" = self.condition();
            8 => "chance" = 0.6;
            if takes_calculation { 35 } else { 0 } => "calculation" = self.calculation();
            if site.in_effect { 10 } else { 0 } => "capture" = self.word(&["live", "snapshot"]);
        }
        inline(&keys)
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
                return (
                    format!("then = {}", self.actions(2, Site { has_event: true, in_then: true, ..site })),
                    false,
                );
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

/// Effects.
impl Writer {
    /// Later effects are switched by later marks, so that a cross-affect can hold one without a loop.
    pub(super) fn level(index: usize) -> usize {
        [1, 2, 4, 5][index * 4 / LASTING_EFFECTS]
    }

    pub(super) fn lasting(&mut self, index: usize, mode: &str) -> String {
        let site = Site { first_effect: index + 1, in_effect: true, has_rank: true, ..Site::default() };
        let (level, is_live) = (Self::level(index), self.rng.percent(25));
        let mut keys = vec!["neutral = 1".into(), "params = { rank = 1 }".into()];
        let magnitudes =
            ["0.6", "1.3", "2", "0.5 + source.Wit / 10", "1 + target.Might / 30", "roll(1, 4) / 2"];
        keys! { self, keys;
            70 => "status" = quoted(format!("Status.S{index}"));
            80 => "tags" = self.one_of(&KINDS);
            if is_live { 100 } else { 0 } => "capture" = quoted("live");
            85 => "magnitude" = self.word(&magnitudes[..if is_live { 5 } else { 6 }]);
            85 => "duration" = self.word(&["1", "2", "3", "4.5", "8", "2 / 3", "1 + target.Wit / 4", "roll(1, 5)"]);
            100 => "stacking" = self.stacking(mode, site);
            100 => "modifiers" = self.list(3, |writer| writer.modifier(is_live, site));
            40 => "grants" = self.granted(level);
            8 => "blocks" = self.one_of(&["Ability", "Skill.Melee", "Skill.Spell"]);
            15 => "abilities" = self.list(2, Self::grant);
            20 => "resisted_by" = quoted("Resist");
            20 => "duration_resisted_by" = quoted("Resist");
            8 => "requires" = self.tested(level);
            12 => "blocked_by" = self.tested(level);
            8 => "if" = self.condition();
            25 => "suspended_by" = self.tested(level);
            8 => "active_while" = self.tested(level);
            if is_live { 35 } else { 0 } => "active_if" = self.switch(level);
            15 => "removed_by" = self.tested(MARKS.len());
            15 => "ends_with_source" = true;
            20 => "cue" = self.word(&["Cue.Glow", "Cue.Hum"]);
            20 => "absorb" = self.absorb(site);
            self.wild(40) => "on_apply" = self.actions(3, site);
            self.wild(25) => "on_expire" = self.actions(2, site);
            self.wild(40) => "triggers" = self.list(2, |writer| writer.trigger(site));
        }
        match self.rng.below(12) {
            0 => keys.push("clock = \"turn\"".into()),
            1 => keys.push("clock = \"turn\"\nclock_of = \"source\"".into()),
            2 => keys.push("clock = \"world\"".into()),
            _ => {}
        }
        if self.rng.percent(self.wild(45)) {
            keys! { self, keys;
                100 => "period" = self.word(&["0.5", "1", "1", "2 / 3", "0.5 + abs(source.Wit) / 20"]);
                100 => "on_pulse" = self.actions(2, site);
                30 => "pulse_on_apply" = true;
                50 => "on_resume" = self.word(&["keep", "restart", "pulse"]);
            }
        }
        section(&format!("effects.E{index:02}"), &keys)
    }

    fn switch(&mut self, level: usize) -> String {
        let (mark, effect) = (self.rng.pick(&MARKS[..level]), self.rng.below(LASTING_EFFECTS));
        match self.rng.below(if self.is_wild { 3 } else { 1 }) {
            0 => quoted(format!("not target.has('{mark}')")),
            1 => quoted(format!("target.stacks('E{effect:02}') < 2")),
            _ => self.word(&["target.Might >= 10", "target.Wit < 9"]),
        }
    }

    fn stacking(&mut self, mode: &str, site: Site) -> String {
        let mut keys = vec![format!("mode = \"{mode}\"")];
        let only = |modes: &[&str], chance| if modes.contains(&mode) { chance } else { 0 };
        keys! { self, keys;
            25 => "per" = quoted("source");
            only(&["independent", "count"], 100) + only(&["strongest"], 50) => "limit" = self.rng.between(2, 4);
            only(&["merge", "refresh", "extend", "count"], 30) => "restart_period" = true;
            only(&["refresh"], 50) => "carry_over" = 0.3;
            only(&["extend"], 50) => "max_duration" = 7;
            only(&["count"], 30) => "restart" = false;
            only(&["count"], 25) => "deny" = true;
            only(&["count"], 40) => "expire" = quoted("one");
            only(&["count"], self.wild(50)) => "on_overflow" = self.actions(2, site);
        }
        inline(&keys)
    }

    fn modifier(&mut self, effect_is_live: bool, site: Site) -> String {
        let is_live = effect_is_live != self.rng.percent(15);
        // Magnitudes read the first two attributes, so what follows its magnitude leaves those alone.
        let position = self.rng.between(if is_live || effect_is_live { 2 } else { 0 }, ATTRIBUTES.len() - 1);
        let amount = if is_live {
            let (who, read) = (self.rng.pick(&["source", "target"]), self.rng.pick(&ATTRIBUTES[..position]));
            let failing = format!("3 / (1 - {who}.has('Mark.B'))");
            let follows = [
                format!("{who}.{read} / 3"),
                format!("1 + 2 * {who}.has('Mark.C')"),
                "magnitude * min(stacks, 5)".into(),
            ];
            if self.rng.percent(self.wild(10)) { failing } else { self.rng.pick(&follows) }
        } else {
            self.amount(site)
        };
        let operation = match self.rng.below(12) {
            0..=2 => format!("add = \"{amount}\""),
            3 => format!("add = \"-({amount})\""),
            4 | 5 => format!("increase = \"({amount}) / 10 - 0.3\""),
            6 => format!("multiply = \"0.7 + ({amount}) / 10\""),
            7 | 8 => "multiply = \"magnitude\"".into(),
            9 | 10 => format!("add_final = \"{amount}\""),
            _ => format!("override = \"{amount}\", priority = {}", self.rng.below(2)),
        };
        let can_rank = !operation.starts_with("override");
        let mut keys = vec![format!("attribute = \"{}\"", ATTRIBUTES[position]), operation];
        keys! { self, keys;
            if is_live == effect_is_live { 0 } else { 100 } => "capture" = quoted(if is_live { "live" } else { "snapshot" });
            if can_rank { 25 } else { 0 } => "group" = quoted("Ranked");
            if is_live { 0 } else { 25 } => "calculation" = self.calculation();
        }
        inline(&keys)
    }

    fn absorb(&mut self, site: Site) -> String {
        let mut keys = vec![format!("amount = \"3 * ({})\"", self.amount(site))];
        keys! { self, keys;
            30 => "types" = self.one_of(&DAMAGE_TYPES);
            30 => "priority" = 1;
        }
        inline(&keys)
    }

    pub(super) fn trigger(&mut self, site: Site) -> String {
        let site = Site { has_event: true, in_trigger: true, ..site };
        let on = if self.rng.percent(20) { self.rng.pick(&EVENTS) } else { self.rng.pick(&OCCASIONS) };
        let (mut keys, chains) = (vec![format!("on = \"{on}\"")], self.rng.percent(20));
        let saves = on == "lethal" && self.rng.percent(60);
        keys! { self, keys;
            100 => "do" = if saves { "[{ heal = 20 }]".into() } else { self.actions(if chains { 1 } else { 2 }, site) };
            if chains { 100 } else { 0 } => "chain" = true;
            15 => "if" = self.word(&["event.dealt > 3", "not event.has('Damage.Fire')", "other.Might > 5"]);
            15 => "chance" = 0.5;
            if chains { 80 } else { 30 } => "cooldown" = self.rng.pick(&[0.5, 2.0]);
        }
        if keys.last().is_some_and(|key| key.starts_with("cooldown")) {
            keys! { self, keys; 30 => "clock" = self.word(&["turn", "world"]); }
        }
        inline(&keys)
    }

    pub(super) fn instant(&mut self, index: usize) -> String {
        let (site, mut keys) = (Site { in_effect: true, has_rank: true, ..Site::default() }, Vec::new());
        keys! { self, keys;
            100 => "params" = "{ rank = 1 }";
            100 => "magnitude" = 1.5;
            50 => "tags" = self.one_of(&KINDS);
            50 => "cue" = quoted("Cue.Flash");
            self.wild(100) => "on_apply" = self.actions(4, site);
        }
        section(&format!("effects.I{index}"), &keys)
    }
}
