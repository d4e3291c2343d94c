//! Triggers and hooks.

use super::Reader;
use super::action::Site;
use super::memory::let_names;
use super::number::Wanted;
use crate::formula::{EventScope, Scope, Var, Whose, Words};
use crate::load::code::Code;
use crate::load::conform::alternatives;
use crate::load::tree::Node;
use crate::rules::{Chain, HookChange, HookPoint, Trigger, TriggerKind};

impl Reader<'_> {
    pub(super) fn trigger(&mut self, node: &Node, site: Site<'_>) -> Option<Trigger> {
        let on = self.trigger_kind(node.at("on"));
        self.reaction(node, on, EventScope::Result(self.hit_params), &[], site)
    }

    pub(super) fn hook(&mut self, node: &Node, site: Site<'_>) -> Option<Trigger> {
        let point = HookPoint::ALL.into_iter().find(|(name, _)| node.at("on").is(&name[1..]));
        let on = point.map(|(_, point)| TriggerKind::Hook(point));
        self.reaction(node, on, EventScope::Hook(self.hit_params), &[("amount", Var::Local(0))], site)
    }

    /// `given` are the locals that each run starts with. The named values follow them.
    fn reaction(
        &mut self,
        node: &Node,
        on: Option<TriggerKind>,
        event: EventScope<'_>,
        given: &[(&str, Var)],
        site: Site<'_>,
    ) -> Option<Trigger> {
        let own = let_names(node.at("let"), |position, _| Var::Local((given.len() + position) as u16));
        let named = [given, &own, site.scope.words.named].concat();
        let words = Words { named: &named, ..site.scope.words };
        let scope = Scope { whose: Whose::Trigger, event, words, ..site.scope };
        Some(Trigger {
            tags: self.tags(node.at("for")),
            lets: self.lets(node, &own, scope, Vec::new()),
            condition: self.formula(node.at("if"), scope, Wanted::ANY),
            chance: self.formula(node.at("chance"), scope, Wanted::FRACTION),
            cooldown: self.formula(node.at("cooldown"), scope, Wanted::NOT_NEGATIVE),
            clock: self.clock(node.at("clock")),
            chain: match node.at("chain") {
                chain if chain.is("once") => Chain::Once,
                chain if chain.flag_or(false) => Chain::Always,
                _ => Chain::Never,
            },
            actions: self.actions(node.at("do"), Site { scope, ..site }),
            priority: self.priority(node),
            change: self.hook_change(node, on, scope),
            on: on?,
        })
    }

    fn hook_change(&mut self, node: &Node, on: Option<TriggerKind>, scope: Scope<'_>) -> HookChange {
        let blocks = node.at("block").flag_or(false);
        let Some(key) = ["add", "set", "multiply"].into_iter().find(|key| node.has(key)) else {
            return if blocks { HookChange::Block } else { HookChange::Nothing };
        };
        if blocks {
            let message = format!("this hook has both `{key}` and `block`");
            self.report.error(node.at("block").key, message, "keep one, or write a second hook");
        }
        if on == Some(TriggerKind::Hook(HookPoint::Ability)) {
            let help = "to change its damage, write an `incoming` hook with `for`";
            self.report.error(node.at(key).key, "an `ability` hook can only block", help);
        }
        let may_be_endless = on == Some(TriggerKind::Hook(HookPoint::Effect)) && key == "set";
        let wanted = if may_be_endless { Wanted::DURATION } else { Wanted::ANY };
        let change = self.change_within(node, "hook", scope, wanted.or_failing());
        change.map_or(HookChange::Nothing, |(change, number)| HookChange::Amount(change, number))
    }

    fn trigger_kind(&mut self, node: &Node) -> Option<TriggerKind> {
        let name = node.text()?;
        let word = TriggerKind::WORDS.iter().position(|(word, _)| node.is(word));
        let tag =
            self.names.tags.find(name).filter(|_| word.is_none_or(|word| word >= TriggerKind::RESERVED));
        if word.is_some() && tag.is_some() {
            let message = format!("the event tag `{name}` hides the occasion `{name}`");
            self.report.warning(
                Code::HiddenWord,
                node.place,
                message,
                "this trigger waits for the event; rename the tag to have the occasion",
            );
        }
        let found = tag.map(TriggerKind::Event).or(word.map(|word| TriggerKind::WORDS[word].1));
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
}
