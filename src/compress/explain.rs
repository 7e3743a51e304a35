//! The text of `--explain`.

use crate::document::{Document, Role, Segment};

pub fn of(document: &Document) -> String {
    if document.request.is_none() {
        let segment = &document.segments[0];
        return segment.account.explain(&line_numbers(segment));
    }
    let mut text = String::new();
    for segment in document
        .segments
        .iter()
        .filter(|segment| segment.role == Role::Tool || !segment.account.is_empty())
    {
        text += &format!(
            "{}:\n{}",
            super::preview::place(segment),
            segment.account.explain(&line_numbers(segment))
        );
    }
    text
}

fn line_numbers(segment: &Segment) -> Vec<u32> {
    match &segment.backdrop {
        Some(backdrop) => (1..)
            .zip(&backdrop.due)
            .filter(|(_, is_due)| **is_due)
            .map(|(number, _)| number)
            .collect(),
        None => (1..segment.first_line + segment.original.lines().count() as u32).collect(),
    }
}
