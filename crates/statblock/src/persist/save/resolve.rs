//! From indices to stored names, and from stored names to the indices of whatever rules are in force.

use std::collections::HashMap;

use super::error::ensure;
use super::name_cache::NameCache;
use super::{Changes, SaveError, image, later_names};
use crate::api::{HitContext, HitData, SourceKind};
use crate::base::ids::*;
use crate::base::limits;
use crate::base::names::{Name, NameList};
use crate::base::time::{NEVER, Nanos};
use crate::formula::Query;
use crate::rules::{Clock, Listed, Operation, Params, RuleSet};

/// How an image writes a name.
pub(crate) trait Spelling: Clone {
    /// What the names of one image share.
    type List: Default;

    fn spell(name: &str, list: &mut Self::List) -> Self;
    /// As [`Self::spell`], for the name that always has this index in this section.
    fn spell_indexed(section: &'static str, index: usize, name: &str, list: &mut Self::List) -> Self;
    /// Where the name is in the list, if names are listed.
    fn position(&self) -> Option<usize>;
    fn text<'a>(&'a self, list: &'a Self::List) -> Option<&'a str>;
}

impl Spelling for String {
    type List = ();

    fn spell(name: &str, (): &mut ()) -> Self {
        name.to_owned()
    }

    fn spell_indexed(_: &'static str, _: usize, name: &str, (): &mut ()) -> Self {
        name.to_owned()
    }

    fn position(&self) -> Option<usize> {
        None
    }

    fn text<'a>(&'a self, (): &()) -> Option<&'a str> {
        Some(self)
    }
}

/// Each name once, in the order of first use.
#[derive(Default)]
pub(crate) struct NameTable {
    pub names: Vec<String>,
    positions: HashMap<String, u32>,
    positions_by_index: NameCache,
}

impl From<Vec<String>> for NameTable {
    fn from(names: Vec<String>) -> Self {
        Self { names, ..Self::default() }
    }
}

impl Spelling for u32 {
    type List = NameTable;

    fn spell(name: &str, list: &mut NameTable) -> Self {
        list.positions.get(name).copied().unwrap_or_else(|| {
            list.positions.insert(name.to_owned(), list.names.len() as u32);
            list.names.push(name.to_owned());
            list.names.len() as u32 - 1
        })
    }

    #[inline]
    fn spell_indexed(section: &'static str, index: usize, name: &str, list: &mut NameTable) -> Self {
        list.positions_by_index.get(section, index).unwrap_or_else(|| {
            let position = Self::spell(name, list);
            list.positions_by_index.insert(section, index, position);
            position
        })
    }

    fn position(&self) -> Option<usize> {
        Some(*self as usize)
    }

    fn text<'a>(&'a self, list: &'a NameTable) -> Option<&'a str> {
        list.names.get(*self as usize).map(String::as_str)
    }
}

pub(crate) struct NameWriter<'a, N: Spelling> {
    pub rules: &'a RuleSet,
    pub list: N::List,
}

impl<'a, N: Spelling> NameWriter<'a, N> {
    pub(crate) fn new(rules: &'a RuleSet) -> Self {
        Self { rules, list: N::List::default() }
    }

    pub(crate) fn text(&mut self, name: &str) -> N {
        N::spell(name, &mut self.list)
    }

    pub(crate) fn name<I: Listed>(&mut self, index: I::Ix) -> N {
        self.name_in(I::SECTION, I::list(&self.rules.names), index)
    }

    pub(super) fn name_in<I: Ix>(&mut self, section: &'static str, list: &NameList<I>, index: I) -> N {
        N::spell_indexed(section, index.get(), &list[index], &mut self.list)
    }

    pub(super) fn source_kind(&mut self, kind: SourceKind) -> N {
        N::spell_indexed("source kinds", kind as usize, kind.name(), &mut self.list)
    }

    pub(super) fn operation(&mut self, operation: Operation) -> N {
        N::spell_indexed("operations", operation as usize, operation.name(), &mut self.list)
    }

    pub(super) fn clock(&mut self, clock: Clock) -> image::Clock<N> {
        match clock {
            Clock::Own => image::Clock::Own,
            Clock::World => image::Clock::World,
            Clock::Named(clock) => image::Clock::Named(self.name::<ClockId>(clock)),
        }
    }

    /// Leaves out a named value that has not been worked out.
    pub(crate) fn params(
        &mut self,
        params: impl IntoIterator<Item = (ParamIx, f64)>,
    ) -> image::List<(N, f64)> {
        let known = params.into_iter().filter(|(_, value)| !value.is_nan());
        known.map(|(param, value)| (self.name::<ParamId>(param), value)).collect()
    }

