//! Commands
//!
//! One struct describes every change, so the same value can be run, batched or previewed. Leave what a kind does not
//! use at 0: anything else is refused as invalid.

use std::mem::take;

use statblock::{Aim, CustomHold, Hit, With};

use crate::error::{Fault, Result, Status, guard};
use crate::handles::*;
use crate::memory::{In, List, Out, Raw, Text};
use crate::run::ACTIVATIONS;
use crate::table::{HandleKind, HandleTable};

enums! {
    /// What a command does. Each acts on `entity` unless it says otherwise. "With values" stands for `source`,
    /// `magnitude`, `params`, `origin` and `hit_data`.
    pub enum CommandKind {
        /// Not a command.
        None = 0,
        /// Makes an entity, bare or with the kit `id` with values. Gives `entity`, and takes none.
        Spawn = 1,
        /// Ends everything on the entity, and frees it.
        Despawn = 2,
        /// Swaps its kit for `id`, with values. Gives `hold`.
        SetKit = 3,
        /// Applies the effect `id` with values, `duration`, `count` stacks and `source_kind`. Gives
        /// `instance`, unless it is instant.
        Apply = 4,
        /// Ends the instance `handle`. Takes no entity.
        Remove = 5,
        /// Removes the effects under the tag `id`, or only the latest `count`. Gives `count`.
        Cleanse = 6,
        /// Holds the effect `id` until it is released; takes what applying does. Gives `hold`.
        Hold = 7,
        /// Takes a hold made of `parts`, with a `label`, a `source_kind` and values. Gives `hold`.
        HoldCustom = 8,
        /// Releases the hold `handle`. Takes no entity.
        Release = 9,
        /// Equips the item `id`, with values. Gives `hold`.
        Equip = 10,
        /// Releases the newest hold of the item `id`. Gives `found`.
        Unequip = 11,
        /// Enters the area `id`, with values. Gives `hold`.
        Enter = 12,
        /// Releases the newest hold of the area `id`. Gives `found`.
        Leave = 13,
        /// Stands on the surface `id`, with values; the same one again does nothing. Gives `hold`.
        Stand = 14,
        /// Stands on no surface. Gives `found`.
        StepOff = 15,
        /// Adds one count of the loose tag `id`.
        Tag = 16,
        /// Takes one count of the loose tag `id`. Gives `found`.
        Untag = 17,
        /// Raises the gameplay event `id`, a tag, with `source` as the other party and a `magnitude`.
        Emit = 18,
        /// Adds `amount` to the vital `id`. A spend must be paid in full.
        Modify = 19,
        /// Takes up to `amount` from the vital `id`. Gives `amount`.
        Drain = 20,
        /// Sets the vital `id` to `amount`.
        Set = 21,
        /// Sets the vital `id` to its maximum.
        Fill = 22,
        /// Deals `amount` of the damage type `id`, or of none, with `source`, `tags`, `params`, `origin` and
        /// `hit_data`. Gives `hit`.
        Damage = 23,
        /// Heals by `amount`; takes what damage does, but for a type. Gives `hit`.
        Heal = 24,
        /// Kills, with `source` as the killer.
        Kill = 25,
        /// Revives at the fraction `amount` of its health.
        Revive = 26,
        /// Uses the ability `id` on `target` and `targets`, or else on itself, with `origin` and `hit_data`.
        /// Gives `activation` if `on`.
        Activate = 27,
        /// Cancels the running ability `id`. Gives `found`.
        Cancel = 28,
        /// Runs on the entity the `on_hit` actions of the activation `handle`, with `origin` and `hit_data`.
        ReportHit = 29,
        /// Moves the named clock `id` on by a tick.
        Tick = 30,
        /// Runs its own time at `amount` times the world's.
        SetTimeScale = 31,
        /// Switches every cross-affect `on` or off. Takes no entity.
        SetCrossAffects = 32,
        /// Opts it in to bulk effects if `on`, or else out.
        SetBulk = 33,
        /// Applies the bulk effect `handle` to all that have opted in. Takes no entity. Gives `bulk_run` if
        /// it is periodic.
        ApplyBulk = 34,
        /// The same, to `targets`.
        ApplyBulkTo = 35,
        /// Stops the bulk run `handle`. Takes no entity.
        StopBulk = 36,
    }

    /// An optional field counts as given if it is not 0. To give a 0, add its flag to `given`.
    pub enum Given {
        /// No flag.
        None = 0,
        /// `magnitude`, or a part's `value`.
        Magnitude = 1,
        /// `duration`.
        Duration = 2,
        /// `count`, or a part's `stacks`.
        Count = 4,
        /// `origin`.
        Origin = 8,
        /// `hit_data`.
        HitData = 16,
    }
}

