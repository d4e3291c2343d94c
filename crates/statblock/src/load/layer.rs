//! Layers: the files that make up one level of a ruleset.

use std::path::Path;

use super::diagnostic::{Diagnostic, LoadError, Severity};
use super::report::{Report, Source};
use super::tree::{Node, Place, Value};
use super::{conform, disk, merge, parse};
use crate::limits;
use crate::names::{did_you_mean, nearest};

pub(super) const PACKS: [(&str, &str); 3] = [
    ("adventure", include_str!("../../packs/adventure.toml")),
    ("squad", include_str!("../../packs/squad.toml")),
    ("survival", include_str!("../../packs/survival.toml")),
];

/// One level of a ruleset, such as a pack, the game or a mod.
///
/// The order of its files does not matter, and they may not define a name twice. A higher layer changes
/// a lower one: tables merge, other values replace, and `delete = true` drops a definition.
///
/// ```
/// use statblock::{Layer, Rules};
///
/// let game = Layer::new().file("game.toml", "effects.Slow.duration = 8\nsurfaces.Ice.delete = true");
/// let rules = Rules::from_layers([Layer::pack("adventure")?, game])?;
/// assert!(rules.surface("Mud").is_ok() && rules.surface("Ice").is_err());
/// # Ok::<(), statblock::LoadError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Layer {
    files: Vec<Source>,
    /// Written in Rust. Each is like the top of a file, without places as yet.
    built: Vec<Node>,
}

impl Layer {
    /// A layer with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// A bundled pack; [`Rules::packs`](crate::Rules::packs) lists them.
    pub fn pack(name: &str) -> Result<Self, LoadError> {
        let (_, text) = PACKS.iter().find(|(known, _)| *known == name).ok_or_else(|| {
            let packs = PACKS.map(|(known, _)| known);
            let help = did_you_mean(nearest(name, packs))
                .unwrap_or_else(|| format!("the packs are {}", packs.join(", ")));
            let message = format!("unknown pack `{name}`");
            LoadError::new(vec![Diagnostic::new(Severity::Error, name, &message, Some(&help))])
        })?;
        Ok(Self::new().file(format!("{name}.toml"), text))
    }

    /// Reads a file, or every `.toml` file in a folder and those below it, hidden ones aside.
    ///
    /// Files may be UTF-8, or UTF-16 with a byte order mark. What they say is checked when rules are made.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let files = disk::read(path.as_ref()).map_err(LoadError::new)?;
        Ok(files.into_iter().fold(Self::new(), |layer, (name, text)| layer.file(name, text)))
    }

    /// Adds a TOML file. Its name is only for diagnostics.
    #[must_use]
    pub fn file(self, name: impl AsRef<str>, text: impl AsRef<str>) -> Self {
        self.excerpt(name, 1, text)
    }

    /// Adds TOML that starts at `first_line` (counted from 1) of a larger file, such as a Markdown page.
    #[must_use]
    pub fn excerpt(mut self, name: impl AsRef<str>, first_line: usize, text: impl AsRef<str>) -> Self {
        let text = text.as_ref().trim_start_matches('\u{feff}');
        self.files.push(Source { name: name.as_ref().into(), text: Some(text.into()), first_line });
        self
    }

    /// The name and text of each file.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().filter_map(|file| Some((&*file.name, file.text.as_deref()?)))
    }

    pub(crate) fn with(mut self, section: &str, value: Node) -> Self {
        self.built.push(Node::new(Value::Table([(section.into(), value)].into()), Place::NOWHERE));
        self
    }

    /// All that it says, as one tree.
    pub(super) fn into_tree(self, report: &mut Report) -> Node {
        let mut tree = Node::empty_table();
        for file in &self.files {
            let mut file = parse::parse(file, report);
            if merge::is_readable(&mut file, report) {
                merge::add_file(&mut tree, file, report);
            }
        }
        for mut part in self.built {
            name_places(&mut part, String::new(), 0, report);
            merge::add_file(&mut tree, part, report);
        }
        tree
    }
}

/// All that the layers say, as one tree.
pub(super) fn merged(layers: impl IntoIterator<Item = Layer>, report: &mut Report) -> Node {
    let mut tree = Node::empty_table();
    for layer in layers {
        let layer = layer.into_tree(report);
        merge::add_layer(&mut tree, layer, report);
    }
    tree
}

/// What has no text is known by its path, such as `effects.Slow.modifiers[0]`.
fn name_places(node: &mut Node, path: String, depth: usize, report: &mut Report) {
    let source = report.add_source(Source { name: path.as_str().into(), text: None, first_line: 0 });
    node.place = Place { source, start: 0, end: 0 };
    node.key = node.place;
    match &mut node.value {
        _ if depth > limits::NESTING => node.value = conform::too_deep(node.place, report),
        Value::List(items) => {
            for (position, item) in items.iter_mut().enumerate() {
                name_places(item, format!("{path}[{position}]"), depth + 1, report);
            }
        }
        Value::Table(fields) => {
            let dot = if depth == 0 { "" } else { "." };
            for (key, field) in fields {
                name_places(field, format!("{path}{dot}{key}"), depth + 1, report);
            }
        }
        _ => {}
    }
}
