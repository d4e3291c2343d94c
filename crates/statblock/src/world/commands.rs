//! Running commands, and the method of [`World`] for each row of the command table.

use super::World;
use crate::api::table::types::*;
use crate::api::table::{command_table, parameter, resolved};

impl World {
    /// As [`World::try_spawn`], for a world that is known to take an entity. Only a full world or a client's world
    /// refuses, and the handle is then stale from the start.
    pub fn spawn(&mut self) -> Entity {
        self.try_spawn().unwrap_or(Entity::from_bits(0))
    }

    /// Runs one command as one transaction, and then whatever that sets off.
    pub fn run(&mut self, command: &Command) -> Result<Outcome, Error> {
        self.host.check_authority()?;
        let result = self.engine().run(&command.0);
        if let Err(error) = &result
            && self.keeps_refusals()
        {
            self.engine().note_refused_command(command.name(), &command.0, error);
        }
        self.record_command(command, &result);
        result
    }

    /// Runs several commands as one transaction: all read the state from before it, and if one is refused,
    /// nothing changes. Spawning, despawning, ticks, time scales, the cross-affect switch and
    /// the bulk commands cannot be batched.
    pub fn batch(&mut self, commands: &[Command]) -> Result<Vec<Outcome>, BatchError> {
        self.host.check_authority().map_err(|error| BatchError { index: None, error })?;
        let result = self.engine().run_batch(commands);
        if let Err(BatchError { index: Some(index), error }) = &result
            && self.keeps_refusals()
        {
            let command = &commands[*index];
            self.engine().note_refused_command(command.name(), &command.0, error);
        }
        self.record_batch(commands, result.as_ref().err().map(BatchError::error));
        result
    }

    /// Runs the commands that wait in a queue, each as its own transaction, and says how many there were.
    pub fn run_queue(&mut self, queue: &CommandQueue) -> usize {
        queue.run(|command| self.run(command))
    }
}

/// The most frequent commands, run without building a [`Command`]. Only a recording and a history need one.
impl World {
    fn run_apply(&mut self, entity: Entity, effect: &With<EffectId>) -> Result<Option<InstanceId>, Error> {
        self.engine().run_apply(entity, effect)
    }

    fn run_damage(&mut self, entity: Entity, hit: &Hit) -> Result<HitResult, Error> {
        self.engine().run_hit(entity, hit, false)
    }

    fn run_heal(&mut self, entity: Entity, hit: &Hit) -> Result<HitResult, Error> {
        self.engine().run_hit(entity, hit, true)
    }

    fn run_activate(&mut self, user: Entity, aim: &Aim) -> Result<Activation, Error> {
        self.engine().run_activate(user, aim)
    }
}

macro_rules! methods {
    ($(
        $(#[doc = $doc:literal])+
        #[command($number:literal, $variant:ident $(-> $outcome:ident)? $(, $flag:ident)* $(; $($route:tt)*)?)]
        fn $name:ident($($(#[$mark:ident $($default:tt)?])? $argument:ident: $type:ty),* $(,)?) $(-> $result:ty)?;
    )*) => {
        impl World {$(
            methods! { @method [$($($route)*)?] $name [$($doc)+] [$($argument [$($mark)?] $type),*] [$($outcome $result)?] }
        )*}
    };
    (@method [method = $method:ident] $($row:tt)*) => { methods! { @write #[inline] $method [] $($row)* } };
    (@method [] $name:ident $($row:tt)*) => { methods! { @write #[inline] $name [] $name $($row)* } };
    // Inlined, a direct command reads its options where the game built them, without a copy.
    (@method [direct = $direct:ident] $name:ident $($row:tt)*) => {
        methods! { @write #[cfg_attr(not(target_family = "wasm"), inline(always))] $name [$direct] $name $($row)* }
    };
    (
        @write #[$inline:meta] $method:ident $direct:tt $name:ident [$($doc:literal)+]
        [$($argument:ident [$($mark:ident)?] $type:ty),*] [$($outcome:ident $result:ty)?]
    ) => {
        $(#[doc = $doc])+
        #[$inline]
        #[allow(clippy::redundant_locals, reason = "only some arguments can be names")]
        pub fn $method(
            &mut self,
            $($argument: parameter!(World $($mark)? $type)),*
        ) -> Result<methods!(@type $($result)?), Error> {
            $($(let $argument = resolved!(World $mark $argument &self.rules);)?)*
            methods!(@direct self $direct [$($argument),*]);
            let outcome = self.run(&Command::$name($($argument),*))?;
            methods!(@unwrap outcome $($outcome)?)
        }
    };
    (@direct $world:ident [] $arguments:tt) => {};
    (@direct $world:ident [$direct:ident] [$entity:ident, $argument:ident]) => {
        if !$world.is_recording() && !$world.keeps_refusals() && !$world.host.is_replica() {
            #[allow(clippy::useless_conversion, reason = "an argument that can be a name is converted already")]
            return $world.$direct($entity, &$argument.into());
        }
    };
    (@type) => { () };
    (@type $result:ty) => { $result };
    (@unwrap $value:ident) => {{
        debug_assert_eq!($value, Outcome::Done);
        Ok(())
    }};
    (@unwrap $value:ident $outcome:ident) => {
        match $value {
            Outcome::$outcome(result) => Ok(result),
            _ => unreachable!("each command has one kind of outcome"),
        }
    };
}

command_table!(methods);
