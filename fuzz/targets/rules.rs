//! Rule files. A form feed starts a higher layer, which is also reloaded under the world of the lower one.
#![no_main]

use statblock::{Layer, Rules};
use statblock_fuzz::{play, rules, seeds, show};

libfuzzer_sys::fuzz_target!(init: seeds::plant(make_seeds), |data: &[u8]| {
    let files = data.splitn(3, |&byte| byte == b'\x0c');
    let layers: Vec<_> = files.map(|file| Layer::new().bytes("rules.toml", file)).collect();
    if let Some(after) = rules::load_and_play(layers.clone())
        && layers.len() > 1
        && let Ok(before) = Rules::from_layers(layers.into_iter().take(1))
    {
        let mut world = play::world(&before);
        play::play(&mut world, 0);
        world.reload(after.rules().clone()).map_or_else(show, show);
        play::read(&world);
        play::advance(&mut world);
    }
});

fn make_seeds() -> Vec<Vec<u8>> {
    let blocks = seeds::blocks("toml");
    let layered = blocks.windows(2).step_by(4).map(|pair| pair.join(&b'\x0c')).collect();
    [seeds::files(".toml"), layered, blocks].concat()
}
