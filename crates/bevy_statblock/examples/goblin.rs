//! A goblin walks through mud and a poison bog until it dies, in the terminal.
//!
//!     cargo run -p bevy_statblock --example goblin
//!
//! Edit `assets/goblin.toml` meanwhile. In a game, `use bevy::prelude::*` and `DefaultPlugins` take the place of
//! the sub-crates and their plugins.

use std::ops::Range;
use std::time::Duration;

use bevy_app::ScheduleRunnerPlugin;
use bevy_app::prelude::*;
use bevy_asset::AssetPlugin;
use bevy_ecs::prelude::*;
use bevy_statblock::prelude::*;
use bevy_time::common_conditions::on_timer;
use bevy_time::{Time, TimePlugin};

/// In metres, round a track.
#[derive(Component)]
struct Position(f64);

const TRACK: f64 = 12.0;
const MUD: Range<f64> = 2.0..5.0;
const BOG: Range<f64> = 7.0..11.5;
/// In metres a second, before any effect.
const PACE: f64 = 2.0;

fn main() -> AppExit {
    let runner = ScheduleRunnerPlugin::run_loop(Duration::from_secs(1) / 60);
    App::new()
        .add_plugins((TaskPoolPlugin::default(), TimePlugin, AssetPlugin::default(), runner))
        .add_plugins(StatblockPlugin::from_assets(RuleAssets::new().pack("adventure").file("goblin.toml")))
        .add_systems(Startup, spawn)
        .add_systems(FixedUpdate, walk)
        .add_systems(Update, (announce_statuses, show.run_if(on_timer(Duration::from_secs(1)))))
        .add_observer(|_: On<RulesLoaded>| println!("the rules have loaded"))
        .add_observer(|rejected: On<RulesRejected>| println!("{}", *rejected))
        .run()
}

fn spawn(mut commands: Commands) {
    commands.spawn((Position(0.0), StatBlock::kit("Goblin"))).observe(
        |death: On<Died>, mut exit: MessageWriter<AppExit>| {
            println!("the goblin dies after {:.1} s", death.time.as_secs_f64());
            exit.write(AppExit::Success);
        },
    );
}

fn walk(time: Res<Time>, walkers: Query<(Entity, &mut Position)>, mut stats: StatsMut) -> Result {
    for (walker, mut position) in walkers {
        let was_in_bog = BOG.contains(&position.0);
        position.0 = (position.0 + PACE * stats.value(walker, "MoveSpeed")? * time.delta_secs_f64()) % TRACK;

        if MUD.contains(&position.0) {
            stats.stand(walker, "Mud")?;
        } else {
            stats.step_off(walker)?;
        }
        if BOG.contains(&position.0) && !was_in_bog {
            stats.enter(walker, "PoisonBog").allow_refusal()?;
        } else if was_in_bog && !BOG.contains(&position.0) {
            stats.leave(walker, "PoisonBog")?;
        }
    }
    Ok(())
}

fn announce_statuses(mut applied: MessageReader<StatusApplied>, stats: Stats) {
    for name in applied.read().filter(|it| it.status.is_some()).filter_map(|it| stats.rules().name(it.effect))
    {
        println!("{name}!");
    }
}

fn show(walkers: Query<(Entity, &Position)>, stats: Stats) -> Result {
    for (walker, Position(metres)) in walkers {
        let (speed, health) = (stats.value(walker, "MoveSpeed")?, stats.vital(walker, "Health")?);
        let statuses: Vec<_> = stats.statuses(walker)?.map(|status| status.name()).collect();
        println!(
            "{metres:4.1} m  speed {speed:.2}  health {}/{}  {}",
            health.value,
            health.max,
            statuses.join(" ")
        );
    }
    Ok(())
}
