//! Where a name is defined, given and tested.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use statblock::editing::{ITEM_EFFECT_PREFIX, Kind, Role, suggestion};

use crate::index::{DAMAGE, Found, IMMUNE, Index, stands_for};
use crate::mention::{Mention, Owner, Standing, belongs_to_owner, is_local, renamable_kinds};

/// Something that the rules name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// What it is.
    pub kind: Kind,
    /// What it is called.
    pub name: String,
    /// Of a param, a named value, a var or an argument: the definition in which it was met.
    pub(crate) owner: Option<Owner>,
}

/// A place where a [`Symbol`] is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Use<'p> {
    /// The file.
    pub path: &'p Path,
    /// The bytes of the name, without quotes.
    pub span: Range<usize>,
    /// What is done with the name there.
    pub role: Role,
}

impl<'p> Index<'p> {
    /// What has this name. An effect and an ability may share one.
    pub fn symbols(&self, name: &str) -> Vec<Symbol> {
        let named = self.mentions().map(|found| found.mention).filter(|mention| *mention.name == *name);
        let declared = renamable_kinds().map(|(kind, _)| kind).filter(|&kind| self.has(kind, name));
        let mut kinds: Vec<Kind> =
            named.filter_map(|mention| self.meaning(mention)).chain(declared).collect();
        kinds.sort();
        kinds.dedup();
        kinds.into_iter().map(|kind| Symbol { kind, name: name.to_owned(), owner: None }).collect()
    }

    /// Asks after the declared name that `name` is most likely a slip for.
    pub fn suggestion(&self, name: &str) -> Option<String> {
        suggestion(name, self.declarations().map(|known| &*known.name).filter(|known| *known != name))
    }

    /// What is named at a byte or just before it, with the bytes of the name.
    pub fn symbol_at(&self, path: &Path, offset: usize) -> Option<(Symbol, Range<usize>)> {
        let mut mentions = self.project.document(path)?.chunk_at(offset)?.mentions();
        let (span, mention) = mentions.find(|(span, _)| span.start <= offset && offset <= span.end)?;
        let kind = self.meaning(mention)?;
        let owner = mention.owner.clone().filter(|_| belongs_to_owner(kind));
        Some((Symbol { kind, name: mention.name.to_string(), owner }, span))
    }

