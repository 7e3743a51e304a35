//! The windows of a long output before its last. They are filtered side by side while the original is saved, and
//! what is left of them is kept to a bounded size until the budget can be applied to all.

use super::{WINDOW_BYTES, WINDOW_LINES};
use crate::{
    document::{Document, Source, account::Account},
    engine::budget,
    output::cut,
    pipeline::{call::Call, commit::Saving, window::Earlier},
    plan::Plan,
    stats::Stats,
    store::originals::Draft,
    text::{
        encoding,
        line::{self, Hold, Line},
    },
    tokens,
};
use std::{
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    thread,
    time::Instant,
};

/// Windows differ in cost, so more of them than cores keeps the cores busy.
pub const WINDOWS: usize = 4;
/// The digest may grow to this many budgets, so that what is rare is still known to be at the end.
const DIGEST_BUDGETS: usize = 32;

pub struct Digest {
    earlier: Earlier,
    /// Without it nothing is cut.
    draft: Option<Draft>,
    budget: Option<usize>,
    source: Arc<Source>,
}

struct Filtered {
    lines: Vec<Line<'static>>,
    account: Account,
    stats: Stats,
    must_save: bool,
}

impl Digest {
    pub fn new(
        draft: Option<Draft>,
        budget: Option<usize>,
        source: Arc<Source>,
        account: Account,
    ) -> Self {
        let budget = if draft.is_some() { budget } else { None };
        Self {
            earlier: Earlier {
                account,
                ..Earlier::default()
            },
            draft,
            budget,
            source,
        }
    }

    /// The size of the original so far.
    pub fn input_bytes(&self) -> usize {
        self.draft.as_ref().map_or(0, Draft::bytes)
    }

    pub fn is_cutting(&self) -> bool {
        let lines = &self.earlier.lines;
        lines.iter().any(|line| line.mark.cut > 0)
            || self
                .budget
                .is_some_and(|budget| cut::cuttable_size(lines) > budget)
    }

    /// Takes several windows of at most `size` bytes from the start of `held`, and gives their length. If they cannot be saved, it takes none.
    pub fn add(
        &mut self,
        call: &Call,
        plan: &Plan,
        held: &[u8],
        size: usize,
        output: &mut Vec<u8>,
    ) -> io::Result<(usize, Stats)> {
        let started = Instant::now();
        let mut texts = Vec::new();
        let mut length = 0;
        let mut input_lines = self.earlier.input_lines;
        for _ in 0..WINDOWS {
            let bytes = &held[length..length + window_end(&held[length..], size)];
            texts.push((encoding::decode(bytes), input_lines.saturating_add(1)));
            length += bytes.len();
            input_lines =
                input_lines.saturating_add(memchr::memchr_iter(b'\n', bytes).count() as u32);
        }

        let mut draft = self.draft.take();
        let saving = if draft.is_some() {
            Saving::Possible
        } else {
            Saving::Impossible
        };
        let this = &*self;
        let (windows, saved) = thread::scope(|scope| {
            let mut workers = Vec::new();
            for (text, first_line) in &texts {
                workers
                    .push(scope.spawn(move || this.filter(call, plan, text, *first_line, saving)));
            }
            let saved = draft.as_mut().map_or(Ok(()), |draft| {
                draft.append(&encoding::decode(&held[..length]))
            });
            (
                workers
                    .into_iter()
                    .map(|worker| worker.join().ok())
                    .collect::<Vec<_>>(),
                saved,
            )
        });
        self.draft = draft;
        saved?;

        let mut stats = plan.stats(0);
        for (window, (text, first_line)) in windows.into_iter().zip(&texts) {
            let mut window = window.unwrap_or_else(|| unchanged(plan, text, *first_line));
            self.earlier.lines.append(&mut window.lines);
            self.earlier.account.absorb(window.account);
            self.earlier.input_tokens += window.stats.original_tokens;
            self.earlier.must_save |= window.must_save;
            stats.absorb(Stats {
                compressed_tokens: 0,
                ..window.stats
            });
        }
        self.earlier.input_lines = input_lines;
        let text = self.bound();
        stats.original_bytes = length;
        stats.compressed_bytes = text.len();
        stats.compressed_tokens = encoding::count_tokens(&text);
        stats.duration_ms = started.elapsed().as_millis() as f64;
        *output = encoding::into_bytes(text);
        Ok((length, stats))
    }

