//! Between `StringName`s and ids. Each name is converted once, since a conversion costs more than most reads.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::rc::Rc;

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
    let found = all.iter().find(|known| word(spell(known)).name == *name);
    found.ok_or_else(|| Fault::unknown(what, &name.to_string(), all.iter().map(spell)))
}

pub fn enum_value<E: Named>(name: &StringName) -> Result<E, Fault> {
    Ok(one_of(E::WHAT, name, E::NAMES, |(_, name)| name)?.0)
}

pub fn enum_name<E: Named + PartialEq>(value: E) -> Variant {
    word(E::NAMES.iter().find(|(known, _)| *known == value).map_or("", |(_, name)| name)).variant.clone()
}

/// One of the add-on's own words, such as a key or a signal's name, in the forms that Godot takes.
pub struct Word {
    pub name: StringName,
    pub variant: Variant,
}

/// By the address and the length of the text.
type Words = FxHashMap<(*const u8, usize), Rc<Word>>;

thread_local! {
    /// The thread ends after the engine, so it must not drop the words.
    static WORDS: ManuallyDrop<RefCell<Words>> = ManuallyDrop::default();
}

pub fn word(text: &'static str) -> Rc<Word> {
    let convert = || {
        let name = StringName::from(text);
        Rc::new(Word { variant: name.to_variant(), name })
    };
    WORDS.with(|words| words.borrow_mut().entry((text.as_ptr(), text.len())).or_insert_with(convert).clone())
}

pub fn release_words() {
    WORDS.with(|words| words.take());
}
