//! What was done to each line of a text and by which rule, as `--explain` prints it.

use crate::text::line::Line;
use rustc_hash::FxHashSet;
use std::fmt::{Display, Write};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// The lines are a file, an answer or evidence.
    Protected,
    /// They say nothing that the reader needs, and went without a marker.
    Noise,
    /// They were written shorter, with every word kept.
    Factor,
    /// They went, and a marker says so.
    Cut,
    /// An engine rewrote the text as a whole.
    Rewritten,
    /// An edit failed its check, for this reason.
    Refused(&'static str),
}

#[derive(Clone, Debug, Default)]
pub struct Account {
    /// `None` unless an explanation was asked for.
    treatments: Option<Vec<Treatment>>,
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

/// What one rule did to a range of lines.
#[derive(Clone, Debug)]
struct Treatment {
    first: u32,
    last: u32,
    action: Action,
    rule: String,
}

impl Account {
    pub fn detailed() -> Self {
        Self {
            treatments: Some(Vec::new()),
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
        self.treatments.is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.treatments.as_ref().is_none_or(Vec::is_empty)
    }

    pub fn absorb(&mut self, other: Self) {
        self.loss = self.loss.max(other.loss);
        if let Some(treatments) = &mut self.treatments {
            treatments.extend(other.treatments.into_iter().flatten());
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
        let Some(treatments) = &mut self.treatments else {
            return;
        };
        let rule = rule.to_string();
        if let Some(open) = treatments.last_mut()
            && open.action == action
            && open.rule == rule
            && (open.first..=open.last + 1).contains(&first)
        {
            open.last = open.last.max(last);
            return;
        }
        // Line 0 is one whose origin is not known.
        if first > 0 {
            treatments.push(Treatment {
                first,
                last,
                action,
                rule,
            });
        }
    }

    /// One row for each range of the `lines`, given by number and in order, that was treated alike.
    pub fn explain(&self, lines: &[u32]) -> String {
        let histories = self.histories(lines);
        let mut text = String::new();
        for run in histories.chunk_by(|a, b| a.line + 1 == b.line && a.steps == b.steps) {
            let range = match run {
                [first, .., last] => format!("{}-{}", first.line, last.line),
                _ => run[0].line.to_string(),
            };
            let steps = &run[0].steps;
            let done = if steps.is_empty() {
                "kept".into()
            } else {
                steps.join("; ")
            };
            _ = writeln!(text, "{range:<11} {done}");
        }
        text
    }

    fn histories(&self, lines: &[u32]) -> Vec<LineHistory> {
        let mut histories: Vec<LineHistory> = lines
            .iter()
            .map(|&line| LineHistory {
                line,
                steps: Vec::new(),
            })
            .collect();
        for treatment in self.treatments.iter().flatten() {
            let start = lines.partition_point(|&line| line < treatment.first);
            let end = lines.partition_point(|&line| line <= treatment.last);
            let description = treatment.describe();
            for history in &mut histories[start..end] {
                if !history.steps.contains(&description) {
                    history.steps.push(description.clone());
                }
            }
        }
        histories
    }
}

/// All that was done to one line, in words.
struct LineHistory {
    line: u32,
    steps: Vec<String>,
}

impl Treatment {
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
