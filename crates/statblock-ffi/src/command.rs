//! Commands
//!
//! One struct describes every change, so the same value can be run, batched or previewed. Leave what a kind does not
//! use at 0: anything else is refused as invalid.

use std::mem::take;

use statblock::{Aim, CustomHold, With};

use crate::cross;
use crate::error::{Fault, Result, Status, guard};
use crate::handles::*;
use crate::memory::{In, List, Out, Raw, Text};
use crate::run::Outcome;
use crate::table::{HandleKind, HandleTable};

/// The first of these fields that is not 0.
macro_rules! first_set {
    ($value:expr, $($field:ident)*) => {{
        let blank = Self::default();
        None$(.or(($value.$field != blank.$field).then_some(stringify!($field))))*
    }};
}

/// A point or a direction in the host's own space. Only native calculations read it.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct Vector {
    /// The first coordinate.
    x: f64,
    /// The second.
    y: f64,
    /// The third.
    z: f64,
}

/// What the host's collision test found. Only native calculations read it.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct HitData {
    /// Where it hit.
    position: Vector,
    /// The surface's normal there.
    normal: Vector,
    /// The host's own number for what was hit: a bone, a collider, a material.
    part: u64,
}

/// One part of a custom hold. The kind of its id tells what it is: a modifier of an attribute, a held effect, or
/// the grant of a tag or an ability.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct Part {
    size: u32,
    /// Flags for the fields that are given as 0.
    given: u32,
    /// The attribute, effect, tag or ability.
    id: Id,
    /// A modifier's number, or an effect's magnitude.
    value: f64,
    /// A modifier's operation.
    operation: Raw<Operation>,
    /// An effect's stacks.
    stacks: u32,
    /// Who an effect comes from.
    source: Entity,
    /// An effect's or ability's params.
    params: List<Param>,
    /// How many those are.
    param_count: usize,
}

include!("generated/commands.rs");

growable!(Part, Command);

/// Compiles an effect for the bulk commands, or says why it does not fit. `effect` is a command that would apply
/// it, without an entity. Free the result.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_rules_compile_bulk(
    rules: Rules,
    effect: In<Command>,
    bulk_effect: Out<BulkEffect>,
) -> Status {
    guard(|| {
        let (command, out) = (effect.read("effect")?, bulk_effect.open("bulk_effect")?);
        if command.entity != Entity::default() {
            return Err(Fault::invalid("a bulk effect takes no `entity`"));
        }
        let (_, effect) = command.arguments_of(CommandKind::Apply, Command::take_apply)?;
        out.set(BulkEffect(BULK_EFFECTS.insert(rules.get()?.compile_bulk(effect)?)?));
        Ok(())
    })
}

pub(crate) static BULK_EFFECTS: HandleTable<statblock::BulkEffect> = HandleTable::new(HandleKind::BulkEffect);

/// What a client can predict.
pub(crate) enum ClientCommand {
    Activate(Aim),
    Cancel(statblock::AbilityId),
    Stand(Option<statblock::SurfaceId>),
}

/// Whatever reads a field sets it to 0, so a field that is left was not for this kind.
impl Command {
    pub(crate) fn keeps_activation(&self) -> bool {
        self.on.get()
    }

    pub(crate) fn convert(mut self) -> Result<statblock::Command> {
        let kind = self.kind.get()?;
        let command = self.take_command(kind)?;
        self.is_spent(format_args!("the command {kind:?}")).map(|()| command)
    }

