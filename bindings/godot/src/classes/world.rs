use std::time::Duration;

use godot::prelude::*;
use statblock::{Checks, Entity, EventKind, Rules};

use super::{ScriptCalculation, StatActivation, StatBlock, StatRules};
use crate::arguments::{Optional, read};
use crate::fault::Fault;
use crate::generated::with_signals;
use crate::results::{ToScript, seconds, typed};
use crate::state::{State, ask, command, peek};

/// The events that tell of broken rules. `set_recorded_events` cannot leave them out.
const FAILURES: [EventKind; 3] = [EventKind::PulseFailed, EventKind::FormulaFailed, EventKind::LimitReached];

/// The world that every `StatBlock` lives in.
///
/// It is a singleton, and needs no set-up. At its first use it loads the rules that the project setting
/// `statblock/rules/layers` names. It advances at the start of each physics frame, unless the tree is paused.
///
/// It has each signal of `StatBlock` too, with the block as the first argument. Use it from the main thread only.
#[derive(GodotClass)]
#[class(init, singleton)]
pub struct StatWorld {
    /// Whether time passes with the physics frames. Switch it off to call `advance` yourself, as in a game of turns.
    #[var]
    #[init(val = true)]
    pub auto_advance: bool,
    base: Base<Object>,
}

fn use_rules(
    state: &State,
    given: Option<Gd<StatRules>>,
    take: impl FnOnce(Rules) -> Result<(), Fault>,
) -> Result<bool, Fault> {
    let given = given.ok_or_else(|| Fault::Mistake("`rules` must be a StatRules".into()))?;
    take(given.bind().usable()?)?;
    state.given_rules.replace(given);
    Ok(true)
}

with_signals!(
    impl StatWorld {
        /// A block has an entity now.
        #[signal]
        fn spawned(block: Gd<StatBlock>);

        /// A block has lost its entity.
        #[signal]
        fn despawned(block: Gd<StatBlock>);

        /// Any event, as `event` gives it, after its own signals. It also comes for an entity that has no node.
        #[signal]
        fn event_raised(event: VarDictionary);

        /// The world has other rules, or has been replaced.
        #[signal]
        fn rules_changed();

        /// A save has been loaded, and the blocks have their entities.
        #[signal]
        fn loaded();
    }
);

#[godot_api(secondary)]
impl StatWorld {
    /// Inside a signal's handler, the whole event: its `kind`, `time` and `entity`, and the fields that the signal's help
    /// lists. Empty anywhere else, a deferred handler included.
    #[func(gd_self)]
    fn event(_this: Gd<Self>) -> VarDictionary {
        peek("StatWorld.event", |state| typed(state.outbox.current.borrow().to_script(&state.names())))
    }

    /// Why the latest call was refused: its `kind`, such as `cooldown`, a `message`, the `subject` if it has one, and for a
    /// cooldown the seconds to `wait`. Empty if that call went through.
    #[func(gd_self)]
    fn last_refusal(_this: Gd<Self>) -> VarDictionary {
        peek("StatWorld.last_refusal", |state| typed(state.last_fault.borrow().to_script(&state.names())))
    }

    /// Lets time pass at once. Gives the seconds that are left, which is 0 unless the span held more work than one call may do.
    #[func(gd_self)]
    fn advance(_this: Gd<Self>, span: f64) -> f64 {
        command("StatWorld.advance", |state, names| {
            let span: Duration = read("span", &span, names)?;
            Ok(seconds(state.game()?.world_mut().advance(span)))
        })
    }

    /// The rules in force. If the project's did not load, these are not valid, and tell why.
    #[func]
    fn rules(&self) -> Option<Gd<StatRules>> {
        peek("StatWorld.rules", |state| {
            let (given, names) = (state.given_rules.borrow().clone(), state.names());
            let is_in_force = given.bind().names.rules.fingerprint() == names.rules.fingerprint();
            Some(if is_in_force { given } else { StatRules::of(names) })
        })
    }

    /// Changes the rules under the running game, and keeps every entity. Rules with mistakes change nothing.
    #[func(gd_self)]
    fn reload(_this: Gd<Self>, rules: Option<Gd<StatRules>>) -> bool {
        command("StatWorld.reload", |state, _| use_rules(state, rules, |rules| state.reload(rules)))
    }

    /// Starts an empty world, with other `rules` if they are given. Each block that was spawned starts afresh.
    #[func(gd_self)]
    fn reset(
        _this: Gd<Self>,
        #[opt(default = Optional::default())] rules: Optional,
        #[opt(default = 0)] seed: i64,
    ) -> bool {
        command("StatWorld.reset", |state, names| {
            let (given, reset) = (rules.to_godot(), |rules| state.reset(rules, seed.cast_unsigned()));
            if given.is_nil() {
                reset(names.rules.clone()).map(|()| true)
            } else {
                use_rules(state, given.try_to().ok(), reset)
            }
        })
    }