    pub(super) fn capture(&mut self, query: Query, snapshot: f64, last_seen: f64) -> image::Capture<N> {
        let query = match query {
            Query::Attribute(index) => image::Query::Attribute(self.name::<AttributeId>(index)),
            Query::Base(index) => image::Query::Base(self.name::<AttributeId>(index)),
            Query::Has(index) => image::Query::Has(self.name::<TagId>(index)),
            Query::Vital(index) => image::Query::Vital(self.name::<VitalId>(index)),
            Query::Max(index) => image::Query::Max(self.name::<VitalId>(index)),
            Query::Fraction(index) | Query::SteppedFraction(index, _) => {
                image::Query::Fraction(self.name::<VitalId>(index))
            }
            Query::Stacks(index) => image::Query::Stacks(self.name::<EffectId>(index)),
            Query::Total(index) => image::Query::Total(self.name::<EffectId>(index)),
            Query::Remaining(index) => image::Query::Remaining(self.name::<EffectId>(index)),
            Query::Shield(index) => image::Query::Shield(self.name::<EffectId>(index)),
            Query::Effects(_)
            | Query::Holders(_)
            | Query::Cooldown(_)
            | Query::Charges(_)
            | Query::Scoped(..) => image::Query::Attribute(
                self.text(&later_names::of_query(self.rules, query).unwrap_or_default()),
            ),
        };
        let [snapshot, last_seen] = [snapshot, last_seen].map(|answer| answer.is_finite().then_some(answer));
        image::Capture { query, snapshot, last_seen }
    }
}

pub(crate) struct Resolver<'a, N: Spelling> {
    pub rules: &'a RuleSet,
    list: &'a N::List,
    pub changes: Changes,
    /// The index of each name that has been found, by the name's position in `list`.
    indices: NameCache,
}

impl<'a, N: Spelling> Resolver<'a, N> {
    pub(crate) fn new(rules: &'a RuleSet, list: &'a N::List) -> Self {
        Self { rules, list, changes: Changes::default(), indices: NameCache::default() }
    }