    /// In the order of layers and lines. A tag's uses include those of the tags below it and of the immunities to
    /// those. A damage type's include those of its tag.
    pub fn uses(&self, symbol: &Symbol) -> Vec<Use<'p>> {
        let mut uses: Vec<Use<'p>> = self.mentions_of(symbol).into_iter().map(as_use).collect();
        // A workbook's heading declares a name for each of its rows.
        uses.dedup();
        uses
    }

    /// Where it is defined, in each layer that does so. A tag that nothing declares is defined where it is given.
    pub fn definitions(&self, symbol: &Symbol) -> Vec<Use<'p>> {
        self.declarations_of(symbol).into_iter().map(as_use).collect()
    }

    pub(crate) fn declarations_of(&self, symbol: &Symbol) -> Vec<Found<'p>> {
        let implied = self.implied_by(symbol);
        let symbol = implied.as_ref().unwrap_or(symbol);
        let is_of_kind =
            |mention: &Mention| mention.declares() && stands_for(mention.kinds[0]) == symbol.kind;
        let is_about = |mention: &Mention| rest_after(symbol, symbol.kind, &mention.name).is_some();
        let mut found: Vec<_> =
            self.mentions().filter(|found| is_of_kind(found.mention) && is_about(found.mention)).collect();
        let mut prefer = |is_better: &dyn Fn(&Mention) -> bool| {
            if found.iter().any(|found| is_better(found.mention)) {
                found.retain(|found| is_better(found.mention));
            }
        };
        prefer(&|mention| *mention.name == symbol.name);
        prefer(&|mention| mention.role == Role::Defines || mention.key == "status");
        if let Some(owner) = &symbol.owner {
            let family: HashSet<Owner> = self.family(owner).into_iter().collect();
            prefer(&|mention| mention.owner.as_ref().is_some_and(|owner| family.contains(owner)));
            prefer(&|mention| mention.owner.as_ref() == Some(owner));
        }
        // A definition written in dotted keys has its name on every line. Only the first line is listed.
        found.dedup_by(|next, first| {
            std::ptr::eq(next.document, first.document) && next.mention.owner == first.mention.owner
        });
        found
    }

    /// The tag that an immunity is to, the damage type that a tag is of, or the item whose modifiers are an effect.
    pub(crate) fn implied_by(&self, symbol: &Symbol) -> Option<Symbol> {
        let item = symbol.name.strip_prefix(ITEM_EFFECT_PREFIX).filter(|_| symbol.kind == Kind::Effect);
        if let Some(item) = item.filter(|item| self.has(Kind::Item, item)) {
            return Some(Symbol { kind: Kind::Item, name: item.to_owned(), owner: None });
        }
        let tag = symbol.name.strip_prefix(IMMUNE).unwrap_or(&symbol.name);
        let (kind, name) = match tag.strip_prefix(DAMAGE) {
            _ if symbol.kind != Kind::Tag => return None,
            Some(name) if self.has(Kind::DamageType, name) => (Kind::DamageType, name),
            _ if tag != symbol.name && self.has(Kind::Tag, tag) => (Kind::Tag, tag),
            _ => return None,
        };
        Some(Symbol { kind, name: name.to_owned(), owner: None })
    }

    fn mentions_of(&self, symbol: &Symbol) -> Vec<Found<'p>> {
        let owner = symbol.owner.as_ref().filter(|_| is_local(symbol.kind));
        let family: Option<HashSet<Owner>> = owner.map(|owner| self.family(owner).into_iter().collect());
        let is_in_reach = |mention: &Mention| {
            family.as_ref().zip(mention.owner.as_ref()).is_none_or(|(family, owner)| family.contains(owner))
        };
        let candidates = self
            .mentions()
            .filter(|found| found.mention.name.contains(&symbol.name) && is_in_reach(found.mention));
        let is_meant = |mention: &Mention| {
            self.meaning(mention).is_some_and(|kind| rest_after(symbol, kind, &mention.name).is_some())
        };
        candidates.filter(|found| is_meant(found.mention)).collect()
    }

    /// As [`Self::resolve`], but a name that can be of only one kind is of that kind even if nothing defines it.
    pub(crate) fn meaning(&self, mention: &Mention) -> Option<Kind> {
        match (mention.standing, mention.kinds) {
            (Standing::Former, _) | (_, [Kind::Subject]) => None,
            (Standing::MayRefer, [Kind::Function]) => self.resolve(mention),
            (_, &[only]) => Some(stands_for(only)),
            _ => self.resolve(mention),
        }
    }
}

/// If a name is the symbol's or is made from the symbol's: what it has before and after that.
pub(crate) fn rest_after<'n>(symbol: &Symbol, kind: Kind, name: &'n str) -> Option<(&'n str, &'n str)> {
    if (kind, symbol.kind) == (Kind::Effect, Kind::Item) {
        return (name.strip_prefix(ITEM_EFFECT_PREFIX) == Some(&symbol.name))
            .then_some((ITEM_EFFECT_PREFIX, ""));
    } else if kind != Kind::Tag {
        return (kind == symbol.kind && name == symbol.name).then_some(("", ""));
    }
    [name, name.strip_prefix(IMMUNE).unwrap_or(name)].into_iter().find_map(|tag| {
        let own = match symbol.kind {
            Kind::Tag => tag,
            Kind::DamageType => tag.strip_prefix(DAMAGE)?,
            _ => return None,
        };
        let after =
            own.strip_prefix(&symbol.name).filter(|after| after.is_empty() || after.starts_with('.'))?;
        Some((&name[..name.len() - own.len()], after))
    })
}

fn as_use(Found { document, span, mention }: Found<'_>) -> Use<'_> {
    Use { path: &document.path, span, role: mention.role }
}
