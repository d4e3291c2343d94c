//! Writes the transcript's calls in Rust.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    for input in ["script.txt", "../statblock/src/api/table", "../statblock-values/src/generated.rs"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    let mut in_rust =
        statblock_bindgen::transcripts(&root).into_iter().filter(|(name, _)| name.ends_with(".rs"));
    in_rust.try_for_each(|(name, text)| fs::write(out.join(name), text))
}
