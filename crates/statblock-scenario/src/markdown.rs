//! Finds the sections of a Markdown page, and the fenced blocks in each.

use crate::line::Line;

/// From one heading of the first or second level to the next.
#[derive(Default)]
pub(crate) struct Section<'a> {
    pub title: &'a str,
    pub blocks: Vec<Block<'a>>,
}

pub(crate) struct Block<'a> {
    pub fence: &'a Line,
    /// What follows the opening fence, such as `toml name=v2`.
    info: &'a str,
    /// They keep their indentation, so that columns are those of the page.
    pub lines: &'a [Line],
    pub is_closed: bool,
}

impl<'a> Block<'a> {
    pub(crate) fn language(&self) -> String {
        self.words().next().unwrap_or_default().to_lowercase()
    }

    pub(crate) fn name(&self) -> Option<&'a str> {
        self.words().skip_while(|&word| word != "name").nth(1)
    }

    fn words(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.info.split(|c: char| c.is_whitespace() || "=,\"'{}".contains(c)).filter(|word| !word.is_empty())
    }
}

pub(crate) fn sections(mut lines: &[Line]) -> Vec<Section<'_>> {
    let (mut sections, mut section) = (Vec::new(), Section::default());
    while let [line, rest @ ..] = lines {
        lines = rest;
        if let Some((opening, info)) = fence(&line.text) {
            let closes = |line: &Line| {
                fence(&line.text)
                    .is_some_and(|(closing, info)| info.is_empty() && closing.starts_with(opening))
            };
            let end = rest.iter().position(closes);
            let inside = &rest[..end.unwrap_or(rest.len())];
            section.blocks.push(Block { fence: line, info, lines: inside, is_closed: end.is_some() });
            lines = rest.get(inside.len() + 1..).unwrap_or_default();
        } else if let Some(title) = heading(&line.text, rest.first()) {
            sections.push(std::mem::replace(&mut section, Section { title, blocks: Vec::new() }));
        }
    }
    sections.push(section);
    sections
}

/// The fence's marks, and what follows them.
fn fence(line: &str) -> Option<(&str, &str)> {
    let line = line.trim();
    let mark = line.chars().next().filter(|mark| "`~".contains(*mark))?;
    let info = line.trim_start_matches(mark);
    let marks = &line[..line.len() - info.len()];
    let is_inline_code = mark == '`' && info.contains('`');
    (marks.len() >= 3 && !is_inline_code).then(|| (marks, info.trim()))
}

fn heading<'a>(line: &'a str, next: Option<&Line>) -> Option<&'a str> {
    let line = line.trim();
    let title = line.trim_start_matches('#');
    let is_underline =
        |next: &str| next.len() >= 3 && ['-', '='].iter().any(|&mark| next.chars().all(|c| c == mark));
    match line.len() - title.len() {
        0 => (!line.is_empty() && next.is_some_and(|next| is_underline(next.text.trim()))).then_some(line),
        1 | 2 => title.chars().next().is_none_or(char::is_whitespace).then(|| title.trim()),
        _ => None,
    }
}
