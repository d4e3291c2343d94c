//! Messages and observers.

use bevy_app::Update;
use bevy_ecs::prelude::*;
use bevy_statblock::prelude::*;
use statblock::{EventKind, RemovalCause};

use crate::{Seen, Testing, adventure, app_from_toml};

#[test]
fn a_command_in_update_is_a_message_and_reaches_observers_in_the_same_frame() -> Result {
    let mut app = adventure();
    let [witch, goblin, bystander] = ["Cleric", "Goblin", "Goblin"].map(|kit| app.spawn(kit));
    // Past the events of the innate effects.
    app.frames(3);
    let note = |who: &'static str| {
        move |_: On<StatusApplied>, mut seen: ResMut<Seen<&'static str>>| seen.0.push(who)
    };
    app.insert_resource(Seen::<&str>(Vec::new())).listen::<StatusApplied>().add_observer(note("global"));
    app.world_mut().entity_mut(goblin).observe(note("goblin"));
    app.world_mut().entity_mut(bystander).observe(note("bystander"));
    app.add_systems(Update, move |mut stats: StatsMut| drop(stats.apply(goblin, "Slow".by(witch)))).update();

    let [applied] = &app.seen::<StatusApplied>()[..] else { panic!("not one message") };
    assert_eq!((applied.entity, applied.source, applied.magnitude), (goblin, Some(witch), 0.6));
    assert_eq!(applied.effect, app.stats().rules().effect("Slow")?);
    assert_eq!(app.seen::<&str>(), ["global", "goblin"]);
    Ok(())
}

#[test]
fn the_last_events_name_entities_that_have_despawned() -> Result {
    let mut app = adventure();
    app.listen::<Died>().listen::<StatusRemoved>().listen::<CueStopped>();
    app.add_observer(|death: On<Died>, mut commands: Commands| commands.entity(death.entity).despawn());
    let [hero, goblin] = ["Warrior", "Goblin"].map(|kit| app.spawn(kit));
    app.stats().apply(hero, "Haste")?;
    app.stats().damage(goblin, Hit::new(99.0).by(hero))?;
    app.world_mut().despawn(hero);
    app.update();

    assert!(app.world().get_entity(goblin).is_err());
    assert_eq!(app.stats().world().entity_count(), 0);
    let deaths: Vec<_> = app.seen::<Died>().iter().map(|death| (death.entity, death.killer)).collect();
    assert_eq!(deaths, [(goblin, Some(hero))]);
    let ends = app.seen::<StatusRemoved>();
    assert!(ends.iter().any(|end| (end.entity, end.cause) == (hero, RemovalCause::Despawned)));
    assert!(app.seen::<CueStopped>().iter().any(|stop| stop.entity == hero));
    Ok(())
}

#[test]
fn a_block_without_an_entity_raises_only_stat_events() -> Result {
    let mut app = adventure();
    app.listen::<StatEvent>().listen::<Damaged>();
    let trap = app.stats().world_mut().spawn();
    app.stats().world_mut().damage(trap, 1.0)?;
    app.update();
    let events = app.seen::<StatEvent>();
    assert!(events.iter().any(|event| event.kind() == EventKind::Damaged));
    assert!(events.iter().all(|event| event.entity().is_none()));
    assert!(app.seen::<Damaged>().is_empty());
    Ok(())
}

#[test]
fn observers_that_answer_each_other_for_ever_do_not_stop_the_frame() -> Result {
    let mut app = adventure();
    app.listen::<Damaged>()
        .add_observer(|hit: On<Damaged>, mut stats: StatsMut| drop(stats.damage(hit.entity, 0.001)));
    let boss = app.spawn("Boss");
    app.stats().damage(boss, 0.001)?;
    for _ in 0..2 {
        app.update();
        assert_eq!(app.seen::<Damaged>().len(), 4 * 64, "64 rounds in each of four places");
    }
    Ok(())
}