    /// For a call that takes only one kind of command.
    pub(crate) fn arguments_of<T>(
        mut self,
        kind: CommandKind,
        take: fn(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let given = self.kind.get()?;
        if given != kind {
            return Err(Fault::invalid(format_args!("the command must be {kind:?}, not {given:?}")));
        }
        let arguments = take(&mut self)?;
        self.is_spent(format_args!("the command {kind:?}")).map(|()| arguments)
    }

    pub(crate) fn client_command(mut self) -> Result<(statblock::Entity, ClientCommand)> {
        let (entity, kind) = (self.entity.get(), self.kind.get()?);
        let client_command = match kind {
            CommandKind::Activate if !self.keeps_activation() => {
                ClientCommand::Activate(self.take_activate()?.1)
            }
            CommandKind::Activate => {
                return Err(Fault::invalid("only the server gets a request's activation"));
            }
            CommandKind::Cancel => ClientCommand::Cancel(self.take_cancel()?.1),
            CommandKind::Stand => ClientCommand::Stand(Some(take(&mut self.id).try_into()?)),
            CommandKind::StepOff => ClientCommand::Stand(None),
            kind => {
                return Err(Fault::new(
                    Status::NotAuthority,
                    format_args!("a client cannot ask for {kind:?}"),
                ));
            }
        };
        self.entity = Entity::default();
        self.is_spent("a client's command").map(|()| (entity, client_command))
    }

    fn is_spent(&self, what: impl std::fmt::Display) -> Result {
        self.first_set()
            .map_or(Ok(()), |field| Err(Fault::invalid(format_args!("{what} takes no `{field}`"))))
    }

    fn custom_hold(&mut self) -> Result<CustomHold> {
        let kind = Option::from(take(&mut self.source_kind).get()?).unwrap_or(statblock::SourceKind::World);
        let mut hold = CustomHold::new(take(&mut self.label).read("label")?, kind);
        for (index, part) in self.parts.each(take(&mut self.part_count), "parts")?.enumerate() {
            hold = part.and_then(|part| part.add_to(hold)).map_err(|fault| fault.within("parts", index))?;
        }
        Ok(hold)
    }
}

impl Part {
    fn add_to(mut self, hold: CustomHold) -> Result<CustomHold> {
        let (id, value) = (self.id, take_given(&mut self.value, &mut self.given, Given::Magnitude));
        let hold = match id.kind() {
            IdKind::Attribute => {
                let operation = Option::from(take(&mut self.operation).get()?);
                let operation = operation.ok_or_else(|| Fault::invalid("a modifier needs an `operation`"))?;
                hold.modifier(id.try_into()?, operation, value.unwrap_or(0.0))
            }
            IdKind::Effect => {
                let effect =
                    value.into_iter().fold(statblock::EffectId::try_from(id)?.with(), With::magnitude);
                let effect = take(&mut self.source).optional().into_iter().fold(effect, With::source);
                let stacks = take_given(&mut self.stacks, &mut self.given, Given::Count);
                let effect = stacks.into_iter().fold(effect, With::stacks);
                hold.effect(
                    self.params()?.into_iter().fold(effect, |effect, (id, value)| effect.param(id, value)),
                )
            }
            IdKind::Tag | IdKind::Ability if value.is_some() => {
                return Err(Fault::invalid("a grant takes no `value`"));
            }
            IdKind::Tag => hold.tag(id.try_into()?),
            IdKind::Ability => hold.ability(id.try_into()?, &self.params()?),
            kind => return Err(Fault::invalid(format_args!("a hold has no part of the kind {kind:?}"))),
        };
        let left = first_set!(self, given operation stacks source param_count);
        left.map_or(Ok(hold), |field| Err(Fault::invalid(format_args!("this part takes no `{field}`"))))
    }

    fn params(&mut self) -> Result<cross::Items<(statblock::ParamId, f64)>> {
        cross::list(self.params, take(&mut self.param_count), "params")
    }
}

/// Takes a field and its flag.
fn take_given<T: Default + PartialEq>(field: &mut T, given: &mut u32, flag: Given) -> Option<T> {
    let is_flagged = *given & flag as u32 != 0;
    *given &= !(flag as u32);
    Some(take(field)).filter(|value| is_flagged || *value != T::default())
}

impl From<Vector> for [f64; 3] {
    fn from(Vector { x, y, z }: Vector) -> Self {
        [x, y, z]
    }
}

impl From<[f64; 3]> for Vector {
    fn from([x, y, z]: [f64; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<HitData> for statblock::HitData {
    fn from(hit: HitData) -> Self {
        Self::new(hit.position.into(), hit.normal.into(), hit.part)
    }
}

impl From<statblock::HitData> for HitData {
    fn from(hit: statblock::HitData) -> Self {
        Self { position: hit.position.into(), normal: hit.normal.into(), part: hit.part }
    }
}
