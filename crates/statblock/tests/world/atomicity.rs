//! A command happens whole or not at all, and a preview tells which.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use statblock::{CalculationContext, Detail, ErrorKind, Event, EventKind, Failure, Limit, Reason, World};

use crate::generate::{Game, Record, Reply, STEPS, Step, Style, assert_exercised, native, seeds};
use crate::observe::{assert_same, describe, observe, observe_with_future};

const SABOTAGE: &str = "sabotage";
/// Later calls are the follow-ups of long chains.
const MOST_POSITIONS: usize = 12;

#[derive(Default)]
struct Calls {
    count: AtomicUsize,
    /// Whether the call that failed could read an event. Before a command is refused, only a hook has one.
    failed_in_reaction: AtomicBool,
}

/// A copy of the world whose native calculation fails on one call.
fn failing_at(world: &World, position: usize) -> (World, Arc<Calls>) {
    let mut world = world.clone();
    let calls = Arc::new(Calls::default());
    let noted = Arc::clone(&calls);
    let calculation = move |context: &CalculationContext<'_>| {
        if noted.count.fetch_add(1, Ordering::Relaxed) != position {
            return native(context);
        }
        noted.failed_in_reaction.store(context.event().is_some(), Ordering::Relaxed);
        Err(Reason::Rejected(SABOTAGE.into()))
    };
    world.register("Native", calculation).unwrap();
    (world, calls)
}

fn is_sabotage(failure: &Failure) -> bool {
    failure.calculation() == Some("Native") && *failure.reason() == Reason::Rejected(SABOTAGE.into())
}

fn reports_sabotage(event: &Event) -> bool {
    matches!(event.detail(), Detail::FormulaFailed { failure, .. } | Detail::PulseFailed { failure, .. } if is_sabotage(failure))
}

#[test]
fn a_calculation_that_fails_at_any_position_leaves_no_trace() {
    let (mut late_failures, mut failed_batches, mut reported) = (0, 0, 0);
    for seed in seeds() {
        let mut game = Game::new(seed, Style::Wild);
        // A later try at settling a loop leaves no trace if it loops again.
        let mut has_looped = false;
        // Its events are never drained before a failure, which must leave them alone.
        let mut undrained = game.world.clone();
        for _ in 0..STEPS {
            let step = game.choose();
            let (before, record) = (undrained.clone(), game.play(&step));
            undrained.drain_events().for_each(drop);
            step.take(&mut undrained);
            undrained.drain_activations().for_each(drop);
            let mut expected = None;
            let is_cut_off =
                |event: &Event| matches!(event.detail(), Detail::LimitReached { limit: Limit::Settling, .. });
            for position in 0..MOST_POSITIONS {
                let (mut world, calls) = failing_at(&before, position);
                let reply = step.take(&mut world);
                if calls.count.load(Ordering::Relaxed) <= position {
                    break;
                }
                let Some(error) = reply
                    .error()
                    .filter(|error| error.kind() != ErrorKind::Immune || matches!(step, Step::Batch(_)))
                else {
                    let is_reported = world.events().iter().any(reports_sabotage);
                    assert!(
                        is_reported || (has_looped && observe(&world) == observe(&game.world)),
                        "call {position} failed in silence:\n{}",
                        describe(world.events())
                    );
                    reported += 1;
                    continue;
                };
                // A hook that fails is skipped, and what it would have blocked or changed may meet another refusal.
                let skipped_a_hook = calls.failed_in_reaction.load(Ordering::Relaxed);
                assert!(
                    error.failure().is_some_and(is_sabotage) || reply == record.reply || skipped_a_hook,
                    "{error}"
                );
                assert_eq!(world.events(), before.events());
                let (unchanged, after) =
                    expected.get_or_insert_with(|| (observe_with_future(&before), observe(&game.world)));
                assert_same("the failure left a trace", unchanged, &observe_with_future(&world));
                world.drain_events().for_each(drop);
                assert_eq!(step.play(&mut world), record, "a second try goes another way");
                assert_same("a second try ends elsewhere", after, &observe(&world));
                late_failures += usize::from(position >= 3);
                failed_batches += usize::from(matches!(step, Step::Batch(_)));
            }
            has_looped |= record.events.iter().any(is_cut_off);
        }
    }
    assert_exercised("a failure late in a transaction", late_failures);
    assert_exercised("a failure in a batch", failed_batches);
    assert_exercised("a failure that only an event can tell of", reported);
}

#[test]
fn a_game_goes_the_same_way_without_its_refused_commands() {
    let mut refusals = 0;
    for seed in seeds() {
        let mut game = Game::new(seed, Style::Wild);
        let mut spared = game.world.clone();
        for _ in 0..STEPS {
            let step = game.choose();
            let record = game.play(&step);
            let shows = |kind| kind == ErrorKind::Immune && matches!(step, Step::Run(_));
            match record.reply.error() {
                Some(error) if !shows(error.kind()) => {
                    assert_eq!(record.events, [], "{error}");
                    assert_same("a refusal changed something", &observe(&spared), &observe(&game.world));
                    refusals += 1;
                }
                Some(_) => {
                    let is_block = |event: &Event| {
                        use EventKind::{AbilityBlocked, DamageBlocked, HealingBlocked, StatusBlocked};
                        matches!(
                            event.kind(),
                            StatusBlocked | DamageBlocked | HealingBlocked | AbilityBlocked
                        )
                    };
                    assert!(record.events.iter().any(is_block), "an immunity did not show");
                    assert_eq!(step.play(&mut spared), record);
                }
                None => assert_eq!(step.play(&mut spared), record),
            }
        }
        assert_same("the futures differ", &observe_with_future(&spared), &observe_with_future(&game.world));
    }
    assert_exercised("a refusal", refusals);
}

/// What the step would do, and whether that depends on chance.
fn preview(world: &World, step: &Step) -> Option<(Record, bool)> {
    let (reply, events, is_uncertain) = match step {
        Step::Run(command) => {
            let preview = world.preview(command);
            (Reply::Ran(preview.result().clone()), preview.events().to_vec(), preview.depends_on_chance())
        }
        Step::Batch(commands) => {
            let preview = world.preview_batch(commands);
            (Reply::Batched(preview.result().clone()), preview.events().to_vec(), preview.depends_on_chance())
        }
        Step::Advance(_) => return None,
    };
    Some((Record { reply, events, launches: Vec::new() }, is_uncertain))
}

#[test]
fn a_preview_equals_what_then_happens_and_changes_nothing() {
    let (mut certain, mut uncertain) = (0, 0);
    for seed in seeds() {
        let mut game = Game::new(seed, Style::Wild);
        let mut never_previewed = game.world.clone();
        for _ in 0..STEPS {
            let step = game.choose();
            let (foreseen, record) = (preview(&game.world, &step), game.play(&step));
            assert_eq!(step.play(&mut never_previewed), record);
            match foreseen {
                Some((foreseen, false)) => {
                    assert_eq!(foreseen.reply, record.reply);
                    assert_same(
                        "the preview was wrong",
                        &describe(&foreseen.events),
                        &describe(&record.events),
                    );
                    certain += 1;
                }
                Some((_, true)) => uncertain += 1,
                None => {}
            }
        }
        assert_same(
            "previews left a trace",
            &observe_with_future(&never_previewed),
            &observe_with_future(&game.world),
        );
    }
    assert_exercised("a certain preview", certain);
    assert_exercised("a preview that depends on chance", uncertain);
}
