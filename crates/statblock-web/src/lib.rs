//! The WebAssembly half of the npm package. Its interface is private to the TypeScript in `js/`.
//!
//! Every call is one request, `[method, ...arguments]`, and one answer. So the bridge is the same for all
//! methods, every argument is checked in one place, and building needs no tool but Cargo.

mod abi;
mod arguments;
mod calculation;
mod codec;
mod commands;
mod fault;
mod from_js;
mod generated;
mod objects;
mod rules;
mod world;
