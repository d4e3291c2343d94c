//! The rules as the manual states them, as plainly as they can be run. Nothing here uses the library.
//!
//! A transaction copies the whole world, settling looks at everything until nothing moves, events are the
//! difference between two complete sheets, and time counts every timer down.

mod abilities;
mod actions;
mod commands;
mod death;
mod effects;
pub mod formula;
mod funnel;
mod holds;
mod hooks;
mod modifiers;
mod ownership;
mod parts;
mod pools;
mod reactions;
mod readout;
pub mod rules;
mod scope;
mod settle;
mod sheet;
mod stacking;
pub mod state;
mod time;
mod transaction;
pub mod tree;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub use self::commands::{Custom, Given, Hit, Order};
use self::reactions::Responder;
use self::rules::Rules;
use self::scope::Context;
use self::sheet::Sheet;
use self::state::{Serial, Sheets, State};
use self::transaction::Pending;
use self::tree::Name;
use crate::fact::{Fact, Value};

/// A refusal is the name of its kind.
pub type Outcome<T = ()> = Result<T, Name>;

/// The library cuts such rules off, at limits that the model does not have.
pub const RUNAWAY: Name = "rules that run away";

pub struct Model<'r> {
    pub rules: &'r Rules,
    pub state: State<'r>,
    pub events: Vec<Fact<'static>>,
    /// What a host keeps for its projectiles.
    pub activations: Vec<Context<'r>>,
    /// The mechanics that have come up.
    pub seen: RefCell<Vec<Name>>,
    /// Set when a step's result is one that the rules leave open, with the reason.
    pub open: Cell<Option<Name>>,

    /// A cross-affect has begun while a new kit's pools had yet to settle. What it read may show much later.
    pub has_read_a_guess: bool,
    pub dice: Cell<u64>,
    /// What formulas read: every entity as the last transaction or the last step of settling left it.
    before: Sheets,
    despawned: Sheets,
    nobody: Rc<Sheet>,
    pending: Pending<'r>,
    /// Whether a trigger has caused what is running.
    triggered: bool,
    /// The triggers and hooks that have led to what is running.
    lineage: Vec<Responder>,
    depth: usize,
}

impl<'r> Model<'r> {
    pub fn new(rules: &'r Rules, seed: u64) -> Self {
        let mut model = Self {
            rules,
            state: State::default(),
            events: Vec::new(),
            activations: Vec::new(),
            seen: RefCell::default(),
            open: Cell::default(),

            has_read_a_guess: false,
            dice: Cell::new(seed),
            before: Sheets::new(),
            despawned: Sheets::new(),
            nobody: Rc::default(),
            pending: Pending::default(),
            triggered: false,
            lineage: Vec::new(),
            depth: 0,
        };
        model.nobody = Rc::new(model.sheet_of_nobody());
        model
    }

    fn saw(&self, mechanic: Name) {
        self.seen.borrow_mut().push(mechanic);
    }

    fn run_away(&self) {
        self.open.set(Some(RUNAWAY));
    }

    fn is_running_away(&self) -> bool {
        self.open.get() == Some(RUNAWAY)
    }

    fn leave_open(&self, is_open: bool, reason: Name) {
        self.open.set(self.open.get().or(is_open.then_some(reason)));
    }

    fn saw_if(&self, happened: bool, mechanic: Name) {
        if happened {
            self.saw(mechanic);
        }
    }

    fn raise(&mut self, kind: Name, entity: Serial, values: Vec<Value<'static>>) {
        self.events.push(Fact { time: self.state.now, kind, entity, values });
    }

    fn sheet(&self, id: Serial) -> Sheet {
        Sheet::of(self.rules, self.state.body(id), self.state.now)
    }

    fn sheets(&self) -> Sheets {
        self.state.bodies.iter().map(|body| (body.id, Rc::new(self.sheet(body.id)))).collect()
    }
}
