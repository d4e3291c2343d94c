//! Random abilities.

use super::*;

impl Writer {
    pub(super) fn ability(&mut self, index: usize) -> String {
        let site = Site {
            first_ability: Some(index + 1),
            in_ability: true,
            has_rank: true,
            has_lasting_values: self.uses(Topic::Memory, 50),
            ..Site::default()
        };
        let has_costs = self.rng.percent(60);
        let costs = ["8", "20", "params.rank * 6", if site.has_lasting_values { "4 * force" } else { "8" }];
        let mut keys = Vec::new();
        keys! { self, keys;
                   100 => "params" = "{ rank = 1 }";
                   100 => "tags" = self.one_of(&SKILLS);
                   if site.has_lasting_values { 100 } else { 0 } => "let" = self.lasting_values();
                   self.wild(100) => "do" = self.actions(4, site);
                   if has_costs { 100 } else { 0 } => "costs" = format!("{{ {} = {} }}", self.rng.pick(&VITALS), self.word(&costs));
                   8 => "requires" = self.tested(MARKS.len());
                   15 => "blocked_by" = self.tested(MARKS.len());
                   8 => "target_requires" = self.tested(MARKS.len());
                   8 => "if" = self.condition();
                   25 => "gates" = self.rng.pick(&["[{ vital = \"Mana\", min = 15 }]", "[{ role = \"health\", max = 0.9, fraction = true }]", "[{ role = \"stamina\", min = 5 }]"]);
                   50 => "scorers" = self.rng.pick(&["[{ vital = \"Health\", range = [0, 0.2, 0.5, 1.1], exponent = 2 }]", "[{ role = \"stamina\" }]", "[{ role = \"health\", range = [0, 20, 50, 200], fraction = false }]"]);
                   30 => "weight" = quoted("1 + target.Wit / 10");
                   30 => "cue" = self.word(&["Cue.Glow", "Cue.Flash"]);
                   20 => "cancels" = self.one_of(&SKILLS);
                   self.with(Topic::Casts, 35) => "target" = self.word(&["self", "required", "optional", "optional"]);
                   self.with(Topic::Casts, 10) => "data" = GAME_DATA;
        10 => "name" = quoted("Strike");
        10 => "description" = quoted("Strikes.");
        10 => "icon" = quoted("sword");
                   self.wild(40) => "on_hit" = self.actions(2, site);
                   self.wild(15) => "on_event" = self.word(&EVENTS);
               }
        let has_cooldown = keys.last().is_some_and(|key| key.starts_with("on_event")) || self.rng.percent(60);
        if has_cooldown {
            keys! { self, keys;
                100 => "cooldown" = self.word(&["1", "4", "2 + source.Wit / 9", if site.has_lasting_values { "force" } else { "4" }]);
                30 => "charges" = 2;
            }
            match self.rng.below(6) {
                0 => keys.push("cooldown_group = \"Shared\"".into()),
                1 => keys.push(format!("clock = {}", self.word(&["turn", "world"]))),
                _ => {}
            }
        }
        if self.rng.percent(50) {
            self.add_running_time(site, &mut keys);
            keys! { self, keys;
                if has_costs { self.with(Topic::Casts, 50) } else { 0 } => "pay_at" = self.word(&["finish", "finish", "finish", "start"]);
                if has_cooldown { self.with(Topic::Casts, 60) } else { 0 } => "cooldown_from" = self.word(&["start", "end", "finish"]);
            }
        }
        section(&format!("abilities.A{index}"), &keys)
    }

    /// `active`, and the keys that need it.
    fn add_running_time(&mut self, site: Site, keys: &mut Vec<String>) {
        let active = self.rng.pick(&[0.0, 1.0, 2.5, 2.5, f64::INFINITY]);
        keys! { self, keys;
            100 => "active" = active;
            60 => "grants" = self.granted(0);
            30 => "effects" = self.list(2, |writer| writer.held_effect(0));
            30 => "target_effects" = self.list(2, |writer| writer.held_effect(0));
            40 => "blocks" = self.one_of(&SKILLS);
            30 => "cancelled_by" = self.tested(MARKS.len());
            self.wild(50) => "on_end" = self.actions(2, site);
            self.wild(50) => "on_cancel" = self.actions(2, site);
            self.with(Topic::Casts, 45) => "recast" = self.word(&["restart", "restart", "restart", "refuse"]);
            self.with(Topic::Casts, 25) => "active_clock" = self.word(&["turn", "world"]);
            self.with(Topic::Casts, 35) => "ends_with_target" = true;
            self.with(Topic::Casts, 50) => "timeline" = self.list(3, |writer| writer.timeline_entry(active, site));
        }
    }

    fn timeline_entry(&mut self, active: f64, site: Site) -> String {
        let at = if active.is_finite() { active } else { 3.0 } * self.rng.pick(&[0.0, 0.3, 0.5, 1.0]);
        format!("{{ at = {at}, do = {} }}", self.actions(2, site))
    }
}
