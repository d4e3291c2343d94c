//! Display text that a language lacks.

use super::Review;
use crate::load::code::Code;

impl Review<'_> {
    pub(super) fn missing_translations(&mut self) {
        let translations = self.tree.at("translations");
        for section in ["abilities", "effects", "items"] {
            for (name, definition) in self.tree.at(section).fields() {
                for (key, text) in ["name", "description", "tooltip"]
                    .into_iter()
                    .filter_map(|key| Some((key, definition.get(key)?)))
                {
                    let mut lacking = translations
                        .fields()
                        .filter(|(_, texts)| !texts.at(section).at(name).has(key))
                        .peekable();
                    let Some(&(first, _)) = lacking.peek() else { continue };
                    let languages: Vec<String> =
                        lacking.map(|(language, _)| format!("`{language}`")).collect();
                    let message =
                        format!("the `{key}` of `{name}` is not translated into {}", languages.join(", "));
                    let help = format!("add `translations.{first}.{section}.{name}.{key}`");
                    self.report.warning(Code::Untranslated, text.key, message, help);
                }
            }
        }
    }
}
