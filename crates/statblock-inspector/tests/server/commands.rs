//! Commands from the page.

use statblock::{Command, Hit};

use super::*;

#[test]
fn each_verb_does_what_its_command_does() {
    let mut game = Game::new(Options::default().allow_commands());
    let [hero, goblin] = ["Cleric", "Goblin"].map(|kit| game.world.spawn_kit(kit).unwrap());
    let (rules, other) = (game.world.rules().clone(), handle(goblin));
    let (slow, bolt) = (rules.effect("Slow").unwrap(), rules.ability("FrostBolt").unwrap());
    let (plate, mud) = (rules.item("IronPlate").unwrap(), rules.tag("Surface.Mud").unwrap());
    let blow = Hit::new(30.0).damage_type(rules.damage_type("Physical").unwrap()).source(goblin);
    let cases = [
        (json!({ "verb": "equip", "name": "IronPlate" }), Command::equip(hero, plate)),
        (
            json!({ "verb": "damage", "number": 30, "name": "Physical", "other": other }),
            Command::damage(hero, blow),
        ),
        (json!({ "verb": "unequip", "name": "IronPlate" }), Command::unequip(hero, plate)),
        (json!({ "verb": "heal", "number": 2.5 }), Command::heal(hero, 2.5)),
        (
            json!({ "verb": "set", "name": "Stamina", "number": 50 }),
            Command::set(hero, rules.vital("Stamina").unwrap(), 50.0),
        ),
        (
            json!({ "verb": "set_base", "name": "MoveSpeed", "number": 2 }),
            Command::set_base(hero, rules.attribute("MoveSpeed").unwrap(), 2.0),
        ),
        (
            json!({ "verb": "apply", "name": "Slow", "number": 0.25, "other": other }),
            Command::apply(hero, slow.with().magnitude(0.25).source(goblin)),
        ),
        (json!({ "verb": "remove_effect", "name": "Slow" }), Command::remove_effect(hero, slow, None)),
        (
            json!({ "verb": "activate", "name": "FrostBolt", "other": other }),
            Command::activate(hero, bolt.at(goblin)),
        ),
        (
            json!({ "verb": "reset_cooldown", "name": "FrostBolt" }),
            Command::set_cooldown(hero, bolt, Duration::ZERO),
        ),
        (json!({ "verb": "tag", "name": "Surface.Mud" }), Command::tag(hero, mud)),
        (json!({ "verb": "untag", "name": "Surface.Mud" }), Command::untag(hero, mud)),
        (json!({ "verb": "kill" }), Command::kill(hero, None)),
        (json!({ "verb": "revive" }), Command::revive(hero, 1.0)),
    ];
    for (mut question, command) in cases {
        let mut twin = game.world.clone();
        twin.run(&command).unwrap();
        assert_ne!(game.world.state_hash(), twin.state_hash(), "{question} changes nothing");
        question["ask"] = "command".into();
        question["entity"] = handle(hero).into();
        game.value(question.clone());
        assert_eq!(
            (game.world.state_hash(), game.world.events()),
            (twin.state_hash(), twin.events()),
            "{question}"
        );
    }
}

#[test]
fn a_refused_command_says_why_and_changes_nothing() {
    let mut game = Game::new(Options::default().allow_commands());
    let hero = handle(game.world.spawn());
    let before = game.world.state_hash();
    let cases = [("apply", "Slwo", 1, "did you mean `Slow`"), ("damage", "Physical", -1, "invalid")];
    for (verb, name, number, words) in cases {
        let answer = game
            .ask(json!({ "ask": "command", "entity": hero, "verb": verb, "name": name, "number": number }));
        assert!(answer["error"].to_string().contains(words), "{answer}");
    }
    assert_eq!(game.world.state_hash(), before);
}
