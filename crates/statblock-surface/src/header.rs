//! The declarations of the C header, which is generated and so has a regular layout.

use crate::Listing;

pub fn listing(header: &str) -> Listing {
    let mut listing = Listing::new();
    // The struct that is open, and how many fields it has had.
    let mut within = None;
    let mut declaration = String::new();
    for line in header.replace("\\\n", " ").lines().map(str::trim) {
        if let Some(definition) = line.strip_prefix("#define ") {
            listing.extend(definition.split([' ', '(']).next().map(|name| format!("#define {name}")));
        } else if let Some(name) =
            line.strip_prefix("typedef struct ").and_then(|rest| rest.strip_suffix(" {"))
        {
            within = Some((name, 0));
        } else if line.starts_with('}') {
            within = None;
        } else if line.starts_with("STATBLOCK_") {
            listing.insert(line.trim_end_matches(',').into());
        } else if !(line.starts_with(['/', '#']) || line.ends_with('{')) {
            declaration = format!("{declaration} {line}");
        }
        if let Some(whole) = declaration.trim().strip_suffix(';') {
            listing.insert(match &mut within {
                Some((name, count)) => {
                    *count += 1;
                    format!("{name} field {count:02}: {whole}")
                }
                None => whole.into(),
            });
            declaration.clear();
        }
    }
    listing
}
