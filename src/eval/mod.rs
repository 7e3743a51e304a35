//! Measures what modes save and what they keep. Nothing is saved or recorded.

pub mod cases;
pub mod gate;
pub mod inputs;
pub mod replay;
mod transcript;

use crate::{Choice, Compressor, Options};
use anyhow::Result;
use inputs::{Item, Kind};
use serde::{Deserialize, Serialize};
use std::{
    sync::{
        Mutex,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
};

pub const FORMAT_VERSION: u32 = 1;

/// What `--json` prints, and what a baseline holds.
#[derive(Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub version: u32,
    pub tokenizer: String,
    pub cases: Vec<cases::Score>,
    pub conversations: Vec<replay::Score>,
    /// Inputs that could not be measured.
    pub errors: Vec<String>,
    pub notes: Vec<String>,
}

/// A mode or profile, under the name by which it is reported.
pub type Candidate = (String, Choice);

pub struct Harness<'a> {
    pub compressor: &'a Compressor,
    pub case_modes: Vec<Candidate>,
    pub conversation_modes: Vec<Candidate>,
    /// Whether a case's command and exit status are passed on.
    pub hints: bool,
    pub weights: replay::Weights,
    pub every_turn: bool,
    /// Inputs finished, and compressions made, for a display of progress.
    pub finished: AtomicUsize,
    pub compressions: AtomicUsize,
}

impl Harness<'_> {
    /// Measures the inputs on every core, and reports them in their order.
    pub fn run(&self, items: &[Item]) -> Report {
        let (queue, parts) = (Mutex::new(items.iter().enumerate()), Mutex::new(Vec::new()));
        let work = || {
            while let Some((at, item)) = queue.lock().ok().and_then(|mut queue| queue.next()) {
                let mut part = Report::default();
                if let Err(error) = self.measure(item, &mut part) {
                    part.errors
                        .push(format!("{}: {error:#}", item.path.display()));
                }
                parts
                    .lock()
                    .into_iter()
                    .for_each(|mut parts| parts.push((at, std::mem::take(&mut part))));
                self.finished.fetch_add(1, Ordering::Relaxed);
            }
        };
        let workers = thread::available_parallelism().map_or(1, |cores| cores.get().min(8));
        thread::scope(|scope| (0..workers).for_each(|_| _ = scope.spawn(work)));
        let mut parts = parts.into_inner().unwrap_or_default();
        parts.sort_by_key(|(at, _)| *at);
        let mut report = Report {
            version: FORMAT_VERSION,
            tokenizer: crate::stats::TOKENIZER.into(),
            ..Report::default()
        };
        for (_, part) in parts {
            report.cases.extend(part.cases);
            report.conversations.extend(part.conversations);
            report.errors.extend(part.errors);
            report.notes.extend(part.notes);
        }
        report
    }

    fn measure(&self, item: &Item, report: &mut Report) -> Result<()> {
        if item.kind == Kind::Case {
            report.cases = cases::score(self, item)?;
            return Ok(());
        }
        let (bodies, damaged) = inputs::conversations(item)?;
        for (at, body) in bodies.iter().enumerate() {
            let name = if bodies.len() > 1 {
                format!("{}#{}", item.name, at + 1)
            } else {
                item.name.clone()
            };
            report
                .conversations
                .extend(replay::score(self, &name, body)?);
        }
        if report.conversations.is_empty() {
            anyhow::ensure!(
                !item.was_named,
                "it is no request body and no Claude Code or Codex transcript"
            );
            report.notes.push(format!(
                "{}: skipped, as it holds no conversation",
                item.name
            ));
        } else if damaged > 0 {
            let lines = crate::text::line::counted(damaged, "lines");
            report
                .notes
                .push(format!("{}: skipped {lines} of invalid JSON", item.name));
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
