//! Formulas: typed at a console if the first byte is even, and otherwise in a place in the rules that it picks.
#![no_main]

use std::sync::LazyLock;

use statblock::{Layer, World};
use statblock_fuzz::{play, rules, seeds, show};

const NAMED: &str = "
    attributes = { Power = 10, Level = 3 }
    vitals.Health = 100
    curves.Growth.points = [[1, 10], [5, 50]]
    functions.hit = { args = ['weapon'], formula = 'weapon + Power / 2' }
    effects.Might = { duration = 5, magnitude = 2, status = 'Tag', absorb.amount = 5 }
";

/// One for each scope, and one that bulk effects compile. `@` stands for the formula.
const PLACES: [&str; 9] = [
    "attributes.A = @",
    "attributes.A = { base = 2, final = @ }",
    "functions.f = { args = ['x'], formula = @ }\nattributes.A = 'f(2)'",
    "curves.C.points = [[0, @]]",
    "effects.E = { duration = 3, capture = 'live', params.rank = 1, modifiers = [{ attribute = 'Power', add = @ }] }",
    "effects.E = { duration = 3, period = 1, magnitude = 2, on_pulse = [{ vital = 'Health', add = @ }] }",
    "effects.E.triggers = [{ on = 'damaged', do = [{ heal = @ }] }]",
    "damage.types.Fire.mitigation = @",
    "calculations.C.formula = @\neffects.E.on_apply = [{ damage = 4, calculation = 'C' }]",
];

static WORLD: LazyLock<World> = LazyLock::new(|| {
    let mut world = play::world(&rules::KNOWN[0]);
    world.load(include_bytes!("../../crates/statblock/tests/fixtures/v1/world.save")).unwrap();
    world
});

libfuzzer_sys::fuzz_target!(init: seeds::plant(make_seeds), |data: &[u8]| {
    let Some((&place, text)) = data.split_first() else { return };
    let text = String::from_utf8_lossy(text);
    if place % 2 == 0 {
        evaluate(&text);
    } else {
        let line = PLACES[usize::from(place / 2) % PLACES.len()].replace('@', &format!("'''{text} '''"));
        rules::load_and_play([Layer::new().file("named.toml", NAMED).file("formula.toml", line)]);
    }
});

/// Every span must be one that a console can cut out of the text.
fn evaluate(text: &str) {
    let entities = play::few_entities(&WORLD);
    match WORLD.evaluate(text, &[("hero", entities[0]), ("target", entities[0]), ("source", entities[1])]) {
        Ok(evaluation) => {
            assert!(evaluation.value.is_finite());
            for part in evaluation.unmet {
                show([&text[part.span], &text[part.actual_span]].concat());
            }
        }
        Err(error) => show(format_args!("{error}: {}", &text[error.span.clone()])),
    }
}

fn make_seeds() -> Vec<Vec<u8>> {
    let rules = String::from_utf8([seeds::files(".toml"), seeds::blocks("toml")].concat().concat()).unwrap();
    let written = rules.split('"').filter(|text| text.contains(['(', '*']) && !text.contains('\n'));
    let scenarios = String::from_utf8(seeds::blocks("scenario").concat()).unwrap();
    let typed = scenarios.lines().filter_map(|line| line.strip_prefix("expect ")).step_by(8);
    let written = written
        .zip((1..=u8::MAX).step_by(2).cycle())
        .map(|(text, place)| [&[place], text.as_bytes()].concat());
    written.chain(typed.map(|text| [&[0], text.as_bytes()].concat())).collect()
}
