//! Reads a run of diagnostics, each in any of the layouts of the neighbouring modules.

use crate::{
    document::line::{Line, Rank, counted},
    engine::rtk::{
        filter::Intensity,
        shape::{
            excerpt::{self, Detail, Row},
            split_number,
        },
    },
    pattern::sets,
};
use rustc_hash::FxHashSet;

/// This few notes about a library are likely to name the very overload that was meant.
const LIBRARY_NOTES_SHOWN: usize = 4;

pub struct Diagnostic {
    /// The index of its first line.
    pub at: usize,
    pub path: String,
    /// `line` or `line:column`.
    pub position: String,
    pub message: String,
    pub rank: Rank,
    pub details: Vec<Detail>,
    /// Overloads and instantiations inside libraries.
    pub library_notes: Vec<Detail>,
}

impl Diagnostic {
    pub fn line(&self) -> &str {
        line_of(&self.position)
    }

    fn close(&mut self) {
        match self.library_notes.len() {
            ..=LIBRARY_NOTES_SHOWN => self.details.append(&mut self.library_notes),
            count => self.details.push(Detail::note(format!("[{}]", counted(count, "library notes")))),
        }
    }
}

pub struct Parser<'l, 'a> {
    pub lines: &'l [Line<'a>],
    pub intensity: Intensity,
    pub at: usize,
    pub found: Vec<Diagnostic>,
    /// Notes that point elsewhere, whose excerpts need showing only once.
    pub notes_shown: FxHashSet<&'l str>,
    /// The last note named an overload in a library, so the reasons that follow are about the library too.
    pub in_library_note: bool,
}

impl<'l, 'a> Parser<'l, 'a> {
    pub fn new(lines: &'l [Line<'a>], intensity: Intensity) -> Self {
        Self { lines, intensity, at: 0, found: Vec::new(), notes_shown: FxHashSet::default(), in_library_note: false }
    }

    /// The diagnostics at the start, and how many lines they take.
    pub fn run(mut self) -> (usize, Vec<Diagnostic>) {
        let layouts = [Self::arrow, Self::boxed, Self::one_line, Self::listed, Self::annotated];
        let mut length = 0;
        while layouts.iter().any(|layout| layout(&mut self).is_some()) {
            length = self.at;
            self.at = self.next_filled();
        }
        self.found.iter_mut().for_each(Diagnostic::close);
        (length, self.found)
    }

    pub fn text(&self, at: usize) -> Option<&'l str> {
        self.lines.get(at).map(|line| &*line.text)
    }

    pub fn next_filled(&self) -> usize {
        self.at + self.lines[self.at..].iter().take_while(|line| line.is_blank()).count()
    }

    /// Starts a diagnostic at the current line, and says whether its source lines are to be shown.
    pub fn open(&mut self, path: &str, position: String, message: &str) -> bool {
        let rank = if sets::ERROR_MESSAGE.is_match(message) { Rank::Failure } else { Rank::Warning };
        let (path, message) = (path.trim_start_matches("./").into(), message.trim().replace("  [", " ["));
        let (details, library_notes) = (Vec::new(), Vec::new());
        self.found.push(Diagnostic { at: self.at, path, position, message, rank, details, library_notes });
        self.in_library_note = false;
        self.shows_source()
    }

    pub fn shows_source(&self) -> bool {
        self.intensity == Intensity::Minimal || self.found.last().is_some_and(|open| open.rank == Rank::Failure)
    }

    pub fn current(&mut self) -> &mut Diagnostic {
        self.found.last_mut().expect("a diagnostic is open")
    }

    pub fn note(&mut self, text: impl Into<String>) {
        self.current().details.push(Detail::note(text));
    }

    /// Takes the excerpt at the current line, if there is one, and shows line `own_line` of it in any case.
    pub fn excerpt(&mut self, own_line: &str, source: bool) -> bool {
        let elided = |text: &'l str| {
            if text.starts_with("...") && text.trim_matches(['.', ' ', '|']).is_empty() { "|" } else { text }
        };
        let rows: Vec<Row> = self.lines[self.at..].iter().map_while(|line| Row::parse(elided(&line.text))).collect();
        let mut kept = excerpt::reduce(&rows, own_line, source);
        let open = self.current();
        let replaces = kept.iter().any(|row| row.number.is_some() && row.text.starts_with('+'));
        kept.retain(|row| match &row.number {
            // The old side of a suggested replacement is the source that is already shown.
            Some(number) => !row
                .text
                .strip_prefix('-')
                .is_some_and(|old| replaces && open.details.contains(&Detail::source(number, '|', old))),
            // Swift says the message again under the source.
            None => row.text.get(2..).is_none_or(|label| label != open.message),
        });
        open.details.extend(kept);
        self.at += rows.len();
        !rows.is_empty()
    }
}

pub fn line_of(position: &str) -> &str {
    position.split(':').next().unwrap_or_default()
}

/// Reads `path:12`, `path:12:5`, `path(12,5)` or `path:[12,5]`: the path, the position, and what follows.
pub fn location(text: &str) -> Option<(&str, String, &str)> {
    let rest = sets::LOCATION.strip(text)?;
    let located = &text[..text.len() - rest.len()];
    let start = located.trim_end_matches(|c: char| c.is_ascii_digit() || ":,()[]-".contains(c)).len();
    let start = start + located[start..].find([':', '('])?;
    let position = located[start..].trim_matches([':', '(', ')', '[', ']']).replace(',', ":");
    split_number(&position)?;
    Some((&located[..start], position, rest))
}
