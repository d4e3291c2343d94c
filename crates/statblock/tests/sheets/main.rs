//! Spreadsheets, and what is imported from Unreal.

mod books;
#[path = "../cap/mod.rs"]
mod cap;
mod csv;
mod folders;
mod mistakes;
mod unreal;
mod unreal_projects;
mod workbooks;

use std::fs;
use std::path::{Path, PathBuf};

use statblock::{Diagnostic, Layer, Rules};

/// What the tables in `examples/sheets` say.
const EXAMPLE: &str = "
    [attributes]
    Level = { base = 1, min = 1, max = 20 }
    MaxHealth = { base = 'Toughness(Level)', min = 1 }
    MoveSpeed = { base = 1, min = 0, max = 3 }
    CritChance = { base = 0.05, min = 0, max = 1 }
    [kits]
    Knight = { base = { Level = 5, MoveSpeed = 0.8 }, grants = ['Class.Melee', 'Class.Armoured'] }
    Scout = { base = { Level = 3, MoveSpeed = 1.25, CritChance = 0.15 }, grants = ['Class.Ranged'] }
    Ogre = { base = { MaxHealth = 'Toughness(Level) * 4', MoveSpeed = 0.6 } }
    [curves]
    Toughness = { points = [[1, 100], [5, 180], [20, 600]] }
    SpellSlots = { points = [[1, 1], [5, 3], [20, 9]], interpolation = 'step' }
";

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn input(name: &str) -> PathBuf {
    repository("crates/statblock/tests/sheets/inputs").join(name)
}

/// A new folder with these files.
fn folder(name: &str, files: &[(&str, &[u8])]) -> PathBuf {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("sheets").join(name);
    if root.exists() {
        fs::remove_dir_all(&root).unwrap();
    }
    for (name, bytes) in files {
        let path = root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    root
}

/// Asserts that a layer says just what the TOML says, and gives its one warning or note.
#[track_caller]
fn assert_says_with_remark(layer: Layer, toml: &str) -> Diagnostic {
    let rules = Rules::from_layers([layer.clone()]).unwrap();
    assert_eq!(rules.to_toml(), Rules::from_toml(toml).unwrap().to_toml());
    only_diagnostic(layer)
}

/// Asserts that layers load without a remark, and say just what the TOML says.
#[track_caller]
fn assert_says(layers: impl IntoIterator<Item = Layer>, toml: &str) {
    let (rules, diagnostics) = Rules::check(layers);
    assert_eq!(diagnostics, []);
    assert_eq!(rules.unwrap().to_toml(), Rules::from_toml(toml).unwrap().to_toml());
}

/// A file beside a few attributes and a vital.
fn beside_stats(name: &str, bytes: impl AsRef<[u8]>) -> Layer {
    Layer::new().file("stats.toml", STATS).bytes(name, bytes)
}

const STATS: &str = "attributes = { Power = 0, MoveSpeed = 0 }\nvitals.Health = 10\n";

#[track_caller]
fn only_diagnostic(layer: Layer) -> Diagnostic {
    let (_, diagnostics) = Rules::check([layer]);
    let [only] = &diagnostics[..] else { panic!("expected one diagnostic: {diagnostics:#?}") };
    only.clone()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

/// Seeded damage: each result has a few bytes changed, added or cut out.
fn mutations(original: &[u8], count: usize) -> impl Iterator<Item = Vec<u8>> {
    const MARKS: &[u8] = b",;\t\r\n\"#%-.=()<>/\\ 019eA\0\xff\xc3";
    let mut state = 0x9e37_79b9_7f4a_7c15_u64;
    let mut below = move |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % bound
    };
    (0..count).map(move |_| {
        let mut bytes = original.to_vec();
        for _ in 0..=below(3) {
            let (at, mark) = (below(bytes.len()), MARKS[below(MARKS.len())]);
            match below(3) {
                0 => bytes[at] = mark,
                1 => bytes.insert(at, mark),
                _ => drop(bytes.drain(at..bytes.len().min(at + 1 + below(6)))),
            }
        }
        bytes
    })
}

/// Whether it loads. If it does, so must its TOML, to the same rules; if not, an error must say why.
#[track_caller]
fn loads_or_explains(layer: Layer) -> bool {
    match Rules::from_layers([layer]) {
        Ok(rules) => {
            assert_eq!(Rules::from_toml(rules.to_toml()).unwrap().fingerprint(), rules.fingerprint());
            true
        }
        Err(error) => {
            assert!(error.to_string().contains(": error: "), "{error}");
            false
        }
    }
}
