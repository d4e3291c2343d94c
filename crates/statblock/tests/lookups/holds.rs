//! Finding things by handle, and reading custom holds back.

use statblock::{CustomHold, ErrorKind, Operation, Rules, SourceKind, World};

pub const RULES: &str = "
    tags = ['Cursed']
    attributes = { Armour = 0, Speed = 1, Tenacity = 0 }
    abilities.Blink.params = { range = 1, cost = 0 }
    items.Boots = {}
    [effects.Slow]
    neutral = 1
    resisted_by = 'Tenacity'
    modifiers = [{ attribute = 'Speed', multiply = 'magnitude' }]
    [effects.Thorns]
    stacking = 'count'
    params = { power = 1, reach = 2 }
    modifiers = [{ attribute = 'Armour', add = 'params.power' }]
";

pub fn ring(rules: &Rules) -> CustomHold {
    let param = |name| rules.param(name).unwrap();
    let thorns = rules.effect("Thorns").unwrap();
    CustomHold::new("Ring of Brambles", SourceKind::Item)
        .effect(thorns.with().param(param("power"), 7.0).stacks(3))
        .effect(rules.effect("Slow").unwrap().with().magnitude(0.5).source_kind(SourceKind::Area))
        .effect(thorns)
        .modifier(rules.attribute("Armour").unwrap(), Operation::Increase, 0.25)
        .tag(rules.tag("Cursed").unwrap())
        .ability(rules.ability("Blink").unwrap(), &[(param("range"), 9.0)])
}

fn setting() -> (Rules, World) {
    let rules = Rules::from_toml(RULES).unwrap();
    (rules.clone(), World::new(rules))
}

#[test]
fn a_handle_leads_to_its_entity_until_it_ends() {
    let (rules, mut world) = setting();
    world.spawn();
    let hero = world.spawn();
    let worn = world.hold_custom(hero, ring(&rules)).unwrap();
    let (holder, view) = world.find_hold(worn).unwrap();
    assert_eq!((holder, view.name(), view.id()), (hero, "Ring of Brambles", worn));
    let instances: Vec<_> = world.instances(hero).unwrap().map(|view| (view.id(), view.stacks())).collect();
    assert_eq!(instances.len(), 3);
    for &(id, stacks) in &instances {
        let (holder, view) = world.find_instance(id).unwrap();
        assert_eq!((holder, view.stacks(), view.hold()), (hero, stacks, Some(worn)));
    }

    let (_, other) = setting();
    assert_eq!(other.find_hold(worn).unwrap_err().kind(), ErrorKind::Foreign);
    assert_eq!(other.find_instance(instances[0].0).unwrap_err().kind(), ErrorKind::Foreign);
    world.release(worn).unwrap();
    assert_eq!(world.find_hold(worn).unwrap_err().kind(), ErrorKind::Stale);
    assert_eq!(world.custom_hold(worn).unwrap_err().kind(), ErrorKind::Stale);
    assert_eq!(world.find_instance(instances[0].0).unwrap_err().kind(), ErrorKind::Stale);
}

#[test]
fn a_custom_hold_shows_its_contents() {
    let (rules, _) = setting();
    let ring = ring(&rules);
    assert_eq!((ring.label(), ring.kind()), ("Ring of Brambles", SourceKind::Item));
    let effects = ring.effects().map(|held| (rules.name(held.effect).unwrap(), held.magnitude, held.stacks));
    assert!(effects.eq([("Thorns", None, 3), ("Slow", Some(0.5), 1), ("Thorns", None, 1)]));
    assert_eq!(ring.effects().next().unwrap().params, [(rules.param("power").unwrap(), 7.0)]);
    assert!(
        ring.modifiers()
            .map(|modifier| (modifier.operation, modifier.value))
            .eq([(Operation::Increase, 0.25)])
    );
    assert!(ring.tags().eq([rules.tag("Cursed").unwrap()]));
    assert!(ring.abilities().map(|grant| grant.params).eq([[(rules.param("range").unwrap(), 9.0)]]));
}

#[test]
fn a_custom_hold_reads_back_as_it_was_before_resistance() {
    for tenacity in [0.0, 0.75] {
        let (rules, mut world) = setting();
        let hero = world.spawn();
        let charm = CustomHold::new("Charm", SourceKind::Item)
            .modifier(rules.attribute("Tenacity").unwrap(), Operation::Add, tenacity)
            .effect(rules.effect("Thorns").unwrap().with().stacks(2));
        let charm_hold = world.hold_custom(hero, charm.clone()).unwrap();
        let worn = world.hold_custom(hero, ring(&rules)).unwrap();
        assert_eq!(world.value(hero, rules.attribute("Speed").unwrap()), Ok(0.5 + tenacity / 2.0));
        assert_eq!(world.custom_hold(worn), Ok(ring(&rules)));
        assert_eq!(world.custom_hold(charm_hold), Ok(charm));

        let mut later = World::new(rules.clone());
        later.load(&world.save()).unwrap();
        assert_eq!(later.custom_hold(worn), Ok(ring(&rules)));
    }
}

#[test]
fn values_given_to_the_whole_hold_read_back_on_its_effects() {
    let (rules, mut world) = setting();
    let hero = world.spawn();
    let thorns = rules.effect("Thorns").unwrap();
    let reach = rules.param("reach").unwrap();
    let empty = CustomHold::new("Belt", SourceKind::Item);
    let belt = empty.clone().effect(thorns).with().magnitude(4.0).param(reach, 5.0).source(hero);
    let worn = world.hold_custom(hero, belt).unwrap();
    assert_eq!(world.custom_hold(worn), Ok(empty.effect(thorns.with().magnitude(4.0).param(reach, 5.0))));
}

#[test]
fn a_hold_that_was_read_back_after_a_reload_can_be_held() {
    let (rules, mut world) = setting();
    let hero = world.spawn();
    let worn = world.hold_custom(hero, ring(&rules)).unwrap();
    let changed = RULES.replace("range = 1, ", "").replace("reach = 2", "range = 2").replace("Slow", "Snare");
    world.reload(Rules::from_toml(&changed).unwrap()).unwrap();
    let ring = world.custom_hold(worn).unwrap();
    assert_eq!((ring.effects().len(), ring.abilities().next().unwrap().params), (2, vec![]));
    let heir = world.spawn();
    world.hold_custom(heir, ring).unwrap();
    assert_eq!(world.value(heir, rules.attribute("Armour").unwrap()), Ok(27.5));
}

#[test]
fn a_hold_of_the_rules_is_no_custom_hold() {
    let (rules, mut world) = setting();
    let hero = world.spawn();
    let worn = world.equip(hero, rules.item("Boots").unwrap()).unwrap();
    let error = world.custom_hold(worn).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
    assert!(error.to_string().contains("`Boots` is not a custom hold"), "{error}");
}
