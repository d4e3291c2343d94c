//! What an editor asks of the rules, and the game's own `data`.

use super::{Definition, Rules};
use crate::base::ids::{TagId, TagIx};

/// A value as a rule file has it. A formula is text.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum RuleValue {
    /// `true` or `false`.
    Flag(bool),
    /// A number. It may be infinite.
    Number(f64),
    /// Text, a name or a formula.
    Text(String),
    /// Values in the order written.
    List(Vec<RuleValue>),
    /// Keys with their values. [`Rules`] gives them in the order of the keys.
    Table(Vec<(String, RuleValue)>),
}

impl RuleValue {
    /// The value under `key`, if this is a table that has the key.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.as_table()?.iter().find(|(known, _)| known == key).map(|(_, value)| value)
    }

    /// `None` unless it is `true` or `false`.
    pub fn as_flag(&self) -> Option<bool> {
        if let Self::Flag(flag) = self { Some(*flag) } else { None }
    }

    /// `None` unless it is a number.
    pub fn as_number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    /// `None` unless it is text.
    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// `None` unless it is a list.
    pub fn as_list(&self) -> Option<&[Self]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    /// `None` unless it is a table.
    pub fn as_table(&self) -> Option<&[(String, Self)]> {
        if let Self::Table(fields) = self { Some(fields) } else { None }
    }

    /// As [`Self::get`], for a table that the loader has sorted. A section can have thousands of definitions.
    fn get_sorted(&self, key: &str) -> Option<&Self> {
        let fields = self.as_table()?;
        let position = fields.binary_search_by(|(known, _)| known.as_str().cmp(key)).ok()?;
        Some(&fields[position].1)
    }

    fn at_path(&self, keys: &[&str]) -> Option<&Self> {
        keys.iter().try_fold(self, |table, key| table.get_sorted(key))
    }
}

macro_rules! conversions {
    ($($from:ty => $variant:ident,)*) => {$(
        impl From<$from> for RuleValue {
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

conversions! {
    bool => Flag,
    f64 => Number,
    i32 => Number,
    u32 => Number,
    &str => Text,
    String => Text,
}

impl<T: Into<RuleValue>> From<Vec<T>> for RuleValue {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl Rules {
    /// The value under `key` in a definition's `data`. `None` if there is none, or if the id is from another ruleset.
    ///
    /// ```
    /// # use statblock::{RuleValue, Rules};
    /// let rules = Rules::from_toml("abilities.Bolt.data = { range = 5, sound = 'whoosh' }")?;
    /// let bolt = rules.ability("Bolt")?;
    /// assert_eq!(rules.data(bolt, "range").and_then(RuleValue::as_number), Some(5.0));
    /// assert_eq!(rules.data(bolt, "speed"), None);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn data(&self, id: impl Definition, key: &str) -> Option<&RuleValue> {
        self.definition(id)?.get_sorted("data")?.get_sorted(key)
    }

    /// The table of a definition's keys, as [`Self::written`] has it.
    ///
    /// `None` for a tag, a param, a clock or a cue, which have no keys, and for an id from another ruleset.
    pub fn definition<I: Definition>(&self, id: I) -> Option<&RuleValue> {
        let section = match I::SECTION {
            "damage_types" => self.written().get_sorted("damage")?.get_sorted("types")?,
            section => self.written().get_sorted(section)?,
        };
        section.get_sorted(self.name(id)?)
    }

    /// All of the rules as one table of sections, which also has the definitions that have no id, such as curves.
    ///
    /// Layers are merged, a short form is a table, and inline params are under `params`. Defaults are not filled in.
    pub fn written(&self) -> &RuleValue {
        &self.compiled().written
    }

    /// The languages that `[translations]` has, in the order of their names.
    pub fn languages(&self) -> impl Iterator<Item = &str> {
        let translations = self.written().get_sorted("translations").and_then(RuleValue::as_table);
        translations.into_iter().flatten().map(|(language, _)| language.as_str())
    }

    /// The `name` or the `description` of an effect or an ability in a language, or else as the definition has it.
    pub fn translated<I: Definition>(&self, id: I, key: &str, language: &str) -> Option<&str> {
        let translated = self.written().at_path(&["translations", language, I::SECTION, self.name(id)?, key]);
        translated.or_else(|| self.definition(id)?.get_sorted(key))?.as_text()
    }

    /// The tag directly above: `Status` for `Status.Slow`. `None` at the top, and for an id from another ruleset.
    pub fn parent_tag(&self, tag: TagId) -> Option<TagId> {
        let rules = self.compiled();
        rules.tags[rules.index(tag)?].parent.map(|parent| rules.id(parent))
    }

    /// The tags directly below, in the order of their names. An id from another ruleset has none.
    pub fn child_tags(&self, tag: TagId) -> impl Iterator<Item = TagId> {
        let rules = self.compiled();
        let parent = rules.index(tag);
        let below = parent.into_iter().flat_map(|parent| parent.0 + 1..rules.tags[parent].end.0).map(TagIx);
        below.filter(move |&tag| rules.tags[tag].parent == parent).map(|tag| rules.id(tag))
    }
}
