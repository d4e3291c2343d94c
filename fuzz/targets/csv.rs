//! Tables as text.
#![no_main]

use statblock_fuzz::{rules, seeds};

libfuzzer_sys::fuzz_target!(init: seeds::plant(make_seeds), |data: &[u8]| rules::load_table("table.csv", data));

fn make_seeds() -> Vec<Vec<u8>> {
    let tables = [seeds::files(".csv"), seeds::blocks("csv")].concat();
    let forms = |table: Vec<u8>| {
        let text = String::from_utf8_lossy(&table).into_owned();
        let wide = format!("\u{feff}{}", text.replace(',', "\t"));
        let wide = wide.encode_utf16().flat_map(u16::to_le_bytes).collect();
        [text.replace(',', ";").replace('.', ",").into_bytes(), wide, table]
    };
    tables.into_iter().flat_map(forms).collect()
}
