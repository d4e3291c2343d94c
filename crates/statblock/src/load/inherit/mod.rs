//! `extends` and `abstract`: gives each definition what its parents say, and takes the templates out of the rules.

mod translations;

use std::collections::{HashMap, HashSet};
use std::mem;

use super::code::Code;
use super::graph::{Graph, spell};
use super::merge;
use super::report::Report;
use super::schema::{Form, Shape};
use super::tree::{Fields, Node, Place, Value};
use crate::base::limits;
use crate::base::names::Name;

/// Afterwards `rules` has neither key. Gives the abstract definitions, in sections of their own.
pub(super) fn resolve(rules: &mut Node, report: &mut Report) -> Node {
    let mut templates = Fields::new();
    let mut inherited = Size::default();
    for key in Form::Layer.outline().keys {
        if let Shape::Each(form) = key.shape
            && form.key("extends").is_some()
            && let Some(section) = rules.fields_mut().and_then(|sections| sections.get_mut(key.name))
            && section.fields().any(|(_, node)| node.has("extends") || node.has("abstract"))
            && let Some(definitions) = section.fields_mut()
        {
            let mut family = Family::new(form, mem::take(definitions), report);
            family.inherit(&mut inherited, report);
            translations::inherit(rules, key.name, &family.members, &mut inherited, report);
            let (abstracts, others) = family.split(report);
            if let Some(section) = rules.fields_mut().and_then(|sections| sections.get_mut(key.name)) {
                section.value = Value::Table(others);
            }
            templates.insert(key.name.into(), Node::new(Value::Table(abstracts), Place::NOWHERE));
        }
    }
    Node::new(Value::Table(templates), Place::NOWHERE)
}

/// The definitions of one kind, in the order of their names.
struct Family {
    form: Form,
    members: Vec<Member>,
}

struct Member {
    name: Name,
    node: Node,
    is_abstract: bool,
    /// Positions among the members.
    parents: Vec<usize>,
    /// Of its `extends`.
    place: Place,
    /// Steps to its furthest ancestor.
    depth: usize,
    /// Whether a mistake, which is reported, keeps it from having all that it should inherit.
    is_orphan: bool,
    authors: translations::Authors,
}

impl Family {
    fn new(form: Form, definitions: Fields, report: &mut Report) -> Self {
        let names: Vec<Name> = definitions.keys().cloned().collect();
        let members =
            definitions.into_iter().map(|(name, node)| Member::new(name, node, &names, form, report));
        Self { form, members: members.collect() }
    }

    /// `inherited` is what all families have copied so far.
    fn inherit(&mut self, inherited: &mut Size, report: &mut Report) {
        for position in self.parents_first(report) {
            let member = &self.members[position];
            let parents = || member.parents.iter().map(|&parent| &self.members[parent]);
            let depth = parents().map(|parent| parent.depth + 1).max().unwrap_or(0);
            let is_orphan = member.is_orphan
                || parents().any(|parent| parent.is_orphan)
                || !member.is_within_depth(depth, report)
                || !parents().all(|parent| inherited.admit(&parent.node, member.place, report));
            if !is_orphan && depth > 0 {
                self.members[position].authors = translations::authors(&self.members, position);
                self.members[position].node = self.merged(position, report);
            }
            self.members[position].depth = depth;
            self.members[position].is_orphan = is_orphan;
        }
    }

    /// Also reports the loops.
    fn parents_first(&mut self, report: &mut Report) -> Vec<usize> {
        let mut graph = Graph::new(self.members.len());
        for (position, member) in self.members.iter().enumerate() {
            graph.add(position, member.parents.iter().copied());
        }
        let components = graph.components();
        for cycle in graph.cycles(&components) {
            let path = spell(cycle.iter().map(|&step| &self.members[step].name));
            let help = "move what they share into an abstract one, and let each extend that";
            report.error(self.members[cycle[0]].place, format!("`extends` goes in a loop: {path}"), help);
            for &position in &components.members[components.of[cycle[0]]] {
                self.members[position].is_orphan = true;
            }
        }
        components.members.into_iter().flatten().collect()
    }

    fn merged(&mut self, position: usize, report: &mut Report) -> Node {
        let own = mem::replace(&mut self.members[position].node, Node::empty_table());
        let Member { name, parents, .. } = &self.members[position];
        let mut sources = HashMap::new();
        let mut parts = Vec::new();
        for &parent in parents {
            let mut copy = self.members[parent].node.clone();
            // A status names one effect.
            take(&mut copy, "status");
            mark_inherited(&mut copy, &mut |source| {
                *sources.entry(source).or_insert_with(|| report.add_heir(source, name))
            });
            parts.push(copy);
        }
        parts.push(own);

        let mut tags: Vec<Node> = parts.iter().flat_map(|part| part.at("tags").items()).cloned().collect();
        let mut seen = HashSet::new();
        tags.retain(|tag| tag.text().is_none_or(|text| seen.insert(text.clone())));
        let mut merged = Node::empty_table();
        for part in parts {
            merge::overlay(&mut merged, part, Some(Shape::Table(self.form)), report);
        }
        if let Some(Value::List(last)) =
            merged.fields_mut().and_then(|fields| Some(&mut fields.get_mut("tags")?.value))
        {
            *last = tags;
        }
        merged
    }

