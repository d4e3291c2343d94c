//! Saves that decode to far more than their size.

use serde_json::Value;
use statblock::{CustomHold, Rules, SaveError, SaveErrorKind, SourceKind, World};

use crate::cap::cap;
use crate::scene;

/// The binary form of a world: the header of a real save, these contents, and a true checksum.
fn sealed(contents: &[&[u8]]) -> Vec<u8> {
    let contents = contents.concat();
    let header = [&b"statblkW"[..], &1_u32.to_le_bytes(), &(contents.len() as u64).to_le_bytes()].concat();
    let mut sum = 0xcbf2_9ce4_8422_2325_u64;
    for part in [&header, &contents] {
        part.iter().for_each(|&byte| sum = (sum ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3));
    }
    [&header[..], &sum.to_le_bytes(), &contents].concat()
}

fn varint(mut number: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
    bytes
}

fn list(count: usize, item: &[u8]) -> Vec<u8> {
    [varint(count), item.repeat(count)].concat()
}

/// The rules' fingerprint, the time, the last serial, the generator and whether cross-affects are on.
const GLOBALS: &[u8] = &[0, 0, 9, 0, 1];

/// No unused handles, and one entity up to its first list: its handle, its birth, alive, not in bulk, no pace.
fn one_entity() -> Vec<u8> {
    [&[0, 1][..], &varint(1 << 32), &[1, 0, 0, 0]].concat()
}

fn refusal(bytes: &[u8]) -> SaveErrorKind {
    World::new(Rules::from_toml("").unwrap()).load(bytes).unwrap_err().kind()
}

#[test]
fn a_list_that_claims_to_be_huge() {
    cap!();
    assert_eq!(refusal(&sealed(&[&[0], GLOBALS, &[0], &varint(usize::MAX >> 1)])), SaveErrorKind::Corrupted);
}

#[test]
fn entities_in_a_save() {
    cap!();
    assert_eq!(refusal(&sealed(&[&[0], GLOBALS, &list(16_000_001, &[0]), &[0, 0]])), SaveErrorKind::TooLarge);
}

/// The shortest values of an instance take two or three bytes, and decode to the most memory for their size.
#[test]
fn decoding_takes_at_most_a_hundred_times_the_size() {
    const MEBIBYTES: usize = 4;
    // The test's own code, stacks and allocator take the rest.
    cap!(100 * MEBIBYTES as u64 + 256);
    assert_eq!(refusal(&with_values(MEBIBYTES, SCENE)), SaveErrorKind::Contradictory);
    assert_eq!(refusal(&with_values(MEBIBYTES, PERIOD)), SaveErrorKind::Contradictory);
}

const PERIOD: &[u8] = &[3, 1];
const SCENE: &[u8] = &[7, 0, 0];

/// A save of this size, whose one instance repeats a value.
fn with_values(mebibytes: usize, value: &[u8]) -> Vec<u8> {
    let (lists_before_instances, instance) = ([0; 7], [0; 19]);
    let values = list((mebibytes << 20) / value.len() + 1, value);
    sealed(&[&[0], GLOBALS, &one_entity(), &lists_before_instances, &[1], &instance, &values, &[0; 4]])
}

/// Without the limit, each of these saves would take more than the cap.
#[test]
fn decoding_stops_at_the_limit_of_the_host() {
    cap!(384);
    let mut world = World::new(Rules::from_toml("").unwrap());
    world.set_decode_limit(64);
    let empty_names = sealed(&[&list(20 << 20, &[0])]);
    for bytes in [with_values(20, PERIOD), with_values(20, SCENE), empty_names] {
        assert_eq!(
            world.load(&bytes).unwrap_err().to_string(),
            "too large: decoding it takes more than the 64 MiB that the game allows"
        );
    }
}

#[test]
fn the_limit_on_decoding_covers_every_format_that_a_world_opens() {
    let (mut world, rules, hero) = scene("abilities.Wave = {}\nkits.Bard.abilities = ['Wave']");
    world.set_kit(hero, rules.kit("Bard").unwrap()).unwrap();
    let activation = world.activate(hero, rules.ability("Wave").unwrap()).unwrap();
    let ring = CustomHold::new("Ring", SourceKind::Item);
    type Open = fn(&mut World, &[u8]) -> Result<(), SaveError>;
    let formats: [(Vec<u8>, Open); 7] = [
        (world.save(), |world, bytes| world.load(bytes).map(drop)),
        (world.save_json().into(), |world, bytes| world.load(bytes).map(drop)),
        (world.export(hero).unwrap(), |world, bytes| world.import(bytes).map(drop)),
        (world.export_json(hero).unwrap().into(), |world, bytes| world.import(bytes).map(drop)),
        (world.export_group([hero]).unwrap(), |world, bytes| world.import_group(bytes).map(drop)),
        (world.save_activation(&activation).unwrap(), |world, bytes| world.load_activation(bytes).map(drop)),
        (world.save_custom_hold(&ring).unwrap(), |world, bytes| world.load_custom_hold(bytes).map(drop)),
    ];
    for (bytes, open) in formats {
        let before = world.state_hash();
        world.set_decode_limit(0);
        assert_eq!(open(&mut world, &bytes).unwrap_err().kind(), SaveErrorKind::TooLarge);
        assert_eq!(world.state_hash(), before);
        world.set_decode_limit(1);
        open(&mut world, &bytes).unwrap();
    }
}

#[test]
fn a_long_name_that_is_used_many_times() {
    cap!();
    let (names, tags) = ([&[1], &list(1 << 20, b"a")[..]].concat(), list(1 << 20, &[0]));
    let bytes = sealed(&[&names, GLOBALS, &one_entity(), &[0; 4], &tags, &[0; 7]]);
    assert_eq!(refusal(&bytes), SaveErrorKind::Contradictory);
}

#[test]
fn instances_and_holds_in_a_save() {
    cap!();
    let (mut world, rules, hero) = scene("effects.Mark.duration = 1");
    world.hold(hero, rules.effect("Mark").unwrap()).unwrap();
    for key in ["instances", "holds"] {
        let mut save: Value = serde_json::from_str(&world.save_json()).unwrap();
        let list = save["contents"]["entities"][0][key].as_array_mut().unwrap();
        list.resize(10_001, list[0].clone());
        let error = world.load(save.to_string().as_bytes()).unwrap_err();
        assert!(error.to_string().contains("too many instances or holds"), "{error}");
    }
}
