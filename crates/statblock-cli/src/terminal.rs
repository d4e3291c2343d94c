//! All output, with its colours. Text from users' files is escaped on its way out.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use anstream::AutoStream;
use anstyle::{AnsiColor, Style};
use statblock_scenario::printable;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const CAUTION: Style = AnsiColor::Yellow.on_default().bold();
pub const ACCENT: Style = AnsiColor::Cyan.on_default();

pub struct Terminal {
    out: BufWriter<AutoStream<io::Stdout>>,
}

impl Terminal {
    pub fn new() -> Self {
        Self { out: BufWriter::new(anstream::stdout()) }
    }

    /// One line on stdout, from parts that each have a style.
    pub fn line(&mut self, parts: &[(Style, &str)]) {
        let line: String = parts.iter().map(|&(style, text)| paint(style, text)).collect();
        self.verbatim(&line);
    }

    /// One line on stdout that is already safe to show.
    pub fn verbatim(&mut self, line: &str) {
        writeln!(self.out, "{line}").unwrap_or_else(stop);
    }

    /// Errors and warnings on stdout, where they are the result that was asked for.
    pub fn report(&mut self, report: impl Display) {
        self.verbatim(&highlight(report));
    }

    /// Errors and warnings on stderr.
    pub fn complain(&mut self, report: impl Display) {
        self.flush();
        // With stderr gone there is nobody left to tell.
        let _ = writeln!(anstream::stderr(), "{}", highlight(report));
    }

    /// A line on stderr about the program itself, which is no part of its result.
    pub fn remark(&mut self, text: &str) {
        self.flush();
        let _ = writeln!(anstream::stderr(), "{}", paint(FAINT, text));
    }

    /// Runs a command whose error is ready to print, and says whether it succeeded.
    pub fn outcome(&mut self, command: impl FnOnce(&mut Self) -> Result<(), String>) -> bool {
        command(self).map_err(|error| self.complain(error)).is_ok()
    }

    pub fn flush(&mut self) {
        self.out.flush().unwrap_or_else(stop);
    }
}

fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", printable(text))
}

/// Colours the line that opens each error and warning, and ends with a blank line.
fn highlight(report: impl Display) -> String {
    let paint_line = |line: &str| {
        let mut labels =
            [("error:", BAD), ("warning:", CAUTION)].into_iter().filter(|_| !line.starts_with(' '));
        let painted = labels.find_map(|(label, style)| {
            let (place, message) = line.split_once(label)?;
            Some(paint(PLAIN, place) + &paint(style, label) + &paint(BOLD, message))
        });
        painted.unwrap_or_else(|| printable(line)) + "\n"
    };
    report.to_string().trim_end().lines().map(paint_line).collect()
}

/// A reader that has left, as `head` does, is no error to report; but the run did not finish either.
fn stop(error: io::Error) {
    /// What a shell reports for a program that a closed pipe has ended.
    const CLOSED_PIPE: i32 = 141;
    if error.kind() == io::ErrorKind::BrokenPipe {
        std::process::exit(CLOSED_PIPE);
    }
    let _ = writeln!(io::stderr(), "error: cannot write the output: {error}");
    std::process::exit(1);
}
