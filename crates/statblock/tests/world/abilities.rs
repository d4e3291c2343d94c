//! Asking about abilities without using them.

use statblock::{Command, Detail, ErrorKind, Outcome};

use crate::scene::{scene, seconds};

#[test]
fn the_reasons_against_an_ability_come_in_order_and_match_the_activation() {
    let (mut world, names, hero, foe) = scene(
        r#"tags = ["Armed", "Silenced", "Visible"]
           vitals = { Health.max = 100, Mana.max = 50, Stamina.max = 50 }
           items.Wand.abilities = ["Bolt", "Guard"]
           effects.Stun.blocks = ["Ability"]
           abilities.Guard = { active = inf, blocks = ["Spell"] }
           [abilities.Bolt]
           tags = ["Spell"]
           requires = ["Armed"]
           blocked_by = ["Silenced"]
           target_requires = ["Visible"]
           gates = [{ vital = "Stamina", min = 30 }]
           cooldown = 4
           costs = { Mana = 30 }"#,
    );
    let (bolt, guard, wand) = (names.ability("Bolt").at(foe), names.ability("Guard"), names.item("Wand"));
    let [armed, silenced, visible] = ["Armed", "Silenced", "Visible"].map(|name| names.tag(name));
    let [mana, stamina] = ["Mana", "Stamina"].map(|name| names.vital(name));
    world
        .batch(&[Command::equip(hero, wand), Command::tag(hero, armed), Command::tag(foe, visible)])
        .unwrap();
    world.activate(hero, bolt.clone()).unwrap();
    world.advance(seconds(1.0));
    assert_eq!(world.can_activate(hero, bolt.clone()).unwrap_err().wait(), Some(seconds(3.0)));
    world.advance(seconds(3.0));
    let mut assert_reason = |commands: &[Command], kind, subject| {
        commands.iter().for_each(|command| drop(world.run(command).unwrap()));
        let error = world.can_activate(hero, bolt.clone()).unwrap_err();
        assert_eq!((error.kind(), error.subject()), (kind, subject));
        assert_eq!(world.activate(hero, bolt.clone()), Err(error));
        assert_eq!(world.score(hero, bolt.clone()), Ok(0.0));
    };
    // Each step adds a reason that comes before all those that are already there.
    assert_reason(&[], ErrorKind::Unpaid, Some("Mana"));
    assert_reason(
        &[Command::fill(hero, mana), Command::activate(hero, bolt.clone())],
        ErrorKind::Cooldown,
        None,
    );
    assert_reason(&[Command::set(hero, stamina, 29.0)], ErrorKind::Gated, Some("Stamina"));
    assert_reason(&[Command::activate(hero, guard)], ErrorKind::Busy, Some("Guard"));
    assert_reason(&[Command::untag(foe, visible)], ErrorKind::Requirements, Some("Visible"));
    assert_reason(&[Command::tag(hero, silenced)], ErrorKind::Requirements, Some("Silenced"));
    assert_reason(&[Command::untag(hero, armed)], ErrorKind::Requirements, Some("Armed"));
    assert_reason(&[Command::apply(hero, names.effect("Stun"))], ErrorKind::Requirements, Some("Stun"));
    assert_reason(&[Command::kill(hero, None)], ErrorKind::Dead, None);
    assert_reason(&[Command::unequip(hero, wand)], ErrorKind::NotGranted, Some("Bolt"));
}

#[test]
fn the_best_ability_is_the_highest_score_that_can_be_used() {
    let (mut world, names, hero, foe) = scene(
        r#"tags = ["Weak"]
           vitals.Health.max = 100
           kits.Cleric.abilities = ["Heal", "Jab", "Kick", "Slay"]
           abilities.Heal = { weight = 4, cooldown = 5, scorers = [{ vital = "Health", range = [0, 0, 0.25, 0.75], exponent = 2 }] }
           abilities.Jab.weight = 0.5
           abilities.Kick.weight = 0.5
           abilities.Slay = { weight = 9, target_requires = ["Weak"] }"#,
    );
    let [heal, jab, slay] = ["Heal", "Jab", "Slay"].map(|name| names.ability(name));
    assert_eq!(world.best_ability(hero, Some(foe)), Ok(None));
    world.set_kit(hero, names.kit("Cleric")).unwrap();
    assert_eq!(world.best_ability(hero, Some(foe)), Ok(Some((jab, 0.5))));
    world.damage(hero, 50.0).unwrap();
    assert_eq!(world.best_ability(hero, Some(foe)), Ok(Some((heal, 1.0))));
    world.tag(foe, names.tag("Weak")).unwrap();
    assert_eq!(world.best_ability(hero, Some(foe)), Ok(Some((slay, 9.0))));
    world.activate(hero, heal).unwrap();
    assert_eq!(world.best_ability(hero, None), Ok(Some((jab, 0.5))));
}

#[test]
fn a_preview_takes_the_middle_roll_and_the_likelier_side_and_says_where() {
    let (mut world, names, hero, foe) = scene(
        r#"vitals.Health.max = 100
           kits.Rogue.abilities = ["Stab"]
           abilities.Stab.do = [{ damage = "roll(1, 9)" }, { damage = 20, chance = 0.1 }, { damage = 30, chance = 0.9 }]"#,
    );
    world.set_kit(hero, names.kit("Rogue")).unwrap();
    let preview = world.preview(&Command::activate(hero, names.ability("Stab").at(foe)));
    let dealt = preview.events().iter().filter_map(|event| match event.detail() {
        Detail::Damaged { result, .. } => Some(result.dealt),
        _ => None,
    });
    assert!(matches!(preview.result(), Ok(Outcome::Activated(_))));
    assert_eq!(dealt.collect::<Vec<_>>(), [5.0, 30.0]);
    let places: Vec<String> = preview.chances().iter().map(ToString::to_string).collect();
    assert_eq!(places, [0, 1, 2].map(|index| format!("abilities.Stab.do[{index}]")));
}
