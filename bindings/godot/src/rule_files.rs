//! Reads layers of rules through Godot's file system, which also reaches into an exported game's pack.

use std::path::Path;

use godot::classes::file_access::ModeFlags;
use godot::classes::{ClassDb, Engine, FileAccess};
use godot::prelude::*;
use statblock::{Diagnostic, Layer, Rules, Severity};

use crate::arguments::{Options, read};
use crate::names::Names;
use crate::results::{ToScript, record, typed};

const SETTING: &str = "statblock/rules/layers";
const DEFAULT_PACK: &str = "adventure";
/// Files and folders in one layer, so that links in a circle come to an end.
const MOST_ENTRIES: usize = 10_000;
/// Just over what the library accepts, so that it refuses a larger file in its own words.
const MOST_BYTES: u64 = (16 << 20) + 1;
/// Bytes at the start of a file that are enough to tell whether it looks like a table.
const START_BYTES: u64 = 16 << 10;
/// What Godot writes beside a file that it imports.
const GODOTS_ENDINGS: [&str; 3] = [".import", ".uid", ".translation"];

pub enum Problem {
    InRules(Diagnostic),
    /// A path, and why it could not be read.
    Unreadable(String, String),
}

/// Collects layers, lowest first.
#[derive(Default)]
pub struct Loader {
    layers: Vec<Layer>,
    pub files: Vec<String>,
    pub problems: Vec<Problem>,
}

impl Loader {
    pub fn add_project(&mut self) {
        let settings = Engine::singleton().get_singleton("ProjectSettings");
        let default = PackedStringArray::from([DEFAULT_PACK.into()]).to_variant();
        let setting = settings.map(|mut it| it.call("get_setting", &[SETTING.to_variant(), default]));
        match read::<Vec<String>>(SETTING, &setting.unwrap_or_default(), &no_names()) {
            Ok(entries) => entries.iter().for_each(|entry| self.add_entry(entry)),
            Err(fault) => self.refuse("res://project.godot", fault),
        }
    }

    /// A pack's name, a file or a folder. The editor adds an empty entry to a list before the user fills it.
    pub fn add_entry(&mut self, entry: &str) {
        let entry = entry.trim();
        if entry.contains(['/', '.']) {
            self.add_path(entry);
        } else if !entry.is_empty() {
            match Layer::pack(entry) {
                Ok(pack) => self.layers.push(pack),
                Err(error) => self.problems.extend(error.diagnostics().iter().cloned().map(Problem::InRules)),
            }
        }
    }

    /// A pack's name, or a dictionary of files' contents by their names.
    pub fn add_given(&mut self, given: &Variant) {
        let names = no_names();
        if let Ok(pack) = read::<String>("layer", given, &names) {
            return self.add_entry(&pack);
        }
        let layer = read::<Options>("layer", given, &names).and_then(|files| {
            files.to_godot().iter_shared().try_fold(Layer::new(), |layer, (name, contents)| {
                let name: String = read("a file's name", &name, &names)?;
                Ok(match contents.try_to::<String>() {
                    Ok(text) => layer.file(name, text),
                    Err(_) => layer.bytes(&name, read::<Vec<u8>>(&name, &contents, &names)?),
                })
            })
        });
        match layer {
            Ok(layer) => self.layers.push(layer),
            Err(fault) => self.refuse("layers", fault),
        }
    }

    pub fn add_layer(&mut self, layer: Layer) {
        self.layers.push(layer);
    }

    /// `None` if any problem is an error. A missing layer would only cause further errors in those above it.
    pub fn finish(&mut self) -> Option<Rules> {
        if !self.problems.is_empty() {
            return None;
        }
        let (rules, diagnostics) = Rules::check(std::mem::take(&mut self.layers));
        self.problems.extend(diagnostics.into_iter().map(Problem::InRules));
        rules
    }

