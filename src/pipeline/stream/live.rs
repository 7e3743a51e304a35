//! Output that is still being printed. Lines that no rule knows are written now; the rest wait for what follows.

use super::{Reading, Stream, backlog::Backlog};
use crate::{
    document::{Backdrop, Document},
    error::Error,
    output::{Job, live},
    pipeline::{commit::Saving, window::End},
    text::{encoding, json},
};
use std::{
    io::Write,
    panic::{AssertUnwindSafe, catch_unwind},
};

/// An unfinished line that is longer than this is data on its way, and no prompt.
pub const LONGEST_PROMPT: usize = 4096;
const LATE_NOTE: &[u8] = b"[printed earlier:]\n";

/// Which of the held lines are to be written now.
pub enum Due {
    All,
    /// A flag for each line.
    Only(Vec<bool>),
}

impl<W: Write> Stream<'_, W> {
    /// Whether lines are coming so fast that they are being cut, and so cannot all appear.
    pub(crate) fn is_flooded(&self) -> bool {
        self.backlog.as_ref().is_some_and(Backlog::is_cutting)
    }

    /// Writes the whole lines that are certain to stay.
    pub fn release_lines(&mut self) -> Result<(), Error> {
        if self.is_live()? {
            self.release_before(self.finished_length())?;
        }
        Ok(())
    }

    /// The same, given that all of the first `known` held bytes will be read, an unfinished line among them too.
    fn release_before(&mut self, known: usize) -> Result<(), Error> {
        if self.shown.is_empty() && self.backlog.is_none() && self.holds_one_document() {
            return self.flush(self.held.len(), End::Output);
        }
        let length = self.finished_length();
        if self.backlog.is_some() {
            return self.flush(length, End::Output);
        }
        let text = encoding::decode(&self.held[..known]);
        let mut due = self
            .ask(&text, |job| live::due_lines(&text, job))?
            .unwrap_or(vec![true; self.held_lines]);
        due.truncate(self.held_lines);
        // A line that has been passed over would now stand out of its place.
        for is_due in due.iter_mut().take(self.shown_end()) {
            *is_due = false;
        }
        if !due.contains(&true) {
            return Ok(());
        }
        let originals = self.stats.rtk_raw_output_pointers.len();
        let output = self.compress(length, Due::Only(due), End::Pause)?;
        self.write(&output)?;
        // What has been saved need not be saved again with the next cut.
        if self.stats.rtk_raw_output_pointers.len() > originals && !self.shown.contains(&false) {
            self.forget(length);
        }
        Ok(())
    }

    /// Writes all lines of the first `length` held bytes that are not yet written. Those that were passed over in
    /// the hope that they were noise come last, and are said to be out of place.
    pub(super) fn release_rest(&mut self, length: usize) -> Result<(), Error> {
        let passed_over = self.shown_end();
        let in_order = (0..=self.held_lines)
            .map(|line| line >= passed_over)
            .collect();
        let output = self.compress(length, Due::Only(in_order), End::Pause)?;
        self.write(&output)?;
        if !self.shown.contains(&false) {
            return Ok(());
        }
        let late = self.compress(length, Due::All, End::Pause)?;
        if late.trim_ascii().is_empty() {
            return Ok(());
        }
        let ends_mid_line = self.held[..length]
            .last()
            .is_some_and(|&last| last != b'\n');
        if ends_mid_line || self.is_echoing {
            self.write_counted(&[b"\n", LATE_NOTE].concat())?;
        } else {
            self.write_counted(LATE_NOTE)?;
        }
        self.write(&late)
    }

    /// The number of lines up to the last that has been written.
    fn shown_end(&self) -> usize {
        self.shown
            .iter()
            .rposition(|&is_shown| is_shown)
            .map_or(0, |last| last + 1)
    }

    /// Writes a line that has no end yet, such as a prompt, unless it is progress.
    pub fn release_unfinished(&mut self) -> Result<(), Error> {
        if self.is_echoing || !self.is_live()? {
            return Ok(());
        }
        let (finished, unfinished) = self.held.split_at(self.finished_length());
        if unfinished.trim_ascii().is_empty() || unfinished.len() > LONGEST_PROMPT {
            return Ok(());
        }
        let finished = encoding::decode(finished);
        let unfinished = encoding::decode(unfinished);
        let is_progress = self.ask(&finished, |job| {
            live::is_progress(&finished, &unfinished, job)
        })?;
        if is_progress.unwrap_or(false) {
            return Ok(());
        }
        self.release_before(self.held.len())?;
        if !self.held.is_empty() {
            self.echo(self.finished_length())?;
        }
        Ok(())
    }

    /// Writes what has been waiting too, because the input has long been silent.
    pub fn release_all(&mut self) -> Result<(), Error> {
        self.decide()?;
        if self.reading != Reading::InParts {
            return Ok(());
        }
        let length = self.finished_length();
        if self.backlog.is_some() {
            self.flush(length, End::Output)?;
        } else if length > 0 {
            self.release_rest(length)?;
        }
        // The start of a test's line says where a run hangs.
        let start = self.finished_length();
        let unfinished = self.held.len() - start;
        if !self.is_echoing && (1..=LONGEST_PROMPT).contains(&unfinished) {
            self.echo(start)?;
        }
        Ok(())
    }

    /// Prose is reworded by the paragraph, so it is not released by the line.
    fn is_live(&mut self) -> Result<bool, Error> {
        self.decide()?;
        Ok(self.reading == Reading::InParts && !self.plan()?.edits_prose())
    }

    fn holds_one_document(&self) -> bool {
        matches!(self.held.trim_ascii_start().first(), Some(b'{' | b'['))
            && json::parse(&encoding::decode(&self.held)).is_ok()
    }

    /// Asks the filters about `text`. `None` if the plan has none, or they fail.
    fn ask<T>(&self, text: &str, question: impl FnOnce(&Job) -> T) -> Result<Option<T>, Error> {
        let plan = self.plan()?;
        let Some(filtering) = plan
            .stages
            .iter()
            .find_map(|stage| stage.engine.line_filter())
        else {
            return Ok(None);
        };
        let document = Document::raw(text.into(), self.options.source());
        let call = self.call();
        let context = call.context(&plan, &document, Saving::Impossible);
        let answer = || question(&context.job(filtering, &document.segments[0]));
        Ok(catch_unwind(AssertUnwindSafe(answer)).ok())
    }

    /// Writes the held bytes from `start` to the end of their line. If that has not come, the echo goes on.
    pub(super) fn echo(&mut self, start: usize) -> Result<(), Error> {
        self.shown.resize(self.held_lines + 1, false);
        self.shown[self.held_lines] = true;
        let rest = &self.held[start..];
        let end = memchr::memchr(b'\n', rest);
        let bytes = rest[..end.map_or(rest.len(), |end| end + 1)].to_vec();
        self.is_echoing = end.is_none();
        self.stats.original_tokens += encoding::count_tokens(&encoding::decode(&bytes));
        self.stats.original_bytes += bytes.len();
        self.write_counted(&bytes)
    }

    fn write_counted(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.stats.compressed_tokens += encoding::count_tokens(&encoding::decode(bytes));
        self.stats.compressed_bytes += bytes.len();
        self.write(bytes)
    }

    /// Notes the lines that are due as shown, less those shown before, and gives them in their backdrop.
    pub(super) fn select(&mut self, length: usize, due: Due) -> Backdrop {
        let held = &self.held[..length];
        let mut lines = memchr::memchr_iter(b'\n', held).count();
        if held.last().is_some_and(|&last| last != b'\n') {
            lines += 1;
        }
        let mut due = match due {
            Due::All => vec![true; lines],
            Due::Only(due) => due,
        };
        due.truncate(lines);
        if self.shown.len() < lines {
            self.shown.resize(lines, false);
        }
        for (is_due, is_shown) in due.iter_mut().zip(&mut self.shown) {
            if *is_shown {
                *is_due = false;
            } else {
                *is_shown = *is_due;
            }
        }
        Backdrop {
            text: encoding::decode(held).into(),
            due,
            follows_output: self.has_written,
        }
    }
}

/// The lines of `held` that are due.
pub fn due_bytes(held: &[u8], due: &[bool]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (line, &is_due) in held.split_inclusive(|&byte| byte == b'\n').zip(due) {
        if is_due {
            bytes.extend_from_slice(line);
        }
    }
    bytes
}
