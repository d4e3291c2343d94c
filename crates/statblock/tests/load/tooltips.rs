//! Tooltips as the game gets them, and what is said of their text. Their numbers are in `tests/cases/ranks.md`.

use statblock::build::Ability;
use statblock::{Aim, Layer, Rules, Tooltip, World};

use crate::{diagnostics, layer, only_error};

const BOLT: &str = "[abilities.Bolt]
    name = 'Bolt'
    tooltip = '<b>{hit}</b> every {cooldown:1} s'
    let.hit = [25, 55, 85]
    cooldown = [9, 8]
    ";

fn tooltip(text: &str, rank: f64, language: &str) -> Tooltip {
    let rules = Rules::from_toml(text).unwrap();
    let mut world = World::new(rules.clone());
    let user = world.spawn();
    world.set_language(language);
    world.ability_tooltip(user, Aim::from(rules.ability("Bolt").unwrap()).rank(rank)).unwrap()
}

#[test]
fn each_number_has_its_value_at_the_next_rank_until_the_longest_list_ends() {
    let parts = |rank| {
        let parts = tooltip(BOLT, rank, "").parts.into_iter();
        parts
            .map(|part| part.next_text.map_or(part.text.clone(), |next| format!("[{} {next}]", part.text)))
            .collect::<String>()
    };
    assert_eq!(parts(1.0), "<b>[25 55]</b> every [9.0 8.0] s");
    assert_eq!(parts(2.5), "<b>[55 85]</b> every [8.0 8.0] s");
    assert_eq!(parts(3.0), "<b>85</b> every 8.0 s");
    assert_eq!(tooltip(BOLT, 2.5, "").rank, Some(2.5));
}

#[test]
fn a_definition_without_a_rank_or_a_tooltip_has_none() {
    let plain = tooltip("abilities.Bolt.tooltip = '{1 + 1}'", 3.0, "");
    assert_eq!((plain.text.as_str(), plain.rank, plain.parts[0].next_value), ("2", None, None));
    assert_eq!(tooltip("abilities.Bolt = {}", 1.0, ""), Tooltip::default());
}

#[test]
fn a_number_that_has_no_value_is_an_error() {
    let mut world = World::new(
        Rules::from_toml("attributes.A = 0 \n items.Ring.tooltip = '{source.A / source.A}'").unwrap(),
    );
    let wearer = world.spawn();
    let error = world.item_tooltip(wearer, "Ring").unwrap_err();
    assert!(error.to_string().contains("Ring"), "{error}");
}

#[test]
fn a_mistake_is_shown_inside_the_text() {
    for (text, column, message) in [
        ("Deals {hit} now", 8, "unknown name `hit`"),
        ("a {1 b", 3, "this brace has no partner"),
        ("a } b", 3, "this brace has no partner"),
        ("a {1:x}", 5, "this is no format of a number"),
        ("{costs.Mana}", 8, "unknown vital `Mana`"),
        ("{duration}", 2, "unknown name `duration`"),
    ] {
        let error = only_error([layer(&format!("abilities.Bolt.tooltip = '{text}'"))]).to_string();
        assert!(error.starts_with(&format!("rules.toml:1:{}: error: {message}", 26 + column)), "{error}");
    }
}

#[test]
fn a_translation_with_other_formulas_warns_and_is_not_used() {
    for (translation, complaint) in
        [("{hit}", "lacks the original's `{cooldown}`"), ("{hit} {cooldown} {rank}", "has `{rank}`")]
    {
        let text = format!("{BOLT}[translations.de]\nabilities.Bolt.tooltip = '{translation}'");
        let [warning] = &diagnostics(&text)[..] else { panic!("{translation}") };
        assert_eq!(warning.code(), Some("placeholders"));
        assert!(warning.message().contains(complaint), "{warning}");
        assert_eq!(tooltip(&text, 1.0, "de"), tooltip(BOLT, 1.0, ""));
    }
}

#[test]
fn a_review_finds_each_text_that_a_language_lacks() {
    let text = format!(
        "{BOLT}[translations]\nde.abilities.Bolt.name = 'Blitz'\nfr.abilities.Bolt.tooltip = '{{hit}} {{cooldown}}'"
    );
    let (rules, warnings) = Rules::review([layer(&text)], []);
    let messages: Vec<_> = warnings
        .iter()
        .filter(|found| found.code() == Some("untranslated"))
        .map(|found| found.message())
        .collect();
    assert_eq!(
        messages,
        [
            "the `name` of `Bolt` is not translated into `fr`",
            "the `tooltip` of `Bolt` is not translated into `de`"
        ]
    );
    let rules = rules.unwrap();
    let bolt = rules.ability("Bolt").unwrap();
    assert_eq!(rules.languages().collect::<Vec<_>>(), ["de", "fr"]);
    assert_eq!(
        ["de", "fr"].map(|language| rules.translated(bolt, "name", language)),
        [Some("Blitz"), Some("Bolt")]
    );
}

#[test]
fn the_builder_takes_a_list_by_rank() {
    let built = Layer::new().ability("Bolt", Ability::new().cooldown([9, 8, 7]).rank(2));
    let written = layer("abilities.Bolt = { cooldown = [9, 8, 7], rank = 2 }");
    assert_eq!(
        Rules::from_layers([built]).unwrap().fingerprint(),
        Rules::from_layers([written]).unwrap().fingerprint()
    );
}
