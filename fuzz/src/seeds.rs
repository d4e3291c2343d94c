//! First inputs, made from the repository's own files.

use std::fs;
use std::path::{Path, PathBuf};

use statblock_scenario::Case;

/// Writes a target's seeds, if `SEED_INTO` names a folder for them.
pub fn plant(make: impl FnOnce() -> Vec<Vec<u8>>) {
    let Some(folder) = std::env::var_os("SEED_INTO") else { return };
    let seeds = make();
    assert!(!seeds.is_empty(), "there are no seeds");
    for (index, seed) in seeds.iter().enumerate() {
        fs::write(Path::new(&folder).join(format!("seed-{index}")), seed).unwrap();
    }
}

/// The contents of the files whose names end so.
pub fn files(ending: &str) -> Vec<Vec<u8>> {
    paths(ending).iter().map(|path| fs::read(path).unwrap()).collect()
}

/// Each `##` section of the manual and the cases that holds a scenario.
pub fn sections() -> Vec<String> {
    let pages: Vec<_> = files(".md").into_iter().map(|page| String::from_utf8(page).unwrap()).collect();
    let sections = pages.iter().flat_map(|page| page.split("\n## "));
    sections.filter(|text| text.contains("```scenario")).map(|text| format!("## {text}")).collect()
}

pub fn cases() -> Vec<Case> {
    sections().iter().flat_map(|text| Case::parse("case.md", text)).collect()
}

/// The fenced blocks of this language, on every page.
pub fn blocks(language: &str) -> Vec<Vec<u8>> {
    let pages = String::from_utf8(files(".md").concat()).unwrap();
    let blocks = pages.split("```").filter_map(|block| block.strip_prefix(language)?.split_once('\n'));
    blocks.map(|(_, text)| text.into()).collect()
}

fn paths(ending: &str) -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let folders = ["docs", "examples", "tests", "crates/statblock/packs", "crates/statblock/tests"];
    let (mut waiting, mut found) = (folders.map(|folder| root.join(folder)).to_vec(), Vec::new());
    while let Some(path) = waiting.pop() {
        if path.is_dir() {
            waiting.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.to_string_lossy().ends_with(ending) {
            found.push(path);
        }
    }
    found.sort();
    found
}
