//! The inspector
//!
//! A local page that shows a running world; docs/inspector.md explains it. It needs a library that was built with the
//! Cargo feature `inspector`, or with the CMake option `STATBLOCK_INSPECTOR`.

#[cfg(feature = "inspector")]
pub(crate) use statblock_inspector::Inspector;

use crate::error::{Fault, Result, Status, guard};
use crate::handles::{Bool, World};
use crate::memory::{Out, OutText};

/// Starts to serve the page on `127.0.0.1`, and prints its address on standard error. With a `port` of 0, the system
/// picks one. From then on, each `statblock_world_drain_events` also answers the page and runs its commands.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_start_inspector(world: World, allow_commands: Bool, port: u32) -> Status {
    guard(|| {
        let too_high = |_| Fault::invalid(format_args!("`port` must be at most 65535, not {port}"));
        let port = u16::try_from(port).map_err(too_high)?;
        world.with_world_mut(|parts| {
            if parts.inbox.inspector.is_some() {
                return Err(Fault::invalid("the world has an inspector already"));
            }
            parts.inbox.inspector = Some(start(allow_commands.get(), port)?);
            Ok(())
        })
    })
}

/// The page's address with its token, or empty text if the world has no inspector.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_inspector_address(
    world: World,
    text: OutText,
    capacity: usize,
    length: Out<usize>,
) -> Status {
    guard(|| {
        world.with_world_mut(|parts| {
            text.write(capacity, length, parts.inbox.inspector.as_ref().map_or("", Inspector::address))
        })
    })
}

/// Ends the world's inspector, if it has one, which frees its thread and its port. So does freeing the world.
#[unsafe(no_mangle)]
pub extern "C" fn statblock_world_stop_inspector(world: World) -> Status {
    guard(|| {
        world.with_world_mut(|parts| {
            parts.inbox.inspector = None;
            Ok(())
        })
    })
}

#[cfg(feature = "inspector")]
fn start(allow_commands: bool, port: u16) -> Result<Inspector> {
    let options = statblock_inspector::Options::default().port(port);
    Inspector::start(if allow_commands { options.allow_commands() } else { options }).map_err(Fault::invalid)
}

#[cfg(not(feature = "inspector"))]
fn start(_: bool, _: u16) -> Result<Inspector> {
    Err(Fault::invalid("the library was built without the feature `inspector`"))
}

/// Without the feature, no world can have an inspector.
#[cfg(not(feature = "inspector"))]
pub(crate) enum Inspector {}

#[cfg(not(feature = "inspector"))]
impl Inspector {
    fn address(&self) -> &str {
        match *self {}
    }

    pub(crate) fn copy_events(&mut self, _: &statblock::World) {}

    pub(crate) fn update(&mut self, _: &mut statblock::World) {}
}

#[cfg(all(test, not(feature = "inspector")))]
mod tests {
    #[test]
    fn a_library_without_the_feature_says_so() {
        let message = super::start(false, 0).err().unwrap().to_string();
        assert!(message.contains("feature `inspector`"), "{message}");
    }
}
