//! What a formula may name, which depends on where it stands.

use super::Var;
use crate::base::ids::ParamIx;

#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub whose: Whose<'a>,
    /// The name of the running number: `value`, `amount` or `input`.
    pub input: Option<&'static str>,
    pub magnitude: bool,
    pub stacks: bool,
    pub params: Params<'a>,
    pub event: EventScope<'a>,
    pub roll: bool,
    /// The result is cached and follows what it reads, so vitals, times and shields are refused.
    pub followed: bool,
    pub words: Words<'a>,
}

/// The words that only some definitions and keys have.
#[derive(Clone, Copy, Default)]
pub(crate) struct Words<'a> {
    /// Bare names: those of `let`, `rank`, an ability's `targets` and a hook's `amount`.
    pub named: &'a [(&'a str, Var)],
    /// The names of the effect's `vars`, each with whether the var has a `rate`.
    pub vars: &'a [(&'a str, bool)],
    /// In `on_pulse`: whether a pulse can be partial.
    pub pulse: Option<bool>,
    /// In `on_remove`: the causes that `ended` can test, by their numbers. Elsewhere empty.
    pub endings: &'a [&'a str],
    pub is_tooltip: bool,
    /// In an ability's tooltip: the local that has the cost in the first vital. Those in the others follow.
    pub costs: Option<u16>,
}

#[derive(Clone, Copy)]
pub(crate) enum Whose<'a> {
    /// No entity: the formula must be a constant.
    Nobody,
    /// Bare names are the entity's own: attributes, vital rows and a kit's bases.
    Own,
    /// A named function with these arguments; other bare names belong to whoever it is called on.
    Function(&'a [&'a str]),
    /// `source` and `target`.
    Parties,
    /// `source`, `target` and `other`, in `on_remove`.
    Ending,
    /// `source`, `target`, `other` and `applier`.
    Trigger,
    Console(&'a dyn Console),
}

#[derive(Clone, Copy)]
pub(crate) enum Params<'a> {
    None,
    Only(&'a [ParamIx]),
    /// A calculation is shared, so it may name the params of whatever uses it.
    Any,
}

/// Each variant holds the params that `[damage]` declares.
#[derive(Clone, Copy)]
pub(crate) enum EventScope<'a> {
    None,
    /// In the funnel: `event.has` and `event.params`.
    Hit(&'a [ParamIx]),
    /// In a hook: as in the funnel, with `event.requested` and `event.magnitude`.
    Hook(&'a [ParamIx]),
    /// In triggers and `then`: the result's fields and `event.magnitude` too.
    Result(&'a [ParamIx]),
}

/// The names of a formula that is typed while a world runs.
pub(crate) trait Console {
    /// Where the entity of this name stands among those that the formula names.
    fn position(&self, name: &str) -> Option<usize>;

    /// Every entity's name, for suggestions.
    fn entities(&self) -> Vec<&str>;

    /// Answers a query that rules cannot make, about the entity at that position.
    fn query(&self, entity: usize, query: &str, arguments: &[&str]) -> Option<Result<f64, String>>;
}

impl<'a> Scope<'a> {
    /// A scope that offers nothing but these entities.
    pub(crate) fn of(whose: Whose<'a>) -> Self {
        Self {
            whose,
            input: None,
            magnitude: false,
            stacks: false,
            params: Params::None,
            event: EventScope::None,
            roll: false,
            followed: false,
            words: Words::default(),
        }
    }
}
