//! Several commands as one transaction, and commands from other threads.

use statblock::{Command, CommandQueue, ErrorKind, Outcome, Rules, Ticket, World};

use crate::observe::observe;
use crate::scene::{drain_headlines, scene};

const RULES: &str = r#"
    clocks = ["turn"]
    attributes.Vigour = 100
    vitals.Health = { max = "Vigour", on_max_change = "keep_value" }
    vitals.Mana.max = 50
    effects.Hale = { status = "Status.Hale", modifiers = [{ attribute = "Vigour", add = 50 }] }
    effects.Mirror.modifiers = [{ attribute = "Vigour", add = "target.Vigour" }]
    effects.Boast.modifiers = [{ attribute = "Vigour", multiply = 1e200 }]
    items = { Old.effects = ["Hale"], New.effects = ["Hale"] }
    abilities.Cast.costs = { Mana = 30 }
    kits.Mage.abilities = ["Cast"]
"#;

#[test]
fn a_gear_swap_shows_no_gap() {
    let (mut world, names, hero, _) = scene(RULES);
    world.equip(hero, names.item("Old")).unwrap();
    world.fill(hero, names.vital("Health")).unwrap();
    world.drain_events().for_each(drop);
    let outcomes = world
        .batch(&[Command::unequip(hero, names.item("Old")), Command::equip(hero, names.item("New"))])
        .unwrap();
    assert_eq!(
        outcomes,
        [Outcome::Found(true), Outcome::Held(world.holds(hero).unwrap().next().unwrap().id())]
    );
    assert_eq!(world.vital(hero, names.vital("Health")).unwrap().value, 150.0);
    assert_eq!(drain_headlines(&mut world), ["status_removed Hale", "status_applied Hale"]);
}

#[test]
fn formulas_read_the_state_before_the_batch_and_pools_see_earlier_commands() {
    let (mut world, names, hero, _) = scene(RULES);
    let health = names.vital("Health");
    let commands = [
        Command::fill(hero, health),
        Command::apply(hero, names.effect("Hale")),
        Command::apply(hero, names.effect("Mirror")),
        Command::drain(hero, health, 240.0),
        Command::drain(hero, health, 240.0),
    ];
    assert_eq!(world.batch(&commands).unwrap()[3..], [Outcome::Drained(240.0), Outcome::Drained(10.0)]);
    assert_eq!(world.value(hero, names.attribute("Vigour")), Ok(250.0));
}

#[test]
fn a_refused_batch_names_the_command_and_changes_nothing() {
    let (mut world, names, hero, foe) = scene(RULES);
    world.set_kit(hero, names.kit("Mage")).unwrap();
    world.tag(foe, names.tag("Immune.Status")).unwrap();
    world.drain_events().for_each(drop);
    let (before, cast, boast) = (
        observe(&world),
        Command::activate(hero, names.ability("Cast")),
        Command::apply(hero, names.effect("Boast")),
    );
    let cases = [
        ([cast.clone(), cast.clone()], Some(2), ErrorKind::Unpaid),
        ([Command::modify(hero, names.vital("Mana"), -51.0), cast.clone()], Some(1), ErrorKind::Unpaid),
        ([Command::apply(foe, names.effect("Hale")), cast.clone()], Some(1), ErrorKind::Immune),
        ([cast.clone(), Command::spawn()], Some(2), ErrorKind::Invalid),
        ([cast.clone(), Command::despawn(foe)], Some(2), ErrorKind::Invalid),
        ([cast.clone(), Command::tick(foe, names.0.clock("turn").unwrap())], Some(2), ErrorKind::Invalid),
        ([boast.clone(), boast], None, ErrorKind::CalculationFailed),
    ];
    for ([second, third], index, kind) in cases {
        let error = world.batch(&[Command::kill(foe, Some(hero)), second, third]).unwrap_err();
        assert_eq!((error.index(), error.error().kind()), (index, kind));
        assert_eq!((&observe(&world), world.events()), (&before, &[][..]));
    }
}