    fn add_path(&mut self, path: &str) {
        let mut layer = Layer::new();
        if typed(dir_access("dir_exists_absolute", path)) {
            let (count, problems) = (self.files.len(), self.problems.len());
            for file in self.list(path) {
                let is_rule_file = Layer::is_rule_file(Path::new(&file));
                match read_start(&file, if is_rule_file { MOST_BYTES } else { START_BYTES }) {
                    Some(bytes) => layer.add_from_folder(&file, bytes.as_slice()),
                    None if is_rule_file => self.refuse(&file, "this file cannot be read"),
                    None => {}
                }
                self.files.extend(is_rule_file.then_some(file));
            }
            if (count, problems) == (self.files.len(), self.problems.len()) {
                self.refuse(
                    path,
                    "this folder has no rule files; their names end in .toml, .csv, .tsv or .xlsx",
                );
            }
        } else if let Some(bytes) = read_start(path, MOST_BYTES) {
            layer = layer.bytes(path, bytes.as_slice());
            self.files.push(path.into());
        } else {
            self.refuse(path, "there is no such file or folder");
        }
        self.layers.push(layer);
    }

    /// The files in a folder and in those below it, sorted.
    fn list(&mut self, root: &str) -> Vec<String> {
        let (mut folders, mut files, mut entries) = (vec![root.to_owned()], Vec::new(), 0);
        while let Some(folder) = folders.pop() {
            let [own_files, own_folders] =
                ["get_files_at", "get_directories_at"].map(|method| children(method, &folder));
            entries += own_files.len() + own_folders.len();
            if entries > MOST_ENTRIES {
                self.refuse(root, format_args!("this folder has more than {MOST_ENTRIES} entries"));
                return Vec::new();
            }
            files.extend(own_files);
            folders.extend(own_folders);
        }
        files.sort();
        files
    }

    fn refuse(&mut self, path: &str, why: impl ToString) {
        self.problems.push(Problem::Unreadable(path.into(), why.to_string()));
    }
}

/// Those of rules that define nothing.
pub fn no_names() -> Names {
    Names::new(Rules::from_toml("").expect("empty rules load"), None)
}

fn children(method: &str, folder: &str) -> Vec<String> {
    let listed: PackedStringArray = typed(dir_access(method, folder));
    let names = listed.as_slice().iter().map(GString::to_string);
    let is_users =
        |name: &String| !name.starts_with('.') && !GODOTS_ENDINGS.iter().any(|end| name.ends_with(end));
    names.filter(is_users).map(|name| GString::from(folder).path_join(&name).to_string()).collect()
}

/// `DirAccess` is not among the few classes that gdext generates without its default features.
fn dir_access(method: &str, path: &str) -> Variant {
    ClassDb::singleton().class_call_static("DirAccess", method, &[path.to_variant()])
}

fn read_start(path: &str, most_bytes: u64) -> Option<PackedByteArray> {
    let mut file = FileAccess::open(path, ModeFlags::READ)?;
    let length = file.get_length().min(most_bytes);
    Some(file.get_buffer(length.cast_signed()))
}

impl Problem {
    /// All that there is to say of it, if it is an error.
    pub fn error(&self) -> Option<String> {
        let is_error = !matches!(self, Self::InRules(found) if found.severity() != Severity::Error);
        is_error.then(|| self.text())
    }

    fn text(&self) -> String {
        match self {
            Self::InRules(found) => found.to_string(),
            Self::Unreadable(path, why) => format!("error: {path}: {why}"),
        }
    }
}

impl ToScript for Problem {
    fn to_script(&self, names: &Names) -> Variant {
        let (found, file, message) = match self {
            Self::InRules(found) => (Some(found), found.file(), found.message()),
            Self::Unreadable(path, why) => (None, path.as_str(), why.as_str()),
        };
        record(&[
            ("severity", found.map_or(Severity::Error, Diagnostic::severity).to_string().to_variant()),
            ("code", found.and_then(Diagnostic::code).unwrap_or_default().to_variant()),
            ("file", file.to_variant()),
            ("line", found.map_or(0, Diagnostic::line).to_script(names)),
            ("column", found.map_or(0, Diagnostic::column).to_script(names)),
            ("message", message.to_variant()),
            ("help", found.and_then(Diagnostic::help).unwrap_or_default().to_variant()),
            ("text", self.text().to_variant()),
        ])
    }
}
