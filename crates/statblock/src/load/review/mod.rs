//! Looks through rules that load for what their author probably did not mean.
//!
//! A warning that is often wrong teaches people to ignore the rest, so each stays silent where it cannot tell.

mod clamps;
mod costs;
mod instants;
mod interruptions;
mod references;
mod slips;
mod targets;
mod translations;
mod usage;

use std::collections::BTreeSet;

use references::References;

use super::code::Code;
use super::report::Report;
use super::tree::Node;
use crate::rules::RuleSet;

/// The most pairs, of two tags or of a vital and a kit, that a search goes through.
const PAIRS: usize = 10_000_000;

/// What is known beside the rules themselves.
pub(super) struct Context<'a> {
    /// The layers below the top one. They are a library, which need not be used in full.
    pub lower: &'a Node,
    /// The names that the game or its scenarios use.
    pub used: BTreeSet<&'a str>,
}

struct Review<'a> {
    rules: &'a RuleSet,
    /// The tree that `rules` was read from, which gives diagnostics their places.
    tree: &'a Node,
    references: &'a References<'a>,
    report: &'a mut Report,
}

pub(super) fn review(rules: &RuleSet, tree: &Node, context: &Context<'_>, report: &mut Report) {
    let references = &References::of(tree);
    let mut review = Review { rules, tree, references, report };
    // Only so many warnings are kept, so the graver come first.
    review.interruptions();
    review.instants();
    review.costs();
    review.clamps();
    review.misspelt_tags(&context.used);
    review.unstated_targets(context);
    review.unshown_statuses();
    review.unused_effects(context);
    review.unused_tags(context);
    review.missing_translations();
}

impl Review<'_> {
    /// Warns of each status whose effect has no `name`, `icon` or `cue`. The default cue does not count, since
    /// nothing shows that the game listens for it.
    fn unshown_statuses(&mut self) {
        for (_, effect) in self.tree.at("effects").fields() {
            if let Some(status) = effect.at("status").text()
                && ["name", "icon", "cue"].iter().all(|key| !effect.has(key))
            {
                let message = format!("`{status}` has no tell: nothing here shows it to a player");
                let help = "give the effect a `name`, an `icon` or a `cue`";
                self.report.warning(Code::NoTell, effect.at("status").place, message, help);
            }
        }
    }
}

/// A number for a message, without float noise.
fn shown(value: f64) -> f64 {
    format!("{value:.9e}").parse().unwrap_or(value)
}
