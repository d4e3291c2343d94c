//! Tooltips, as text and as parts.

use std::fmt;

use super::World;
use crate::api::{Aim, NameOr, With};
use crate::base::error::{Error, Reason, finite};
use crate::base::handle::Entity;
use crate::base::ids::{EffectId, ItemId};
use crate::base::number;
use crate::query::Imagined;
use crate::rules::tooltip::{Piece, TooltipText};
use crate::state::{HoldKind, Owner};

/// A definition's `tooltip` with its numbers worked out. It prints as its text.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Tooltip {
    /// All of it, as plain text. A game that shows it in markup must escape it.
    pub text: String,
    /// The same in pieces, so that numbers can be coloured.
    pub parts: Vec<TooltipPart>,
    /// The rank that it is for; `None` if the definition has no use for one.
    pub rank: Option<f64>,
}

/// Some text of a [`Tooltip`], or one of its numbers.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TooltipPart {
    /// As it is shown. For a number, that is in the format which its braces ask for.
    pub text: String,
    /// The number, unrounded; `None` for text.
    pub value: Option<f64>,
    /// The number at the next rank; `None` for text, without a rank, and once every list is at its end.
    pub next_value: Option<f64>,
    /// `next_value` in the same format.
    pub next_text: Option<String>,
}

impl fmt::Display for Tooltip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// Tooltips. Each changes nothing, uses no random number, and works in a client's world. Each is empty for a definition
/// without `tooltip`.
impl World {
    /// Sets the language of tooltips, by its name under `[translations]`. Where it has no translation, as `""` never
    /// does, they have the original text. The language is no part of a save.
    pub fn set_language(&mut self, language: &str) {
        language.clone_into(&mut self.host.language);
    }

    /// An ability's tooltip, with the rank and the params that using it now would have.
    ///
    /// ```
    /// let rules = statblock::Rules::from_toml(r#"
    ///     [abilities.Bolt]
    ///     tooltip = "Deals {hit} damage every {cooldown} s"
    ///     let.hit = [25, 55, 85]
    ///     cooldown = [9, 8, 7]
    /// "#)?;
    /// let mut world = statblock::World::new(rules);
    /// let hero = world.spawn();
    /// let tooltip = world.ability_tooltip(hero, "Bolt")?;
    /// assert_eq!(tooltip.text, "Deals 25 damage every 9 s");
    /// assert_eq!(tooltip.parts[1].next_value, Some(55.0));
    /// # Ok::<(), statblock::Error>(())
    /// ```
    pub fn ability_tooltip(&self, user: Entity, ability: impl NameOr<Aim>) -> Result<Tooltip, Error> {
        let aim = ability.resolve(&self.rules)?;
        let reader = self.reader();
        let (slot, index) = reader.aimed(user, &aim)?;
        self.tooltip(reader.rules.tooltips.abilities.get(&index), Owner::Ability(index), &|rank| {
            Imagined::use_of(reader, slot, index, &Aim { rank: rank.or(aim.rank), ..aim.clone() })
        })
    }

    /// An effect's tooltip, as it would be applied to `target`. Its source is the one that it is given, or else the
    /// target. The source's modifiers count, and the target's resistances do not.
    pub fn effect_tooltip(
        &self,
        target: Entity,
        effect: impl NameOr<With<EffectId>>,
    ) -> Result<Tooltip, Error> {
        let With { what, given } = effect.resolve(&self.rules)?;
        let reader = self.reader();
        reader.slot(target)?;
        let index = reader.index(what)?;
        let source = reader.party(given.source.or(Some(target)))?;
        let mut params = Vec::new();
        for &(param, value) in &given.params {
            params.push((reader.index(param)?, finite("a param", value)?));
        }
        let owner = Owner::Effect(index);
        self.tooltip(reader.rules.tooltips.effects.get(&index), owner, &|rank| {
            let rank = rank.or(given.rank).map(|rank| finite("a rank", rank)).transpose()?;
            let params: Vec<_> = params.iter().copied().chain(reader.rules.rank.zip(rank)).collect();
            let imagined = Imagined::new(reader, owner, source, target.reference());
            Ok(imagined.applied(index, &params, given.magnitude, given.duration, given.stacks.unwrap_or(1)))
        })
    }

    /// An item's tooltip, as it would be on `target`. Its source is the one that it is given, or else the target.
    pub fn item_tooltip(&self, target: Entity, item: impl NameOr<With<ItemId>>) -> Result<Tooltip, Error> {
        let With { what, given } = item.resolve(&self.rules)?;
        let reader = self.reader();
        reader.slot(target)?;
        let index = reader.index(what)?;
        let source = reader.party(given.source.or(Some(target)))?;
        let owner = Owner::Hold(HoldKind::Item(index));
        self.tooltip(reader.rules.tooltips.items.get(&index), owner, &|_| {
            Ok(Imagined::new(reader, owner, source, target.reference()))
        })
    }

    /// `imagine` takes a rank to use in place of the present one.
    fn tooltip<'a>(
        &self,
        written: Option<&TooltipText>,
        owner: Owner,
        imagine: &dyn Fn(Option<f64>) -> Result<Imagined<'a>, Error>,
    ) -> Result<Tooltip, Error> {
        let Some(written) = written else { return Ok(Tooltip::default()) };
        let now = imagine(None)?;
        let rank = now.rank();
        let next_rank = rank.map(|rank| number::floor(rank) + 1.0);
        let next_rank =
            next_rank.filter(|&next| written.highest_rank == 0 || next <= written.highest_rank as f64);
        let next = next_rank.and_then(|rank| imagine(Some(rank)).ok());
        let translated = written.translations.get(&*self.host.language);
        let mut parts = Vec::new();
        for piece in translated.unwrap_or(&written.original) {
            parts.push(match *piece {
                Piece::Text(ref text) => {
                    TooltipPart { text: text.clone(), value: None, next_value: None, next_text: None }
                }
                Piece::Number(position, format) => {
                    let formula = &written.formulas[position];
                    let value = now.evaluate(formula);
                    if value.is_nan() {
                        return Err(owner.key("tooltip").failed(
                            self.rules.compiled(),
                            None,
                            Reason::NotFinite,
                        ));
                    }
                    let next_value =
                        next.as_ref().map(|next| next.evaluate(formula)).filter(|next| !next.is_nan());
                    TooltipPart {
                        text: format.show(value),
                        value: Some(value),
                        next_value,
                        next_text: next_value.map(|next| format.show(next)),
                    }
                }
            });
        }
        Ok(Tooltip { text: parts.iter().map(|part| part.text.as_str()).collect(), parts, rank })
    }
}
