//! Rules written in Rust.

use statblock::build::*;
use statblock::{Layer, Rules};

use super::{fingerprint, layer, only_error};

#[test]
fn built_rules_equal_their_toml() {
    let toml = "
        tags = ['State.Wet']
        innate = ['Burn']
        attributes = { Power = 10, Speed = { base = 1, max = inf, final = 'floor(value)' } }
        vitals.Health = { max = 'Power', bands = [{ tag = 'State.Low', at_most = 0.25 }] }
        roles.auto_death = false
        damage = { params = { pierce = 0 }, types = { Fire = { shields = false }, Ice = {} } }
        curves.Ramp.points = [[0, 0], [1, 2.5]]
        kits.Mage = { base = { Power = 20, Speed = 2 }, vitals = [], abilities = [{ ability = 'Bolt', rank = 2 }] }
        renames.effects.Scorch = 'Burn'
        [effects.Burn]
        period = 1
        stacking = { mode = 'count', limit = 3 }
        modifiers = [{ attribute = 'Speed', override = 0 }]
        on_pulse = [{ damage = 'stacks', type = 'Fire', if = 'target.Power > 1' }]
        [abilities.Bolt]
        params = { rank = 1 }
        costs = { Health = 1 }
        do = [{ then = [{ apply = 'Burn', stacks = 'params.rank' }] }]";
    let burn = Effect::new()
        .period(1)
        .stacking(Stacking::from("count").limit(3))
        .modifiers([Modifier::new().attribute("Speed").override_with(0)])
        .on_pulse([Action::new().damage("stacks").damage_type("Fire").only_if("target.Power > 1")]);
    let bolt = Ability::new()
        .param("rank", 1)
        .cost("Health", 1)
        .actions([Action::new().then([Action::new().apply("Burn").stacks("params.rank")])]);
    let mage = Kit::new().base("Power", 20).base("Speed", 2).vitals([""; 0]);
    let damage = Damage::new()
        .param("pierce", 0)
        .damage_type("Fire", DamageType::new().shields(false))
        .damage_type("Ice", DamageType::new());
    let built = Layer::new()
        .tags(["State.Wet"])
        .innate(["Burn"])
        .attribute("Power", 10)
        .attribute("Speed", Attribute::new().base(1).max(f64::INFINITY).finish("floor(value)"))
        .vital("Health", Vital::new().max("Power").bands([Band::new().tag("State.Low").at_most(0.25)]))
        .roles(Roles::new().auto_death(false))
        .damage(damage)
        .curve("Ramp", Curve::new().points([[0.0, 0.0], [1.0, 2.5]]))
        .kit("Mage", mage.abilities([Grant::from("Bolt").param("rank", 2)]))
        .renames(Renames::new().effect("Scorch", "Burn"))
        .effect("Burn", burn)
        .ability("Bolt", bolt);
    assert_eq!(Rules::from_layers([built]).unwrap().fingerprint(), fingerprint(&[toml]));
}

#[test]
fn a_built_layer_changes_and_deletes() {
    let lower = layer("effects = { A = { duration = 1, period = 1 }, B = {} }");
    let upper = Layer::new().effect("A", Effect::new().duration(2)).effect("B", Effect::deleted());
    let rules = Rules::from_layers([lower, upper]).unwrap();
    assert_eq!(rules.fingerprint(), fingerprint(&["effects.A = { duration = 2, period = 1 }"]));
}

#[test]
fn a_diagnostic_names_the_path() {
    let effect = Effect::new().modifiers([Modifier::new().attribute("Power").add("target.Powr")]);
    let error = only_error([Layer::new().attribute("Power", 1).effect("Might", effect)]);
    assert_eq!(
        error.to_string(),
        "effects.Might.modifiers[0].add: error: unknown attribute or vital `Powr`\n  help: did you mean `Power`?"
    );
}

#[test]
fn a_name_is_defined_once_in_a_layer() {
    let error = only_error([layer("attributes.Power = 1").attribute("Power", 2)]);
    assert_eq!((error.file(), error.message()), ("attributes.Power", "`Power` is defined twice"));
}

#[test]
fn endless_nesting_is_refused() {
    let deep = (0..10_000).fold(Action::new().heal(1), |inner, _| Action::new().then([inner]));
    let error = only_error([Layer::new().effect("Deep", Effect::new().on_apply([deep]))]);
    assert!(error.message().contains("nests more than"), "{error}");
}
