//! One long table, which a pivot table or a plotting library takes as it is.

use statblock_scenario::printable;

use crate::results::Part;

pub(super) fn write(part: &Part) -> String {
    let paths = part.plan.sweeps.iter().map(|sweep| text(&sweep.path) + ",");
    let mut csv = paths.collect::<String>() + "measure,who,what,value,low,high,deviation,fights\n";
    let sections = part.sections();
    for point in 0..part.points.len() {
        let values: String = part.plan.values(point).iter().map(|value| format!("{value},")).collect();
        for section in &sections {
            for series in &section.series {
                let estimate = series.estimates[point];
                let (low, high) = estimate.interval.unzip();
                let figures = [estimate.value, low, high, estimate.deviation].map(number).join(",");
                let (who, what) = (text(&series.who), text(&series.what));
                csv += &format!("{values}{},{who},{what},{figures},{}\n", section.key, estimate.fights);
            }
        }
    }
    // Without the mark, Excel takes UTF-8 for the local code page.
    if csv.is_ascii() { csv } else { format!("\u{feff}{csv}") }
}

/// To nine significant digits.
fn number(value: Option<f64>) -> String {
    let rounded = value.and_then(|value| format!("{value:.8e}").parse::<f64>().ok());
    rounded.map(|value| value.to_string()).unwrap_or_default()
}

fn text(name: &str) -> String {
    // A spreadsheet that expects semicolons starts a new cell after each, whatever the quotes say.
    let name = printable(name).replace('\n', " ");
    let parts = name.split(';').map(|part| {
        let is_formula = part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']);
        format!("{}{part}", if is_formula { "'" } else { "" })
    });
    let name = parts.collect::<Vec<_>>().join(";");
    if name.contains([',', ';', '"']) { format!("\"{}\"", name.replace('"', "\"\"")) } else { name }
}
