//! What a formula may say under each key. The loader is asked, with the smallest rules that have a formula there.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use statblock::Layer;
use statblock::editing::{Form, Key, Role, Shape, Verb, goes_with, phrases_in_place_of};

use crate::mention::belongs_to_owner;
use crate::walk::{Step, adds_to};

/// The loader offers some words only to definitions whose formulas have them.
const PROBE: &str = "targets + rank";

/// A definition of each kind that phrases name, named after the kind.
const SAMPLES: &str = "
    tags = ['Tag']
    attributes.Attribute = 1
    vitals.Vital = 1
    effects.Effect = { duration = 1, params.Param = 0 }
    abilities.Ability = { params.Param = 0 }
    curves.Curve.points = [[0, 0]]
    functions.Function = '1'
    damage = { params.Param = 0, types.DamageType = {} }
";

type Path = Vec<(Form, &'static Key)>;

thread_local! {
    /// By the addresses of a path's keys.
    static KNOWN: RefCell<HashMap<Vec<*const Key>, Rc<[String]>>> = RefCell::default();
}

/// The phrases that a formula may have at the end of these steps.
pub(crate) fn phrases(steps: &[Step<'_>]) -> Rc<[String]> {
    let mut path: Path = steps.iter().map(|step| (step.form, step.key)).collect();
    // Nested `then` lists offer the same completions at every depth, so all depths share a cache entry.
    path.dedup_by_key(|(_, key)| std::ptr::from_ref(*key));
    let addresses = path.iter().map(|&(_, key)| std::ptr::from_ref(key)).collect();
    KNOWN.with_borrow_mut(|known| {
        known.entry(addresses).or_insert_with(|| ask(&path).unwrap_or_default().into()).clone()
    })
}

fn ask(path: &[(Form, &'static Key)]) -> Option<Vec<String>> {
    // A translation has the formulas of its original.
    if let [.., (_, outer), (_, key)] = path
        && adds_to(outer).is_some()
    {
        let section = Form::Layer.key(outer.name)?;
        let Shape::Each(form) = section.shape else { return None };
        return ask(&[(Form::Layer, section), (form, form.key(key.name)?)]);
    }
    let (&(_, section), rest) = path.split_first()?;
    let rules = format!("{} = {}", section.name, value(section, section.shape, Some(rest)));
    phrases_in_place_of(PROBE, vec![Layer::new().file("samples", SAMPLES), Layer::new().file("probe", rules)])
}

/// With a path, a value that has the probe at the end of the path. Without one, any value of the shape.
fn value(key: &Key, shape: Shape, path: Option<&[(Form, &'static Key)]>) -> String {
    let name = key.naming.kinds.first().map_or("Name".to_owned(), |kind| format!("{kind:?}"));
    match (shape, path) {
        (Shape::List(item), _) => format!("[{}]", value(key, *item, path)),
        (Shape::Map(inner), _) => format!("{{ {name} = {} }}", value(key, *inner, path)),
        (Shape::Each(_), Some(path)) => format!("{{ Probe = {} }}", table(path)),
        (Shape::Table(_), Some(path)) => table(path),
        (Shape::Formula | Shape::Constant, Some(_)) => format!("'{PROBE}'"),
        (_, Some(_)) => format!("'{{{PROBE}}}'"),
        (Shape::Formula | Shape::Constant | Shape::Table(_), None) => "1".to_owned(),
        (Shape::Flag, None) => "true".to_owned(),
        (Shape::OneOf(words), None) => format!("'{}'", words[0]),
        (_, None) => format!("'{name}'"),
    }
}

/// The table of the path's first key, with the keys that the loader needs beside that one.
fn table(path: &[(Form, &'static Key)]) -> String {
    let Some((&(form, wanted), rest)) = path.split_first() else { return "{}".to_owned() };
    let verbs = if form == Form::Action { Verb::ALL } else { &[] };
    let verbs = verbs.iter().filter(|&&verb| goes_with(verb, wanted.name));
    let verb = verbs.min_by_key(|verb| verb.name() != wanted.name).map(|verb| verb.name());
    let is_needed = |key: &&Key| {
        let declares_words = key.naming.role == Role::Defines && belongs_to_owner(key.naming.kinds[0]);
        declares_words || form.outline().needs.contains(&key.name) || verb == Some(key.name)
    };
    let mut others: Vec<&Key> = form.outline().keys.iter().filter(is_needed).collect();
    others.retain(|key| key.name != wanted.name);
    others.dedup_by_key(|key| key.name);
    let others = others.iter().map(|key| format!(", {} = {}", key.name, value(key, key.shape, None)));
    format!(
        "{{ {} = {}{} }}",
        wanted.name,
        value(wanted, wanted.shape, Some(rest)),
        others.collect::<String>()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unread(path: &mut Path, shape: Shape, found: &mut Vec<String>) -> usize {
        match shape {
            Shape::List(inner) | Shape::Map(inner) => unread(path, *inner, found),
            Shape::Table(form) | Shape::Each(form) => {
                let mut formulas = 0;
                for key in form.outline().keys {
                    if !path.iter().any(|(_, outer)| std::ptr::eq(*outer, key)) {
                        path.push((form, key));
                        formulas += unread(path, key.shape, found);
                        path.pop();
                    }
                }
                formulas
            }
            Shape::Text if path[path.len() - 1].1.naming.kinds != [statblock::editing::Kind::Formula] => 0,
            Shape::Formula | Shape::Constant | Shape::Text => {
                if ask(path).is_none() {
                    found.push(path.iter().map(|(_, key)| key.name).collect::<Vec<_>>().join("."));
                }
                1
            }
            _ => 0,
        }
    }

    #[test]
    fn the_loader_gives_the_scope_of_every_formula_in_the_table_of_keys() {
        let mut found = Vec::new();
        let formulas = unread(&mut Vec::new(), Shape::Table(Form::Layer), &mut found);
        assert_eq!(found, [""; 0]);
        assert!(formulas > 400, "{formulas}");
    }
}
