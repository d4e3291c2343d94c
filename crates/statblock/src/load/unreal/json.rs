//! Reads a table that Unreal exported as JSON: a list with an object for each row.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::base::limits;
use crate::load::diagnostic::Diagnostic;
use crate::load::file::{Refusal, TextFile, refusal};
use crate::load::report::{Grid, Report};
use crate::load::table::Headed;
use crate::load::table::layout::Corner;
use crate::load::table::sheet::{Cell, Content, Row, Sheet, Usage};
use crate::load::tree::Place;

const SHAPE: &str = r#"Unreal exports a table as a list of rows: `[{ "Name": "Zap", "1": 3, "10": 21 }]`"#;
/// The row of the sheet that holds the keys, and the column that holds the names.
const HEADER: usize = 0;
const NAMES: usize = 0;

/// The sheet that the same table would be as CSV, with its diagnostics pointing into the JSON.
pub(super) fn read(file: &TextFile, report: &mut Report) -> Result<Headed, Refusal> {
    let objects: Vec<&RawValue> =
        serde_json::from_str(&file.text).map_err(|error| malformed(file, &error))?;
    let mut builder =
        Builder { file, columns: BTreeMap::new(), cells: BTreeMap::new(), usage: Usage::default() };
    for (index, object) in objects.into_iter().enumerate() {
        let members =
            object.deserialize_map(Members).map_err(|_| builder.error(object, "this is not a row"))?;
        for (key, value) in members {
            builder.add(HEADER + 1 + index, key, value)?;
        }
    }
    if !builder.cells.contains_key(&(HEADER, NAMES)) {
        return Err(refusal(&file.name, "this file has no rows with a `Name`", SHAPE));
    }
    let spans = builder.cells.iter().map(|(position, (_, span))| (*position, span.clone())).collect();
    let source = report.add_grid(file.name.clone(), Arc::new(Spans { text: file.text.clone(), spans }));
    let rows = Row::group(builder.cells.into_values().map(|(cell, _)| cell));
    let sheet = Sheet { name: file.name.clone(), rows, is_comma_separated: true };
    Ok(Headed { sheet: Arc::new(sheet), corner: Corner { row: HEADER, column: NAMES }, source })
}

fn malformed(file: &TextFile, error: &serde_json::Error) -> Refusal {
    let cause = error.to_string();
    let cause = cause.split(" at line ").next().unwrap_or_default();
    let message = if error.is_data() {
        "this file is not a list of rows".into()
    } else {
        format!("this is not valid JSON: {cause}")
    };
    let lines_before = file.text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let at = lines_before.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    Box::new(refusal(&file.name, &message, SHAPE).pointing(&file.text, 1, at..at))
}

struct Builder<'a> {
    file: &'a TextFile,
    /// By key, but for `Name`.
    columns: BTreeMap<String, usize>,
    /// By row and column, each with its bytes in the file.
    cells: BTreeMap<(usize, usize), (Cell, Range<usize>)>,
    usage: Usage,
}

impl Builder<'_> {
    fn add(&mut self, row: usize, key: &RawValue, value: &RawValue) -> Result<(), Refusal> {
        let written: String =
            serde_json::from_str(key.get()).map_err(|_| self.error(key, "this is not a key"))?;
        // `1` in one row and `1.0` in another are the same column.
        let (heading, content) = number(&written).unwrap_or((written, Content::Text));
        let next = NAMES + 1 + self.columns.len();
        let is_name = heading.eq_ignore_ascii_case("name");
        let column = if is_name { NAMES } else { *self.columns.entry(heading.clone()).or_insert(next) };
        if self.cells.contains_key(&(row, column)) {
            return Err(self.error(key, &format!("this row has `{heading}` twice")));
        }
        if !self.cells.contains_key(&(HEADER, column)) {
            self.put(HEADER, column, &heading, content, key)?;
        }
        let (text, content) = match serde_json::from_str::<Option<String>>(value.get()) {
            Ok(text) => (text.unwrap_or_default(), Content::Text),
            Err(_) => number(value.get()).unwrap_or_else(|| (value.get().to_owned(), Content::Text)),
        };
        self.put(row, column, &text, content, value)
    }

    fn put(
        &mut self,
        row: usize,
        column: usize,
        text: &str,
        content: Content,
        origin: &RawValue,
    ) -> Result<(), Refusal> {
        if let Some(text) = self.usage.admit(&self.file.name, text)? {
            self.cells.insert((row, column), (Cell { row, column, text, content }, self.span(origin)));
        }
        Ok(())
    }

    /// A raw value is a slice of the file's text.
    fn span(&self, value: &RawValue) -> Range<usize> {
        let start = value.get().as_ptr().addr() - self.file.text.as_ptr().addr();
        start..start + value.get().len()
    }

    fn error(&self, value: &RawValue, message: &str) -> Refusal {
        Box::new(refusal(&self.file.name, message, SHAPE).pointing(&self.file.text, 1, self.span(value)))
    }
}

fn number(text: &str) -> Option<(String, Content)> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite())?;
    Some((number.to_string(), Content::Number(number)))
}

/// Gives the keys and values of an object in their order. A map would drop a repeated key without a word.
struct Members;

impl<'a> Visitor<'a> for Members {
    type Value = Vec<(&'a RawValue, &'a RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut members = Vec::new();
        while let Some(member) = map.next_entry()? {
            if members.len() == limits::CELLS {
                return Err(serde::de::Error::custom("too many keys"));
            }
            members.push(member);
        }
        Ok(members)
    }
}

/// Where in the text each cell came from.
struct Spans {
    text: Arc<str>,
    spans: BTreeMap<(usize, usize), Range<usize>>,
}

impl Grid for Spans {
    fn point(&self, diagnostic: Diagnostic, place: Place) -> Diagnostic {
        match self.spans.get(&(place.start, place.end)) {
            Some(span) => diagnostic.pointing(&self.text, 1, span.clone()),
            None => diagnostic,
        }
    }

    fn comments(&self) -> Vec<String> {
        Vec::new()
    }
}
