//! The scene that the C, C++ and C# tests play too. It uses every command, without the C interface, and prints the
//! events and the state hash after each step. `.ci/bindings` compares the four transcripts.

use std::error::Error;
use std::time::Duration;

use statblock::{
    CalculationContext, Command, CustomHold, Hit, HitData, Layer, Operation, Reason, Rules, SourceKind, World,
};

fn load(top: &str) -> Result<Rules, Box<dyn Error>> {
    let scene = Layer::new().file("scene.toml", include_str!("../../../statblock-ffi/tests/scene.toml"));
    Ok(Rules::from_layers([Layer::pack("adventure")?, scene, Layer::new().file("top.toml", top)])?)
}

fn report(world: &mut World) {
    let rules = world.rules().clone();
    world.drain_events().for_each(|event| println!("{}", event.named(&rules)));
    println!("{:016x}", world.state_hash());
}

fn main() -> Result<(), Box<dyn Error>> {
    let rules = load("")?;
    let mut world = World::with_seed(rules.clone(), 7);
    macro_rules! step {
        ($method:ident($($argument:expr),*)) => {{
            let result = world.$method($($argument),*);
            report(&mut world);
            result
        }};
    }
    let (health, stamina) = (rules.vital("Health")?, rules.vital("Stamina")?);
    let (power, radius) = (rules.attribute("AttackPower")?, rules.param("radius")?);
    let (arrow, dodge, angry) = (rules.ability("Arrow")?, rules.ability("Dodge")?, rules.tag("Mood.Angry")?);
    let (plate, bog) = (rules.item("IronPlate")?, rules.area("PoisonBog")?);
    let (millis, skull) = (Duration::from_millis, HitData::new([0.0, 2.0, 0.0], [0.0, 0.0, 4.0], 3));
    world.register("Falloff", move |context: &CalculationContext<'_>| {
        let reject = |error: statblock::Error| Reason::Rejected(error.to_string());
        let hit = context.hit_data().unwrap_or_default();
        let aim = hit.position[1] + hit.normal[2] * hit.part as f64;
        let strength = context.input() * context.captured(power).map_err(reject)? + aim;
        let left = context.world().vital(context.target(), health).map_err(reject)?.value;
        Ok(strength / (context.param(radius).unwrap_or(0.0) + context.origin().unwrap_or_default()[0])
            + left / 100.0)
    })?;

    let hero = step!(spawn_kit(rules.kit("Warrior")?))?;
    let boss = step!(spawn());
    step!(set_kit(boss, rules.kit("Boss")?))?;
    let slow = rules.effect("Slow")?.with().source(boss).magnitude(0.5).duration(millis(2500));
    let slowed = step!(apply(hero, slow.source_kind(SourceKind::Ability)))?.ok_or("instant")?;
    step!(apply(boss, rules.effect("Venom")?.with().stacks(2).param(rules.param("bite")?, 1.5)))?;
    step!(apply(boss, rules.effect("Blast")?.with().source(hero).origin([2.0, 0.0, 0.0]).hit_data(skull)))?;
    step!(apply(hero, rules.effect("Hex")?))?;
    step!(advance(millis(1500)));
    step!(remove(slowed))?;
    step!(cleanse(boss, rules.tag("Status.Debuff")?, Some(1)))?;
    let held = step!(hold(hero, rules.effect("Haste")?.with().magnitude(0.0)))?;
    step!(release(held))?;
    let bow = CustomHold::new("Yew bow", SourceKind::Item)
        .modifier(power, Operation::Increase, 0.25)
        .effect(rules.effect("Focused")?.with().magnitude(1.5).source(boss))
        .tag(rules.tag("Surface.Ice")?)
        .ability(arrow, &[(rules.param("rank")?, 3.0)]);
    step!(hold_custom(hero, bow))?;
    step!(equip(hero, plate))?;
    step!(unequip(hero, plate))?;
    step!(enter(hero, bog.with().magnitude(2.0)))?;
    step!(stand(hero, rules.surface("Mud")?))?;
    step!(tag(hero, angry))?;
    step!(set_cross_affects(false))?;
    step!(untag(hero, angry))?;
    step!(emit(hero, rules.tag("Event.Shout")?, Some(boss), 9.0))?;
    step!(tick(hero, rules.clock("turn")?))?;
    step!(set_time_scale(hero, 0.5))?;
    step!(advance(millis(2100)));
    step!(leave(hero, bog))?;
    step!(step_off(hero))?;
    step!(modify(hero, stamina, -12.0))?;
    step!(drain(hero, stamina, 500.0))?;
    step!(set(hero, stamina, 33.0))?;
    step!(fill(hero, stamina))?;
    let blow = Hit::new(10.0).damage_type(rules.damage_type("Physical")?).source(boss);
    step!(damage(hero, blow.tag(rules.tag("Hit.Critical")?).param(rules.param("bonus")?, 2.0)))?;
    step!(heal(hero, Hit::new(5.0).source(hero)))?;
    step!(activate(hero, dodge))?;
    step!(cancel(hero, dodge))?;
    let shot = step!(activate(hero, arrow.at(boss).at(hero)))?;
    let shot = world.load_activation(&world.save_activation(&shot)?)?;
    step!(report_hit(&shot.origin([1.0, 0.0, 0.0]), boss))?;
    step!(batch(&[Command::equip(boss, plate), Command::modify(boss, stamina, -1.0)]))?;
    step!(kill(boss, Some(hero)))?;
    step!(revive(boss, 0.25))?;

    let frost = rules.compile_bulk(rules.effect("Frost")?.with().magnitude(4.0))?;
    step!(set_bulk(boss, true))?;
    let run = step!(apply_bulk(&frost))?.ok_or("instant")?;
    step!(apply_bulk_to(&rules.compile_bulk(rules.effect("Chill")?)?, [hero, boss]))?;
    step!(advance(millis(1200)));
    step!(stop_bulk(run))?;

    let (snapshot, saved) = (world.snapshot(), world.save_json());
    step!(despawn(boss))?;
    step!(restore(&snapshot))?;
    step!(import(&world.export(hero)?))?;
    step!(load(saved.as_bytes()))?;
    step!(reload(load("attributes.Armour.base = 5")?))?;
    step!(reseed(11));
    step!(apply(boss, rules.effect("Venom")?))?;
    step!(advance(millis(9000)));
    Ok(())
}
