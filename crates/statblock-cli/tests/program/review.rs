//! The warnings of `Rules::review`.

use statblock::{Layer, Rules};

const STATS: &str = "attributes.Speed = { base = 1, min = 0.25, max = 3 }
    attributes.Resist = { base = 0, min = 0, max = 0.9 }
    attributes.Wit = 5
    attributes.MaxMana = '10 * Wit'
    vitals = { Mana = 'MaxMana', Rage = 20 }";

/// Each warning's code and message, for rules on top of `STATS` whose effect `E` the game applies.
fn warnings(text: &str) -> Vec<String> {
    let layers = [Layer::new().file("stats.toml", STATS), Layer::new().file("game.toml", text)];
    let (rules, found) = Rules::review(layers, ["E"]);
    assert!(rules.is_some(), "{found:?}");
    found
        .iter()
        .map(|found| format!("{}:{}: {}", found.line(), found.code().unwrap(), found.message()))
        .collect()
}

#[test]
fn each_likely_mistake_has_one_warning() {
    for (text, warning) in [
        ("effects.A.duration = 1", "1:unused: nothing applies or holds the effect `A`"),
        ("effects.A = { duration = 1, on_expire = [{ apply = 'A' }] }", "1:unused: nothing applies"),
        ("tags = ['A.B', 'A.C']\neffects.E.requires = ['A.C']", "1:unused: nothing gives or tests the tag `A.B`"),
        ("effects.E.on_expire = [{ damage = 1 }]", "1:ignored: `on_expire` does nothing, because `E` is instant"),
        ("effects.E = { on_resume = 'keep', removed_by = ['State.Dead'] }", "1:ignored: `on_resume` does nothing"),
        (
            "effects.E = { duration = 1, blocks = ['Ability'] }\nabilities.A = { active = 2, effects = ['E'] }",
            "2:self-cancel: `A` is cancelled as it starts: its own effect `E` blocks it",
        ),
        ("functions.random = '4'", "1:hidden-word: `random` hides the built-in"),
        ("tags = ['applied']\neffects.E.triggers = [{ on = 'applied' }]", "2:hidden-word: the event tag `applied`"),
        (
            "effects.A = { duration = 1, params.from = 0 }\neffects.E.on_apply = [{ apply = 'A', from = 3 }]",
            "2:hidden-word: the param `from` hides this action's key",
        ),
        ("effects.E = { capture = 'live', period = 'source.Wit' }", "1:fixed-period"),
        ("effects.E.status = 'S'", "1:no-tell: `S` has no tell"),
        (
            "tags = ['State.Stunned']\nkits.K.grants = ['State.Stuned']\neffects.E.if = \"target.has('State.Stunned')\"",
            "2:misspelt: nothing tests for `State.Stuned`, but the rules do test for `State.Stunned`",
        ),
        ("effects.E = { grants = ['Wet'], requires = ['Wet'] }\nkits.K.grants = ['wet']", "2:misspelt"),
        ("abilities.A.costs.Rage = 21", "1:unpayable: `A` costs 21 Rage, but nobody can have more than 20"),
        ("abilities.A.costs.Mana = 71\nkits.K.base.Wit = 7", "1:unpayable: `A` costs 71 Mana, but nobody can have more than 70"),
        (
            "abilities.A.costs.Mana = 50\nkits.K = { base.Wit = 2, abilities = ['A'] }",
            "2:unpayable: `A` costs 50 Mana, but `K` can have at most 20",
        ),
        ("abilities.A.costs.Mana = 1\nkits.K = { vitals = ['Rage'], abilities = ['A'] }", "2:unpayable"),
        ("abilities.A.costs.Mana = 60\neffects.E.modifiers = [{ attribute = 'MaxMana', add = -5 }]", "1:unpayable"),
        (
            "abilities.A.costs.Mana = 99\nattributes.MaxMana.max = 80\neffects.E.modifiers = [{ attribute = 'Wit', add = 1 }]",
            "1:unpayable: `A` costs 99 Mana, but nobody can have more than 80",
        ),
        (
            "effects.E.modifiers = [{ attribute = 'Speed', multiply = 4 }]",
            "1:clamped: `multiply` of 4 takes `Speed` to 4, past its `max` of 3",
        ),
        ("effects.E.modifiers = [{ attribute = 'Speed', increase = 25 }]", "1:clamped: `increase` of 25 takes `Speed` to 26"),
        ("effects.E.modifiers = [{ attribute = 'Speed', override = 0 }]", "1:clamped: `override` of 0 takes `Speed` to 0, past its `min`"),
        ("effects.E.modifiers = [{ attribute = 'Resist', add = 25 }]", "1:clamped: `add` of 25"),
        (
            "effects.E = { neutral = 1, magnitude = 2, modifiers = [{ attribute = 'Speed', multiply = 'magnitude' }] }
             areas.Tar.effects = [{ effect = 'E', magnitude = 0.1 }]",
            "2:clamped: `multiply` of 0.1 takes `Speed` to 0.1, past its `min` of 0.25",
        ),
    ] {
        let found = warnings(text);
        assert!(found.len() == 1 && found[0].starts_with(warning), "{text}\n{found:?}");
    }
}

