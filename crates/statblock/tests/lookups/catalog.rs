//! `data`, keys as written, and the tag tree.

use statblock::build::Ability;
use statblock::{Layer, RuleValue, Rules, TagId};

fn layered(texts: &[&str]) -> Rules {
    Rules::from_layers(texts.iter().map(|&text| Layer::new().file("rules.toml", text))).unwrap()
}

fn at<'a>(value: &'a RuleValue, path: &str) -> Option<&'a RuleValue> {
    path.split('.').try_fold(value, RuleValue::get)
}

#[test]
fn every_kind_of_definition_takes_data() {
    let definitions = [
        ("attributes.X", ""),
        ("vitals.Y", "max = 1,"),
        ("effects.X", ""),
        ("abilities.X", ""),
        ("kits.X", ""),
        ("items.X", ""),
        ("areas.X", ""),
        ("surfaces.X", ""),
        ("cross_affects.X", "when = 'State.Dead',"),
        ("damage.types.X", ""),
        ("curves.c", "points = [[0, 0], [1, 1]],"),
        ("functions.f", "formula = '1',"),
        ("calculations.X", ""),
        ("groups.X", "weights = [1],"),
        ("diminishing.X", "tags = ['State.Dead'], factors = [1],"),
    ];
    let lines = definitions.map(|(path, keys)| format!("{path} = {{ {keys} data = {{ path = '{path}' }} }}"));
    let rules = layered(&[&lines.join("\n")]);
    for (path, _) in definitions {
        assert_eq!(at(rules.written(), &format!("{path}.data.path")), Some(&path.into()));
    }
    assert_eq!(rules.data(rules.vital("Y").unwrap(), "path"), Some(&"vitals.Y".into()));
    assert_eq!(rules.data(rules.item("X").unwrap(), "path"), Some(&"items.X".into()));
    assert_eq!(rules.data(rules.damage_type("X").unwrap(), "path"), Some(&"damage.types.X".into()));
    assert_eq!(rules.data(rules.function("f").unwrap(), "path"), Some(&"functions.f".into()));
}

#[test]
fn a_layer_merges_tables_of_data_and_replaces_the_rest() {
    let rules = layered(&[
        "attributes.Power = 10
         abilities.Bolt.data = { range = 5, frames = [1, 2], art = { red = 1, blue = 2 }, sound = 'a' }",
        "attributes.Power.data.order = 1
         abilities.Bolt.data = { range = 6, frames = [3], art = { blue = 0 }, delete = true }",
    ]);
    let bolt = rules.ability("Bolt").unwrap();
    assert_eq!(rules.data(bolt, "range").unwrap().as_number(), Some(6.0));
    assert_eq!(rules.data(bolt, "sound").unwrap().as_text(), Some("a"));
    assert_eq!(rules.data(bolt, "delete").unwrap().as_flag(), Some(true));
    assert_eq!(rules.data(bolt, "frames").unwrap().as_list(), Some(&[3.into()][..]));
    let art = RuleValue::Table(vec![("blue".into(), 0.into()), ("red".into(), 1.into())]);
    assert_eq!(rules.data(bolt, "art"), Some(&art));
    let power = rules.definition(rules.attribute("Power").unwrap()).unwrap();
    assert_eq!((at(power, "base"), at(power, "data.order")), (Some(&10.into()), Some(&1.into())));
}

/// A server sends its rules to clients as this text.
#[test]
fn data_survives_printing() {
    let rules = layered(&[
        r#"items.X.data = { "a b" = "\"\n", "" = -inf, none = {}, mixed = [[], 1e300, { x = true }] }"#,
    ]);
    let again = Rules::from_toml(rules.to_toml()).unwrap();
    assert_eq!((again.written(), again.fingerprint()), (rules.written(), rules.fingerprint()));
    assert_eq!(again.data(again.item("X").unwrap(), ""), Some(&f64::NEG_INFINITY.into()));
}

#[test]
fn the_builder_writes_the_same_data() {
    let bolt =
        Ability::new().data("range", 5).data("sound", "a").data("loud", true).data("frames", vec![1, 2]);
    let built = Rules::from_layers([Layer::new().ability("Bolt", bolt)]).unwrap();
    let written =
        layered(&["abilities.Bolt.data = { range = 5, sound = 'a', loud = true, frames = [1, 2] }"]);
    assert_eq!(built.fingerprint(), written.fingerprint());
}

#[test]
fn bad_data_is_refused() {
    let refusal = |text| Rules::from_toml(text).unwrap_err().to_string();
    assert!(refusal("items.X.data = 5").contains("expected a table for `data`"));
    assert!(
        refusal("items.X.data.a = [{ b = nan }]")
            .contains("rules.toml:1:25: error: `data` cannot hold `nan`")
    );
    assert!(refusal("effects.X.modifiers = [{ data = {} }]").contains("unknown key `data`"));
    let deep = (0..200).fold(RuleValue::from(1), |inner, _| vec![inner].into());
    let error = Rules::from_layers([Layer::new().ability("X", Ability::new().data("a", deep))]).unwrap_err();
    assert!(error.to_string().contains("nests more than"), "{error}");
}

#[test]
fn keys_have_one_spelling_and_no_defaults() {
    let rules = layered(&["effects.Aura = { duration = '2 * 3', params = { size = 1 } }
                           items.Orb.effects = ['Aura', { effect = 'Aura', size = 2 }]"]);
    let aura = rules.definition(rules.effect("Aura").unwrap()).unwrap();
    assert_eq!((aura.get("duration"), aura.get("magnitude")), (Some(&"2 * 3".into()), None));
    let orb = rules.definition(rules.item("Orb").unwrap()).unwrap();
    let [short, long] = orb.get("effects").unwrap().as_list().unwrap() else { panic!() };
    assert_eq!((at(short, "effect"), at(long, "params.size")), (Some(&"Aura".into()), Some(&2.into())));
    assert_eq!(rules.definition(rules.tag("State.Dead").unwrap()), None);
    assert_eq!(rules.definition(rules.param("size").unwrap()), None);
    assert_eq!(rules.definition(layered(&["items.Orb = {}"]).item("Orb").unwrap()), None);
}

#[test]
fn tags_form_a_tree() {
    let rules = layered(&["tags = ['A.C.D', 'A.B', 'A.B-2', 'AB']"]);
    let tag = |name| rules.tag(name).unwrap();
    let children = |parent| rules.child_tags(parent).map(|tag| rules.name(tag).unwrap()).collect::<Vec<_>>();
    assert_eq!(children(tag("A")), ["A.B", "A.B-2", "A.C"]);
    assert!(children(tag("A.B")).is_empty());
    for tag in rules.all::<TagId>() {
        let above = rules.name(tag).unwrap().rsplit_once('.').map(|(above, _)| above);
        assert_eq!(rules.parent_tag(tag).and_then(|parent| rules.name(parent)), above);
    }
    let foreign = layered(&["tags = ['A.Z']"]);
    assert_eq!(rules.parent_tag(foreign.tag("A.Z").unwrap()), None);
    assert!(children(foreign.tag("A").unwrap()).is_empty());
}
