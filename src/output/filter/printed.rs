//! A test can print anything, so a line that matches a runner's rule is not always the runner's.

use super::fate::{Fate, Reading, Ruling};
use crate::{
    output::edit::Gist,
    pattern::sets,
    text::line::{Hold, Line},
};

impl Reading<'_> {
    pub(super) fn keep_what_tests_may_have_printed(&mut self, lines: &[Line]) {
        self.keep_what_totals_contradict(lines);
        if self.filter.spec.runs_tests {
            self.keep_noise_amid_output(lines);
            self.keep_noise_that_continues_output(lines);
            self.keep_owners_of_output(lines);
        }
    }

    /// If more lines look like passing tests than the totals count, a test printed some. Nothing tells which.
    fn keep_what_totals_contradict(&mut self, lines: &[Line]) {
        if self.totals.is_empty() {
            return;
        }
        for (index, rule) in self.filter.spec.rules.iter().enumerate() {
            let Some(words) = &rule.tally else { continue };
            let counted = self.counted_by_totals(words, lines);
            let is_own = |ruling: &Ruling| ruling.fate == Fate::Progress && ruling.rule == index;
            let totalled = &mut self.rulings[..self.last_totals];
            if totalled.iter().filter(|ruling| is_own(ruling)).count() <= counted {
                continue;
            }
            for ruling in totalled.iter_mut().filter(|ruling| is_own(ruling)) {
                ruling.fate = Fate::Stays;
            }
        }
    }

    /// The sum of the numbers that the totals give for `words`. Totals may go on over the lines that a rule joins.
    fn counted_by_totals(&self, words: &str, lines: &[Line]) -> usize {
        let goes_on =
            |at: &usize| matches!(self.rulings[*at].fate, Fate::Joined { .. } | Fate::Goes(_));
        let mut count = 0usize;
        for &start in &self.totals {
            let more = (start + 1..lines.len()).take_while(goes_on).count();
            for line in &lines[start..=start + more] {
                for word in words.split(' ') {
                    count = count.saturating_add(number_beside(word, &line.text).unwrap_or(0));
                }
            }
        }
        count
    }

    /// A line between two that a test printed was printed too, whatever it looks like.
    fn keep_noise_amid_output(&mut self, lines: &[Line]) {
        for at in 1..lines.len().saturating_sub(1) {
            let is_output = |at: usize| self.rulings[at].is_unknown() && !lines[at].is_blank();
            if self.rulings[at].goes() && is_output(at - 1) && is_output(at + 1) {
                self.rulings[at].fate = Fate::Stays;
            }
        }
    }

    /// A rule that applies anywhere cannot tell the runner's line from the next one that a test prints.
    fn keep_noise_that_continues_output(&mut self, lines: &[Line]) {
        let start = self.start_of_report();
        let mut follows_output = false;
        for (ruling, line) in self.rulings.iter_mut().zip(lines).skip(start) {
            if follows_output
                && ruling.fate == Fate::Goes(Gist::Words)
                && self.filter.spec.rules[ruling.rule].applies_anywhere()
            {
                ruling.fate = Fate::Stays;
                continue;
            }
            let is_output = ruling.is_unknown() || ruling.mark.hold == Hold::Evidence;
            follows_output = is_output && !line.is_blank();
        }
    }

    /// What stands before the first line that a rule knows is not a test's.
    fn start_of_report(&self) -> usize {
        self.rulings
            .iter()
            .position(|ruling| !ruling.is_unknown())
            .unwrap_or(0)
    }

    /// What a passing test printed would seem to be another's without that test's line. Runners differ in whether the
    /// line comes before or after, so both neighbours stay.
    fn keep_owners_of_output(&mut self, lines: &[Line]) {
        let is_standing = |at: &usize| !self.rulings[*at].goes() && !lines[*at].is_blank();
        let standing: Vec<usize> = (0..lines.len()).filter(is_standing).collect();
        let first = self.start_of_report();
        for pair in standing.windows(2) {
            for (test, output) in [(pair[0], pair[1]), (pair[1], pair[0])] {
                let is_test = self.rulings[test].fate == Fate::Progress;
                if is_test
                    && output > first
                    && self.rulings[output].is_unknown()
                    && !sets::SKIPPED_TEST.is_match(&lines[output].text)
                {
                    self.rulings[test].fate = Fate::Stays;
                }
            }
        }
    }
}

/// The number in `3 passed`, or in `pass 3` where that ends the line.
fn number_beside(word: &str, text: &str) -> Option<usize> {
    let (before, after) = text.split_once(word)?;
    if let Ok(number) = after.trim().parse() {
        return Some(number);
    }
    before.split_whitespace().next_back()?.parse().ok()
}
