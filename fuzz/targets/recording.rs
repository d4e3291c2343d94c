//! Recordings, played on past any step that diverges.
#![no_main]

use statblock::{Recording, Replay};
use statblock_fuzz::{envelope, play, seeds, show};
use statblock_scenario::{Disk, Options};

libfuzzer_sys::fuzz_target!(init: seeds::plant(make_seeds), |data: &[u8]| {
    let Ok(recording) = Recording::from_bytes(&envelope::reseal(data)).map_err(show) else { return };
    assert_eq!(Recording::from_bytes(&recording.to_bytes()).unwrap().first_difference(&recording), None);
    let Ok(mut replay) = Replay::new(&recording).map_err(show) else { return };
    for step in recording.steps().map(|step| step.to_string()) {
        // A long wait over a short period is legal, but slow.
        let seconds = step.strip_prefix("advance ").and_then(|span| span.trim_end_matches('s').parse().ok());
        if seconds > Some(100.0) {
            break;
        }
        replay.step().err().into_iter().for_each(show);
    }
    let mut world = play::world(replay.world().rules());
    world.load(&replay.world().save()).unwrap();
    play::read(&world);
    play::advance(&mut world);
});

fn make_seeds() -> Vec<Vec<u8>> {
    let worlds = seeds::cases().into_iter().filter_map(|case| {
        // The rules are stored too, and those of a pack would be most of the input.
        case.block(None).filter(|_| !case.names().contains("adventure"))?;
        case.run(&Disk, Options::default().record(), &mut |_| {}).into_world()
    });
    let recorded = worlds.filter_map(|mut world| Some(world.stop_recording()?.to_bytes()));
    recorded.filter(|bytes| bytes.len() < 3_000).chain(seeds::files(".recording")).collect()
}
