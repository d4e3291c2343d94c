//! Compiled rules: immutable, shared between worlds, and addressed by index.
//!
//! A field marked "Linked" is not in the file: the loader works it out once every definition is read.

mod ability;
mod action;
mod attribute;
mod bulk;
pub(crate) mod catalog;
mod damage;
mod effect;
mod effect_index;
mod gauge;
mod hold;
mod layout;
mod lookup;
mod memory;
mod scoped;
mod tag;
pub(crate) mod tooltip;
mod trigger;
mod visibility;
mod visit;
mod vital;

use std::collections::HashMap;
use std::sync::Arc;

pub(crate) use ability::{Ability, Gate, Gauge, Scorer};
pub(crate) use action::{Action, ActionKind, Calculation, Change, Entry, Link, Method, Party};
pub use attribute::Operation;
pub(crate) use attribute::{Attribute, Group, Modified, Modifier};
pub(crate) use bulk::{BulkStep, Lane, Program};
pub(crate) use damage::{Conversion, DamageType, Funnel};
pub(crate) use effect::{Absorb, Clock, Diminishing, Effect, Mode, OnResume, Stacking};
pub(crate) use effect_index::{EffectIndex, Listens, SumTerm, TermValue};
pub(crate) use gauge::{GaugeCell, GaugeCells, Gauged};
pub(crate) use hold::{Area, CrossAffect, Grant, Hold, Kit};
pub(crate) use layout::{Cell, CellRole, Layout, OnReload};
pub(crate) use lookup::Listed;
pub use lookup::{Definition, Label, Rules, UnknownName};
pub(crate) use memory::{Let, LetStage, Memory, Rank};
pub(crate) use scoped::{ScopedIndex, ScopedSnapshot, Subject, TagList};
pub(crate) use tag::{CounterKey, CounterKind, Tag};
pub(crate) use trigger::{Chain, HookChange, HookPoint, Trigger, TriggerKind};
pub use visibility::Audience;
pub(crate) use visibility::Visibility;
pub(crate) use visit::{Element, EvaluatedKey, Moment};
pub use vital::Role;
pub(crate) use vital::{Band, MovingEnds, OnMaxChange, Vital};

use crate::base::ids::*;
use crate::base::names::{Name, Names};
use crate::formula::{Curve, Function, Matcher, Vocabulary};

