//! Edits prose from left to right, and repairs the spaces, commas and capitals around each deletion.

use super::spec::Position;
use crate::{
    prose::protected::{Prose, line_kind, words},
    tokens,
};
use std::ops::Range;

const COMMAS: [char; 3] = [',', '，', '、'];
const STOPS: [char; 6] = ['.', '!', '?', '。', '！', '？'];
const CLOSERS: [char; 6] = [';', ':', ')', '；', '：', '）'];
/// How many characters on each side of an edit are counted to see what it saves.
const MARGIN: usize = 16;
/// A space this close after an edit belongs to the edit, so the count runs on to the next one.
const LEAST_MARGIN: usize = 2;
/// In characters: "the", "die", "una".
const LONGEST_ARTICLE: usize = 3;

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
        let rest = &self.prose.text[range.end..];
        match position {
            Position::Any => true,
            Position::Start => self.starts_sentence(),
            Position::End => ends_sentence(rest),
            Position::Whole => self.starts_sentence() && ends_sentence(rest),
        }
    }

    /// Replaces or deletes `range`, unless it is protected, is part of a name, or saves nothing.
    pub fn replace(&mut self, range: Range<usize>, replacement: &str) -> bool {
        self.copy_to(range.start);
        let old = &self.prose.text[range.clone()];
        let opens = self.starts_sentence();
        let has_capital = old.starts_with(char::is_uppercase);
        let is_common = self.prose.is_common(range.clone()) && old != "I";
        let is_in_name = has_capital && !opens && is_common;
        if is_in_name {
            return false;
        }
        let edit = if replacement.is_empty() {
            self.deletion(range.end)
        } else if self.owes_capital || (has_capital && (opens || !old.starts_with("I "))) {
            self.substitution(capitalised(replacement), range.end)
        } else {
            self.substitution(replacement.into(), range.end)
        };
        let taken_back = range.start.saturating_sub(self.out.len() - edit.kept);
        if self.prose.is_protected(taken_back..edit.resume) || !self.saves(&edit) {
            return false;
        }
        // What follows an article may be a name whose case matters, as in "The npm cache".
        let may_be_article = is_common && old.chars().count() <= LONGEST_ARTICLE;
        let passes_capital = (has_capital || self.owes_capital) && !may_be_article;
        let ends = self.prose.text[range.end..edit.resume].contains(STOPS);
        self.owes_capital = replacement.is_empty() && opens && passes_capital && !ends;
        self.apply(edit);
        true
    }

    /// Deletes a word and a space, whatever that saves, and passes on no capital.
    pub fn delete(&mut self, range: Range<usize>) {
        self.copy_to(range.start);
        let edit = self.deletion(range.end);
        if !self.prose.is_protected(range.start..edit.resume) {
            self.apply(edit);
        }
    }

    /// Swaps characters for others, with no repair.
    pub fn swap(&mut self, range: Range<usize>, text: &str) -> bool {
        self.copy_to(range.start);
        let edit = self.substitution(text.into(), range.end);
        if self.prose.is_protected(range) || !self.saves(&edit) {
            return false;
        }
        self.apply(edit);
        true
    }

    fn substitution(&self, text: String, resume: usize) -> Edit {
        Edit {
            kept: self.out.len(),
            text,
            resume,
        }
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
        if self.owes_capital && !self.prose.is_protected(self.done..self.done + word) {
            self.out += &capitalised(piece);
        } else {
            self.out += piece;
        }
        self.owes_capital = false;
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
        let is_marker =
            (above.is_empty() || above.ends_with('\n')) && line_kind::is_list_marker(word);
        let is_abbreviation = word
            .strip_suffix('.')
            .is_some_and(|rest| rest.len() == "e.g".len() && rest.contains('.'));
        before.is_empty()
            || is_marker
            || (before.ends_with(STOPS) && !is_abbreviation)
            || before.ends_with([':', '：'])
    }

    /// Deletes the source up to `end`, with the spaces and punctuation that would be left over.
    fn deletion(&self, end: usize) -> Edit {
        let text = self.prose.text;
        let (kept, rest) = if self.starts_sentence() {
            join_at_sentence_start(&self.out, &text[end..])
        } else {
            join_inside_sentence(&self.out, &text[end..])
        };
        Edit {
            kept: kept.len(),
            text: String::new(),
            resume: text.len() - rest.len(),
        }
    }

    fn saves(&self, edit: &Edit) -> bool {
        let before = margin_before(&self.out[..edit.kept]);
        let after = margin_after(&self.prose.text[edit.resume..]);
        let taken_back = &self.out[edit.kept..];
        let removed = &self.prose.text[self.done..edit.resume];
        let old = [before, taken_back, removed, after].concat();
        let new = [before, &edit.text, after].concat();
        tokens::count(&new) < tokens::count(&old)
    }
}

