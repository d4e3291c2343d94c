//! The page's copy of the events.

use statblock::{EventKind, Hit};

use super::*;

fn game_of_hits() -> (Game, Entity) {
    let rules = "vitals.Health = 1e9 \n damage.types = { Fire = {}, Frost.mitigation = 'amount / 2' }";
    let mut game = Game::with_rules(Rules::from_toml(rules).unwrap(), Options::default());
    game.world.set_recorded_events(&[EventKind::Damaged]);
    let target = game.world.spawn();
    (game, target)
}

fn amounts(game: &mut Game, after: u64) -> Value {
    column(&game.value(json!({ "ask": "events", "after": after }))["events"], "/event/dealt")
}

#[test]
fn the_game_keeps_its_events_and_the_page_gets_each_once() {
    let (mut game, target) = game_of_hits();
    for amount in [1.0, 2.0] {
        game.world.damage(target, amount).unwrap();
        game.update();
        game.update();
    }
    assert_eq!(game.world.drain_events().len(), 2);
    for amount in [3.0, 2.0, 4.0] {
        game.world.damage(target, amount).unwrap();
    }
    assert_eq!(amounts(&mut game, 0), json!([4, 2, 3, 2, 1]));
    assert_eq!(amounts(&mut game, 3), json!([4, 2]));
    assert_eq!(amounts(&mut game, u64::MAX), json!([]));
    assert_eq!(game.world.drain_events().len(), 3);
}

#[test]
fn equal_events_are_told_apart_by_a_copy_after_the_drain() {
    let (mut game, target) = game_of_hits();
    for _ in 0..3 {
        game.world.damage(target, 5.0).unwrap();
        game.inspector.copy_events(&game.world);
        game.world.drain_events().for_each(drop);
        game.inspector.copy_events(&game.world);
    }
    assert_eq!(amounts(&mut game, 0), json!([5, 5, 5]));
}

#[test]
fn a_flood_is_cut_to_the_newest_and_says_so() {
    let (mut game, target) = game_of_hits();
    let [forgotten, kept] = [(); 2].map(|()| game.world.spawn());
    for entity in [forgotten, kept].into_iter().chain([target; 9_999]) {
        game.world.damage(entity, 1.0).unwrap();
    }
    let mut ask = |after: u64, entity: Option<Entity>| {
        let news = game.value(json!({ "ask": "events", "after": after, "entity": entity.map(handle) }));
        (news["events"].as_array().unwrap().len(), news["hasGap"] == true)
    };
    assert_eq!([ask(9_900, None), ask(9_901, None)], [(100, true), (100, false)]);
    assert_eq!([ask(0, Some(forgotten)), ask(1, Some(kept))], [(0, true), (1, false)]);
}

#[test]
fn an_event_leads_to_the_steps_of_its_own_hit_while_those_are_kept() {
    let (mut game, target) = game_of_hits();
    for name in ["Fire", "Frost"] {
        let damage_type = game.world.rules().damage_type(name).unwrap();
        game.world.damage(target, Hit::new(10.0).damage_type(damage_type)).unwrap();
    }
    let steps =
        |game: &mut Game, event: u64| game.value(json!({ "ask": "hit", "event": event }))["steps"].take();
    assert_eq!(column(&steps(&mut game, 1), "/amount"), json!([10, 10]));
    assert_eq!(column(&steps(&mut game, 2), "/amount"), json!([10, 5, 5]));

    for _ in 0..15 {
        game.world.damage(target, 1.0).unwrap();
    }
    assert_eq!([0, 1, 2, 99].map(|event| steps(&mut game, event).is_null()), [true, true, false, true]);
}
