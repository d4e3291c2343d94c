//! From a request to a [`Command`]. The same names serve a method, a batch and a preview.

use statblock::*;
use statblock_values::{Names, Value};

use crate::arguments::{Arguments, quoted};
use crate::fault::Fault;
use crate::generated::{self, with_effect_options, with_options};

/// Takes the array of a method's name and its arguments. The commands here have another shape than their rows.
pub(crate) fn from_array(world: &World, array: Value) -> Result<Command, Fault> {
    let (arguments, names) = (&mut Arguments::new(array)?, Names::of(world));
    let method = arguments.take_method();
    Ok(match method.as_str() {
        "spawn" => match arguments.take::<Option<KitId>>("kit", names)? {
            Some(kit) => {
                Command::spawn_kit(arguments.options(|options| with_options(kit.with(), options, names))?)
            }
            None => Command::spawn(),
        },
        "emit" => {
            let (entity, event) = (arguments.next("entity")?, arguments.take("event", names)?);
            arguments.options(|options| {
                let (other, magnitude) = (options.get("other")?, options.get::<Option<f64>>("magnitude")?);
                Ok(Command::emit(entity, event, other, magnitude.unwrap_or(0.0)))
            })?
        }
        "applyBulk" => {
            let effect = arguments.take::<EffectId>("effect", names)?.with();
            let (effect, targets) = arguments.options(|options| {
                let effect = with_effect_options(effect, options, names)?;
                Ok((effect, options.take::<Option<Vec<Entity>>>("targets", names)?))
            })?;
            let effect = names.rules.compile_bulk(effect)?;
            match targets {
                Some(targets) => Command::apply_bulk_to(&effect, targets),
                None => Command::apply_bulk(&effect),
            }
        }
        "hold" if arguments.has_option("duration") => {
            return Err(Fault::misuse(
                "unknown option \"duration\"; a held effect lasts until it is released".into(),
            ));
        }
        _ => generated::command(names, &method, arguments)?
            .ok_or_else(|| Fault::misuse(format!("unknown command {}", quoted(&method))))?,
    })
}
