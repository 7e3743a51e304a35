//! Input of any length in bounded memory. Long output is filtered a window at a time into a digest,
//! which is folded and cut again as it grows, while the original goes to the store.

use super::{Compressor, Input, Options, payload, raw};
use crate::{
    document::{
        Document,
        content::looks_like_log,
        encoding,
        line::{self, Hold, Line, Part},
    },
    engine::{budget, rtk::shape::log},
    plan::{Plan, Subject},
    stats::{BudgetReport, Stats},
    store::{ledger::Delivery, originals::Draft},
    tokens,
};
use anyhow::Result;
use std::{io::Write, thread, time::Instant};

/// Input within both of these limits is filtered whole.
const WHOLE_BYTES: usize = 4 << 20;
const WHOLE_LINES: usize = 80_000;
/// Windows differ in cost, so more of them than cores keeps the cores busy.
const WINDOWS: usize = 3;
/// The digest is kept to this many times the output budget, so that what is rare is still known to be at the end.
const DIGEST_BUDGETS: usize = 32;
/// After this much input the digest is written and a new one begins, which bounds the saved original.
const SEGMENT_BYTES: usize = 1 << 30;

pub struct Stream<'c, W> {
    compressor: &'c Compressor,
    pub options: Options,
    out: W,
    held: Vec<u8>,
    held_lines: usize,
    utf16: Option<encoding_rs::Decoder>,
    started: bool,
    /// The rest goes straight through: it is binary, or no engine is to run.
    passing: bool,
    /// The input may be a payload, which is read whole.
    gathering: bool,
    digest: Option<Digest>,
    stats: Stats,
}

struct Digest {
    lines: Vec<Line<'static>>,
    draft: Draft,
    next_line: u32,
}

/// One window's text and what the engines made of it.
struct Window<'a> {
    document: Document<'a>,
    stats: Stats,
    /// What goes into the digest, if there is one.
    lines: Vec<Line<'static>>,
    is_file: bool,
}

impl<'c, W: Write> Stream<'c, W> {
    pub fn new(compressor: &'c Compressor, options: Options, out: W) -> Result<Self> {
        compressor.check(&options)?;
        let (held, stats) = Default::default();
        Ok(Self {
            compressor,
            options,
            out,
            held,
            held_lines: 0,
            utf16: None,
            started: false,
            passing: false,
            gathering: false,
            digest: None,
            stats,
        })
    }

    pub fn push(&mut self, bytes: &[u8]) -> Result<()> {
        if self.passing {
            return Ok(self.out.write_all(bytes)?);
        }
        self.hold(bytes);
        if self.gathering && self.held.len() > payload::LARGEST_PAYLOAD {
            anyhow::bail!(payload::too_large());
        }
        while (self.held.len() > WHOLE_BYTES || self.held_lines > WHOLE_LINES) && self.is_divisible()? {
            self.options.input = Input::Text;
            self.take_windows(false)?;
        }
        Ok(())
    }

    /// Writes all that is held, because the input has gone quiet.
    pub fn pause(&mut self) -> Result<()> {
        let has_output = if self.held.is_empty() { self.started } else { self.is_divisible()? || self.passing };
        if has_output { self.flush() } else { Ok(()) }
    }

    fn is_divisible(&mut self) -> Result<bool> {
        self.start()?;
        Ok(!self.passing && !self.gathering)
    }

    /// Writes the rest, and records the call.
    pub fn finish(mut self, delivery: impl Into<Delivery>) -> Result<Stats> {
        self.flush()?;
        if let Some(target) = self.options.budget.filter(|_| {
            self.stats.budget.is_none()
                && self.options.input == Input::Text
                && self.started
                && self.stats.original_tokens > 0
        }) {
            let over = self.stats.compressed_tokens.saturating_sub(target);
            let reason =
                (over > 0).then_some("input this long is filtered as it streams, and is only cut to output.maxBytes");
            self.stats.budget = Some(BudgetReport { target, fit: over == 0, over, reason, ..BudgetReport::default() });
        }
        self.stats.derive();
        self.compressor.record(&self.options, &self.stats, delivery);
        Ok(self.stats)
    }

