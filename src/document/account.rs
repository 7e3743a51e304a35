//! What was done to each line of a text and by which rule, as `--explain` prints it.

use crate::text::line::Line;
use rustc_hash::FxHashSet;
use std::fmt::{Display, Write};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// The lines are a file, an answer or evidence.
    Protected,
    Noise,
    Factor,
    Cut,
    /// An engine rewrote the text as a whole.
    Rewritten,
    /// An edit failed its check, for this reason.
    Refused(&'static str),
}

#[derive(Clone, Debug, Default)]
pub struct Account {
    /// `None` unless an explanation was asked for.
    entries: Option<Vec<Entry>>,
    pub loss: Loss,
}

/// The worst that went as noise, and so without a marker of its own.
#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub enum Loss {
    /// Terminal codes and blank lines at most.
    #[default]
    Nothing,
    Noise,
    /// Words went by the rules of a tool that the command does not name. A script or a file may only resemble that
    /// tool, so the output has to say that it was trimmed.
    Presumed,
}

#[derive(Clone, Debug)]
struct Entry {
    first: u32,
    last: u32,
    action: Action,
    rule: String,
}

impl Account {
    pub fn detailed() -> Self {
        Self {
            entries: Some(Vec::new()),
            loss: Loss::Nothing,
        }
    }

    /// An empty account that is as detailed as this one.
    pub fn fresh(&self) -> Self {
        if self.is_detailed() {
            Self::detailed()
        } else {
            Self::default()
        }
    }

    pub fn is_detailed(&self) -> bool {
        self.entries.is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.as_ref().is_none_or(Vec::is_empty)
    }

    pub fn absorb(&mut self, other: Self) {
        self.loss = self.loss.max(other.loss);
        if let Some(entries) = &mut self.entries {
            entries.extend(other.entries.into_iter().flatten());
        }
    }

    /// Notes that `old` became `new`. A line that comes through as it was is not part of the action.
    pub fn record(&mut self, action: Action, rule: &dyn Display, old: &[Line], new: &[Line]) {
        if !self.is_detailed() {
            return;
        }
        let unchanged: FxHashSet<(u32, &str)> = new
            .iter()
            .map(|line| (line.mark.origin, &*line.text))
            .collect();
        for line in old.iter().filter(|line| !line.mark.is_backdrop) {
            if !unchanged.contains(&(line.mark.origin, &*line.text)) {
                self.record_range(action, rule, line.mark.origin, line.mark.origin);
            }
        }
    }

    pub fn record_range(&mut self, action: Action, rule: &dyn Display, first: u32, last: u32) {
        let Some(entries) = &mut self.entries else {
            return;
        };
        let rule = rule.to_string();
        if let Some(open) = entries.last_mut()
            && (open.action, &open.rule) == (action, &rule)
            && (open.first..=open.last + 1).contains(&first)
        {
            open.last = open.last.max(last);
        } else if first > 0 {
            entries.push(Entry {
                first,
                last,
                action,
                rule,
            });
        }
    }

    /// One row for each range of the `lines`, given by number and in order, that was treated alike.
    pub fn explain(&self, lines: &[u32]) -> String {
        let mut done: Vec<Vec<String>> = vec![Vec::new(); lines.len()];
        for entry in self.entries.iter().flatten() {
            let start = lines.partition_point(|&line| line < entry.first);
            let end = lines.partition_point(|&line| line <= entry.last);
            let description = entry.describe();
            for own in &mut done[start..end] {
                if !own.contains(&description) {
                    own.push(description.clone());
                }
            }
        }
        let rows: Vec<(u32, Vec<String>)> = lines.iter().copied().zip(done).collect();
        let mut text = String::new();
        for run in rows.chunk_by(|a, b| a.0 + 1 == b.0 && a.1 == b.1) {
            let (first, done) = &run[0];
            let last = run[run.len() - 1].0;
            let range = if last == *first {
                first.to_string()
            } else {
                format!("{first}-{last}")
            };
            let done = if done.is_empty() {
                "kept".into()
            } else {
                done.join("; ")
            };
            _ = writeln!(text, "{range:<11} {done}");
        }
        text
    }
}

impl Entry {
    fn describe(&self) -> String {
        let rule = &self.rule;
        match self.action {
            Action::Protected => format!("protected: {rule}"),
            Action::Noise => format!("noise: {rule}"),
            Action::Factor => format!("factored: {rule}"),
            Action::Cut => format!("cut: {rule}"),
            Action::Rewritten => format!("rewritten: {rule}"),
            Action::Refused(reason) => format!("refused: {rule}, because {reason}"),
        }
    }
}
