//! What may stand at a position.

use std::path::Path;

use crate::{GAME, project, with_cursor};

fn labels(path: &str, text: &str) -> Vec<String> {
    let (project, cursor) = with_cursor(path, text);
    project.complete(Path::new(path), cursor).candidates.into_iter().map(|found| found.label).collect()
}

fn assert_offers(path: &str, cases: &[(&str, &str)]) {
    let wrong = cases.iter().map(|(text, expected)| (text, expected, labels(path, text).join(" ")));
    let wrong: Vec<_> = wrong.filter(|(_, expected, found)| **expected != found).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// The text after its first candidate is taken.
fn accepted(path: &str, text: &str) -> String {
    let (project, cursor) = with_cursor(path, text);
    let found = project.complete(Path::new(path), cursor);
    let mut text = text.replace('|', "");
    text.replace_range(found.span, &found.candidates.first().unwrap_or_else(|| panic!("{text}")).text);
    text
}

#[test]
fn keys_are_those_of_the_table_at_the_cursor() {
    assert_offers(
        "a.toml",
        &[
            ("[abil|", "abilities"),
            ("[effects.|]", "Burn"),
            ("[effects.A]\ndura|", "duration duration_resisted_by"),
            ("[effects.A]\nduration = 1\ndura|\nperiod = 1", "duration_resisted_by"),
            ("[effects]\nA.stacking.mo|", "mode"),
            ("[[effects.A.triggers]]\non = 'died'\n[[effects.A.triggers.do]]\nhea|", "heal"),
            ("[effects.A]\nmodifiers = [\n  { attribute = 'Power', mul|\nperiod = 1", "multiply"),
            ("abilities.A.do = [{ heal = 1, ra| }]", "raw params"),
            ("abilities.A.do = [{ apply = 'Burn', hea| }]", "heat"),
            ("abilities.A.do = [{ damage = 1, params = { | } }]", "pierce"),
            ("kits.A.abilities = [{ ability = 'Torch', re| }]", "reach"),
            ("abilities.A.costs.|", "Health Mana"),
            ("abilities.A.do = [{ damage = { | } }]", "Cold Fire"),
            ("[effects.A] # dura|", ""),
            ("[package]\nname = 'x'\n[eff|", ""),
        ],
    );
}

#[test]
fn names_are_of_the_kind_that_the_key_takes() {
    assert_offers(
        "a.toml",
        &[
            ("abilities.A.do = [{ apply = \"|", "Burn"),
            ("abilities.A.do = [{ cancel = 'Tor|' }]", "Torch"),
            ("abilities.A.do = [{ cancel = 'Abi|' }]", "Ability Immune.Ability"),
            ("items.A.effects = ['|']", "Burn"),
            ("effects.A.clock = '|'", "world turn"),
            ("effects.A.requires = ['Status.B|']", "Status.Burn Immune.Status.Burn"),
            ("effects.A.grants = ['Status.B|']", "Status.Burn Immune.Status.Burn"),
            ("effects.A.capture = '|'", "snapshot live"),
            ("effects.A.shares_kills = t|", "true"),
            ("effects.A = { let.size = 1, modifiers = [{ of = 'let|' }] }", "let.size"),
            ("effects.A.modifiers = [{ of = 'dur|' }]", "duration duration_taken"),
            ("effects.A = { vars.left = 1, on_apply = [{ var = '|' }] }", "left"),
            ("effects.A.name = 'B|'", ""),
            ("renames.effects.Old = '|'", "Burn"),
        ],
    );
}

#[test]
fn a_trigger_is_offered_only_what_can_set_it_off() {
    assert_offers(
        "a.toml",
        &[
            ("effects.A.triggers = [{ on = \"dam|", "damaged damage_blocked dealt_damage"),
            ("effects.A.triggers = [{ on = 'Event.|' }]", "Event.Landed Event.Lit"),
        ],
    );
}

#[test]
fn a_formula_is_offered_the_words_of_its_scope() {
    assert_offers(
        "a.toml",
        &[
            ("effects.A.modifiers = [{ attribute = 'Power', add = '2 * mag|' }]", "magnitude"),
            ("abilities.A.cooldown = '2 * mag|'", ""),
            ("abilities.A.cooldown = 'targ|'", "targets target"),
            ("abilities.A.cooldown = 'source.Po|'", "Power"),
            ("abilities.A.cooldown = 'source.Mov|'", ""),
            ("abilities.A.cooldown = 'Pow|'", ""),
            ("attributes.A = 'Pow|'", "Power"),
            ("attributes.A = 'Heal|'", ""),
            ("attributes.A.final = 'val|'", "value"),
            ("abilities.A.cooldown = 'appl|'", ""),
            ("effects.A.triggers = [{ if = 'appl|", "applier"),
            ("effects.A.triggers = [{ if = 'event.dea|", "dealt dealt_to"),
            ("effects.A.hooks = [{ if = 'event.dea|", ""),
            ("effects.A.hooks = [{ set = 'amo|", "amount"),
            ("effects.A.hooks = [{ set = 'event.params.|", "pierce"),
            ("effects.A.on_remove = [{ if = \"ended('cl|", "cleansed"),
            ("effects.A.on_pulse = [{ heal = 'pulse.|", "share"),
            ("abilities.A.cooldown = 'rol|'", ""),
            ("abilities.A.do = [{ heal = 'rol|' }]", "roll"),
            ("abilities.A.cooldown = 'Gro| + dou'", "Growth"),
            ("functions.f = { args = ['size'], formula = 'siz|' }", "size"),
            ("abilities.A.if = \"target.stacks('|') > 1\"", "Burn"),
            ("abilities.A.if = \"target.max(\\\"M|\\\")\"", "Mana"),
            ("abilities.A.if = \"target.effects('Bur|\"", "Burn Status.Burn Immune.Status.Burn"),
            ("[abilities.A]\nparams.size = 1\ncooldown = 'params.|'", "size"),
            ("[effects.A]\nvars.left = 1\non_apply = [{ heal = 'vars.|' }]", "left"),
            ("[abilities.A]\nlet.hit = 1\n[abilities.B]\nlet.high = 1\ncooldown = 'hi|'", "high"),
            ("effects.A.triggers = [{ let.one = 1 }, { let.only = 1, if = 'on|' }]", "only"),
            ("abilities.A.cooldown = [1, 'source.Po|']", "Power"),
            ("abilities.A.cooldown = '0.|'", ""),
            ("abilities.A.cooldown = 'ran|'", "rank"),
            ("abilities.A.tooltip = 'Every {cool|:1} s'", "cooldown"),
            ("abilities.A.tooltip = 'Costs {costs.M|'", "Mana"),
            ("abilities.A.tooltip = \"{damage(2 * (1 + 1), 'F|')}\"", "Fire"),
            ("abilities.A.tooltip = 'Every {{cool|'", ""),
            ("abilities.A.let.hit = 1\ntranslations.de.abilities.A.tooltip = '{hi|}'", "hit"),
        ],
    );
}

#[test]
fn a_candidate_is_written_as_its_place_needs() {
    for (path, text, expected) in [
        ("a.toml", "kits.A.base.Mov|", "kits.A.base.\"Move Speed\""),
        ("a.toml", "items.A.effects = [Bu|]", "items.A.effects = [\"Burn\"]"),
        ("a.toml", "items.A.effects = ['B|rn', 'é']", "items.A.effects = ['Burn', 'é']"),
        ("a.toml", "items.A.effects = [{ effect = \"Bu| }]", "items.A.effects = [{ effect = \"Burn }]"),
        (
            "a.toml",
            "abilities.A.if = \"\\u00e9 + source.Po| * 2\"",
            "abilities.A.if = \"\\u00e9 + source.Power * 2\"",
        ),
        (
            "a.scenario",
            "use \"game.toml\"\nspawn a\nprint a.max(\"He|\")",
            "use \"game.toml\"\nspawn a\nprint a.max(\"Health\")",
        ),
        (
            "a.scenario",
            "use \"game.toml\"\nspawn a\nprint a.max(\"He|",
            "use \"game.toml\"\nspawn a\nprint a.max(\"Health\"",
        ),
        ("a.csv", "Kit,Effects\r\nA,\"Burn, Bu|\"\r\nB,", "Kit,Effects\r\nA,\"Burn, Burn\"\r\nB,"),
    ] {
        assert_eq!(accepted(path, text), expected);
    }
}

#[test]
fn a_table_is_completed_by_its_headings() {
    assert_offers(
        "a.csv",
        &[
            ("Kit;Power;Effects\nA;1;Burn\nB;2;\nC;3;|\nD;4;", "Burn"),
            ("Kit;Power\nA;2 * Cr|", "Crit"),
            ("Kit,Effects\nA,\"Bu|\nB,", "Burn"),
            ("Kit;Power;Eff|\nA;1;", "effects"),
            ("Kit;Effects;Cri|\nA;;", "Crit"),
        ],
    );
}

#[test]
fn a_scenario_knows_the_rules_that_it_uses_even_if_they_do_not_load() {
    let scenario = "use adventure\nuse \"../broken.toml\"\nspawn hero\napply hero S";
    let broken = "[effects.Sting]\nduration = \n[effects.Sour\nperiod = [";
    let project = project(&[
        ("game.toml", GAME),
        ("broken.toml", broken),
        ("b.toml", "effects.Spare = {}"),
        ("s/a.scenario", scenario),
    ]);
    let found = project.complete(Path::new("s/a.scenario"), scenario.len()).candidates;
    let labels: Vec<_> = found.iter().map(|found| &*found.label).collect();
    assert_eq!(labels, ["Shrine", "Slow", "Sour", "Steady", "Sting", "Stunned"]);
}

#[test]
fn the_blocks_of_a_page_are_completed() {
    let page = "## A\n```toml\neffects.Glow.duration = 1\nitems.Lamp.effects = ['Gl¹']\n```\nGl²\n```scenario\nspawn a\napply a Gl³\n```";
    let at = |mark: char| page.replace(mark, "|").replace(['¹', '²', '³'], "");
    assert_eq!(['¹', '²', '³'].map(|mark| labels("a.md", &at(mark)).join(" ")), ["Glow", "", "Glow"]);
}

#[test]
fn an_edit_is_seen_at_once() {
    let (mut project, cursor) = with_cursor("a.toml", "items.A.effects = ['|']");
    project.set_text(
        Path::new("game.toml"),
        format!("# Moved down.\n{}", GAME.replace("effects.Burn", "effects.Glow")),
    );
    assert_eq!(project.complete(Path::new("a.toml"), cursor).candidates[0].label, "Glow");
    project.remove(Path::new("game.toml"));
    assert_eq!(project.complete(Path::new("a.toml"), cursor).candidates, []);
}

#[test]
fn a_template_is_offered_only_to_extend_and_shares_its_named_values() {
    let spell = "[abilities.Spell]\nabstract = true\nlet.ratio = 1\n";
    for (rest, expected) in [
        ("[abilities.A]\nextends = '|'", "Spell Torch"),
        ("[abilities.A]\nextends = ['Torch', 'S|']", "Spell"),
        ("[kits.A]\nabilities = ['|']", "Torch"),
        ("[abilities.A]\nextends = 'Spell'\ncooldown = 'rati|'", "ratio"),
        ("[abilities.A]\ncooldown = 'rati|'", ""),
        ("cooldown = 'siz|'\n[abilities.A]\nextends = 'Spell'\nlet.size = 1", "size"),
    ] {
        assert_offers("a.toml", &[(&format!("{spell}{rest}"), expected)]);
    }
}

#[test]
fn sheets_of_abilities_effects_and_items_are_completed() {
    assert_offers(
        "a.csv",
        &[
            ("Ability,Extends\nA,To|", "Torch"),
            ("Ability,Name,Costs.M|\nA,B,", "costs.Mana"),
            ("Ability;let.base;Cooldown\nA;[1, 2];[1, 2 * ba|]", "base"),
            ("Effect,Tooltip\nA,Deals {source.Po|} damage", "Power"),
            ("Effect,Stacking\nA,stro|", "strongest"),
            ("Item,Power\nA,0.1 * source.Cr|", "Crit"),
            ("Translation,de\nabilities.To|.name,Fackel", "Torch"),
        ],
    );
}
