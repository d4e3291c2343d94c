//! Random games under rules that change. The cases in `tests/cases/rules/reloading.md` say what each change does.

use statblock::{Detail, Event, HoldSource, Limit, Rules, World};

use crate::generate::{Game, Rng, STEPS, Style, assert_exercised, new_world, ruleset, seeds};
use crate::observe::{assert_same, observe};
use crate::scene::{RULES, Scene, empty_world, expect};
use crate::{assert_same_state, reopen};

#[test]
fn rules_as_text_load_to_the_same_rules() {
    let packs = Rules::packs().map(|name| Rules::pack(name).unwrap());
    let generated = seeds().map(|seed| ruleset(seed, Style::Wild).1);
    for rules in packs.chain(generated) {
        let again = Rules::from_toml(rules.to_toml()).unwrap();
        assert_eq!((again.fingerprint(), again.to_toml()), (rules.fingerprint(), rules.to_toml()));
    }
}

/// Any change of rules rightly takes up again a loop that was cut off, and an effect that a cross-affect failed to hold.
fn leaves_work_undone(world: &World, event: &Event) -> bool {
    let mut holds = world.holds(event.entity()).into_iter().flatten();
    match event.detail() {
        Detail::LimitReached { limit, .. } => *limit == Limit::Settling,
        Detail::FormulaFailed { .. } => holds.any(|hold| hold.what() == HoldSource::CrossAffect),
        _ => false,
    }
}

#[test]
fn an_unrelated_definition_changes_nothing() {
    let mut reloads = 0;
    for seed in seeds() {
        let (mut game, mut rng) = (Game::new(seed, Style::Wild), Rng::new(seed, "reloads"));
        let (text, rules) = ruleset(seed, Style::Wild);
        // These sort first, so that they move every index.
        let larger =
            Rules::from_toml(&format!("{text}\n[effects.AAA]\nstatus = 'AAA'\n[items.AAA]")).unwrap();
        for _ in 0..STEPS {
            if game.play_next().events.iter().any(|event| leaves_work_undone(&game.world, event)) {
                break;
            }
            if rng.percent(10) {
                let mut world = game.world.clone();
                for rules in [&larger, &rules] {
                    assert!(world.reload(rules.clone()).unwrap().is_empty());
                    let events: Vec<_> =
                        world.events().iter().map(|event| event.named(rules).to_string()).collect();
                    assert!(events.is_empty(), "{events:#?}");
                }
                assert_same("the values differ", &observe(&game.world), &observe(&world));
                assert_same_state(&game.world, &world);
                reloads += 1;
            }
        }
    }
    assert_exercised("reloads", reloads);
}

/// Other random rules, in which some of the names have gone as well.
fn other_rules(rng: &mut Rng) -> Rules {
    let mut text =
        ruleset(rng.below(1 << 30) as u64, rng.pick(&[Style::Wild, Style::Wild, Style::Passive])).0;
    for name in ["E03", "E09", "A1", "K0", "T1", "X2", "Armour", "Mana", "Mark.D", "turn", "Shared"] {
        if rng.percent(15) {
            text = text.replace(name, &format!("{name}z"));
        }
    }
    Rules::from_toml(&text).unwrap()
}

#[test]
fn any_other_rules_give_a_state_that_saves_and_plays_on() {
    let mut dropped = 0;
    for seed in seeds() {
        let (mut game, mut rng) = (Game::new(seed, Style::Wild), Rng::new(seed, "other rules"));
        for _ in 0..3 {
            (0..STEPS / 3).for_each(|_| drop(game.play_next()));
            let rules = other_rules(&mut rng);
            let mut loaded = new_world(rules.clone(), 0);
            let changes = loaded.load(&game.world.save()).unwrap();
            let mut importer = new_world(rules.clone(), 0);
            for entity in game.world.entities() {
                importer.import(&game.world.export(entity).unwrap()).unwrap();
            }
            dropped += changes.iter().len();
            game.world.reload(rules).unwrap();
            game.world.drain_events().for_each(drop);
            game.world.drain_activations().for_each(drop);
            assert_same_state(&game.world, &loaded);
            assert_same_state(&importer, &reopen(&importer, &importer.save()));

            // A clone knows the earlier rules, which the activations in flight were made under.
            let mut copy = game.world.clone();
            copy.load(&game.world.save()).unwrap();
            assert_same_state(&game.world, &copy);
            for _ in 0..10 {
                let step = game.choose();
                assert_eq!(game.play(&step), step.play(&mut copy));
            }
            assert_same_state(&game.world, &copy);
        }
    }
    assert_exercised("dropped names", dropped);
}

