//! Native calculations
//!
//! A calculation runs on the thread whose call needs it, in the middle of a transaction. It may use the rules and read
//! the world in its context; any other call into a world is refused as reentrant. It must return: no exception and no
//! `longjmp` may leave it.

use std::cell::RefCell;
use std::ffi::c_void;
use std::sync::Arc;

use statblock::{CalculationContext, HitView, NativeCalculation, Reason};

use crate::callback::{self, CallbackView};
use crate::command::{HitData, Vector};
use crate::error::{Fault, Result, Status, guard};
use crate::handles::*;
use crate::memory::{self, Out, Raw, Text};

/// What a calculation is asked about.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Context {
    size: u32,
    /// Which modifier or action it is, counted from 0.
    index: u32,
    /// The world as it was before the transaction, until the calculation returns.
    world: World,
    /// The modifier's or action's resolved number.
    input: f64,
    /// Who it comes from. That entity may have despawned.
    source: Entity,
    /// Who it is aimed at.
    target: Entity,
    /// The effect whose modifier or action it is.
    effect: EffectId,
    /// The ability whose action it is, or that applies the effect.
    ability: AbilityId,
    /// The attribute of a modifier or a `base` action.
    attribute: AttributeId,
    /// The vital of a `vital` action.
    vital: VitalId,
    /// The effect's magnitude.
    magnitude: f64,
    /// The effect's stacks.
    stacks: u32,
    /// Whether it feeds a lasting modifier rather than an instant change.
    is_lasting: Bool,
    /// Whether the command gave an origin.
    has_origin: Bool,
    /// Whether the command gave hit data.
    has_hit_data: Bool,
    /// Where it came from.
    origin: Vector,
    /// What it hit.
    hit_data: HitData,
}

/// Writes the final number to `result`, which starts as the input. Any status but OK fails the whole transaction.
/// It must give the same answer for the same context, or saves, previews and replays will disagree.
pub type Calculate =
    Option<extern "C" fn(user_data: *mut c_void, context: *const Context, result: *mut f64) -> Raw<Status>>;

/// Lets go of a calculation's `user_data`.
pub type Release = Option<extern "C" fn(user_data: *mut c_void)>;

/// Supplies the code of a calculation that the rules declare with `native = true`. It stays through loads and reloads.
///
/// `release` may be null. Otherwise it is called once: when the calculation is replaced, its world is freed, or this
/// call fails. Previews on several threads call `calculate` at the same time.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_register(
    world: World,
    name: Text,
    calculate: Calculate,
    user_data: *mut c_void,
    release: Release,
) -> Status {
    guard(|| {
        let callback = SharedCallback(Arc::new(Callback::new(calculate, user_data, release)?));
        world.with_world_mut(|parts| {
            let name = name.read("name")?;
            parts.world.register(name, callback.clone())?;
            parts.kept.calculations.insert(name.into(), callback);
            Ok(())
        })
    })
}

/// Inside a calculation, given the `world` of its context: a param of the effect or ability, or else `fallback`.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_context_param(
    world: World,
    param: ParamId,
    fallback: f64,
    value: Out<f64>,
) -> Status {
    guard(|| {
        view(world, |context| value.write("value", context.param(param.try_into()?).unwrap_or(fallback)))
    })
}

/// Inside a calculation: the source's attribute or vital, as `source.X` would read it there.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_context_captured(world: World, id: Id, value: Out<f64>) -> Status {
    guard(|| {
        view(world, |context| match id.kind() {
            IdKind::Vital => value.write("value", context.captured_vital(id.try_into()?)?),
            _ => value.write("value", context.captured(id.try_into()?)?),
        })
    })
}

/// Inside a calculation: whether the hit that it feeds has this tag or one below it. Without a hit, it has none.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_context_hit_has_tag(world: World, tag: TagId, has: Out<Bool>) -> Status {
    has_tag_of(|context| context.hit(), world, tag, has)
}

/// Inside a calculation: a param of the hit that it feeds, or else `fallback`.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_context_hit_param(
    world: World,
    param: ParamId,
    fallback: f64,
    value: Out<f64>,
) -> Status {
    param_of(|context| context.hit(), world, param, fallback, value)
}

/// Inside a calculation: whether what formulas there call `event` has this tag or one below it. That is the hit or the
/// event that a trigger, a hook or a `then` answers. Without one, it has none.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_context_event_has_tag(world: World, tag: TagId, has: Out<Bool>) -> Status {
    has_tag_of(|context| context.event(), world, tag, has)
}

