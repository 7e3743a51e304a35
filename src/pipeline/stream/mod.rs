//! Input of any length and pace, in bounded memory. What fits one window goes through [`Compressor`] as it is.
//! Longer input adds earlier windows to that call, and live output makes the call several times.

mod digest;
mod live;
#[cfg(test)]
mod tests;

use super::{
    Compressor, Input, Options,
    call::Call,
    commit, payload,
    window::{End, Window},
};
use crate::{
    document::{Subject, account::Loss, content::Content},
    error::Error,
    pattern::sets,
    plan::Plan,
    stats::Stats,
    text::encoding,
};
use digest::{Digest, WINDOWS};
use std::io::{self, Write};

/// Input within both of these limits is one window.
const WINDOW_BYTES: usize = 4 << 20;
const WINDOW_LINES: usize = 80_000;
/// Longer input has windows of this size. Several are filtered at once, each in many times its size of memory.
const PART_BYTES: usize = WINDOW_BYTES / (WINDOWS + 1);

#[derive(Clone, Copy, PartialEq)]
enum Reading {
    /// Nothing has yet called for more than one window.
    Undecided,
    /// It is binary, or no engine is to run.
    Through,
    /// It makes sense only as a whole: a JSON document, a long diff, or text with a budget in tokens.
    Whole,
    InParts,
}

/// Compresses input that comes in pieces, in bounded memory, and writes the result to `W`.
///
/// Input of up to 4 MiB and 80,000 lines gives what [`Compressor::compress`] gives, however it is divided. For a
/// program that is still running, call [`release_lines`](Self::release_lines) whenever it pauses.
pub struct Stream<'c, W> {
    compressor: &'c Compressor,
    options: Options,
    out: W,
    reading: Reading,
    utf16: Option<encoding_rs::Decoder>,
    held: Vec<u8>,
    held_lines: usize,
    /// Which of the held lines have been written. They stay as context for those that follow.
    shown: Vec<bool>,
    /// The start of the last line has been written, so the rest of it is written as it comes.
    is_echoing: bool,
    /// What the parts written so far have lost, which the end of this output answers for.
    unmarked_loss: Loss,
    digest: Option<Digest>,
    has_store_failed: bool,
    has_written: bool,
    stats: Stats,
}

impl<'c, W: Write> Stream<'c, W> {
    /// Fails if `options` name something that does not exist.
    pub fn new(compressor: &'c Compressor, options: Options, out: W) -> Result<Self, Error> {
        compressor.check(&options)?;
        Ok(Self {
            compressor,
            options,
            out,
            reading: Reading::Undecided,
            utf16: None,
            held: Vec::new(),
            held_lines: 0,
            shown: Vec::new(),
            is_echoing: false,
            unmarked_loss: Loss::Nothing,
            digest: None,
            has_store_failed: false,
            has_written: false,
            stats: Stats::default(),
        })
    }

    /// Takes the next piece of input, which may end anywhere.
    pub fn push(&mut self, bytes: &[u8]) -> Result<(), Error> {
        if self.reading == Reading::Through {
            return self.write(bytes);
        }
        self.hold(bytes)?;
        if self.reading == Reading::Whole && self.held.len() > payload::LARGEST_PAYLOAD {
            if self.options.demands_payload() || self.options.budget.is_some() {
                return Err(payload::TOO_LARGE);
            }
            return self.pass_through("the input is too large");
        }
        while self.reading != Reading::Whole && self.is_over_window() {
            self.decide()?;
            if self.reading != Reading::InParts {
                break;
            }
            if self.shown.is_empty() {
                self.take_windows(PART_BYTES)?;
            } else {
                let finished = self.finished_length();
                self.flush(
                    if finished > 0 {
                        finished
                    } else {
                        self.held.len()
                    },
                    End::Output,
                )?;
            }
        }
        Ok(())
    }

    fn is_over_window(&self) -> bool {
        self.held.len() > WINDOW_BYTES || self.held_lines > WINDOW_LINES
    }

