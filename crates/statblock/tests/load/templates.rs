//! `extends` and `abstract`, and an item's own modifiers.

use statblock::build::{Ability, Item, Modifier};
use statblock::{Layer, Rules, World};

use super::{diagnostics, fingerprint, layer, only_error};
use crate::cap::cap;

#[test]
fn heirs_are_the_rules_that_they_stand_for() {
    for (written, flat) in [
        (
            "effects.A = { abstract = true, tags = ['X'], stacking = 'count', data = { a = 1, b = { c = 2 } } }
             effects.B = { extends = 'A', tags = ['Y', 'X'], stacking.limit = 3, data.b.d = 4 }",
            "effects.B = { tags = ['X', 'Y'], stacking = { mode = 'count', limit = 3 }, data = { a = 1, b = { c = 2, d = 4 } } }",
        ),
        (
            "[abilities]
             Base = { abstract = true, tags = ['T'], cooldown = 1, charges = 1 }
             Left = { abstract = true, extends = 'Base', tags = ['L'], cooldown = 2 }
             Right = { abstract = true, extends = 'Base', tags = ['R'], charges = 3 }
             Both = { extends = ['Left', 'Right'] }",
            "abilities.Both = { tags = ['T', 'L', 'R'], cooldown = 1, charges = 3 }",
        ),
        (
            "effects.A = { abstract = true, absorb.priority = 1, tags = ['Unused'] }
             effects.B = { abstract = true, absorb.priority = 2 }
             effects.C = { extends = 'B', absorb.amount = 5, abstract = false }",
            "effects.C.absorb = { amount = 5, priority = 2 }",
        ),
        ("items.A = { extends = [] }\nkits.A.abstract = true", "items.A = {}"),
    ] {
        assert_eq!(diagnostics(written), [], "{written}");
        assert_eq!(Rules::from_toml(written).unwrap().to_toml(), Rules::from_toml(flat).unwrap().to_toml());
    }
}

#[test]
fn a_higher_layer_changes_the_parent_and_the_parentage() {
    let lower = "abilities = { A = { abstract = true, cooldown = 1 }, B.extends = 'A', C.extends = 'A' }";
    let upper = "abilities = { A = { abstract = false, cooldown = 2 }, C.extends = [] }";
    assert_eq!(
        fingerprint(&[lower, upper]),
        fingerprint(&["abilities = { A.cooldown = 2, B.cooldown = 2, C = {} }"])
    );
    let error = only_error([
        layer("abilities = { A.abstract = true, B.extends = 'A' }"),
        layer("abilities.A.delete = true"),
    ]);
    assert_eq!(error.message(), "unknown ability `A`");
}

#[test]
fn the_builder_has_the_keys() {
    let built = Layer::new()
        .attribute("Speed", 1)
        .ability("A", Ability::new().is_abstract(true).cooldown(3))
        .ability("B", Ability::new().extends("A").charges(2))
        .ability("C", Ability::new().extends_all(["A", "B"]))
        .item("Boots", Item::new().modifiers([Modifier::new().attribute("Speed").add(1)]));
    let toml = "attributes.Speed = 1
        abilities = { B = { cooldown = 3, charges = 2 }, C = { cooldown = 3, charges = 2 } }
        items.Boots.modifiers = [{ attribute = 'Speed', add = 1 }]";
    assert_eq!(Rules::from_layers([built]).unwrap().fingerprint(), fingerprint(&[toml]));
}

#[test]
fn a_mistake_is_reported_once_where_it_is_written() {
    let abstract_help = "is abstract, so only `extends` can name it";
    for (text, line, message, help) in [
        ("effects.Base = {}\neffects.A.extends = 'Bsae'", 2, "unknown effect `Bsae`", "did you mean `Base`?"),
        ("kits.Base = {}\nitems.A.extends = 'Base'", 2, "unknown item `Base`", "it can extend only another item"),
        ("effects.A.extends = 3", 1, "expected a name or a list of names for `extends`", "write `extends"),
        ("effects.A.abstract = 'yes'", 1, "`abstract` takes true or false", "write `abstract"),
        ("cross_affects.A = { when = 'Ability', extends = 'B' }", 1, "unknown key `extends` in this cross-affect", ""),
        ("items.A.extends = 'A'", 1, "`extends` goes in a loop: A -> A", "move"),
        ("items.C.extends = 'A'\nitems.A.extends = 'B'\nitems.B.extends = 'A'", 2, "`extends` goes in a loop: A -> B -> A", "move"),
        ("effects.A.abstract = true\nitems.I.effects = ['A']", 2, "unknown effect `A`", &format!("`A` {abstract_help}")),
        ("effects.A.abstract = true\nattributes.X = \"stacks('A')\"", 2, "unknown effect `A`", &format!("`A` {abstract_help}")),
        // In a template that nothing extends, and in one that several do.
        ("abilities.T = { abstract = true, coldown = 1 }", 1, "unknown key `coldown` in this ability", "did you"),
        (
            "abilities.A.extends = 'T'\nabilities.B.extends = 'T'\nabilities.T = { abstract = true, coldown = 1 }",
            3,
            "unknown key `coldown` in this ability",
            "did you",
        ),
        // Of the heirs, only `B` and `C` lack the named value.
        (
            "abilities.A = { extends = 'T', let.wait = 1 }\nabilities.T = { abstract = true, cooldown = 'wait' }
             abilities.B.extends = 'M'\nabilities.C.extends = 'T'\nabilities.M = { abstract = true, extends = 'T' }",
            2,
            "unknown name `wait`",
            "`B` inherits this; ",
        ),
        ("abilities.A.extends = 'Z'\nabilities.Z.cooldown = 'wait'", 2, "unknown name `wait`", "the rules"),
        // What the missing parent would have given is not missed as well.
        (
            "abilities.Tmpl = { abstract = true, tags = ['Spell'], let.x = 1 }
             abilities.A = { extends = 'Tmp', cooldown = 'x' }
             abilities.B = { extends = 'A', charges = 'x' }\neffects.E.blocks = ['Spell']",
            2,
            "unknown ability `Tmp`",
            "did you mean `Tmpl`?",
        ),
        ("attributes.A = 1\nitems.I.modifiers = [{ attribute = 'B', add = 1 }]", 2, "unknown attribute `B`", ""),
        ("items.I.modifiers = 1", 1, "expected a list for `modifiers`, found a number", ""),
        (
            "effects.'item:I' = {}\nitems.I.modifiers = [{ of = 'damage', add = 1 }]",
            2,
            "these modifiers make the effect `item:I`, which is defined already",
            "rename the one at rules.toml:1",
        ),
    ] {
        let found = Rules::from_toml(text).expect_err(text);
        let first = &found.diagnostics()[0];
        assert_eq!((first.line(), first.message()), (line, message), "{found}");
        assert!(first.help().unwrap().starts_with(help), "{found}");
        assert_eq!(found.diagnostics().len(), 1, "{found}");
    }
}

