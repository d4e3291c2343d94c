//! One file, cut into chunks so that an edit has only the chunks that it touched read again.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use statblock::Layer;
use statblock::editing::{Form, Kind, Role};
use statblock_scenario::Case;
use statblock_scenario::editing::{self, Source};

use crate::lines::Lines;
use crate::mention::{self, Mention, Standing, belongs_to_owner, renamable_kinds};
use crate::project::tidy;
use crate::sheet::{self, Declared, Sheet};
use crate::tree::Node;
use crate::{scenario, toml};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Toml,
    Csv,
    Workbook,
    Scenario,
    /// Markdown, with rules and scenarios in its blocks.
    Page,
}

impl Format {
    /// As for the loader, a name without a known ending is taken for TOML.
    pub(crate) fn of(path: &Path) -> Self {
        match &*path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase() {
            "csv" | "tsv" => Self::Csv,
            "xlsx" | "xlsm" => Self::Workbook,
            "scenario" => Self::Scenario,
            "md" => Self::Page,
            _ => Self::Toml,
        }
    }

    pub(crate) fn is_rules(self) -> bool {
        !matches!(self, Self::Scenario | Self::Page)
    }
}

#[derive(Debug)]
pub(crate) struct Document {
    pub path: PathBuf,
    pub format: Format,
    pub is_pack: bool,
    pub text: String,
    /// The file as the loader takes it.
    pub layer: Layer,
    pub chunks: Vec<Chunk>,
    pub sheet: Sheet,
    /// Each with the layers that it starts with, and those that it reloads.
    pub cases: Vec<(Case, Vec<Vec<Source>>)>,
    /// What it defines that any table's headings may name.
    pub declared: Vec<Declared>,
}

#[derive(Clone, Debug)]
pub(crate) struct Chunk {
    pub span: Range<usize>,
    /// Of rules, the header in force at its start. Of a scenario, the text of its case before it.
    pub before: Range<usize>,
    pub is_scenario: bool,
    pub content: Arc<Content>,
}

#[derive(Debug, Default)]
pub(crate) struct Content {
    pub mentions: Vec<Mention>,
    /// How many keys it has at the top of the file, and how many of those the rules format has.
    pub top_keys: usize,
    pub known_top_keys: usize,
}

impl Content {
    fn of_rules(root: &Node) -> Self {
        let known = root.entries().iter().filter(|entry| Form::Layer.key(&entry.name).is_some());
        let keys = root.entries().iter().map(|entry| entry.keys.len() + entry.value.entries().len());
        Self { mentions: mention::of_rules(root), top_keys: keys.sum(), known_top_keys: known.count() }
    }

    /// Keeps what a table has before byte `end`. A heading belongs to no row, and so declares nothing.
    fn of_headings(mut self, end: usize) -> Self {
        self.mentions.retain(|mention| mention.span.end <= end);
        for mention in &mut self.mentions {
            mention.owner = None;
            mention.standing = Standing::MayRefer;
        }
        self
    }

    /// Keeps what a table has from byte `start` on. What a heading declares for a row moves to the row's name.
    fn of_rows(mut self, start: usize) -> Self {
        let headings: Vec<Mention> =
            self.mentions.extract_if(.., |mention| mention.span.start < start).collect();
        let names = self.mentions.iter().filter(|mention| mention.role == Role::Defines);
        let rows: HashMap<_, _> = names.map(|name| (name.owner.clone(), name.span.clone())).collect();
        self.mentions.extend(headings.into_iter().filter(Mention::declares).filter_map(|heading| {
            Some(Mention { span: rows.get(&heading.owner)?.clone(), standing: Standing::Implied, ..heading })
        }));
        self.mentions.sort_by_key(|mention| mention.span.start);
        for Mention { span, .. } in &mut self.mentions {
            *span = span.start - start..span.end - start;
        }
        self
    }
}

/// A table's header is nearly always within these, and is sought further only if it is not.
const TOP_LINES: usize = 12;

