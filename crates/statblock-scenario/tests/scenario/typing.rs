//! Scenarios as people type, paste and save them.

use crate::{assert_passes, failures};

#[test]
fn spacing_and_line_ends_do_not_matter() {
    let text = "use adventure\nspawn héro\napply héro Slow magnitude=0.5\nexpect héro.MoveSpeed == 0.5\n";
    for (plain, other) in [(" ", "\u{a0}"), (" ", " \t"), ("\n", " \r\n"), ("\n", "\r"), ("é", "e\u{301}")] {
        assert_passes(&text.replace(plain, other));
    }
}

#[test]
fn a_name_that_only_looks_right_says_why() {
    for (text, cause) in [
        ("spawn héro\nkill he\u{301}ro", "accent"),
        ("spawn he\u{301}ro\nkill héro", "accent"),
        ("spawn hero\nkill hero\u{200b}", "U+200B"),
        ("spawn hero\n\u{feff}kill hero", "U+FEFF"),
    ] {
        assert!(failures("a.scenario", text)[0].notes()[0].contains(cause), "{text}");
    }
    assert!(failures("a.scenario", "spawn héro\nkill hero")[0].notes().is_empty());
}
