//! What `[visibility]` keeps from clients of named values, vars, snapshots of modifiers and the parts of a hit.

use std::sync::LazyLock;

use statblock::{Detail, Entity, Hit, Rules, World};

use crate::game::{Game, Line, millis};

static RULES: LazyLock<Rules> = LazyLock::new(|| {
    Rules::from_toml(
        r#"
        tags = ["Trait.Secret", "Trait.Plain"]
        vitals = { Health = 1000, Sanity = 100, Nerve = 100 }
        kits.Mage.abilities = ["Chant", "Whisper"]

        [damage.types]
        Fire = {}
        Dread.vital = "Sanity"
        Doubt.vital = "Nerve"
        Horror.vitals = ["Sanity", "Health"]

        [effects]
        Seal = { status = "Status.Seal", duration = 60, let = { code = "source.total('Gift')" } }
        Gift = { duration = 60 }
        Count = { duration = 60, vars = { left = { start = "magnitude", rate = -0.01 } } }
        Hidden = { status = "Status.Hidden", vars = { left = "magnitude" }, let = { twice = "2 * magnitude" } }
        Talent = { modifiers = [{ of = "damage", add = "magnitude" }] }
        Burn = { status = "Status.Burn", duration = 60, period = 50, on_pulse = [{ damage = 1, type = "Fire" }] }
        Itch = { duration = 1, period = 1, on_pulse = [{ damage = 1, type = "Fire" }] }

        [abilities]
        Chant = { active = 60, let = { code = "source.total('Gift')" }, on_hit = [{ damage = "code", type = "Fire" }] }
        Whisper = { tags = ["Trait.Plain"], do = [{ apply = "Itch" }] }

        [visibility]
        vitals = { Sanity = "server", Nerve = "server" }
        effects = { Hidden = "server", Itch = "server" }
        abilities = { Chant = "public", Whisper = "server" }
        tags = { "Trait.Secret" = "server" }
        "#,
    )
    .unwrap()
});

/// Client 0 owns the mage, 1 owns the victim, and 2 watches.
fn play(act: impl Fn(&mut World, Entity, Entity)) -> Game {
    let mut game = Game::new(1);
    game.world = World::new(RULES.clone());
    let [mage, victim] = [(); 2].map(|()| game.world.spawn_kit(RULES.kit("Mage").unwrap()).unwrap());
    for owns in [Some(mage), Some(victim), None] {
        game.join(Line::round_trip(100), owns);
    }
    game.run(millis(2000));
    game.players.iter_mut().for_each(|player| player.received.clear());
    act(&mut game.world, mage, victim);
    game.run(millis(2000));
    game.assert_agreement();
    game
}

/// For each client, whether its bytes tell the two games apart. A packet starts with the random mark of a connection.
fn who_can_tell(act: impl Fn(&mut World, Entity, Entity, bool)) -> [bool; 3] {
    let games =
        [false, true].map(|is_second| play(|world, mage, victim| act(world, mage, victim, is_second)));
    [0, 1, 2].map(|player| {
        let [first, second] =
            [0, 1].map(|game| games[game].players[player].received.iter().map(|packet| &packet[5..]));
        first.ne(second)
    })
}

fn give(world: &mut World, entity: Entity, effect: &str, is_larger: bool) {
    let magnitude = if is_larger { 8.0 } else { 7.0 };
    world.apply(entity, RULES.effect(effect).unwrap().with().magnitude(magnitude)).unwrap();
}

#[test]
fn vars_go_as_far_as_their_effect() {
    assert_eq!(who_can_tell(|world, mage, _, which| give(world, mage, "Count", which)), [true, false, false]);
    assert_eq!(who_can_tell(|world, mage, _, which| give(world, mage, "Hidden", which)), [false; 3]);
}

#[test]
fn named_values_go_only_to_the_owner_of_the_holder_or_the_user() {
    let sealed = who_can_tell(|world, mage, victim, which| {
        give(world, mage, "Gift", which);
        world.apply(victim, RULES.effect("Seal").unwrap().with().source(mage)).unwrap();
    });
    assert_eq!(sealed, [true, true, false]);
    let chanted = who_can_tell(|world, mage, victim, which| {
        give(world, mage, "Gift", which);
        world.activate(mage, RULES.ability("Chant").unwrap().at(victim)).unwrap();
    });
    assert_eq!(chanted, [true, false, false]);
}

#[test]
fn a_snapshot_tells_no_one_else_of_its_sources_private_modifiers() {
    let told = who_can_tell(|world, mage, victim, which| {
        give(world, mage, "Talent", which);
        world.apply(victim, RULES.effect("Burn").unwrap().with().source(mage)).unwrap();
        world.activate(mage, RULES.ability("Chant").unwrap().at(victim)).unwrap();
    });
    assert_eq!(told, [true, false, false]);
}

#[test]
fn a_hit_keeps_its_hidden_tags() {
    for (tag, is_told) in [("Trait.Secret", false), ("Trait.Plain", true)] {
        let told = who_can_tell(|world, mage, victim, is_tagged| {
            let hit = Hit::new(5.0).source(mage);
            world.damage(victim, if is_tagged { hit.tag(RULES.tag(tag).unwrap()) } else { hit }).unwrap();
        });
        assert_eq!(told, [is_told; 3], "{tag}");
    }
}

#[test]
fn a_later_pulse_does_not_tell_that_a_hidden_ability_began_it() {
    let told = who_can_tell(|world, mage, victim, is_cast| match is_cast {
        true => drop(world.activate(mage, RULES.ability("Whisper").unwrap().at(victim)).unwrap()),
        false => drop(world.apply(victim, RULES.effect("Itch").unwrap().with().source(mage)).unwrap()),
    });
    assert_eq!(told, [false; 3]);
}

#[test]
fn a_hit_is_told_if_it_can_reach_a_pool_that_is_shown() {
    for (types, is_told) in [
        (&["Dread"][..], false),
        (&["Dread", "Doubt"], false),
        (&["Dread", "Fire"], true),
        (&["Horror"], true),
    ] {
        let game = play(|world, _, victim| {
            let add_part = |hit: Hit, name: &&str| hit.part(RULES.damage_type(name).unwrap(), 150.0);
            world.damage(victim, types.iter().fold(Hit::new(0.0), add_part)).unwrap();
        });
        let mut events = game.players[2].events.iter();
        assert_eq!(
            events.any(|event| matches!(event.detail(), Detail::Damaged { .. })),
            is_told,
            "{types:?}"
        );
    }
}
