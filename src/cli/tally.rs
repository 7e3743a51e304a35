//! Counts the results of inline tests, and prints each failure.

use super::{
    exit,
    screen::{self, RED},
};
use anyhow::Result;
use std::{io::Write, process::ExitCode};

#[derive(Default)]
pub struct Tally {
    pub passed: usize,
    pub untested: usize,
    failed: usize,
}

impl Tally {
    /// Counts one failure, however many messages it has.
    pub fn fail(&mut self, messages: &[String]) -> Result<()> {
        self.failed += 1;
        let mut out = anstream::stdout();
        for message in messages {
            writeln!(out, "{RED}FAIL{RED:#} {}", screen::visible(message))?;
        }
        Ok(())
    }

    /// Prints the totals.
    pub fn finish(self) -> Result<ExitCode> {
        let mut totals = format!("{} passed, {} failed", self.passed, self.failed);
        if self.untested > 0 {
            totals += &format!(", {} without tests", self.untested);
        }
        writeln!(anstream::stdout(), "{totals}")?;
        Ok(exit::after_failures(self.failed))
    }
}
