//! The scene as a WebAssembly module, for `scene.mjs`. Saves pass in and out through one buffer.
#![expect(unsafe_code, reason = "exports need `no_mangle`")]

use std::cell::{Cell, RefCell};

thread_local! {
    static SAVE: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
static FORMAT_HASH: Cell<u64> = const { Cell::new(0) };
}

/// Gives the buffer this length, and tells where it is.
#[unsafe(no_mangle)]
pub extern "C" fn save_buffer(length: usize) -> *mut u8 {
    SAVE.with_borrow_mut(|save| {
        save.resize(length, 0);
        save.as_mut_ptr()
    })
}

/// The length of the buffer.
#[unsafe(no_mangle)]
pub extern "C" fn save_length() -> usize {
    SAVE.with_borrow(Vec::len)
}

/// Plays the scene, resuming from the buffer unless it is empty, and leaves its own halfway save there.
/// Gives the hash of behaviour.
#[unsafe(no_mangle)]
pub extern "C" fn play() -> u64 {
    let save = SAVE.take();
    let played = statblock_determinism::play((!save.is_empty()).then_some(&save)).expect("the scene plays");
    SAVE.set(played.save);
    FORMAT_HASH.set(played.format);
    played.behaviour
}

/// The other hash of the latest [`play`].
#[unsafe(no_mangle)]
pub extern "C" fn format_hash() -> u64 {
    FORMAT_HASH.get()
}
