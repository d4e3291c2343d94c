//! Effects and tags that nothing uses.

use std::collections::BTreeSet;

use super::slips::Slips;
use super::{Context, Review};
use crate::load::code::Code;
use crate::load::tree::Node;

impl Review<'_> {
    pub(super) fn unused_effects(&mut self, Context { lower, used }: &Context<'_>) {
        for (name, effect) in self.tree.at("effects").fields() {
            let is_used = self.references.entries.contains_key(&**name) || used.contains(&**name);
            if !is_used && !lower.at("effects").has(name) {
                let message = format!("nothing applies or holds the effect `{name}`");
                let help = "use it in an ability, a hold or a scenario, or remove it";
                self.report.warning(Code::Unused, effect.key, message, help);
            }
        }
    }

    /// Checks only the tags declared in `tags = [...]`. A tag that a definition gives is often there for the game to
    /// ask about.
    pub(super) fn unused_tags(&mut self, Context { lower, used }: &Context<'_>) {
        let references = self.references;
        let mentions = references.given.keys().chain(&references.tested).chain(used);
        let mentions = Family::of(mentions.copied());
        let inherited: BTreeSet<_> = lower.at("tags").items().iter().filter_map(Node::text).collect();
        for node in self.tree.at("tags").items() {
            let Some(tag) = node.text() else { continue };
            if !inherited.contains(tag) && !is_immunity(tag) && !mentions.includes(tag) {
                let message = format!("nothing gives or tests the tag `{tag}`");
                self.report.warning(
                    Code::Unused,
                    node.place,
                    message,
                    "use it in a rule or a scenario, or remove it",
                );
            }
        }
    }

    /// Giving a tag defines the tag, so a misspelling there is no error, and the rule that tests for the intended tag
    /// never fires.
    pub(super) fn misspelt_tags(&mut self, used: &BTreeSet<&str>) {
        let references = self.references;
        let asked = Family::of(references.tested.iter().copied());
        let idle =
            references.given.iter().filter(|(tag, _)| !asked.has_at_or_below(tag) && !used.contains(*tag));
        let mut slips = Slips::among(references.tested.iter().copied());
        for (tag, &place) in idle {
            if let Some(meant) = slips.meant_by(tag) {
                let message = format!("nothing tests for `{tag}`, but the rules do test for `{meant}`");
                self.report.warning(Code::Misspelt, place, message, format!("did you mean `{meant}`?"));
            }
        }
    }
}

/// Some tags, which stand for their parents and their descendants too. An immunity stands for what it blocks.
struct Family<'a> {
    members: BTreeSet<&'a str>,
    with_parents: BTreeSet<&'a str>,
}

impl<'a> Family<'a> {
    fn of(tags: impl Iterator<Item = &'a str>) -> Self {
        let members: BTreeSet<_> = tags.flat_map(|tag| [tag, tag.trim_start_matches("Immune.")]).collect();
        Self { with_parents: members.iter().copied().flat_map(lineage).collect(), members }
    }

    fn has_at_or_below(&self, tag: &str) -> bool {
        self.with_parents.contains(tag)
    }

    fn includes(&self, tag: &str) -> bool {
        self.has_at_or_below(tag) || lineage(tag).any(|parent| self.members.contains(parent))
    }
}

fn lineage(tag: &str) -> impl Iterator<Item = &str> {
    tag.match_indices('.').map(|(dot, _)| &tag[..dot]).chain([tag])
}

fn is_immunity(tag: &str) -> bool {
    tag.starts_with("Immune.")
}
