//! Reads a cell as the value that TOML would give.

use super::layout::{Table, fold};
use super::number::{self, Decimal, Reading, false_friend, is_digits};
use super::ranks::{self, Split};
use super::sheet::{Cell, Content};
use crate::load::code::Code;
use crate::load::report::Report;
use crate::load::schema::Shape;
use crate::load::tree::{Node, Value};

#[derive(Clone, Copy)]
pub(super) struct Cells<'a> {
    pub table: &'a Table<'a>,
    pub source: usize,
    pub decimal: Option<Decimal>,
    /// Whether a list may stand for a number.
    pub has_ranks: bool,
    /// Whether any cell is a list such as `9,8,7`, beside which `9,8` is no plain number.
    pub has_comma_lists: bool,
}

pub(super) fn is_comma_list(cell: &Cell) -> bool {
    !cell.text.contains(['[', ' ', ';', '/', '\n']) && matches!(ranks::split(&cell.text), Split::List(_))
}

impl Cells<'_> {
    /// A cell with a mistake, which is reported, gives a broken node.
    pub(super) fn read(&self, cell: &Cell, shape: Shape, report: &mut Report) -> Node {
        self.node(self.value(cell, shape, report).unwrap_or(Value::Broken), cell)
    }

    pub(super) fn node(&self, value: Value, cell: &Cell) -> Node {
        Node::new(value, cell.place(self.source))
    }

    fn refuse(&self, cell: &Cell, message: &str, help: &str, report: &mut Report) -> Option<Value> {
        report.error(cell.place(self.source), message, help);
        None
    }

    fn value(&self, cell: &Cell, shape: Shape, report: &mut Report) -> Option<Value> {
        if self.has_ranks && matches!((cell.content, shape), (Content::Date, Shape::Formula | Shape::Data)) {
            let help = "a spreadsheet takes `9/8/7` for a date, so write `[9, 8, 7]`; \
                        for one number, format the cell as a number and type it again";
            return self.refuse(cell, "this cell holds a date or a time", help, report);
        }
        let text = self.table.text(cell, report)?;
        match shape {
            Shape::Flag => match &*fold(text) {
                "true" | "yes" | "1" => Some(Value::Flag(true)),
                "false" | "no" | "0" => Some(Value::Flag(false)),
                _ => self.refuse(
                    cell,
                    &format!("`{text}` is neither true nor false"),
                    "write `yes` or `no`",
                    report,
                ),
            },
            Shape::OneOf(words) => {
                let word = words.iter().find(|word| word.eq_ignore_ascii_case(text));
                Some(Value::Text(word.copied().unwrap_or(text).into()))
            }
            Shape::List(_) => Some(self.names(cell)),
            Shape::Formula | Shape::Constant if self.has_ranks => self.ranked(cell, report),
            Shape::Formula | Shape::Constant => self.formula(cell, report),
            Shape::Data => self.data(cell, report),
            _ => Some(Value::Text(text.replace("\r\n", "\n").into())),
        }
    }

    fn names(&self, cell: &Cell) -> Value {
        // Names in the tables of the first release may have brackets and quotes in them.
        let inside =
            cell.text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).filter(|_| self.has_ranks);
        let items = inside.unwrap_or(&cell.text).split([',', ';', '\n']).map(str::trim);
        let items = items.map(|item| if inside.is_some() { unquoted(item).unwrap_or(item) } else { item });
        let items = items.filter(|item| !matches!(*item, "" | "[]"));
        Value::List(items.map(|item| self.node(Value::Text(item.into()), cell)).collect())
    }

    fn formula(&self, cell: &Cell, report: &mut Report) -> Option<Value> {
        let text = &*cell.text;
        if text.eq_ignore_ascii_case("inf") {
            Some(Value::Number(f64::INFINITY))
        } else if text.eq_ignore_ascii_case("-inf") {
            Some(Value::Number(f64::NEG_INFINITY))
        } else if self.table.is_number(cell) {
            self.table.number_with(cell, self.decimal, report).map(Value::Number)
        } else if self.has_ranks && ranks::has_slashed_numbers(text) && !text.contains(':') {
            let help =
                "give the list a `let.` column, and name that here; to divide twice, write `(a / b) / c`";
            self.refuse(cell, &format!("`{text}` could hold a list by rank or two divisions"), help, report)
        } else if let Some(meaning) = false_friend(text) {
            let help = if self.has_ranks {
                "write one number, or a list such as `[9, 8, 7]`"
            } else {
                "write one number"
            };
            self.refuse(cell, &format!("`{text}` could be {meaning} or a formula"), help, report)
        } else {
            Some(Value::Text(cell.text.clone()))
        }
    }

    fn ranked(&self, cell: &Cell, report: &mut Report) -> Option<Value> {
        let value = self.one_or_list(cell, report, |cells, item, report| match unquoted(&item.text) {
            Some(formula) => Some(Value::Text(formula.into())),
            None => cells.formula(item, report),
        })?;
        if let Value::Number(number) = value
            && let Some(list) = ranks::run_together(number)
        {
            let message = format!("{number} may be a list that the spreadsheet took for one number");
            let help = format!("write `{list}`, or ({number} * 1) if it is one");
            report.warning(Code::OddCell, cell.place(self.source), message, help);
        }
        Some(value)
    }

    fn data(&self, cell: &Cell, report: &mut Report) -> Option<Value> {
        self.one_or_list(cell, report, |cells, item, report| match &*item.text.to_ascii_lowercase() {
            "true" => Some(Value::Flag(true)),
            "false" => Some(Value::Flag(false)),
            "inf" | "-inf" => cells.formula(item, report),
            _ if self.table.is_number(item) => cells.formula(item, report),
            _ => Some(Value::Text(unquoted(&item.text).unwrap_or(&item.text).replace("\r\n", "\n").into())),
        })
    }

    /// `read` reads the whole cell, or else each item of its list.
    fn one_or_list(
        &self,
        cell: &Cell,
        report: &mut Report,
        read: impl Fn(&Self, &Cell, &mut Report) -> Option<Value>,
    ) -> Option<Value> {
        let text = &*cell.text;
        match ranks::split(text) {
            Split::Single if self.may_be_two_ranks(text) => {
                let help =
                    "write a list as `[9, 8]`, and write all decimals in this table with the same sign";
                self.refuse(cell, &format!("`{text}` could be a list or one number"), help, report)
            }
            Split::Single => read(self, cell, report),
            Split::Ambiguous { other, help } => {
                self.refuse(cell, &format!("`{text}` could be a list or {other}"), help, report)
            }
            Split::List(items) if items.contains(&"") => {
                self.refuse(cell, "this list has a gap", "fill it, or remove the extra comma", report)
            }
            Split::List(items) => {
                let cells = Self { decimal: self.decimal_of_list(text, &items), ..*self };
                let items = items.into_iter().map(|text| {
                    let item = Cell { text: text.into(), content: Content::Text, ..*cell };
                    Some(self.node(read(&cells, &item, report)?, cell))
                });
                items.collect::<Option<_>>().map(Value::List)
            }
        }
    }

    /// A spreadsheet saves numbers with the sign of its language, but a list as it was typed.
    fn decimal_of_list(&self, text: &str, items: &[&str]) -> Option<Decimal> {
        let is_split_at_commas = text.contains(',') && items.iter().all(|item| !item.contains(','));
        let has_points = is_split_at_commas || self.decimal == Some(Decimal::Point);
        Decimal::shown_by(items.iter().copied(), has_points.then_some(Decimal::Point))
    }

    /// `9,8` in a table whose other cells use the comma for lists, or the point for decimals.
    fn may_be_two_ranks(&self, text: &str) -> bool {
        let is_pair = text
            .split_once(',')
            .is_some_and(|(first, second)| is_digits(first) && is_digits(second) && !second.starts_with('0'));
        let is_only_a_fraction = matches!(number::read(text, None), Reading::Number(_));
        self.has_ranks && is_pair && (self.has_comma_lists || is_only_a_fraction && self.decimal.is_none())
    }
}

/// The text between quotes, as TOML would write it.
pub(super) fn unquoted(text: &str) -> Option<&str> {
    ['"', '\''].into_iter().find_map(|quote| {
        text.strip_prefix(quote)?.strip_suffix(quote).filter(|inside| !inside.contains(quote))
    })
}
