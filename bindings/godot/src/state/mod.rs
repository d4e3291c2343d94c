//! The process's one world, and the only ways to reach it.

mod loan;

use std::cell::{RefCell, RefMut};
use std::collections::BTreeMap;
use std::mem::ManuallyDrop;
use std::rc::Rc;
use std::time::Duration;

use godot::classes::Engine;
use godot::prelude::*;
use statblock::{CalculationContext, EventKind, Rules, World};

use self::loan::Loans;
use crate::classes::{ScriptCalculation, StatNetwork, StatRules, StatWorld};
use crate::fault::{Fault, push_error};
use crate::game::Game;
use crate::links::Links;
use crate::names::{self, Names};
use crate::network;
use crate::signals::{Notice, Outbox};

/// No part stays borrowed while a signal's handler runs. A calculation or a request's check runs with `game` borrowed,
/// and reads through `loans`.
pub struct State {
    game: RefCell<Game>,
    names: RefCell<Rc<Names>>,
    /// Those that a script or the project's settings last gave, valid or not.
    pub given_rules: RefCell<Gd<StatRules>>,
    pub loans: Loans,
    pub links: Links,
    pub outbox: Outbox,
    pub singleton: Gd<StatWorld>,
    pub network: RefCell<Option<Gd<StatNetwork>>>,
    pub calculations: RefCell<BTreeMap<String, Callable>>,
    /// Kept here too, since a reset or a connection replaces the world.
    recorded_events: RefCell<Vec<EventKind>>,
    pub last_fault: RefCell<Option<Fault>>,
}

thread_local! {
    /// The thread ends after the engine, so it must not drop the state.
    static STATE: ManuallyDrop<RefCell<Option<Rc<State>>>> = const { ManuallyDrop::new(RefCell::new(None)) };
}

/// Loads the project's rules at the first call.
pub fn state() -> Rc<State> {
    existing_state().unwrap_or_else(|| {
        let rules = StatRules::from_project();
        let state = Rc::new(State::new(rules.clone()));
        STATE.with(|place| place.replace(Some(state.clone())));
        rules.bind().push_errors();
        state
    })
}

pub fn existing_state() -> Option<Rc<State>> {
    STATE.with(|place| place.borrow().clone())
}

pub fn follow_physics_frames() {
    let tree =
        Engine::singleton().get_main_loop().and_then(|main_loop| main_loop.try_cast::<SceneTree>().ok());
    let Some(mut tree) = tree else { return };
    let followed = tree.clone();
    let step = Callable::from_fn("statblock", move |_| {
        if let Some(state) = existing_state()
            && let Some(root) = followed.get_root()
        {
            let frame =
                Duration::try_from_secs_f64(root.get_physics_process_delta_time()).unwrap_or_default();
            state.step(frame, followed.is_paused());
        }
    });
    tree.connect("physics_frame", &step);
}

/// A lambda must not outlive its language, which ends before this library does.
pub fn release_scripts() {
    if let Some(state) = existing_state() {
        state.calculations.take();
    }
}

pub fn shut_down() {
    STATE.with(|place| place.take());
    names::release_words();
}

/// The state for a script's call, which is refused on any thread but the main one.
#[inline]
fn reach(place: &str) -> Option<Rc<State>> {
    let state = existing_state().or_else(|| godot::init::is_main_thread().then(state));
    match &state {
        Some(state) => state.remove_freed_nodes(),
        None => push_error(format_args!("{place}: the world can only be used from the main thread")),
    }
    state
}

/// Runs a script's question that cannot be refused, and leaves the last refusal as it is.
pub fn peek<R: Default>(place: &str, call: impl FnOnce(&State) -> R) -> R {
    reach(place).map(|state| call(&state)).unwrap_or_default()
}

/// Runs a script's question. A fault gives the result's empty value.
#[inline]
pub fn ask<R: Default>(place: &str, call: impl FnOnce(&State, &Names) -> Result<R, Fault>) -> R {
    let Some(state) = reach(place) else { return R::default() };
    let result = call(&state, &state.names());
    state.conclude(place, result)
}

