//! Output that is still being printed. Lines that no rule knows are written now; the rest wait for what follows.

use super::{Reading, Stream};
use crate::{
    compress::{commit::Store, window::End},
    document::{Backdrop, Document, encoding, json},
    output::{Job, live},
};
use anyhow::Result;
use std::{
    io::Write,
    panic::{AssertUnwindSafe, catch_unwind},
};

/// An unfinished line that is longer than this is data on its way, and no prompt.
const LONGEST_PROMPT: usize = 4096;

impl<W: Write> Stream<'_, W> {
    /// Whether lines are coming so fast that they are being cut, and so cannot all appear.
    pub fn is_flooded(&self) -> bool {
        self.digest.as_ref().is_some_and(|digest| digest.is_cutting())
    }

    /// Writes the whole lines that are certain to stay.
    pub fn release_lines(&mut self) -> Result<()> {
        if !self.is_live()? {
            return Ok(());
        }
        if self.shown.is_empty() && self.digest.is_none() && self.holds_one_document() {
            return self.flush(self.held.len(), End::Output);
        }
        let length = self.finished_length().unwrap_or(0);
        if self.digest.is_some() {
            return self.flush(length, End::Output);
        }
        let text = encoding::decode(&self.held[..length]);
        let mut due = self.ask(&text, |job| live::due_lines(&text, job))?.unwrap_or(vec![true; self.held_lines]);
        for (is_due, &is_shown) in due.iter_mut().zip(&self.shown) {
            *is_due &= !is_shown;
        }
        if !due.contains(&true) {
            return Ok(());
        }
        let originals = self.stats.rtk_raw_output_pointers.len();
        self.release(length, Some(due), End::Pause)?;
        // What has been saved need not be saved again with the next cut.
        if self.stats.rtk_raw_output_pointers.len() > originals && !self.shown.contains(&false) {
            self.forget(length);
        }
        Ok(())
    }

    /// Writes a line that has no end yet, such as a prompt, unless it is progress.
    pub fn release_unfinished(&mut self) -> Result<()> {
        if self.is_echoing || !self.is_live()? {
            return Ok(());
        }
        let (finished, unfinished) = self.held.split_at(self.finished_length().unwrap_or(0));
        if unfinished.trim_ascii().is_empty() || unfinished.len() > LONGEST_PROMPT {
            return Ok(());
        }
        let (finished, unfinished) = (encoding::decode(finished), encoding::decode(unfinished));
        if self.ask(&finished, |job| live::is_progress(&finished, &unfinished, job))? == Some(true) {
            return Ok(());
        }
        self.release_lines()?;
        if !self.held.is_empty() {
            self.is_echoing = true;
            self.echo(self.finished_length().unwrap_or(0))?;
        }
        Ok(())
    }

    /// Writes what has been waiting too, because the input has long been silent.
    pub fn release_all(&mut self) -> Result<()> {
        self.decide()?;
        if self.reading != Reading::InParts {
            return Ok(());
        }
        let length = self.finished_length().unwrap_or(0);
        if self.digest.is_some() {
            self.flush(length, End::Output)?;
        } else if length > 0 {
            self.release(length, Some(vec![true; self.held_lines]), End::Pause)?;
        }
        // The start of a test's line says where a run hangs.
        let start = self.finished_length().unwrap_or(0);
        if !self.is_echoing && start < self.held.len() && self.held.len() - start <= LONGEST_PROMPT {
            self.is_echoing = true;
            self.echo(start)?;
        }
        Ok(())
    }

    /// Prose is reworded by the paragraph, so it is not released by the line.
    fn is_live(&mut self) -> Result<bool> {
        self.decide()?;
        Ok(self.reading == Reading::InParts && !self.plan()?.stages.iter().any(|stage| stage.engine.edits_prose()))
    }

    fn holds_one_document(&self) -> bool {
        matches!(self.held.trim_ascii_start().first(), Some(b'{' | b'['))
            && json::parse(&encoding::decode(&self.held)).is_ok()
    }

    /// Asks the filters about `text`. `None` if the plan has none, or they fail.
    fn ask<T>(&self, text: &str, question: impl FnOnce(&Job) -> T) -> Result<Option<T>> {
        let plan = self.plan()?;
        let Some(stage) = plan.stages.iter().find(|stage| stage.engine.id() == "rtk") else { return Ok(None) };
        let document = Document::raw(text.into(), self.options.source());
        let environment = self.compressor.environment(&plan, &stage.settings, &document, Store::Absent);
        Ok(catch_unwind(AssertUnwindSafe(|| question(&environment.job(&document.segments[0])))).ok())
    }

    /// Writes the held bytes from `start` to the end of their line.
    pub(super) fn echo(&mut self, start: usize) -> Result<()> {
        self.shown.resize(self.held_lines + 1, false);
        self.shown[self.held_lines] = true;
        let rest = &self.held[start..];
        let end = memchr::memchr(b'\n', rest);
        let bytes = rest[..end.map_or(rest.len(), |end| end + 1)].to_vec();
        self.is_echoing = end.is_none();
        let tokens = encoding::count_tokens(&encoding::decode(&bytes));
        self.stats.original_tokens += tokens;
        self.stats.compressed_tokens += tokens;
        self.stats.original_bytes += bytes.len();
        self.stats.compressed_bytes += bytes.len();
        self.write(&bytes)
    }

    /// Copies the lines that are due to `selected`, notes them as shown, and gives all lines as their backdrop.
    pub(super) fn select(&mut self, length: usize, due: Option<Vec<bool>>, selected: &mut Vec<u8>) -> Backdrop {
        let lines: Vec<&[u8]> = self.held[..length].split_inclusive(|&byte| byte == b'\n').collect();
        let mut due = due.unwrap_or(vec![true; lines.len()]);
        if self.shown.len() < lines.len() {
            self.shown.resize(lines.len(), false);
        }
        for ((line, is_due), is_shown) in lines.iter().zip(&mut due).zip(&mut self.shown) {
            *is_due &= !*is_shown;
            if *is_due {
                selected.extend_from_slice(line);
                *is_shown = true;
            }
        }
        Backdrop { text: encoding::decode(&self.held[..length]).into(), due, follows_output: self.has_written }
    }
}