/// Every definition of a ruleset. Each table is in the order of its list in `names`.
#[derive(Debug)]
pub(crate) struct RuleSet {
    pub names: Names,
    pub attributes: Table<AttributeIx, Attribute>,
    pub vitals: Table<VitalIx, Vital>,
    pub tags: Table<TagIx, Tag>,
    pub effects: Table<EffectIx, Effect>,
    pub kits: Table<KitIx, Kit>,
    pub items: Table<ItemIx, Hold>,
    pub areas: Table<AreaIx, Area>,
    pub surfaces: Table<SurfaceIx, Hold>,
    pub cross_affects: Table<CrossAffectIx, CrossAffect>,
    /// The `innate` lists of all files, sorted by effect, without repeats.
    pub innate: Hold,
    pub abilities: Table<AbilityIx, Ability>,
    pub funnel: Funnel,
    pub damage_types: Table<DamageTypeIx, DamageType>,
    pub calculations: Table<CalculationIx, Calculation>,
    pub groups: Table<GroupIx, Group>,
    pub diminishing: Table<DiminishingIx, Diminishing>,
    /// All `Some` in a ruleset that loaded, as are the functions.
    pub curves: Table<CurveIx, Option<Arc<Curve>>>,
    pub functions: Table<FunctionIx, Option<Arc<Function>>>,
    pub health: Option<VitalIx>,
    pub stamina: Option<VitalIx>,
    /// The attribute that multiplies the host's time scale of each entity.
    pub time_scale: Option<AttributeIx>,
    pub auto_death: bool,
    /// `[renames.<kind>] Old = "New"`, by kind and old name. Every new name exists.
    pub renames: HashMap<(&'static str, Name), Name>,
    pub visibility: Visibility,
    pub builtin: Builtin,
    /// Linked.
    pub effect_index: EffectIndex,
    /// Linked.
    pub scoped: ScopedIndex,
    pub tooltips: tooltip::Tooltips,
    /// The param that holds a rank, if any definition has one.
    pub rank: Option<ParamIx>,
    /// A hash of `names`, which ids carry.
    pub ruleset: u32,
    /// A hash of the merged rules. Comments, spacing, the order of keys and the split into files do not change it.
    pub fingerprint: u64,
    /// The merged rules as one file.
    pub text: String,
    /// The merged rules as values, for editors and for `data`.
    pub written: catalog::RuleValue,
}

/// The names that exist in every ruleset.
#[derive(Debug)]
pub(crate) struct Builtin {
    /// `State.Dead`
    pub dead: TagIx,
    /// `Damage`
    pub damage: TagIx,
    /// `Cue.Status.Blocked`
    pub blocked_cue: CueIx,
}

/// What must be worked out again when an attribute, a tag or an effect's count changes on an entity.
#[derive(Debug, Default)]
pub(crate) struct Dependents {
    /// Attributes whose `base`, `min`, `max` or `final` reads it, in any kit. Reading `base("X")` also reads
    /// all that X's base formula does.
    pub attributes: Vec<AttributeIx>,
    /// Vitals whose `max`, `regen`, `toward` or bands read it.
    pub vitals: Vec<VitalIx>,
    /// Whether any live magnitude or live modifier reads it, of its source or its target.
    pub live: bool,
}

impl Dependents {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.attributes.is_empty() && self.vitals.is_empty() && !self.live
    }
}

/// Declared params with their defaults, sorted by param.
#[derive(Clone, Debug, Default)]
pub(crate) struct Params(pub Vec<(ParamIx, f64)>);

impl Params {
    pub(crate) fn names(&self) -> impl Iterator<Item = ParamIx> {
        self.0.iter().map(|&(param, _)| param)
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub(crate) fn position(&self, param: ParamIx) -> Option<usize> {
        self.0.iter().position(|&(known, _)| known == param)
    }
}

impl RuleSet {
    pub(crate) fn vocabulary(&self) -> Vocabulary<'_> {
        Vocabulary { names: &self.names, curves: &self.curves, functions: &self.functions }
    }

    /// Whether `tag` is `ancestor` or below it.
    #[inline]
    pub(crate) fn is_under(&self, tag: TagIx, ancestor: TagIx) -> bool {
        (ancestor..self.tags[ancestor].end).contains(&tag)
    }

    /// Whether any of `tags` is under any of `ancestors`.
    pub(crate) fn any_under(&self, tags: &[TagIx], ancestors: &[TagIx]) -> bool {
        tags.iter().any(|&tag| ancestors.iter().any(|&ancestor| self.is_under(tag, ancestor)))
    }

    /// The effects that match. Sorted.
    pub(crate) fn matching<'a>(&'a self, matcher: &'a Matcher) -> &'a [EffectIx] {
        match matcher {
            Matcher::Effect(effect) => std::slice::from_ref(effect),
            Matcher::Tag(tag) => &self.tags[*tag].effects,
        }
    }

    /// The tag, then each of its parents.
    #[inline]
    pub(crate) fn lineage(&self, tag: TagIx) -> impl Iterator<Item = TagIx> {
        std::iter::successors(Some(tag), |&tag| self.tags[tag].parent)
    }

    pub(crate) fn role(&self, role: Role) -> Option<VitalIx> {
        match role {
            Role::Health => self.health,
            Role::Stamina => self.stamina,
        }
    }

    /// The host's id for an index.
    #[inline]
    pub(crate) fn id<I: Listed>(&self, index: I::Ix) -> I {
        I::pack(index, I::list(&self.names).key(index).in_ruleset(self.ruleset as u16))
    }
}
