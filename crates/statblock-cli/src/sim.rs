//! `statblock sim`.

use crate::terminal::Terminal;

#[derive(clap::Args)]
#[command(hide = true)]
pub struct Arguments {}

pub fn sim(_: &Arguments, terminal: &mut Terminal) -> bool {
    terminal.complain("error: `statblock sim` is not built yet");
    false
}
