//! What the loader works out that the public interface does not show.

use std::collections::BTreeSet;

use super::keys::Verb;
use super::schema::{Form, Shape};
use crate::base::ids::{AttributeIx, Ix};
use crate::base::names::NameList;
use crate::formula::{Query, Who};
use crate::rules::{Moment, RuleSet, Rules};

fn load(text: &str) -> Rules {
    Rules::from_toml(text).unwrap()
}

fn texts<'a, I: Ix>(names: &'a NameList<I>, indices: &[I]) -> Vec<&'a str> {
    indices.iter().map(|&index| &*names[index]).collect()
}

fn attribute(compiled: &RuleSet, name: &str) -> AttributeIx {
    compiled.names.attributes.find(name).unwrap()
}

#[test]
fn operators_and_functions_give_the_values_on_paper() {
    for (formula, expected) in [
        ("1 + X * 3", 7.0),
        ("(1 + X) * 3", 9.0),
        ("10 - X - 1", 7.0),
        ("12 / X / 3", 2.0),
        ("-7 % X", 1.0),
        ("-X ^ 2", -4.0),
        ("X ^ 3 ^ 2", 512.0),
        ("X ^ -1", 0.5),
        ("(X < 2) + (X <= 2) + (X > 2) + (X >= 2)", 2.0),
        ("0.1 + X / 10 == 0.3", 1.0),
        ("X != 2", 0.0),
        ("not X == 3 and X", 1.0),
        ("X or 1 / (X - 2)", 1.0),
        ("if(X - 2, 1 / (X - 2), 5)", 5.0),
        ("min(5, X, 3) + max(X, 4)", 6.0),
        ("clamp(X, 3, 4) + abs(-X)", 5.0),
        ("floor(50 * X * 1.15)", 115.0),
        ("ceil(X + 0.1) + round(-X - 0.5)", 0.0),
        ("sqrt(8 * X) + round(ln(exp(X)))", 6.0),
        ("Ramp(X) + Stairs(X)", 30.0),
        ("scaled(3) + base('X') + has('State.Dead')", 8.0),
    ] {
        let rules = load(&format!(
            "attributes = {{ X = 2, Result = \"{formula}\" }}
             curves.Ramp.points = [[1, 10], [3, 30]]
             curves.Stairs = {{ points = [[1, 10], [3, 30]], interpolation = 'step' }}
             functions.scaled = {{ args = ['by'], formula = 'by * X' }}"
        ));
        let compiled = rules.compiled();
        assert_eq!(compiled.attributes[attribute(compiled, "Result")].default, expected, "{formula}");
    }
}

#[test]
fn defaults_and_kit_values_follow_through_derived_attributes() {
    let rules = load(
        "kits.Giant.base = { Strength = 30.5, Other = 1 }
         [attributes]
         Carry = { base = 'Health / 2', max = 70 }
         Health = '5 * Strength'
         Other = 1
         Raw = \"base('Strength')\"
         Strength = { base = 10.5, final = 'floor(value)' }",
    );
    let compiled = rules.compiled();
    let defaults: Vec<f64> = compiled.attributes.rows().iter().map(|each| each.default).collect();
    assert_eq!(defaults, [25.0, 50.0, 1.0, 10.5, 10.0]);
    let changed = [("Carry", 70.0), ("Health", 150.0), ("Raw", 30.5), ("Strength", 30.0)];
    assert_eq!(
        compiled.kits.rows()[0].values,
        changed.map(|(name, value)| (attribute(compiled, name), value))
    );
    assert!(
        ["Strength", "Health", "Carry"]
            .is_sorted_by_key(|name| compiled.attributes[attribute(compiled, name)].rank)
    );
}