type Known<'a> = HashMap<(&'a str, &'a str), &'a Arc<Content>>;

impl Document {
    /// `declared` is that of the whole project.
    pub(crate) fn new(
        path: &Path,
        text: String,
        layer: Layer,
        declared: &[Declared],
        earlier: Option<&Self>,
    ) -> Self {
        let format = Format::of(path);
        let cases = if format.is_rules() { Vec::new() } else { Case::parse(path, &text) };
        let mut document = Self {
            path: path.to_owned(),
            format,
            is_pack: false,
            text,
            layer,
            chunks: Vec::new(),
            sheet: Sheet::default(),
            cases: cases.into_iter().map(with_sources).collect(),
            declared: Vec::new(),
        };
        let known = earlier.map(Self::contents).unwrap_or_default();
        match format {
            Format::Toml => document.add_rules(0..document.text.len(), &known),
            Format::Csv => document.add_csv(declared, &known),
            Format::Workbook => document.add_whole_table(declared),
            Format::Scenario => document.add_scenario(0..document.text.len(), 0),
            Format::Page => document.add_blocks(&known),
        }
        document.declared = document.find_declared();
        document
    }

    fn find_declared(&self) -> Vec<Declared> {
        let is_table = matches!(self.format, Format::Csv | Format::Workbook);
        let mut found = HashSet::new();
        for (_, mention) in self.mentions().filter(|(_, mention)| mention.standing == Standing::Declares) {
            let owner = mention.owner.as_ref().map(|&(kind, _)| kind);
            match mention.kinds {
                [Kind::Attribute | Kind::Vital] => drop(found.insert((None, mention.key, &*mention.name))),
                &[kind] if belongs_to_owner(kind) && owner.is_some() && !is_table => {
                    found.insert((owner, mention.key, &*mention.name));
                }
                _ => {}
            }
        }
        let paths = found.into_iter().map(|(owner, key, name)| {
            let section = renamable_kinds().find(|&(kind, _)| Some(kind) == owner);
            let definition = section.into_iter().flat_map(|(_, section)| [section, "Any"]);
            definition.chain([key, name]).map(Box::from).collect()
        });
        paths.collect()
    }

