//! Effects, with their modifiers, stacking and triggers.

use std::collections::BTreeMap;

use super::action::{Site, is_live};
use super::number::Wanted;
use super::{Reader, param_list, sorted};
use crate::base::limits;
use crate::formula::{EventScope, Formula, Params, Query, Scope, Var, Who, Whose};
use crate::load::code::Code;
use crate::load::conform::alternatives;
use crate::load::declare::{self, WORLD_CLOCK};
use crate::load::tree::{Node, Value};
use crate::rules::{
    Absorb, Dependents, Diminishing, Effect, Layout, Mode, Modifier, OnResume, Operation, Stacking, Trigger,
    TriggerKind,
};

/// Any of these keys makes an effect last.
const LASTING: [&str; 9] =
    ["duration", "status", "grants", "blocks", "modifiers", "abilities", "triggers", "absorb", "period"];

const MODES: [(&str, Mode); 8] = [
    ("independent", Mode::Independent),
    ("strongest", Mode::Strongest),
    ("merge", Mode::Merge),
    ("refresh", Mode::Refresh),
    ("replace", Mode::Replace),
    ("extend", Mode::Extend),
    ("count", Mode::Count),
    ("ignore", Mode::Ignore),
];

/// The keys of a stacking table that only some modes have.
const MODE_KEYS: [(&str, &[&str]); 8] = [
    ("limit", &["independent", "strongest", "count"]),
    ("restart_period", &["merge", "refresh", "extend", "count"]),
    ("carry_over", &["refresh"]),
    ("max_duration", &["extend"]),
    ("restart", &["count"]),
    ("deny", &["count"]),
    ("expire", &["count"]),
    ("on_overflow", &["count"]),
];

/// Instances of a `strongest` effect, unless the rules say.
const STRONGEST_LIMIT: f64 = 32.0;

pub(super) fn is_instant(effect: &Node) -> bool {
    LASTING.iter().all(|key| effect.lacks(key))
}

