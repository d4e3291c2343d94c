//! Random effects.

use super::*;

impl Writer {
    /// Later effects are switched by later marks, so that a cross-affect can hold one without a loop.
    pub(super) fn level(index: usize) -> usize {
        [1, 2, 4, 5][index * 4 / LASTING_EFFECTS]
    }

    pub(super) fn lasting(&mut self, index: usize, mode: &str) -> String {
        let site = Site {
            first_effect: index + 1,
            in_effect: true,
            has_rank: true,
            // The first always has them, so that a modifier of a named value names one that exists.
            has_lasting_values: self.uses(Topic::Memory, if index == 0 { 100 } else { 30 }),
            has_vars: self.uses(Topic::Memory, 35),
            ..Site::default()
        };
        let (level, is_live) = (Self::level(index), self.rng.percent(25));
        let mut keys = vec!["neutral = 1".into(), "params = { rank = 1 }".into()];
        let magnitudes =
            ["0.6", "1.3", "2", "0.5 + source.Wit / 10", "1 + target.Might / 30", "roll(1, 4) / 2"];
        keys! { self, keys;
            70 => "status" = quoted(format!("Status.S{index}"));
            80 => "tags" = self.one_of(&KINDS);
            if is_live { 100 } else { 10 } => "capture" = quoted(if is_live { "live" } else { "snapshot" });
            85 => "magnitude" = self.word(&magnitudes[..if is_live { 5 } else { 6 }]);
            85 => "duration" = self.word(&["1", "2", "3", "4.5", "8", "2 / 3", "1 + target.Wit / 4", "roll(1, 5)"]);
            100 => "stacking" = self.stacking(mode, site);
            100 => "modifiers" = self.modifiers(is_live, site);
            if site.has_lasting_values { 100 } else { 0 } => "let" = self.lasting_values();
            if site.has_vars { 100 } else { 0 } => "vars" = self.vars();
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
            20 => "absorb" = self.absorb(Site { has_vars: false, ..site });
            self.wild(40) => "on_apply" = self.actions(3, site);
            self.wild(25) => "on_expire" = self.actions(2, site);
            self.wild(40) => "triggers" = self.list(2, |writer| writer.trigger(site));
            self.with(Topic::Hooks, 45) => "hooks" = self.list(3, |writer| writer.hook(site));
            self.with(Topic::Timers, 25) => "on_remove" = self.actions(2, Site { in_on_remove: true, ..site });
            self.with(Topic::Ownership, 35) => "shares_kills" = true;
            self.with(Topic::Ownership, 20) => "max_holders" = self.rng.pick(&[1, 1, 2]);
            self.with(Topic::Casts, 10) => "data" = GAME_DATA;
        }
        match self.rng.below(12) {
            0 => keys.push(format!("clock = \"turn\"{}", self.rng.pick(&["", "\nclock_of = \"holder\""]))),
            1 => keys.push("clock = \"turn\"\nclock_of = \"source\"".into()),
            2 => keys.push("clock = \"world\"".into()),
            _ => {}
        }
        if self.rng.percent(self.wild(45)) {
            keys! { self, keys;
                100 => "period" = self.period();
                100 => "on_pulse" = self.actions(2, Site { in_pulse: true, ..site });
                30 => "pulse_on_apply" = true;
                50 => "on_resume" = self.word(&["keep", "restart", "pulse"]);
            }
        }
        section(&format!("effects.E{index:02}"), &keys)
    }

    fn period(&mut self) -> String {
        let every = self.word(&["0.5", "1", "1", "2 / 3", "0.5 + abs(source.Wit) / 20"]);
        if !self.uses(Topic::Timers, 50) {
            return every;
        }
        let mut keys = vec![format!("every = {every}")];
        keys! { self, keys;
            70 => "capture" = self.word(&["live", "live", "live", "snapshot"]);
            60 => "partial" = true;
        }
        inline(&keys)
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
            30 => "per" = self.word(&["source", "source", "source", "source", "target"]);
            only(&["independent", "count"], 100) + only(&["strongest"], 50) => "limit" = self.rng.between(2, 4);
            only(&["merge", "refresh", "extend", "count"], 30) => "restart_period" = true;
            only(&["refresh"], 50) => "carry_over" = 0.3;
            only(&["extend"], 50) => "max_duration" = 7;
            only(&["count"], 30) => "restart" = false;
            only(&["count"], 25) => "deny" = true;
            only(&["count"], 50) => "expire" = self.word(&["one", "one", "one", "all"]);
            only(&["count"], self.wild(50)) => "on_overflow" = self.actions(2, site);
        }
        inline(&keys)
    }

    fn absorb(&mut self, site: Site) -> String {
        let mut keys = vec![format!("amount = \"3 * ({})\"", self.amount(site))];
        keys! { self, keys;
            30 => "types" = self.one_of(&DAMAGE_TYPES);
            30 => "priority" = 1;
            self.with(Topic::Timers, 50) => "rate" = self.word(&["-2", "1.5", "-1 - target.Wit / 9"]);
        }
        inline(&keys)
    }

    pub(super) fn instant(&mut self, index: usize) -> String {
        let has_lasting_values = self.uses(Topic::Memory, 30);
        let site = Site { in_effect: true, has_rank: true, has_lasting_values, ..Site::default() };
        let mut keys = Vec::new();
        keys! { self, keys;
            if has_lasting_values { 100 } else { 0 } => "let" = self.lasting_values();
            100 => "params" = "{ rank = 1 }";
            100 => "magnitude" = 1.5;
            50 => "tags" = self.one_of(&KINDS);
            50 => "cue" = quoted("Cue.Flash");
            self.wild(100) => "on_apply" = self.actions(4, site);
        }
        section(&format!("effects.I{index}"), &keys)
    }
}