#[test]
fn one_mistake_in_a_template_does_not_crowd_out_the_others() {
    let heirs: String = (0..1000).map(|n| format!("abilities.A{n}.extends = 'T'\n")).collect();
    let template = "abilities.T = { abstract = true, cooldown = 'wait', requires = ['Gone'] }\n";
    let found = diagnostics(&format!("{template}{heirs}kits.Last.effects = ['Lost']"));
    let messages: Vec<_> = found.iter().map(|found| found.message()).collect();
    assert_eq!(messages, ["unknown name `wait`", "unknown tag `Gone`", "unknown effect `Lost`"]);
    assert_eq!((found[0].line(), found[0].column()), (1, 46));
}

#[test]
fn a_warning_about_an_inherited_key_is_allowed_where_the_key_is_written() {
    let rules = |comment| {
        format!(
            "effects.T = {{ abstract = true, grants = ['State.Dead'] }}{comment}\neffects.A.extends = 'T'"
        )
    };
    assert_eq!(diagnostics(&rules(""))[0].code(), Some("dead-tag"));
    assert_eq!(diagnostics(&rules(" # allow: dead-tag")), []);
    assert_eq!(diagnostics("effects.T = { abstract = true, status = 'S' }")[0].code(), Some("ignored"));
}

#[test]
fn an_inherited_text_brings_its_translations() {
    let written = "[abilities]
        T = { abstract = true, name = 'Bolt', tooltip = '{1} damage' }
        M = { abstract = true, extends = 'T' }
        A = { extends = 'M', name = 'Arc' }
        B = { extends = 'M' }
        [translations.de.abilities]
        T = { name = 'Blitz', tooltip = '{1} Schaden' }
        B.name = 'Funke'";
    let flat = "[abilities]
        A = { name = 'Arc', tooltip = '{1} damage' }
        B = { name = 'Bolt', tooltip = '{1} damage' }
        [translations.de.abilities]
        A.tooltip = '{1} Schaden'
        B = { name = 'Funke', tooltip = '{1} Schaden' }";
    assert_eq!(diagnostics(written), []);
    assert_eq!(Rules::from_toml(written).unwrap().to_toml(), Rules::from_toml(flat).unwrap().to_toml());
}

#[test]
fn depth_and_size_have_limits() {
    cap!();
    let chain = |steps: usize| {
        (1..=steps).map(|n| format!("items.I{n}.extends = 'I{}'\n", n - 1)).collect::<String>()
            + "items.I0 = {}"
    };
    assert_eq!(diagnostics(&chain(32)), []);
    assert_eq!(only_error([layer(&chain(60_000))]).message(), "`I33` extends through more than 32 steps");

    let heirs: String = (0..60_000).map(|n| format!("items.I{n}.extends = 'T'\n")).collect();
    for (data, excess) in [
        (format!("[{}]", "1, ".repeat(100_000)), "2000000 values"),
        (format!("'{}'", "x".repeat(1 << 20)), "32 MiB of text"),
    ] {
        let error = only_error([layer(&format!("{heirs}items.T = {{ abstract = true, data.x = {data} }}"))]);
        assert_eq!(error.message(), format!("with this, the definitions inherit more than {excess} in all"));
    }
}

#[test]
fn an_items_modifiers_follow_it_through_a_rename_and_its_own_toml() {
    let rules = |item: &str, add: u32, more: &str| {
        let text = format!(
            "attributes.Speed = 1\nitems.{item}.modifiers = [{{ attribute = 'Speed', add = {add} }}]\n{more}"
        );
        Rules::from_toml(&text).unwrap()
    };
    let old = rules("Boots", 2, "");
    assert_eq!(Rules::from_toml(old.to_toml()).unwrap().fingerprint(), old.fingerprint());
    let mut world = World::new(old.clone());
    let hero = world.spawn();
    world.equip(hero, old.item("Boots").unwrap()).unwrap();
    let held =
        |world: &World| world.instances(hero).unwrap().map(|instance| instance.id()).collect::<Vec<_>>();
    let before = held(&world);

    let new = rules("Clogs", 5, "renames.items.Boots = 'Clogs'");
    world.reload(new.clone()).unwrap();
    assert_eq!(world.value(hero, new.attribute("Speed").unwrap()), Ok(6.0));
    assert_eq!(held(&world), before);
}
