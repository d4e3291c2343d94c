//! `statblock import`.

use crate::terminal::Terminal;

#[derive(clap::Args)]
#[command(hide = true)]
pub struct Arguments {}

pub fn import(_: &Arguments, terminal: &mut Terminal) -> bool {
    terminal.complain("error: `statblock import` is not built yet");
    false
}
