//! Each way in which a prediction can be wrong, and what the host is told of it.

use statblock::{Detail, Entity, EventKind, RemovalCause};
use statblock_net::Prediction;

use crate::game::{Game, Line, Player, id, millis, rules_with};
use crate::ledger::assert_balanced;

fn duel() -> (Game, Entity) {
    let (game, hero, _) = Game::duel(Line::round_trip(120));
    (game, hero)
}

fn activate(game: &mut Game, hero: Entity, ability: &str) {
    game.players[0].client.activate(hero, id!(ability ability)).unwrap();
}

/// The `cancelled` of each `ability_ended`.
fn ends(player: &Player) -> Vec<bool> {
    let cancelled = |detail: &Detail| match *detail {
        Detail::AbilityEnded { cancelled, .. } => Some(cancelled),
        _ => None,
    };
    player.events.iter().filter_map(|event| cancelled(event.detail())).collect()
}

/// Plays until the server is this far into the cast.
fn run_into_cast(game: &mut Game, hero: Entity, elapsed: u64) {
    while game
        .world
        .running(hero, id!(ability "Cast"))
        .unwrap()
        .is_none_or(|left| left > millis(500 - elapsed))
    {
        game.step();
    }
}

#[test]
fn a_cast_that_was_predicted_to_finish_is_told_as_cancelled() {
    let (mut game, hero) = duel();
    activate(&mut game, hero, "Cast");
    run_into_cast(&mut game, hero, 400);
    game.world.apply(hero, id!(effect "Stunned")).unwrap();
    game.run(millis(1000));
    let owner = &game.players[0];
    assert_eq!(ends(owner), [false, true]);
    let expected = [
        Prediction::AbilityEnd(id!(ability "Cast")),
        Prediction::Cue(id!(cue "Cue.Burst")),
        Prediction::Vital(id!(vital "Stamina")),
    ];
    assert_eq!(owner.mispredictions(hero), expected);
    let last_end = |events: &[statblock::Event]| {
        events.iter().rfind(|event| event.kind() == EventKind::AbilityEnded).cloned()
    };
    assert_eq!(last_end(&owner.events), last_end(&game.events));
}

#[test]
fn a_cast_that_was_predicted_to_be_cancelled_is_told_as_finished() {
    let (mut game, hero) = duel();
    activate(&mut game, hero, "Cast");
    game.run(millis(450));
    game.players[0].line.loss = 100;
    game.players[0].client.cancel(hero, id!(ability "Cast")).unwrap();
    game.run(millis(200));
    game.players[0].line.loss = 0;
    game.run(millis(1000));
    assert_eq!(ends(&game.players[0]), [true, false]);
    assert_eq!(game.players[0].mispredictions(hero), [Prediction::AbilityEnd(id!(ability "Cast"))]);
}

#[test]
fn a_cast_that_takes_longer_than_predicted_ends_again() {
    let (mut game, hero) = duel();
    activate(&mut game, hero, "Cast");
    run_into_cast(&mut game, hero, 400);
    game.world.set_time_scale(hero, 0.1).unwrap();
    game.run(millis(600));
    assert_eq!(game.players[0].mispredictions(hero)[0], Prediction::AbilityEnd(id!(ability "Cast")));
    assert!(game.players[0].world().running(hero, id!(ability "Cast")).unwrap().is_some());
    game.run(millis(1000));
    assert_eq!(ends(&game.players[0]), [false, false]);
}

#[test]
fn a_refused_cast_is_cancelled_even_after_its_predicted_end() {
    let (mut game, hero, _) = Game::duel(Line::round_trip(800));
    game.allows = |_, _| false;
    activate(&mut game, hero, "Cast");
    game.run(millis(2000));
    let cast = id!(ability "Cast");
    assert_eq!(ends(&game.players[0]), [false, true]);
    assert_eq!(
        game.players[0].mispredictions(hero)[..2],
        [Prediction::Activation(cast), Prediction::AbilityEnd(cast)]
    );
}

#[test]
fn each_part_of_a_refused_request_is_reported() {
    let (mut game, hero) = duel();
    game.allows = |_, _| false;
    activate(&mut game, hero, "Blink");
    game.run(millis(2000));
    let expected = [
        Prediction::Activation(id!(ability "Blink")),
        Prediction::Status(id!(effect "Haste")),
        Prediction::Cue(id!(cue "Cue.Blink")),
        Prediction::Vital(id!(vital "Stamina")),
        Prediction::Cooldown(id!(ability "Blink")),
    ];
    assert_eq!(game.players[0].mispredictions(hero), expected);
}

/// Gives the hero an effect for 4 s, and lets the server act 50 ms before that is over.
fn just_before_expiry(effect: &str, act: impl Fn(&mut Game, Entity)) -> (Game, Entity) {
    let (mut game, hero) = duel();
    game.world.apply(hero, id!(effect effect).with().duration(millis(4000))).unwrap();
    game.run(millis(3950));
    act(&mut game, hero);
    game.run(millis(600));
    assert_balanced(&game.players[0].events, game.players[0].world());
    (game, hero)
}

