//! What the names in a key stand for, and what the key does with them.

use crate::rules::{Subject, TriggerKind};

/// What a key does with the names in it: its text, the items of its list, or the keys of its table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Naming {
    pub role: Role,
    /// A name that is of several of these kinds means the first. Empty if the key holds no names.
    pub kinds: &'static [Kind],
}

/// What is done with a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Defines,
    /// Applies, grants, deals or emits.
    Gives,
    /// Reads or asks for.
    Tests,
    /// Modifies, spends or ends.
    Changes,
    /// Starts from the definition.
    Extends,
    Names,
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Attribute,
    Vital,
    Tag,
    Effect,
    Ability,
    Kit,
    Item,
    Area,
    Surface,
    CrossAffect,
    DamageType,
    Param,
    Clock,
    Cue,
    Curve,
    Function,
    Calculation,
    Group,
    Diminishing,
    /// A language.
    Translation,
    /// A key of `let`.
    NamedValue,
    Var,
    /// Of a function.
    Argument,
    /// A tag that is emitted, or that is declared for the game to emit.
    Event,
    /// What sets off a trigger, apart from events.
    Occasion,
    /// What a modifier's `of` names.
    Subject,
    /// No name, but text with formulas in braces.
    Formula,
}

impl Kind {
    /// Its built-in names, each with whether the name wins over one that the rules define.
    pub fn words(self) -> Vec<(&'static str, bool)> {
        match self {
            Self::Occasion => {
                let words = TriggerKind::WORDS.iter().enumerate();
                words.map(|(position, &(word, _))| (word, position < TriggerKind::RESERVED)).collect()
            }
            Self::Subject => Subject::WORDS.iter().map(|&(word, _)| (word, true)).collect(),
            Self::Clock => vec![(super::declare::WORLD_CLOCK, true)],
            _ => Vec::new(),
        }
    }
}

/// The naming of a row of the table of keys, from its shape and what follows the shape.
#[rustfmt::skip]
macro_rules! naming {
    (@ $role:ident $($kind:ident)*) => {
        Naming { role: super::naming::Role::$role, kinds: &[$(super::naming::Kind::$kind),*] }
    };
    ($shape:tt defines [$($kind:ident)+]) => { naming!(@ Defines $($kind)+) };
    ($shape:tt gives [$($kind:ident)+]) => { naming!(@ Gives $($kind)+) };
    ($shape:tt tests [$($kind:ident)+]) => { naming!(@ Tests $($kind)+) };
    ($shape:tt changes [$($kind:ident)+]) => { naming!(@ Changes $($kind)+) };
    ($shape:tt extends [$($kind:ident)+]) => { naming!(@ Extends $($kind)+) };
    ($shape:tt names [$($kind:ident)+]) => { naming!(@ Names $($kind)+) };
    (name) => { compile_error!("say what this key names, as in `name gives [Effect]`") };
    (tag) => { naming!(@ Tests Tag) };
    (new_tag) => { naming!(@ Gives Tag) };
    (cue) => { naming!(@ Gives Cue) };
    ((each $form:ident)) => { naming!(@ Defines $form) };
    ([$item:tt]) => { naming!($item) };
    ($other:tt) => { naming!(@ Names) };
}

pub(super) use naming;
