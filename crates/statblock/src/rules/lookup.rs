//! The host's view of a ruleset: from names to ids and back.

use std::fmt;
use std::sync::Arc;

use super::{Method, Role, RuleSet};
use crate::base::error::{Error, ErrorKind};
use crate::base::ids::*;
use crate::base::names::{Name, NameList, Names};

/// A compiled ruleset. It never changes, and a clone shares it.
///
/// Look names up once and keep the ids:
///
/// ```
/// # use statblock::Rules;
/// let rules = Rules::pack("adventure")?;
/// let slow = rules.effect("Slow")?;
/// assert_eq!(rules.name(slow), Some("Slow"));
/// assert_eq!(rules.effect("Slwo").unwrap_err().suggestion(), Some("Slow"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Rules {
    rules: Arc<RuleSet>,
}

/// Any kind of id that [`Rules`] can name and list. It cannot be implemented outside this crate.
#[expect(private_bounds, reason = "the private supertrait seals it")]
pub trait Definition: Listed {}

pub(crate) trait Listed: Id {
    /// The kind in words, for messages.
    const KIND: &'static str;
    /// Its table in `[renames]`.
    const SECTION: &'static str;
    fn list(names: &Names) -> &NameList<Self::Ix>;
}

macro_rules! lookups {
    ($($method:ident -> $id:ident in $list:ident, $kind:literal;)*) => {
        impl Rules {$(
            #[doc = concat!("Finds the ", $kind, " of this name.")]
            pub fn $method(&self, name: &str) -> Result<$id, UnknownName> {
                self.find(name)
            }
        )*}

        $(
            impl Definition for $id {}

            impl Listed for $id {
                const KIND: &'static str = $kind;
                const SECTION: &'static str = stringify!($list);

                #[inline]
                fn list(names: &Names) -> &NameList<Self::Ix> {
                    &names.$list
                }
            }
        )*
    };
}

lookups! {
    attribute -> AttributeId in attributes, "attribute";
    vital -> VitalId in vitals, "vital";
    tag -> TagId in tags, "tag";
    effect -> EffectId in effects, "effect";
    kit -> KitId in kits, "kit";
    item -> ItemId in items, "item";
    area -> AreaId in areas, "area";
    surface -> SurfaceId in surfaces, "surface";
    ability -> AbilityId in abilities, "ability";
    damage_type -> DamageTypeId in damage_types, "damage type";
    param -> ParamId in params, "param";
    clock -> ClockId in clocks, "clock";
    cue -> CueId in cues, "cue";
    function -> FunctionId in functions, "function";
    calculation -> CalculationId in calculations, "calculation";
}

impl Rules {
    /// The name of a definition, or `None` if the id is from another ruleset.
    pub fn name(&self, id: impl Definition) -> Option<&str> {
        self.rules.name(id).map(|name| &**name)
    }

    /// Every definition of one kind, in the order of their names: `rules.all::<EffectId>()`.
    pub fn all<I: Definition>(&self) -> impl ExactSizeIterator<Item = I> {
        I::list(&self.rules.names).indices().map(|index| self.rules.id(index))
    }

    /// What a tooltip shows of an effect, or `None` if the id is from another ruleset.
    pub fn effect_label(&self, effect: EffectId) -> Option<Label<'_>> {
        let definition = &self.rules.effects[self.rules.index(effect)?];
        Some(Label::new(self.name(effect)?, &definition.label, &definition.description, &definition.icon))
    }

    /// What a button shows of an ability, or `None` if the id is from another ruleset.
    pub fn ability_label(&self, ability: AbilityId) -> Option<Label<'_>> {
        let definition = &self.rules.abilities[self.rules.index(ability)?];
        Some(Label::new(self.name(ability)?, &definition.label, &definition.description, &definition.icon))
    }

    /// The vital that plays a role, if any does.
    pub fn role(&self, role: Role) -> Option<VitalId> {
        self.rules.role(role).map(|vital| self.rules.id(vital))
    }

    /// The calculations with `native = true`, which the host must register.
    pub fn native_calculations(&self) -> impl Iterator<Item = CalculationId> {
        let natives =
            self.rules.calculations.iter().filter(|(_, known)| matches!(known.method, Method::Native { .. }));
        natives.map(|(index, _)| self.rules.id(index))
    }

    /// A hash of what the rules say. Comments, spacing and the split into files do not change it.
    pub fn fingerprint(&self) -> u64 {
        self.rules.fingerprint
    }

    /// The rules as one TOML file, with the layers merged and without comments. It loads to the same fingerprint.
    pub fn to_toml(&self) -> &str {
        &self.rules.text
    }

    pub(crate) fn new(rules: RuleSet) -> Self {
        Self { rules: Arc::new(rules) }
    }

    #[inline]
    pub(crate) fn compiled(&self) -> &RuleSet {
        &self.rules
    }

    pub(crate) fn find<I: Listed>(&self, name: &str) -> Result<I, UnknownName> {
        let list = I::list(&self.rules.names);
        list.find(name)
            .map(|index| self.rules.id(index))
            .ok_or_else(|| UnknownName::new(I::KIND, name, list.nearest(name)))
    }
}

