//! How time is cut into steps changes no value and no event.

use std::time::Duration;

use statblock::World;

use crate::generate::{Game, Rng, STEPS, Step, Style, assert_exercised, seeds};
use crate::observe::{assert_same, describe, observe, observe_with_future};

/// Plays each game a second time, with every span passed to `advance` in pieces.
fn check_cutting(mut advance: impl FnMut(&mut World, Duration, &[Duration], &mut Rng)) {
    let mut timed_events = 0;
    for seed in seeds() {
        let (mut game, mut rng) = (Game::new(seed, Style::Wild), Rng::new(seed, "cuts"));
        let mut cut = game.world.clone();
        for _ in 0..STEPS {
            let step = game.choose();
            let whole = game.play(&step);
            if let Step::Advance(span) = step {
                let moments: Vec<Duration> = whole.events.iter().map(|event| event.time()).collect();
                advance(&mut cut, span, &moments, &mut rng);
                assert_same("the events differ", &describe(&whole.events), &describe(cut.events()));
                assert_same("the values differ", &observe(&game.world), &observe(&cut));
                assert_eq!(Vec::from_iter(cut.drain_activations()), whole.launches);
                timed_events += cut.drain_events().len();
            } else {
                assert_eq!(step.play(&mut cut), whole);
            }
        }
        assert_same("the futures differ", &observe_with_future(&game.world), &observe_with_future(&cut));
    }
    assert_exercised("events while time passed", timed_events);
}

#[test]
fn frames_of_any_length_change_nothing() {
    check_cutting(|world, mut left, _, rng| {
        let longest = rng.pick(&[16_000_000, 100_000_000, 2_000_000_000]);
        loop {
            let frame = left.min(Duration::from_nanos(rng.below(longest) as u64));
            assert_eq!(world.advance(frame), Duration::ZERO);
            left -= frame;
            if left.is_zero() {
                break;
            }
        }
    });
}

#[test]
fn stopping_at_and_around_every_event_changes_nothing() {
    check_cutting(|world, span, moments, _| {
        let (end, nano) = (world.now() + span, Duration::from_nanos(1));
        let stops = moments.iter().flat_map(|&moment| [moment.saturating_sub(nano), moment, moment + nano]);
        for stop in stops.chain([end]) {
            assert_eq!(world.advance(stop.min(end).saturating_sub(world.now())), Duration::ZERO);
        }
    });
}
