//! The checks that every edit must pass. One that fails is not applied, so a misfire costs tokens and not facts.

use super::{
    edit::{Edit, Gist, Kind},
    words::words,
};
use crate::{
    pattern::sets,
    text::line::{Hold, Line, Part, Rank, reports_trouble},
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{LazyCell, OnceCell};

/// A cut needs a saved original that the reader can fetch.
#[derive(Clone, Copy, PartialEq)]
pub enum Cuts {
    Allowed,
    Forbidden,
}

/// The error says why an edit may not be applied.
type Check = Result<(), &'static str>;

pub struct Checker<'s, 'a, 'r> {
    lines: &'s [Line<'a>],
    edits: &'s [Edit<'a, 'r>],
    cuts: Cuts,
    /// Most batches remove no line that reports trouble, so these are found only on demand.
    witnesses: OnceCell<Witnesses<'s>>,
    has_witness: OnceCell<bool>,
}

impl<'s, 'a, 'r> Checker<'s, 'a, 'r> {
    pub fn new(lines: &'s [Line<'a>], edits: &'s [Edit<'a, 'r>], cuts: Cuts) -> Self {
        Self {
            lines,
            edits,
            cuts,
            witnesses: OnceCell::new(),
            has_witness: OnceCell::new(),
        }
    }

    /// For each edit, why it may not be applied.
    pub fn refusals(&self) -> Vec<Option<&'static str>> {
        if !self.are_in_order() {
            return vec![Some("the edits overlap"); self.edits.len()];
        }
        // One marker may count the lines of several cuts, so the cuts of a batch stand or fall together.
        let cuts = self.check_cuts();
        let check = |edit: &Edit| {
            let old = &self.lines[edit.range.clone()];
            if old.iter().any(is_file) {
                return Err("it is part of a file");
            }
            match &edit.kind {
                Kind::Noise(gist) => self.check_noise(old, &edit.with, gist),
                Kind::Factor => check_factor(old, &edit.with),
                Kind::Cut => cuts,
                Kind::Trusted => Ok(()),
            }
        };
        self.edits.iter().map(|edit| check(edit).err()).collect()
    }

    fn are_in_order(&self) -> bool {
        let mut end = 0;
        for edit in self.edits {
            if edit.range.start < end || edit.range.is_empty() {
                return false;
            }
            end = edit.range.end;
        }
        true
    }

    fn check_noise(&self, old: &[Line], new: &[Line], gist: &Gist) -> Check {
        if !all_survive(old, new, is_protected, |text| text) {
            return Err("it is evidence or an answer");
        }
        if loses_only_a_harmless_prefix(old, new) {
            return Ok(());
        }
        let staying: LazyCell<FxHashSet<&str>, _> =
            LazyCell::new(|| new.iter().map(|line| &*line.text).collect());
        for line in old.iter().filter(|line| is_trouble(line)) {
            let is_reworded = old.len() == 1 && new.iter().any(is_witness);
            let is_still_said = is_reworded
                || is_joined_into(line, new)
                || staying.contains(&*line.text)
                || self.is_said_elsewhere(line, gist);
            if !is_still_said {
                return Err("it reports trouble that no other line does");
            }
        }
        Ok(())
    }

    fn is_said_elsewhere(&self, line: &Line, gist: &Gist) -> bool {
        let witnesses = || self.witnesses.get_or_init(|| Witnesses::of(self.staying()));
        match gist {
            Gist::Words => witnesses().one_says(&line.text),
            Gist::Name(name) => witnesses().one_says(name),
            Gist::Trouble => *self
                .has_witness
                .get_or_init(|| self.staying().any(is_witness)),
        }
    }

    /// The lines that stay whatever becomes of the edits.
    fn staying(&self) -> impl Iterator<Item = &'s Line<'a>> {
        let mut parts: Vec<&[Line]> = Vec::new();
        let mut start = 0;
        for edit in self.edits {
            parts.extend([&self.lines[start..edit.range.start], &edit.with]);
            start = edit.range.end;
        }
        parts.push(&self.lines[start..]);
        parts.into_iter().flatten()
    }

    fn check_cuts(&self) -> Check {
        let mut gone = 0;
        let mut counted = 0;
        for edit in self.edits.iter().filter(|edit| edit.kind == Kind::Cut) {
            let old = &self.lines[edit.range.clone()];
            if old.iter().any(is_file) {
                return Err("a part of the cut is a file");
            }
            let marked: usize = edit.with.iter().map(|line| line.mark.cut as usize).sum();
            if !edit.with.is_empty() && marked == 0 {
                return Err("the cut is not marked");
            }
            counted += marked;
            // A marker may be added to a line that stays.
            let first_stays = edit
                .with
                .first()
                .is_some_and(|new| new.text.starts_with(&*old[0].text));
            gone += if first_stays {
                old.len() - 1
            } else {
                old.len()
            };
        }
        if self.cuts == Cuts::Forbidden {
            return Err("the original cannot be fetched back");
        }
        if counted < gone {
            return Err("the markers count too few lines");
        }
        Ok(())
    }
}

