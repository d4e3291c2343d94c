//! `statblock uses`.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use statblock_editor::{Index, Lines, Role, Symbol, noun, renamable_kinds};

use crate::terminal::{ACCENT, BOLD, PLAIN, Terminal};
use crate::workspace::{self, Workspace};

/// Characters of a line, on each side of the name.
const CONTEXT: usize = 60;

/// List where a name is defined, given and tested
#[derive(clap::Args)]
#[command(after_help = "\
Exits with 1 if nothing has that name.

Examples:
  statblock uses Burning .
  statblock uses Status.Debuff adventure rules scenarios
  statblock uses Fireball --kind abilities rules")]
pub struct Arguments {
    /// Of an effect, a tag, an attribute or anything else that the rules name
    name: String,
    #[command(flatten)]
    within: Within,
}

/// Where to look for a name.
#[derive(clap::Args)]
pub struct Within {
    /// A project's folder; or layers of rules, lowest first, and scenarios
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Only a name of this kind
    #[arg(long, value_parser = PossibleValuesParser::new(renamable_kinds().map(|(_, table)| table)))]
    kind: Option<String>,
}

impl Within {
    /// At least one.
    pub fn symbols(&self, index: &Index<'_>, name: &str) -> Result<Vec<Symbol>, String> {
        let wanted = renamable_kinds().find(|(_, table)| Some(*table) == self.kind.as_deref());
        let mut symbols = index.symbols(name);
        symbols.retain(|symbol| wanted.is_none_or(|(kind, _)| kind == symbol.kind));
        if symbols.is_empty() {
            let what = wanted.map_or("nothing".to_owned(), |(kind, _)| format!("no {}", noun(kind)));
            let help = index.suggestion(name).map(|help| format!("; {help}")).unwrap_or_default();
            return Err(format!("error: the rules have {what} named `{name}`{help}"));
        }
        Ok(symbols)
    }
}

pub fn uses(Arguments { name, within }: &Arguments, terminal: &mut Terminal) -> Result<(), String> {
    let project = Workspace::read(&within.paths)?;
    let index = project.index();
    for symbol in within.symbols(&index, name)? {
        terminal.line(&[(BOLD, &format!("{} {name}", noun(symbol.kind)))]);
        let mut uses = index.uses(&symbol);
        uses.sort_by_key(|found| found.role);
        for of_file in uses.chunk_by(|one, next| one.path == next.path) {
            let path = of_file[0].path;
            let (text, file) = (project.text(path).unwrap_or_default(), workspace::shown(path));
            let lines = Lines::new(text);
            for found in of_file {
                let (line, before) = lines.find(found.span.start);
                let skipped = before.char_indices().nth_back(CONTEXT).map_or(0, |(at, _)| at);
                let rest =
                    text[found.span.start..lines.span(line).end].chars().take(found.span.len() + CONTEXT);
                let excerpt = before[skipped..].chars().chain(rest).collect::<String>();
                let place = format!("{file}{}", project.place(path, &lines, found.span.start));
                let role = format!("  {:9}", word(found.role));
                terminal.line(&[(PLAIN, &role), (ACCENT, &place), (PLAIN, ": "), (PLAIN, excerpt.trim())]);
            }
        }
    }
    Ok(())
}

fn word(role: Role) -> &'static str {
    match role {
        Role::Defines => "defined",
        Role::Gives => "given",
        Role::Tests => "tested",
        Role::Changes => "changed",
        Role::Extends => "extended",
        Role::Names => "named",
    }
}
