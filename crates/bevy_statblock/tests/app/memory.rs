//! The memory that the plugin keeps after a burst of events.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use super::*;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

thread_local! {
    // Per thread, because the tests run side by side.
    static BYTES_IN_USE: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call goes to the system allocator unchanged. The default `realloc` and `alloc_zeroed` use `alloc`.
#[expect(unsafe_code, reason = "an allocator cannot be written without it")]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        BYTES_IN_USE.set(BYTES_IN_USE.get() + layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        BYTES_IN_USE.set(BYTES_IN_USE.get() - layout.size() as isize);
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// The bytes that the stat world holds after a long absence and then some frames. Dropping it measures them.
fn bytes_held_after(frames: usize) -> isize {
    const PULSES: u64 = 100_000;
    let mut app = app_from_toml(
        r#"
        vitals.Health = 1e9
        effects.Poison = { period = 1, on_pulse = [{ damage = 1 }] }
        kits.Victim.effects = ["Poison"]
        "#,
    );
    app.stats().world_mut().set_recorded_events(&[statblock::EventKind::Pulse]);
    app.spawn("Victim");
    app.stats().advance(Duration::from_secs(PULSES));
    app.frames(frames);
    let before = BYTES_IN_USE.get();
    drop(app.world_mut().remove_resource::<StatWorld>());
    before - BYTES_IN_USE.get()
}

#[test]
fn the_memory_of_a_long_absence_is_given_back() {
    let at_once = bytes_held_after(1);
    let later = bytes_held_after(100);
    assert!(later < at_once / 8, "{at_once} bytes at once, {later} later");
}
