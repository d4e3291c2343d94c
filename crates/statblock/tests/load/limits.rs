//! Rules that are huge, deep or mangled.

use statblock::{AttributeId, Layer, Rules, Severity, TagId};

use super::{diagnostics, layer, only_error};
use crate::cap::cap;

fn repeat(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

#[track_caller]
fn refuses(text: &str, message: &str) {
    let error = only_error([layer(text)]);
    assert!(error.message().contains(message), "{error}");
}

#[test]
fn chains_of_ten_thousand_load() {
    cap!();
    let link = |n: usize| {
        let next = n + 1;
        format!(
            "attributes.A{n} = 'A{next} + 1'
             effects.E{n}.on_apply = [{{ apply = 'E{next}', magnitude = 'source.A0' }}]
             effects.H{n} = {{ status = 'T{next}', suspended_by = ['Off'] }}
             cross_affects.C{n} = {{ when = 'T{n}', effects = ['H{n}'] }}
             kits.K{n}.base.A0 = {n}\n"
        )
    };
    let text = repeat(10_000, link) + "attributes.A10000 = 0\neffects.E10000 = {}\ntags = ['T0', 'Off']";
    let rules = Rules::from_toml(&text).unwrap();
    assert_eq!(rules.all::<AttributeId>().len(), 10_001);
    assert!(rules.all::<TagId>().len() > 20_000);
}

#[test]
fn a_long_cycle_is_one_short_error() {
    cap!();
    let text = repeat(10_000, |n| format!("attributes.A{n} = 'A{}'\n", (n + 1) % 10_000));
    refuses(&text, "A5 -> (9989 more) -> A9995");
}

#[test]
fn each_limit_has_its_error() {
    cap!();
    refuses(&"#".repeat((16 << 20) + 1), "larger than 16 MiB");
    refuses(&repeat(65_001, |n| format!("items.I{n} = {{}}\n")), "more than 65000 items");
    refuses(&repeat(65, |n| format!("effects.E.params.p{n} = 0\n")), "more than 64 params");
    let bands = repeat(33, |_| "{ tag = 'T', at_most = 1 },".into());
    refuses(&format!("vitals.V = {{ max = 1, bands = [{bands}] }}"), "more than 32 bands");
    refuses(&format!("tags = ['{}']", "a".repeat(257)), "longer than 256 bytes");
    refuses(&format!("attributes.A = '{}1'", " ".repeat(8192)), "longer than 8192 bytes");
    refuses(&format!("attributes.A = '{}1'", "(".repeat(4000)), "nests more than");
    refuses(
        &format!("effects.E.on_apply = {}[]{}", "[{ then = ".repeat(30), " }]".repeat(30)),
        "nests more than 48",
    );

    let bases = repeat(40, |n| format!("attributes.A{n} = \"base('A{}')\"\n", n + 1));
    refuses(&(bases + "attributes.A40 = 1"), "more than 32 derived bases");
    let calls = repeat(10_000, |n| format!("functions.f{n} = 'f{}() + A'\n", n + 1));
    refuses(&(calls + "functions.f10000 = 'A'\nattributes.A = 1"), "nests more than");
    let doubling = repeat(40, |n| format!("functions.f{n} = 'f{0}() + f{0}()'\n", n + 1));
    refuses(&(doubling + "functions.f40 = 'A'\nattributes.A = 1"), "steps");
    let reads = repeat(257, |n| format!("attributes.A{n} = 1\n"))
        + &repeat(257, |n| format!("[[effects.E.on_apply]]\nheal = 'source.A{n}'\n"));
    refuses(&reads, "more than 256 values");
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    cap!();
    let dotted = format!("{{ {}a = ", "a.".repeat(70));
    for text in [
        format!("tags = {}", "[".repeat(100_000)),
        format!("tags = {}{}", "[".repeat(100_000), "]".repeat(100_000)),
        format!("[{}a]", "a.".repeat(100_000)),
        format!("effects = {}1{}", dotted.repeat(70), " }".repeat(70)),
        format!("effects = {}1{}\n?", dotted.repeat(70), " }".repeat(70)),
    ] {
        assert!(Rules::from_toml(&text).is_err());
    }
}

#[test]
fn a_flood_of_errors_is_capped() {
    cap!();
    for line in [|n| format!("attributes.A{n} = 'Gone{n}'\n"), |n| format!("attributes.A{n} = = 1\n")] {
        let found = diagnostics(&repeat(1000, line));
        assert_eq!(found.len(), 201);
        assert_eq!(found[200].severity(), Severity::Note);
    }
}

#[test]
fn mangled_rules_either_load_or_say_why_not() {
    let pack = Layer::pack("adventure").unwrap();
    let original: Vec<char> = pack.files().next().unwrap().1.chars().collect();
    let signs: Vec<char> = "[]{}\"'=,.#\\\n\r\0 -0é".chars().collect();
    let mut state = 1_u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % bound
    };
    for _ in 0..300 {
        let mut text = original.clone();
        for _ in 0..=below(20) {
            let at = below(text.len() - 3);
            text.splice(at..at + below(3), vec![signs[below(signs.len())]; below(4)]);
        }
        let text: String = text.into_iter().collect();
        let (rules, found) = Rules::check([layer(&text)]);
        assert_eq!(rules.is_none(), found.iter().any(|each| each.severity() == Severity::Error), "{text}");
        assert!(found.iter().all(|each| each.line() > 0 && each.to_string().contains("help: ")), "{text}");
    }
}

#[test]
fn a_long_row_of_operators_is_not_nesting() {
    for (operator, expected) in
        [("+", 2000.0), ("-", -1996.0), ("*1+", 2000.0), (" or ", 1.0), (" and ", 1.0)]
    {
        let formula = vec!["A"; 1000].join(operator);
        let rules = Rules::from_toml(&format!("attributes = {{ A = 2, B = '{formula}' }}")).unwrap();
        let mut world = statblock::World::new(rules.clone());
        let entity = world.spawn();
        assert_eq!(world.value(entity, rules.attribute("B").unwrap()), Ok(expected), "{operator}");
    }
}