    fn hold(&mut self, bytes: &[u8]) {
        let start = self.held.len();
        match &mut self.utf16 {
            None => self.held.extend_from_slice(bytes),
            Some(decoder) => {
                let mut text = String::with_capacity(bytes.len() * 2 + 8);
                _ = decoder.decode_to_string(bytes, &mut text, false);
                self.held.extend_from_slice(text.as_bytes());
            }
        }
        self.held_lines += memchr::memchr_iter(b'\n', &self.held[start..]).count();
    }

    /// Decides, once the input is known to come in several parts, how all of them are read.
    fn start(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.started, true) {
            return Ok(());
        }
        let plan = self.plan()?;
        let utf16 = encoding::utf16_of(&self.held);
        if plan.stages.is_empty() || (utf16.is_none() && encoding::is_binary(&self.held)) {
            self.passing = true;
            self.stats = Stats::skipped(&plan, 0, "the input is binary");
            self.stats.notes.push("passed through uncounted".into());
            self.out.write_all(&std::mem::take(&mut self.held))?;
        } else if let Some(encoding) = utf16 {
            (self.utf16, self.held_lines) = (Some(encoding.new_decoder()), 0);
            let held = std::mem::take(&mut self.held);
            self.hold(&held);
        }
        self.gathering = !self.passing && payload::may_begin(&self.held, &self.options);
        Ok(())
    }

    fn plan(&self) -> Result<Plan<'c>> {
        Plan::choose(
            &self.compressor.settings,
            &self.options.choice,
            &Subject { tokens: usize::MAX, ..Subject::default() },
        )
    }

    fn flush(&mut self) -> Result<()> {
        if self.digest.is_some() {
            self.take_windows(true)?;
            self.write_digest()?;
        } else if !self.held.is_empty() || !self.started {
            self.started = true;
            let compressed = self.compressor.compress(&self.held, &self.options)?;
            self.out.write_all(&compressed.output)?;
            self.stats.absorb(compressed.stats);
            (self.held_lines, _) = (0, self.held.clear());
        }
        Ok(self.out.flush()?)
    }

    /// Filters several windows side by side.
    fn take_windows(&mut self, all: bool) -> Result<()> {
        let (started, plan, held) = (Instant::now(), self.plan()?, std::mem::take(&mut self.held));
        let mut ends = [0; WINDOWS + 1];
        for at in 1..=WINDOWS {
            ends[at] = if all && at == WINDOWS { held.len() } else { ends[at - 1] + window_end(&held[ends[at - 1]..]) };
        }
        let texts: Vec<_> = ends.windows(2).map(|pair| encoding::decode(&held[pair[0]..pair[1]])).collect();
        let may_cut = plan.cuts() && self.compressor.settings.output.budget().is_some() && self.open_digest();
        let first_line = self.digest.as_ref().map_or(1, |digest| digest.next_line);
        let line_at = |offset: usize| first_line + memchr::memchr_iter(b'\n', &held[..offset]).count() as u32;

        let (compressor, source) = (self.compressor, self.options.source());
        let room = compressor.settings.output.max_bytes.saturating_mul(DIGEST_BUDGETS);
        let filter = |at: usize, may_cut: bool| {
            let mut document = Document::raw(texts[at].as_ref().into(), source.clone());
            document.segments[0].first_line = line_at(ends[at]);
            let stats = compressor.run(&plan, &mut document, may_cut);
            let mut lines = if may_cut { document.segments[0].lines() } else { Vec::new() };
            let is_file = lines.iter().all(|line| line.mark.hold == Hold::Exact);
            // Amid long output, what looks like a file is a part of that output.
            lines
                .iter_mut()
                .filter(|line| line.mark.hold == Hold::Exact)
                .for_each(|line| line.mark.hold = Hold::Settled);
            if !is_file {
                condense(&mut lines, room / (2 * WINDOWS));
            }
            let lines =
                lines.into_iter().map(|line| Line { text: line.text.into_owned().into(), mark: line.mark }).collect();
            Window { stats, lines, is_file, document }
        };
        let draft = self.digest.as_mut().map(|digest| &mut digest.draft);
        let (mut windows, saved) = thread::scope(|scope| {
            let saved =
                scope.spawn(|| draft.map_or(Ok(()), |draft| texts.iter().try_for_each(|text| draft.append(text))));
            let workers: Vec<_> = (0..WINDOWS).map(|at| scope.spawn(move || filter(at, may_cut))).collect();
            let windows: Vec<_> =
                workers.into_iter().map(|worker| worker.join().expect("the guard catches panics")).collect();
            (windows, saved.join().expect("saving does not panic"))
        });
        if let Err(error) = saved {
            self.write_digest()?;
            self.stats.notes.push(raw::unsaved(&error));
            windows = (0..WINDOWS).map(|at| filter(at, false)).collect();
        }
        for window in windows {
            self.take(window)?;
        }
        if let Some(digest) = &mut self.digest {
            digest.next_line = line_at(ends[WINDOWS]);
            if digest.draft.bytes() > SEGMENT_BYTES {
                self.write_digest()?;
            }
        }
        self.stats.duration_ms += started.elapsed().as_millis() as f64;
        drop(texts);
        self.held = held;
        self.held.drain(..ends[WINDOWS]);
        self.held_lines = memchr::memchr_iter(b'\n', &self.held).count();
        Ok(())
    }

    /// Whether there is a digest to add to. There is none once the store has failed.
    fn open_digest(&mut self) -> bool {
        if let Some(store) = self
            .compressor
            .originals()
            .filter(|_| self.digest.is_none() && self.stats.notes.is_empty() && !self.options.dry_run)
        {
            match store.begin() {
                Ok(draft) => self.digest = Some(Digest { lines: Vec::new(), draft, next_line: 1 }),
                Err(error) => self.stats.notes.push(raw::unsaved(&error)),
            }
        }
        self.digest.is_some()
    }

    fn take(&mut self, mut window: Window) -> Result<()> {
        let segment = &window.document.segments[0];
        (window.stats.original_bytes, window.stats.compressed_bytes) = (segment.original.len(), segment.text().len());
        let room = self.compressor.settings.output.max_bytes.saturating_mul(DIGEST_BUDGETS);
        match self.digest.as_mut().filter(|digest| !(window.is_file && digest.lines.is_empty())) {
            Some(digest) => {
                digest.lines.append(&mut window.lines);
                condense(&mut digest.lines, room);
                (window.stats.compressed_tokens, window.stats.compressed_bytes) = (0, 0);
            }
            None => self.out.write_all(&encoding::encode(segment.text()))?,
        }
        self.stats.absorb(window.stats);
        Ok(())
    }

    fn write_digest(&mut self) -> Result<()> {
        let Some(Digest { mut lines, draft, next_line }) = self.digest.take().filter(|digest| !digest.lines.is_empty())
        else {
            return Ok(());
        };
        fold_if_log(&mut lines);
        budget::cut(&mut lines, self.compressor.settings.output.max_bytes.saturating_sub(budget::FOOTER_BYTES));
        let mut text = line::join(&lines);
        let pointer = draft.commit()?;
        raw::add_footer(&mut text, lines.iter().map(|line| &line.mark), next_line as usize, &pointer.id);
        self.stats.rtk_raw_output_pointers.push(pointer);
        self.stats.compressed_tokens += encoding::count_tokens(&text);
        self.stats.compressed_bytes += text.len();
        Ok(self.out.write_all(&encoding::encode(&text))?)
    }
}

