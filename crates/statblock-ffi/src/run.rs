//! Running commands

use crate::command::{Command, flatten};
use crate::error::{Fault, Result, Status, guard};
use crate::event::{Event, HitResult};
use crate::handles::*;
use crate::memory::{In, List, Out, OutList};
use crate::table::{HandleKind, HandleTable};

/// What a command gave back. Its kind says which field counts.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Outcome {
    size: u32,
    /// Whether there was anything to release, take or cancel.
    pub(crate) found: Bool,
    /// The new entity.
    pub(crate) entity: Entity,
    /// The instance that an effect made or landed on.
    pub(crate) instance: InstanceId,
    /// The hold that was taken.
    pub(crate) hold: HoldId,
    /// The periodic bulk effect that was started.
    pub(crate) bulk_run: BulkId,
    /// The activation, if the command asked for it. Free it.
    activation: Activation,
    /// How many effects a cleanse removed.
    pub(crate) count: u64,
    /// What a drain took.
    pub(crate) amount: f64,
    /// What became of damage or healing.
    pub(crate) hit: HitResult,
}

growable!(Outcome);

/// Runs a command as one transaction, and then whatever that sets off. `outcome` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_run(world: World, command: In<Command>, outcome: Out<Outcome>) -> Status {
    guard(|| {
        let (command, out) = (command.read("command")?, outcome.optional("outcome")?);
        let only = command.convert()?;
        let outcome = world.change(|parts| Ok(parts.world.run(&only)?))?;
        out.set(Outcome::new(outcome, out.is_wanted() && command.keeps_activation())?);
        Ok(())
    })
}

/// Runs commands as one transaction: all read the state from before it, and if one is refused, nothing changes.
/// Spawning, despawning, ticks, time scales, the cross-affect switch and the bulk commands cannot be batched.
/// `outcomes` is null, or has room for `count`.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_batch(
    world: World,
    commands: List<Command>,
    count: usize,
    outcomes: OutList<Outcome>,
) -> Status {
    guard(|| {
        let (out, converted) = (outcomes.optional(count, "outcomes")?, convert_all(commands, count)?);
        let outcomes = world.change(|parts| Ok(parts.world.batch(&converted)?))?;
        for (index, (outcome, command)) in
            outcomes.into_iter().zip(commands.each(count, "commands")?).enumerate()
        {
            out.put(index, Outcome::new(outcome, out.is_wanted() && command?.keeps_activation())?);
        }
        Ok(())
    })
}

/// Tells what one command, or several as a batch, would do, without doing it or using a random number.
///
/// It returns the status that they would have. Even if that is a refusal, it writes the `events` that they would
/// raise, and how many `chances` and rolls they met; for each it took the middle or the likelier side. `outcomes` is
/// null or has room for `command_count`, and gets no activation. `chances` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_preview(
    world: World,
    commands: List<Command>,
    command_count: usize,
    outcomes: OutList<Outcome>,
    chances: Out<usize>,
    events: OutList<Event>,
    capacity: usize,
    count: Out<usize>,
) -> Status {
    guard(|| {
        let (out, chances) = (outcomes.optional(command_count, "outcomes")?, chances.optional("chances")?);
        let converted = convert_all(commands, command_count)?;
        let report = |raised: &[statblock::Event], met: usize| {
            chances.set(met);
            events.write("events", capacity, count, raised)
        };
        let outcomes = if let [only] = &converted[..] {
            let preview = world.read(|world| Ok(world.preview(only)))?;
            report(preview.events(), preview.chances().len())?;
            vec![preview.result().clone()?]
        } else {
            let preview = world.read(|world| Ok(world.preview_batch(&converted)))?;
            report(preview.events(), preview.chances().len())?;
            preview.result().clone()?
        };
        for (index, outcome) in outcomes.into_iter().enumerate() {
            out.put(index, Outcome::new(outcome, false)?);
        }
        Ok(())
    })
}

/// Who activated which ability. Either result may be null.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_activation_info(
    activation: Activation,
    user: Out<Entity>,
    ability: Out<AbilityId>,
) -> Status {
    guard(|| {
        let (user, ability) = (user.optional("user")?, ability.optional("ability")?);
        ACTIVATIONS.read(activation.0, |activation| {
            user.set(activation.user());
            ability.set(activation.ability());
            Ok(())
        })
    })
}

pub(crate) static ACTIVATIONS: HandleTable<statblock::Activation> = HandleTable::new(HandleKind::Activation);

fn convert_all(commands: List<Command>, count: usize) -> Result<Vec<statblock::Command>> {
    let convert = |(index, command): (usize, Result<Command>)| {
        command.and_then(Command::convert).map_err(|fault: Fault| fault.within("commands", index))
    };
    commands.each(count, "commands")?.enumerate().map(convert).collect()
}

impl Outcome {
    pub(crate) fn new(outcome: statblock::Outcome, keeps_activation: bool) -> Result<Self> {
        let mut flat = flatten(&outcome);
        if let statblock::Outcome::Activated(activation) = outcome
            && keeps_activation
        {
            flat.activation = Activation(ACTIVATIONS.insert(activation)?);
        }
        Ok(flat)
    }
}
