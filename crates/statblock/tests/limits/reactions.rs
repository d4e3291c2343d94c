//! Hooks, links between entities, conversions and casts, where those loop or fan out.

use std::time::Duration;

use statblock::{Command, Entity, EventKind, Hit, Limit, Rules, World};

use crate::cap::cap;
use crate::{assert_refused_whole, limits, repeat, scene};

fn gold(world: &World, entity: Entity) -> f64 {
    world.value(entity, world.rules().attribute("Gold").unwrap()).unwrap()
}

fn health(world: &World, entity: Entity) -> f64 {
    world.vital(entity, world.rules().vital("Health").unwrap()).unwrap().value
}

#[track_caller]
fn assert_loads_up_to(most: usize, message: &str, text: impl Fn(usize) -> String) {
    Rules::from_toml(&text(most)).unwrap();
    for count in [most + 1, most * 20] {
        let error = Rules::from_toml(&text(count)).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

fn damage_types(count: usize) -> String {
    "vitals.Health = 1e6\n".to_owned() + &repeat(count, |n| format!("damage.types.T{n:04} = {{}}\n"))
}

/// `v0` is 1, and each later value is 1 more than the one before.
fn counting_values(count: usize) -> String {
    format!("{{ v0 = 1{} }}", repeat(count - 1, |n| format!(", v{} = 'v{n} + 1'", n + 1)))
}

#[test]
fn each_list_has_its_most() {
    cap!();
    for owner in [
        "effects.E.let = LET",
        "abilities.A.let = LET",
        "effects.E.hooks = [{ on = 'healing', add = 1, let = LET }]",
    ] {
        assert_loads_up_to(64, "more than 64 named values", |count| {
            owner.replace("LET", &counting_values(count))
        });
    }
    assert_loads_up_to(64, "more than 64 vars", |count| {
        repeat(count, |n| format!("effects.E.vars.v{n} = 0\n"))
    });
    assert_loads_up_to(256, "more than 256", |count| {
        format!("effects.E.hooks = [{}]", "{ on = 'healing', add = 1 },".repeat(count))
    });
    assert_loads_up_to(256, "more than 256 timeline entries", |count| {
        format!(
            "abilities.A = {{ active = 2, timeline = [{}] }}",
            "{ at = 1, do = [{ emit = 'Beat' }] },".repeat(count)
        )
    });
    assert_loads_up_to(64, "from 1 to 64 parts", |count| {
        damage_types(count) + "[[effects.E.on_apply]]\n" + &repeat(count, |n| format!("damage.T{n:04} = 1\n"))
    });
    assert_loads_up_to(64, "from 1 to 64 pools", |count| {
        let names = repeat(count, |n| format!("'V{n}',"));
        repeat(count, |n| format!("vitals.V{n} = 1\n")) + &format!("damage.types.T.vitals = [{names}]")
    });
    assert_loads_up_to(64, "more than 64 conversions", |count| {
        let pair = |n| format!("{{ from = 'T{:04}', to = 'T{:04}', share = 1 }},", 2 * n, 2 * n + 1);
        damage_types(2 * count) + &format!("damage.conversions = [{}]", repeat(count, pair))
    });
}

#[test]
fn conversions_that_double_the_parts_at_each_step() {
    cap!();
    let text = |steps: usize| {
        let pair = |n| format!("{{ from = 'T{n:04}', to = 'T{:04}', extra = 1 }},", n + 1).repeat(2);
        damage_types(steps + 1) + &format!("damage.conversions = [{}]", repeat(steps, pair))
    };
    for steps in [6, 32] {
        assert!(Rules::from_toml(&text(steps)).unwrap_err().to_string().contains("more than 64 ways"));
    }
    let (mut world, rules, hero) = scene(&text(5));
    let hit = Hit::new(1.0).damage_type(rules.damage_type("T0000").unwrap());
    assert_eq!(world.damage(hero, hit).unwrap().dealt, 63.0);
}

#[test]
fn parts_of_a_hit_that_each_pass_a_long_line_of_conversions() {
    cap!();
    let step = |n| format!("{{ from = 'T{n:04}', to = 'T{:04}', share = 0.5 }},", n + 1);
    let (mut world, rules, hero) =
        scene(&(damage_types(65) + &format!("damage.conversions = [{}]", repeat(63, step))));
    let hit = |count| rules.all().take(count).fold(Hit::new(0.0), |hit, kind| hit.part(kind, 1.0));
    assert!((world.damage(hero, hit(64)).unwrap().dealt - 64.0).abs() < 1e-9);
    assert_refused_whole(&mut world, &Command::damage(hero, hit(65)), "64 parts");
}

#[test]
fn a_cast_with_the_most_params_named_values_and_entries() {
    cap!();
    let entries =
        repeat(256, |n| format!("{{ at = {n}, do = [{{ base = 'Gold', add = 'v63 + params.p63' }}] }},"));
    let (mut world, rules, hero) = scene(&format!(
        "attributes.Gold = 0\nitems.Book.abilities = ['A']\n[abilities.A]\nactive = 255\ntimeline = [{entries}]\nlet = {}\n{}",
        counting_values(64),
        repeat(64, |n| format!("params.p{n} = 1\n")),
    ));
    world.equip(hero, rules.item("Book").unwrap()).unwrap();
    world.activate(hero, rules.ability("A").unwrap()).unwrap();
    world.load(&world.save()).unwrap();
    world.advance(Duration::from_secs(255));
    assert_eq!(gold(&world, hero), 256.0 * 65.0);
}

#[test]
fn depth_of_hooks_that_set_each_other_off() {
    cap!();
    // The hook of rank n answers only a hit of n, with a hit of n + 1.
    let (mut world, rules, hero) = scene(
        "vitals.Health = 1e6
         effects.Relay.hooks = [{ on = 'incoming', if = 'amount == magnitude', do = [{ damage = 'amount + 1' }] }]",
    );
    let relay = |world: &mut World, rank: u32| {
        world.apply(hero, rules.effect("Relay").unwrap().with().magnitude(rank.into())).unwrap();
    };
    (1..32).for_each(|rank| relay(&mut world, rank));
    world.damage(hero, 1.0).unwrap();
    assert_eq!(health(&world, hero), 1e6 - 32.0 * 33.0 / 2.0);
    relay(&mut world, 32);
    assert_refused_whole(&mut world, &Command::damage(hero, 1.0), "32 deep");
}

#[test]
fn breadth_of_hooks_that_set_each_other_off() {
    cap!();
    // Each order of the 20 hooks is a way for a hit to go, and there are 10^18.
    let hooks = "{ on = 'incoming', do = [{ damage = 1 }] },".repeat(20);
    let (mut world, _, hero) =
        scene(&format!("innate = ['Echo']\nvitals.Health = 1e9\neffects.Echo.hooks = [{hooks}]"));
    assert_refused_whole(&mut world, &Command::damage(hero, 1.0), "1000000 actions");
}

#[test]
fn a_hook_that_applies_its_own_effect_again() {
    cap!();
    let (mut world, _, hero) = scene(
        "innate = ['Hydra']
         vitals.Health = 1e6
         effects.Hydra.hooks = [{ on = 'incoming', do = [{ apply = 'Hydra' }, { damage = 1 }] }]",
    );
    assert_refused_whole(&mut world, &Command::damage(hero, 1.0), "32 deep");
}

#[test]
fn a_hook_that_fails_late_on_each_of_many_hits() {
    cap!();
    let many = |action: &str| format!("{{ {action} }},").repeat(300);
    let (mut world, rules, hero) = scene(&format!(
        "innate = ['Ward']
         attributes.Gold = 0
         vitals.Health = 1e6
         effects.Ward.hooks = [{{ on = 'incoming', cooldown = 1, do = [{{ heal = 1 }}, {{ heal = '1 / target.Gold' }}] }}]
         effects.Storm.on_apply = [{}]
         effects.Hail.on_apply = [{}]",
        many("apply = 'Hail'"),
        many("damage = 1"),
    ));
    world.set_recorded_events(&[EventKind::FormulaFailed]);
    world.apply(hero, rules.effect("Storm").unwrap()).unwrap();
    assert_eq!((health(&world, hero), world.events().len()), (1e6 - 90_000.0, 90_000));
}

#[test]
fn breadth_of_triggers_that_chain_once() {
    cap!();
    let text = |count| {
        let triggers = "{ on = 'damaged', chain = 'once', do = [{ damage = 1 }] },".repeat(count);
        format!("innate = ['Echo']\nvitals.Health = 1e6\neffects.Echo.triggers = [{triggers}]")
    };
    let (mut world, _, hero) = scene(&text(4));
    world.damage(hero, 1.0).unwrap();
    assert_eq!((limits(&world), health(&world, hero)), (vec![], 1e6 - (1.0 + 4.0 + 12.0 + 24.0 + 24.0)));
    let (mut world, _, hero) = scene(&text(100));
    world.damage(hero, 1.0).unwrap();
    assert_eq!(limits(&world), [Limit::Chain]);
}

#[test]
fn abilities_that_use_themselves() {
    cap!();
    let again = "[{ base = 'Gold', add = 1 }, { activate = 'A', free = true }]";
    let twice =
        "[{ base = 'Gold', add = 1 }, { activate = 'A', free = true }, { activate = 'A', free = true }]";
    for (keys, most_uses) in [
        (format!("do = {again}"), 64.0),
        (format!("do = {twice}"), 10_100.0),
        (format!("active = 0, on_end = {twice}"), 10_100.0),
        (format!("active = 1, recast = 'restart', timeline = [{{ at = 0, do = {twice} }}]"), 10_100.0),
        (format!("active = 1, recast = 'restart', do = [{{ cancel = 'A' }}], on_cancel = {twice}"), 10_100.0),
    ] {
        let (mut world, rules, hero) = scene(&format!(
            "attributes.Gold = 0\nabilities.A = {{ {keys} }}\neffects.Go.on_apply = [{{ activate = 'A', free = true }}]"
        ));
        world.apply(hero, rules.effect("Go").unwrap().with().source(hero)).unwrap();
        assert_eq!(limits(&world), [Limit::Chain], "{keys}");
        assert!((32.0..=most_uses).contains(&gold(&world, hero)), "{keys}: {}", gold(&world, hero));
        world.load(&world.save()).unwrap();
    }
}

#[test]
fn endings_that_bring_the_effect_back_to_end_at_once() {
    cap!();
    let again = "[{ apply = 'E' }, { retime = 'E', set = 0 }]";
    for keys in [
        format!("on_expire = {again}"),
        format!("on_remove = {again}"),
        "period = { every = 2, partial = true }, on_pulse = [{ apply = 'E' }, { retime = 'E', set = 0 }], on_expire = [{ apply = 'E' }, { retime = 'E', set = 0 }]".into(),
        "on_remove = [{ apply = 'E', magnitude = 0 }], magnitude = 1, vars.left = { start = 'magnitude', ends_at = 0 }".into(),
    ] {
        let (mut world, rules, hero) = scene(&format!("effects.E = {{ duration = 1, {keys} }}"));
        world.apply(hero, rules.effect("E").unwrap()).unwrap();
        assert_eq!(world.advance(Duration::from_secs(1)), Duration::ZERO);
        assert_eq!((limits(&world), world.instances(hero).unwrap().count()), (vec![Limit::Chain], 0), "{keys}");
    }
}

#[test]
fn holders_that_pass_an_effect_on_to_their_holders() {
    cap!();
    let (mut world, rules, hero) = scene(
        "effects.Bond.duration = inf
         effects.Rumour.on_apply = [{ apply = 'Rumour', to = { holders = 'Bond' }, from = 'target' }]
         effects.Tide.on_apply = [{ apply = 'Wave', to = { holders = 'Bond' } }]
         effects.Wave.on_apply = [{ apply = 'Drop', to = { holders = 'Bond' } }]
         effects.Drop.on_apply = [{ emit = 'Splash', to = { holders = 'Bond' } }]",
    );
    let from_hero = |name| rules.effect(name).unwrap().with().source(hero);
    for _ in 0..200 {
        let friend = world.spawn();
        world.apply(friend, from_hero("Bond")).unwrap();
        world.apply(hero, rules.effect("Bond").unwrap().with().source(friend)).unwrap();
    }
    assert_refused_whole(&mut world, &Command::apply(hero, from_hero("Rumour")), "32 deep");
    assert_refused_whole(&mut world, &Command::apply(hero, from_hero("Tide")), "1000000 actions");
}

#[test]
fn a_mark_that_moves_through_a_crowd() {
    cap!();
    let (mut world, rules, hero) = scene("effects.Mark.max_holders = 2");
    let mark = rules.effect("Mark").unwrap();
    let crowd: Vec<Entity> = (0..50_000).map(|_| world.spawn()).collect();
    crowd.iter().for_each(|&entity| _ = world.apply(entity, mark.with().source(hero)).unwrap());
    let marked = crowd.iter().filter(|&&entity| world.stacks(entity, mark) == Ok(1));
    assert!(marked.eq(&crowd[49_998..]));
}

#[test]
fn owners_that_share_a_kill() {
    cap!();
    for (ring, credited) in [(3, 3), (1_000, 257)] {
        let (mut world, rules, victim) = scene(
            "attributes.Gold = 0
             effects.Pet = { shares_kills = true, triggers = [{ on = 'dealt_kill', do = [{ base = 'Gold', add = 1 }] }] }",
        );
        let pets: Vec<Entity> = (0..ring).map(|_| world.spawn()).collect();
        for (&pet, &owner) in pets.iter().zip(pets.iter().cycle().skip(1)) {
            world.apply(pet, rules.effect("Pet").unwrap().with().source(owner)).unwrap();
        }
        world.kill(victim, Some(pets[0])).unwrap();
        let purses: Vec<f64> = pets.iter().map(|&pet| gold(&world, pet)).collect();
        assert_eq!(purses, [vec![1.0; credited], vec![0.0; ring - credited]].concat());
    }
}
