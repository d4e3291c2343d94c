//! Each place where a name is written, as far as one file can tell.

use std::ops::Range;
use std::sync::Arc;

use statblock::editing::{Form, Key, Kind, LET_PREFIX, Naming, Role, Shape};

use crate::formula::{self, Part};
use crate::scope;
use crate::tree::{Node, Quoting};
use crate::walk::{Expects, Slot, walk};

/// A definition, as what params, named values, vars and arguments belong to.
pub(crate) type Owner = (Kind, Arc<str>);

#[derive(Clone, Debug)]
pub(crate) struct Mention {
    /// Without quotes, and counted from the start of its chunk.
    pub span: Range<usize>,
    pub name: Box<str>,
    /// It names the first of these that the rules have by this name.
    pub kinds: &'static [Kind],
    pub role: Role,
    /// The key or the command that has it.
    pub key: &'static str,
    /// The definition that it is in; for a param, the one that declares the param.
    pub owner: Option<Owner>,
    pub standing: Standing,
    /// It has no quotes, and so cannot be replaced by just any name.
    pub is_bare: bool,
    /// Of a named value: its formula, or one for each rank.
    pub formulas: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    /// The name exists because it is written here.
    Declares,
    /// It declares what only `extends` can name.
    Abstract,
    /// It declares a named value of one trigger or hook.
    Inner,
    /// It declares a name that is not written at its span: the cue that a status implies, or what a heading declares for
    /// a row.
    Implied,
    Refers,
    /// The name need not be one of the rules: it may be built in, or be meant to fail.
    MayRefer,
    /// A former name in `[renames]`.
    Former,
}

impl Mention {
    pub(crate) fn new(span: Range<usize>, name: &str, naming: Naming, key: &'static str) -> Self {
        let Naming { role, kinds } = naming;
        let standing = Standing::Refers;
        Self {
            span,
            name: name.into(),
            kinds,
            role,
            key,
            owner: None,
            standing,
            is_bare: false,
            formulas: Vec::new(),
        }
    }

    pub(crate) fn declares(&self) -> bool {
        matches!(self.standing, Standing::Declares | Standing::Abstract | Standing::Inner | Standing::Implied)
    }
}

/// In the order in which they are written.
pub(crate) fn of_rules(root: &Node) -> Vec<Mention> {
    let mut mentions = Vec::new();
    walk(root, &mut |slot| match slot.expects {
        Expects::Name | Expects::FormerName => of_name(&slot, &mut mentions),
        Expects::Formula if slot.text.quoting != Quoting::Bare => {
            of_formula(&slot, &slot.text.value, &mut mentions)
        }
        Expects::Tooltip => of_formula(&slot, &formula::formulas_of_tooltip(&slot.text.value), &mut mentions),
        Expects::Formula | Expects::Key(_) | Expects::OneOf(_) => {}
    });
    mentions.sort_by_key(|mention| mention.span.start);
    // Every row of a sheet repeats the names in its header.
    mentions.dedup_by(|next, first| next.span == first.span && !next.declares() && next.kinds == first.kinds);
    mentions
}

fn of_name(slot: &Slot<'_, '_>, mentions: &mut Vec<Mention>) {
    let Some(step) = slot.steps.last() else { return };
    let (key, text) = (step.key, slot.text);
    let mut mention = Mention::new(text.span.clone(), &text.value, key.naming, key.name);
    let Some(&kind) = mention.kinds.first() else { return };
    if kind.words().contains(&(&text.value, true)) {
        return;
    }
    mention.owner = owner_of(slot, kind, "");
    mention.is_bare = text.quoting == Quoting::Bare;
    mention.standing = match slot.expects {
        Expects::FormerName => Standing::Former,
        _ if slot.held.is_set("delete") => {
            mention.role = Role::Changes;
            Standing::Refers
        }
        _ if slot.held.is_set("abstract") => Standing::Abstract,
        _ if kind == Kind::NamedValue && slot.steps.len() > 2 => Standing::Inner,
        _ if declares(key) => Standing::Declares,
        _ => Standing::Refers,
    };
    if kind == Kind::NamedValue {
        mention.formulas = slot.held.texts().into_iter().map(str::to_owned).collect();
    }
    if let Some(name) = text.value.strip_prefix(LET_PREFIX).filter(|_| kind == Kind::Subject) {
        let span = text.locate(LET_PREFIX.len()..text.value.len());
        mention = Mention::new(span, name, Naming { kinds: &[Kind::NamedValue], ..key.naming }, key.name);
    }
    let cue = (key.name == "status" && step.table.get("cue").is_none()).then(|| Mention {
        name: cue_of(&text.value).into(),
        kinds: &[Kind::Cue],
        standing: Standing::Implied,
        ..mention.clone()
    });
    mentions.push(mention);
    mentions.extend(cue);
}

