//! The repository's own rules and scenarios, whole and damaged.

use std::fs;
use std::path::{Path, PathBuf};

use statblock::{Layer, Rules, Severity};
use statblock_editor::{Project, Source, edited};
use statblock_scenario::{Case, Options};

fn files_below(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files_below(entry.unwrap().path())).collect(),
        Err(_) => {
            Vec::from_iter(Some(path).filter(|path| Layer::is_rule_file(path) || Case::is_case_file(path)))
        }
    }
}

fn repository(folder: &str) -> Vec<PathBuf> {
    let mut files =
        files_below(Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().join(folder));
    files.sort();
    files
}

#[test]
fn scenarios_that_pass_have_no_errors() {
    let mut project = Project::default();
    let files = ["examples", "docs", "tests/cases"].map(repository).concat();
    files.iter().for_each(|path| project.set_bytes(path, &fs::read(path).unwrap()));
    let mut errors = project.problems();
    errors.retain(|problem| problem.severity == Severity::Error && Case::is_case_file(&problem.path));
    assert_eq!(errors, []);
    assert!(files.len() > 30);
}

/// A mention that was missed would leave a name that is unknown, or a scenario that fails.
#[test]
fn a_recipe_still_passes_when_any_of_its_names_is_renamed() {
    let path = Path::new("recipe.md");
    let mut renames = 0;
    for page in ["docs/cookbook", "docs/rules"].map(repository).concat() {
        for recipe in fs::read_to_string(&page).unwrap().split("\n## ") {
            let cases = Case::parse(path, recipe);
            let [case] = &cases[..] else { continue };
            let Some(rules) = case.block(None).filter(|_| case.paths().is_empty()) else { continue };
            let Ok(rules) = Rules::from_layers([rules.clone()]) else { continue };
            let mut project = Project::default();
            project.set_text(path, recipe.to_owned());
            let sections =
                rules.written().as_table().unwrap().iter().filter_map(|(_, section)| section.as_table());
            let names: Vec<&str> = sections.flatten().map(|(name, _)| &**name).collect();
            // Roles go by these names, and a page gets no entry under `[roles]`.
            for name in names.into_iter().filter(|name| !["Health", "Stamina"].contains(name)) {
                let index = project.index();
                let symbols = index.symbols(name);
                let Some(symbol) = symbols.first().filter(|symbol| index.check_old_name(symbol).is_ok())
                else {
                    continue;
                };
                let edits = index.rename(symbol, &format!("{name}0"));
                let edits = edits.unwrap_or_else(|refusal| panic!("{}: {name}: {refusal}", page.display()));
                let text = edited(project.text(path).unwrap(), &edits[path]);
                let report = Case::parse(path, &text)[0].run(&project, Options::default(), &mut |_| {});
                assert!(report.passed(), "{name} in\n{text}\n{:?}", report.failures());
                project.set_text(path, text);
                renames += 1;
            }
        }
    }
    assert!(renames > 200, "{renames}");
}

#[test]
fn every_question_has_an_answer_at_any_place_of_a_damaged_file() {
    const JUNK: [&str; 20] = [
        "\"", "'", "[", "]", "{", "}", "\\", "\n", "\r", "=", ".", ",", "😀", "é", "#", "(", "'''", "\\u",
        ";", "\u{feff}",
    ];
    let mut state = 19_u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % bound
    };
    let scenario = "use \"a.toml\"\nspawn a Imp\nat 1 damage a Fire:1 tags=A,\"B C\"\nexpect a.count('died', \"Burn\") == 1";
    let page = format!("## A\n```toml\n{}\n```\n```scenario\n{scenario}\n```\n", crate::GAME);
    let table =
        "Kit,Power,Effects,Move Speed\nImp,\"2 * max(\"\"Mana\"\")\",\"Burn,\nBurn\",1\nElf,1,Burn,Crit\n";
    let formulas = "[effects.A]\nlet.b = [1, 2]\ntooltip = '{b:1} é {{'\ntriggers = [{ on = 'died', if = \"é + b + target.has(\\\"A\\\")\" }]";
    let whole = [
        ("a.toml", crate::GAME),
        ("b.toml", formulas),
        ("a.csv", table),
        ("a.scenario", scenario),
        ("a.md", &page),
    ];
    let mut answers = 0;
    for round in 0..200 {
        let mut project = crate::project(&whole[..3]);
        let (path, text) = whole[round % whole.len()];
        let (path, mut text) = (Path::new(path), text.to_owned());
        for _ in 0..=below(4) {
            let start = text.floor_char_boundary(below(text.len() + 1));
            let end = text.floor_char_boundary(start + below(4).pow(3));
            text.replace_range(start..end, JUNK[below(JUNK.len())]);
        }
        project.set_text(path, text.clone());
        for problem in project.problems() {
            assert!(project.text(&problem.path).unwrap().get(problem.span).is_some(), "{text}");
        }
        for _ in 0..12 {
            let offset = text.floor_char_boundary(below(text.len() + 2));
            let found = project.complete(path, offset);
            assert!(
                found.span.start <= offset && offset <= found.span.end && text.get(found.span).is_some(),
                "{offset} of {text}"
            );
            assert!(
                project.hover(path, offset).is_none_or(|hover| text.get(hover.span).is_some()),
                "{offset} of {text}"
            );
            answers += usize::from(!found.candidates.is_empty());
            let index = project.index_around(path);
            if let Some((symbol, _)) = index.symbol_at(path, offset) {
                drop(index.rename(&symbol, "Other"));
            }
        }
    }
    assert!(answers > 250, "{answers}");
}

#[test]
fn deep_and_long_text_is_no_trouble() {
    let path = Path::new("a.toml");
    for text in
        ["a = [", "a = {", "a.", "[[a.", "(", "{a="].map(|part| format!("innate = {}", part.repeat(50_000)))
    {
        let mut project = Project::default();
        project.set_layers(vec![Source::Path(path.into())]);
        project.set_text(path, text.clone());
        assert_eq!(project.complete(path, text.len()).candidates, []);
        assert_ne!(project.problems(), []);
    }
}

#[test]
fn the_heroes_still_pass_when_names_of_every_kind_are_renamed() {
    let files = repository("examples/heroes");
    let mut project = Project::default();
    files.iter().for_each(|path| project.set_bytes(path, &fs::read(path).unwrap()));
    assert_eq!(project.problems(), []);
    for name in [
        "Power",
        "MaxHealth",
        "Mana",
        "Health",
        "Slowed",
        "Cinder",
        "Bolt",
        "Billhook",
        "Brannoch",
        "Status",
        "Magic",
    ] {
        let index = project.index();
        let edits = index.rename(&index.symbols(name)[0], &format!("{name}0")).unwrap();
        for (path, edits) in edits {
            project.set_text(&path, edited(project.text(&path).unwrap(), &edits));
        }
    }
    assert_eq!(project.problems(), []);
    for case in files
        .iter()
        .filter(|path| Case::is_case_file(path))
        .flat_map(|path| Case::parse(path, project.text(path).unwrap()))
    {
        assert_eq!(
            case.run(&project, Options::default(), &mut |_| {}).failures().len(),
            0,
            "{:?}",
            case.start()
        );
    }
}
