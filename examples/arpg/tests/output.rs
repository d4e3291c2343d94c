//! The game is seeded, so it prints the same on every machine.

use std::process::Command;

#[test]
fn the_game_prints_its_whole_interface() {
    let output = Command::new(env!("CARGO_BIN_EXE_arpg")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let printed = String::from_utf8(output.stdout).unwrap();
    let expected = include_str!("output.txt");
    for (number, (printed, expected)) in (1..).zip(printed.lines().zip(expected.lines())) {
        assert_eq!(printed, expected, "line {number}");
    }
    assert_eq!(printed.lines().count(), expected.lines().count());
}