    pub(crate) fn text<'n>(&self, name: &'n N) -> Result<&'n str, SaveError>
    where
        'a: 'n,
    {
        let text = name
            .text(self.list)
            .ok_or_else(|| SaveError::contradiction("a name is not in the list of names"))?;
        // A reference to a name can take one byte but costs the name's length to look up, so the length is limited.
        ensure!(text.len() <= limits::STORED_NAME_BYTES, "a name is {} bytes long", text.len());
        Ok(text)
    }

    /// `None` if the rules no longer define the name. A dropped or renamed name is added to `changes`.
    pub(crate) fn find<I: Listed>(&mut self, name: &N) -> Result<Option<I::Ix>, SaveError> {
        self.find_in(I::SECTION, I::list(&self.rules.names), name)
    }

    /// As [`Self::find`], but only for a name that has been found before.
    pub(super) fn found_before<I: Listed>(&self, name: &N) -> Option<I::Ix> {
        self.cached(I::SECTION, name).map(I::Ix::new)
    }

    pub(super) fn find_in<I: Ix>(
        &mut self,
        section: &'static str,
        list: &NameList<I>,
        name: &N,
    ) -> Result<Option<I>, SaveError> {
        let rules = self.rules;
        self.find_with(section, list, name, |name| rules.find_in(section, list, name))
    }

    #[inline]
    fn find_with<I: Ix>(
        &mut self,
        section: &'static str,
        list: &NameList<I>,
        name: &N,
        look_up: impl Fn(&str) -> Option<I>,
    ) -> Result<Option<I>, SaveError> {
        let index = match self.cached(section, name) {
            Some(index) => Some(index),
            None => self.find_by_text(section, list.rows(), name, &|name| look_up(name).map(I::get))?,
        };
        Ok(index.map(I::new))
    }

    fn find_by_text(
        &mut self,
        section: &'static str,
        names: &[Name],
        name: &N,
        look_up: &dyn Fn(&str) -> Option<usize>,
    ) -> Result<Option<usize>, SaveError> {
        let text = self.text(name)?;
        let found = look_up(text);
        self.report(section, text, found.map(|index| &names[index]));
        found.into_iter().for_each(|index| self.cache(section, name, index));
        Ok(found)
    }

    #[inline]
    fn cached(&self, section: &'static str, name: &N) -> Option<usize> {
        Some(self.indices.get(section, name.position()?)? as usize)
    }

    fn cache(&mut self, section: &'static str, name: &N, index: usize) {
        if let Some(position) = name.position() {
            self.indices.insert(section, position, index as u32);
        }
    }

    /// A cooldown follows its ability when the ability is renamed or joins a group.
    pub(super) fn cooldown(&mut self, key: &N) -> Result<Option<CooldownIx>, SaveError> {
        let rules = self.rules;
        self.find_with("cooldowns", &rules.names.cooldowns, key, |key| match key.strip_prefix("ability:") {
            Some(ability) => {
                rules.find_renamed::<AbilityId>(ability).map(|ability| rules.abilities[ability].cooldown_key)
            }
            None => rules.find_in("cooldowns", &rules.names.cooldowns, key),
        })
    }

    fn report(&mut self, section: &'static str, old: &str, new: Option<&Name>) {
        if new.is_none_or(|new| **new != *old) {
            self.changes.names.insert((section, old.to_owned()), new.map(|new| new.to_string()));
        }
    }

    pub(crate) fn source_kind(&mut self, name: &N) -> Result<SourceKind, SaveError> {
        self.word(name, "source kind", SourceKind::ALL, SourceKind::name)
    }

    pub(crate) fn operation(&mut self, name: &N) -> Result<Operation, SaveError> {
        self.word(name, "operation", &Operation::ALL, Operation::name)
    }

    fn word<T: Copy>(
        &mut self,
        name: &N,
        kind: &'static str,
        all: &[T],
        spell: fn(T) -> &'static str,
    ) -> Result<T, SaveError> {
        if let Some(index) = self.cached(kind, name) {
            return Ok(all[index]);
        }
        let text = self.text(name)?;
        let found = all.iter().position(|&known| spell(known) == text);
        let index = found.ok_or_else(|| SaveError::contradiction(format_args!("`{text}` is no {kind}")))?;
        self.cache(kind, name, index);
        Ok(all[index])
    }

    /// The position of a stored question among the sorted `captures` of a definition.
    pub(super) fn capture_position(
        &mut self,
        captures: &[Query],
        stored: &image::Query<N>,
    ) -> Result<Option<usize>, SaveError> {
        if let image::Query::Attribute(name) = stored
            && let name = self.text(name)?
            && later_names::is_later(name)
        {
            let is_meant =
                |&query: &Query| later_names::of_query(self.rules, query).is_some_and(|known| known == name);
            return Ok(captures.iter().position(is_meant));
        }
        Ok(self.query(stored)?.and_then(|query| captures.binary_search(&query).ok()))
    }

    fn query(&mut self, query: &image::Query<N>) -> Result<Option<Query>, SaveError> {
        Ok(match query {
            image::Query::Attribute(name) => self.find::<AttributeId>(name)?.map(Query::Attribute),
            image::Query::Base(name) => self.find::<AttributeId>(name)?.map(Query::Base),
            image::Query::Has(name) => self.find::<TagId>(name)?.map(Query::Has),
            image::Query::Vital(name) => self.find::<VitalId>(name)?.map(Query::Vital),
            image::Query::Max(name) => self.find::<VitalId>(name)?.map(Query::Max),
            image::Query::Fraction(name) => self.find::<VitalId>(name)?.map(Query::Fraction),
            image::Query::Stacks(name) => self.find::<EffectId>(name)?.map(Query::Stacks),
            image::Query::Total(name) => self.find::<EffectId>(name)?.map(Query::Total),
            image::Query::Remaining(name) => self.find::<EffectId>(name)?.map(Query::Remaining),
            image::Query::Shield(name) => self.find::<EffectId>(name)?.map(Query::Shield),
        })
    }

    /// The values of the declared params: the stored ones, and defaults for the rest.
    pub(super) fn params(&mut self, declared: &Params, stored: &[(N, f64)]) -> Result<Vec<f64>, SaveError> {
        let mut values: Vec<f64> = declared.0.iter().map(|&(_, default)| default).collect();
        for (name, value) in stored {
            if let Some(position) = self.find::<ParamId>(name)?.and_then(|param| declared.position(param)) {
                values[position] = finite(*value)?;
            }
        }
        Ok(values)
    }
}

pub(crate) fn finite(value: f64) -> Result<f64, SaveError> {
    ensure!(value.is_finite(), "a number is {value}");
    Ok(crate::base::number::tidy(value))
}

pub(crate) fn end(time: Nanos) -> Option<u64> {
    (time != NEVER).then_some(time)
}

impl From<HitContext> for image::Scene {
    fn from(HitContext { origin, hit_data }: HitContext) -> Self {
        Self { origin, hit: hit_data.map(|hit| (hit.position, hit.normal, hit.part)) }
    }
}

impl image::Scene {
    pub(super) fn checked(&self) -> Result<HitContext, SaveError> {
        let vectors = self
            .origin
            .into_iter()
            .chain(self.hit.into_iter().flat_map(|(position, normal, _)| [position, normal]));
        vectors.flatten().try_for_each(|coordinate| finite(coordinate).map(drop))?;
        Ok(HitContext {
            origin: self.origin,
            hit_data: self.hit.map(|(position, normal, part)| HitData::new(position, normal, part)),
        })
    }
}