mirrored_enums! {
    /// What an effect came from.
    pub enum SourceKind {
        /// The host, a kit, a vital, a cross-affect or the innate list.
        World = 1,
        /// An ability.
        Ability = 2,
        /// An area.
        Area = 3,
        /// A surface.
        Surface = 4,
        /// An item.
        Item = 5,
    }

    /// How a modifier's number enters its attribute.
    pub enum Operation {
        /// Added to the base.
        Add = 1,
        /// A percentage that sums with others of its kind: 0.25 is +25%.
        Increase = 2,
        /// A factor that compounds with others of its kind: 1.25 is +25%.
        Multiply = 3,
        /// Added after the multiplications.
        AddFinal = 4,
        /// Replaces everything inside the clamp.
        Override = 5,
    }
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

/// The value of a param.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct Param {
    /// Which param.
    id: ParamId,
    /// Its value.
    value: f64,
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

/// A change that has not been made yet. Its kind says which fields count.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct Command {
    size: u32,
    /// What to do.
    kind: Raw<CommandKind>,
    /// To whom.
    entity: Entity,
    /// With which definition.
    id: Id,
    /// With which instance, hold, activation, bulk effect or bulk run.
    handle: u64,
    /// Who it comes from: `source` in formulas, and the one who gets the credit.
    source: Entity,
    /// An ability's first target.
    target: Entity,
    /// How much.
    amount: f64,
    /// The strength of an effect, or of all in a hold, in place of their own.
    magnitude: f64,
    /// How long an effect lasts, in place of its own time. `STATBLOCK_FOREVER` lasts until removed.
    duration: Time,
    /// How many stacks to bring, or effects to cleanse.
    count: u32,
    /// Flags for the fields that are given as 0.
    given: u32,
    /// What events say that an effect came from.
    source_kind: Raw<SourceKind>,
    /// A switch.
    on: Bool,
    /// Where it came from.
    origin: Vector,
    /// What it hit.
    hit_data: HitData,
    /// Values for the params that the effects or `[damage]` declare.
    params: List<Param>,
    /// How many those are.
    param_count: usize,
    /// A hit's tags, for `event.has(..)`.
    tags: List<TagId>,
    /// How many those are.
    tag_count: usize,
    /// An ability's further targets, or those of a bulk effect.
    targets: List<Entity>,
    /// How many those are.
    target_count: usize,
    /// What a custom hold is made of.
    parts: List<Part>,
    /// How many those are.
    part_count: usize,
    /// A custom hold's name in explanations.
    label: Text,
    reserved: usize,
}

plain!(Param);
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
        let (mut command, out) = (effect.read("effect")?, bulk_effect.open("bulk_effect")?);
        if command.kind.get()? != CommandKind::Apply {
            return Err(Fault::invalid("`effect` must be a command that applies one"));
        }
        let effect = command.effect()?;
        command.is_spent("a bulk effect")?;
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

/// Passes `origin` and `hit_data` to any of the library's types that has both.
macro_rules! with_scene {
    ($command:expr, $value:expr) => {{
        let value = $value;
        let origin = optional(&mut $command.origin, &mut $command.given, Given::Origin);
        let hit_data = optional(&mut $command.hit_data, &mut $command.given, Given::HitData);
        let value = origin.into_iter().fold(value, |value, origin| value.origin(origin.into()));
        hit_data.into_iter().fold(value, |value, hit_data| value.hit_data(hit_data.into()))
    }};
}

/// The first of these fields that is not 0.
macro_rules! first_set {
    ($value:expr, $($field:ident)*) => {{
        let blank = Self::default();
        None$(.or(($value.$field != blank.$field).then_some(stringify!($field))))*
    }};
}

/// Whatever reads a field sets it to 0, so a field that is left was not for this kind.
impl Command {
    pub(crate) fn keeps_activation(&self) -> bool {
        self.on.get()
    }

