//! What an engine proposes.

use crate::{
    document::{Document, Page, Segment, account::Account},
    text::line::{self, Line, Mark},
};

/// New text for a segment, which the guard may still refuse.
#[derive(Default)]
pub struct Rewrite {
    pub segment: usize,
    pub text: String,
    pub marks: Vec<Mark>,
    pub techniques: Vec<&'static str>,
    pub filters: Vec<String>,
    pub saves_original: bool,
    pub is_digest: bool,
    /// It only asks for the envelope's plain form, and has no text.
    pub unwraps: bool,
    pub pages: Vec<Page>,
    /// What the user should be told.
    pub notes: Vec<String>,
    /// What was done to each line, where the engine can tell.
    pub account: Account,
}

impl Rewrite {
    pub fn new(segment: usize, text: String, technique: &'static str) -> Self {
        Self {
            segment,
            text,
            techniques: vec![technique],
            ..Self::default()
        }
    }

    pub fn unchanged(index: usize, segment: &Segment) -> Self {
        Self {
            segment: index,
            text: segment.text().into(),
            ..Self::default()
        }
    }

    pub fn unwrapping(segment: usize) -> Self {
        Self {
            segment,
            unwraps: true,
            ..Self::default()
        }
    }

    /// Changes nothing, and tells the user something.
    pub fn note(document: &Document, note: &str) -> Self {
        Self {
            notes: vec![note.into()],
            ..Self::unchanged(0, &document.segments[0])
        }
    }

    /// A rewrite to `lines`, which ends in a line break only if `before` did.
    pub fn of_lines(segment: usize, lines: &[Line], before: &str) -> Self {
        let text = line::join_like(lines, before);
        Self {
            segment,
            text,
            marks: lines.iter().map(|line| line.mark).collect(),
            ..Self::default()
        }
    }
}
