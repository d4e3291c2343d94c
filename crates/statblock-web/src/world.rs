//! The methods of a world.

use statblock::*;
use statblock_values::{Describe, Key, Names, Value, object};

use crate::arguments::{Arguments, Options, each, one_of};
use crate::fault::Fault;
use crate::{calculation, commands, generated, rules};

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
        Ok(match method {
            "run" => {
                let command = commands::from_array(world, Value::List(arguments.next("command")?))?;
                world.run(&command)?.describe(Names::of(world))
            }
            "advance" => world.advance(arguments.next("seconds")?).into(),
            "drainEvents" => {
                self.name_events(None);
                Value::List(std::mem::take(&mut self.named_events))
            }
            "batch" => {
                let outcomes = world.batch(&batch(world, arguments)?)?;
                list(world, &outcomes)
            }
            "preview" => {
                let seen =
                    world.preview(&commands::from_array(world, Value::List(arguments.next("command")?))?);
                let result = seen.result().clone().map_err(Fault::from);
                preview(world, &seen, result.map(|outcome| outcome.describe(Names::of(world))))
            }
            "previewBatch" => {
                let seen = world.preview_batch(&batch(world, arguments)?);
                let result = seen.result().clone().map_err(Fault::from);
                preview(world, &seen, result.map(|outcomes| list(world, &outcomes)))
            }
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
                describe_changes(&changes)
            }
            "export" => world.export(arguments.entity()?)?.into(),
            "saveCustomHold" => world.save_custom_hold(&arguments.take("hold", Names::of(world))?)?.into(),
            "loadCustomHold" => {
                let (hold, changes) = world.load_custom_hold(&arguments.next::<Vec<u8>>("save")?)?;
                object! { "hold": hold.describe(Names::of(world)), "changes": describe_changes(&changes) }
            }
            "import" => {
                let (entity, changes) = world.import_compact(&compact_save(arguments)?)?;
                object! { "entity": entity, "changes": describe_changes(&changes) }
            }
            "exportGroup" => {
                world.export_group(each::<Entity>("entities", arguments.next("entities")?)?)?.into()
            }
            "importGroup" => {
                let group = world.import_group(&arguments.next::<Vec<u8>>("save")?)?;
                let pair = |&(old, new): &(u64, Entity)| {
                    Value::List(vec![Entity::from_bits(old).into(), new.into()])
                };
                object! { "handles": Value::list(group.handles.iter().map(pair)), "changes": describe_changes(&group.changes) }
            }
            "startRecording" => {
                let every_step =
                    arguments.options(|options| options.get::<Option<bool>>("everyStep"))? == Some(true);
                world.start_recording(if every_step { Checks::EveryStep } else { Checks::AtEnd });
                Value::Null
            }
            "stopRecording" => world.stop_recording().map(|recording| recording.to_bytes()).into(),
            _ => match generated::read(world, method, arguments)? {
                Some(answer) => answer,
                None => generated::change(world, method, arguments)?
                    .ok_or_else(|| Fault::misuse(format!("a world has no method `{method}`")))?,
            },
        })
    }

    pub(crate) fn quick_read(&self, read: u32, entity: Entity, id: f64) -> Option<Value> {
        calculation::name_with(self.world.rules());
        generated::quick_read(&self.world, read, entity, id)
    }

    pub(crate) fn reload(&mut self, rules: Rules) -> Result<Value, Fault> {
        let old = self.world.rules().clone();
        self.name_events(None);
        calculation::name_with(&rules);
        let changes = self.world.reload(rules)?;
        self.name_events(Some(&old));
        Ok(describe_changes(&changes))
    }

    pub(crate) fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        self.world.restore(snapshot).map(|()| self.named_events.clear())
    }

    /// Only the old rules can name the events that end what a reload dropped.
    fn name_events(&mut self, old: Option<&Rules>) {
        let current = self.world.rules().clone();
        self.named_events.extend(self.world.drain_events().map(|event| {
            let names = |rules: &Rules| event.named(rules).subject().is_some();
            event.describe(Names::of_rules(
                old.filter(|old| names(old) && !names(&current)).unwrap_or(&current),
            ))
        }));
    }
}

fn list(world: &World, items: &[impl Describe]) -> Value {
    Value::list(items.iter().map(|item| item.describe(Names::of(world))))
}

fn describe_changes(changes: &Changes) -> Value {
    Value::list(changes.iter().map(|it| object! { "section": it.section, "old": it.old, "new": it.new }))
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
        "events": list(world, seen.events()),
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
