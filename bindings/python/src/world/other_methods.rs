//! The methods of a world that the API table lacks.

use pyo3::types::PyByteArray;
use statblock::{AttributeId, Bindings, Checks, CustomHold, Entity, EventKind, Reading, VitalId, World};
use statblock_values::Names;

use crate::arguments::{Arguments, no_such_row, one_of};
use crate::fault::Result;
use crate::to_python::{self, Object, ToPython, changes, tuple};

/// Reads one number of a pool.
type PoolPart = fn(Reading) -> f64;

pub(super) fn call<'py>(
    world: &mut World,
    name: &str,
    arguments: &mut Arguments<'_, 'py>,
) -> Result<Object<'py>> {
    let (py, names) = (arguments.py(), Names::of(world));
    let none = py.None().into_bound(py);
    match name {
        "values" => {
            let attribute: AttributeId = arguments.take("attribute", names)?;
            column(world, arguments, |entity| world.value(entity, attribute))
        }
        "pools" => {
            let vital: VitalId = arguments.take("vital", names)?;
            let parts: [(PoolPart, &str); 3] =
                [(|it| it.value, "value"), (|it| it.max, "max"), (|it| it.fraction(), "fraction")];
            let part = one_of("part", &arguments.take::<String>("part", names)?, &parts)?;
            column(world, arguments, |entity| {
                Ok(if world.has_vital(entity, vital)? { part(world.vital(entity, vital)?) } else { f64::NAN })
            })
        }
        "evaluate" => {
            let formula: String = arguments.take("formula", names)?;
            let entities = NamedEntities(arguments.take("entities", names)?);
            world.evaluate(&formula, &entities)?.value.to_python(py, names)
        }
        "reseed" => {
            world.reseed(arguments.take("seed", names)?);
            Ok(none)
        }
        "set_recorded_events" => {
            let all: Vec<_> = EventKind::ALL.iter().map(|&kind| (kind, kind.name())).collect();
            let given: Vec<String> = arguments.take("kinds", names)?;
            let kinds = given.iter().map(|name| one_of("kind of event", name, &all));
            world.set_recorded_events(&kinds.collect::<Result<Vec<_>>>()?);
            Ok(none)
        }
        "set_event_limit" => {
            world.set_event_limit(arguments.take("limit", names)?);
            Ok(none)
        }
        "state_hash" => py.detach(|| world.state_hash()).to_python(py, names),
        "save" => to_python::bytes(py, &py.detach(|| world.save())),
        "save_json" => py.detach(|| world.save_json()).to_python(py, names),
        "load" => {
            let save: Vec<u8> = arguments.take("save", names)?;
            changes(py, &py.detach(|| world.load(&save))?)
        }
        "export" => to_python::bytes(py, &world.export(arguments.take("entity", names)?)?),
        "import" => {
            let (entity, changed) = world.import(&arguments.take::<Vec<u8>>("save", names)?)?;
            tuple(py, vec![entity.to_python(py, Names::of(world))?, changes(py, &changed)?])
        }
        "save_custom_hold" => {
            to_python::bytes(py, &world.save_custom_hold(&arguments.take::<CustomHold>("hold", names)?)?)
        }
        "load_custom_hold" => {
            let (hold, changed) = world.load_custom_hold(&arguments.take::<Vec<u8>>("save", names)?)?;
            tuple(py, vec![hold.to_python(py, names)?, changes(py, &changed)?])
        }
        "start_recording" => {
            let checks = if arguments.take("every_step", names)? { Checks::EveryStep } else { Checks::AtEnd };
            world.start_recording(checks);
            Ok(none)
        }
        "stop_recording" => match world.stop_recording() {
            Some(recording) => to_python::bytes(py, &recording.to_bytes()),
            None => Ok(none),
        },
        _ => Err(no_such_row(name)),
    }
}

/// One number for each of the entities in the next argument, or else for all, as the memory of a NumPy array.
fn column<'py>(
    world: &World,
    arguments: &mut Arguments<'_, 'py>,
    read: impl Fn(Entity) -> std::result::Result<f64, statblock::Error> + Send,
) -> Result<Object<'py>> {
    let given: Option<Vec<Entity>> = arguments.take("entities", Names::of(world))?;
    let numbers = arguments.py().detach(move || {
        let entities = given.unwrap_or_else(|| world.entities().collect());
        let numbers = entities.into_iter().map(|entity| read(entity).map(f64::to_ne_bytes));
        numbers.collect::<std::result::Result<Vec<_>, _>>()
    })?;
    Ok(PyByteArray::new(arguments.py(), numbers.as_flattened()).into_any())
}

struct NamedEntities(Vec<(String, Entity)>);

impl Bindings for NamedEntities {
    fn entity(&self, name: &str) -> Option<Entity> {
        self.0.iter().find(|(known, _)| known == name).map(|&(_, entity)| entity)
    }

    fn names(&self) -> Vec<&str> {
        self.0.iter().map(|(name, _)| name.as_str()).collect()
    }
}