fn check_factor(old: &[Line], new: &[Line]) -> Check {
    if !all_survive(old, new, is_evidence, str::trim_start) {
        return Err("it is evidence");
    }
    if loses_words(old, new) {
        return Err("it loses a word or a number");
    }
    Ok(())
}

/// Most rewording takes off a prefix, which is quicker to judge than the whole line.
fn loses_only_a_harmless_prefix(old: &[Line], new: &[Line]) -> bool {
    let ([old], [new]) = (old, new) else {
        return false;
    };
    let Some(prefix) = old.text.strip_suffix(&*new.text) else {
        return false;
    };
    !new.is_blank() && !sets::TROUBLE.is_match(prefix)
}

/// Whether `new` is one line with all the words of `line`.
fn is_joined_into(line: &Line, new: &[Line]) -> bool {
    let [joined] = new else {
        return false;
    };
    words(&line.text).all(|word| joined.text.contains(word))
}

pub fn loses_words(old: &[Line], new: &[Line]) -> bool {
    let said: FxHashSet<&str> = new.iter().flat_map(|line| words(&line.text)).collect();
    old.iter()
        .flat_map(|line| words(&line.text))
        .any(|word| !said.contains(word))
}

/// Whether every line of `old` that `must_stay` is in `new`, as far as `essence` can tell.
fn all_survive(
    old: &[Line],
    new: &[Line],
    must_stay: fn(&Line) -> bool,
    essence: fn(&str) -> &str,
) -> bool {
    if !old.iter().any(must_stay) {
        return true;
    }
    let staying: FxHashSet<&str> = new.iter().map(|line| essence(&line.text)).collect();
    old.iter()
        .filter(|line| must_stay(line))
        .all(|line| staying.contains(essence(&line.text)))
}

fn is_file(line: &Line) -> bool {
    line.mark.hold == Hold::Exact
}

fn is_evidence(line: &Line) -> bool {
    line.mark.hold == Hold::Evidence || line.mark.part == Part::Change
}

fn is_protected(line: &Line) -> bool {
    matches!(
        line.mark.hold,
        Hold::Answer | Hold::Evidence | Hold::Settled
    ) || line.mark.part == Part::Change
}

/// In the context of a diff or in a commit's message, "error" is only a word.
fn is_trouble(line: &Line) -> bool {
    line.mark.part != Part::Context && reports_trouble(&line.text)
}

/// A witness tells the reader of trouble, so that another line about the same trouble may go.
fn is_witness(line: &Line) -> bool {
    matches!(line.mark.part, Part::Title | Part::Listed)
        || line.mark.rank == Rank::Summary
        || is_trouble(line)
}

/// The lines that report trouble and stay.
#[derive(Default)]
struct Witnesses<'s> {
    count: usize,
    /// For each word, the witnesses that have it, in order.
    having: FxHashMap<&'s str, Vec<usize>>,
}

impl<'s> Witnesses<'s> {
    fn of<'a: 's>(staying: impl Iterator<Item = &'s Line<'a>>) -> Self {
        let mut witnesses = Self::default();
        for line in staying.filter(|line| is_witness(line)) {
            for word in words(&line.text) {
                witnesses
                    .having
                    .entry(word)
                    .or_default()
                    .push(witnesses.count);
            }
            witnesses.count += 1;
        }
        witnesses
    }

    /// Whether a single witness has every word of `text`.
    fn one_says(&self, text: &str) -> bool {
        let having = |word: &str| self.having.get(word).map_or(&[][..], Vec::as_slice);
        let Some(rarest) = words(text)
            .map(having)
            .min_by_key(|witnesses| witnesses.len())
        else {
            return self.count > 0;
        };
        rarest
            .iter()
            .any(|witness| words(text).all(|word| having(word).binary_search(witness).is_ok()))
    }
}