    fn contents(&self) -> Known<'_> {
        let of_rules = self.chunks.iter().filter(|chunk| !chunk.is_scenario);
        of_rules.map(|chunk| (self.texts_of(chunk), &chunk.content)).collect()
    }

    /// What lies before a chunk and matters to it, and the chunk's own text.
    pub(crate) fn texts_of(&self, chunk: &Chunk) -> (&str, &str) {
        (&self.text[chunk.before.clone()], &self.text[chunk.span.clone()])
    }

    fn add_rules(&mut self, block: Range<usize>, known: &Known<'_>) {
        let text = &self.text[block.clone()];
        let mut sections = toml::sections(text);
        if sections.is_empty() {
            sections.push(toml::Section { span: 0..0, header: 0..0 });
        }
        for toml::Section { span, header } in sections {
            let texts = (&text[header.clone()], &text[span.clone()]);
            let content = match known.get(&texts) {
                Some(&content) => content.clone(),
                None => Content::of_rules(&toml::parse(texts.0, texts.1)).into(),
            };
            let (span, before) = (shifted(span, block.start), shifted(header, block.start));
            self.chunks.push(Chunk { span, before, is_scenario: false, content });
        }
    }

    fn add_csv(&mut self, declared: &[Declared], known: &Known<'_>) {
        let layer = |text: &str| Layer::new().file(self.path.to_string_lossy(), text);
        let top: usize = self.text.split_inclusive('\n').take(TOP_LINES).map(str::len).sum();
        let read = sheet::read(&layer(&self.text[..top]), &self.text, declared);
        let read = read.or_else(|| sheet::read(&self.layer, &self.text, declared));
        let Some((runs, sheet)) = read.and_then(|(sheet, _)| Some((sheet.runs(&self.text)?, sheet))) else {
            return self.add_whole_table(declared);
        };
        let header = runs.first().cloned().unwrap_or_default();
        let content = |texts: &[&str]| {
            let text = texts.concat();
            Content::of_rules(&sheet::read(&layer(&text), &text, declared).unwrap_or_default().1)
        };
        for span in runs {
            let before = if span == header { 0..0 } else { header.clone() };
            let (head, rows) = (&self.text[before.clone()], &self.text[span.clone()]);
            let content = match known.get(&(head, rows)) {
                Some(&content) => content.clone(),
                None if span == header => {
                    content(&[rows, "\n", &sheet.full_row()]).of_headings(rows.len()).into()
                }
                None => content(&[head, rows]).of_rows(head.len()).into(),
            };
            self.chunks.push(Chunk { span, before, is_scenario: false, content });
        }
        self.sheet = sheet;
    }

    fn add_whole_table(&mut self, declared: &[Declared]) {
        let (mut sheet, root) = sheet::read(&self.layer, &self.text, declared).unwrap_or_default();
        if let Some(listing) = sheet.listing.take() {
            self.text = listing;
        }
        self.sheet = sheet;
        let content = Content::of_rules(&root).into();
        self.chunks.push(Chunk { span: 0..self.text.len(), before: 0..0, is_scenario: false, content });
    }

    fn add_scenario(&mut self, span: Range<usize>, case_start: usize) {
        let content =
            Content { mentions: scenario::mentions(&self.text[span.clone()]), ..Content::default() };
        self.chunks.push(Chunk {
            before: case_start..span.start,
            span,
            is_scenario: true,
            content: content.into(),
        });
    }

    fn add_blocks(&mut self, known: &Known<'_>) {
        let lines = Lines::new(&self.text);
        let blocks = editing::blocks(lines.spans().map(|line| &self.text[line]));
        let span =
            |block: &editing::Block| lines.span(block.lines.start).start..lines.span(block.lines.end).start;
        let blocks: Vec<_> = blocks.into_iter().map(|block| (span(&block), block)).collect();
        for section in blocks.chunk_by(|(_, one), (_, next)| one.section == next.section) {
            for (span, block) in section {
                if block.is_rules {
                    self.add_rules(span.clone(), known);
                } else {
                    self.add_scenario(span.clone(), section[0].0.start);
                }
            }
        }
    }

    /// Each with its bytes in the file.
    pub(crate) fn mentions(&self) -> impl Iterator<Item = (Range<usize>, &Mention)> {
        self.chunks.iter().flat_map(Chunk::mentions)
    }

    pub(crate) fn chunk_at(&self, offset: usize) -> Option<&Chunk> {
        let after = self.chunks.partition_point(|chunk| chunk.span.start <= offset);
        self.chunks[..after]
            .last()
            .filter(|chunk| offset < chunk.span.end || chunk.span.end == self.text.len())
    }

    pub(crate) fn has_rules(&self) -> bool {
        self.format.is_rules() && self.chunks.iter().any(|chunk| chunk.content.known_top_keys > 0)
    }

    /// Whether it is plainly some other program's, as `Cargo.toml` is. One key may be half typed.
    pub(crate) fn is_foreign(&self) -> bool {
        let keys: usize = self.chunks.iter().map(|chunk| chunk.content.top_keys).sum();
        self.format.is_rules() && !self.has_rules() && keys > 1
    }
}

impl Chunk {
    pub(crate) fn mentions(&self) -> impl Iterator<Item = (Range<usize>, &Mention)> {
        self.content.mentions.iter().map(|mention| (shifted(mention.span.clone(), self.span.start), mention))
    }
}

fn with_sources(case: Case) -> (Case, Vec<Vec<Source>>) {
    let mut sources = editing::sources(&case);
    for source in sources.iter_mut().flatten() {
        if let Source::Path(path) = source {
            *path = tidy(path);
        }
    }
    (case, sources)
}

pub(crate) fn shifted(span: Range<usize>, by: usize) -> Range<usize> {
    span.start + by..span.end + by
}
