//! How input is read once it is known to come in several parts.

use super::Stream;
use crate::{
    document::content::Content, error::Error, pattern::sets, pipeline::payload, text::encoding,
};
use std::io::Write;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    /// Nothing has yet called for more than one window.
    Undecided,
    /// It is binary, or no engine is to run.
    Through,
    /// It makes sense only as a whole: a JSON document, a long diff, or text with a budget in tokens.
    Whole,
    InParts,
}

impl<W: Write> Stream<'_, W> {
    /// Chooses the reading by what is held. `Whole` is open to a new choice, since a document may come to its end.
    pub(super) fn decide(&mut self) -> Result<(), Error> {
        if matches!(self.reading, Reading::Through | Reading::InParts) {
            return Ok(());
        }
        let has_no_work = self.plan()?.stages.is_empty() && self.options.styles.is_empty();
        if self.options.budget.is_some() {
            self.read_as(Reading::Whole);
            return Ok(());
        }
        if has_no_work {
            return self.pass_through("the plan has no engines");
        }
        let utf16 = encoding::utf16_of(&self.held);
        let head = match utf16 {
            Some(_) => encoding::text_of(&self.held),
            None => encoding::decode(&self.held),
        };
        if self.makes_sense_only_whole(&head) {
            self.read_as(Reading::Whole);
            return Ok(());
        }
        if utf16.is_none() && encoding::is_binary(&self.held) {
            return self.pass_through("the input is binary");
        }
        // Later windows lack the first line, by which a file may be known.
        if Content::of(&head, &self.options.source().command) == Content::File {
            self.options.is_file = true;
        }
        self.read_as(Reading::InParts);
        if let Some(encoding) = utf16 {
            self.utf16 = Some(encoding.new_decoder());
            let held = self.take_held();
            self.hold(&held)?;
        }
        Ok(())
    }

    fn makes_sense_only_whole(&self, head: &str) -> bool {
        payload::is_open(head, &self.options)
            || (self.is_over_window() && sets::DIFF_START.is_match(head))
    }

    fn read_as(&mut self, reading: Reading) {
        if self.reading != reading {
            log::debug!("the stream is read as {reading:?}");
        }
        self.reading = reading;
    }

    pub(super) fn pass_through(&mut self, reason: &str) -> Result<(), Error> {
        self.read_as(Reading::Through);
        self.stats = self.plan()?.stats_when_skipped(0, reason);
        self.stats.notes.push("passed through uncounted".into());
        let held = self.take_held();
        self.write(&held)
    }

    fn take_held(&mut self) -> Vec<u8> {
        self.held_lines = 0;
        std::mem::take(&mut self.held)
    }
}
