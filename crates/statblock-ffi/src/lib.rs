//! The C interface of statblock. `docs/c.md` is its manual, and `include/statblock.h` its reference.
//!
//! `statblock-bindgen` writes `generated/` from the library's table. It then turns the `pub` items of these modules, in
//! this order, into that header and the declarations of the C++ and C# bindings. So their comments are written for
//! those readers. A read gets no generated function if one of its name is written here.
//!
//! Nothing that has been released may change: a struct gains fields at its end, whose zero means what their
//! absence did, and an enum gains values.

#![expect(unsafe_code, reason = "exported symbols and the caller's pointers")]

#[macro_use]
mod declare;
mod callback;
mod cross;
mod memory;
mod table;

// One a paragraph, so that they keep the order in which the header presents them.
mod handles;

mod error;

mod library;

mod rules;

mod world;

mod command;

mod event;

mod run;

mod queue;

mod read;

mod activation;

mod explain;

mod calculation;

mod save;

mod recording;

mod server;

mod client;

mod inspector;