/// Inside a calculation: a param of what formulas there call `event`, or else `fallback`.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_context_event_param(
    world: World,
    param: ParamId,
    fallback: f64,
    value: Out<f64>,
) -> Status {
    param_of(|context| context.event(), world, param, fallback, value)
}

/// Inside a calculation: fails it for this reason, whatever it returns.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_context_reject(world: World, reason: Text) -> Status {
    guard(|| {
        callback::with_view(world, |callback_view| {
            let CallbackView::Calculation { rejection, .. } = callback_view else {
                return Err(no_calculation());
            };
            rejection.replace(Some(reason.read("reason")?.to_owned()));
            Ok(())
        })
    })
}

/// Picks a calculation's hit or its event.
type PickHit = for<'a> fn(&'a CalculationContext<'a>) -> Option<HitView<'a>>;

fn has_tag_of(pick: PickHit, world: World, tag: TagId, has: Out<Bool>) -> Status {
    guard(|| {
        let tag = tag.try_into()?;
        view(world, |context| has.write("has", pick(context).is_some_and(|hit| hit.has(tag))))
    })
}

fn param_of(pick: PickHit, world: World, param: ParamId, fallback: f64, value: Out<f64>) -> Status {
    guard(|| {
        let param = param.try_into()?;
        view(world, |context| {
            value.write("value", pick(context).and_then(|hit| hit.param(param)).unwrap_or(fallback))
        })
    })
}

fn view<R>(world: World, read: impl FnOnce(&CalculationContext<'_>) -> Result<R>) -> Result<R> {
    callback::with_view(world, |callback_view| match callback_view {
        CallbackView::Calculation { context, .. } => read(context),
        CallbackView::Check { .. } => Err(no_calculation()),
    })
}

fn no_calculation() -> Fault {
    Fault::new(Status::BadHandle, "this is not the world of a calculation")
}

#[derive(Clone)]
pub(crate) struct SharedCallback(Arc<Callback>);

struct Callback {
    calculate: extern "C" fn(*mut c_void, *const Context, *mut f64) -> Raw<Status>,
    user_data: UserData,
}

struct UserData(*mut c_void, Release);

// SAFETY: the header tells the host that its callbacks run on whichever threads use the world.
unsafe impl Send for UserData {}
// SAFETY: as above.
unsafe impl Sync for UserData {}

impl Drop for UserData {
    fn drop(&mut self) {
        if let Some(release) = self.1 {
            callback::without_view(|| release(self.0));
        }
    }
}

impl Callback {
    fn new(calculate: Calculate, user_data: *mut c_void, release: Release) -> Result<Self> {
        let user_data = UserData(user_data, release);
        Ok(Self { calculate: calculate.ok_or_else(|| memory::null("calculate"))?, user_data })
    }
}

impl NativeCalculation for SharedCallback {
    fn calculate(&self, context: &CalculationContext<'_>) -> std::result::Result<f64, Reason> {
        let (rejection, mut result) = (RefCell::new(None), context.input());
        let status = callback::lend(CallbackView::Calculation { context, rejection: &rejection }, |world| {
            (self.0.calculate)(self.0.user_data.0, &Context::new(context, world), &mut result)
        });
        match (rejection.into_inner(), status.get()) {
            (None, Ok(Status::Ok)) => Ok(result),
            (Some(reason), _) => Err(Reason::Rejected(reason)),
            (None, Ok(status)) => Err(Reason::Rejected(format!("it returned {status:?}"))),
            (None, Err(fault)) => Err(Reason::Rejected(fault.to_string())),
        }
    }
}

impl Context {
    fn new(context: &CalculationContext<'_>, world: World) -> Self {
        let (origin, hit_data) = (context.origin(), context.hit_data());
        Self {
            size: size_of::<Self>() as u32,
            index: context.index() as u32,
            world,
            input: context.input(),
            source: context.source().into(),
            target: context.target().into(),
            effect: context.effect().into(),
            ability: context.ability().into(),
            attribute: context.attribute().into(),
            vital: context.vital().into(),
            magnitude: context.magnitude(),
            stacks: context.stacks(),
            is_lasting: context.is_lasting().into(),
            has_origin: origin.is_some().into(),
            has_hit_data: hit_data.is_some().into(),
            origin: origin.unwrap_or_default().into(),
            hit_data: hit_data.unwrap_or_default().into(),
        }
    }
}
