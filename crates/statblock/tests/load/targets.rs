//! `no-target` warns of an ability that the engine turns on its user.

use std::time::Duration;

use statblock::{Layer, Rules, World};

use super::layer;

const COMMON: &str = "
    tags = ['Foe']
    vitals.Health = 100
    damage.types = { Fire = {}, Cold = {} }
    kits.Mage.abilities = ['Cast']
    effects.Burn = { duration = 2, period = 1, on_pulse = [{ damage = 1 }] }
    effects.Bomb = { duration = 1, on_expire = [{ apply = 'Bomb' }, { apply = 'Burn' }] }
    effects.Curse.status = 'Status.Debuff.Curse'
    effects.Bane = { requires = ['Foe'], on_apply = [{ damage = 1 }] }
    effects.Renew = { duration = 1, on_expire = [{ heal = 1 }, { apply = 'Renew' }] }
    [abilities.Cast]
    active = 2
";

/// Whether the review warns, and whether a use without a target hurts or curses the user.
fn outcome(keys: &str) -> (bool, bool) {
    let (rules, found) = Rules::review([layer(&format!("{COMMON}{keys}"))], []);
    let rules = rules.unwrap_or_else(|| panic!("{keys}: {found:?}"));
    let mut world = World::new(rules.clone());
    let mage = world.spawn_kit(rules.kit("Mage").unwrap()).unwrap();
    let is_used = world.activate(mage, rules.ability("Cast").unwrap()).is_ok();
    world.advance(Duration::from_secs(3));
    let is_hurt = world.vital(mage, rules.vital("Health").unwrap()).unwrap().value < 100.0;
    let is_cursed = world.has_tag(mage, rules.tag("Status.Debuff").unwrap()).unwrap();
    (found.iter().any(|found| found.code() == Some("no-target")), is_used && (is_hurt || is_cursed))
}

#[test]
fn the_warning_agrees_with_the_engine() {
    for (keys, is_harmed) in [
        ("do = [{ damage = 1 }]", true),
        ("do = [{ damage = { Fire = 1, Cold = 1 } }]", true),
        ("do = [{ then = [{ kill = true }] }]", true),
        ("do = [{ apply = 'Bomb' }]", true),
        ("do = [{ apply = 'Curse' }]", true),
        ("on_end = [{ damage = 1 }]", true),
        ("timeline = [{ at = 1, do = [{ damage = 1 }] }]", true),
        ("target_effects = ['Burn']", true),
        ("do = [{ damage = 1 }]\ntarget = 'required'", false),
        ("do = [{ damage = 1 }]\ntarget = 'optional'", false),
        ("do = [{ damage = 1 }]\ntarget_requires = ['Foe']", false),
        ("do = [{ damage = 1 }]\nif = 'not target.is(source)'", false),
        ("do = [{ damage = 1, if = 'not target.is(source)' }]", false),
        ("do = [{ damage = 1, to = { holders = 'Burn' } }]", false),
        ("do = [{ apply = 'Bane' }, { apply = 'Renew' }]", false),
        ("on_hit = [{ damage = 1 }]", false),
    ] {
        assert_eq!(outcome(keys), (is_harmed, is_harmed), "{keys}");
    }
}

#[test]
fn harm_that_is_meant_for_the_user_has_no_warning() {
    for keys in [
        "do = [{ damage = 1 }]\ntarget = 'self'",
        "do = [{ damage = 1, to = 'source' }]",
        "do = [{ then = [{ damage = 1 }], to = 'source' }]",
        "do = [{ damage = 1 }]\non_event = 'Foe'",
        "effects = ['Burn']",
    ] {
        assert_eq!(outcome(keys), (false, true), "{keys}");
    }
}

#[test]
fn changing_an_ability_of_a_pack_brings_no_warning() {
    let layers = [Layer::pack("adventure").unwrap(), layer("abilities.Strike.cooldown = 2")];
    assert_eq!(Rules::review(layers, []).1, []);
}
