//! Curve tables that each hold one class of character.
//!
//! A project often has a table for each class, all with the same row names. Only the file's name tells them apart.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::stats::{FALLBACK, Stats, by_level};
use crate::load::code::Code;
use crate::load::conform::check_name;
use crate::load::report::Report;
use crate::load::tree::Place;

pub(super) struct CurveTable {
    /// What its kit would be called.
    pub class: String,
    pub place: Place,
    pub curves: Vec<Curve>,
}

pub(super) struct Curve {
    pub name: String,
    pub points: Vec<(f64, f64)>,
    pub place: Place,
}

/// `Archer` for the file `CT_Archer.csv`, and for the sheet `Classes.xlsx[Archer]`.
pub(super) fn class_of(sheet_name: &str) -> String {
    let name = match sheet_name.strip_suffix(']').and_then(|name| name.rsplit_once('[')) {
        Some((_, title)) => title.into(),
        None => Path::new(sheet_name).file_stem().unwrap_or_default().to_string_lossy(),
    };
    let name = name.strip_prefix("CT_").filter(|rest| !rest.is_empty()).unwrap_or(&name);
    name.trim().replace('.', "_")
}

impl CurveTable {
    /// The group and the attribute of each curve that sets one.
    fn bases(&self) -> impl Iterator<Item = (&str, &str)> {
        self.curves.iter().filter_map(|curve| by_level(&curve.name))
    }

    /// A table in which two groups set one attribute holds several classes.
    fn has_several_classes(&self) -> bool {
        let mut groups = BTreeMap::new();
        self.bases().any(|(group, attribute)| {
            *groups.entry(attribute.to_lowercase()).or_insert_with(|| group.to_lowercase())
                != group.to_lowercase()
        })
    }
}

/// Adds the curves of all tables. A table is taken for a class on request, or if it shares a group with another
/// table that disagrees with it, which could not be imported otherwise.
pub(super) fn add_curves(
    tables: Vec<CurveTable>,
    is_requested: bool,
    stats: &mut Stats,
    report: &mut Report,
) {
    let disputed = disputed_names(&tables);
    let disputed_groups: BTreeSet<&str> =
        disputed.iter().filter_map(|name| Some(by_level(name)?.0)).collect();
    for table in tables {
        let is_disputed = table.bases().any(|(group, _)| disputed_groups.contains(&*group.to_lowercase()));
        let is_class = (is_requested || is_disputed)
            && !table.has_several_classes()
            && check_name(&table.class, table.place, report);
        explain(&table, is_class, is_requested, report);
        for Curve { mut name, points, place } in table.curves {
            if is_class && let Some((_, attribute)) = by_level(&name) {
                name = format!("{}.{attribute}", table.class);
            } else if is_class && disputed.contains(&name.to_lowercase()) {
                name = format!("{}_{name}", table.class);
            }
            stats.add_curve(&name, points, place, report);
        }
    }
}

/// In lower case, the names to which two tables give different curves.
fn disputed_names(tables: &[CurveTable]) -> BTreeSet<String> {
    let mut firsts = BTreeMap::new();
    let mut disputed = BTreeSet::new();
    for (index, table) in tables.iter().enumerate() {
        for curve in &table.curves {
            let (first_table, points) =
                *firsts.entry(curve.name.to_lowercase()).or_insert((index, &curve.points));
            if first_table != index && *points != curve.points {
                disputed.insert(curve.name.to_lowercase());
            }
        }
    }
    disputed
}

/// Says which kit a table becomes, where that is not what the user asked for or would expect.
fn explain(table: &CurveTable, is_class: bool, is_requested: bool, report: &mut Report) {
    let Some((group, _)) = table.bases().next() else { return };
    let class = &table.class;
    if is_class && !is_requested {
        let message = format!("these curves become the kit `{class}`, after the name of the table");
        report.note(table.place, &message, "several tables give the same rows different values");
    } else if !is_class && is_requested && table.has_several_classes() {
        let message = format!("these curves become a kit for each group, not the kit `{class}`");
        report.warning(Code::Altered, table.place, message, "several groups here set the same attribute");
    } else if !is_class
        && table.bases().all(|(other, _)| other.eq_ignore_ascii_case(group))
        && !group.eq_ignore_ascii_case(FALLBACK)
        && !group.eq_ignore_ascii_case(class)
    {
        let message = format!("these curves become the kit `{group}`, not `{class}`");
        let help = "if the table holds one class, `--kit-from-file` names the kit after the file";
        report.note(table.place, &message, help);
    }
}
