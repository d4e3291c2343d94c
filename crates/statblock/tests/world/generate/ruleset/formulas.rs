//! Random formulas, and the named values and vars that they read.

use super::*;

impl Writer {
    /// A formula of a few units, without dice.
    pub(super) fn amount(&mut self, site: Site) -> String {
        if self.rng.percent(30) {
            let choices = self.amounts_of_topics(site);
            if let Some(amount) = self.rng.among(choices) {
                return amount;
            }
        }
        let who = self.rng.pick(&["source", "target"]);
        let effect = self.rng.below(LASTING_EFFECTS);
        match self.rng.below(17) {
            0 => format!("{who}.{} / 3", self.rng.pick(&ATTRIBUTES)),
            1 => format!("Ramp({who}.Might) + Stairs({who}.base('Wit'))"),
            2 => format!("{who}.edge(0.3)"),
            3 => format!("{who}.fraction('Health') * 7 + {who}.Mana / 10"),
            4 => format!("min(1 + {who}.stacks('E{effect:02}') + {who}.remaining('E{effect:02}'), 9)"),
            5 => format!("min(abs({who}.total('E{effect:02}')) + {who}.shield('E{effect:02}'), 9)"),
            6 if self.rng.percent(self.wild(40)) => format!("3 / (1 - {who}.has('Mark.B'))"),
            7 | 8 if site.in_effect => "magnitude * 4".into(),
            9 if site.in_effect => "min(stacks, 5) * 1.7".into(),
            10 if site.has_rank => "params.rank * 2.1".into(),
            11 | 12 if site.has_event => "min(event.dealt + event.absorbed, 20) / 2".into(),
            13 if site.in_reaction => "other.Might / 4 + applier.Wit / 4".into(),
            14 | 15 if site.has_amount => "min(amount, 40) / 4".into(),
            _ => self.rng.pick(&["0.1", "1", "2.5", "3.3", "7"]).into(),
        }
    }

    /// What the ruleset's topics add to the choice of `amount`.
    fn amounts_of_topics(&mut self, site: Site) -> Vec<String> {
        let who = self.rng.pick(&["source", "target"]);
        let party = if site.in_reaction { self.rng.pick(&["applier", "other"]) } else { "source" };
        let effect = format!("E{:02}", self.rng.below(LASTING_EFFECTS));
        let matched = self.matched_text();
        let ability = self.rng.below(ABILITIES);
        let by_party = self.rng.pick(&["stacks", "total", "remaining", "shield"]);
        let damage_type = self.rng.pick(&DAMAGE_TYPES);
        let vital = self.rng.pick(&VITALS);
        let owns = self.has(Topic::Ownership);
        let sees_hit = site.has_event && self.has(Topic::Hits);
        let choices = [
            (owns, format!("min(1 + abs(target.{by_party}('{effect}', {party})), 9)")),
            (owns, format!("min({who}.effects('{matched}') + 2 * target.effects('{matched}', {party}), 9)")),
            (owns, format!("1 + 2 * target.holders('{matched}')")),
            (owns, format!("1 + 3 * target.is({party})")),
            (owns && site.in_ability, "6 / max(targets, 1)".into()),
            (self.has(Topic::KeptLinks), format!("1 + 2 * {party}.holders('{matched}')")),
            (self.has(Topic::KeptLinks), format!("min(1 + abs({party}.{by_party}('{effect}', target)), 9)")),
            (self.has(Topic::KeptLinks), format!("min(1 + {party}.effects('{matched}', target), 9)")),
            (sees_hit, "min(event.after_outgoing, 30) / 4 + 3 * event.killed".into()),
            (sees_hit, format!("min(event.part('{damage_type}') + event.dealt_to('{vital}'), 30) / 4")),
            (
                self.has(Topic::Timers),
                format!("min({who}.cooldown('A{ability}') + {who}.charges('A{ability}'), 9)"),
            ),
            (self.has(Topic::Timers) && site.in_pulse, "4 * pulse.share".into()),
            (self.has(Topic::Memory), format!("1 + 6 * {who}.fraction('{vital}', 5)")),
            (site.in_on_remove, "1 + 3 * ended('expired') + other.Wit / 4".into()),
            (site.has_amount, "min(event.requested, 30) / 4".into()),
            (site.has_lasting_values, "force + cut".into()),
            (site.has_lasting_values, "blow".into()),
            (site.has_passing_values, "bonus".into()),
            (site.has_passing_values, "dice + gain".into()),
            (site.has_vars, "clamp(vars.charge, 0, 9)".into()),
            (site.has_vars, "clamp(vars.gauge, 0, 9)".into()),
        ];
        choices.into_iter().filter_map(|(is_allowed, amount)| is_allowed.then_some(amount)).collect()
    }

