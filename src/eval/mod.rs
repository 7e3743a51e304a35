//! Measures what modes save and what they keep. Nothing is saved or recorded.

mod bill;
pub mod cases;
pub mod gate;
pub mod inputs;
pub mod replay;
mod transcript;

pub use bill::Weights;

use crate::{Choice, Compressor, Options, stats::TOKENIZER, text::line::counted};
use anyhow::{Result, ensure};
use inputs::{Conversations, Item, Kind, Origin};
use serde::{Deserialize, Serialize};
use std::{
    sync::{
        OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
};

pub const FORMAT_VERSION: u32 = 1;
/// Each worker holds a whole transcript in memory.
const MOST_WORKERS: usize = 8;

/// What `--json` prints, and what a baseline holds.
#[derive(Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub version: u32,
    pub tokenizer: String,
    pub cases: Vec<cases::CaseScore>,
    pub conversations: Vec<replay::ReplayScore>,
    /// Inputs that could not be measured.
    pub errors: Vec<String>,
    pub notes: Vec<String>,
}

impl Report {
    pub fn is_empty(&self) -> bool {
        self.cases.is_empty() && self.conversations.is_empty()
    }
}

/// A mode or profile, under the name by which it is reported.
#[derive(Clone)]
pub struct Candidate {
    pub name: String,
    pub choice: Choice,
}

pub struct Harness<'a> {
    pub compressor: &'a Compressor,
    pub case_modes: Vec<Candidate>,
    pub conversation_modes: Vec<Candidate>,
    /// Whether a case's command and exit status are passed on.
    pub hints: bool,
    pub weights: Weights,
    /// Whether every request is compressed, even where probes show that a mode leaves history alone.
    pub every_turn: bool,
    /// Inputs finished, for a display of progress.
    pub finished: AtomicUsize,
    /// Compressions made, likewise.
    pub compressions: AtomicUsize,
}

impl Harness<'_> {
    /// Measures the inputs on every core, and reports them in their order.
    pub fn run(&self, items: &[Item]) -> Report {
        let next = AtomicUsize::new(0);
        let parts: Vec<OnceLock<Report>> = items.iter().map(|_| OnceLock::new()).collect();
        let cores = thread::available_parallelism().map_or(1, usize::from);
        thread::scope(|scope| {
            for _ in 0..cores.min(MOST_WORKERS) {
                scope.spawn(|| self.work(items, &next, &parts));
            }
        });
        let mut report = Report {
            version: FORMAT_VERSION,
            tokenizer: TOKENIZER.into(),
            ..Report::default()
        };
        for part in parts.into_iter().filter_map(OnceLock::into_inner) {
            report.cases.extend(part.cases);
            report.conversations.extend(part.conversations);
            report.errors.extend(part.errors);
            report.notes.extend(part.notes);
        }
        report
    }

    /// Takes the next item until none is left, and puts its report at the same index of `parts`.
    fn work(&self, items: &[Item], next: &AtomicUsize, parts: &[OnceLock<Report>]) {
        loop {
            let at = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(at) else {
                return;
            };
            let mut part = Report::default();
            if let Err(error) = self.measure(item, &mut part) {
                part.errors
                    .push(format!("{}: {error:#}", item.path.display()));
            }
            _ = parts[at].set(part);
            self.finished.fetch_add(1, Ordering::Relaxed);
        }
    }

    fn measure(&self, item: &Item, report: &mut Report) -> Result<()> {
        if item.kind == Kind::Case {
            report.cases = cases::score(self, item)?;
            return Ok(());
        }
        let Conversations {
            bodies,
            damaged_lines,
        } = inputs::conversations(item)?;
        for (at, body) in bodies.iter().enumerate() {
            let name = if bodies.len() > 1 {
                format!("{}#{}", item.name, at + 1)
            } else {
                item.name.clone()
            };
            let scores = replay::score(self, &name, body)?;
            report.conversations.extend(scores);
        }
        let name = &item.name;
        if report.conversations.is_empty() {
            ensure!(
                item.origin == Origin::Found,
                "it is no request body and no Claude Code or Codex transcript"
            );
            report
                .notes
                .push(format!("{name}: skipped, as it holds no conversation"));
        } else if damaged_lines > 0 {
            let lines = counted(damaged_lines, "lines");
            report
                .notes
                .push(format!("{name}: skipped {lines} of invalid JSON"));
        }
        Ok(())
    }

    /// The options for one more compression.
    fn options(&self, choice: &Choice) -> Options {
        self.compressions.fetch_add(1, Ordering::Relaxed);
        Options {
            choice: choice.clone(),
            dry_run: true,
            ..Options::default()
        }
    }
}

/// The share of `before` that is gone, in percent; negative for a loss.
pub fn saving(before: f64, after: f64) -> f64 {
    if before > 0.0 {
        (before - after) * 100.0 / before
    } else {
        0.0
    }
}

/// The share kept, in percent, rounded down so that 100.0 means all.
fn kept(part: usize, whole: usize) -> f64 {
    (part * 1000)
        .checked_div(whole)
        .map_or(100.0, |tenths| tenths as f64 / 10.0)
}