impl Reader<'_> {
    pub(super) fn effect(&mut self, node: &Node) -> Effect {
        for (key, most) in [("modifiers", limits::MODIFIERS), ("triggers", limits::TRIGGERS)] {
            if node.at(key).items().len() > most {
                let message = format!("this effect has more than {most} {key}");
                self.report.error(node.at(key).key, message, "split it into several effects");
            }
        }
        let names = self.names;
        let params = param_list(node, names);
        let scope = Scope {
            magnitude: true,
            stacks: true,
            params: Params::Only(&params),
            ..Scope::of(Whose::Parties)
        };
        let live = is_live(node, false);
        let site = Site { scope, live };
        let status = self.tag(node.at("status"));
        let neutral = self.constant(node.at("neutral"), Wanted::ANY).unwrap_or(0.0);
        let modifiers =
            self.list(node.at("modifiers"), |reader, modifier| reader.modifier(modifier, node, site));
        let feeds_modifier = modifiers.iter().any(|modifier| modifier.value.names(Var::Magnitude));
        let of_magnitude = Scope { magnitude: false, roll: true, followed: live && feeds_modifier, ..scope };
        let duration = self.formula(node.at("duration"), Scope { roll: true, ..scope }, Wanted::DURATION);
        self.check_timing(node);
        self.check_dead_tag(node.at("status"));
        self.check_dead_tag(node.at("grants"));
        let effect = Effect {
            status,
            tags: sorted(self.tags(node.at("tags")).into_iter().chain(status)),
            grants: sorted(self.tags(node.at("grants")).into_iter().chain(status)),
            blocks: self.tags(node.at("blocks")),
            duration: duration.or_else(|| (!is_instant(node)).then(|| Formula::constant(f64::INFINITY))),
            magnitude: self.formula_or(node.at("magnitude"), of_magnitude, Wanted::ANY.or_failing(), neutral),
            neutral,
            params: self.params(node),
            resisted_by: self.find(node.at("resisted_by"), &names.attributes, "attribute"),
            duration_resisted_by: self.find(node.at("duration_resisted_by"), &names.attributes, "attribute"),
            modifiers,
            abilities: self.list(node.at("abilities"), Self::grant),
            triggers: self.list(node.at("triggers"), |reader, trigger| reader.trigger(trigger, site)),
            absorb: self.absorb(node.at("absorb"), scope),
            period: self.formula(node.at("period"), scope, Wanted::PERIOD),
            pulse_on_apply: node.at("pulse_on_apply").flag_or(false),
            on_apply: self.actions(node.at("on_apply"), site),
            on_pulse: self.actions(node.at("on_pulse"), site),
            on_expire: self.actions(node.at("on_expire"), site),
            requires: self.tags(node.at("requires")),
            blocked_by: self.tags(node.at("blocked_by")),
            condition: self.formula(node.at("if"), scope, Wanted::ANY),
            suspended_by: self.tags(node.at("suspended_by")),
            active_while: self.tags(node.at("active_while")),
            active_if: self.active_if(node.at("active_if")),
            on_resume: match node.at("on_resume") {
                policy if policy.is("restart") => OnResume::Restart,
                policy if policy.is("pulse") => OnResume::Pulse,
                _ => OnResume::Keep,
            },
            removed_by: self.tags(node.at("removed_by")),
            ends_with_source: node.at("ends_with_source").flag_or(false),
            live,
            stacking: self.stacking(node.at("stacking"), site),
            clock: self.clock(node.at("clock")),
            on_source_clock: node.at("clock_of").is("source"),
            cue: declare::cue(node).and_then(|cue| names.cues.find(&cue)),
            label: node.at("name").text().cloned(),
            description: node.at("description").text().cloned(),
            icon: node.at("icon").text().cloned(),
            immunities: Vec::new(),
            diminishing: Vec::new(),
            dependents: Dependents::default(),
            captures: Vec::new(),
            limit_captures: Vec::new(),
            uses_native: false,
            is_queried: false,
            layout: Layout::default(),
        };
        self.check_live_period(node, &effect);
        effect
    }

    /// All instances on a holder are suspended together, so `active_if` cannot depend on one instance's source or
    /// numbers.
    fn active_if(&mut self, node: &Node) -> Option<Formula> {
        let condition =
            self.formula(node, Scope { followed: true, ..Scope::of(Whose::Parties) }, Wanted::ANY)?;
        if condition.reads.iter().any(|&(who, _)| who != Who::Target) {
            self.report.error(
                node.place,
                "`active_if` can read only the holder",
                "write `target` in place of `source`",
            );
        }
        Some(condition)
    }

    fn check_timing(&mut self, effect: &Node) {
        let pulses = [
            ("on_pulse", !effect.at("on_pulse").items().is_empty()),
            ("pulse_on_apply", effect.at("pulse_on_apply").flag_or(false)),
        ];
        if let Some((key, _)) = pulses.into_iter().find(|&(_, is_used)| is_used && effect.lacks("period")) {
            let help = "add `period`, the seconds between pulses";
            self.report.error(effect.at(key).key, format!("`{key}` needs a `period`"), help);
        }
        if effect.at("clock_of").is("source") && (effect.lacks("clock") || effect.at("clock").is(WORLD_CLOCK))
        {
            let help = "set `clock` to a name from `clocks`";
            self.report.error(effect.at("clock_of").key, "`clock_of` needs a clock that is ticked", help);
        }
    }

    fn modifier(&mut self, node: &Node, effect: &Node, site: Site<'_>) -> Option<Modifier> {
        let live = is_live(node, site.live);
        let attribute = self.find(node.at("attribute"), &self.names.attributes, "attribute");
        let priority = self.priority(node);
        let group = self.find(node.at("group"), &self.names.groups, "group");
        let calculation = self.use_calculation(node, site.scope);
        if live && calculation.is_some() {
            let help = "write it into the formula, or give this modifier `capture = \"snapshot\"`";
            self.report.error(node.at("calculation").key, "a live modifier cannot have a calculation", help);
        }
        let operation =
            Operation::ALL[self.choice(node, "modifier", &Operation::ALL.map(Operation::name))?];
        let written = node.at(operation.name());
        let value =
            self.formula(written, Scope { followed: live, ..site.scope }, Wanted::ANY.or_failing())?;
        if operation == Operation::Multiply && value.is_magnitude() && effect.lacks("neutral") {
            let help = "add `neutral = 1` to the effect, since multiplying by 1 changes nothing";
            self.report.error(written.place, "multiplying by `magnitude` needs a stated `neutral`", help);
        }
        if live
            && attribute
                .is_some_and(|attribute| value.reads.contains(&(Who::Source, Query::Attribute(attribute))))
        {
            let help = "read `source.base('Name')` instead, unless nobody ever applies it to themselves";
            self.report.warning(
                Code::Feedback,
                written.place,
                "on its own source, this live modifier feeds on itself",
                help,
            );
        }
        if operation == Operation::Override && group.is_some() {
            let help = "overrides are ranked by `priority`";
            self.report.error(node.at("group").key, "an override cannot be in a group", help);
        }
        Some(Modifier { attribute: attribute?, operation, value, priority, calculation, group, live })
    }

    fn absorb(&mut self, node: &Node, scope: Scope<'_>) -> Option<Absorb> {
        let damage_type =
            |reader: &mut Self, name: &Node| reader.find(name, &reader.names.damage_types, "damage type");
        Some(Absorb {
            types: sorted(self.list(node.at("types"), damage_type)),
            priority: self.priority(node),
            amount: self.formula(node.at("amount"), scope, Wanted::NOT_NEGATIVE)?,
        })
    }

    fn stacking(&mut self, node: &Node, site: Site<'_>) -> Stacking {
        let stated = MODES.into_iter().find(|(word, _)| node.at("mode").is(word));
        let (word, mode) = stated.unwrap_or(MODES[0]);
        if stated.is_some() || node.lacks("mode") {
            for (key, modes) in
                MODE_KEYS.iter().filter(|(key, modes)| node.has(key) && !modes.contains(&word))
            {
                let help = format!("it goes with the mode {}", alternatives(modes.iter().copied()));
                self.report.error(node.at(key).key, format!("the mode `{word}` has no `{key}`"), help);
            }
        }
        if mode == Mode::Count && node.lacks("limit") {
            for key in ["on_overflow", "deny"].into_iter().filter(|key| node.has(key)) {
                self.report.warning(
                    Code::Ignored,
                    node.at(key).key,
                    format!("`{key}` does nothing without `limit`"),
                    "add `limit`",
                );
            }
        }
        let limit = self.formula(node.at("limit"), site.scope, Wanted::COUNT);
        Stacking {
            mode,
            per_source: node.at("per").is("source"),
            limit: limit.or_else(|| (mode == Mode::Strongest).then(|| Formula::constant(STRONGEST_LIMIT))),
            restart_period: node.at("restart_period").flag_or(false),
            carry_over: self.formula(node.at("carry_over"), site.scope, Wanted::NOT_NEGATIVE),
            max_duration: self.formula(node.at("max_duration"), site.scope, Wanted::DURATION),
            restart: node.at("restart").flag_or(true),
            deny: node.at("deny").flag_or(false),
            expire_one: node.at("expire").is("one"),
            on_overflow: self.actions(node.at("on_overflow"), site),
        }
    }

    fn trigger(&mut self, node: &Node, site: Site<'_>) -> Option<Trigger> {
        let scope = Scope { whose: Whose::Trigger, event: EventScope::Result(self.hit_params), ..site.scope };
        Some(Trigger {
            condition: self.formula(node.at("if"), scope, Wanted::ANY),
            chance: self.formula(node.at("chance"), scope, Wanted::FRACTION),
            cooldown: self.formula(node.at("cooldown"), scope, Wanted::NOT_NEGATIVE),
            clock: self.clock(node.at("clock")),
            chain: node.at("chain").flag_or(false),
            actions: self.actions(node.at("do"), Site { scope, ..site }),
            on: self.trigger_kind(node.at("on"))?,
        })
    }

    fn trigger_kind(&mut self, node: &Node) -> Option<TriggerKind> {
        let name = node.text()?;
        let built_in = TriggerKind::WORDS
            .into_iter()
            .find(|(word, _)| node.is(word))
            .map(|(_, trigger_kind)| trigger_kind);
        let found = built_in.or_else(|| self.names.tags.find(name).map(TriggerKind::Event));
        if found.is_none() {
            let is_lower = |word: &str| word.starts_with(char::is_lowercase);
            let words = TriggerKind::WORDS.map(|(word, _)| word);
            let help = format!("write an event tag that exists, or {}", alternatives(words));
            // Built-in trigger kinds are in lower case and tags usually are not, which tells `damaged` from `Damage`.
            let tags = self.names.tags.texts().filter(|tag| is_lower(tag) == is_lower(name));
            let known = tags.chain(words);
            self.report.unknown(node.place, "occasion or event tag", name, known, &help);
        }
        found
    }

    pub(super) fn diminishing(&mut self, node: &Node) -> Diminishing {
        for key in ["tags", "factors"] {
            if matches!(&node.at(key).value, Value::List(items) if items.is_empty()) {
                self.report.error(node.at(key).place, format!("`{key}` is empty"), "list at least one");
            }
        }
        Diminishing {
            tags: self.tags(node.at("tags")),
            factors: self.constants(node.at("factors"), Wanted::NOT_NEGATIVE),
            reset: self.constant(node.at("reset"), Wanted::NOT_NEGATIVE).unwrap_or(0.0),
        }
    }

    pub(super) fn check_statuses(&mut self) {
        let mut owners = BTreeMap::new();
        for (name, effect) in self.tree.at("effects").fields() {
            let Some(status) = effect.at("status").text() else { continue };
            let owner = *owners.entry(status).or_insert(name);
            if owner != name {
                let message = format!("`{status}` is already the status of `{owner}`");
                let help = "a status has one effect; to share a tag, put it in `tags` and `grants`";
                self.report.error(effect.at("status").place, message, help);
            }
        }
    }
}
