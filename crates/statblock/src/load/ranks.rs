//! Which effects and abilities have a rank. The others keep no number for one.

use std::collections::HashMap;

use super::schema::{self, Form, Shape};
use super::tree::{Node, Value};
use crate::formula;
use crate::rules::tooltip::{Piece, split};

/// Each definition that reads its rank, states one, or may pass one on, with the length of its longest list.
#[derive(Default)]
pub(super) struct Ranked<'a> {
    pub effects: HashMap<&'a str, usize>,
    pub abilities: HashMap<&'a str, usize>,
}

impl<'a> Ranked<'a> {
    pub(super) fn of(rules: &'a Node) -> Self {
        let mut ranked = Self::default();
        // For each effect, the definitions that apply or hold it.
        let mut users = HashMap::<&str, Vec<(Form, &str)>>::new();
        for (section, form) in [("effects", Form::Effect), ("abilities", Form::Ability)] {
            for (name, definition) in rules.at(section).fields() {
                let mut longest = definition.has("rank").then_some(0);
                schema::visit(definition, Shape::Table(form), "", &mut |node, shape, key| match (
                    shape,
                    &node.value,
                ) {
                    (Shape::Formula, Value::List(by_rank)) => longest = longest.max(Some(by_rank.len())),
                    (Shape::Name, Value::Text(effect)) if key == "apply" || key == "effect" => {
                        users.entry(effect).or_default().push((form, name));
                    }
                    _ => longest = longest.max(names_word(node, shape, key, "rank").then_some(0)),
                });
                ranked.of_form(form).extend(longest.map(|longest| (&**name, longest)));
            }
        }
        let mut waiting: Vec<&str> =
            rules.at("effects").keys().filter(|name| ranked.effects.contains_key(name)).collect();
        while let Some(effect) = waiting.pop() {
            for (form, user) in users.remove(effect).unwrap_or_default() {
                ranked.of_form(form).entry(user).or_default();
                waiting.extend((form == Form::Effect).then_some(user));
            }
        }
        ranked
    }

    pub(super) fn is_empty(&self) -> bool {
        self.effects.is_empty() && self.abilities.is_empty()
    }

    fn of_form(&mut self, form: Form) -> &mut HashMap<&'a str, usize> {
        if form == Form::Effect { &mut self.effects } else { &mut self.abilities }
    }
}

/// Whether the value is a formula or a tooltip that has this bare name.
pub(super) fn names_word(node: &Node, shape: Shape, key: &str, word: &str) -> bool {
    let Some(text) = node.text().filter(|text| text.contains(word)) else { return false };
    let has_word = |formula: &str| {
        let mut is_named = false;
        formula::parse(formula)
            .iter()
            .for_each(|syntax| syntax.bare_names(&mut |name| is_named |= name == word));
        is_named
    };
    match shape {
        Shape::Formula => has_word(text),
        Shape::Text if key == "tooltip" => {
            let pieces = split(text).unwrap_or_default();
            pieces
                .iter()
                .any(|piece| matches!(piece, Piece::Number(span, _) if has_word(&text[span.clone()])))
        }
        _ => false,
    }
}
