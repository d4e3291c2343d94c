//! Warnings about rules that are valid, but do not do what they seem to say.

use super::Reader;
use crate::formula::Var;
use crate::load::code::Code;
use crate::load::declare::DEAD;
use crate::load::schema::{Form, Shape};
use crate::load::tree::Node;
use crate::rules::Effect;

impl Reader<'_> {
    pub(super) fn check_live_period(&mut self, node: &Node, effect: &Effect) {
        let Some(period) = &effect.period else { return };
        let seems_to_follow =
            !period.reads.is_empty() || period.names(Var::Magnitude) && effect.magnitude_follows();
        if effect.live && seems_to_follow && !node.at("period").has("capture") && !effect.has_live_period {
            let message = "`period` is fixed on application, even with `capture = \"live\"`";
            let help = "to follow it, write `period = { every = ..., capture = \"live\" }`";
            self.report.warning(Code::FixedPeriod, node.at("period").place, message, help);
        }
    }

    /// A key of `form` wins over an inline param of the same name. Stating both shows that the author knows.
    pub(super) fn check_shadowed_params(&mut self, user: &Node, form: Form, name: &str, effect: &Node) {
        for (key, value) in user.fields() {
            let takes_a_number = form.key(key).is_some_and(|key| key.shape == Shape::Formula);
            if takes_a_number && effect.at("params").has(key) && !user.at("params").has(key) {
                let message = format!(
                    "this `{key}` is a key of the {}, so `{name}` keeps the default of its param `{key}`",
                    form.outline().noun
                );
                let help = format!("to set the param, write `params = {{ {key} = ... }}`");
                self.report.warning(Code::ShadowedParam, value.key, message, help);
            }
        }
    }

    /// `given` is a tag, or a list of tags, that a definition gives to an entity.
    pub(super) fn check_dead_tag(&mut self, given: &Node) {
        for tag in given.items().iter().chain([given]).filter(|tag| tag.is(DEAD)) {
            let message = format!("giving `{DEAD}` does not kill: the entity still acts and takes damage");
            let help = "to kill, write the action `{ kill = true }`";
            self.report.warning(Code::DeadTag, tag.place, message, help);
        }
    }

    pub(super) fn check_dead_untag(&mut self, taken: &Node) {
        if taken.is(DEAD) {
            let message = format!("taking `{DEAD}` does not revive");
            let help = "to revive, write the action `{ revive = 1 }`";
            self.report.warning(Code::DeadTag, taken.place, message, help);
        }
    }
}
