//! `statblock new`.

use statblock::Rules;

use crate::Folder;

#[test]
fn every_new_project_passes_without_a_warning() {
    let folder = Folder::new("new", &[("README.md", "Prose")]);
    for pack in Rules::packs().map(Some).chain([None]) {
        let name = format!("deep/{}", pack.unwrap_or("plain"));
        let flag = pack.map(|pack| format!("--pack {pack}")).unwrap_or_default();
        let made = folder.run(&format!("new {name} {flag}"));
        assert_eq!((made.code, &*made.err), (0, ""));

        let project = Folder(folder.0.join(name));
        let advised =
            made.out.lines().filter_map(|line| line.strip_prefix("  statblock ")?.split('#').next());
        let advised: Vec<_> = advised.map(|command| command.replace("--watch", "--roundtrip")).collect();
        assert_eq!(advised.len(), 4);
        for command in advised.iter().map(String::as_str).chain(["check .", "check rules", "test ."]) {
            let run = project.run(command);
            assert_eq!((run.code, &*run.err), (0, ""), "{command} in {pack:?}");
        }
        let rules = project.read("rules/game.toml");
        let link = rules.lines().next().unwrap().strip_prefix("#:schema ").unwrap();
        assert_eq!(project.read(&format!("rules/{link}")), project.run("schema").out);
        if let Some(pack) = pack {
            assert_eq!(
                Rules::from_toml(&rules).unwrap().fingerprint(),
                Rules::pack(pack).unwrap().fingerprint()
            );
        }
    }
}

#[test]
fn new_replaces_nothing() {
    let folder = Folder::new("new-taken", &[("game/scenarios/first.scenario", "mine"), ("file", "mine")]);
    for (arguments, code, cause) in
        [("game", 1, "already exists"), ("file", 1, "cannot make"), ("other --pack sqad", 2, "squad")]
    {
        let run = folder.run(&format!("new {arguments}"));
        assert!(run.code == code && run.out.is_empty() && run.err.contains(cause), "{run:?}");
    }
    assert_eq!([folder.read("game/scenarios/first.scenario"), folder.read("file")], ["mine"; 2]);
    assert!(!folder.0.join("game/rules").exists() && !folder.0.join("other").exists());
    assert_eq!(folder.run("new .").code, 0);
}