    /// The number of an action, which may draw dice.
    pub(super) fn action_amount(&mut self, site: Site) -> String {
        match () {
            () if self.rng.percent(8) => "roll(1, 6)".into(),
            () if self.uses(Topic::Reactions, 3) => "6 * random()".into(),
            () if self.uses(Topic::Memory, 3) => "1 + 4 * source.lucky()".into(),
            () => self.amount(site),
        }
    }

    /// A formula that is kept up to date. It reads only the attributes before `position`.
    pub(super) fn live_amount(&mut self, position: usize, site: Site) -> String {
        let who = self.rng.pick(&["source", "target"]);
        let matched = self.matched_text();
        let effect = self.rng.below(LASTING_EFFECTS);
        match self.rng.below(8) {
            _ if self.rng.percent(self.wild(10)) => format!("3 / (1 - {who}.has('Mark.B'))"),
            0 if self.has(Topic::Ownership) => format!("target.holders('{matched}') + target.is(source)"),
            1 if self.has(Topic::Ownership) => {
                format!("min(target.effects('{matched}') + target.stacks('E{effect:02}', source), 5)")
            }
            2 if self.has(Topic::KeptLinks) => {
                format!("min(source.holders('{matched}') + source.effects('{matched}', target), 5)")
            }
            // The size of stamina follows `Speed`, which live modifiers change.
            3 if self.has(Topic::Memory) => {
                format!("4 * {who}.fraction('{}', 4)", self.rng.pick(&["Health", "Mana"]))
            }
            4 if site.has_vars => "clamp(vars.charge, 0, 9)".into(),
            5 if site.has_lasting_values => "force".into(),
            _ => {
                let follows = [
                    format!("{who}.{} / 3", self.rng.pick(&ATTRIBUTES[..position])),
                    format!("1 + 2 * {who}.has('Mark.C')"),
                    "magnitude * min(stacks, 5)".into(),
                ];
                self.rng.pick(&follows)
            }
        }
    }

    pub(super) fn condition(&mut self) -> String {
        self.word(&[
            "target.Might > 8",
            "not source.has('Mark.D')",
            "target.fraction('Health') > 0.3 or source.Wit > 9",
        ])
    }

    /// The `let` of an effect or an ability. Only `force` suits a cost or a cooldown.
    pub(super) fn lasting_values(&mut self) -> String {
        let mut keys = Vec::new();
        keys! { self, keys;
            100 => "force" = self.word(&["2", "1 + source.Wit / 5", "params.rank * 1.5"]);
            100 => "cut" = self.word(&["1", "target.Health / 40", "target.Wit / 3", "3 / (1 - target.has('Mark.B'))"]);
            100 => "blow" = self.word(&["2 * force", "force * (1 + (random() < 0.5))", "cut + roll(1, 3)"]);
        }
        inline(&keys)
    }

    /// The `let` of a trigger or a hook. `bonus` depends on a value whose name comes later.
    pub(super) fn passing_values(&mut self, site: Site) -> String {
        let mut keys = Vec::new();
        keys! { self, keys;
            100 => "bonus" = self.word(&["gain / 2", "gain + roll(0, 2)"]);
            100 => "dice" = self.word(&["1", "4 * random()"]);
            100 => "gain" = quoted(self.amount(site));
        }
        inline(&keys)
    }

    /// `charge` has no rate, so that live formulas may read it.
    pub(super) fn vars(&mut self) -> String {
        let charges = ["3", "{ start = 4, ends_at = 0 }", "{ start = \"magnitude\", ends_at = 6 }"];
        let gauges = [
            "{ start = 2, rate = 0.7 }",
            "{ start = \"2 + magnitude\", rate = -0.9, ends_at = 0 }",
            "{ start = 0, rate = \"target.Wit / 7\", ends_at = 3 }",
        ];
        format!("{{ charge = {}, gauge = {} }}", self.rng.pick(&charges), self.rng.pick(&gauges))
    }
}
