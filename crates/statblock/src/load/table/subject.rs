//! What a table holds, which the heading above its names says.

use super::layout::{Corner, fold};
use super::sheet::Sheet;
use crate::load::file::{Refusal, refusal};
use crate::load::report::Grid;
use crate::load::schema::Form;

pub(super) const HEADINGS: &str = "`Kit`, `Attribute`, `Curve`, `Ability`, `Effect`, `Item` or `Translation`";

#[derive(Clone, Copy)]
pub(super) struct Subject {
    /// The heading of the names, folded.
    word: &'static str,
    /// Where the rows go, which is also the plural of the heading.
    pub section: &'static str,
    pub form: Form,
    /// Whether the first release had no such tables. A file of that release may use the word for something else.
    pub is_later: bool,
}

const SUBJECTS: [Subject; 7] = [
    Subject { word: "kit", section: "kits", form: Form::Kit, is_later: false },
    Subject { word: "attribute", section: "attributes", form: Form::Attribute, is_later: false },
    Subject { word: "curve", section: "curves", form: Form::Curve, is_later: false },
    Subject { word: "ability", section: "abilities", form: Form::Ability, is_later: true },
    Subject { word: "effect", section: "effects", form: Form::Effect, is_later: true },
    Subject { word: "item", section: "items", form: Form::Item, is_later: true },
    Subject { word: "translation", section: "translations", form: Form::Translation, is_later: true },
];

impl Subject {
    pub(super) fn of(heading: &str) -> Option<Self> {
        let folded = fold(heading);
        SUBJECTS.into_iter().find(|subject| folded == subject.word || folded == subject.section)
    }
}

/// A header of kits, attributes or curves wins, unless it is really a row of the table above it.
pub(super) fn corner(sheet: &Sheet) -> Option<Corner> {
    let [first, later] = [false, true].map(|is_later| {
        let subjects = || SUBJECTS.iter().filter(move |subject| subject.is_later == is_later);
        // The plural is more often a title, so it comes second.
        Corner::find(sheet, |folded| subjects().any(|subject| folded == subject.word))
            .or_else(|| Corner::find(sheet, |folded| subjects().any(|subject| folded == subject.section)))
    });
    let is_row_of = |row: Corner, header: Corner| {
        let has_heading = |column| sheet.rows[header.row].cell(column).is_some();
        header.row < row.row && sheet.rows[row.row].cells.iter().all(|cell| has_heading(cell.column))
    };
    first.filter(|&first| later.is_none_or(|later| !is_row_of(first, later))).or(later)
}

/// Says how to mend a header that has something else above the names.
pub(super) fn refusal_of_unknown_kind(sheet: &Sheet) -> Option<Refusal> {
    let corner = Corner::of_unknown_kind(sheet)?;
    let (message, remedy) = match corner.text(sheet) {
        Some(text) => (
            format!("the heading `{text}` does not say what this table holds"),
            format!("rename `{text}` to"),
        ),
        None => ("the names in this table have no heading".to_owned(), "head them".to_owned()),
    };
    let help = format!("{remedy} {HEADINGS}; for Unreal's tables, use `statblock import`");
    Some(Box::new(sheet.point(*refusal(&sheet.name, &message, &help), corner.cell(sheet).place(0))))
}
