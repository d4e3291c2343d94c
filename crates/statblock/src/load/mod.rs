//! From rule files to [`Rules`].
//!
//! Each file is parsed to a tree, the trees are merged, `extends` is worked in, and the result is held against the
//! table of keys. Then names are declared, definitions read, and the links between them worked out.
//! Every step carries on past a mistake, so that one pass finds them all.

mod allowance;
pub mod build;
mod code;
mod conform;
mod data;
mod declare;
mod diagnostic;
mod disk;
#[doc(hidden)]
pub mod editing;
#[doc(hidden)]
mod fields;
mod file;
mod folding;
mod graph;
mod inherit;
mod item_modifiers;
mod json_schema;
#[doc(hidden)]
pub(crate) mod keys;
mod layer;
mod link;
mod merge;
#[doc(hidden)]
mod naming;
mod parse;
mod print;
pub mod printout;
mod ranks;
mod read;
mod recover;
mod report;
mod review;
#[doc(hidden)]
mod schema;
mod size;
mod stray;
mod table;
#[cfg(test)]
mod tests;
pub mod text;
#[doc(hidden)]
pub(crate) mod tree;
mod unreal;

use std::path::Path;

pub use diagnostic::{Diagnostic, LoadError, Severity};
pub use layer::Layer;
use layer::Omission;
use report::Report;
use review::Context;
use tree::Node;
pub use unreal::UnrealImport;

use crate::rules::{RuleSet, Rules};

impl Rules {
    /// Loads rules from the text of one file, which diagnostics call `rules.toml`.
    ///
    /// ```
    /// # use statblock::Rules;
    /// assert!(Rules::from_toml("attributes.Power = 10").is_ok());
    ///
    /// let error = Rules::from_toml("attributes.Power = { bsae = 10 }").unwrap_err();
    /// assert_eq!(error.diagnostics()[0].help(), Some("did you mean `base`?"));
    /// ```
    pub fn from_toml(text: &str) -> Result<Self, LoadError> {
        Self::from_layers([Layer::new().file("rules.toml", text)])
    }

    /// Loads a bundled pack; [`Self::packs`] lists them.
    pub fn pack(name: &str) -> Result<Self, LoadError> {
        Self::from_layers([Layer::pack(name)?])
    }

    /// The names of the bundled packs.
    pub fn packs() -> impl ExactSizeIterator<Item = &'static str> {
        layer::PACKS.iter().map(|(name, _)| *name)
    }

    /// Loads a file or a folder, as [`Layer::from_path`] reads it.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        Self::from_layers([Layer::from_path(path)?])
    }

    /// Loads layers, lowest first. To see the warnings of rules that load, use [`Self::check`].
    pub fn from_layers(layers: impl IntoIterator<Item = Layer>) -> Result<Self, LoadError> {
        let (rules, diagnostics) = Self::check(layers);
        rules.ok_or_else(|| LoadError::new(diagnostics))
    }

    /// Loads layers, lowest first, and gives every diagnostic. There are rules unless one of them is an error.
    pub fn check(layers: impl IntoIterator<Item = Layer>) -> (Option<Self>, Vec<Diagnostic>) {
        Self::load(layers, |_, _, _| {})
    }

    /// As [`Self::check`], and if the rules load, also warns of what is probably not meant: effects and tags that
    /// nothing uses, statuses with no `name`, `icon` or `cue` to show a player, abilities that cancel themselves,
    /// costs that nobody can pay and modifiers that a clamp hides.
    ///
    /// `used` names the effects and tags that the game or its scenarios use.
    ///
    /// ```
    /// # use statblock::{Layer, Rules};
    /// let layer = Layer::new().file("game.toml", "effects.Nap.duration = 5");
    /// assert_eq!(Rules::review([layer.clone()], []).1[0].code(), Some("unused"));
    /// assert_eq!(Rules::review([layer], ["Nap"]).1, []);
    /// ```
    pub fn review<'a>(
        layers: impl IntoIterator<Item = Layer>,
        used: impl IntoIterator<Item = &'a str>,
    ) -> (Option<Self>, Vec<Diagnostic>) {
        let layers: Vec<Layer> = layers.into_iter().collect();
        let lower = layers[..layers.len().saturating_sub(1)].iter().cloned();
        let lower = layer::merged(lower, &mut Report::default());
        let context = Context { lower: &lower, used: used.into_iter().collect() };
        Self::load(layers, |rules, tree, report| review::review(rules, tree, &context, report))
    }

    /// The JSON Schema of a rule file, with a description of every key, for an editor to complete and check by.
    pub fn schema() -> String {
        json_schema::text()
    }

    /// `review` sees rules that load. It is a parameter so that a game which never reviews links none of that.
    ///
    /// Rules that do not load get further tries without the parts that their layers can do without.
    fn load(
        layers: impl IntoIterator<Item = Layer>,
        review: impl Fn(&RuleSet, &Node, &mut Report),
    ) -> (Option<Self>, Vec<Diagnostic>) {
        let layers: Vec<Layer> = layers.into_iter().collect();
        let has_optional_parts =
            Omission::TRIES.concat().into_iter().any(|part| layers.iter().any(|layer| layer.can_omit(part)));
        let spare = if has_optional_parts { layers.clone() } else { Vec::new() };
        let (rules, diagnostics) = Self::load_once(layers, &review, Report::default());
        for omissions in Omission::TRIES {
            let mut layers = spare.clone();
            let is_worth_a_try = omissions.iter().all(|&omission| {
                let Some(error) = omission.cause(&diagnostics) else { return false };
                let can_omit = layers.iter().any(|layer| layer.can_omit(omission));
                layers.iter_mut().for_each(|layer| layer.omit(omission, error));
                can_omit
            });
            if is_worth_a_try
                && let without @ (Some(_), _) = Self::load_once(layers, &review, Report::default())
            {
                return without;
            }
        }
        (rules, diagnostics)
    }

    fn load_once(
        layers: Vec<Layer>,
        review: &impl Fn(&RuleSet, &Node, &mut Report),
        mut report: Report,
    ) -> (Option<Self>, Vec<Diagnostic>) {
        let mut tree = layer::merged(layers, &mut report);
        let templates = inherit::resolve(&mut tree, &mut report);
        item_modifiers::move_to_effects(&mut tree, &mut report);
        let mut mentions = conform::conform(&mut tree, templates, &mut report);
        let ranked = ranks::Ranked::of(&tree);
        mentions.has_ranks = !ranked.is_empty();
        let rules = declare::names(&tree, mentions, &mut report).map(|names| {
            let mut rules = read::rules(&tree, &names, &ranked, &mut report);
            link::link(&mut rules, &tree, &mut report);
            rules
        });
        let rules = rules.filter(|_| !report.has_errors());
        if let Some(rules) = &rules {
            review(rules, &tree, &mut report);
        }
        (rules.map(Self::new), report.finish())
    }
}