    pub(crate) fn has_written(&self) -> bool {
        self.has_written
    }

    /// Gives the status with which the command ended, which was not known when it began.
    pub fn set_exit_code(&mut self, code: i32) {
        self.options.exit_code = Some(code);
    }

    /// Writes the rest, and says what was done to the whole.
    pub fn finish(mut self) -> Result<Stats, Error> {
        // The rest of a long input is shared among the cores too.
        if self.digest.is_some() && self.held.len() > PART_BYTES {
            self.take_windows(self.held.len() / (WINDOWS + 1))?;
        }
        if self.reading != Reading::Through {
            self.flush(self.held.len(), End::Input)?;
        }
        self.stats.derive();
        Ok(self.stats)
    }

    fn hold(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let start = self.held.len();
        match &mut self.utf16 {
            None => self.held.extend_from_slice(bytes),
            Some(decoder) => {
                let mut text = String::with_capacity(bytes.len() * 2 + 8);
                _ = decoder.decode_to_string(bytes, &mut text, false);
                self.held.extend_from_slice(text.as_bytes());
            }
        }
        if self.is_echoing {
            self.echo(start)?;
        }
        self.held_lines += memchr::memchr_iter(b'\n', &self.held[start..]).count();
        Ok(())
    }

    /// Decides, once the input is known to come in several parts, how all of them are read.
    fn decide(&mut self) -> Result<(), Error> {
        if matches!(self.reading, Reading::Through | Reading::InParts) {
            return Ok(());
        }
        let utf16 = encoding::utf16_of(&self.held);
        let head = match utf16 {
            Some(encoding) => encoding.decode(&self.held).0,
            None => encoding::decode(&self.held),
        };
        let has_no_work = self.plan()?.stages.is_empty() && self.options.styles.is_empty();
        let is_one_piece = payload::is_open(&head, &self.options)
            || (self.is_over_window() && sets::DIFF_START.is_match(&head));
        if self.options.budget.is_some() || (is_one_piece && !has_no_work) {
            self.reading = Reading::Whole;
            return Ok(());
        }
        if has_no_work || (utf16.is_none() && encoding::is_binary(&self.held)) {
            return self.pass_through("the input is binary");
        }
        self.reading = Reading::InParts;
        self.options.is_file |= Content::of(&head, &self.options.source().command) == Content::File;
        if let Some(encoding) = utf16 {
            self.utf16 = Some(encoding.new_decoder());
            self.held_lines = 0;
            let held = std::mem::take(&mut self.held);
            self.hold(&held)?;
        }
        Ok(())
    }

    fn pass_through(&mut self, reason: &str) -> Result<(), Error> {
        self.reading = Reading::Through;
        self.stats = self.plan()?.stats_when_skipped(0, reason);
        self.stats.notes.push("passed through uncounted".into());
        self.held_lines = 0;
        let held = std::mem::take(&mut self.held);
        self.write(&held)
    }