#[test]
fn a_batch_can_spend_what_it_has_just_gained() {
    let (mut world, names, hero, _) = scene(RULES);
    let mana = names.vital("Mana");
    world.set(hero, mana, 0.0).unwrap();
    world.batch(&[Command::modify(hero, mana, 40.0), Command::modify(hero, mana, -30.0)]).unwrap();
    assert_eq!(world.vital(hero, mana).unwrap().value, 10.0);
    assert_eq!(world.batch(&[]), Ok(Vec::new()));
}

#[test]
fn commands_from_many_threads_each_run_once_and_in_their_senders_order() {
    let (mut world, names, hero, _) = scene(RULES);
    let (queue, mana) = (CommandQueue::new(), names.vital("Mana"));
    let send = || (0..20).map(|_| queue.push(Command::modify(hero, mana, -1.0))).collect::<Vec<Ticket>>();
    let senders =
        std::thread::scope(|scope| [(); 4].map(|()| scope.spawn(send)).map(|sender| sender.join().unwrap()));
    assert!(senders.iter().flatten().all(|ticket| ticket.result().is_none()));
    assert_eq!([world.run_queue(&queue), world.run_queue(&queue)], [80, 0]);
    let refusals = senders
        .map(|tickets| tickets.iter().map(|ticket| ticket.result().unwrap().is_err()).collect::<Vec<_>>());
    assert!(refusals.iter().all(|refusals| refusals.is_sorted()));
    assert_eq!(refusals.iter().flatten().filter(|&&is_refused| is_refused).count(), 30);
    assert_eq!(world.vital(hero, mana).unwrap().value, 0.0);
}

#[test]
fn a_queued_command_is_checked_when_the_queue_runs() {
    let (mut world, names, hero, foe) = scene(RULES);
    let queue = CommandQueue::new();
    let too_late = queue.push(Command::damage(foe, 1.0));
    drop(queue.push(Command::apply(hero, names.effect("Mirror"))));
    world.despawn(foe).unwrap();
    world.apply(hero, names.effect("Hale")).unwrap();
    world.run_queue(&queue);
    assert_eq!(too_late.result().unwrap().as_ref().unwrap_err().kind(), ErrorKind::Stale);
    assert_eq!(world.value(hero, names.attribute("Vigour")), Ok(300.0));
}

#[test]
fn a_world_can_be_cloned_shared_and_sent_between_threads() {
    fn shareable<T: Clone + Send + Sync + 'static>(value: T) -> T {
        value
    }
    let (world, names, hero, _) = scene(RULES);
    let (world, rules): (World, Rules) = shareable((world, names.0));
    let vigour = rules.attribute("Vigour").unwrap();
    let values = std::thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(|| world.value(hero, vigour))).map(|reader| reader.join().unwrap())
    });
    assert_eq!(values, [Ok(100.0), Ok(100.0)]);
}

#[test]
fn a_condition_that_holds_only_halfway_through_a_batch_sets_nothing_off() {
    let (mut world, names, hero, _) = scene(
        r#"attributes.Might = 20
           effects.Glow = { active_if = "target.Might >= 20", grants = ["Lit"] }
           effects.Weaken.modifiers = [{ attribute = "Might", add = -10 }]
           effects.Stealth = { status = "Hidden", removed_by = ["Lit"] }"#,
    );
    world.apply(hero, names.effect("Stealth")).unwrap();
    world.batch(&["Weaken", "Glow"].map(|name| Command::apply(hero, names.effect(name)))).unwrap();
    assert_eq!(["Lit", "Hidden"].map(|name| world.has_tag(hero, names.tag(name)).unwrap()), [false, true]);
}

#[test]
fn an_ability_keeps_its_rank_in_the_batch_that_takes_its_grant_away() {
    let (mut world, names, hero, _) = scene(
        "vitals.Mana = 50
         abilities.Cast = { params = { rank = 1 }, costs = { Mana = 'params.rank' } }
         items.Wand.abilities = [{ ability = 'Cast', rank = 3 }]",
    );
    world.equip(hero, names.item("Wand")).unwrap();
    let cast = Command::activate(hero, names.ability("Cast"));
    world.batch(&[Command::unequip(hero, names.item("Wand")), cast]).unwrap();
    assert_eq!(world.vital(hero, names.vital("Mana")).unwrap().value, 47.0);
}
