//! The generator's command line. Run it anywhere in the checkout: `cargo run -p statblock-bindgen`.

use std::path::Path;
use std::process::ExitCode;
use std::{env, fs, io};

const USAGE: &str = "usage: statblock-bindgen [--check | --transcripts FOLDER]";

fn main() -> io::Result<ExitCode> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let arguments: Vec<String> = env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => write(&root, statblock_bindgen::bindings(&root))?,
        ["--transcripts", folder] => write(Path::new(folder), statblock_bindgen::transcripts(&root))?,
        ["--check"] => {
            let outdated = outdated(&root, statblock_bindgen::bindings(&root));
            for (path, _) in &outdated {
                eprintln!("error: {path} is out of date: run `cargo run -p statblock-bindgen`");
            }
            return Ok(if outdated.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE });
        }
        _ => {
            eprintln!("{USAGE}");
            return Ok(ExitCode::from(2));
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// A file that is current is left alone, so that nothing is compiled again for it.
fn write(folder: &Path, files: statblock_bindgen::Files) -> io::Result<()> {
    for (path, text) in outdated(folder, files) {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, text)?;
    }
    Ok(())
}

fn outdated(folder: &Path, mut files: statblock_bindgen::Files) -> statblock_bindgen::Files {
    files.retain(|(path, text)| {
        !fs::read_to_string(folder.join(path)).is_ok_and(|known| known.lines().eq(text.lines()))
    });
    files
}
