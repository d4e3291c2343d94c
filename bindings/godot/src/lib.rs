//! The native library of the add-on for Godot. `docs/godot-reference.md` describes it for users.
//!
//! A process has one world, in `state`. The classes are thin: each method converts its arguments, borrows the world
//! for one call, converts the result, and only then lets signals out. So a handler may call or free anything.
//!
//! `statblock-bindgen` writes `generated` from the API's table, and the editor's help from the comments in `classes`.

mod arguments;
mod classes;
mod fault;
mod game;
mod generated;
mod links;
mod names;
mod network;
mod results;
mod rule_files;
mod saving;
mod signals;
mod state;

use godot::prelude::*;

struct Extension;

#[expect(unsafe_code, reason = "gdext marks the entry point so, since it cannot vouch for the engine")]
mod entry {
    use super::*;

    #[gdextension]
    unsafe impl ExtensionLibrary for Extension {
        fn on_stage_init(stage: InitStage) {
            match stage {
                InitStage::Editor => load_help(),
                InitStage::MainLoop if !godot::init::is_editor_hint() => state::follow_physics_frames(),
                _ => {}
            }
        }

        fn on_stage_deinit(stage: InitStage) {
            match stage {
                InitStage::MainLoop => state::release_scripts(),
                InitStage::Scene => state::shut_down(),
                _ => {}
            }
        }
    }

    /// gdext's feature `register-docs` would do this too, but it prints a warning in every exported game.
    fn load_help() {
        for page in include_str!("generated/help.xml").split_inclusive("</class>\n") {
            // SAFETY: the engine reads that many bytes of UTF-8, and keeps no pointer.
            unsafe {
                let load = godot::sys::get_interface().editor_help_load_xml_from_utf8_chars_and_len;
                load(page.as_ptr().cast(), page.len() as i64);
            }
        }
    }
}
