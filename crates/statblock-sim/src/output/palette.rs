//! Which colour stands for what. A side, an ability or a status has the same one in every chart of a page.

use std::collections::BTreeMap;

use super::{Section, Series};
use crate::plan::Plan;

/// As many as the style sheet has.
const COLOURS: usize = 12;
/// Each round through the colours takes the next.
const STROKES: [&str; 3] = ["", " sim-dashed", " sim-dotted"];

pub(super) struct Palette<'a> {
    plan: &'a Plan,
    /// Of abilities, effects and statuses. They come after the sides.
    positions: BTreeMap<&'a str, usize>,
}

impl<'a> Palette<'a> {
    pub(super) fn new(plan: &'a Plan, sections: &'a [Section]) -> Self {
        let mut positions = BTreeMap::new();
        let all = sections.iter().flat_map(|section| &section.series);
        for series in all.filter(|series| !series.what.is_empty()) {
            let next = plan.sides.len() + positions.len();
            positions.entry(series.what.as_str()).or_insert(next);
        }
        Self { plan, positions }
    }

    /// The classes of a side, or of a fighter's side. Draws and the world have none, and are grey.
    pub(super) fn side(&self, who: &str) -> String {
        let sides = || self.plan.sides.iter();
        let by_member = || sides().position(|side| side.members.iter().any(|member| member == who));
        let position = sides().position(|side| side.name == who).or_else(by_member);
        position.map(classes).unwrap_or_default()
    }

    /// The classes of a colour that stands for nothing else.
    pub(super) fn spare(&self) -> String {
        classes(self.plan.sides.len() + self.positions.len())
    }

    /// The classes of a line, which stands for what its legend names.
    pub(super) fn line(&self, series: &Series) -> String {
        let position = self.positions.get(series.what.as_str());
        position.map_or_else(|| self.side(&series.who), |&position| classes(position))
    }
}

fn classes(position: usize) -> String {
    format!("sim-{}{}", position % COLOURS, STROKES[position / COLOURS % STROKES.len()])
}
