//! Input of any length and pace, in bounded memory. What fits one window goes through [`Compressor`] as it is.
//! Longer input adds earlier windows to that call, and live output makes the call several times.

mod backlog;
mod live;
mod long;
mod oversized;
mod reading;
#[cfg(test)]
mod tests;
mod window_filter;

use super::{
    Compressor, Input, Options,
    call::Call,
    payload,
    window::{End, Window},
};
use crate::{
    document::{Subject, account::Loss},
    error::Error,
    plan::Plan,
    stats::Stats,
    store::originals::Draft,
};
pub(super) use oversized::compress_in_parts;

use backlog::{Backlog, WINDOWS};
use live::Due;
use reading::Reading;
use std::io::Write;

/// Input within both of these limits is one window. Filtering takes memory for each byte and for each line.
const WINDOW_BYTES: usize = 4 << 20;
const WINDOW_LINES: usize = 80_000;
/// Longer input has windows of this size. Several are filtered at once, each in many times its size of memory.
const PART_BYTES: usize = WINDOW_BYTES / (WINDOWS + 1);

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
    /// Input that has not yet been filtered for good, as UTF-8.
    held: Vec<u8>,
    held_lines: usize,
    /// Which of the held lines have been written. They stay as context for those that follow.
    shown: Vec<bool>,
    /// The start of the last line has been written, so the rest of it is written as it comes.
    is_echoing: bool,
    /// What the parts written so far have lost, which the end of this output answers for.
    unmarked_loss: Loss,
    /// The earlier windows, once the input is longer than one.
    backlog: Option<Backlog>,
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
            backlog: None,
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
                // Lines have been written out of turn, so what is held ends as an output of its own.
                let length = match self.finished_length() {
                    0 => self.held.len(),
                    finished => finished,
                };
                self.flush(length, End::Output)?;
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
        if self.backlog.is_some() && self.held.len() > PART_BYTES {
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
                let mut text = String::new();
                // The decoder writes only into the room that is there.
                text.reserve(
                    decoder
                        .max_utf8_buffer_length(bytes.len())
                        .unwrap_or_default(),
                );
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

    fn call(&self) -> Call<'_> {
        Call::new(self.compressor, &self.options)
    }

    /// The length of the input is not known, so it counts as large.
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

    /// Writes what is left of the first `length` held bytes and all before them, and forgets them.
    fn flush(&mut self, length: usize, end: End) -> Result<(), Error> {
        if let Some(backlog) = &mut self.backlog
            && let Err(error) = backlog.save(&self.held[..length])
        {
            self.note_store_failure(&error);
            self.flush(0, End::Output)?;
        }
        if !self.shown.is_empty() {
            self.release_rest(length)?;
        }
        let output = self.compress(length, Due::All, end)?;
        self.write(&output)?;
        self.forget(length);
        Ok(())
    }

    /// The output for those of the lines in the first `length` held bytes that are `due`, but for none twice.
    fn compress(&mut self, length: usize, due: Due, end: End) -> Result<Vec<u8>, Error> {
        let mut window = Window {
            end,
            is_store_closed: self.is_store_closed(),
            ..Window::default()
        };
        let mut draft = None;
        if let Some(backlog) = self.backlog.take() {
            window.earlier = backlog.earlier;
            draft = backlog.draft;
            window.earlier.original = draft.as_ref().map(Draft::pointer);
        }
        window.earlier.account.loss = window.earlier.account.loss.max(self.unmarked_loss);
        let is_all_due = matches!(due, Due::All) && self.shown.is_empty();
        let selected;
        let input = if is_all_due {
            &self.held[..length]
        } else {
            let backdrop = self.select(length, due);
            selected = live::due_bytes(&self.held[..length], &backdrop.due);
            window.backdrop = Some(backdrop.into());
            &selected
        };
        let compressed = self.call().compress(input, &window)?;
        // An original that nothing points to is not kept.
        if let Some(draft) = draft
            && !compressed.stats.rtk_raw_output_pointers.is_empty()
            && !self.options.dry_run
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
        // What follows cannot be the start of a payload.
        self.options.input = Input::Text;
        Ok(output)
    }

    /// Drops the first `length` held bytes.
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