const RENAMES: [(&str, &str, &str); 14] = [
    ("abilities", "Beam", "Ray"),
    ("areas", "Rain", "Storm"),
    ("attributes", "Power", "Force"),
    ("clocks", "turn", "phase"),
    ("cross_affects", "Chill", "Shiver"),
    ("cues", "Cue.Status.Slow", "Cue.Status.Drag"),
    ("diminishing", "Control", "Grip"),
    ("effects", "Burn", "Scorch"),
    ("items", "Ring", "Band"),
    ("kits", "Knight", "Paladin"),
    ("params", "rank", "level"),
    ("surfaces", "Mud", "Bog"),
    ("tags", "Status.Slow", "Status.Drag"),
    ("vitals", "Mana", "Mind"),
];

fn renamed(text: &str) -> String {
    RENAMES.iter().fold(text.to_owned(), |text, (_, old, new)| text.replace(old, new))
}

fn report(world: &mut World, rules: &str) -> Vec<String> {
    let changes = world.reload(Rules::from_toml(rules).unwrap()).unwrap();
    changes.iter().map(|change| format!("{} {} {:?}", change.section, change.old, change.new)).collect()
}

#[test]
fn renames_of_every_kind_carry_everything_over_and_are_reported() {
    let renames: String =
        RENAMES.iter().map(|(section, old, new)| format!("{section}.'{old}' = '{new}'\n")).collect();
    let mut world = Scene::new().world;
    let original = world.clone();
    let expected = RENAMES.map(|(section, old, new)| format!("{section} {old} {:?}", Some(new)));
    assert_eq!(report(&mut world, &format!("{}\n[renames]\n{renames}", renamed(RULES))), expected);
    assert_eq!(world.events(), []);

    let renames: String =
        RENAMES.iter().map(|(section, old, new)| format!("{section}.'{new}' = '{old}'\n")).collect();
    report(&mut world, &format!("{RULES}\n[renames]\n{renames}"));
    assert!(report(&mut world, RULES).is_empty());
    assert_same_state(&world, &original);
}

#[test]
fn without_renames_the_same_names_are_dropped_and_reported() {
    let Scene { mut world, knight, .. } = Scene::new();
    let expected = RENAMES.map(|(section, old, _)| format!("{section} {old} None"));
    assert_eq!(report(&mut world, &renamed(RULES)), expected);
    expect(&world, knight, &["it.Force == 10", "it.stacks('Scorch') == 0", "it.stacks('Rage') == 3"]);
    assert_eq!(world.kit(knight), Ok(None));
}

#[test]
fn rules_that_define_nothing_leave_bare_entities() {
    let Scene { world, knight, .. } = Scene::new();
    let mut bare = empty_world("calculations.Far.native = true");
    assert!(bare.load(&world.save()).unwrap().to_string().contains("effects: `Burn` no longer exists"));
    assert_eq!((bare.entity_count(), bare.instances(knight).unwrap().count()), (4, 0));
    assert_eq!(bare.holds(knight).unwrap().map(|hold| hold.name()).collect::<Vec<_>>(), ["Sword of Dawn"]);
}

#[test]
fn a_bulk_effect_follows_the_new_rules_or_is_dropped() {
    let mut world = Scene::new().world;
    let soldier = world.entities().last().unwrap();
    assert!(report(&mut world, &RULES.replace("-magnitude * params.rank", "-2 * magnitude")).is_empty());
    world.advance(crate::seconds(1.5));
    expect(&world, soldier, &["it.Health == 100 - 4 - 2"]);
    let unfit = RULES.replace("-magnitude * params.rank", "-target.Power");
    assert_eq!(report(&mut world, &unfit), ["bulk effects Frost None"]);
    world.advance(crate::seconds(5.0));
    expect(&world, soldier, &["it.Health == 94"]);
}

#[test]
fn a_follow_up_of_a_reload_finds_every_entity_under_the_new_rules() {
    let rules = |armour: u32, requires: &str| {
        let text = format!(
            "tags = ['Never'] \n attributes.Armour = 0 \n vitals.Health = 100
            damage.types.Cut.mitigation = 'amount - target.Armour'
            effects.Plate.modifiers = [{{ attribute = 'Armour', add = {armour} }}]
            [effects.Backlash]
            status = 'Status.Backlash'
            requires = [{requires}]
            on_apply = [{{ damage = 30, type = 'Cut', to = 'source' }}]"
        );
        Rules::from_toml(&text).unwrap()
    };
    let old = rules(5, "'Never'");
    for is_caster_older in [true, false] {
        let mut world = World::new(old.clone());
        let pair = (world.spawn(), world.spawn());
        let (caster, holder) = if is_caster_older { pair } else { (pair.1, pair.0) };
        world.hold(caster, old.effect("Plate").unwrap()).unwrap();
        world.hold(holder, old.effect("Backlash").unwrap().with().source(caster)).unwrap();
        world.reload(rules(20, "")).unwrap();
        assert_eq!(world.vital(caster, old.vital("Health").unwrap()).unwrap().value, 90.0);
    }
}
