//! Writes the C header and the bindings' declarations from the crate's source, and checks that the committed ones
//! are current. One model serves all three, so that C++ and C# get typed ids and enums that cannot drift from C.
//!
//! After a change to the interface: `STATBLOCK_GENERATE=1 cargo test -p statblock-ffi --test generated`

mod c;
mod cpp;
mod csharp;
mod model;
mod text;

use std::path::Path;
use std::{env, fs};

use model::Interface;

fn check(path: &str, generate: fn(&Interface) -> String) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (path, text) = (root.join(path), generate(&Interface::read(&root.join("src"))));
    if env::var_os("STATBLOCK_GENERATE").is_some() {
        fs::write(&path, &text).unwrap();
    }
    let is_current = fs::read_to_string(&path).unwrap().lines().eq(text.lines());
    assert!(is_current, "{} is out of date: run this test with STATBLOCK_GENERATE=1", path.display());
}

#[test]
fn the_header_is_current() {
    check("include/statblock.h", c::generate);
}

#[test]
fn the_cpp_types_are_current() {
    check("../../bindings/cpp/include/statblock/types.hpp", cpp::generate);
}

#[test]
fn the_csharp_declarations_are_current() {
    check("../../bindings/csharp/Statblock/Interface.g.cs", csharp::generate);
}

/// A field that a later release put where an older caller has padding would be read from garbage.
#[test]
fn no_struct_has_padding() {
    let interface = Interface::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    for (name, fields) in interface.structs() {
        for pointer in [4, 8] {
            let end = fields.iter().fold(0, |offset, field| {
                let size = interface.size_of(&field.ty, pointer);
                assert_eq!(offset % size.min(8), 0, "{name}.{} with pointers of {pointer} bytes", field.name);
                offset + size
            });
            assert_eq!(end % 8, 0, "the end of {name} with pointers of {pointer} bytes");
        }
    }
}
