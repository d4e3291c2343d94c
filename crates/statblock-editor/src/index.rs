//! The names that some files declare, and what a mention means among them.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use statblock::editing::{BUILT_IN_CUE, BUILT_IN_TAGS, ITEM_EFFECT_PREFIX, Kind, Role};

use crate::document::Document;
use crate::mention::{Mention, Owner, Standing, is_local};
use crate::project::Project;

/// What the tag that protects from a tag has before that tag.
pub(crate) const IMMUNE: &str = "Immune.";
/// What the tag of a damage type has before the type.
pub(crate) const DAMAGE: &str = "Damage.";

/// Some files of a [`Project`], with what they define.
pub struct Index<'p> {
    pub(crate) project: &'p Project,
    /// Lower layers first.
    pub(crate) documents: Vec<&'p Document>,
    /// A word that is being typed, and so declares nothing yet.
    pub(crate) unfinished: Option<&'p Mention>,
    names: RefCell<HashMap<Kind, Names<'p>>>,
    relatives: OnceCell<Relatives>,
    owned: OnceCell<HashMap<Option<&'p Owner>, Vec<&'p Mention>>>,
}

type Names<'p> = Rc<HashSet<Cow<'p, str>>>;

/// By `extends`.
#[derive(Default)]
struct Relatives {
    parents: HashMap<Owner, Vec<Owner>>,
    children: HashMap<Owner, Vec<Owner>>,
}

/// A mention, with its file and its bytes there.
#[derive(Clone)]
pub(crate) struct Found<'p> {
    pub document: &'p Document,
    pub span: Range<usize>,
    pub mention: &'p Mention,
}

impl<'p> Index<'p> {
    pub(crate) fn new(project: &'p Project, documents: impl Iterator<Item = &'p Document>) -> Self {
        let mut seen = HashSet::new();
        let documents = documents.filter(|document| seen.insert(std::ptr::from_ref(*document))).collect();
        Self {
            project,
            documents,
            unfinished: None,
            names: RefCell::default(),
            relatives: OnceCell::new(),
            owned: OnceCell::new(),
        }
    }

