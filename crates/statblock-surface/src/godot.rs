//! The native classes of the Godot add-on, from their help, which is generated with one element a line.

use crate::Listing;

pub fn listing(help: &str) -> Listing {
    let mut listing = Listing::new();
    let (mut class, mut head, mut result, mut parameters) = ("", String::new(), String::new(), Vec::new());
    for line in help.lines() {
        let (name, ty) = (attribute(line, "name"), attribute(line, "type"));
        match line.split([' ', '>']).next().unwrap_or_default() {
            "<class" => {
                class = name;
                listing.insert(format!("class {class} extends {}", attribute(line, "inherits")));
            }
            "<member" => drop(listing.insert(format!("var {class}.{name}: {ty}"))),
            "<method" => head = format!("{} func {class}.{name}", attribute(line, "qualifiers")),
            "<signal" => head = format!("signal {class}.{name}"),
            "<return" => result = format!(" -> {ty}"),
            // GDScript passes arguments by position, so their names are no promise.
            "<param" if attribute(line, "default").is_empty() => parameters.push(ty.to_owned()),
            "<param" => parameters.push(format!("{ty} = {}", attribute(line, "default"))),
            "</method" | "</signal" => {
                listing.insert(format!("{}({}){result}", head.trim_start(), parameters.join(", ")));
                (result, parameters) = Default::default();
            }
            _ => {}
        }
    }
    listing
}

/// Empty if the line's element has no such attribute.
fn attribute<'a>(line: &'a str, name: &str) -> &'a str {
    let rest = line.split_once(&format!(" {name}=\"")).map(|(_, rest)| rest);
    rest.and_then(|rest| rest.split('"').next()).unwrap_or_default()
}
