//! Tooltips, and their translations.

use std::collections::HashMap;
use std::ops::Range;

use super::Reader;
use super::number::faulty;
use crate::base::ids::{AbilityIx, EffectIx, Ix, ParamIx, Table};
use crate::base::limits;
use crate::base::names::NameList;
use crate::formula::{Params, Scope, Var, Whose, Words};
use crate::load::code::Code;
use crate::load::tree::Node;
use crate::rules::tooltip::{Piece, TooltipText, Tooltips, split};
use crate::rules::{Ability, Effect, Let};

impl Reader<'_> {
    pub(super) fn tooltips(
        &mut self,
        effects: &Table<EffectIx, Effect>,
        abilities: &Table<AbilityIx, Ability>,
    ) -> Tooltips {
        let Self { names, ranked, .. } = *self;
        let of_items = Scope {
            roll: true,
            words: Words { is_tooltip: true, ..Words::default() },
            ..Scope::of(Whose::Parties)
        };
        Tooltips {
            items: self.each_tooltip("items", &names.items, |reader, _, name| {
                reader.tooltip("items", name, of_items, 0)
            }),
            effects: self.each_tooltip("effects", &names.effects, |reader, index, name| {
                let effect = &effects[index];
                let kept = effect
                    .params
                    .names()
                    .chain(effect.lets.iter().map(|named| named.param.unwrap_or_default()));
                let scope = Scope { magnitude: true, stacks: true, ..of_items };
                reader.with_names(kept.collect(), TooltipText::OF_EFFECT, scope, |reader, scope| {
                    reader.tooltip("effects", name, scope, ranked.effects.get(name).copied().unwrap_or(0))
                })
            }),
            abilities: self.each_tooltip("abilities", &names.abilities, |reader, index, name| {
                let words = Words { costs: Some(TooltipText::OF_ABILITY.len() as u16), ..of_items.words };
                let kept = abilities[index].params.names().collect();
                reader.with_names(
                    kept,
                    TooltipText::OF_ABILITY,
                    Scope { words, ..of_items },
                    |reader, scope| {
                        reader.tooltip(
                            "abilities",
                            name,
                            scope,
                            ranked.abilities.get(name).copied().unwrap_or(0),
                        )
                    },
                )
            }),
        }
    }

    fn each_tooltip<I: Ix>(
        &mut self,
        section: &str,
        names: &NameList<I>,
        mut read: impl FnMut(&mut Self, I, &str) -> Option<TooltipText>,
    ) -> HashMap<I, TooltipText> {
        let tree = self.tree;
        for (_, translation) in tree.at("translations").fields() {
            for (name, texts) in translation.at(section).fields() {
                self.check_translated(section, name, texts, names);
            }
        }
        let with_tooltip = names.iter().filter(|(_, name)| tree.at(section).at(name).has("tooltip"));
        with_tooltip.filter_map(|(index, name)| Some((index, read(self, index, name)?))).collect()
    }

    /// A translation that has outlived its text does no harm, so it only warns.
    fn check_translated<I: Ix>(&mut self, section: &str, name: &str, texts: &Node, names: &NameList<I>) {
        if names.find(name).is_none() {
            let help =
                crate::base::names::did_you_mean(names.nearest(name).filter(|_| !self.report.is_full()));
            let message = format!("this translates `{name}`, which is not among the {section}");
            return self.report.warning(
                Code::Ignored,
                texts.key,
                message,
                help.unwrap_or("remove it".into()),
            );
        }
        for (key, text) in texts
            .fields()
            .filter(|(key, _)| self.tree.at(section).at(name).lacks(key) && &***key == "tooltip")
        {
            self.report.warning(
                Code::Ignored,
                text.key,
                format!("`{name}` has no `{key}` to translate"),
                "give it one, or remove this",
            );
        }
    }

    /// Offers the names of a definition. `kept` are its params and named values in the order of their cells, and
    /// `locals` the words that only its tooltip has, which a named value hides.
    fn with_names<T>(
        &mut self,
        kept: Vec<ParamIx>,
        locals: [&str; 2],
        scope: Scope<'_>,
        read: impl FnOnce(&mut Self, Scope<'_>) -> T,
    ) -> T {
        let names = self.names;
        let name_of = |param: ParamIx| names.params.rows().get(param.get())?.strip_prefix(Let::PREFIX);
        let lets =
            kept.iter().zip(0..).filter_map(|(&param, offset)| Some((name_of(param)?, Var::Let(offset))));
        let named: Vec<_> = lets.chain(locals.into_iter().zip((0..).map(Var::Local))).collect();
        read(
            self,
            Scope { params: Params::Only(&kept), words: Words { named: &named, ..scope.words }, ..scope },
        )
    }

    fn tooltip(
        &mut self,
        section: &str,
        name: &str,
        scope: Scope<'_>,
        highest_rank: usize,
    ) -> Option<TooltipText> {
        let tree = self.tree;
        let node = tree.at(section).at(name).at("tooltip");
        let mut spellings = Vec::new();
        let mut formulas = Vec::new();
        let original = self.pieces(node, |reader, text, span| {
            let spelling = without_spaces(&text[span.clone()]);
            spellings.iter().position(|known| *known == spelling).or_else(|| {
                formulas.push(
                    reader.compile(node, &text[span.clone()], span.start, scope).unwrap_or_else(faulty),
                );
                spellings.push(spelling);
                Some(formulas.len() - 1)
            })
        })?;
        let mut translations = HashMap::new();
        for (language, texts) in tree.at("translations").fields() {
            let pieces = self.translation(texts.at(section).at(name).at("tooltip"), &spellings);
            translations.extend(pieces.map(|pieces| (language.clone(), pieces)));
        }
        Some(TooltipText { formulas, original, translations, highest_rank })
    }

    /// A translation with other formulas is left out, since the numbers that it would show are out of date.
    fn translation(&mut self, node: &Node, spellings: &[String]) -> Option<Vec<Piece<usize>>> {
        let mut stray = None;
        let pieces = self.pieces(node, |_, text, span| {
            let spelling = without_spaces(&text[span]);
            let position = spellings.iter().position(|known| *known == spelling);
            stray = position.is_none().then_some(spelling);
            position
        });
        let is_shown = |position| {
            pieces
                .iter()
                .flatten()
                .any(|piece| matches!(piece, Piece::Number(shown, _) if *shown == position))
        };
        let lacking = (0..spellings.len()).find(|&position| pieces.is_some() && !is_shown(position));
        let message = match (stray, lacking) {
            (Some(stray), _) => format!("this translation has `{{{stray}}}`, and the original has not"),
            (None, Some(position)) => {
                format!("this translation lacks the original's `{{{}}}`", spellings[position])
            }
            (None, None) => return pieces,
        };
        self.report.warning(
            Code::Placeholders,
            node.place,
            message,
            "give both the same formulas; until then players see the original",
        );
        None
    }

    /// `position` tells which formula some bytes of the text are.
    fn pieces(
        &mut self,
        node: &Node,
        mut position: impl FnMut(&mut Self, &str, Range<usize>) -> Option<usize>,
    ) -> Option<Vec<Piece<usize>>> {
        let text = node.text()?;
        let pieces = split(text).map_err(|problem| self.report.problem(node, problem)).ok()?;
        if pieces.iter().filter(|piece| matches!(piece, Piece::Number(..))).count() > limits::TOOLTIP_NUMBERS
        {
            let message = format!("this tooltip has more than {} formulas", limits::TOOLTIP_NUMBERS);
            self.report.error(node.place, message, "shorten it");
            return None;
        }
        let resolved = pieces.into_iter().map(|piece| match piece {
            Piece::Text(plain) => Some(Piece::Text(plain)),
            Piece::Number(span, format) => Some(Piece::Number(position(self, text, span)?, format)),
        });
        resolved.collect()
    }
}

/// Spaces inside quotes and between words are part of a formula's meaning, and stay.
fn without_spaces(formula: &str) -> String {
    let is_in_word = |c: Option<char>| c.is_some_and(|c| c.is_alphanumeric() || c == '_');
    formula.split_whitespace().fold(String::new(), |joined, word| {
        let gap = if is_in_word(joined.chars().last()) && is_in_word(word.chars().next()) { " " } else { "" };
        joined + gap + word
    })
}
