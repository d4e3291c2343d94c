//! The numbers that rules name and keep: `let` and `vars`.

use crate::base::ids::ParamIx;
use crate::base::names::Name;
use crate::formula::{Formula, Var};

/// A named value.
#[derive(Debug)]
pub(crate) struct Let {
    pub formula: Formula,
    /// From the first param of an effect or an ability, or from the first local of a trigger's run.
    pub offset: u16,
    /// `let.NAME` among the names of params, by which modifiers and saves know the value. `None` in a trigger or hook.
    pub param: Option<ParamIx>,
    /// Whether the formula rolls, itself or through other named values.
    pub is_random: bool,
    /// Whether the formula reads `target`, itself or through other named values.
    pub reads_target: bool,
    pub stage: LetStage,
    /// A bit for the value's own position in its list, and for that of each value which the value needs.
    pub needs: u128,
}

/// When an application can work a named value out, by what the value reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum LetStage {
    First,
    AfterStacks,
    AfterMagnitude,
}

impl Let {
    pub(crate) const PREFIX: &'static str = "let.";
    /// An ability keeps `targets` as it does a named value, under this name.
    pub(crate) const TARGETS: &'static str = "let.targets";
    /// An effect or an ability keeps its rank as a param of this name, so that a rank is given and stored as params are.
    pub(crate) const RANK: &'static str = "let.rank";

    /// Those of an effect's or ability's `lets` that the formula needs, in the order in which they are worked out.
    pub(crate) fn needed_by<'a>(lets: &'a [Self], formula: &Formula) -> impl Iterator<Item = &'a Self> {
        let needs = Self::named_by(lets, formula).fold(0, |needs, named| needs | named.needs);
        lets.iter()
            .zip(0..)
            .filter(move |(_, position)| position < &u128::BITS && needs >> position & 1 == 1)
            .map(|(named, _)| named)
    }

    /// Those of an effect's or ability's `lets` that the formula names.
    pub(crate) fn named_by<'a>(lets: &'a [Self], formula: &Formula) -> impl Iterator<Item = &'a Self> {
        lets.iter().filter(|named| formula.names(Var::Let(named.offset)))
    }
}

/// How an effect comes by its rank when it is given none.
#[derive(Debug)]
pub(crate) struct Rank {
    /// The position in the effect's params.
    pub position: usize,
    /// The key `rank`. Without it, the effect has the rank of what applies or holds the effect.
    pub formula: Option<Formula>,
}

/// One of an effect's `vars`.
#[derive(Debug)]
pub(crate) struct Memory {
    pub name: Name,
    pub start: Formula,
    pub rate: Option<Formula>,
    pub ends_at: Option<Formula>,
}
