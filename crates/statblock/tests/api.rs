//! Names as arguments, ids across a reload, the one error type, and commands as values.

use std::collections::HashMap;
use std::time::Duration;

use statblock::*;

fn adventure() -> World {
    World::new(Rules::pack("adventure").unwrap())
}

#[test]
fn a_name_does_what_its_id_does() -> Result<(), Error> {
    let mut by_name = adventure();
    let hero = by_name.spawn_kit("Cleric")?;
    let goblin = by_name.spawn_kit(&String::from("Goblin"))?;
    let second = Duration::from_secs(1);
    by_name.apply(hero, "Slow".with().source(goblin).magnitude(0.5).duration(second))?;
    by_name.equip(hero, "IronPlate")?;
    by_name.by_name_mut().modify(hero, "Stamina", -5.0)?;
    by_name.activate(hero, "FrostBolt".at(goblin))?;

    let mut by_id = adventure();
    let rules = by_id.rules().clone();
    let hero = by_id.spawn_kit(rules.kit("Cleric")?)?;
    let goblin = by_id.spawn_kit(rules.kit("Goblin")?)?;
    by_id.apply(hero, rules.effect("Slow")?.with().source(goblin).magnitude(0.5).duration(second))?;
    by_id.equip(hero, rules.item("IronPlate")?)?;
    by_id.modify(hero, rules.vital("Stamina")?, -5.0)?;
    by_id.activate(hero, rules.ability("FrostBolt")?.at(goblin))?;

    assert_eq!(by_name.state_hash(), by_id.state_hash());
    assert_eq!(by_id.by_name().value(hero, "Armour")?, 20.0);
    Ok(())
}

#[test]
fn a_parameter_still_tells_which_kind_of_id_is_meant() {
    let mut world = World::new(Rules::from_toml("attributes = { Armour = 3, Power = 4 }").unwrap());
    let hero = world.spawn();
    assert_eq!(world.rules().all().map(|id| world.value(hero, id).unwrap()).sum::<f64>(), 7.0);
}

/// `surface` takes `NameOr<T>` to keep the promise of `Into<T>`.
#[test]
fn whatever_converts_is_still_an_argument() -> Result<(), Error> {
    fn give<T>(world: &World, value: impl NameOr<T>) -> Result<T, Error> {
        Ok(value.resolve(world.rules())?)
    }
    macro_rules! convert {
        ($($type:ty = $value:expr),*) => {$({
            fn forward(world: &World, value: impl Into<$type>) -> Result<$type, Error> {
                give(world, value)
            }
            assert_eq!(forward(&adventure(), $value)?, $value.into());
        })*};
    }
    let rules = Rules::pack("adventure")?;
    convert!(
        Aim = rules.ability("Dodge")?,
        With<AreaId> = rules.area("PoisonBog")?,
        With<EffectId> = rules.effect("Slow")?,
        With<ItemId> = rules.item("IronPlate")?,
        With<KitId> = rules.kit("Goblin")?,
        With<SurfaceId> = rules.surface("Mud")?
    );
    Ok(())
}

#[test]
fn an_unknown_name_changes_nothing_and_suggests_another() {
    let mut world = adventure();
    let hero = world.spawn();
    let before = world.state_hash();
    let error = world.apply(hero, "Slwo").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
    assert_eq!(error.original::<UnknownName>().unwrap().suggestion(), Some("Slow"));
    assert_eq!(world.state_hash(), before);
}

#[test]
fn every_error_converts_and_can_be_had_back() {
    let mut world = adventure();
    let hero = world.spawn();
    let load = Error::from(Rules::from_toml("attributes = 3").unwrap_err());
    assert_eq!(load.original::<LoadError>().unwrap().to_string(), load.to_string());
    assert!(load.original::<SaveError>().is_none());
    let save = Error::from(world.load(b"not a save at all, but long enough").unwrap_err());
    assert_eq!(save.original::<SaveError>().unwrap().kind(), SaveErrorKind::WrongFormat);
    let spend = Command::modify(hero, world.rules().vital("Stamina").unwrap(), -500.0);
    let batch = Error::from(world.batch(&[spend]).unwrap_err());
    assert_eq!(batch.kind(), ErrorKind::Unpaid);
    assert_eq!(batch.original::<BatchError>().unwrap().index(), Some(0));
}

#[test]
fn kept_ids_equal_those_in_events_after_a_reload_that_adds_names() -> Result<(), Error> {
    let old = Rules::from_toml("effects.Slow.duration = 5 \n effects.Stun.duration = 5")?;
    let new = Rules::from_toml("effects.Burn.duration = 5 \n effects.Slow.duration = 5")?;
    let slow = old.effect("Slow")?;
    let icons = HashMap::from([(slow, "snail"), (old.effect("Stun")?, "stars")]);
    let mut world = World::new(old);
    let hero = world.spawn();
    world.reload(new.clone())?;
    world.apply(hero, slow)?;
    let Detail::StatusApplied { effect, .. } = *world.events()[0].detail() else { panic!("not applied") };
    assert_eq!((effect, icons[&effect]), (slow, "snail"));
    assert_eq!(effect, new.effect("Slow")?);
    assert_ne!(slow, new.effect("Burn")?);
    Ok(())
}

#[test]
fn ids_sort_by_name_and_survive_their_bits() {
    let rules = Rules::pack("adventure").unwrap();
    let tags: Vec<TagId> = rules.all().collect();
    let unpacked: Vec<TagId> = tags.iter().map(|tag| TagId::from_bits(tag.to_bits())).collect();
    assert!(tags.is_sorted_by(|a, b| a < b) && unpacked.is_sorted_by(|a, b| a < b));
    for (tag, unpacked) in tags.into_iter().zip(unpacked) {
        assert_eq!(unpacked, tag);
        assert_eq!(rules.name(TagId::from_bits(tag.to_bits() ^ 0xffff)), rules.name(tag));
        assert_eq!(rules.name(TagId::from_bits(tag.to_bits() ^ 1 << 40)), None);
    }
}

#[test]
fn a_command_shows_its_arguments_and_loads_under_other_rules() -> Result<(), Error> {
    let mut world = adventure();
    let rules = world.rules().clone();
    let hero = world.try_spawn()?;
    let hit = Hit::new(7.0).damage_type(rules.damage_type("Physical")?).tag(rules.tag("Surface.Ice")?);
    let command = Command::damage(hero, hit);
    let words: Vec<_> =
        command.arguments(&rules).iter().map(|(key, value)| format!("{key}={value}")).collect();
    assert_eq!(command.name(), "damage");
    assert_eq!(words, ["entity=Entity(0v1)", "amount=7", "damage_type=Physical", "tags=[Surface.Ice]"]);

    let json = serde_json::to_string(&world.store_command(&command)?).unwrap();
    let stored: StoredCommand = serde_json::from_str(&json).unwrap();
    let more = Layer::new().file("more.toml", "tags = ['A.First']");
    let other = World::new(Rules::from_layers([Layer::pack("adventure")?, more])?);
    assert_eq!(other.load_command(&stored)?, command);
    assert!(World::new(Rules::from_toml("")?).load_command(&stored).is_err());
    Ok(())
}

#[test]
fn an_event_list_is_one_word_and_a_slice() {
    let list: EventList<u32> = [3, 4].into_iter().collect();
    assert_eq!((&list[..], size_of_val(&list)), (&[3, 4][..], size_of::<usize>()));
    assert_eq!(EventList::<u32>::from_iter([]), EventList::default());
}
