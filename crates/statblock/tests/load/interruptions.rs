//! `self-cancel` warns of an ability exactly when the engine cancels that ability as it starts.

use statblock::{Rules, World};

use super::layer;

const COMMON: &str = "
    tags = ['Silenced', 'Casting']
    kits.Mage.abilities = ['Cast']
    effects.Lock = { duration = 1, blocks = ['Ability.Spell'] }
    effects.LockAll = { duration = 1, blocks = ['Ability'], suspended_by = ['Silenced'] }
    effects.LockOthers = { duration = 1, blocks = ['Ability.Melee'] }
    effects.LockLater = { duration = 3, blocks = ['Ability'], suspended_by = ['Casting'] }
    effects.Relay.on_apply = [{ apply = 'Lock' }]
    effects.Recoil = { duration = 1, on_apply = [{ apply = 'Lock', to = 'source' }] }
    effects.Dazed = { duration = 1, grants = ['Busy.Dazed'] }
    abilities.Punch.tags = ['Ability.Melee']
    [abilities.Cast]
    tags = ['Ability.Spell.Fire']
    active = 2
";

#[test]
fn the_warning_agrees_with_the_engine() {
    for (keys, is_cancelled) in [
        ("do = [{ apply = 'Lock', to = 'source' }]", true),
        ("do = [{ then = [{ apply = 'LockAll', to = 'source' }] }]", true),
        ("do = [{ apply = 'Relay', to = 'source' }]", true),
        ("do = [{ apply = 'Recoil' }]", true),
        ("do = [{ then = [{ apply = 'Lock' }], to = 'source' }]", true),
        ("do = [{ then = [{ apply = 'Lock', to = 'source' }], to = 'source' }]", true),
        ("effects = ['Lock']", true),
        ("target_effects = ['Recoil']", true),
        ("effects = ['Dazed']\ncancelled_by = ['Busy']", true),
        ("grants = ['Casting']\ncancelled_by = ['Casting']", true),
        ("do = [{ tag = 'Busy', to = 'source' }]\ncancelled_by = ['Busy']", true),
        ("do = [{ apply = 'Lock' }, { apply = 'Relay' }]", false),
        ("do = [{ then = [{ apply = 'Lock' }] }]", false),
        ("do = [{ apply = 'Lock', to = 'source', if = \"source.has('Silenced')\" }]", false),
        ("do = [{ apply = 'LockLater', to = 'source' }]\ngrants = ['Casting']", false),
        ("effects = ['LockOthers']", false),
        ("target_effects = ['Lock', 'Dazed']\ncancelled_by = ['Busy']", false),
        ("on_end = [{ apply = 'Lock', to = 'source' }]", false),
        ("blocks = ['Ability']", false),
        ("effects = ['Dazed']\nblocked_by = ['Busy']", false),
    ] {
        let (rules, found) = Rules::review([layer(&format!("{COMMON}{keys}"))], []);
        let rules = rules.unwrap_or_else(|| panic!("{keys}: {found:?}"));
        let warnings = found.iter().filter(|found| found.code() == Some("self-cancel")).count();
        assert_eq!(warnings, usize::from(is_cancelled), "{keys}");

        let cast = rules.ability("Cast").unwrap();
        let mut world = World::new(rules.clone());
        let mage = world.spawn_kit(rules.kit("Mage").unwrap()).unwrap();
        let troll = world.spawn();
        world.activate(mage, cast.at(troll)).unwrap();
        assert_eq!(world.running(mage, cast).unwrap().is_none(), is_cancelled, "{keys}");
    }
}
