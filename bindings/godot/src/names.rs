//! Between `StringName`s and ids. Each name is converted once, since a conversion costs more than most reads.

use std::cell::RefCell;
use std::mem::ManuallyDrop;

use godot::prelude::*;
use rustc_hash::FxHashMap;
use statblock::{Definition, Rules};
use statblock_values::{AnyId, IdKind, Named};

use crate::fault::Fault;
use crate::generated::KINDS;

pub trait Id: IdKind + Definition + Copy {
    fn bits(self) -> u64;
}

/// A kind of definition, such as `effect`.
pub struct Kind {
    pub name: &'static str,
    pub find: fn(&Names, &StringName) -> Result<AnyId, Fault>,
    pub list: fn(&Names) -> Array<StringName>,
}

/// Rules, with the names that have been looked up in them.
pub struct Names {
    pub rules: Rules,
    /// Those before a reload, which alone can name the events that end what the reload dropped.
    former: Option<Rules>,
    ids: RefCell<FxHashMap<u32, FxHashMap<StringName, u64>>>,
    spellings: RefCell<FxHashMap<(u32, u64), StringName>>,
}

impl Names {
    pub fn new(rules: Rules, former: Option<Rules>) -> Self {
        Self { rules, former, ids: RefCell::default(), spellings: RefCell::default() }
    }

    pub fn id<I: Id>(&self, name: &StringName) -> Result<I, Fault> {
        let mut ids = self.ids.borrow_mut();
        let of_kind = ids.entry(I::NUMBER).or_default();
        if let Some(&bits) = of_kind.get(name) {
            return Ok(I::unpack(bits));
        }
        let id = I::find(&self.rules, &name.to_string())?;
        of_kind.insert(name.clone(), id.bits());
        Ok(id)
    }

    pub fn any_id(&self, kind: &StringName, name: &StringName) -> Result<AnyId, Fault> {
        (Kind::named(kind)?.find)(self, name)
    }

    pub fn name<I: Id>(&self, id: I) -> StringName {
        let spell =
            || self.rules.name(id).or_else(|| self.former.as_ref()?.name(id)).unwrap_or_default().into();
        self.spellings.borrow_mut().entry((I::NUMBER, id.bits())).or_insert_with(spell).clone()
    }

    pub fn all<I: Id>(&self) -> Array<StringName> {
        self.rules.all::<I>().map(|id| self.name(id)).collect()
    }
}

impl Kind {
    pub fn named(name: &StringName) -> Result<&'static Self, Fault> {
        one_of("kind", name, KINDS, |kind| kind.name)
    }
}

pub fn one_of<'a, T>(
    what: &str,
    name: &StringName,
    all: &'a [T],
    spell: fn(&T) -> &'static str,
) -> Result<&'a T, Fault> {
    let found = all.iter().find(|known| key(spell(known)) == *name);
    found.ok_or_else(|| Fault::unknown(what, &name.to_string(), all.iter().map(spell)))
}

pub fn enum_value<E: Named>(name: &StringName) -> Result<E, Fault> {
    Ok(one_of(E::WHAT, name, E::NAMES, |(_, name)| name)?.0)
}

pub fn enum_name<E: Named + PartialEq>(value: E) -> StringName {
    key(E::NAMES.iter().find(|(known, _)| *known == value).map_or("", |(_, name)| name))
}

thread_local! {
    /// By the address and the length of the text. The thread ends after the engine, so it must not drop them.
    static KEYS: ManuallyDrop<RefCell<FxHashMap<(*const u8, usize), StringName>>> = ManuallyDrop::default();
}

/// One of the add-on's own words.
pub fn key(word: &'static str) -> StringName {
    KEYS.with(|keys| {
        keys.borrow_mut().entry((word.as_ptr(), word.len())).or_insert_with(|| word.into()).clone()
    })
}

pub fn release_keys() {
    KEYS.with(|keys| keys.take());
}
