//! Definitions, uses and hovers.

use std::path::Path;

use statblock_editor::{Lines, Project, Use};

use crate::{GAME, project, with_cursor};

/// Each as its role, file, line and text.
fn listed(project: &Project, uses: &[Use<'_>]) -> Vec<String> {
    let describe = |Use { path, span, role }: &Use<'_>| {
        let text = project.text(path).unwrap();
        format!(
            "{role:?} {}:{} {}",
            path.display(),
            Lines::new(text).find(span.start).0 + 1,
            &text[span.clone()]
        )
    };
    uses.iter().map(describe).collect()
}

fn definitions(path: &str, text: &str) -> Vec<String> {
    let (project, cursor) = with_cursor(path, text);
    let index = project.index_around(Path::new(path));
    let symbol = index.symbol_at(Path::new(path), cursor);
    symbol.map_or(Vec::new(), |(symbol, _)| listed(&project, &index.definitions(&symbol)))
}

fn hover(path: &str, text: &str) -> String {
    let (project, cursor) = with_cursor(path, text);
    project.hover(Path::new(path), cursor).map(|found| found.markdown).unwrap_or_default()
}

#[test]
fn a_name_leads_to_its_definition() {
    for (path, text, expected) in [
        ("a.toml", "items.A.effects = ['B|urn']", "Defines game.toml:10 Burn"),
        ("a.toml", "abilities.A.if = \"target.has('Status.|Burn')", "Gives game.toml:11 Status.Burn"),
        ("a.toml", "effects.A.requires = ['Immune.Damage.Fi|re']", "Defines game.toml:6 Fire"),
        ("a.toml", "abilities.A.do = [{ apply = 'Burn', he|at = 1 }]", "Defines game.toml:12 heat"),
        (
            "a.toml",
            "abilities.A.let.n = 1\nabilities.B.let.n = 2\nabilities.B.if = '|n'",
            "Defines a.toml:2 n",
        ),
        ("a.toml", "functions.f = { args = ['Power'], formula = 'Pow|er' }", "Defines a.toml:1 Power"),
        ("a.toml", "attributes.A = 'dou|ble(1)'", "Defines game.toml:8 double"),
        ("a.toml", "attributes.magnitude = 1\neffects.A.duration = 'magn|itude'", ""),
        ("a.csv", "Ability,let.n,Cooldown\nA,1,n\nB,2,|n", "Defines a.csv:3 B"),
        ("a.csv", "Kit,move_sp|eed\nA,1", "Defines game.toml:4 Move Speed"),
        ("a.scenario", "use \"game.toml\"\ndamage a Cold:1 Fi|re:2 from=", "Defines game.toml:6 Fire"),
        ("a.scenario", "use adventure\nstand a M|ud", "Defines pack adventure"),
    ] {
        let found = definitions(path, text);
        assert!(
            found.len() == usize::from(!expected.is_empty()) && found.concat().starts_with(expected),
            "{text}: {found:?}"
        );
    }
}

#[test]
fn uses_are_found_in_rules_tables_and_scenarios_and_past_mistakes() {
    let rules = "# Burn\n[abilities.Douse\nname = 'Burn'\ndo = [{ remove = 'Burn', if = \"target.stacks('Burn') > }]\nitems.Burn = {}";
    let scenario = "use \".\"\nspawn Burn\napply Burn Burn\nexpect Burn.count(\"status_applied\", \"Burn\")";
    let project = project(&[
        ("r/game.toml", GAME),
        ("r/b.toml", rules),
        ("r/k.csv", "Kit,Effects\nImp,Burn"),
        ("r/s.scenario", scenario),
    ]);
    let index = project.index();
    let effect = &index.symbols("Burn")[0];
    assert_eq!(
        listed(&project, &index.uses(effect)),
        [
            "Changes r/b.toml:4 Burn",
            "Tests r/b.toml:4 Burn",
            "Defines r/game.toml:10 Burn",
            "Gives r/game.toml:17 Burn",
            "Gives r/k.csv:2 Burn",
            "Gives r/s.scenario:3 Burn",
            "Tests r/s.scenario:4 Burn",
        ]
    );
}

#[test]
fn rules_that_never_load_together_do_not_share_their_names() {
    let files = [
        ("a.toml", "effects.X = {}"),
        ("a.scenario", "use \"a.toml\""),
        ("b.toml", "effects.X = {}"),
        ("b.scenario", "use \"b.toml\""),
    ];
    let project = project(&files);
    let index = project.index_around(Path::new("a.toml"));
    assert_eq!(listed(&project, &index.uses(&index.symbols("X")[0])), ["Defines a.toml:1 X"]);
}

#[test]
fn hovering_explains_keys_names_and_commands() {
    assert_eq!(
        hover("a.toml", "effects.A.neut|ral = 1"),
        "`neutral`: The magnitude that does nothing. Default 0."
    );
    assert_eq!(hover("a.csv", "Kit,Gra|nts\nA,B"), "`grants`: Tags that it gives.");
    assert_eq!(hover("a.scenario", "at 1 fi|ll a Health"), "```text\nfill ENTITY VITAL\n```");
    let effect = hover("a.toml", "items.A.effects = ['B|urn']");
    assert!(
        effect.contains("effect Burn") && effect.contains("# game.toml:10:10\n[effects.Burn]\nstatus"),
        "{effect}"
    );
    assert!(hover("a.toml", "[items.|A]\n# ``` <b>").ends_with("# ``` <b>\n````"));
}

#[test]
fn hovering_gives_the_value_at_each_rank() {
    let ability = "[abilities.A]\nlet = { base = [25, 55, '5 * 17'], hit = 'base + rank * source.Power' }\n";
    for (line, expected) in [
        ("cool|down = [9, 8]", "rank 1: 9\nrank 2: 8\n"),
        ("cooldown = 'ba|se'", "rank 1: 25\nrank 2: 55\nrank 3: 85\n"),
        ("cooldown = 'base |/ 10'", "rank 1: 2.5\nrank 2: 5.5\nrank 3: 8.5\n"),
        ("do = [{ dam|age = '2 * hit' }]", "rank 3: 2 * (85 + 3 * source.Power)\n"),
    ] {
        let found = hover("a.toml", &format!("{ability}{line}"));
        assert!(found.contains(expected), "{found}");
    }
    let in_sheet = hover("a.csv", "Ability,Cooldown\nA,9/8/7\nB,\"[4, |3.5]\"");
    assert!(in_sheet.contains("rank 1: 4\nrank 2: 3.5\n"), "{in_sheet}");
    assert!(
        !hover("a.toml", "[abilities.A]\nlet = { a = 'b + b', b = 'a + a' }\ncool|down = 'a'")
            .contains("rank")
    );
}
