//! With `--inspect`, the game runs in real time and can be watched and changed from a browser.

use std::thread;
use std::time::{Duration, Instant};

use statblock::World;
use statblock_inspector::Inspector;

/// A frame of this game is long, so the page is answered several times in each.
const UPDATE_INTERVAL: Duration = Duration::from_millis(20);
const IDLE_FRAME: Duration = Duration::from_millis(100);

/// Lets one frame pass in real time.
pub fn wait(inspector: &mut Inspector, world: &mut World, frame: Duration) {
    let end = Instant::now() + frame;
    loop {
        inspector.update(world);
        if Instant::now() >= end {
            break;
        }
        thread::sleep(UPDATE_INTERVAL);
    }
}

/// Keeps the world running after the fight, until the program is interrupted.
pub fn idle(inspector: &mut Inspector, world: &mut World) -> ! {
    loop {
        world.advance(IDLE_FRAME);
        wait(inspector, world, IDLE_FRAME);
        world.drain_events().for_each(drop);
    }
}