#[test]
fn rules_loaded_comes_between_the_events_of_the_old_rules_and_the_new() -> Result {
    let rules = |power| format!("attributes.Power = {power}\nvitals.Health = 9");
    let mut app = app_from_toml(&rules(1));
    app.insert_resource(Seen::<&str>(Vec::new()))
        .add_observer(|_: On<Damaged>, mut seen: ResMut<Seen<&'static str>>| seen.0.push("old"))
        .add_observer(|_: On<RulesLoaded>, mut seen: ResMut<Seen<&'static str>>| seen.0.push("rules"))
        .add_observer(|_: On<AttributeChanged>, mut seen: ResMut<Seen<&'static str>>| seen.0.push("new"));
    let hero = app.world_mut().spawn(StatBlock::default()).id();
    app.stats().damage(hero, 1.0)?;
    app.stats().reload(Rules::from_toml(&rules(2))?)?;
    app.update();
    assert_eq!(app.seen::<&str>(), ["old", "rules", "new"]);
    Ok(())
}

const EVERYTHING: &str = r#"
    attributes = { Divisor = 1, Share = { base = "1 / Divisor" } }
    vitals.Health = 10
    damage.types.Fire = {}
    kits.Hero = { abilities = ["Guard"], grants = ["Immune.Status.Hexed", "Immune.Damage.Fire"] }
    abilities.Guard = { active = 0.1, do = [{ emit = "Event.Guard" }] }
    abilities.Poke.do = [{ damage = 1 }]
    kits.Saint = { abilities = ["Poke"], effects = ["Ward"] }
    effects.Ward.hooks = [{ on = "healing", block = true }, { on = "ability", block = true }]
    effects.Hexed = { status = "Status.Hexed", duration = 1 }
    effects.Glow = { status = "Status.Glow", magnitude = 1, duration = 0.2, period = 0.1 }
    effects.Fizzle = { duration = 0.2, period = 0.1, magnitude = 0, on_pulse = [{ damage = "1 / magnitude" }] }
    effects.Up = { duration = 0.1, modifiers = [{ attribute = "Divisor", add = 1 }] }
    effects.Down = { duration = 0.2, modifiers = [{ attribute = "Divisor", add = -1 }] }
"#;

#[test]
fn every_kind_of_event_has_its_message() -> Result {
    let mut app = app_from_toml(EVERYTHING);
    macro_rules! counters {
        ($($kind:ident)*) => {[$({
            app.listen::<$kind>();
            (EventKind::$kind, (|app| app.seen::<$kind>().len()) as fn(&mut bevy_app::App) -> usize)
        }),*]};
    }
    let counters = counters! {
        StatusApplied StatusBlocked StatusRemoved TotalChanged Pulse PulseFailed AttributeChanged TagGained TagLost
        VitalChanged VitalDepleted VitalFull Damaged DamageBlocked Healed Died Revived Activated AbilityEnded
        CueStarted CueStopped CuePlayed Emitted LimitReached FormulaFailed HealingBlocked AbilityBlocked
    };
    assert_eq!(counters.map(|(kind, _)| kind), EventKind::ALL);

    let hero = app.listen::<StatEvent>().spawn("Hero");
    let (saint, rival) = (app.spawn("Saint"), app.spawn("Saint"));
    let mut stats = app.stats();
    stats.heal(saint, 1.0).allow_refusal()?;
    stats.activate(rival, "Poke".against(saint)).allow_refusal()?;
    for effect in ["Hexed", "Glow", "Fizzle", "Up", "Down"] {
        stats.apply(hero, effect).allow_refusal()?;
    }
    let fire = Hit::new(1.0).damage_type(stats.rules().damage_type("Fire")?);
    stats.damage(hero, fire).allow_refusal()?;
    stats.activate(hero, "Guard")?;
    app.frames(3);
    let mut stats = app.stats();
    stats.damage(hero, 10.0)?;
    stats.revive(hero, 0.5)?;
    stats.heal(hero, 10.0)?;
    stats.world_mut().set_event_limit(1);
    stats.damage(hero, 1.0)?;
    app.update();

    let all = app.seen::<StatEvent>();
    assert!(all.is_sorted_by_key(|event| event.time()));
    for (kind, count) in counters {
        let raised = all.iter().filter(|event| event.kind() == kind).count();
        assert!(raised > 0, "the scene raises no {kind:?}");
        assert_eq!(count(&mut app), raised, "{kind:?}");
    }
    Ok(())
}
