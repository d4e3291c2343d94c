//! Scenarios: Markdown if the text has a fence, and otherwise a `.scenario` file.
#![no_main]

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

use statblock::Layer;
use statblock_fuzz::{seeds, show};
use statblock_scenario::{Case, Entry, Files, Options, Timeline, complete, decode};

/// A long wait over a short period is legal, but slow, so the run is left after this many entries and events.
const PATIENCE: usize = 1_000;

/// Keeps the fuzzer off the disk.
struct NoFiles;

impl Files for NoFiles {
    fn layer(&self, _: &Path) -> Result<Layer, String> {
        Err("there are no files".into())
    }
}

libfuzzer_sys::fuzz_target!(init: seeds::plant(make_seeds), |data: &[u8]| {
    let Ok(text) = decode(data).map_err(show) else { return };
    let cases = Case::parse(if text.contains("```") { "case.md" } else { "case.scenario" }, &text);
    for case in cases.iter().take(2) {
        std::hint::black_box((case.names(), case.paths()));
        // A real panic has ended the process before it could get here.
        let _ = panic::catch_unwind(AssertUnwindSafe(|| run(case, &text)));
    }
});

fn run(case: &Case, text: &str) {
    let (mut timeline, mut seen) = (Timeline::complete(), 0);
    let report = case.run(&NoFiles, Options::default(), &mut |entry| {
        seen += if let Entry::Events(events) = entry { events.iter().len() } else { 1 };
        if seen > PATIENCE {
            panic::resume_unwind(Box::new(()));
        }
        timeline.record(entry);
    });
    std::hint::black_box(timeline.finish());
    report.failures().iter().for_each(show);
    let (world, typed) = (report.into_world(), text.trim_end_matches(['`', '\n']));
    show(&typed[complete(typed, world.as_ref().map(|world| world.rules())).start..]);
}

fn make_seeds() -> Vec<Vec<u8>> {
    seeds::sections().into_iter().map(String::into_bytes).chain(seeds::files(".scenario")).collect()
}