#[test]
fn a_pulse_and_an_expiry_that_a_cleanse_forestalls_are_reported() {
    let (game, hero) = just_before_expiry("Hexed", |game, hero| {
        game.world.cleanse(hero, id!(tag "Status.Debuff"), None).unwrap();
    });
    let hexed = id!(effect "Hexed");
    let expected =
        [Prediction::StatusEnd(hexed), Prediction::Pulse(hexed), Prediction::Vital(id!(vital "Health"))];
    assert_eq!(game.players[0].mispredictions(hero), expected);
}

#[test]
fn a_status_that_is_renewed_at_the_last_moment_comes_back() {
    let (game, hero) = just_before_expiry("Slow", |game, hero| {
        game.world.apply(hero, id!(effect "Slow")).unwrap();
    });
    assert_eq!(game.players[0].mispredictions(hero), [Prediction::StatusEnd(id!(effect "Slow"))]);
    let step = |detail: &Detail| match *detail {
        Detail::StatusApplied { .. } => Some(None),
        Detail::StatusRemoved { cause, .. } => Some(Some(cause)),
        _ => None,
    };
    let story: Vec<_> = game.players[0].events.iter().filter_map(|event| step(event.detail())).collect();
    assert_eq!(story, [None, Some(RemovalCause::Expired), None]);
}

#[test]
fn numbers_that_depend_on_a_secret_are_corrected() {
    let (mut game, hero) = duel();
    game.world.apply(hero, id!(effect "Lucky").with().magnitude(2.0)).unwrap();
    activate(&mut game, hero, "Gamble");
    game.run(millis(600));
    let owner = &game.players[0];
    assert_eq!(owner.answers(), ["ok"]);
    let expected = [Prediction::Status(id!(effect "Haste")), Prediction::Cooldown(id!(ability "Gamble"))];
    assert_eq!(owner.mispredictions(hero), expected);
    let application = |detail: &Detail| match *detail {
        Detail::StatusApplied { instance, duration, .. } => Some((instance, duration)),
        _ => None,
    };
    let told: Vec<_> = owner.events.iter().filter_map(|event| application(event.detail())).collect();
    let handle = owner.world().statuses(hero).unwrap().next().unwrap().id();
    assert_eq!(told, [(handle, Some(millis(1000))), (handle, Some(millis(3000)))]);
}

#[test]
fn a_surface_that_the_server_never_sees_is_reported() {
    let (mut game, hero) = duel();
    game.players[0].client.predict_surface(hero, Some(id!(surface "Mud"))).unwrap();
    game.run(millis(2000));
    assert_eq!(game.players[0].mispredictions(hero), [Prediction::Status(id!(effect "Slow"))]);
}

/// Gives the one-off events that the owner was told of.
fn play_undisturbed(line: Line, prepare: impl Fn(&mut Game), midway: impl Fn(&mut Game)) -> Vec<String> {
    let (mut game, hero, _) = Game::duel(line);
    prepare(&mut game);
    game.world.damage(hero, 150.0).unwrap();
    game.run(millis(1000));
    for ability in ["Blink", "Salve", "Cast", "Blink", "Salve", "Channel"] {
        activate(&mut game, hero, ability);
        midway(&mut game);
        game.run(millis(350));
    }
    game.players[0].client.cancel(hero, id!(ability "Channel")).unwrap();
    game.run(millis(10_000));
    assert_eq!(game.players[0].mispredictions(hero), []);
    game.players[0].take(&[
        EventKind::Activated,
        EventKind::AbilityEnded,
        EventKind::Pulse,
        EventKind::CuePlayed,
    ])
}

#[test]
fn right_predictions_are_told_once_and_never_reported() {
    let expected = play_undisturbed(Line::round_trip(0), |_| {}, |_| {});
    assert_eq!(expected.len(), 6 + 2 + 6 + 3);
    for line in [Line::round_trip(120), Line::round_trip(700)] {
        assert_eq!(play_undisturbed(line, |_| {}, |_| {}), expected);
        let record_nothing = |game: &mut Game| game.world.set_recorded_events(&[]);
        assert_eq!(play_undisturbed(line, record_nothing, |_| {}), expected);
    }
}

#[test]
fn a_prediction_is_still_judged_after_a_reload() {
    let (mut game, hero) = duel();
    game.allows = |_, _| false;
    activate(&mut game, hero, "Cast");
    game.world.reload(rules_with("abilities.Abracadabra = {}")).unwrap();
    game.run(millis(1000));
    let cast = game.world.rules().ability("Cast").unwrap();
    assert_eq!(game.players[0].mispredictions(hero), [Prediction::Activation(cast)]);
    assert_eq!(ends(&game.players[0]), [true]);
    assert_eq!(game.players[0].take(&[EventKind::Activated]).len(), 1);
}