    pub(crate) fn mentions(&self) -> impl Iterator<Item = Found<'p>> {
        self.documents.iter().flat_map(|&document| {
            document.mentions().map(move |(span, mention)| Found { document, span, mention })
        })
    }

    pub(crate) fn declarations(&self) -> impl Iterator<Item = &'p Mention> {
        let is_finished = |mention: &Mention| self.unfinished.is_none_or(|word| !std::ptr::eq(word, mention));
        self.mentions()
            .map(|found| found.mention)
            .filter(move |mention| mention.declares() && is_finished(mention))
    }

    /// Tags come with their parents, and without the immunities that every tag has.
    pub(crate) fn names(&self, kind: Kind) -> Names<'p> {
        self.names.borrow_mut().entry(kind).or_insert_with(|| self.gather(kind).into()).clone()
    }

    fn gather(&self, kind: Kind) -> HashSet<Cow<'p, str>> {
        let mut names = HashSet::new();
        let mut add = |name: &'p str| {
            let mut next = Some(name);
            while let Some(name) = next.filter(|name| names.insert(Cow::Borrowed(*name))) {
                next =
                    name.rsplit_once('.').filter(|_| stands_for(kind) == Kind::Tag).map(|(parent, _)| parent);
            }
        };
        let is_of_kind = |declared: Kind| declared == kind || stands_for(declared) == kind;
        self.declarations()
            .filter(|mention| is_of_kind(mention.kinds[0]))
            .for_each(|mention| add(&mention.name));
        match kind {
            Kind::Tag => {
                BUILT_IN_TAGS.into_iter().chain([IMMUNE.trim_end_matches('.')]).for_each(add);
                let types = self.declarations().filter(|mention| mention.kinds == [Kind::DamageType]);
                names.extend(types.map(|mention| format!("{DAMAGE}{}", mention.name).into()));
            }
            Kind::Event => {
                let scenarios = self.mentions().filter(|found| !found.document.format.is_rules());
                let emitted = scenarios.filter(|found| found.mention.key == "emit");
                emitted.for_each(|found| add(&found.mention.name));
            }
            Kind::Cue => add(BUILT_IN_CUE),
            _ => {}
        }
        names
    }

    /// In any definition, if definitions have their own of this kind.
    pub(crate) fn has(&self, kind: Kind, name: &str) -> bool {
        let names = self.names(kind);
        let protects = || name.strip_prefix(IMMUNE).is_some_and(|tag| names.contains(tag));
        let is_of_item =
            || name.strip_prefix(ITEM_EFFECT_PREFIX).is_some_and(|item| self.has(Kind::Item, item));
        names.contains(name) || kind == Kind::Tag && protects() || kind == Kind::Effect && is_of_item()
    }

    /// The kind of what a mention names, if the rules have that.
    pub(crate) fn resolve(&self, mention: &Mention) -> Option<Kind> {
        mention.kinds.iter().map(|&kind| stands_for(kind)).find(|&kind| match &mention.owner {
            _ if !self.has(kind, &mention.name) => false,
            Some(owner) if is_local(kind) => {
                self.owned(kind, Some(owner)).any(|known| known.name == mention.name)
            }
            _ => true,
        })
    }

    /// The params, named values, vars or arguments that a definition declares or inherits, nearest first. A template
    /// may also leave them to the definitions that extend it.
    pub(crate) fn owned(&self, kind: Kind, owner: Option<&Owner>) -> impl Iterator<Item = &'p Mention> {
        let by_owner = self.owned.get_or_init(|| {
            let mut by_owner = HashMap::<_, Vec<_>>::new();
            for mention in
                self.declarations().filter(|mention| crate::mention::belongs_to_owner(mention.kinds[0]))
            {
                by_owner.entry(mention.owner.as_ref()).or_default().push(mention);
            }
            by_owner
        });
        let family = owner.map_or(vec![None], |owner| self.family(owner).into_iter().map(Some).collect());
        let mut declared: Vec<&'p Mention> = Vec::new();
        for member in &family {
            // The map's keys live longer than this one, so the map is seen with shorter ones.
            let by_owner: &HashMap<Option<&Owner>, Vec<&'p Mention>> = by_owner;
            declared.extend(by_owner.get(&member.as_ref()).into_iter().flatten().rev());
        }
        declared.into_iter().filter(move |mention| mention.kinds == [kind])
    }

    fn relatives(&self) -> &Relatives {
        self.relatives.get_or_init(|| {
            let mut relatives = Relatives::default();
            for Found { mention, .. } in self.mentions().filter(|found| found.mention.role == Role::Extends) {
                let Some(child) = &mention.owner else { continue };
                let parent: Owner = (child.0, (*mention.name).into());
                relatives.parents.entry(child.clone()).or_default().push(parent.clone());
                relatives.children.entry(parent).or_default().push(child.clone());
            }
            relatives
        })
    }

    /// The definition, and what it starts from with the last parent first.
    pub(crate) fn lineage(&self, owner: &Owner) -> Vec<Owner> {
        reached(&self.relatives().parents, owner)
    }

    /// Its lineage, and then what starts from it.
    pub(crate) fn family(&self, owner: &Owner) -> Vec<Owner> {
        let heirs = reached(&self.relatives().children, owner).into_iter().skip(1);
        self.lineage(owner).into_iter().chain(heirs).collect()
    }

    pub(crate) fn abstract_names(&self, kind: Kind) -> HashSet<&'p str> {
        let templates = self.declarations().filter(|mention| mention.standing == Standing::Abstract);
        templates.filter(|mention| mention.kinds == [kind]).map(|mention| &*mention.name).collect()
    }
}

/// An event is a tag.
pub(crate) fn stands_for(kind: Kind) -> Kind {
    if kind == Kind::Event { Kind::Tag } else { kind }
}

/// `start`, and all that the links lead to from there. Half-typed rules may have a loop.
fn reached(links: &HashMap<Owner, Vec<Owner>>, start: &Owner) -> Vec<Owner> {
    let mut found = Vec::new();
    let mut seen = HashSet::new();
    let mut pending = vec![start];
    while let Some(next) = pending.pop() {
        if seen.insert(next) {
            pending.extend(links.get(next).into_iter().flatten());
            found.push(next.clone());
        }
    }
    found
}