/// Folds lines that take more than `room` bytes, and cuts them to half of it.
fn condense(lines: &mut Vec<Line>, room: usize) {
    if line::size(lines) > room {
        fold_if_log(lines);
        budget::cut(lines, room / 2);
    }
}

/// Other output may be an answer, of which the budget keeps as much as fits.
fn fold_if_log(lines: &mut Vec<Line>) {
    if lines.iter().any(|line| line.mark.part == Part::Entry) || looks_like_log(lines.iter().map(|line| &*line.text)) {
        log::fold(lines);
    }
}

/// Where a window that starts `bytes` ends: between lines if it can, and else between characters.
fn window_end(bytes: &[u8]) -> usize {
    let by_lines = memchr::memchr_iter(b'\n', bytes).nth(WHOLE_LINES / WINDOWS).unwrap_or(usize::MAX);
    let most = &bytes[..bytes.len().min(WHOLE_BYTES / WINDOWS).min(by_lines)];
    let near_end = |at: &usize| at * 2 > most.len();
    let after_line = || memchr::memrchr(b'\n', most).map(|at| at + 1);
    let character = || most.iter().rposition(|&byte| byte & 0xc0 != 0x80).filter(near_end);
    tokens::last_boundary(most).filter(near_end).or_else(after_line).or_else(character).unwrap_or(most.len())
}
