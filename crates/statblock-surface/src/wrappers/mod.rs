//! The public declarations of the C++, C# and TypeScript wrappers, each with the type that has it.

mod outline;

use std::fs;
use std::path::Path;

use self::outline::{Declaration, outline};
use crate::{Listing, Result};

pub fn cpp(folder: &str) -> Result<Listing> {
    let mut listing = Listing::new();
    for (_, source) in sources(folder, ".hpp")? {
        let mut whole = String::new();
        for line in source.lines() {
            match line.strip_prefix("#include \"").and_then(|rest| rest.strip_suffix(".inc\"")) {
                Some(name) => whole += &fs::read_to_string(format!("{folder}/{name}.inc"))?,
                None => whole += &format!("{line}\n"),
            }
        }
        add_cpp("", &outline(&without_directives(&whole), false), true, &mut listing);
    }
    Ok(listing)
}

pub fn csharp(folder: &str) -> Result<Listing> {
    let mut listing = Listing::new();
    for (_, source) in sources(folder, ".cs")? {
        for namespace in outline(&without_directives(&source), false) {
            add_csharp("", &namespace.members, false, &mut listing);
        }
    }
    Ok(listing)
}

pub fn typescript(folder: &str) -> Result<Listing> {
    let (index, mut listing) = (fs::read_to_string(format!("{folder}/index.ts"))?, Listing::new());
    for (file, source) in sources(folder, ".ts")? {
        let is_whole =
            index.contains(&format!("* from \"./{}.js\"", file.split('.').next().unwrap_or(&file)));
        for Declaration { text, members } in outline(&source.replace("T.", ""), true) {
            let Some(name) = typescript_name(&text).filter(|_| text.starts_with("export ")) else { continue };
            // A method may move between the classes that `World` and `Rules` extend.
            let owner = match name.trim_start_matches("Generated") {
                "Reads" | "Commands" => "World",
                name => name,
            };
            if is_whole || name == "Owned" || words(&index).any(|word| word == owner) {
                listing.extend(typescript_head(&text.replace("export ", ""), owner));
                add_typescript(owner, &members, &mut listing);
            }
        }
    }
    Ok(listing)
}

fn add_cpp(owner: &str, declarations: &[Declaration], mut is_public: bool, listing: &mut Listing) {
    for Declaration { text, members } in declarations {
        if ["public", "private", "protected"].contains(&&**text) {
            is_public = text == "public";
        } else if let Some(name) = text.strip_prefix("namespace ") {
            if name != "detail" {
                add_cpp(owner, members, true, listing);
            }
        } else if is_public && !text.starts_with("static_assert") {
            listing.insert(format!("{owner}{}", signature(text).replace("[[nodiscard]] ", "")));
            let (keyword, name) = type_of(text).unwrap_or_default();
            let is_open = keyword != "class" || text.starts_with("enum");
            add_cpp(&format!("{owner}{name}: "), members, is_open, listing);
        }
    }
}

fn add_csharp(owner: &str, declarations: &[Declaration], is_enum: bool, listing: &mut Listing) {
    for Declaration { text, members } in declarations {
        // Attributes come before the access.
        let Some(text) =
            (if is_enum { Some(&**text) } else { text.split_once("public ").map(|(_, rest)| rest) })
        else {
            continue;
        };
        let text = signature(text).replace("unsafe ", "").replace("partial ", "");
        let (keyword, name) = type_of(&text).unwrap_or_default();
        add_csharp(&format!("{owner}{name}: "), members, keyword == "enum", listing);
        listing.insert(format!("{owner}{text}"));
    }
}

fn add_typescript(owner: &str, declarations: &[Declaration], listing: &mut Listing) {
    let is_hidden = |text: &str| {
        ["@internal", "#", "private ", "protected ", "readonly #"].iter().any(|start| text.starts_with(start))
    };
    for Declaration { text, members } in declarations.iter().filter(|it| !is_hidden(&it.text)) {
        listing.insert(format!("{owner}: {text}"));
        add_typescript(
            &format!("{owner}.{}", text.trim_start_matches("readonly ").split(':').next().unwrap_or(text)),
            members,
            listing,
        );
    }
}

/// A union of words has a line for each, so that it can grow.
fn typescript_head(text: &str, owner: &str) -> Vec<String> {
    match text.split_once(" = ") {
        Some((head, union)) if union.starts_with(['"', '|']) => {
            let values = union.split('|').map(str::trim).filter(|value| !value.is_empty());
            values.map(|value| format!("{head} = {value}")).collect()
        }
        _ if text.contains("abstract class") || ["World", "Rules"].contains(&owner) => {
            vec![format!("class {owner}")]
        }
        _ => vec![text.into()],
    }
}

fn typescript_name(text: &str) -> Option<&str> {
    let mut rest = words(text).skip_while(|word| !["class", "interface", "type", "function"].contains(word));
    rest.nth(1)
}

/// Without what a constructor passes on.
fn signature(text: &str) -> String {
    text.split_once(") : ").map_or(text.into(), |(head, _)| format!("{head})"))
}

/// The keyword and the name of a type that the text declares.
fn type_of(text: &str) -> Option<(&str, &str)> {
    let all: Vec<_> = words(text.split(" :").next()?).collect();
    let at = all.iter().rposition(|word| ["class", "struct", "enum"].contains(word))?;
    Some((all[at], all.get(at + 1)?))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

fn without_directives(source: &str) -> String {
    source
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'))
        .map(|line| format!("{line}\n"))
        .collect()
}

/// Each file's name and text.
fn sources(folder: &str, ending: &str) -> Result<Vec<(String, String)>> {
    let mut all = Vec::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if name.ends_with(ending) {
            let text = fs::read_to_string(Path::new(folder).join(&name))?;
            all.push((name, text));
        }
    }
    Ok(all)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_public_declarations_are_listed_and_without_their_bodies() {
        let (mut cpp, mut csharp, mut typescript) = (Listing::new(), Listing::new(), Listing::new());
        let source = "namespace a { namespace detail { int no(); } class B { int no; public: B(int c) : no(c) {} \
                      /* } */ int d(char e = '}') const { return 1; } }; enum class F { G = 1, H = 2 }; }";
        add_cpp("", &outline(source, false), true, &mut cpp);
        let expected = [
            "B: B(int c)",
            "B: int d(char e = '}') const",
            "F: G = 1",
            "F: H = 2",
            "class B",
            "enum class F",
        ];
        assert_eq!(Vec::from_iter(cpp), expected);

        let source =
            "internal class No { public int X; } public partial class A { int _no; public int B => _no; }";
        add_csharp("", &outline(source, false), false, &mut csharp);
        assert_eq!(Vec::from_iter(csharp), ["A: int B", "class A"]);

        let source = "/** @internal */ no(): void {} #no = 1; b(c?: { d: 1 }): { e: 2 }[] { return []; } f: {\n g: 3; };";
        add_typescript("A", &outline(source, true), &mut typescript);
        assert_eq!(Vec::from_iter(typescript), ["A.f: g: 3", "A: b(c?: { d: 1 }): { e: 2 }[]", "A: f:"]);
    }
}
