//! Lists, entities and explanations.

use super::*;

fn search(game: &mut Game, text: &str) -> Value {
    column(&game.value(json!({ "ask": "entities", "search": text, "page": 0 }))["rows"], "/entity")
}

fn view(game: &mut Game, entity: Entity, filter: &str) -> Value {
    game.value(json!({ "ask": "entity", "entity": handle(entity), "filter": filter }))
}

#[test]
fn a_search_finds_labels_kits_numbers_tags_and_effects() {
    let mut game = Game::new(Options::default());
    let [cleric, goblin, king] = ["Cleric", "Goblin", "Goblin"].map(|kit| game.world.spawn_kit(kit).unwrap());
    game.world.set_label(king, "Ärger the King").unwrap();
    game.world.apply(goblin, "Slow").unwrap();
    game.world.kill(cleric, None).unwrap();
    let cases: [(_, &[_]); 7] = [
        (" ", &[cleric, goblin, king]),
        ("gob", &[goblin, king]),
        (" äRGER ", &[king]),
        ("#1", &[goblin]),
        ("Slow", &[goblin]),
        ("State.Dead", &[cleric]),
        ("dragon", &[]),
    ];
    for (text, found) in cases {
        assert_eq!(
            search(&mut game, text),
            json!(Vec::from_iter(found.iter().copied().map(handle))),
            "{text}"
        );
    }
    let answer = game.ask(json!({ "ask": "entities", "search": "king", "page": 0 }));
    assert_eq!(answer["names"], json!({ handle(king): { "text": "Ärger the King", "number": 2 } }));
}

#[test]
fn a_large_world_comes_in_pages_and_is_searched_over_many_updates() {
    let mut game = Game::with_rules(Rules::from_toml("kits.Rat = {}").unwrap(), Options::default());
    let rats: Vec<_> = (0..20_001).map(|_| game.world.spawn_kit("Rat").unwrap()).collect();
    for text in ["", "rat"] {
        let mut page = |page: u64| game.value(json!({ "ask": "entities", "search": text, "page": page }));
        let (second, beyond) = (page(1), page(u32::MAX.into()));
        assert_eq!(
            column(&second["rows"], "/entity"),
            json!(Vec::from_iter(rats[50..100].iter().copied().map(handle)))
        );
        assert_eq!([&beyond["page"], &beyond["pages"], &beyond["total"]], [400, 401, 20_001]);
        assert_eq!(column(&beyond["rows"], "/entity"), json!([handle(rats[20_000])]));
    }
    game.updates = 0;
    assert_eq!(search(&mut game, "#20000"), json!([handle(rats[20_000])]));
    assert!(game.updates >= 21, "{}", game.updates);
}

#[test]
fn an_entity_shows_its_state_and_why_it_is_not_slowed_and_asking_changes_nothing() {
    let mut game = Game::new(Options::default());
    let [cleric, goblin] = ["Cleric", "Goblin"].map(|kit| game.world.spawn_kit(kit).unwrap());
    game.world.activate(cleric, statblock::NameExt::at("FrostBolt", goblin)).unwrap();
    game.world.equip(cleric, "TrailBoots").unwrap();
    game.world.apply(cleric, "Slow").unwrap_err();
    let before = game.world.state_hash();

    let shown = view(&mut game, cleric, "");
    assert_eq!(column(&shown["refusals"]["rows"], "/kind"), json!(["immune"]));
    assert_eq!(column(&shown["holds"]["rows"], "/name"), json!(["Cleric", "TrailBoots"]));
    assert_eq!(column(&view(&mut game, cleric, "stam")["pools"]["rows"], "/reading/value"), json!([80]));
    assert_eq!(column(&view(&mut game, cleric, "bolt")["abilities"]["rows"], "/cooldown"), json!([3]));
    assert_eq!(view(&mut game, goblin, "")["hits"]["rows"][0]["ability"], "FrostBolt");

    let why = game.value(json!({ "ask": "attribute", "entity": handle(goblin), "name": "MoveSpeed" }));
    assert_eq!(
        why["steps"]["rows"][1],
        json!({ "name": "multiply", "number": "0.6", "remark": "Slow, from Cleric #0" })
    );
    assert_eq!(game.world.state_hash(), before);
}

#[test]
fn a_long_section_is_cut_and_its_rest_can_be_filtered_for() {
    let rules: String = (0..150).map(|index| format!("attributes.A{index:03} = {index}\n")).collect();
    let mut game = Game::with_rules(Rules::from_toml(&rules).unwrap(), Options::default());
    let hero = game.world.spawn();
    assert_eq!(view(&mut game, hero, "")["attributes"]["more"], 50);
    assert_eq!(column(&view(&mut game, hero, "a149")["attributes"]["rows"], "/value"), json!([149]));
}

#[test]
fn what_a_despawn_or_a_reload_has_dropped_is_an_error_in_words() {
    let mut game = Game::with_rules(Rules::from_toml("attributes.Old = 1").unwrap(), Options::default());
    let [hero, gone] = [(); 2].map(|()| game.world.spawn());
    game.world.set_base(hero, "Old", 2.0).unwrap();
    let news = json!({ "ask": "events", "after": 0 });
    let before = game.value(news.clone());
    game.world.despawn(gone).unwrap();
    game.world.reload(Rules::from_toml("attributes.New = 1").unwrap()).unwrap();

    let rules = game.value(json!({ "ask": "rules" }));
    assert_eq!(rules["names"]["attributes"], json!(["New"]));
    assert_eq!(game.value(news)["fingerprint"], rules["fingerprint"]);
    assert_ne!(before["fingerprint"], rules["fingerprint"]);
    let mut error = |entity: String, name| {
        game.ask(json!({ "ask": "attribute", "entity": entity, "name": name }))["error"].to_string()
    };
    assert!(error(handle(hero), "Old").contains("`Old`"));
    for stale in [handle(gone), 0.to_string(), u64::MAX.to_string()] {
        assert!(error(stale, "New").contains("stale"));
    }
}

#[test]
fn a_history_length_that_the_game_has_chosen_stays() {
    let mut game = Game::new(Options::default());
    assert_eq!(game.world.history_length(), 16);
    game.world.set_history_length(2).unwrap();
    game.update();
    assert_eq!(game.world.history_length(), 2);
}