#[test]
fn dependents_see_through_bases_and_kits() {
    let rules = load(
        "attributes = { A = 1, B = 'A', C = \"base('B')\", D = 1, E = 1 }
         kits.K.base.D = 'A'
         vitals.V.max = \"base('B')\"
         effects.F.modifiers = [{ attribute = 'E', add = \"target.base('B')\", capture = 'live' }]",
    );
    let compiled = rules.compiled();
    let [a, b] = ["A", "B"].map(|name| &compiled.attributes[attribute(compiled, name)]);
    assert_eq!(texts(&compiled.names.attributes, &a.dependents.attributes), ["B", "C", "D"]);
    assert_eq!(texts(&compiled.names.attributes, &b.base_dependents.attributes), ["C"]);
    assert!(a.dependents.live && a.dependents.vitals.len() == 1);
    assert!(!b.dependents.live && b.dependents.attributes.is_empty());
}

#[test]
fn an_instance_keeps_only_what_it_asks_later() {
    let rules = load(
        "attributes = { Applied = 1, Applier = 1, Funnel = 1, Holder = 1, Native = 1, Now = 1, Pulse = 1 }
         damage.outgoing = 'amount * source.Funnel'
         calculations.Host = { native = true, captures = ['Native'] }
         effects.Inner = { duration = 'source.Applied', on_expire = [{ heal = 1, calculation = 'Host' }] }
         [effects.Outer]
         magnitude = 'source.Now'
         period = 1
         on_pulse = [{ damage = 'source.Pulse + target.Holder' }, { then = [{ apply = 'Inner' }] }]
         triggers = [{ on = 'damaged', do = [{ heal = 'source.Holder + applier.Applier' }] }]",
    );
    let compiled = rules.compiled();
    let [inner, outer] = compiled.effects.rows() else { panic!("two effects") };
    let query = |name| Query::Attribute(attribute(compiled, name));
    assert_eq!(inner.captures, [query("Native")]);
    assert_eq!(outer.captures, ["Applied", "Applier", "Funnel", "Native", "Pulse"].map(query));
    assert!(outer.uses_native);
}

#[test]
fn limit_captures_are_those_that_only_a_reread_limit_needs() {
    let both = &["Both", "Limit"][..];
    for (keys, captures, limit_captures) in [
        ("stacking.mode = 'count'", &[][..], &[][..]),
        ("stacking.mode = 'count'\non_apply = [{ then = [{ stacks = 1 }] }]", both, both),
        ("stacking.mode = 'count'\non_pulse = [{ stacks = 'source.Both' }]", both, &["Limit"]),
        ("stacking.mode = 'count'\ntriggers = [{ on = 'died', do = [{ stacks = 1 }] }]", both, both),
        ("stacking.mode = 'count'\nstacking.on_overflow = [{ stacks = 'source.Both' }]", both, both),
        ("stacking.mode = 'count'\non_expire = [{ stacks = 1 }]", &[], &[]),
        ("on_pulse = [{ stacks = 1 }]", &[], &[]),
    ] {
        let rules = load(&format!(
            "attributes = {{ Both = 1, Limit = 1 }}
             [effects.E]
             period = 1
             stacking.limit = 'source.Both + source.Limit'
             {keys}"
        ));
        let compiled = rules.compiled();
        let queries = |names: &[&str]| -> Vec<_> {
            names.iter().map(|name| Query::Attribute(attribute(compiled, name))).collect()
        };
        assert_eq!(compiled.effects.rows()[0].captures, queries(captures), "{keys}");
        assert_eq!(compiled.effects.rows()[0].limit_captures, queries(limit_captures), "{keys}");
    }
}

/// Between them, these effects have each key at each moment that it can have.
const EVERY_MOMENT: &str = "attributes.A = 1
    effects.Live = { capture = 'live', period = { every = 1, capture = 'live' }, modifiers = [{ attribute = 'A', add = 1 }] }
    [effects.Snapshot]
    stacking = 'count'
    modifiers = [{ attribute = 'A', add = 1 }, { attribute = 'A', add = 'stacks' }]
    triggers = [{ on = 'died', do = [{ stacks = 1 }] }]
    hooks = [{ on = 'incoming' }]";

/// The dotted keys under `form` that take a formula or a list of actions.
fn evaluated_paths(form: Form) -> Vec<String> {
    let paths = form.outline().keys.iter().flat_map(|key| match key.shape {
        Shape::Formula | Shape::List(Shape::Table(Form::Action)) => vec![key.name.to_owned()],
        Shape::Table(inner) | Shape::List(&Shape::Table(inner)) => {
            evaluated_paths(inner).iter().map(|path| format!("{}.{path}", key.name)).collect()
        }
        _ => Vec::new(),
    });
    paths.collect()
}

#[test]
fn the_visitor_has_every_key_of_an_effect_that_is_evaluated() {
    let rules = load(EVERY_MOMENT);
    let keys = rules.compiled().effects.rows()[1].evaluated_keys();
    let paths = evaluated_paths(Form::Effect);
    assert!(paths.contains(&"triggers.do".to_owned()));
    for path in paths {
        let is_visited =
            keys.iter().any(|key| path == key.name || path.starts_with(&format!("{}.", key.name)));
        assert!(is_visited, "`{path}` is not visited");
    }
}

#[test]
fn the_manual_says_when_each_key_of_an_effect_is_read() {
    let rules = load(EVERY_MOMENT);
    let mut visited = BTreeSet::new();
    for key in rules.compiled().effects.rows().iter().flat_map(|effect| effect.evaluated_keys()) {
        let moment = match key.moment {
            Moment::Application => "On application",
            Moment::Start => "On application, or when a dormant held effect first wakes",
            Moment::StacksChange => "On application, and when its stacks change",
            Moment::Followed => "On application, and whenever what it reads changes",
            Moment::Pulse => "At each pulse",
            Moment::Trigger => "At each occasion",
            Moment::Expiry => "When its time is up",
            Moment::Ending => "When an instance has ended",
        };
        let source = match key.source {
            Some(Who::Source) => "`source`",
            Some(Who::Applier) => "`applier`",
            None => "Not readable",
            Some(other) => panic!("the manual has no word for {other:?}"),
        };
        visited.insert((key.name, moment, source));
    }

    let page = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/rules/effects.md");
    let page = std::fs::read_to_string(page).unwrap();
    let section = page.lines().skip_while(|line| *line != "## When formulas are read");
    let table = section.skip_while(|line| !line.starts_with('|')).take_while(|line| line.starts_with('|'));
    let mut documented = BTreeSet::new();
    for row in table.skip(2) {
        let columns: Vec<&str> = row.split('|').map(str::trim).collect();
        let ["", keys, _condition, moment, source, ""] = columns[..] else { panic!("{row}") };
        documented.extend(keys.split(", ").map(|key| (key.trim_matches('`'), moment, source)));
    }
    assert_eq!(documented, visited);
}

#[test]
fn the_verbs_are_the_keys_that_an_action_describes_as_verbs() {
    let described = Form::Action.described_keys().filter(|(_, text)| text.to_lowercase().contains("verb:"));
    let described: BTreeSet<&str> = described.map(|(key, _)| key.name).collect();
    assert_eq!(described, Verb::ALL.iter().map(|verb| verb.name()).collect());
}

#[test]
fn tags_know_their_family_and_their_effects() {
    let rules = load(
        "effects.Slow = { status = 'S.Debuff.Slow', tags = ['Cold'], removed_by = ['Z'] }
         diminishing.Any = { tags = ['S'], factors = [1] }
         tags = ['S.Buff', 'Z']",
    );
    let compiled = rules.compiled();
    let tag = |name| compiled.names.tags.find(name).unwrap();
    let slow = &compiled.effects.rows()[0];
    let immunities = ["Immune.S.Debuff.Slow", "Immune.S.Debuff", "Immune.Cold", "Immune.S"];
    assert_eq!(texts(&compiled.names.tags, &slow.immunities), immunities);
    assert_eq!(slow.diminishing.len(), 1);
    assert!(
        compiled.is_under(tag("S.Debuff.Slow"), tag("S"))
            && !compiled.is_under(tag("S.Debuff"), tag("S.Buff"))
    );
    assert_eq!(
        (compiled.tags[tag("Immune.S")].conditions.len(), compiled.tags[tag("Z")].removes.len()),
        (1, 1)
    );
}

#[test]
fn the_reference_names_every_key() {
    let docs = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs");
    let pages = std::fs::read_dir(docs.join("rules")).unwrap().map(|entry| entry.unwrap().path());
    let text: String = pages
        .chain(["rules.md", "multiplayer.md"].map(|page| docs.join(page)))
        .map(|page| std::fs::read_to_string(page).unwrap())
        .collect();
    let (mut forms, mut next) = (vec![Form::Layer], 0);
    while let Some(form) = forms.get(next) {
        next += 1;
        for key in form.outline().keys {
            assert!(text.contains(&format!("`{}`", key.name)), "`{}` is not documented", key.name);
            if let Shape::Table(inner) | Shape::Each(inner) | Shape::List(&Shape::Table(inner)) = key.shape
                && !forms.contains(&inner)
            {
                forms.push(inner);
            }
        }
    }
}
