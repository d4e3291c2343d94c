//! Follows docs/tutorial.md as a reader does.

use crate::{Folder, repository};

fn blocks<'a>(text: &'a str, language: &str) -> Vec<&'a str> {
    let fenced = text.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

#[test]
fn each_step_passes_with_only_the_rules_up_to_that_step() {
    let page = repository().read("docs/tutorial.md");
    let (rules, checks) = (blocks(&page, "toml"), blocks(&page, "scenario"));
    assert_eq!(rules.len(), checks.len());
    for steps in 1..=rules.len() {
        let rules = rules[..steps].join("\n");
        let scenario = blocks(&page, "text")[0].to_owned() + &checks[..steps].join("\n");
        let folder = Folder::new("tutorial-steps", &[("rules.toml", &rules), ("game.scenario", &scenario)]);
        let run = folder.run("test game.scenario");
        assert_eq!((run.code, run.err.as_str()), (0, ""), "step {steps}: {}", run.out);
    }
    assert_eq!(rules.join("\n"), repository().read("examples/tutorial/rules.toml"));
}

#[test]
fn the_finished_game_prints_what_the_page_shows() {
    let page = repository().read("docs/tutorial.md");
    let [first_line, why, duel] = blocks(&page, "text")[..] else { panic!("the page has other files") };
    let rules = repository().read("examples/tutorial/rules.toml");
    let game = first_line.to_owned() + &blocks(&page, "scenario").join("\n");
    let files =
        [("rules.toml", &*rules), ("game.scenario", &game), ("why.scenario", why), ("duel.scenario", duel)];
    let folder = Folder::new("tutorial-finished", &files);
    let sessions = blocks(&page, "console");
    assert_eq!(sessions.len(), 4);
    for session in sessions {
        let (arguments, shown) = session.strip_prefix("$ statblock ").unwrap().split_once('\n').unwrap();
        let run = folder.run(arguments);
        assert!(run.code == 0 && shown.split("...\n").all(|part| run.out.contains(part)), "{run:?}");
    }
}