/// Runs a script's command, and then emits the signals that are due.
#[inline]
pub fn command<R: Default>(place: &str, call: impl FnOnce(&State, &Names) -> Result<R, Fault>) -> R {
    let Some(state) = reach(place) else { return R::default() };
    let result = call(&state, &state.names());
    state.deliver();
    state.conclude(place, result)
}

impl State {
    fn new(given_rules: Gd<StatRules>) -> Self {
        let rules = given_rules.bind().names.rules.clone();
        Self {
            given_rules: RefCell::new(given_rules),
            names: RefCell::new(Rc::new(Names::new(rules.clone(), None))),
            game: RefCell::new(Game::new(rules, 0)),
            loans: Loans::default(),
            links: Links::default(),
            outbox: Outbox::new(),
            singleton: StatWorld::singleton(),
            network: RefCell::default(),
            calculations: RefCell::default(),
            recorded_events: RefCell::new(EventKind::ALL.to_vec()),
            last_fault: RefCell::default(),
        }
    }

    pub fn names(&self) -> Rc<Names> {
        self.names.borrow().clone()
    }

    pub fn game(&self) -> Result<RefMut<'_, Game>, Fault> {
        let busy = "a calculation or a request's check can only read the world";
        self.game.try_borrow_mut().map_err(|_| Fault::Mistake(busy.into()))
    }

    pub fn with_world<R>(&self, read: impl FnOnce(&World) -> Result<R, Fault>) -> Result<R, Fault> {
        let busy = || Fault::Mistake("a calculation cannot ask this".into());
        if self.loans.calculation.is_lent() {
            Err(busy())
        } else if self.loans.world.is_lent() {
            self.loans.world.with(read).ok_or_else(busy)?
        } else {
            read(self.game.try_borrow().map_err(|_| busy())?.world())
        }
    }

    pub fn with_calculation<R>(&self, read: impl FnOnce(&CalculationContext<'_>) -> R) -> Option<R> {
        self.loans.calculation.with(read)
    }

    pub fn is_client(&self) -> Result<bool, Fault> {
        Ok(self.game()?.guest().is_some())
    }

    pub fn set_recorded_events(&self, kinds: Vec<EventKind>) -> Result<(), Fault> {
        self.game()?.world_mut().set_recorded_events(&kinds);
        self.recorded_events.replace(kinds);
        Ok(())
    }

    /// Keeps every entity.
    pub fn reload(&self, rules: Rules) -> Result<(), Fault> {
        let mut game = self.game()?;
        let former =
            self.names.replace(Rc::new(Names::new(rules.clone(), Some(game.world().rules().clone()))));
        // A load or a reload discards the events that are still in the world.
        self.outbox.collect(game.world_mut());
        if let Err(error) = game.world_mut().reload(rules) {
            self.names.replace(former);
            return Err(error.into());
        }
        drop(game);
        self.outbox.push(Notice::RulesChanged);
        self.retry_failed();
        Ok(())
    }

    /// Follows the game to a world that is new, or whose rules are.
    pub fn adopt_world(&self, game: &mut Game) {
        let former = self.names().rules.clone();
        self.names.replace(Rc::new(Names::new(game.world().rules().clone(), Some(former))));
        for name in self.calculations.borrow().keys() {
            // The new rules need not have the calculation.
            game.world_mut().register(name, ScriptCalculation(name.clone())).ok();
        }
        game.world_mut().set_recorded_events(&self.recorded_events.borrow());
        self.outbox.push(Notice::RulesChanged);
    }

    fn step(&self, frame: Duration, is_paused: bool) {
        let is_held = is_paused || !self.singleton.bind().auto_advance;
        self.remove_freed_nodes();
        network::prepare_frame(self);
        if let Ok(mut game) = self.game() {
            self.links.despawn_orphans(game.world_mut());
            game.advance(frame, is_held);
        }
        network::finish_frame(self);
        self.deliver();
    }

    /// This comes after the signals, whose handlers' calls would otherwise replace the fault.
    #[inline]
    fn conclude<R: Default>(&self, place: &str, result: Result<R, Fault>) -> R {
        match result {
            Ok(value) => {
                self.last_fault.take();
                value
            }
            Err(fault) => {
                fault.report(place);
                self.last_fault.replace(Some(fault));
                R::default()
            }
        }
    }
}
