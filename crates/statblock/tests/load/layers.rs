//! Files within a layer, and layers over each other.

use statblock::{Layer, Rules};

use super::{fingerprint, layer, only_error};

#[test]
fn the_order_of_files_and_their_spelling_do_not_matter() {
    let whole = "
        tags = ['A', 'B']
        innate = ['E', 'F']
        attributes = { X = { base = 1.0 }, Y = 'X' }
        damage = { outgoing = 'amount', types = { Fire = {}, Ice = {} } }
        effects = { E = { duration = 1, stacking = { mode = 'merge' } }, F = { period = 1, params = { n = 1 } } }
        items.I.effects = [{ effect = 'F', params = { n = 2 } }]";
    let mut parts = [
        "tags = ['B']\ninnate = ['F']\nattributes.Y = 'X' # derived\ndamage.types.Ice = {}\n[kits]",
        "format = 1\ntags = ['A', 'B']\n[damage]\noutgoing = 'amount'\n[effects.F]\nparams.n = 1\nperiod = 1",
        "innate = ['E', 'F']\nattributes.X = 1\neffects.E = { stacking = 'merge', duration = 1 }",
        "damage.types.Fire = {}\nitems.I.effects = [{ effect = 'F', n = 2 }]",
    ];
    let expected = Rules::from_toml(whole).unwrap();
    for _ in 0..parts.len() {
        parts.rotate_left(1);
        let files = parts.iter().fold(Layer::new(), |files, text| files.file("part.toml", text));
        let rules = Rules::from_layers([files]).unwrap();
        assert_eq!(rules.fingerprint(), expected.fingerprint());
        assert_eq!(rules.effect("F"), expected.effect("F"));
    }
}

#[test]
fn a_changed_number_changes_the_fingerprint_and_keeps_the_ids() {
    let [one, two] = ["attributes.A = 1", "attributes.A = 2"].map(|text| Rules::from_toml(text).unwrap());
    assert_ne!(one.fingerprint(), two.fingerprint());
    assert_eq!(one.attribute("A"), two.attribute("A"));
    let other = Rules::from_toml("attributes = { 0 = 1, A = 1 }").unwrap();
    assert_eq!(one.attribute("A"), other.attribute("A"));
    assert_ne!(one.attribute("A"), other.attribute("0"));
}

#[test]
fn a_higher_layer_merges_tables_and_replaces_the_rest() {
    for (lower, upper, result) in [
        (
            "attributes.A = { base = 1, max = 9 }",
            "attributes.A.base = 2",
            "attributes.A = { base = 2, max = 9 }",
        ),
        ("attributes.A = { base = 1, max = 9 }", "attributes.A = 20", "attributes.A = 20"),
        ("attributes.A = 1", "attributes.A.max = 9", "attributes.A = { base = 1, max = 9 }"),
        ("items.I.grants = ['A']", "items.I.grants = ['B']", "items.I.grants = ['B']"),
        (
            "tags = ['A']\nclocks = ['a']",
            "tags = ['B']\nclocks = ['b']",
            "tags = ['A', 'B']\nclocks = ['a', 'b']",
        ),
        ("innate = ['E']\neffects.E.period = 1", "innate = []", "effects.E.period = 1"),
        ("effects = { E = {}, F = {} }", "effects.E.delete = true", "effects.F = {}"),
        ("effects.E = {}", "effects.E.delete = false", "effects.E = {}"),
        ("damage.types.Fire = {}", "damage.types.Fire.delete = true", ""),
    ] {
        assert_eq!(fingerprint(&[lower, upper]), fingerprint(&[result]), "{upper} over {lower}");
    }
}

#[test]
fn a_deleted_definition_can_be_written_afresh() {
    let layers =
        ["effects.E = { duration = 1, period = 1 }", "effects.E.delete = true", "effects.E.duration = 2"];
    assert_eq!(fingerprint(&layers), fingerprint(&["effects.E.duration = 2"]));
}

#[test]
fn deleting_what_is_in_use_points_at_the_use() {
    let error = only_error([Layer::pack("adventure").unwrap(), layer("effects.Plated.delete = true")]);
    assert_eq!((error.file(), error.message()), ("adventure.toml", "unknown effect `Plated`"));
}

#[test]
fn two_files_cannot_both_set_a_key_of_a_section() {
    let files =
        Layer::new().file("a.toml", "roles.auto_death = true").file("b.toml", "roles.auto_death = false");
    assert_eq!(only_error([files]).message(), "`auto_death` is defined twice");
}

#[test]
fn an_effect_is_innate_with_one_set_of_values() {
    let error = only_error([layer("innate = ['E', { effect = 'E', magnitude = 2 }]\neffects.E.period = 1")]);
    assert_eq!(error.message(), "`E` is innate twice, with different values");
}

#[test]
fn an_excerpt_counts_the_lines_of_its_page() {
    let error = only_error([Layer::new().excerpt("page.md", 40, "[attributes]\nA = true")]);
    assert_eq!((error.file(), error.line(), error.column()), ("page.md", 41, 5));
}
