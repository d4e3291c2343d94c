//! The tags and redirects of all files together. Unreal ignores letter case in them, and rules do not.

use std::collections::{BTreeMap, BTreeSet};

use super::{comment, section};
use crate::base::limits;
use crate::load::code::Code;
use crate::load::conform::check_name;
use crate::load::print::{Key, Quoted};
use crate::load::report::Report;
use crate::load::tree::Place;

#[derive(Default)]
pub(super) struct Tags {
    /// The comment of each tag that is listed.
    listed: BTreeMap<String, String>,
    /// The first spelling of each tag and each parent, by its lower case.
    spellings: BTreeMap<String, String>,
    /// By the old name in lower case.
    redirects: BTreeMap<String, Redirect>,
}

struct Redirect {
    old: String,
    new: String,
    place: Place,
}

impl Tags {
    pub(super) fn add(&mut self, tag: &str, comment: &str, place: Place, report: &mut Report) {
        // Past the limit the loader refuses the result, so there is no need to keep more.
        if !check_name(tag, place, report) || self.spellings.len() > limits::TAGS {
            return;
        }
        let mut spelt = String::new();
        for part in tag.split('.') {
            let path = if spelt.is_empty() { part.to_owned() } else { format!("{spelt}.{part}") };
            spelt.clone_from(self.spellings.entry(path.to_lowercase()).or_insert(path));
        }
        if spelt != tag {
            let help = "rules tell letter cases apart, so the first spelling is used throughout";
            report.warning(Code::Altered, place, format!("`{tag}` is imported as `{spelt}`"), help);
        }
        let known = self.listed.entry(spelt).or_default();
        if known.is_empty() {
            comment.clone_into(known);
        }
    }

    pub(super) fn redirect(&mut self, old: &str, new: &str, place: Place, report: &mut Report) {
        let redirect = Redirect { old: old.to_owned(), new: new.to_owned(), place };
        if check_name(old, place, report) {
            let first = self.redirects.entry(old.to_lowercase()).or_insert(redirect);
            if first.new.to_lowercase() != new.to_lowercase() {
                report.warning(
                    Code::NotImported,
                    place,
                    format!("`{old}` is redirected twice"),
                    "only the first redirect is imported",
                );
            }
        }
    }

    /// A redirect may lead to a tag that C++ declares, which no file lists. Call this once all files are read.
    pub(super) fn declare_targets(&mut self, report: &mut Report) {
        let is_end = |new: &str| {
            let key = new.to_lowercase();
            // `None` is Unreal's empty name.
            key != "none" && !self.spellings.contains_key(&key) && !self.redirects.contains_key(&key)
        };
        let is_name = |new: &str| check_name(new, Place::NOWHERE, &mut Report::default());
        let in_use = self.redirects.iter().filter(|(old, _)| !self.spellings.contains_key(*old));
        let mut targets: Vec<(Place, String)> = in_use
            .filter(|(_, redirect)| is_end(&redirect.new) && is_name(&redirect.new))
            .map(|(_, redirect)| (redirect.place, redirect.new.clone()))
            .collect();
        targets.sort();
        let mut declared = BTreeSet::new();
        for (place, tag) in targets {
            if declared.insert(tag.to_lowercase()) {
                let message = format!("`{tag}` is declared as a tag, since a redirect leads to it");
                report.note(
                    place,
                    &message,
                    "no file lists it, as with a tag from C++; if it is out of use, remove it",
                );
                self.add(&tag, "", place, report);
            }
        }
    }

    pub(super) fn list(&self) -> String {
        let lines = self.listed.iter().map(|(tag, text)| format!("    {},{}\n", Quoted(tag), comment(text)));
        if self.listed.is_empty() {
            String::new()
        } else {
            format!("\ntags = [\n{}]\n", String::from_iter(lines))
        }
    }

    /// A rename must lead straight to a tag that exists, where redirects may form a chain.
    pub(super) fn renames(&self, report: &mut Report) -> String {
        let mut ends = BTreeMap::new();
        let lines = self.redirects.iter().filter_map(|(key, Redirect { old, place, .. })| {
            let help = match self.end_of_chain(key, &mut ends) {
                _ if self.spellings.contains_key(key) => "the old name is still a tag",
                None => "it leads to no tag",
                Some(new) => return Some(format!("{} = {}", Key(old), Quoted(new))),
            };
            report.warning(
                Code::NotImported,
                *place,
                format!("the redirect of `{old}` is not imported"),
                help,
            );
            None
        });
        section("renames.tags", lines)
    }

    /// `ends` remembers the result for each name on the way, so that no chain is walked twice.
    fn end_of_chain<'a>(
        &'a self,
        start: &str,
        ends: &mut BTreeMap<String, Option<&'a str>>,
    ) -> Option<&'a str> {
        let mut name = start.to_owned();
        let mut passed = BTreeSet::new();
        let end = loop {
            if let Some(end) = self.spellings.get(&name).map(|tag| Some(&**tag)).or(ends.get(&name).copied())
            {
                break end;
            }
            match self.redirects.get(&name) {
                Some(redirect) if passed.insert(name) => name = redirect.new.to_lowercase(),
                _ => break None,
            }
        };
        ends.extend(passed.into_iter().map(|name| (name, end)));
        end
    }
}