    /// The abstract definitions, and the others.
    fn split(self, report: &mut Report) -> (Fields, Fields) {
        let has_orphans = self.members.iter().any(|member| member.is_orphan);
        let (mut abstracts, mut others) = (Vec::new(), Vec::new());
        for Member { name, mut node, is_abstract, is_orphan, .. } in self.members {
            if is_orphan || is_abstract && has_orphans {
                // A definition with an unresolved parent defines no tags, so errors about those tags would mislead.
                node.fields().for_each(|(_, field)| report.excuse(field));
            }
            if is_orphan {
                // Its formulas would be blamed for every name that its parents define.
                node = Node { value: Value::Table(Fields::new()), incomplete: true, ..node };
            }
            if is_abstract {
                if let Some(status) = node.get("status").filter(|_| self.form.key("status").is_some()) {
                    let message = "`status` is not inherited, so on an abstract effect it does nothing";
                    report.warning(Code::Ignored, status.key, message, "put the tag in `tags` and `grants`");
                }
                report.add_template(&name, self.form.outline().noun);
                allow_gaps(&mut node);
                abstracts.push((name, node));
            } else {
                others.push((name, node));
            }
        }
        (abstracts.into_iter().collect(), others.into_iter().collect())
    }
}

impl Member {
    /// `names` are those of its family.
    fn new(name: Name, mut node: Node, names: &[Name], form: Form, report: &mut Report) -> Self {
        let is_abstract = take(&mut node, "abstract").is_some_and(|flag| {
            if !matches!(flag.value, Value::Flag(_) | Value::Broken) {
                report.error(flag.place, "`abstract` takes true or false", "write `abstract = true`");
            }
            flag.flag_or(true)
        });
        let extends = take(&mut node, "extends");
        let written = match &extends {
            Some(Node { value: Value::List(items), .. }) => items,
            other => other.as_slice(),
        };
        let parents: Vec<_> = written.iter().filter_map(|parent| find(parent, names, form, report)).collect();
        let place = extends.as_ref().map_or(node.key, |extends| extends.place);
        Self {
            name,
            node,
            is_abstract,
            is_orphan: parents.len() < written.len(),
            parents,
            place,
            depth: 0,
            authors: Vec::new(),
        }
    }

    fn is_within_depth(&self, depth: usize, report: &mut Report) -> bool {
        if depth > limits::ANCESTRY {
            let message = format!("`{}` extends through more than {} steps", self.name, limits::ANCESTRY);
            report.error(self.place, message, "let it extend one that is nearer the start of the chain");
        }
        depth <= limits::ANCESTRY
    }
}

/// The position of the parent that `written` names. If there is none, that is reported.
fn find(written: &Node, names: &[Name], form: Form, report: &mut Report) -> Option<usize> {
    let noun = form.outline().noun;
    let Some(name) = written.text() else {
        if !matches!(written.value, Value::Broken) {
            let help = "write `extends = \"Name\"`, or several names in square brackets";
            report.error(written.place, "expected a name or a list of names for `extends`", help);
        }
        return None;
    };
    let position = names.binary_search(name).ok();
    if position.is_none() {
        let help = format!("it can extend only another {noun}, and the rules define none like this");
        report.unknown(written.place, noun, name, names.iter().map(|name| &**name), &help);
    }
    position
}

fn take(definition: &mut Node, key: &str) -> Option<Node> {
    definition.fields_mut()?.remove(key)
}

fn mark_inherited(node: &mut Node, stand_in: &mut impl FnMut(usize) -> usize) {
    node.place.source = stand_in(node.place.source);
    node.key.source = stand_in(node.key.source);
    match &mut node.value {
        Value::List(items) => items.iter_mut().for_each(|item| mark_inherited(item, stand_in)),
        Value::Table(fields) => fields.values_mut().for_each(|field| mark_inherited(field, stand_in)),
        _ => {}
    }
}

/// An heir can add to any table that is not inside a list.
fn allow_gaps(template: &mut Node) {
    template.incomplete = true;
    template.fields_mut().into_iter().flat_map(Fields::values_mut).for_each(allow_gaps);
}

#[derive(Default)]
struct Size {
    values: usize,
    bytes: usize,
}

impl Size {
    /// Counts one more copy of `parent`, and says whether it fits. The first that does not is reported at `place`.
    fn admit(&mut self, parent: &Node, place: Place, report: &mut Report) -> bool {
        if self.excess().is_some() {
            return false;
        }
        self.add(parent);
        let Some(excess) = self.excess() else { return true };
        let help = "keep the parents small: move long lists into an effect that the heirs apply or hold";
        report.error(place, format!("with this, the definitions inherit more than {excess} in all"), help);
        false
    }

    fn add(&mut self, node: &Node) {
        self.values += 1;
        self.bytes += node.text().map_or(0, |text| text.len());
        node.items().iter().for_each(|item| self.add(item));
        for (key, field) in node.fields() {
            self.bytes += key.len();
            self.add(field);
        }
    }

    fn excess(&self) -> Option<String> {
        if self.values > limits::INHERITED_VALUES {
            Some(format!("{} values", limits::INHERITED_VALUES))
        } else if self.bytes > limits::INHERITED_BYTES {
            Some(format!("{} MiB of text", limits::INHERITED_BYTES >> 20))
        } else {
            None
        }
    }
}
