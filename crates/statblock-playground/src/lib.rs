//! The playground's editors and timeline, as a WebAssembly module. Requests and answers are JSON, with the types
//! in `playground/src/engine/api.ts`.
//!
//! It is apart from `statblock-web`, so that games do not download the scenario runner.

mod completion;
mod document;
mod playback;

use std::cell::RefCell;

use serde_json::Value;

use document::Document;

thread_local! {
    /// Holds a request, and then its answer.
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

#[expect(unsafe_code, reason = "exports need `no_mangle`")]
mod exports {
    use super::*;

    /// Makes room for a request of this length, and tells where to write it.
    #[unsafe(no_mangle)]
    extern "C" fn reserve(length: usize) -> *mut u8 {
        BUFFER.with_borrow_mut(|buffer| {
            buffer.resize(length, 0);
            buffer.as_mut_ptr()
        })
    }

    /// Replaces the request with its answer, and tells where that is.
    #[unsafe(no_mangle)]
    extern "C" fn answer() -> *const u8 {
        BUFFER.with_borrow_mut(|buffer| {
            *buffer = serve(&serde_json::from_slice(buffer).unwrap_or_default()).to_string().into_bytes();
            buffer.as_ptr()
        })
    }

    #[unsafe(no_mangle)]
    extern "C" fn answer_length() -> usize {
        BUFFER.with_borrow(Vec::len)
    }
}

fn serve(request: &Value) -> Value {
    let text = |key: &str| request[key].as_str().unwrap_or_default();
    let document = || Document::new(text("rules"), text("scenario"));
    match text("method") {
        "check" => {
            document().check(request["used"].as_array().into_iter().flatten().filter_map(Value::as_str))
        }
        "run" => {
            let line = request["line"].as_u64().and_then(|line| usize::try_from(line).ok());
            document().run(line.unwrap_or(usize::MAX))
        }
        "complete" => completion::complete(text("editor"), text("before"), text("after"), text("other")),
        _ => Value::Null,
    }
}
