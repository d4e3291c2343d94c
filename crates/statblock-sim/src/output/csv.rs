//! One long table, which a pivot table or a plotting library takes as it is.

use statblock_scenario::printable;

use crate::estimate::Estimate;

/// `heads` name the first columns. Each line has its numbers for those, its measure, who and what, and its figure.
pub(super) fn write<'a, V: IntoIterator<Item = String>>(
    heads: impl IntoIterator<Item = &'a str>,
    lines: impl Iterator<Item = (V, [&'a str; 3], &'a Estimate)>,
) -> String {
    let heads: String = heads.into_iter().map(|head| text(head) + ",").collect();
    let mut csv = heads + "measure,who,what,value,low,high,deviation,fights\n";
    for (values, names, estimate) in lines {
        let values: String = values.into_iter().map(|value| value + ",").collect();
        let (low, high) = estimate.interval.unzip();
        let figures = [estimate.value, low, high, estimate.deviation].map(number).join(",");
        csv += &format!("{values}{},{figures},{}\n", names.map(text).join(","), estimate.fights);
    }
    // Without the mark, Excel takes UTF-8 for the local code page.
    if csv.is_ascii() { csv } else { format!("\u{feff}{csv}") }
}

/// To nine significant digits.
pub(super) fn number(value: Option<f64>) -> String {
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
