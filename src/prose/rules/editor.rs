//! Edits prose from left to right, and repairs the spaces, commas and capitals around each deletion.

use super::spec::Position;
use crate::{
    prose::protected::{Prose, blocks, words},
    tokens,
};
use std::ops::Range;

const COMMAS: [char; 3] = [',', '，', '、'];
const STOPS: [char; 6] = ['.', '!', '?', '。', '！', '？'];
const CLOSERS: [char; 6] = [';', ':', ')', '；', '：', '）'];
/// How many characters on each side of an edit are counted to see what it saves.
const MARGIN: usize = 16;

pub struct Editor<'p> {
    prose: &'p Prose<'p>,
    out: String,
    /// The source is dealt with up to here.
    pub done: usize,
    owes_capital: bool,
}

/// Keep `kept` bytes of the output, add `text`, and go on from `resume` in the source.
struct Edit {
    kept: usize,
    text: String,
    resume: usize,
}

impl<'p> Editor<'p> {
    pub fn new(prose: &'p Prose) -> Self {
        Self {
            prose,
            out: String::with_capacity(prose.text.len()),
            done: 0,
            owes_capital: false,
        }
    }

    pub fn finish(mut self) -> String {
        self.copy_to(self.prose.text.len());
        self.out
    }

    pub fn is_at(&mut self, position: Position, range: Range<usize>) -> bool {
        self.copy_to(range.start);
        (matches!(position, Position::Any | Position::End) || self.starts_sentence())
            && (matches!(position, Position::Any | Position::Start)
                || ends_sentence(&self.prose.text[range.end..]))
    }

    /// Replaces or deletes `range`, unless it is protected, is part of a name, or saves nothing.
    pub fn replace(&mut self, range: Range<usize>, replacement: &str) -> bool {
        self.copy_to(range.start);
        let (old, opens) = (&self.prose.text[range.clone()], self.starts_sentence());
        let has_capital = old.starts_with(char::is_uppercase);
        let is_name = has_capital && !opens && self.prose.is_common(range.clone()) && old != "I";
        let edit = match replacement {
            "" => self.deletion(range.end, opens),
            _ if has_capital && (opens || !old.starts_with("I ")) || self.owes_capital => Edit {
                kept: self.out.len(),
                text: capitalised(replacement),
                resume: range.end,
            },
            _ => Edit {
                kept: self.out.len(),
                text: replacement.into(),
                resume: range.end,
            },
        };
        let taken_back = range.start.saturating_sub(self.out.len() - edit.kept);
        if is_name || self.prose.is_protected(taken_back..edit.resume) || !self.saves(&edit) {
            return false;
        }
        // What follows an article may be a name whose case matters, as in "The npm cache".
        let may_be_article =
            old.chars().count() <= 3 && self.prose.is_common(range.clone()) && old != "I";
        let passes_capital = (has_capital || self.owes_capital) && !may_be_article;
        let ends = self.prose.text[range.end..edit.resume].contains(STOPS);
        self.owes_capital = replacement.is_empty() && opens && passes_capital && !ends;
        self.apply(edit);
        true
    }

    /// Deletes a word and a space, whatever that saves, and passes on no capital.
    pub fn delete(&mut self, range: Range<usize>) {
        self.copy_to(range.start);
        let edit = self.deletion(range.end, self.starts_sentence());
        if !self.prose.is_protected(range.start..edit.resume) {
            self.apply(edit);
        }
    }

    /// Swaps characters for others, with no repair.
    pub fn swap(&mut self, range: Range<usize>, text: &str) -> bool {
        self.copy_to(range.start);
        let edit = Edit {
            kept: self.out.len(),
            text: text.into(),
            resume: range.end,
        };
        let is_made = !self.prose.is_protected(range) && self.saves(&edit);
        if is_made {
            self.apply(edit);
        }
        is_made
    }

    fn apply(&mut self, edit: Edit) {
        self.out.truncate(edit.kept);
        self.out += &edit.text;
        self.done = edit.resume;
    }

    fn copy_to(&mut self, end: usize) {
        if end <= self.done {
            return;
        }
        let piece = &self.prose.text[self.done..end];
        let word = piece.find(|c| !words::is_letter(c)).unwrap_or(piece.len());
        // A protected word stays as it is spelt.
        match std::mem::take(&mut self.owes_capital)
            && !self.prose.is_protected(self.done..self.done + word)
        {
            true => self.out += &capitalised(piece),
            false => self.out += piece,
        }
        self.done = end;
    }