impl RuleSet {
    /// The index of an id, if it is from this ruleset.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn index<I: Listed>(&self, id: I) -> Option<I::Ix> {
        let (index, key) = id.unpack();
        if I::list(&self.names).has_key(index, key, self.ruleset as u16) {
            return Some(index);
        }
        self.index_of_unpacked(id)
    }

    #[cold]
    fn index_of_unpacked<I: Listed>(&self, id: I) -> Option<I::Ix> {
        let (likely, key) = id.unpack();
        key.is_of_no_ruleset().then(|| I::list(&self.names).find_key(key, likely))?
    }

    /// Finds what a name from earlier rules is called now.
    pub(crate) fn find_renamed<I: Listed>(&self, name: &str) -> Option<I::Ix> {
        self.find_in(I::SECTION, I::list(&self.names), name)
    }

    pub(crate) fn find_in<I: Ix>(&self, section: &'static str, list: &NameList<I>, name: &str) -> Option<I> {
        list.find(name).or_else(|| list.find(self.new_name(section, name)?))
    }

    fn new_name(&self, section: &'static str, old: &str) -> Option<&Name> {
        self.renames.get(&(section, old.into()))
    }

    pub(crate) fn name<I: Listed>(&self, id: I) -> Option<&Name> {
        self.index(id).map(|index| &I::list(&self.names)[index])
    }
}

impl fmt::Debug for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rules({:016x})", self.rules.fingerprint)
    }
}

/// How an effect or an ability presents itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Label<'a> {
    /// Its `name`, or else the name that it is defined under.
    pub name: &'a str,
    /// Its `description`.
    pub description: Option<&'a str>,
    /// Its `icon`.
    pub icon: Option<&'a str>,
}

impl<'a> Label<'a> {
    fn new(
        key: &'a str,
        name: &'a Option<Name>,
        description: &'a Option<Name>,
        icon: &'a Option<Name>,
    ) -> Self {
        Self {
            name: name.as_deref().unwrap_or(key),
            description: description.as_deref(),
            icon: icon.as_deref(),
        }
    }
}

/// The rules define nothing of that kind and name.
#[derive(Clone, PartialEq, Eq)]
pub struct UnknownName(Box<Slip>);

#[derive(Clone, PartialEq, Eq)]
struct Slip {
    kind: &'static str,
    name: String,
    suggestion: Option<String>,
}

impl UnknownName {
    /// The nearest name that does exist.
    pub fn suggestion(&self) -> Option<&str> {
        self.0.suggestion.as_deref()
    }

    pub(crate) fn new(kind: &'static str, name: &str, suggestion: Option<&str>) -> Self {
        Self(Box::new(Slip { kind, name: name.to_owned(), suggestion: suggestion.map(str::to_owned) }))
    }
}

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "unknown {} `{}`", self.0.kind, self.0.name)?;
        self.0.suggestion.iter().try_for_each(|suggestion| write!(f, "; did you mean `{suggestion}`?"))
    }
}

/// The same as `Display`, so that `?` in `main` and `unwrap` read well.
impl fmt::Debug for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for UnknownName {}

impl From<UnknownName> for Error {
    fn from(unknown: UnknownName) -> Self {
        Self::converted(ErrorKind::Invalid, unknown)
    }
}

#[cfg(test)]
impl Rules {
    /// Panics if the rules are shared.
    pub(crate) fn compiled_mut(&mut self) -> &mut RuleSet {
        Arc::get_mut(&mut self.rules).unwrap()
    }
}