    /// Adds the last window to the original.
    pub fn save(&mut self, last: &[u8]) -> io::Result<()> {
        self.draft
            .as_mut()
            .map_or(Ok(()), |draft| draft.append(&encoding::decode(last)))
    }

    /// The draft is to be committed if the last window points to it.
    pub fn finish(mut self) -> (Earlier, Option<Draft>) {
        self.earlier.original = self.draft.as_ref().map(Draft::pointer);
        (self.earlier, self.draft)
    }

    fn filter(
        &self,
        call: &Call,
        plan: &Plan,
        text: &str,
        first_line: u32,
        saving: Saving,
    ) -> Filtered {
        let mut document = Document::raw(text.into(), self.source.clone());
        document.segments[0].place.first_line = first_line;
        document.segments[0].work.account = self.earlier.account.fresh();
        let stats = call.run_engines(plan, &mut document, saving);
        let context = call.context(plan, &document, saving);
        let segment = &document.segments[0];
        let mut lines =
            budget::marked_lines(segment, &context.job(&call.settings.engines.rtk, segment));
        let mut account = segment.work.account.clone();
        if let Some(budget) = self.budget {
            (lines, account) = cut::to_size(
                lines,
                budget.saturating_mul(DIGEST_BUDGETS) / (2 * WINDOWS),
                account,
            );
        }
        let mut lines: Vec<Line> = lines.into_iter().map(Line::into_owned).collect();
        mark_open_end(&mut lines, segment.text());
        Filtered {
            lines,
            account,
            stats,
            must_save: segment.work.saves_original,
        }
    }

    /// Keeps the digest to its size, and gives the text of what need not or cannot wait.
    fn bound(&mut self) -> String {
        let lines = &self.earlier.lines;
        let cuttable = cut::cuttable_size(lines);
        let Some(budget) = self.budget else {
            return self.take_text();
        };
        // A file is never cut, so it cannot be held. What stands before it gets one budget.
        if cuttable == 0 || line::size(lines) - cuttable > WINDOW_BYTES {
            self.cut_to(budget);
            return self.take_text();
        }
        let room = budget.saturating_mul(DIGEST_BUDGETS);
        if cuttable > room {
            self.cut_to(room / 2);
        }
        String::new()
    }

    fn cut_to(&mut self, size: usize) {
        let cut = || {
            cut::to_size(
                self.earlier.lines.clone(),
                size,
                self.earlier.account.fresh(),
            )
        };
        if let Ok((lines, account)) = catch_unwind(AssertUnwindSafe(cut)) {
            self.earlier.lines = lines;
            self.earlier.account.absorb(account);
        }
    }

    fn take_text(&mut self) -> String {
        let lines = std::mem::take(&mut self.earlier.lines);
        self.earlier.cut_lines += lines
            .iter()
            .map(|line| line.mark.cut as usize)
            .sum::<usize>();
        line::join(&lines)
    }
}

/// A window that an internal error kept from being filtered.
fn unchanged(plan: &Plan, text: &str, first_line: u32) -> Filtered {
    let mut lines: Vec<Line> = line::split(text, first_line)
        .map(Line::into_owned)
        .collect();
    lines
        .iter_mut()
        .for_each(|line| line.mark.hold = Hold::Exact);
    mark_open_end(&mut lines, text);
    Filtered {
        lines,
        account: Account::default(),
        stats: plan.stats_after_panic(),
        must_save: false,
    }
}

/// A line that is longer than a window goes on in the next.
fn mark_open_end(lines: &mut [Line], text: &str) {
    if let Some(last) = lines.last_mut() {
        last.mark.runs_on = !text.ends_with('\n');
    }
}

/// Where a window that starts `bytes` ends: between lines if it can, and else between characters.
fn window_end(bytes: &[u8], size: usize) -> usize {
    let by_lines = memchr::memchr_iter(b'\n', bytes)
        .nth(WINDOW_LINES / WINDOWS)
        .map_or(usize::MAX, |end| end + 1);
    let most = &bytes[..bytes.len().min(size).min(by_lines)];
    let is_near_end = |at: &usize| at * 2 > most.len();
    let after_line = || memchr::memrchr(b'\n', most).map(|at| at + 1);
    let character = || {
        most.iter()
            .rposition(|&byte| byte & 0xc0 != 0x80)
            .filter(is_near_end)
    };
    tokens::last_boundary(most)
        .filter(is_near_end)
        .or_else(after_line)
        .or_else(character)
        .unwrap_or(most.len())
}
