//! The library as a game gets it by default. Its own tests, and a build of the workspace, turn `xlsx` on.

use std::path::Path;

use statblock::Rules;

#[test]
#[ignore = "needs a build of this crate alone, as in .ci/sheets"]
fn csv_loads_and_a_workbook_in_a_folder_is_an_error() {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    assert!(Rules::from_path(repository.join("examples/sheets")).unwrap().kit("Ogre").is_ok());
    let error = Rules::from_path(repository.join("crates/statblock/tests/fixtures/v1")).unwrap_err();
    let [only] = error.diagnostics() else { panic!("{error}") };
    assert!(
        only.file().ends_with("balance.xlsx") && only.help().unwrap().contains("feature `xlsx`"),
        "{only}"
    );
}