    /// Starts the dice again from a seed. Until then the seed is 0, so call it with `randi()` for other rolls in each game.
    #[func(gd_self)]
    fn reseed(_this: Gd<Self>, seed: i64) {
        command("StatWorld.reseed", |state, _| {
            state.game().map(|mut game| game.world_mut().reseed(seed.cast_unsigned()))
        });
    }

    /// From now on, raises only the events in this array of signals' names, and failures. Null stands for all, as at first.
    /// The game plays the same, but the add-on's controls and a server's clients miss the events that are left out.
    #[func(gd_self)]
    fn set_recorded_events(_this: Gd<Self>, kinds: Variant) -> bool {
        command("StatWorld.set_recorded_events", |state, names| {
            let kinds: Option<Vec<EventKind>> = read("kinds", &kinds, names)?;
            let kinds = kinds.as_deref().unwrap_or(EventKind::ALL);
            state.set_recorded_events([kinds, &FAILURES].concat()).map(|()| true)
        })
    }

    /// The block that has this `handle`, or null.
    #[func]
    fn block(&self, handle: i64) -> Option<Gd<StatBlock>> {
        peek("StatWorld.block", |state| {
            state.links.node(Entity::from_bits(handle.cast_unsigned()))?.try_cast().ok()
        })
    }

    /// The time, the dice and every entity that has a `save_key`, with or without a node.
    #[func]
    fn save(&self) -> PackedByteArray {
        ask("StatWorld.save", |state, _| Ok(state.save()?.into()))
    }

    /// Replaces the world with one from `save`. Blocks take over the entities of their keys, now or when they enter the
    /// tree, and the others start afresh. Bytes that cannot be used change nothing.
    #[func(gd_self)]
    fn load_save(_this: Gd<Self>, bytes: PackedByteArray) -> bool {
        command("StatWorld.load_save", |state, _| state.load(bytes.as_slice()).map(|()| true))
    }

    /// The keys whose entities wait for a node, sorted.
    #[func]
    fn unclaimed_keys(&self) -> PackedStringArray {
        peek("StatWorld.unclaimed_keys", |state| {
            let by_key = state.links.by_key.borrow();
            by_key
                .iter()
                .filter(|(_, entity)| state.links.of(**entity).is_none())
                .map(|(key, _)| key.into())
                .collect()
        })
    }

    /// Despawns the entity of a key, and says whether there was one.
    #[func(gd_self)]
    fn forget(_this: Gd<Self>, key: String) -> bool {
        command("StatWorld.forget", |state, _| {
            let Some(entity) = state.links.by_key.borrow().get(&key).copied() else { return Ok(false) };
            state.despawn(entity)?;
            state.links.by_key.borrow_mut().remove(&key);
            Ok(true)
        })
    }

    /// Opens the bytes of `StatActivation.to_bytes`, after the save that was made with them has been loaded.
    #[func]
    fn load_activation(&self, bytes: PackedByteArray) -> Option<Gd<StatActivation>> {
        ask("StatWorld.load_activation", |state, _| {
            let activation = state.with_world(|world| Ok(world.load_activation(bytes.as_slice())?))?;
            Ok(Some(Gd::from_object(StatActivation::of(activation))))
        })
    }

    /// Supplies the code of a calculation that the rules declare with `native = true`. It takes a `StatContext`, and gives a
    /// number. It stays registered through loads, reloads and resets.
    #[func]
    fn register_calculation(&self, name: String, calculation: Callable) -> bool {
        ask("StatWorld.register_calculation", |state, _| {
            if !calculation.is_valid() {
                return Err(Fault::Mistake("`calculation` must be a function that can be called".into()));
            }
            state.game()?.world_mut().register(&name, ScriptCalculation(name.clone()))?;
            let _replaced = state.calculations.borrow_mut().insert(name, calculation);
            Ok(true)
        })
    }

    /// Whether the world follows a server's.
    #[func(gd_self)]
    fn is_client(_this: Gd<Self>) -> bool {
        ask("StatWorld.is_client", |state, _| state.is_client())
    }

    /// A hash of the whole state and the rules, which is the same on every platform. It costs as much as a save.
    #[func]
    fn state_hash(&self) -> i64 {
        ask("StatWorld.state_hash", |state, _| state.with_world(|world| Ok(world.state_hash().cast_signed())))
    }

    /// Records every call from now on, for `statblock replay`.
    #[func]
    fn start_recording(&self) {
        ask("StatWorld.start_recording", |state, _| {
            state.game().map(|mut game| game.world_mut().start_recording(Checks::AtEnd))
        });
    }

    /// Ends the recording and gives it; empty if there was none.
    #[func]
    fn stop_recording(&self) -> PackedByteArray {
        ask("StatWorld.stop_recording", |state, _| {
            Ok(state.game()?.world_mut().stop_recording().map(|it| it.to_bytes()).unwrap_or_default().into())
        })
    }
}
