//! Where definitions name each other. It follows the table of keys, so it misses no list of actions or tags.

use std::collections::{BTreeMap, BTreeSet};

use crate::formula::{self, Syntax};
use crate::load::schema::{Form, Shape};
use crate::load::tree::{Node, Place};

#[derive(Default)]
pub(super) struct References<'a> {
    /// Each effect that another definition applies or holds, with the tables that do so.
    pub entries: BTreeMap<&'a str, Vec<&'a Node>>,
    /// Tags that a definition carries, grants or emits, each with its first place.
    pub given: BTreeMap<&'a str, Place>,
    /// Tags that a definition tests for or reacts to.
    pub tested: BTreeSet<&'a str>,
    /// Attributes whose base an action changes.
    pub trained: BTreeSet<&'a str>,
}

impl<'a> References<'a> {
    pub(super) fn of(tree: &'a Node) -> Self {
        let mut references = Self::default();
        for (section, node) in tree.fields() {
            match (&**section, Shape::Table(Form::Layer).field(section)) {
                ("tags", _) | (_, None) => {}
                ("effects", _) => node.fields().for_each(|(name, effect)| {
                    references.visit(effect, Shape::Table(Form::Effect), Some(name));
                }),
                (_, Some(shape)) => references.visit(node, shape, None),
            }
        }
        references
    }

    /// `owner` is the effect that `node` is part of.
    fn visit(&mut self, node: &'a Node, shape: Shape, owner: Option<&str>) {
        let text = |node: &'a Node| node.text().map(|text| &**text);
        let entry = match shape {
            Shape::Table(Form::HeldEffect) => text(node.at("effect")),
            Shape::Table(Form::Action) => text(node.at("apply")),
            _ => None,
        };
        if let Some(effect) = entry.filter(|&effect| Some(effect) != owner) {
            self.entries.entry(effect).or_default().push(node);
        }
        match (shape, text(node)) {
            (Shape::Tag, Some(tag)) => _ = self.tested.insert(tag),
            (Shape::NewTag, Some(tag)) => _ = self.given.entry(tag).or_insert(node.place),
            (Shape::Formula, Some(text)) => {
                formula::parse(text).iter().for_each(|syntax| self.formula(syntax))
            }
            (Shape::Table(Form::Trigger), _) => self.tested.extend(text(node.at("on"))),
            (Shape::Table(Form::Action), _) => {
                self.trained.extend(text(node.at("base")));
                self.tested.extend(
                    ["retime", "cooldown", "cancel"].into_iter().filter_map(|key| text(node.at(key))),
                );
            }
            (Shape::Table(Form::Link), _) => {
                self.tested.extend(node.fields().filter_map(|(_, name)| text(name)))
            }
            (Shape::List(shape), _) => node.items().iter().for_each(|item| self.visit(item, *shape, owner)),
            _ => {}
        }
        for (key, field) in node.fields() {
            let of_value = if let Shape::Table(form) = shape {
                form.key_for(key, &field.value).map(|key| key.shape)
            } else {
                None
            };
            if let Some(shape) = of_value.or(shape.field(key)) {
                self.visit(field, shape, owner);
            }
        }
    }

    fn formula(&mut self, syntax: &Syntax<'a>) {
        if let formula::Node::Path(words, Some(arguments)) = &syntax.node
            && words.last().is_some_and(|word| matches!(word.text, "has" | "effects" | "holders"))
            && let [Syntax { node: formula::Node::Text(tag), .. }, ..] = arguments[..]
        {
            self.tested.insert(tag);
        }
        syntax.children().iter().for_each(|child| self.formula(child));
    }
}
