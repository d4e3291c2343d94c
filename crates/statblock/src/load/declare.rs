//! Gathers every name before any definition is read, so that their order cannot matter.

use std::collections::BTreeSet;

use super::code::Code;
use super::conform::{Mentions, check_name};
use super::report::Report;
use super::schema::{self, Form, Shape};
use super::tree::{Node, Place};
use crate::base::hash::StableHasher;
use crate::base::ids::{Ix, Table, TagIx};
use crate::base::limits;
use crate::base::names::{Name, NameList, Names, did_you_mean};
use crate::formula::{self, is_identifier, is_reserved};
use crate::rules::{Dependents, Let, Tag};

pub(super) const DEAD: &str = "State.Dead";
pub(super) const ABILITY: &str = "Ability";
pub(super) const DAMAGE: &str = "Damage";
pub(super) const BLOCKED_CUE: &str = "Cue.Status.Blocked";
pub(super) const WORLD_CLOCK: &str = "world";
const IMMUNE: &str = "Immune";

/// `None` if there are more of some kind than an index can tell apart.
pub(super) fn names(rules: &Node, mentions: Mentions, report: &mut Report) -> Option<Names> {
    let (effects, abilities, damage) = (rules.at("effects"), rules.at("abilities"), rules.at("damage"));
    let with_params = effects.fields().chain(abilities.fields()).map(|(_, node)| node).chain([damage]);
    let params = with_params.flat_map(|node| node.at("params").fields()).map(|(name, _)| name.clone());
    let definitions = effects.fields().chain(abilities.fields());
    let lets = definitions.flat_map(|(_, node)| node.at("let").keys()).map(let_name);
    let targets = abilities.fields().any(|(_, ability)| names_targets(ability)).then(|| Let::TARGETS.into());
    let params = params.chain(lets).chain(targets).chain(mentions.has_ranks.then(|| Let::RANK.into()));
    let cues = effects.fields().filter_map(|(_, effect)| cue(effect)).chain(mentions.cues);
    let names = Names {
        attributes: keys(rules.at("attributes")),
        vitals: keys(rules.at("vitals")),
        tags: tags(&mentions.tags, damage.at("types"), report),
        effects: keys(effects),
        kits: keys(rules.at("kits")),
        items: keys(rules.at("items")),
        areas: keys(rules.at("areas")),
        surfaces: keys(rules.at("surfaces")),
        cross_affects: keys(rules.at("cross_affects")),
        abilities: keys(abilities),
        damage_types: keys(damage.at("types")),
        params: NameList::new(params),
        clocks: NameList::new(rules.at("clocks").items().iter().filter_map(|node| clock(node, report))),
        cues: NameList::new(cues.chain([BLOCKED_CUE.into()])),
        functions: keys(rules.at("functions")),
        calculations: keys(rules.at("calculations")),
        curves: keys(rules.at("curves")),
        groups: keys(rules.at("groups")),
        diminishing: keys(rules.at("diminishing")),
        cooldowns: NameList::new(abilities.fields().map(|(name, ability)| cooldown(name, ability))),
    };
    check_clashes(rules, report);
    for (kind, list) in lists(&names) {
        let most = if kind == "tags" { limits::TAGS } else { limits::DEFINITIONS };
        if list.len() > most {
            let help = "let params and magnitudes stand in for near copies";
            report.error(rules.at(kind).key, format!("there are more than {most} {kind}"), help);
            return None;
        }
    }
    Some(names)
}

