//! The crate, as an editor uses it.

mod completion;
mod corpus;
mod navigation;
mod problems;
mod renaming;

use std::path::Path;

use statblock_editor::Project;

const GAME: &str = r#"
tags = ["Event.Landed"]
clocks = ["turn"]
attributes = { Power = 10, "Move Speed" = 1, Crit = 0.1 }
vitals = { Health = 100, Mana = 50 }
damage = { params = { pierce = 0 }, types = { Fire = {}, Cold = {} } }
curves.Growth.points = [[0, 0], [1, 1]]
functions.double = { args = ["n"], formula = "2 * n" }

[effects.Burn]
status = "Status.Burn"
params = { heat = 1 }
duration = 3

[abilities.Torch]
params = { reach = 1 }
do = [{ apply = "Burn" }, { emit = "Event.Lit" }]
"#;

fn project(files: &[(&str, &str)]) -> Project {
    let mut project = Project::default();
    files.iter().for_each(|(path, text)| project.set_text(Path::new(path), (*text).to_owned()));
    project
}

/// [`GAME`] and one more file, with the place of the `|` in that file.
fn with_cursor(path: &str, text: &str) -> (Project, usize) {
    (project(&[("game.toml", GAME), (path, &text.replace('|', ""))]), text.find('|').unwrap())
}
