//! `statblock uses` and `statblock rename`.

use std::fs;

use crate::{Folder, repository};

const FILES: [(&str, &str); 4] = [
    ("Cargo.toml", "[package]\nname = \"Burn\"\n"),
    (
        "rules/game.toml",
        "# Fire.\n[effects.Burn]\nduration = 3\n\n[abilities.Douse]\nif = \"target.stacks('Burn')\"\ndo = [{ remove = \"Burn\" }]\n",
    ),
    ("rules/kits.csv", "Kit,Effects\nImp,Burn\n"),
    ("scenarios/burn.scenario", "use \"../rules\"\nspawn hero\napply hero Burn\n"),
];

#[test]
fn the_manual_shows_what_uses_prints() {
    let run = Folder::new("uses", &FILES).run("uses Burn .");
    assert!(
        run.code == 0 && repository().read("docs/editors.md").contains(&format!("```text\n{}```", run.out)),
        "{}",
        run.out
    );
}

#[test]
fn an_unknown_or_shared_name_is_explained() {
    let folder = Folder::new(
        "shared-name",
        &[("a.toml", "effects.Burn = {}\nabilities.Burn.do = [{ apply = 'Burn' }]\n")],
    );
    assert_eq!(
        folder.run("uses Brun .").err.trim(),
        "error: the rules have nothing named `Brun`; did you mean `Burn`?"
    );
    assert!(folder.run("rename Burn Glow .").err.contains("add `--kind effects` or `--kind abilities`"));
    assert_eq!(folder.run("rename Burn Glow --kind abilities a.toml").code, 0);
    assert!(
        folder.read("a.toml").starts_with("effects.Burn = {}\nabilities.Glow.do = [{ apply = 'Burn' }]\n")
    );
}

#[test]
fn a_renamed_project_still_passes_and_keeps_its_encodings() {
    let folder = Folder::new("rename", &FILES);
    let utf_16 = |text: &str| {
        "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect::<Vec<u8>>()
    };
    let saved = |name: &str| {
        [
            ("rules/latin.csv", [b"Kit;Effects\r\nF\xe9e;", name.as_bytes(), b"\r\n"].concat()),
            ("rules/wide.tsv", utf_16(&format!("Kit\tEffects\r\n妖\t{name}\r\n"))),
            ("rules/marked.toml", format!("\u{feff}items.Torch.effects = ['{name}']").into_bytes()),
        ]
    };
    saved("Burn").iter().for_each(|(file, bytes)| fs::write(folder.0.join(file), bytes).unwrap());
    let refused = folder.run("rename Burn 火 .");
    assert!(
        refused.err.contains("Windows-1252 cannot spell") && folder.read(FILES[1].0) == FILES[1].1,
        "{refused:?}"
    );

    let run = folder.run("rename Burn Glow .");
    assert_eq!((run.code, run.out.lines().count()), (0, 6), "{run:?}");
    saved("Glow").iter().for_each(|(file, bytes)| assert_eq!(&fs::read(folder.0.join(file)).unwrap(), bytes));
    assert_eq!(folder.read(FILES[0].0), FILES[0].1);
    assert_eq!(
        folder.read(FILES[1].0),
        FILES[1].1.replace("Burn", "Glow") + "\n[renames.effects]\nBurn = \"Glow\"\n"
    );
    assert_eq!(folder.run("test scenarios").code, 0);
}

#[test]
fn no_file_changes_if_one_cannot() {
    let folder = Folder::new("rename-none", &FILES);
    let last = folder.0.join(FILES[3].0);
    let writable = fs::metadata(&last).unwrap().permissions();
    let mut read_only = writable.clone();
    read_only.set_readonly(true);
    fs::set_permissions(&last, read_only).unwrap();
    let run = folder.run("rename Burn Glow rules scenarios");
    fs::set_permissions(&last, writable).unwrap();
    assert!(
        run.code == 1 && run.out.is_empty() && run.err.contains("burn.scenario: it is read-only"),
        "{run:?}"
    );
    FILES.iter().for_each(|(file, text)| assert_eq!(folder.read(file), *text));
    assert_eq!(fs::read_dir(folder.0.join("rules")).unwrap().count(), 2);
}

#[test]
fn a_workbook_is_searched_and_never_edited() {
    let fixtures = repository().0.join("crates/statblock/tests/fixtures/v1");
    let folder = Folder::new("rename-workbook", &[("a.toml", "vitals.Health = 1")]);
    fs::copy(fixtures.join("balance.xlsx"), folder.0.join("balance.xlsx")).unwrap();
    let uses = folder.run("uses MaxHealth .");
    assert!(uses.out.contains("defined  balance.xlsx[Attributes]:A3: MaxHealth"), "{uses:?}");
    let rename = folder.run("rename MaxHealth Life .");
    assert!(
        rename.code == 1 && rename.err.contains("balance.xlsx[") && rename.err.contains("cannot be edited"),
        "{rename:?}"
    );
}
