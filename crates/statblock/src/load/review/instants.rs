//! Instant effects that are written as if they lasted.

use super::Review;
use crate::load::code::Code;

/// The keys of an effect that act on an instance, which an instant effect never has.
const NEED_AN_INSTANCE: [&str; 8] = [
    "on_expire",
    "duration_resisted_by",
    "suspended_by",
    "active_while",
    "active_if",
    "on_resume",
    "removed_by",
    "clock",
];

impl Review<'_> {
    pub(super) fn instants(&mut self) {
        for (index, _) in self.rules.effects.iter().filter(|(_, effect)| effect.duration.is_none()) {
            let name = &self.rules.names.effects[index];
            let effect = self.tree.at("effects").at(name);
            // A duration from the caller makes any effect last.
            let mut entries = self.references.entries.get(&**name).into_iter().flatten();
            if entries.any(|entry| entry.has("duration")) {
                continue;
            }
            let is_stated = |key: &&str| effect.get(key).is_some_and(|value| !value.is_empty());
            if let Some(key) = NEED_AN_INSTANCE.into_iter().find(is_stated) {
                let message = format!("`{key}` does nothing, because `{name}` is instant");
                let help =
                    "give the effect a `duration`; unless its caller gives one, it only runs `on_apply`";
                self.report.warning(Code::Ignored, effect.at(key).key, message, help);
            }
        }
    }
}
