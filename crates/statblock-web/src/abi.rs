//! The module's exports and imports. `js/bridge.ts` is the other end.
#![expect(unsafe_code, reason = "exports need `no_mangle`, and a calculation's context crosses as a pointer")]

use std::cell::RefCell;

use statblock::{CalculationContext, Entity};
use statblock_values::Value;

use crate::arguments::Arguments;
use crate::codec::{decode, encode};
use crate::fault::Fault;
use crate::objects::Objects;

/// A buffer that a save or a large file grew past this many bytes is not kept.
const KEPT_BYTES: usize = 1 << 16;

thread_local! {
    static REQUEST: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static ANSWER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static OBJECTS: RefCell<Objects> = RefCell::default();
}

#[cfg(target_family = "wasm")]
mod host {
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        pub(super) safe fn calculate(calculation_input: *const u8, context: *const u8);
        pub(super) safe fn panicked(message: *const u8, length: usize);
    }
}

/// Other targets only lint and test this crate.
#[cfg(not(target_family = "wasm"))]
mod host {
    pub(super) fn calculate(_: *const u8, _: *const u8) {}
    pub(super) fn panicked(_: *const u8, _: usize) {}
}

/// Has a panic hand its message to JavaScript, which otherwise sees only the trap that follows.
#[unsafe(no_mangle)]
extern "C" fn start() {
    std::panic::set_hook(Box::new(|panic| {
        let message = panic.to_string();
        host::panicked(message.as_ptr(), message.len());
    }));
}

/// Makes room for a request of this length, and tells where to write it.
#[unsafe(no_mangle)]
extern "C" fn request(length: usize) -> *mut u8 {
    REQUEST.with_borrow_mut(|request| {
        request.resize(length, 0);
        request.as_mut_ptr()
    })
}

/// Runs the request. The answer is a flag for success and then a value, and lasts until the next call.
#[unsafe(no_mangle)]
extern "C" fn call() -> *const u8 {
    serve(|arguments| {
        OBJECTS.with(|objects| match objects.try_borrow_mut() {
            Ok(mut objects) => objects.call(arguments),
            Err(_) => Err(Fault::misuse("a calculation can only read, and only through its context".into())),
        })
    })
}

/// A read of one number, by its position among such reads. NaN says that it needs a request, which tells why.
#[unsafe(no_mangle)]
extern "C" fn quick_read(world: u32, read: u32, index: u32, generation: u32, id: f64) -> f64 {
    let entity = Entity::from_bits(u64::from(generation) << 32 | u64::from(index));
    let answer =
        OBJECTS.with(|objects| objects.try_borrow().ok()?.world(world)?.quick_read(read, entity, id));
    match answer {
        Some(Value::Number(number)) => number,
        Some(Value::Flag(flag)) => flag.into(),
        _ => f64::NAN,
    }
}

/// Runs the request on a calculation's context.
///
/// # Safety
/// The context must be that of a call to `calculate` that has not returned.
#[unsafe(no_mangle)]
unsafe extern "C" fn ask(context: *const CalculationContext<'_>) -> *const u8 {
    // SAFETY: `ask_host` borrows the context until `calculate` returns.
    let context = unsafe { &*context };
    serve(|arguments| crate::calculation::answer(context, arguments))
}

/// Hands a calculation to JavaScript, which leaves its result as the request.
pub(crate) fn ask_host(calculation_input: &Value, context: &CalculationContext<'_>) -> Value {
    host::calculate(put_answer(true, calculation_input), std::ptr::from_ref(context).cast());
    take_request()
}

fn serve(run: impl FnOnce(&mut Arguments) -> Result<Value, Fault>) -> *const u8 {
    match Arguments::new(take_request()).and_then(|mut arguments| run(&mut arguments)) {
        Ok(value) => put_answer(true, &value),
        Err(fault) => put_answer(false, &fault.into()),
    }
}

fn take_request() -> Value {
    REQUEST.with_borrow_mut(|request| {
        let value = decode(&mut &request[..]);
        recycle(request);
        value.unwrap_or(Value::Null)
    })
}

fn put_answer(is_ok: bool, value: &Value) -> *const u8 {
    ANSWER.with_borrow_mut(|answer| {
        recycle(answer);
        encode(&Value::Flag(is_ok), answer);
        encode(value, answer);
        answer.as_ptr()
    })
}

fn recycle(buffer: &mut Vec<u8>) {
    buffer.clear();
    buffer.shrink_to(KEPT_BYTES);
}