/// Each list of names, under the key that `[renames]` has for it.
pub(super) fn lists(names: &Names) -> [(&'static str, &[Name]); 20] {
    [
        ("attributes", names.attributes.rows()),
        ("vitals", names.vitals.rows()),
        ("tags", names.tags.rows()),
        ("effects", names.effects.rows()),
        ("kits", names.kits.rows()),
        ("items", names.items.rows()),
        ("areas", names.areas.rows()),
        ("surfaces", names.surfaces.rows()),
        ("cross_affects", names.cross_affects.rows()),
        ("abilities", names.abilities.rows()),
        ("damage_types", names.damage_types.rows()),
        ("params", names.params.rows()),
        ("clocks", names.clocks.rows()),
        ("cues", names.cues.rows()),
        ("functions", names.functions.rows()),
        ("calculations", names.calculations.rows()),
        ("curves", names.curves.rows()),
        ("groups", names.groups.rows()),
        ("diminishing", names.diminishing.rows()),
        ("cooldowns", names.cooldowns.rows()),
    ]
}

/// The number by which ids know their ruleset.
pub(super) fn ruleset(names: &Names) -> u32 {
    let mut hasher = StableHasher::new();
    for (_, list) in lists(names) {
        hasher.number(list.len() as u64);
        list.iter().for_each(|name| hasher.text(name));
    }
    let hash = hasher.finish();
    // An id keeps the low 16 bits, where 0 stands for no ruleset.
    ((hash >> 32) as u32 ^ hash as u32) | 1
}

/// The hierarchy of tags, with nothing linked yet.
pub(super) fn hierarchy(names: &NameList<TagIx>) -> Table<TagIx, Tag> {
    let unlinked = |(index, name): (TagIx, &Name)| Tag {
        end: TagIx::new(index.get() + 1),
        parent: name.rsplit_once('.').and_then(|(parent, _)| names.find(parent)),
        immunity: twin(name).and_then(|twin| names.find(&twin)),
        effects: Vec::new(),
        conditions: Vec::new(),
        removes: Vec::new(),
        cross_affects: Vec::new(),
        activates: Vec::new(),
        dependents: Dependents::default(),
    };
    let mut tags: Table<TagIx, Tag> = names.iter().map(unlinked).collect();
    for index in tags.indices().rev() {
        if let Some(parent) = tags[index].parent {
            tags[parent].end = tags[parent].end.max(tags[index].end);
        }
    }
    tags
}

pub(super) fn cue(effect: &Node) -> Option<Name> {
    let of_status = || effect.at("status").text().map(|status| format!("Cue.{status}").into());
    effect.at("cue").text().cloned().or_else(of_status)
}

pub(super) fn cooldown(name: &str, ability: &Node) -> Name {
    match ability.at("cooldown_group").text() {
        Some(group) => format!("group:{group}").into(),
        None => format!("ability:{name}").into(),
    }
}

/// A named value's entry among the names of params.
pub(super) fn let_name(name: &str) -> Name {
    format!("{}{name}", Let::PREFIX).into()
}

/// Whether a formula anywhere in the ability has the bare name `targets`.
pub(super) fn names_targets(ability: &Node) -> bool {
    let mut is_named = false;
    schema::visit(ability, Shape::Table(Form::Ability), "", &mut |node, shape, key| {
        is_named |= super::ranks::names_word(node, shape, key, "targets")
    });
    is_named
}

pub(super) fn damage_tag(damage_type: &str) -> Name {
    format!("{DAMAGE}.{damage_type}").into()
}

/// Reports a name that is only of use in formulas, if those cannot spell it.
pub(super) fn check_word(name: &str, place: Place, report: &mut Report) {
    if !is_identifier(name) {
        let help = "use letters, digits and `_`, and start with a letter";
        report.error(place, format!("a formula cannot spell `{name}`"), help);
    }
}

fn keys<I: Ix>(section: &Node) -> NameList<I> {
    NameList::new(key_names(section))
}

/// One type of iterator for every kind of index.
fn key_names(section: &Node) -> impl Iterator<Item = Name> {
    section.fields().map(|(name, _)| name.clone())
}

fn clock(node: &Node, report: &mut Report) -> Option<Name> {
    if node.is(WORLD_CLOCK) {
        report.error(node.place, "the clock `world` is built in", "take it out of `clocks`");
        return None;
    }
    node.text().inspect(|name| _ = check_name(name, node.place, report)).cloned()
}

fn twin(tag: &str) -> Option<Name> {
    (tag.split('.').next() != Some(IMMUNE)).then(|| format!("{IMMUNE}.{tag}").into())
}

fn tags(mentioned: &[(Name, Place)], damage_types: &Node, report: &mut Report) -> NameList<TagIx> {
    let of_types = damage_types.keys().filter(|name| name.len() <= limits::NAME_BYTES).map(damage_tag);
    let built_in = [DEAD, ABILITY, DAMAGE].map(Name::from).into_iter().chain(of_types);
    let mut all = BTreeSet::new();
    all.insert(Name::from(IMMUNE));
    for tag in built_in.chain(mentioned.iter().map(|(tag, _)| tag.clone())) {
        let mut next = Some(&*tag);
        while let Some(tag) = next
            && all.len() <= limits::TAGS
            && all.insert(tag.into())
        {
            all.extend(twin(tag));
            next = tag.rsplit_once('.').map(|(parent, _)| parent);
        }
    }
    let tags = NameList::new(all);
    let idle = mentioned.iter().filter_map(|(tag, place)| {
        let against = tag.strip_prefix(IMMUNE)?.strip_prefix('.')?;
        tags.find(against).is_none().then_some((tag, against, *place))
    });
    // After an error, the tag may be missing only because its definition could not be read.
    for (tag, against, place) in idle.take(if report.has_errors() { 0 } else { limits::DIAGNOSTICS }) {
        let others = tags.texts().filter(|known| !known.starts_with(IMMUNE));
        let help = did_you_mean(crate::base::names::nearest(against, others).and_then(twin).as_deref())
            .unwrap_or_else(|| format!("give an effect the status or tag `{against}`"));
        report.warning(
            Code::IdleImmunity,
            place,
            format!("`{tag}` protects from nothing: there is no tag `{against}`"),
            help,
        );
    }
    tags
}

/// Formulas must be able to tell what a name means.
fn check_clashes(rules: &Node, report: &mut Report) {
    for (one, other, both) in [
        ("attributes", "vitals", "an attribute and a vital"),
        ("curves", "functions", "a curve and a function"),
    ] {
        for (name, node) in rules.at(other).fields() {
            if let Some(first) = rules.at(one).get(name) {
                let help = format!("rename this one, or the one at {}", report.describe(first.key));
                report.error(node.key, format!("`{name}` is both {both}"), help);
            }
        }
    }
    for (name, node) in rules.at("curves").fields().chain(rules.at("functions").fields()) {
        check_word(name, node.key, report);
        if is_reserved(name) {
            report.error(node.key, format!("formulas already use the word `{name}`"), "choose another name");
        } else if formula::LATER_FUNCTIONS.contains(&&**name) {
            let message = format!("`{name}` hides the built-in `{name}`");
            let help = "it wins in every call that does not start with quoted text or a party; rename it to have both";
            report.warning(Code::HiddenWord, node.key, message, help);
        }
    }
}
