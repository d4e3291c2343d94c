//! A read-only inspector on 100,000 entities: `cargo run -p statblock-inspector --example crowd`.
//!
//! It takes `pause`, `resume`, `reload`, `despawn` and `quit` on standard input, to show what the page makes of each.

use std::error::Error;
use std::sync::mpsc;
use std::time::Duration;
use std::{io, thread};

use statblock::{Rules, World};
use statblock_inspector::{Inspector, Options};

const FRAME: Duration = Duration::from_millis(16);
/// A player chooses a name, so the name can be anything.
const PLAYER: &str = "<img src=x onerror=alert(1)>";

fn rules(speed: f64) -> Result<Rules, Box<dyn Error>> {
    Ok(Rules::from_toml(&format!(
        r#"
        attributes.Speed = {speed}
        vitals.Health = 100
        kits.Rat = {{}}
        effects."<b>Slow</b>" = {{ status = "Status.Slow", modifiers = [{{ attribute = "Speed", multiply = 0.5 }}] }}
        "#
    ))?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut world = World::new(rules(4.0)?);
    let player = world.spawn();
    world.set_label(player, PLAYER)?;
    world.apply(player, world.rules().effect("<b>Slow</b>")?.with().source(player))?;
    let rat = world.rules().kit("Rat")?;
    let mut last = player;
    for _ in 1..100_000 {
        last = world.spawn_kit(rat)?;
    }
    world.set_label(last, "King of the rats")?;

    let (sender, lines) = mpsc::channel();
    thread::spawn(move || io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    let mut inspector = Inspector::start(Options::default())?;
    loop {
        match lines.try_recv().unwrap_or_default().as_str() {
            "pause" => drop(lines.iter().find(|line| line == "resume")),
            "reload" => drop(world.reload(rules(10.0)?)?),
            "despawn" => world.despawn(player)?,
            "quit" => return Ok(()),
            _ => {}
        }
        world.advance(FRAME);
        inspector.update(&mut world);
        world.drain_events().for_each(drop);
        thread::sleep(FRAME);
    }
}