#[test]
fn rules_that_may_well_be_meant_have_none() {
    for text in [
        "effects.A.duration = 1\nvitals.Rage.on_full = [{ then = [{ apply = 'A' }] }]",
        "effects.A.duration = 1\ninnate = ['A']",
        "effects.A.duration = 1\nabilities.B = { active = 1, target_effects = ['A'] }",
        "effects.E = { status = 'S', icon = 's' }",
        "tags = ['A.B', 'C', 'D.E', 'F', 'Immune.Damage']\nkits.K.grants = ['C.D', 'Immune.F']
         effects.E = { requires = ['A'], triggers = [{ on = 'D.E' }] }",
        "kits.K.grants = ['Surface.Ice']",
        "effects.E.on_expire = []",
        "effects.A = { duration = 1, params.from = 0 }\neffects.E.on_apply = [{ apply = 'A', params.from = 3 }]",
        "effects.Fuse.on_expire = [{ damage = 1 }]\neffects.E.on_apply = [{ apply = 'Fuse', duration = 3 }]",
        "effects.E = { duration = 1, blocks = ['Ability'] }\nabilities.A.do = [{ apply = 'E', to = 'source' }]",
        "kits.K.grants = ['Rank.Level1', 'TeamA', 'Hot']\neffects.E = { grants = ['Rank.Level2', 'TeamB', 'Dot'], \
         requires = ['Rank.Level2', 'TeamB', 'Dot'] }",
        "abilities.A.costs = { Mana = 50, Rage = 'source.Wit * 99' }",
        "abilities.A.costs.Mana = 70\nkits.K = { base.Wit = 7, abilities = ['A'] }\nkits.L = {}",
        "abilities.A.costs.Mana = 500\neffects.E.modifiers = [{ attribute = 'Wit', add = 1 }]",
        "abilities.A.costs.Mana = 500\neffects.E.on_apply = [{ base = 'Wit', add = 1 }]",
        "abilities.A.costs.Rage = 98\nvitals.Rage.max = '100 - Wit'\neffects.E.modifiers = [{ attribute = 'Wit', add = -4 }]",
        "abilities.A.costs.Rage = 30\nvitals.Rage.max = \"20 + 20 * has('State.Dead')\"",
        "effects.E.modifiers = [{ attribute = 'Speed', multiply = 3 }, { attribute = 'Resist', multiply = 0 }]",
        "effects.E.modifiers = [{ attribute = 'Speed', multiply = 4 }]\nkits.Snail.base.Speed = 0.5",
        "effects.E.modifiers = [{ attribute = 'Resist', add = -0.5 }, { attribute = 'Wit', add = -999 }]",
        "effects.E.modifiers = [{ attribute = 'Speed', multiply = 9 }]\nattributes.Speed.final = 'sqrt(value)'",
    ] {
        assert_eq!(warnings(text), [""; 0], "{text}");
    }
}

#[test]
fn a_comment_allows_its_line_or_the_rest_of_the_file() {
    let text = "effects.A = { status = 'A' }  # allow: unused by the tutorial, no-tell\r
        effects.B = {}  # allow: clamped
        # allow: unused
        effects.C = {}  # allow: unused
        effects.D = { status = 'D' }";
    let found = warnings(text);
    assert!(
        found.len() == 2 && found[0].starts_with("2:unused") && found[1].starts_with("5:no-tell"),
        "{found:?}"
    );
}

#[test]
fn a_lower_layer_need_not_be_used_in_full() {
    let layers = ["tags = ['T']\neffects.A.duration = 1", "effects.A.duration = 2\ntags = ['T']"];
    assert_eq!(Rules::review(layers.map(|text| Layer::new().file("rules.toml", text)), []).1, []);
}
