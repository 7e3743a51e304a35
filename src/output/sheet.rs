//! The lines of one output, and the one place where their text changes.

use super::{
    check::{Checker, Cuts, loses_words},
    edit::{Edit, Kind},
};
use crate::{
    document::account::{Account, Action, Loss},
    text::line::{Line, Mark},
};

pub struct Sheet<'a> {
    lines: Vec<Line<'a>>,
    cuts: Cuts,
    account: Account,
    tool: Identity,
}

/// How the tool is known whose noise is being removed.
#[derive(Clone, Copy, PartialEq)]
pub enum Identity {
    /// The command names it, or its format leaves no doubt.
    Certain,
    /// The text looks like its output.
    Presumed,
}

impl<'a> Sheet<'a> {
    pub fn new(lines: Vec<Line<'a>>, cuts: Cuts, account: Account) -> Self {
        Self {
            lines,
            cuts,
            account,
            tool: Identity::Presumed,
        }
    }

    pub fn lines(&self) -> &[Line<'a>] {
        &self.lines
    }

    /// What is known about a line. Unlike its text, that may be changed freely.
    pub fn mark(&mut self, at: usize) -> &mut Mark {
        &mut self.lines[at].mark
    }

    pub fn may_cut(&self) -> bool {
        self.cuts == Cuts::Allowed
    }

    pub fn account(&mut self) -> &mut Account {
        &mut self.account
    }

    /// Says how the tool behind the next edits is known.
    pub fn attribute(&mut self, tool: Identity) {
        self.tool = tool;
    }

    pub fn finish(self) -> (Vec<Line<'a>>, Account) {
        (self.lines, self.account)
    }

    /// Applies the edits that pass their check, and says whether there were any.
    pub fn apply(&mut self, edits: Vec<Edit<'a, '_>>) -> bool {
        if edits.is_empty() {
            return false;
        }
        let refusals = Checker::new(&self.lines, &edits, self.cuts).refusals();
        let mut old = std::mem::take(&mut self.lines).into_iter();
        self.lines.reserve(old.len());
        let mut taken = 0;
        let mut is_changed = false;
        for (edit, refusal) in edits.into_iter().zip(refusals) {
            let replaced = &old.as_slice()[edit.range.start - taken..edit.range.end - taken];
            self.record(&edit, replaced, refusal);
            if let Some(reason) = refusal {
                log::debug!(
                    "{}: the edit at line {} is refused, because {reason}",
                    edit.rule,
                    replaced.first().map_or(0, |line| line.mark.origin)
                );
                continue;
            }
            self.lines
                .extend(old.by_ref().take(edit.range.start - taken));
            // Skips the lines that the edit replaces.
            old.nth(edit.range.len() - 1);
            self.lines.extend(edit.with);
            taken = edit.range.end;
            is_changed = true;
        }
        self.lines.extend(old);
        is_changed
    }

    /// Offers `work` one part at a time, as if it were the whole output. The lengths add up to the number of lines.
    pub fn in_parts(&mut self, lengths: &[usize], mut work: impl FnMut(usize, &mut Self)) {
        let mut rest = std::mem::take(&mut self.lines).into_iter();
        let mut done = Vec::with_capacity(rest.len());
        for (index, &length) in lengths.iter().enumerate() {
            self.lines.extend(rest.by_ref().take(length));
            work(index, self);
            done.append(&mut self.lines);
        }
        done.extend(rest);
        self.lines = done;
    }

    /// Takes out the lines of live output that are only here as context.
    pub fn forget_backdrop(&mut self) {
        self.lines.retain(|line| !line.mark.is_backdrop);
    }

    fn record(&mut self, edit: &Edit, replaced: &[Line], refusal: Option<&'static str>) {
        let action = match (refusal, &edit.kind) {
            (Some(reason), _) => Action::Refused(reason),
            (None, Kind::Noise(_) | Kind::Trusted) => Action::Noise,
            (None, Kind::Factor) => Action::Factor,
            (None, Kind::Cut) => Action::Cut,
        };
        if action == Action::Noise && self.account.loss < Loss::Presumed {
            self.account.loss = self.account.loss.max(self.loss_of(edit, replaced));
        }
        self.account
            .record(action, &edit.rule, replaced, &edit.with);
    }

    fn loss_of(&self, edit: &Edit, replaced: &[Line]) -> Loss {
        if replaced.iter().all(Line::is_blank) {
            return Loss::Nothing;
        }
        let is_presumed = self.tool == Identity::Presumed && edit.kind != Kind::Trusted;
        if is_presumed && loses_words(replaced, &edit.with) {
            Loss::Presumed
        } else {
            Loss::Noise
        }
    }
}
