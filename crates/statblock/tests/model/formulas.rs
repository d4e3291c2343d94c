//! Random formulas, with few brackets, through both evaluators.

use statblock::{Rules, World};

use crate::fact::is_close;
use crate::generate::Rng;
use crate::naive::formula::{Formula, Scope};
use crate::naive::tree::Name;

const CURVES: &str = "
curves.Ramp.points = [[-1, 3], [0, 0], [2.5, 4]]
curves.Stairs = { points = [[0, 1], [0.3, 2], [2, -3]], interpolation = 'step' }
functions.mix = { args = ['x', 'y'], formula = 'x * 2 - y' }
";
/// Some of their sums and products miss a whole number, a half or each other by dust.
const NUMBERS: [f64; 10] = [0.0, 1.0, 2.0, 3.0, 0.1, 0.2, 0.3, 1.15, 2.5, 100.0];
const FORMULAS_IN_A_RULESET: usize = 40;

struct Arguments([f64; 2]);

impl Scope for Arguments {
    fn word(&self, word: Name) -> Option<f64> {
        Some(self.0[usize::from(word == "b")])
    }

    fn ask(&self, _: Option<Name>, _: Name, subject: Name) -> f64 {
        panic!("no entity has {subject}")
    }
}

fn joined(rng: &mut Rng, operators: &[&str], mut operand: impl FnMut(&mut Rng) -> String) -> String {
    let mut text = operand(rng);
    while rng.percent(35) {
        text = format!("{text} {} {}", rng.pick(operators), operand(rng));
    }
    text
}

fn logic(rng: &mut Rng, depth: usize) -> String {
    let sum = |rng: &mut Rng| joined(rng, &["+", "-", "*", "*", "/", "%", "^"], |rng| operand(rng, depth));
    if rng.percent(65) {
        return sum(rng);
    }
    joined(rng, &["and", "or"], |rng| match rng.below(4) {
        0 => format!("not {}", sum(rng)),
        1 => sum(rng),
        _ => format!("{} {} {}", sum(rng), rng.pick(&["==", "!=", "<", "<=", ">", ">="]), sum(rng)),
    })
}

fn operand(rng: &mut Rng, depth: usize) -> String {
    let sign = if rng.percent(15) { "-" } else { "" };
    let (function, arity) = match rng.below(if depth == 0 { 2 } else { 5 }) {
        0 => return format!("{sign}{}", rng.pick(&NUMBERS)),
        1 => return format!("{sign}{}", rng.pick(&["a", "b"])),
        2 | 3 => (rng.pick(&["", "abs", "floor", "ceil", "round", "sqrt", "exp", "ln", "Ramp", "Stairs"]), 1),
        _ => rng.pick(&[("if", 3), ("clamp", 3), ("min", 2), ("min", 3), ("max", 2), ("mix", 2)]),
    };
    format!("{sign}{function}({})", Vec::from_iter((0..arity).map(|_| logic(rng, depth - 1))).join(", "))
}

#[test]
fn formulas_give_what_the_model_gives() {
    let (mut numbers, mut failures, mut differences) = (0, 0, 0);
    let naive = crate::naive::rules::Rules::parse(CURVES);
    for seed in crate::seeds() {
        let mut rng = Rng::new(seed, "formulas");
        // The loader refuses a formula that is constant and not finite.
        let texts = Vec::from_iter(
            (0..FORMULAS_IN_A_RULESET).map(|_| format!("if(a >= 0, {}, 0)", logic(&mut rng, 2))),
        );
        let define =
            |(index, text)| format!("functions.f{index} = {{ args = ['a', 'b'], formula = '{text}' }}\n");
        let rules =
            Rules::from_toml(&(CURVES.to_owned() + &String::from_iter(texts.iter().enumerate().map(define))))
                .unwrap();
        let mut world = World::new(rules.clone());
        let entity = world.spawn();
        for (index, text) in texts.iter().enumerate() {
            let arguments = [rng.pick(&NUMBERS), -rng.pick(&NUMBERS) + 0.0];
            let expected = Formula::parse(text).value(&naive, &Arguments(arguments));
            let result = world.call(entity, rules.function(&format!("f{index}")).unwrap(), &arguments).ok();
            if !result.map_or(!expected.is_finite(), |result| is_close(expected, result)) {
                differences += 1;
                println!("{text} of {arguments:?} is {result:?}, and in the model {expected}");
            }
            *if result.is_some() { &mut numbers } else { &mut failures } += 1;
        }
    }
    assert_eq!(differences, 0, "formulas differ");
    assert!(numbers > failures && failures > 0, "{numbers} numbers and {failures} failures");
}
