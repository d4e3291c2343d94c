//! Rules as they are written, with the place of each word. Unlike the loader's tree, it keeps what is half typed.

use std::ops::Range;

#[derive(Debug, Default)]
pub(crate) enum Node {
    #[default]
    Missing,
    /// Numbers and flags too.
    Text(Text),
    List(Vec<Node>),
    Table(Vec<Entry>),
}

#[derive(Debug)]
pub(crate) struct Entry {
    pub name: String,
    /// Each place where the key is written. Dotted keys and headers repeat theirs.
    pub keys: Vec<Text>,
    pub value: Node,
}

#[derive(Clone, Debug)]
pub(crate) struct Text {
    pub value: String,
    /// Without quotes.
    pub span: Range<usize>,
    /// Where each byte of `value` is written, if escapes or a heading's spelling make that differ.
    pub offsets: Vec<usize>,
    pub quoting: Quoting,
    pub is_closed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quoting {
    Bare,
    /// In `"`, with escapes.
    Basic,
    /// In `'`.
    Literal,
    Cell,
    /// A sheet implies the text, and no cell has it.
    Unwritten,
}

impl Node {
    pub(crate) fn text(&self) -> Option<&Text> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub(crate) fn entries(&self) -> &[Entry] {
        if let Self::Table(entries) = self { entries } else { &[] }
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Node> {
        self.entries().iter().find(|entry| entry.name == key).map(|entry| &entry.value)
    }

    pub(crate) fn is_set(&self, flag: &str) -> bool {
        self.get(flag).and_then(Node::text).is_some_and(|text| text.value == "true")
    }

    /// The one text that it is, or those of its list.
    pub(crate) fn texts(&self) -> Vec<&str> {
        let items = if let Self::List(items) = self { items } else { std::slice::from_ref(self) };
        items.iter().filter_map(Node::text).map(|text| &*text.value).collect()
    }
}

impl Text {
    pub(crate) fn plain(value: &str, start: usize, quoting: Quoting) -> Self {
        let span = start..start + value.len();
        Self { value: value.to_owned(), span, offsets: Vec::new(), quoting, is_closed: true }
    }

    /// Where some bytes of the value are written.
    pub(crate) fn locate(&self, bytes: Range<usize>) -> Range<usize> {
        let written = |at: usize| match self.offsets.get(at) {
            Some(&offset) => offset,
            None if self.offsets.is_empty() => self.span.start + at,
            None => self.span.end,
        };
        written(bytes.start)..written(bytes.end)
    }

    /// The byte of the value that is written at `offset`, or its end.
    pub(crate) fn position(&self, offset: usize) -> Option<usize> {
        if offset < self.span.start || offset > self.span.end {
            None
        } else if self.offsets.is_empty() {
            Some(offset - self.span.start)
        } else {
            Some(self.offsets.partition_point(|&written| written < offset))
        }
    }
}