/// What stays of the text on each side of a sentence's deleted first words.
fn join_at_sentence_start<'t>(before: &'t str, after: &'t str) -> (&'t str, &'t str) {
    let right = after.trim_start_matches(is_space);
    if !ends_sentence(right) {
        let rest = right.strip_prefix(COMMAS).unwrap_or(right);
        return (before, rest.trim_start_matches(is_space));
    }
    // The whole sentence goes, and so does its line if that held nothing else.
    let rest = right.trim_start_matches(STOPS).trim_start_matches(is_space);
    let before = before.trim_end_matches(['¿', '¡']);
    let left = before.trim_end_matches(is_space);
    if !ends_line(rest) {
        (before, rest)
    } else if left.is_empty() || left.ends_with('\n') {
        (left, rest.trim_start_matches(['\r', '\n']))
    } else {
        (left, rest)
    }
}

/// What stays of the text on each side of any other deleted words.
fn join_inside_sentence<'t>(before: &'t str, after: &'t str) -> (&'t str, &'t str) {
    let left = before.trim_end_matches(is_space);
    let right = after.trim_start_matches(is_space);
    if ends_sentence(right) {
        return (left.strip_suffix(COMMAS).unwrap_or(left), after);
    }
    if let Some(left) = left.strip_suffix(COMMAS)
        && let Some(right) = right.strip_prefix(COMMAS)
    {
        return (left, right);
    }
    if right.starts_with(COMMAS) || right.starts_with(CLOSERS) || ends_line(right) {
        return (left, after);
    }
    if left.len() < before.len() || before.ends_with(['(', '*', '\n', '—']) {
        return (before, right);
    }
    (before, after)
}

fn ends_line(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with(['\r', '\n'])
}

/// The last word of `text`, with the space before it.
fn margin_before(text: &str) -> &str {
    let tail = tail(text);
    &tail[tail.trim_end().rfind(' ').unwrap_or(0)..]
}

/// The first word of `text`.
fn margin_after(text: &str) -> &str {
    for (nth, (at, character)) in text.char_indices().enumerate().skip(LEAST_MARGIN) {
        if character == ' ' || nth == MARGIN {
            return &text[..at];
        }
    }
    text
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
    match characters.next() {
        Some(first) => format!("{}{}", first.to_uppercase(), characters.as_str()),
        None => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_margin_is_one_word_of_limited_length() {
        assert_eq!(margin_after(", then more"), ", then");
        assert_eq!(margin_after("so then"), "so");
        assert_eq!(margin_after(&"a".repeat(MARGIN + 1)).len(), MARGIN);
        assert_eq!(margin_before("one two "), " two ");
    }

    #[test]
    fn an_article_passes_on_no_capital() {
        let without = |first: &str| {
            let text = format!("{first} work is one of the things that we have to do.");
            let prose = Prose::read(&text);
            let mut editor = Editor::new(&prose);
            assert!(editor.replace(0..first.len(), ""));
            editor.finish()
        };
        assert!(without("The").starts_with("work"));
        assert!(without("This").starts_with("Work"));
    }
}