    fn call(&self) -> Call<'_> {
        Call::new(self.compressor, &self.options)
    }

    fn plan(&self) -> Result<Plan, Error> {
        let subject = Subject {
            tokens: usize::MAX,
            ..Subject::default()
        };
        self.call().plan(&subject)
    }

    /// How many of the held bytes are whole lines.
    fn finished_length(&self) -> usize {
        memchr::memrchr(b'\n', &self.held).map_or(0, |last| last + 1)
    }

    /// Adds several windows to the digest.
    fn take_windows(&mut self, size: usize) -> Result<(), Error> {
        self.options.input = Input::Text;
        let plan = self.plan()?;
        if !self.has_store_failed && self.is_store_filled() {
            self.flush(0, End::Output)?;
            self.note_store_failure(&io::Error::other(
                "this output has filled the store (store.maxTotalMb)",
            ));
        }
        let mut digest = match self.digest.take() {
            Some(digest) => digest,
            None => self.begin_digest(&plan),
        };
        let mut output = Vec::new();
        let added = digest.add(&self.call(), &plan, &self.held, size, &mut output);
        self.digest = Some(digest);
        match added {
            Ok((length, stats)) => {
                self.stats.absorb(stats);
                self.forget(length);
                self.write(&output)
            }
            // The windows are still held, and are filtered again without cuts.
            Err(error) => {
                self.note_store_failure(&error);
                self.flush(0, End::Output)
            }
        }
    }

    fn begin_digest(&mut self, plan: &Plan) -> Digest {
        let store = if self.is_store_closed() {
            None
        } else {
            self.call().store()
        };
        let draft = store
            .map(|store| store.begin())
            .transpose()
            .unwrap_or_else(|error| {
                self.note_store_failure(&error);
                None
            });
        let budget = if plan.cuts() {
            self.call().settings.output.budget()
        } else {
            None
        };
        Digest::new(draft, budget, self.options.source(), self.options.account())
    }

    fn is_store_closed(&self) -> bool {
        self.has_store_failed || self.is_store_filled()
    }

    /// One stream's originals must not push each other out of the store.
    fn is_store_filled(&self) -> bool {
        let saved: usize = self
            .stats
            .rtk_raw_output_pointers
            .iter()
            .map(|pointer| pointer.bytes)
            .sum();
        let unsaved = self.digest.as_ref().map_or(0, Digest::input_bytes) + self.held.len();
        saved > 0
            && self
                .call()
                .store()
                .is_some_and(|store| (saved + unsaved) as u64 > store.limit_bytes())
    }

    fn note_store_failure(&mut self, error: &io::Error) {
        self.has_store_failed = true;
        self.stats.notes.push(commit::unsaved(error));
    }

    /// Writes what is left of the first `length` held bytes and all before them, and forgets them.
    fn flush(&mut self, length: usize, end: End) -> Result<(), Error> {
        if let Some(digest) = &mut self.digest
            && let Err(error) = digest.save(&self.held[..length])
        {
            self.note_store_failure(&error);
            self.flush(0, End::Output)?;
        }
        if !self.shown.is_empty() {
            self.release_rest(length)?;
        }
        let output = self.compress(length, None, end)?;
        self.write(&output)?;
        self.forget(length);
        Ok(())
    }

    /// The output for those of the lines in the first `length` held bytes that are `due`, or else all, but none twice.
    fn compress(
        &mut self,
        length: usize,
        due: Option<Vec<bool>>,
        end: End,
    ) -> Result<Vec<u8>, Error> {
        let mut window = Window {
            end,
            is_store_closed: self.is_store_closed(),
            ..Window::default()
        };
        let mut draft = None;
        if let Some(digest) = self.digest.take() {
            (window.earlier, draft) = digest.finish();
        }
        window.earlier.account.loss = window.earlier.account.loss.max(self.unmarked_loss);
        let mut selected = Vec::new();
        let is_partial = due.is_some() || !self.shown.is_empty();
        if is_partial {
            window.backdrop = Some(self.select(length, due, &mut selected).into());
        }
        let input = if is_partial {
            &selected
        } else {
            &self.held[..length]
        };
        let compressed = self.call().compress(input, &window)?;
        if let Some(draft) = draft
            && !compressed.stats.rtk_raw_output_pointers.is_empty()
        {
            draft.commit()?;
        }
        let output = compressed.output.into_owned();
        self.unmarked_loss = if end == End::Pause {
            compressed.stats.loss
        } else {
            Loss::Nothing
        };
        self.stats.absorb(compressed.stats);
        self.options.input = Input::Text;
        Ok(output)
    }

    fn forget(&mut self, length: usize) {
        let lines = memchr::memchr_iter(b'\n', &self.held[..length]).count();
        self.held.drain(..length);
        self.held_lines -= lines;
        self.shown.drain(..lines.min(self.shown.len()));
        if self.held.is_empty() {
            self.shown.clear();
        }
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.has_written |= !bytes.is_empty();
        self.out.write_all(bytes)?;
        Ok(self.out.flush()?)
    }
}
