//! Effects, with their modifiers, stacking and triggers.

use std::collections::HashMap;

use super::action::{Site, is_live};
use super::memory::let_names;
use super::number::Wanted;
use super::{Reader, param_list, sorted};
use crate::base::limits;
use crate::formula::{Formula, Params, Query, Scope, Var, Who, Whose, Words};
use crate::load::code::Code;
use crate::load::conform::alternatives;
use crate::load::declare::{self, WORLD_CLOCK};
use crate::load::tree::{Node, Value};
use crate::rules::{
    Absorb, Dependents, Diminishing, Effect, Layout, Let, LetStage, Mode, Modified, Modifier, OnResume,
    Operation, Stacking, Subject,
};

/// Any of these keys makes an effect last.
const LASTING: [&str; 14] = [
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
    "vars",
    "on_remove",
    "shares_kills",
    "max_holders",
];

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
    pub(super) fn effect(&mut self, name: &str) -> Effect {
        let node = self.tree.at("effects").at(name);
        for (key, most) in
            [("modifiers", limits::MODIFIERS), ("triggers", limits::TRIGGERS), ("hooks", limits::TRIGGERS)]
        {
            if node.at(key).items().len() > most {
                let message = format!("this effect has more than {most} {key}");
                self.report.error(node.at(key).key, message, "split it into several effects");
            }
        }
        let names = self.names;
        let params = param_list(node, names);
        let mut kept = self.params(node);
        let rank = self.ranked.effects.contains_key(name).then(|| self.effect_rank(node, &params, &mut kept));
        let first_let = params.len() + usize::from(rank.is_some());
        let own = let_names(node.at("let"), |position, _| Var::Let((first_let + position) as u16));
        let of_rank = rank.as_ref().map(|_| ("rank", Var::Let(params.len() as u16)));
        let named: Vec<_> = own.iter().copied().chain(of_rank).collect();
        let scope = Scope {
            magnitude: true,
            stacks: true,
            params: Params::Only(&params),
            words: Words { named: &named, ..Words::default() },
            ..Scope::of(Whose::Parties)
        };
        let live = is_live(node, false);
        let vars = node.at("vars").fields().take(limits::NAMED_VALUES);
        let vars: Vec<_> = vars.map(|(name, var)| (&**name, var.has("rate"))).collect();
        let words = Words { vars: &vars, ..scope.words };
        let site = Site { scope: Scope { words, ..scope }, live };
        let period = node.at("period");
        let has_partial_pulse = period.at("partial").flag_or(false);
        let of_pulse = Scope { words: Words { pulse: Some(has_partial_pulse), ..words }, ..scope };
        let of_ending =
            Scope { whose: Whose::Ending, words: Words { endings: &Effect::ENDINGS, ..words }, ..scope };
        let mut triggers = self.list(node.at("triggers"), |reader, trigger| reader.trigger(trigger, site));
        triggers.extend(self.list(node.at("hooks"), |reader, hook| reader.hook(hook, site)));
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
            params: kept,
            rank,
            resisted_by: self.find(node.at("resisted_by"), &names.attributes, "attribute"),
            duration_resisted_by: self.find(node.at("duration_resisted_by"), &names.attributes, "attribute"),
            modifiers,
            abilities: self.list(node.at("abilities"), Self::grant),
            triggers,
            lets: self.lets(node, &own, scope, Vec::new()),
            vars: self.vars(node.at("vars"), scope),
            shares_kills: node.at("shares_kills").flag_or(false),
            max_holders: self.formula(node.at("max_holders"), scope, Wanted::COUNT),
            absorb: self.absorb(node.at("absorb"), scope),
            period: self.formula(
                if period.fields().next().is_some() { period.at("every") } else { period },
                scope,
                Wanted::PERIOD,
            ),
            has_live_period: is_live(period, false),
            has_partial_pulse,
            pulse_on_apply: node.at("pulse_on_apply").flag_or(false),
            on_apply: self.actions(node.at("on_apply"), site),
            on_pulse: self.actions(node.at("on_pulse"), Site { scope: of_pulse, live }),
            on_expire: self.actions(node.at("on_expire"), site),
            on_remove: self.actions(node.at("on_remove"), Site { scope: of_ending, live }),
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
            stacking: self.stacking(node.at("stacking"), scope, site),
            clock: self.clock(node.at("clock")),
            on_source_clock: node.at("clock_of").is("source"),
            cue: declare::cue(node).and_then(|cue| names.cues.find(&cue)),
            label: node.at("name").text().cloned(),
            description: node.at("description").text().cloned(),
            icon: node.at("icon").text().cloned(),
            immunities: Vec::new(),
            diminishing: Vec::new(),
            dependents: Dependents::default(),
            holder_dependents: Dependents::default(),
            has_counted_holders: false,
            leads_to_source: false,
            is_read_by_instance: false,
            has_modified_period: false,
            captures: Vec::new(),
            limit_captures: Vec::new(),
            uses_native: false,
            is_queried: false,
            layout: Layout::default(),
        };
        self.check_live_period(node, &effect);
        self.check_lets(node.at("magnitude"), Some(&effect.magnitude), &effect.lets, |named| {
            (named.stage == LetStage::AfterMagnitude).then_some("it reads `magnitude`")
        });
        self.check_lets(
            node.at("stacking").at("limit"),
            effect.stacking.limit.as_ref(),
            &effect.lets,
            |named| {
                (named.stage != LetStage::First)
                    .then_some("it reads `stacks` or `magnitude`, which come after the limit")
            },
        );
        effect
    }

    /// All instances on a holder are suspended together, so `active_if` cannot depend on one instance's source or
    /// numbers.
    fn active_if(&mut self, node: &Node) -> Option<Formula> {
        let condition =
            self.formula(node, Scope { followed: true, ..Scope::of(Whose::Parties) }, Wanted::ANY)?;
        if condition.reads_from(Who::Source) {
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
        let of = self.modified(node);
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
        let is_duration =
            matches!(of, Some(Modified::Scoped { subject: Subject::Duration | Subject::DurationTaken, .. }));
        let wanted =
            if is_duration && operation == Operation::Override { Wanted::DURATION } else { Wanted::ANY };
        let value = self.formula(written, Scope { followed: live, ..site.scope }, wanted.or_failing())?;
        if operation == Operation::Multiply && value.is_magnitude() && effect.lacks("neutral") {
            let help = "add `neutral = 1` to the effect, since multiplying by 1 changes nothing";
            self.report.error(written.place, "multiplying by `magnitude` needs a stated `neutral`", help);
        }
        if live
            && let Some(Modified::Attribute(attribute)) = of
            && value.reads.contains(&(Who::Source, Query::Attribute(attribute)))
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
        Some(Modifier { of: of?, operation, value, priority, calculation, group, live })
    }

    fn modified(&mut self, node: &Node) -> Option<Modified> {
        let is_scoped = self.choice(node, "modifier", &["attribute", "of"])? == 1;
        for (key, is_allowed, partner) in
            [("for", is_scoped, "`of`"), ("vital", node.at("of").is("cost"), "`of = \"cost\"`")]
        {
            if node.has(key) && !is_allowed {
                self.report.error(
                    node.at(key).key,
                    format!("`{key}` goes only with {partner}"),
                    format!("remove `{key}`"),
                );
            }
        }
        if !is_scoped {
            return self
                .find(node.at("attribute"), &self.names.attributes, "attribute")
                .map(Modified::Attribute);
        }
        let tags = self.tags(node.at("for"));
        let vital = self.find(node.at("vital"), &self.names.vitals, "vital");
        let word = node.at("of").text()?;
        let subject =
            Subject::find(self.names, word).filter(|_| ![Let::TARGETS, Let::RANK].contains(&&**word));
        if subject.is_none() {
            let words = Subject::WORDS.map(|(word, _)| word);
            let lets = self.names.params.texts().filter(|name| name.starts_with(Let::PREFIX));
            let help = format!(
                "write {}, with the name of a named value",
                alternatives(words.into_iter().chain(["let.NAME"]))
            );
            self.report.unknown(node.at("of").place, "subject", word, lets.chain(words), &help);
        }
        let subject = if let Subject::Cost(_) = subject? { Subject::Cost(vital) } else { subject? };
        Some(Modified::Scoped { subject, tags })
    }

    fn absorb(&mut self, node: &Node, scope: Scope<'_>) -> Option<Absorb> {
        let damage_type =
            |reader: &mut Self, name: &Node| reader.find(name, &reader.names.damage_types, "damage type");
        Some(Absorb {
            types: sorted(self.list(node.at("types"), damage_type)),
            priority: self.priority(node),
            rate: self.formula(node.at("rate"), scope, Wanted::ANY),
            amount: self.formula(node.at("amount"), scope, Wanted::NOT_NEGATIVE)?,
        })
    }

    fn stacking(&mut self, node: &Node, scope: Scope<'_>, site: Site<'_>) -> Stacking {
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
        let limit = self.formula(node.at("limit"), scope, Wanted::COUNT);
        Stacking {
            mode,
            per_source: node.at("per").is("source"),
            limit: limit.or_else(|| (mode == Mode::Strongest).then(|| Formula::constant(STRONGEST_LIMIT))),
            restart_period: node.at("restart_period").flag_or(false),
            carry_over: self.formula(node.at("carry_over"), scope, Wanted::NOT_NEGATIVE),
            max_duration: self.formula(node.at("max_duration"), scope, Wanted::DURATION),
            restart: node.at("restart").flag_or(true),
            deny: node.at("deny").flag_or(false),
            expire_one: node.at("expire").is("one"),
            on_overflow: self.actions(node.at("on_overflow"), site),
        }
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
        let mut owners = HashMap::new();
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
