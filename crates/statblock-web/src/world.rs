//! The methods of a world.

use statblock::{Bindings, Checks, Command, Entity, Error, EventKind, Preview, Rules, Snapshot, World};

use crate::arguments::{Arguments, Options, each, one_of};
use crate::fault::Fault;
use crate::value::{Key, Value, object};
use crate::{calculation, commands, describe, reads, rules};

#[derive(Clone)]
pub(crate) struct HostedWorld {
    pub world: World,
    /// Undrained events that a reload converted early, while the rules that name their ids still existed.
    /// Each drain takes the whole buffer, so a burst of events leaves no memory here.
    named_events: Vec<Value>,
}

impl From<World> for HostedWorld {
    fn from(world: World) -> Self {
        Self { world, named_events: Vec::new() }
    }
}

impl HostedWorld {
    pub(crate) fn call(&mut self, method: &str, arguments: &mut Arguments) -> Result<Value, Fault> {
        let world = &mut self.world;
        calculation::name_with(world.rules());
        if let Some(method) = method.strip_prefix("entity.") {
            return reads::read(world, method, arguments);
        }
        Ok(match method {
            "run" => {
                let command = commands::from_array(world, Value::List(arguments.next("command")?))?;
                let outcome = world.run(&command)?;
                describe::outcome(world, outcome)?
            }
            "advance" => world.advance(arguments.next("seconds")?).into(),
            "drainEvents" => {
                self.name_events(None);
                Value::List(std::mem::take(&mut self.named_events))
            }
            "now" => world.now().into(),
            "batch" => {
                let outcomes = world.batch(&batch(world, arguments)?)?;
                describe::outcomes(world, outcomes)?
            }
            "preview" => {
                let seen =
                    world.preview(&commands::from_array(world, Value::List(arguments.next("command")?))?);
                let result = seen.result().clone().map_err(Fault::from);
                preview(world, &seen, result.and_then(|outcome| describe::outcome(world, outcome)))
            }
            "previewBatch" => {
                let seen = world.preview_batch(&batch(world, arguments)?);
                let result = seen.result().clone().map_err(Fault::from);
                preview(world, &seen, result.and_then(|outcomes| describe::outcomes(world, outcomes)))
            }
            "entities" => Value::list(world.entities()),
            "entityCount" => world.entity_count().into(),
            "evaluate" => evaluate(world, arguments)?,
            "reseed" => {
                world.reseed(arguments.next("seed")?);
                Value::Null
            }
            "register" => {
                let name = arguments.text("name")?;
                world.register(&name, calculation::JsCalculation(name.clone()))?.into()
            }
            "setRecordedEvents" => {
                let names = each::<String>("kinds", arguments.next("kinds")?)?;
                let kinds = names.iter().map(|name| one_of("event", name, EventKind::ALL, EventKind::name));
                world.set_recorded_events(&kinds.collect::<Result<Vec<_>, _>>()?);
                Value::Null
            }
            "setEventLimit" => {
                world.set_event_limit(arguments.next::<u32>("limit")? as usize);
                Value::Null
            }
            "save" => world.save().into(),
            "stateHash" => rules::hash(world.state_hash()),
            "load" => {
                let changes = world.load_compact(&compact_save(arguments)?)?;
                self.named_events.clear();
                describe::changes(&changes)
            }
            "import" => {
                let (entity, changes) = world.import_compact(&compact_save(arguments)?)?;
                object! { "entity": entity, "changes": describe::changes(&changes) }
            }
            "startRecording" => {
                let every_step =
                    arguments.options(|options| options.get::<Option<bool>>("everyStep"))? == Some(true);
                world.start_recording(if every_step { Checks::EveryStep } else { Checks::AtEnd });
                Value::Null
            }
            "stopRecording" => world.stop_recording().map(|recording| recording.to_bytes()).into(),
            _ => return Err(Fault::misuse(format!("a world has no method `{method}`"))),
        })
    }

    pub(crate) fn reload(&mut self, rules: Rules) -> Result<Value, Fault> {
        let old = self.world.rules().clone();
        self.name_events(None);
        calculation::name_with(&rules);
        let changes = self.world.reload(rules)?;
        self.name_events(Some(&old));
        Ok(describe::changes(&changes))
    }

    pub(crate) fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        self.world.restore(snapshot).map(|()| self.named_events.clear())
    }

    /// Only the old rules can name the events that end what a reload dropped.
    fn name_events(&mut self, old: Option<&Rules>) {
        let current = self.world.rules().clone();
        self.named_events.extend(self.world.drain_events().map(|event| {
            let names = |rules: &Rules| event.named(rules).subject().is_some();
            describe::event(&event, old.filter(|old| names(old) && !names(&current)).unwrap_or(&current))
        }));
    }
}

/// JSON saves are refused, which keeps their reader out of the download.
fn compact_save(arguments: &mut Arguments) -> Result<Vec<u8>, Fault> {
    let save: Vec<u8> = arguments.next("save")?;
    if save.trim_ascii_start().starts_with(b"{") {
        return Err(Fault::save(
            "wrong_format",
            "this save is JSON; only the compact format opens here".into(),
        ));
    }
    Ok(save)
}

fn batch(world: &World, arguments: &mut Arguments) -> Result<Vec<Command>, Fault> {
    let arrays = arguments.next::<Vec<Value>>("commands")?;
    arrays.into_iter().map(|array| commands::from_array(world, array)).collect()
}

fn preview<R>(world: &World, seen: &Preview<R>, result: Result<Value, Fault>) -> Value {
    object! {
        "ok": result.is_ok(),
        "result": result.unwrap_or_else(Value::from),
        "events": Value::list(seen.events().iter().map(|event| describe::event(event, world.rules()))),
        "chances": Value::list(seen.chances().iter().map(ToString::to_string)),
    }
}

fn evaluate(world: &World, arguments: &mut Arguments) -> Result<Value, Fault> {
    let (formula, entities) = (arguments.text("formula")?, arguments.next::<Options>("entities")?);
    match world.evaluate(&formula, &NamedEntities(entities.into_table()?)) {
        Ok(evaluation) => Ok(evaluation.value.into()),
        Err(error) => Err(Fault::refusal(if error.stale { "stale" } else { "invalid" }, error.to_string())),
    }
}

struct NamedEntities(Vec<(Key, Entity)>);

impl Bindings for NamedEntities {
    fn entity(&self, name: &str) -> Option<Entity> {
        self.0.iter().find(|(known, _)| known == name).map(|&(_, entity)| entity)
    }

    fn names(&self) -> Vec<&str> {
        self.0.iter().map(|(name, _)| &**name).collect()
    }
}