fn of_formula(slot: &Slot<'_, '_>, text: &str, mentions: &mut Vec<Mention>) {
    let Some(step) = slot.steps.last() else { return };
    let mut phrases = None;
    for term in formula::terms(text) {
        let (name, kinds) = (&text[term.span.clone()], term.kinds());
        let Some(&kind) = kinds.first() else { continue };
        // `magnitude` is the effect's in one formula, and may be an attribute in another.
        if term.owner.is_empty() && matches!(term.part, Part::Value) && kind_named(name).is_none() {
            let phrases = phrases.get_or_insert_with(|| scope::phrases(slot.steps));
            let is_word = |phrase: &String| phrase.split('.').next() == Some(name);
            if phrases.iter().any(is_word) {
                continue;
            }
        }
        let naming = Naming { role: Role::Tests, kinds };
        let mention = Mention::new(slot.text.locate(term.span), name, naming, step.key.name);
        mentions.push(Mention {
            owner: owner_of(slot, kind, term.owner),
            standing: Standing::MayRefer,
            ..mention
        });
    }
}

/// The definition whose names of this kind the slot can have. `before_dot` is what a formula has before the name.
/// The params of hits belong to no definition.
pub(crate) fn owner_of(slot: &Slot<'_, '_>, kind: Kind, before_dot: &str) -> Option<Owner> {
    let step = slot.steps.last()?;
    let owner = match slot.expects {
        Expects::Name if kind == Kind::Param && step.key.naming.role == Role::Gives => {
            let givers = step.form.outline().keys.iter().filter(|key| key.naming.role == Role::Gives);
            let mut givers = givers.filter(|key| matches!(key.naming.kinds, [Kind::Effect | Kind::Ability]));
            givers.find_map(|key| Some((key.naming.kinds[0], &*step.table.get(key.name)?.text()?.value)))
        }
        _ if kind == Kind::Param && before_dot.starts_with("event") => None,
        _ => slot.owner,
    };
    owner.map(|(kind, name)| (kind, name.into()))
}

/// Whether a name exists because it is written under this key.
fn declares(key: &Key) -> bool {
    key.naming.role == Role::Defines
        || matches!(key.shape, Shape::NewTag | Shape::List(Shape::NewTag) | Shape::Cue)
}

pub(crate) fn cue_of(status: &str) -> String {
    format!("Cue.{status}")
}

/// Whether each definition declares its own names of this kind.
pub(crate) fn belongs_to_owner(kind: Kind) -> bool {
    kind == Kind::Param || is_local(kind)
}

/// Whether a name of this kind means nothing outside its definition.
pub(crate) fn is_local(kind: Kind) -> bool {
    matches!(kind, Kind::NamedValue | Kind::Var | Kind::Argument)
}

/// Each kind that `[renames]` has a table for, with the key of that table.
pub fn renamable_kinds() -> impl Iterator<Item = (Kind, &'static str)> {
    Form::Renames.outline().keys.iter().map(|key| (key.naming.kinds[0], key.name))
}

/// The kind that a word of a phrase stands for.
pub(crate) fn kind_named(word: &str) -> Option<Kind> {
    static KINDS: std::sync::LazyLock<Vec<(String, Kind)>> = std::sync::LazyLock::new(|| {
        let kinds =
            renamable_kinds().map(|(kind, _)| kind).chain([Kind::NamedValue, Kind::Var, Kind::Argument]);
        kinds.map(|kind| (format!("{kind:?}"), kind)).collect()
    });
    KINDS.iter().find(|(known, _)| known == word).map(|&(_, kind)| kind)
}

/// What the manual calls a kind: `damage type`.
pub fn noun(kind: Kind) -> String {
    match kind {
        Kind::CrossAffect => "cross-affect".to_owned(),
        Kind::DamageType => "damage type".to_owned(),
        Kind::Diminishing => "diminishing table".to_owned(),
        Kind::NamedValue => "named value".to_owned(),
        Kind::Translation => "language".to_owned(),
        _ => format!("{kind:?}").to_lowercase(),
    }
}
