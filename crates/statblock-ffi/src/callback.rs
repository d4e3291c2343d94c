//! What a thread may do while it is inside the host's code.

use std::cell::{Cell, RefCell};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU64, Ordering};

use statblock::CalculationContext;

use crate::error::{Fault, Result, Status};
use crate::handles::World;
use crate::table::HandleKind;

/// What a callback may look at.
#[derive(Clone, Copy)]
pub(crate) enum CallbackView<'a> {
    Calculation { context: &'a CalculationContext<'a>, rejection: &'a RefCell<Option<String>> },
    Check { world: &'a statblock::World, request: &'a statblock_net::Request },
}

#[derive(Clone, Copy)]
struct CallbackState {
    /// The thread may hold a lock, so asking for one could wait for ever.
    is_in_callback: bool,
    lent: Option<(World, NonNull<CallbackView<'static>>)>,
}

thread_local! {
    static NESTING: Cell<CallbackState> = const { Cell::new(CallbackState { is_in_callback: false, lent: None }) };
}

pub(crate) fn outside_callbacks() -> Result {
    if NESTING.get().is_in_callback { Err(reentrant()) } else { Ok(()) }
}

pub(crate) fn reentrant() -> Fault {
    Fault::new(
        Status::Reentrant,
        "a callback cannot call into a world, but for some reads of the one that it is given",
    )
}

/// Runs the host's code with a world handle that is good only on this thread, and only until it returns.
pub(crate) fn lend<R>(callback_view: CallbackView<'_>, call: impl FnOnce(World) -> R) -> R {
    static LOANS: AtomicU64 = AtomicU64::new(0);
    let handle = World(HandleKind::View.mark(LOANS.fetch_add(1, Ordering::Relaxed)));
    enter(Some((handle, NonNull::from(&callback_view).cast())), || call(handle))
}

/// Runs the host's code without lending it a view of a world.
pub(crate) fn without_view(call: impl FnOnce()) {
    enter(None, call);
}

/// Reads the view that `lend` made this handle for.
pub(crate) fn with_view<R>(world: World, read: impl FnOnce(CallbackView<'_>) -> Result<R>) -> Result<R> {
    let lent = NESTING.get().lent.filter(|&(handle, _)| handle == world);
    let ended = || {
        Fault::new(
            Status::BadHandle,
            "this is not the world of a calculation or check that this thread is in",
        )
    };
    // SAFETY: the pointer is kept only while `lend`, further up this thread's stack, borrows what it points to.
    read(unsafe { lent.ok_or_else(ended)?.1.read() })
}

/// The host's code cannot unwind, so the state is always put back.
fn enter<R>(lent: Option<(World, NonNull<CallbackView<'static>>)>, call: impl FnOnce() -> R) -> R {
    let outer = NESTING.replace(CallbackState { is_in_callback: true, lent });
    let result = call();
    NESTING.set(outer);
    result
}