    pub(crate) fn convert(mut self) -> Result<statblock::Command> {
        use CommandKind::*;
        use statblock::Command as Order;
        let (kind, c) = (self.kind.get()?, &mut self);
        let order = match kind {
            None => return Err(Fault::invalid("the command's `kind` is not set")),
            Spawn if c.id == Id::default() => Order::spawn(),
            Spawn => Order::spawn_kit(c.definition::<statblock::KitId>()?),
            Despawn => Order::despawn(c.entity()),
            SetKit => Order::set_kit(c.entity(), c.definition::<statblock::KitId>()?),
            Apply => Order::apply(c.entity(), c.effect()?),
            Remove => Order::remove(InstanceId(take(&mut c.handle)).get()),
            Cleanse => Order::cleanse(c.entity(), c.id()?, c.count()),
            Hold => Order::hold(c.entity(), c.effect()?),
            HoldCustom => Order::hold_custom(c.entity(), c.custom_hold()?),
            Release => Order::release(HoldId(take(&mut c.handle)).get()),
            Equip => Order::equip(c.entity(), c.definition::<statblock::ItemId>()?),
            Unequip => Order::unequip(c.entity(), c.id()?),
            Enter => Order::enter(c.entity(), c.definition::<statblock::AreaId>()?),
            Leave => Order::leave(c.entity(), c.id()?),
            Stand => Order::stand(c.entity(), c.definition::<statblock::SurfaceId>()?),
            StepOff => Order::step_off(c.entity()),
            Tag => Order::tag(c.entity(), c.id()?),
            Untag => Order::untag(c.entity(), c.id()?),
            Emit => Order::emit(c.entity(), c.id()?, c.source(), c.magnitude().unwrap_or(0.0)),
            Modify => Order::modify(c.entity(), c.id()?, take(&mut c.amount)),
            Drain => Order::drain(c.entity(), c.id()?, take(&mut c.amount)),
            Set => Order::set(c.entity(), c.id()?, take(&mut c.amount)),
            Fill => Order::fill(c.entity(), c.id()?),
            Damage => Order::damage(c.entity(), c.hit()?),
            Heal => Order::heal(c.entity(), c.hit()?),
            Kill => Order::kill(c.entity(), c.source()),
            Revive => Order::revive(c.entity(), take(&mut c.amount)),
            Activate => Order::activate(c.entity(), c.aim()?),
            Cancel => Order::cancel(c.entity(), c.id()?),
            ReportHit => Order::report_hit(&c.activation()?, c.entity()),
            Tick => Order::tick(c.entity(), c.id()?),
            SetTimeScale => Order::set_time_scale(c.entity(), take(&mut c.amount)),
            SetCrossAffects => Order::set_cross_affects(take(&mut c.on).get()),
            SetBulk => Order::set_bulk(c.entity(), take(&mut c.on).get()),
            ApplyBulk => Order::apply_bulk(&c.bulk_effect()?),
            ApplyBulkTo => Order::apply_bulk_to(&c.bulk_effect()?, c.targets()?.collect::<Result<Vec<_>>>()?),
            StopBulk => Order::stop_bulk(BulkId(take(&mut c.handle)).get()),
        };
        self.is_spent(format_args!("the command {kind:?}")).map(|()| order)
    }

    pub(crate) fn client_command(mut self) -> Result<(statblock::Entity, ClientCommand)> {
        let client_command = match self.kind.get()? {
            CommandKind::Activate if !self.keeps_activation() => ClientCommand::Activate(self.aim()?),
            CommandKind::Activate => {
                return Err(Fault::invalid("only the server gets a request's activation"));
            }
            CommandKind::Cancel => ClientCommand::Cancel(self.id()?),
            CommandKind::Stand => ClientCommand::Stand(Some(self.id()?)),
            CommandKind::StepOff => ClientCommand::Stand(None),
            kind => {
                return Err(Fault::new(
                    Status::NotAuthority,
                    format_args!("a client cannot ask for {kind:?}"),
                ));
            }
        };
        let entity = self.entity();
        self.is_spent("a client's command").map(|()| (entity, client_command))
    }

    fn is_spent(&self, what: impl std::fmt::Display) -> Result {
        let left = first_set!(self, entity id handle source target amount magnitude duration count given source_kind
            on origin hit_data param_count tag_count target_count part_count label reserved);
        left.map_or(Ok(()), |field| Err(Fault::invalid(format_args!("{what} takes no `{field}`"))))
    }

    fn entity(&mut self) -> statblock::Entity {
        take(&mut self.entity).get()
    }

    fn source(&mut self) -> Option<statblock::Entity> {
        take(&mut self.source).optional()
    }

    fn id<I: TryFrom<Id, Error = Fault>>(&mut self) -> Result<I> {
        take(&mut self.id).try_into()
    }

    fn magnitude(&mut self) -> Option<f64> {
        optional(&mut self.magnitude, &mut self.given, Given::Magnitude)
    }

    fn count(&mut self) -> Option<u32> {
        optional(&mut self.count, &mut self.given, Given::Count)
    }

    fn source_kind(&mut self) -> Result<Option<statblock::SourceKind>> {
        take(&mut self.source_kind).get().map(Into::into)
    }

    fn targets(&mut self) -> Result<impl Iterator<Item = Result<statblock::Entity>> + use<>> {
        Ok(self.targets.each(take(&mut self.target_count), "targets")?.map(|target| target.map(Entity::get)))
    }

