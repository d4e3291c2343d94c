//! What simulations, searches and rankings give.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use statblock_sim::{Answer, AnswerKind, AttributeWorth, Estimate, Row, Solution, Worth};

use crate::fault::Result;
use crate::to_python::{Object, list};

#[pyclass(module = "statblock._native", frozen, eq)]
#[derive(PartialEq)]
pub(crate) struct Results(pub statblock_sim::Results);

#[pymethods]
impl Results {
    #[new]
    fn new(part: &str) -> Result<Self> {
        Ok(Self(statblock_sim::Results::from_part(part)?))
    }

    fn merged(&self, other: &Self) -> Result<Self> {
        let mut whole = self.0.clone();
        whole.merge(&other.0)?;
        Ok(Self(whole))
    }

    /// Each range with both ends.
    fn seeds(&self) -> Vec<(u64, u64)> {
        self.0.seeds().iter().map(|&seeds| <[u64; 2]>::from(seeds).into()).collect()
    }

    fn to_part(&self) -> String {
        self.0.to_part()
    }

    fn to_text(&self) -> String {
        self.0.to_text()
    }

    fn to_csv(&self) -> String {
        self.0.to_csv()
    }

    fn to_html(&self) -> String {
        self.0.to_html()
    }

    /// The values of the sweeps, `measure`, `who`, `what` and the estimate of each row.
    fn rows<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        let row = |row: Row| {
            let parts = (row.point, row.measure, row.who, row.what, estimate(py, &row.estimate)?);
            Ok(parts.into_bound_py_any(py)?)
        };
        list(py, self.0.rows().into_iter().map(row))
    }
}

/// A page's charts without the page around them, whose styles would change a notebook's own.
#[pyfunction]
pub(crate) fn fragment(page: &str) -> String {
    let body = page.split_once("</h1>").and_then(|(_, rest)| rest.rsplit_once("<script"));
    format!("<style>{}</style>{}", statblock_report::STYLE, body.unwrap_or_default().0)
}

fn estimate<'py>(py: Python<'py>, estimate: &Estimate) -> Result<Object<'py>> {
    let (low, high) = estimate.interval.unzip();
    record!(py, "_reports", "Estimate", [estimate.value, low, high, estimate.deviation, estimate.fights])
}

pub(crate) fn solution<'py>(py: Python<'py>, path: &str, found: &Solution) -> Result<Object<'py>> {
    let answer = |answer: &Answer| {
        let kind = match answer.kind {
            AnswerKind::Crossing => "crossing",
            AnswerKind::Jump => "jump",
            _ => "touch",
        };
        record!(py, "_reports", "Answer", [answer.value, answer.low, answer.high, kind])
    };
    let trial = |(value, figure): &(f64, Estimate)| Ok((value, estimate(py, figure)?).into_bound_py_any(py)?);
    let (answers, tried) =
        (list(py, found.answers.iter().map(answer))?, list(py, found.tried.iter().map(trial))?);
    record!(
        py,
        "_reports",
        "Solution",
        [found.to_text(), found.to_csv(), found.to_html(), path, answers, tried]
    )
}

pub(crate) fn worth<'py>(py: Python<'py>, found: &Worth) -> Result<Object<'py>> {
    let attribute = |it: &AttributeWorth| {
        let (win_rate, length) = (estimate(py, &it.win_rate)?, estimate(py, &it.length)?);
        record!(
            py,
            "_reports",
            "AttributeWorth",
            [&it.attribute, it.before, it.after, win_rate, length, it.changed_fights]
        )
    };
    let (win_rate, length) = (estimate(py, &found.win_rate)?, estimate(py, &found.length)?);
    let attributes = list(py, found.attributes.iter().map(attribute))?;
    record!(
        py,
        "_reports",
        "Worth",
        [found.to_text(), found.to_csv(), found.to_html(), win_rate, length, attributes]
    )
}