    fn starts_sentence(&self) -> bool {
        let before = self
            .out
            .trim_end_matches(|c| is_space(c) || "*¿¡\u{feff}".contains(c));
        let word = tail(before)
            .rsplit(char::is_whitespace)
            .next()
            .unwrap_or_default();
        if let Some(above) = before.strip_suffix('\n') {
            let is_wrapped = above
                .trim_end_matches(['\r', ' '])
                .ends_with(|c| words::is_letter(c) || c == ',');
            let is_item = self.out[before.len()..].contains('*');
            return !is_wrapped
                || is_item
                || !self.prose.text[self.done..].starts_with(char::is_lowercase);
        }
        let above = before[..before.len() - word.len()].trim_end_matches(is_space);
        let is_marker = (above.is_empty() || above.ends_with('\n'))
            && blocks::list_item(&format!("{word} x")).is_some();
        let is_abbreviation = word
            .strip_suffix('.')
            .is_some_and(|rest| rest.len() == 3 && rest.contains('.'));
        before.is_empty()
            || is_marker
            || (before.ends_with(STOPS) && !is_abbreviation)
            || before.ends_with([':', '：'])
    }

    fn deletion(&self, end: usize, opens: bool) -> Edit {
        let (text, out) = (self.prose.text, self.out.as_str());
        let (left, right) = (
            out.trim_end_matches(is_space),
            text[end..].trim_start_matches(is_space),
        );
        let edit = |kept: &str, rest: &str| Edit {
            kept: kept.len(),
            text: String::new(),
            resume: text.len() - rest.len(),
        };
        let after_comma = right.strip_prefix(COMMAS);
        let ends_line = |rest: &str| rest.is_empty() || rest.starts_with(['\r', '\n']);
        match (
            opens,
            ends_sentence(right),
            after_comma,
            left.strip_suffix(COMMAS),
        ) {
            (true, true, ..) => {
                let rest = right.trim_start_matches(STOPS).trim_start_matches(is_space);
                let out = out.trim_end_matches(['¿', '¡']);
                let left = out.trim_end_matches(is_space);
                match (ends_line(rest), left.is_empty() || left.ends_with('\n')) {
                    (true, true) => edit(left, rest.trim_start_matches(['\r', '\n'])),
                    (true, false) => edit(left, rest),
                    (false, _) => edit(out, rest),
                }
            }
            (true, _, rest, _) => edit(out, rest.unwrap_or(right).trim_start_matches(is_space)),
            (_, true, _, before_comma) => edit(before_comma.unwrap_or(left), &text[end..]),
            (_, _, Some(rest), Some(before_comma)) => edit(before_comma, rest),
            _ if after_comma.is_some() || right.starts_with(CLOSERS) || ends_line(right) => {
                edit(left, &text[end..])
            }
            _ if left.len() < out.len() || out.ends_with(['(', '*', '\n', '—']) => {
                edit(out, right)
            }
            _ => edit(out, &text[end..]),
        }
    }

    fn saves(&self, edit: &Edit) -> bool {
        let (before, rest) = (
            tail(&self.out[..edit.kept]),
            &self.prose.text[edit.resume..],
        );
        let before = before
            .trim_end()
            .rfind(' ')
            .map_or(before, |space| &before[space..]);
        let mut ends = rest.char_indices().enumerate().skip(2);
        let after = ends
            .find(|&(nth, (_, c))| c == ' ' || nth == MARGIN)
            .map_or(rest, |(_, (at, _))| &rest[..at]);
        let old = [
            before,
            &self.out[edit.kept..],
            &self.prose.text[self.done..edit.resume],
            after,
        ]
        .concat();
        tokens::count(&[before, &edit.text, after].concat()) < tokens::count(&old)
    }
}

pub fn is_space(character: char) -> bool {
    character.is_whitespace() && !matches!(character, '\r' | '\n')
}

fn tail(text: &str) -> &str {
    &text[text.char_indices().nth_back(MARGIN).map_or(0, |(at, _)| at)..]
}

fn ends_sentence(rest: &str) -> bool {
    let rest = rest.trim_start_matches(is_space);
    match rest.trim_start_matches('\r').strip_prefix('\n') {
        Some(below) => !below
            .trim_start_matches(is_space)
            .starts_with(char::is_lowercase),
        None => {
            rest.is_empty()
                || (rest.starts_with(STOPS)
                    && !rest.trim_start_matches('.').starts_with(words::is_letter))
        }
    }
}

fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .collect::<String>()
        + characters.as_str()
}