    fn definition<I: TryFrom<Id, Error = Fault> + Into<With<I>>>(&mut self) -> Result<With<I>> {
        let id = self.id::<I>()?;
        self.with_values(id.into())
    }

    fn with_values<T>(&mut self, with: With<T>) -> Result<With<T>> {
        let with = self.source().into_iter().fold(with, With::source);
        let with = self.magnitude().into_iter().fold(with, With::magnitude);
        Ok(with_scene!(self, with_params(with, self.params, &mut self.param_count, With::param)?))
    }

    fn effect(&mut self) -> Result<With<statblock::EffectId>> {
        let mut effect = self.definition::<statblock::EffectId>()?;
        if let Some(duration) = optional(&mut self.duration, &mut self.given, Given::Duration) {
            effect = effect.duration(duration.get("duration")?);
        }
        let effect = self.count().into_iter().fold(effect, With::stacks);
        Ok(self.source_kind()?.into_iter().fold(effect, With::source_kind))
    }

    fn hit(&mut self) -> Result<Hit> {
        let mut hit = self.source().into_iter().fold(Hit::new(take(&mut self.amount)), Hit::source);
        if self.id != Id::default() {
            hit = hit.damage_type(self.id()?);
        }
        for tag in self.tags.each(take(&mut self.tag_count), "tags")? {
            hit = hit.tag(tag?.try_into()?);
        }
        Ok(with_scene!(self, with_params(hit, self.params, &mut self.param_count, Hit::param)?))
    }

    fn aim(&mut self) -> Result<Aim> {
        self.on = false.into();
        let aim = Aim::from(self.id::<statblock::AbilityId>()?);
        let aim = take(&mut self.target).optional().into_iter().fold(aim, Aim::at);
        Ok(with_scene!(self, self.targets()?.try_fold(aim, |aim, target| target.map(|at| aim.at(at)))?))
    }

    fn activation(&mut self) -> Result<statblock::Activation> {
        Ok(with_scene!(self, ACTIVATIONS.read(take(&mut self.handle), |activation| Ok(activation.clone()))?))
    }

    fn bulk_effect(&mut self) -> Result<statblock::BulkEffect> {
        BULK_EFFECTS.read(take(&mut self.handle), |effect| Ok(effect.clone()))
    }

    fn custom_hold(&mut self) -> Result<With<CustomHold>> {
        let kind = self.source_kind()?.unwrap_or(statblock::SourceKind::World);
        let mut hold = CustomHold::new(take(&mut self.label).read("label")?, kind);
        for (index, part) in self.parts.each(take(&mut self.part_count), "parts")?.enumerate() {
            hold = part.and_then(|part| part.add_to(hold)).map_err(|fault| fault.within("parts", index))?;
        }
        self.with_values(hold.with())
    }
}

impl Part {
    fn add_to(mut self, hold: CustomHold) -> Result<CustomHold> {
        let (id, value) = (self.id, optional(&mut self.value, &mut self.given, Given::Magnitude));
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
                let stacks = optional(&mut self.stacks, &mut self.given, Given::Count);
                let effect = stacks.into_iter().fold(effect, With::stacks);
                hold.effect(with_params(effect, self.params, &mut self.param_count, With::param)?)
            }
            IdKind::Tag | IdKind::Ability if value.is_some() => {
                return Err(Fault::invalid("a grant takes no `value`"));
            }
            IdKind::Tag => hold.tag(id.try_into()?),
            IdKind::Ability => {
                let push = |mut params: Vec<_>, param, value| {
                    params.push((param, value));
                    params
                };
                hold.ability(
                    id.try_into()?,
                    &with_params(Vec::new(), self.params, &mut self.param_count, push)?,
                )
            }
            kind => return Err(Fault::invalid(format_args!("a hold has no part of the kind {kind:?}"))),
        };
        let left = first_set!(self, given operation stacks source param_count);
        left.map_or(Ok(hold), |field| Err(Fault::invalid(format_args!("this part takes no `{field}`"))))
    }
}

/// Takes a field and its flag.
fn optional<T: Default + PartialEq>(field: &mut T, given: &mut u32, flag: Given) -> Option<T> {
    let is_flagged = *given & flag as u32 != 0;
    *given &= !(flag as u32);
    Some(take(field)).filter(|value| is_flagged || *value != T::default())
}

fn with_params<T>(
    start: T,
    params: List<Param>,
    count: &mut usize,
    set: impl Fn(T, statblock::ParamId, f64) -> T,
) -> Result<T> {
    params.each(take(count), "params")?.try_fold(start, |with, param| {
        let Param { id, value } = param?;
        Ok(set(with, id.try_into()?, value))
    })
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
