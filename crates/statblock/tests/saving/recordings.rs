//! Recordings play to the same state, and tell where a run went another way.

use statblock::{CalculationContext, Checks, Recording, Replay, ReplayError, Rules};

use crate::generate::{self, Game, Rng, STEPS, Style, native, ruleset, seeds};
use crate::scene::{RULES, Scene, empty_world, far};
use crate::{assert_same_state, seconds};

fn replay(recording: &Recording) -> Replay<'_> {
    let mut replay = Replay::new(recording).unwrap();
    replay.register("Native", native).unwrap();
    replay
}

#[test]
fn a_recorded_game_replays_with_the_same_events_to_the_same_state() {
    for seed in seeds() {
        let (mut game, mut rng) = (Game::new(seed, Style::Wild), Rng::new(seed, "recording"));
        (0..rng.below(30)).for_each(|_| drop(game.play_next()));
        game.world.start_recording(rng.pick(&[Checks::EveryStep, Checks::AtEnd]));
        let (mut events, snapshot) = (Vec::new(), game.world.snapshot());
        for step in 0..STEPS {
            let world = &mut game.world;
            let first = world.entities().next();
            match (step, first) {
                (20, _) => world.restore(&snapshot).unwrap(),
                (40, Some(entity)) => drop(world.import(&world.export(entity).unwrap()).unwrap()),
                (60, _) => world.reseed(seed + 1),
                (80, _) => drop(world.load(world.save_json().as_bytes()).unwrap()),
                (100, _) => drop(world.reload(ruleset(seed + 1, Style::Wild).1).unwrap()),
                _ => events.extend(game.play_next().events),
            }
            events.extend(game.world.drain_events());
        }
        let recording = Recording::from_bytes(&game.world.stop_recording().unwrap().to_bytes()).unwrap();
        let (mut replay, mut replayed) = (replay(&recording), Vec::new());
        while let Some(events) = replay.step().unwrap() {
            replayed.extend(events);
        }
        assert_eq!(replayed, events);
        assert_same_state(replay.world(), &game.world);
        assert_eq!(recording.state_hash(), game.world.state_hash());
    }
}

#[test]
fn two_runs_part_at_the_step_that_was_slipped_in() {
    for seed in seeds() {
        let mut game = Game::new(seed, Style::Wild);
        let mut peer = game.world.clone();
        [&mut game.world, &mut peer].into_iter().for_each(|world| world.start_recording(Checks::EveryStep));
        let mut shared = 0;
        for index in 0..40 {
            if index == seed % 40 {
                shared = peer.clone().stop_recording().unwrap().steps().len();
                generate::Step::Advance(seconds(0.001)).play(&mut peer);
            }
            let step = game.choose();
            game.play(&step);
            step.play(&mut peer);
        }
        let (ours, theirs) = (game.world.stop_recording().unwrap(), peer.stop_recording().unwrap());
        assert_eq!(ours.first_difference(&ours), None);
        assert_eq!(ours.first_difference(&theirs).unwrap().step(), Some(shared));
        assert_eq!(theirs.first_difference(&ours).unwrap().step(), Some(shared));
    }
}

/// Records the scene, then the bolt's hit, which is the only step that calls the native calculation.
fn record(checks: Checks, factor: f64) -> Recording {
    let mut world = empty_world(RULES);
    world.register("Far", move |context: &CalculationContext<'_>| Ok(far(context)? * factor)).unwrap();
    world.start_recording(checks);
    let Scene { mut world, knight, bolt, .. } = Scene::play(world).unwrap();
    world.report_hit(&bolt, knight).unwrap();
    world.advance(seconds(1.0));
    world.stop_recording().unwrap()
}

#[test]
fn the_same_command_with_another_result_is_named() {
    for checks in [Checks::EveryStep, Checks::AtEnd] {
        let (honest, tampered) = (record(checks, 1.0), record(checks, 1.01));
        let divergence = honest.first_difference(&tampered).unwrap();
        if checks == Checks::EveryStep {
            assert_eq!(divergence.step(), Some(honest.steps().len() - 2));
            assert!(divergence.to_string().contains("the states differ after `report_hit"), "{divergence}");
        } else {
            assert_eq!(divergence.step(), None);
        }
        let mut replay = Replay::new(&tampered).unwrap();
        replay.register("Far", far).unwrap();
        assert_eq!(replay.finish().unwrap_err(), ReplayError::Diverged(divergence));
    }
}

#[test]
fn runs_under_other_rules_differ_from_the_start() {
    let [first, second] = ["attributes.A = 1", "attributes.A = 2"].map(|rules| {
        let mut world = statblock::World::new(Rules::from_toml(rules).unwrap());
        world.start_recording(Checks::AtEnd);
        world.stop_recording().unwrap()
    });
    assert_eq!(
        first.first_difference(&second).unwrap().to_string(),
        "the rules or the states differ at the start"
    );
}
