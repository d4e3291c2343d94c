//! Prints the scene's hashes. `write FILE` also stores its halfway save, and `resume FILE` plays on from one.

use std::error::Error;
use std::{env, fs};

use statblock_determinism::play;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let played = match &arguments[..] {
        [] => play(None)?,
        [verb, file] if verb == "resume" => play(Some(&fs::read(file)?))?,
        [verb, file] if verb == "write" => {
            let played = play(None)?;
            fs::write(file, &played.save)?;
            played
        }
        _ => return Err("usage: scene [write FILE | resume FILE]".into()),
    };
    println!("{}", played.hashes());
    Ok(())
}
