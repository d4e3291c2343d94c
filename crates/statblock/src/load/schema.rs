//! The table of keys as data that can be walked.

use super::keys::{ANY_VERB, Verb, key_name, with_forms};
use super::naming::{Naming, naming};
use super::tree::{Node, Value};

/// What a key takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A number, or text that is a formula.
    Formula,
    /// A number, or a formula that reads nothing.
    Constant,
    Flag,
    Text,
    /// The name of something defined elsewhere.
    Name,
    /// A tag that must exist.
    Tag,
    /// A tag that exists because it is written here.
    NewTag,
    Cue,
    /// Any value. Only the game reads it.
    Data,
    OneOf(&'static [&'static str]),
    List(&'static Shape),
    /// A table with keys of the author's choice.
    Map(&'static Shape),
    Table(Form),
    /// Definitions by name. Each also takes `delete`.
    Each(Form),
}

#[derive(Debug)]
pub struct Key {
    pub name: &'static str,
    pub shape: Shape,
    /// Its description if a table must have it, and otherwise empty.
    pub reminder: &'static str,
    pub naming: Naming,
}

impl Key {
    const fn new(
        name: &'static str,
        shape: Shape,
        naming: Naming,
        description: &'static str,
        needs: &[&str],
    ) -> Self {
        match needs {
            [] => Self { name, shape, naming, reminder: "" },
            [first, ..] if first.eq_ignore_ascii_case(name) => {
                Self { name, shape, naming, reminder: description }
            }
            [_, rest @ ..] => Self::new(name, shape, naming, description, rest),
        }
    }
}

#[derive(Debug)]
pub struct Outline {
    /// Of its variant of [`Form`].
    pub name: &'static str,
    pub noun: &'static str,
    pub keys: &'static [Key],
    pub needs: &'static [&'static str],
    /// The key that a bare number or text stands for.
    pub short: Option<&'static str>,
}

#[rustfmt::skip]
macro_rules! shape {
    (formula) => { Shape::Formula };
    (constant) => { Shape::Constant };
    (flag) => { Shape::Flag };
    (text) => { Shape::Text };
    (name) => { Shape::Name };
    (tag) => { Shape::Tag };
    (new_tag) => { Shape::NewTag };
    (cue) => { Shape::Cue };
    (data) => { Shape::Data };
    ((one_of $($word:literal)*)) => { Shape::OneOf(&[$($word),*]) };
    ((each $form:ident)) => { Shape::Each(Form::$form) };
    ([$item:tt]) => { Shape::List(&shape!($item)) };
    ({$item:tt}) => { Shape::Map(&shape!($item)) };
    ($form:ident) => { Shape::Table(Form::$form) };
}

macro_rules! outlines {
    ($(
        $(#[$doc:meta])* $form:ident($noun:literal) $(needs $needs:tt)? $(short $short:literal)? {
            $($method:ident $($key:literal)?: $shape:tt $($role:ident $kinds:tt)? = $description:literal;)*
        }
    )*) => {
        /// A kind of table. `Layer` is the top of a file.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Form {
            $($form),*
        }

        static OUTLINES: &[Outline] = &[$({
            const NEEDS: &[&str] = [$(&$needs as &[&str],)? &[]][0];
            Outline {
                name: stringify!($form),
                noun: $noun,
                keys: &[$(Key::new(key_name!($method $($key)?), shape!($shape), naming!($shape $($role $kinds)?), $description, NEEDS)),*],
                needs: NEEDS,
                short: [$(Some($short),)? None][0],
            }
        }),*];

        /// By form and key. They stand apart so that a program without the schema links none.
        static DESCRIPTIONS: &[&[&str]] = &[$(&[$($description),*]),*];
    };
}

with_forms!(outlines);

impl Form {
    pub fn outline(self) -> &'static Outline {
        &OUTLINES[self as usize]
    }

    pub fn name(self) -> &'static str {
        self.outline().name
    }

    pub fn described_keys(self) -> impl Iterator<Item = (&'static Key, &'static str)> {
        self.outline().keys.iter().zip(DESCRIPTIONS[self as usize].iter().copied())
    }

    /// The row for a key with this value. Only a key with two rows has a choice.
    pub(crate) fn key_for(self, name: &str, value: &Value) -> Option<&'static Key> {
        let mut rows = self.outline().keys.iter().filter(|key| key.name == name);
        let fitting = rows.clone().find(|key| match key.shape {
            Shape::Table(_) | Shape::Map(_) => matches!(value, Value::Table(_)),
            Shape::Flag => matches!(value, Value::Flag(_)),
            Shape::List(_) => matches!(value, Value::List(_)),
            _ => matches!(value, Value::Number(_) | Value::Text(_)),
        });
        fitting.or(rows.next())
    }

    pub fn key(self, name: &str) -> Option<&'static Key> {
        self.outline().keys.iter().find(|key| key.name == name)
    }
}

impl Shape {
    /// The shape of what a table of this shape holds under `key`.
    pub fn field(self, key: &str) -> Option<Shape> {
        match self {
            Self::Table(form) => form.key(key).map(|key| key.shape),
            Self::Each(form) => Some(Self::Table(form)),
            Self::Map(shape) => Some(*shape),
            _ => None,
        }
    }
}

/// Visits every value of a tree that conforms, with its shape and the key that it stands under.
pub(crate) fn visit<'a>(
    node: &'a Node,
    shape: Shape,
    key: &str,
    visitor: &mut dyn FnMut(&'a Node, Shape, &str),
) {
    visitor(node, shape, key);
    let of_items = if let Shape::List(item) = shape { *item } else { shape };
    node.items().iter().for_each(|item| visit(item, of_items, key, visitor));
    for (name, field) in node.fields() {
        let of_field = if let Shape::Table(form) = shape {
            form.key_for(name, &field.value).map(|key| key.shape)
        } else {
            shape.field(name)
        };
        of_field.into_iter().for_each(|shape| visit(field, shape, name, visitor));
    }
}

/// The verb of an action.
pub(crate) fn verb(action: &Node) -> Option<Verb> {
    Verb::ALL.iter().copied().find(|verb| action.has(verb.name()))
}

/// Whether keys that the table does not know are params, as `weight` is in `{ apply = "Load", weight = 2 }`.
pub fn has_inline_params(form: Form, verb: Option<Verb>) -> bool {
    matches!(form, Form::HeldEffect | Form::Grant) || verb == Some(Verb::Apply)
}

/// Whether `key` has a meaning in an action with that verb.
pub fn goes_with(verb: Verb, key: &str) -> bool {
    key == verb.name() || ANY_VERB.contains(&key) || verb.arguments().contains(&key)
}
