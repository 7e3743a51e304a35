//! The text of `--explain`.

use crate::document::{Document, Role, Segment};

pub fn of(document: &Document) -> String {
    if document.request.is_none() {
        let segment = &document.segments[0];
        return segment.work.account.explain(&line_numbers(segment));
    }
    let mut text = String::new();
    for segment in document
        .segments
        .iter()
        .filter(|segment| segment.role == Role::Tool || !segment.work.account.is_empty())
    {
        text += &format!(
            "{}:\n{}",
            super::preview::place(segment),
            segment.work.account.explain(&line_numbers(segment))
        );
    }
    text
}

fn line_numbers(segment: &Segment) -> Vec<u32> {
    match &segment.place.backdrop {
        Some(backdrop) => (1..)
            .zip(&backdrop.due)
            .filter(|(_, is_due)| **is_due)
            .map(|(number, _)| number)
            .collect(),
        None => (1..segment.place.first_line + segment.original.lines().count() as u32).collect(),
    }
}
