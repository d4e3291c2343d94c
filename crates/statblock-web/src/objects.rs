//! The rules, worlds and snapshots that JavaScript holds, by number.

use statblock::{Rules, Snapshot, World};
use statblock_values::{Value, object};

use crate::arguments::Arguments;
use crate::fault::Fault;
use crate::rules;
use crate::world::HostedWorld;

#[derive(Default)]
pub(crate) struct Objects {
    rules: HandleTable<Rules>,
    worlds: HandleTable<Box<HostedWorld>>,
    snapshots: HandleTable<Box<Snapshot>>,
}

impl Objects {
    pub(crate) fn world(&self, id: u32) -> Option<&HostedWorld> {
        self.worlds.slots.get(id as usize)?.as_deref()
    }

    /// Serves the methods that make, free or combine objects, and passes the rest on.
    pub(crate) fn call(&mut self, arguments: &mut Arguments) -> Result<Value, Fault> {
        let method = arguments.take_method();
        Ok(match method.as_str() {
            "packs" => Value::list(Rules::packs()),
            "check" => {
                let (rules, diagnostics) = rules::check(arguments.next("layers")?)?;
                object! { "id": rules.map(|rules| self.rules.add(rules)), "diagnostics": diagnostics }
            }
            "newWorld" => {
                let rules = self.rules.get(arguments)?.clone();
                let seed = arguments.options(|options| options.get::<Option<u64>>("seed"))?;
                self.worlds.add(Box::new(World::with_seed(rules, seed.unwrap_or(0)).into()))
            }
            "clone" => {
                let copy = self.worlds.get(arguments)?.clone();
                self.worlds.add(copy)
            }
            "reload" => self.worlds.get(arguments)?.reload(self.rules.get(arguments)?.clone())?,
            "snapshot" => self.snapshots.add(Box::new(self.worlds.get(arguments)?.world.snapshot())),
            "snapshotInto" => {
                self.worlds.get(arguments)?.world.snapshot_into(self.snapshots.get(arguments)?);
                Value::Null
            }
            "saveSnapshot" => self.snapshots.get(arguments)?.save().into(),
            "restore" => self.worlds.get(arguments)?.restore(self.snapshots.get(arguments)?)?.into(),
            "freeRules" => self.rules.free(arguments)?,
            "freeWorld" => self.worlds.free(arguments)?,
            "freeSnapshot" => self.snapshots.free(arguments)?,
            _ => match method.strip_prefix("rules.") {
                Some(method) => rules::call(self.rules.get(arguments)?, method, arguments)?,
                None => self.worlds.get(arguments)?.call(&method, arguments)?,
            },
        })
    }
}

/// Objects by id. A freed id is reused, which is safe because JavaScript forgets the id when it frees the object.
struct HandleTable<T> {
    slots: Vec<Option<T>>,
    free_slots: Vec<usize>,
}

impl<T> Default for HandleTable<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), free_slots: Vec::new() }
    }
}

impl<T> HandleTable<T> {
    fn add(&mut self, object: T) -> Value {
        let id = self.free_slots.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() - 1
        });
        self.slots[id] = Some(object);
        id.into()
    }

    fn get(&mut self, arguments: &mut Arguments) -> Result<&mut T, Fault> {
        self.slots.get_mut(arguments.next::<u32>("id")? as usize).and_then(Option::as_mut).ok_or_else(freed)
    }

    fn free(&mut self, arguments: &mut Arguments) -> Result<Value, Fault> {
        let id = arguments.next::<u32>("id")? as usize;
        self.slots.get_mut(id).and_then(Option::take).ok_or_else(freed)?;
        self.free_slots.push(id);
        Ok(Value::Null)
    }
}

fn freed() -> Fault {
    Fault::misuse("it has been freed".into())
}
