//! The windows of a long output before its last. They are filtered side by side while the original is saved, and
//! what is left of them is kept to a bounded size until the budget can be applied to all.

use super::{
    WINDOW_BYTES, WINDOW_LINES,
    window_filter::{Filtered, Unfiltered, WindowFilter},
};
use crate::{
    document::{Source, account::Account},
    output::cut,
    pattern::transitions,
    pipeline::{call::Call, commit::Saving, window::Earlier},
    plan::Plan,
    stats::Stats,
    store::originals::Draft,
    text::{encoding, line},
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
/// The backlog may grow to this many budgets, so that what is rare is still known to be at the end.
const BACKLOG_BUDGETS: usize = 32;

pub struct Backlog {
    pub earlier: Earlier,
    /// The original so far. Without it nothing is cut.
    pub draft: Option<Draft>,
    budget: Option<usize>,
    source: Arc<Source>,
}

/// What came of adding windows.
pub struct Added {
    /// How many bytes of input they took.
    pub length: usize,
    /// What need not or cannot wait for the end of the input.
    pub output: Vec<u8>,
    pub stats: Stats,
}

impl Backlog {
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
        if lines.iter().any(|line| line.mark.cut > 0) {
            return true;
        }
        self.budget
            .is_some_and(|budget| cut::cuttable_size(lines) > budget)
    }

    /// Takes several windows of at most `size` bytes from the start of `held`. If they cannot be saved, it takes none.
    pub fn add(&mut self, call: &Call, plan: &Plan, held: &[u8], size: usize) -> io::Result<Added> {
        let started = Instant::now();
        // This thread redacts and cuts while the others filter.
        transitions::expect(held.len());
        let mut windows = Vec::new();
        let mut length = 0;
        let mut input_lines = self.earlier.input_lines;
        for _ in 0..WINDOWS {
            let rest = &held[length..];
            let bytes = &rest[..window_end(rest, size)];
            windows.push(Unfiltered {
                text: encoding::decode(bytes),
                first_line: input_lines.saturating_add(1),
            });
            length += bytes.len();
            let lines = memchr::memchr_iter(b'\n', bytes).count();
            input_lines = input_lines.saturating_add(lines as u32);
        }

        let mut stats = plan.stats(0);
        for window in self.filter_and_save(call, plan, &windows, &held[..length])? {
            self.earlier.lines.extend(window.lines);
            self.earlier.account.absorb(window.account);
            self.earlier.input_tokens += window.stats.original_tokens;
            self.earlier.must_save |= window.must_save;
            stats.absorb(window.stats);
        }
        self.earlier.input_lines = input_lines;

        // Output is counted when it leaves the backlog, since until then it may be cut.
        let text = self.bound();
        stats.original_bytes = length;
        stats.compressed_bytes = text.len();
        stats.compressed_tokens = encoding::count_tokens(&text);
        stats.duration_ms = started.elapsed().as_millis() as f64;
        Ok(Added {
            length,
            output: encoding::into_bytes(text),
            stats,
        })
    }

    /// Adds input to the original.
    pub fn save(&mut self, input: &[u8]) -> io::Result<()> {
        append(&mut self.draft, input)
    }

    /// Filters each window on a thread of its own, while this one saves `input`, which is all of them.
    fn filter_and_save(
        &mut self,
        call: &Call,
        plan: &Plan,
        windows: &[Unfiltered],
        input: &[u8],
    ) -> io::Result<Vec<Filtered>> {
        let filter = WindowFilter {
            call,
            plan,
            source: &self.source,
            account: self.earlier.account.fresh(),
            max_bytes: self.budget.map(|budget| bytes_after_cut(budget) / WINDOWS),
            saving: match self.draft {
                Some(_) => Saving::Possible,
                None => Saving::Impossible,
            },
        };
        thread::scope(|scope| {
            let mut workers = Vec::new();
            for window in windows {
                workers.push(scope.spawn(|| filter.run(window)));
            }
            let saved = append(&mut self.draft, input);
            let mut filtered = Vec::new();
            for (worker, window) in workers.into_iter().zip(windows) {
                filtered.push(
                    worker
                        .join()
                        .unwrap_or_else(|_| Filtered::unchanged(plan, window)),
                );
            }
            saved?;
            Ok(filtered)
        })
    }

    /// Keeps the backlog to its size, and gives the text of what need not or cannot wait.
    fn bound(&mut self) -> String {
        let Some(budget) = self.budget else {
            return self.take_text();
        };
        let lines = &self.earlier.lines;
        let cuttable = cut::cuttable_size(lines);
        // A file is never cut, so it cannot be held. What stands before it gets one budget.
        if cuttable == 0 || line::size(lines) - cuttable > WINDOW_BYTES {
            self.cut_to(budget);
            return self.take_text();
        }
        if cuttable > most_bytes(budget) {
            self.cut_to(bytes_after_cut(budget));
        }
        String::new()
    }

    fn cut_to(&mut self, size: usize) {
        let lines = self.earlier.lines.clone();
        let account = self.earlier.account.fresh();
        // After a panic, the lines stay as they are.
        if let Ok((lines, account)) =
            catch_unwind(AssertUnwindSafe(|| cut::to_size(lines, size, account)))
        {
            self.earlier.lines = lines;
            self.earlier.account.absorb(account);
        }
    }

    fn take_text(&mut self) -> String {
        let lines = std::mem::take(&mut self.earlier.lines);
        self.earlier.cut_lines += line::cut_count(lines.iter().map(|line| &line.mark));
        line::join(&lines)
    }
}

fn most_bytes(budget: usize) -> usize {
    budget.saturating_mul(BACKLOG_BUDGETS)
}

/// Half of the room is left free for the next windows, so that not each of them calls for a cut.
fn bytes_after_cut(budget: usize) -> usize {
    most_bytes(budget) / 2
}

fn append(draft: &mut Option<Draft>, input: &[u8]) -> io::Result<()> {
    match draft {
        Some(draft) => draft.append(&encoding::decode(input)),
        None => Ok(()),
    }
}

/// Where a window of at most `size` bytes ends: between lines if it can, and else between characters.
fn window_end(bytes: &[u8], size: usize) -> usize {
    let mut limit = bytes.len().min(size);
    if let Some(newline) = memchr::memchr_iter(b'\n', bytes).nth(WINDOW_LINES / WINDOWS) {
        limit = limit.min(newline + 1);
    }
    let most = &bytes[..limit];
    let is_in_second_half = |at: usize| at * 2 > limit;
    // Here the token counts of the windows add up to that of the whole.
    if let Some(boundary) = tokens::last_boundary(most)
        && is_in_second_half(boundary)
    {
        return boundary;
    }
    if let Some(newline) = memchr::memrchr(b'\n', most) {
        return newline + 1;
    }
    match most.iter().rposition(|&byte| !is_utf8_continuation(byte)) {
        Some(character) if is_in_second_half(character) => character,
        _ => limit,
    }
}

fn is_utf8_continuation(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_ends_at_a_token_boundary_only_in_its_second_half() {
        assert_eq!(window_end(b"aaaa\nb\n  cdef", 10), 7);
        assert_eq!(window_end(b"aaaaa\nb\n cdef", 10), 6);
    }

    #[test]
    fn a_long_line_is_split_between_characters() {
        assert_eq!(window_end("ééééé".as_bytes(), 7), 6);
    }
}
