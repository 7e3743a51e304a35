//! The text of `--explain`.

use crate::document::{Document, Role, Segment};

pub fn of(document: &Document) -> String {
    if document.request.is_none() {
        return of_segment(&document.segments[0]);
    }
    let mut text = String::new();
    for segment in &document.segments {
        if segment.role == Role::Tool || !segment.work.account.is_empty() {
            text += &format!(
                "{}:\n{}",
                super::preview::place(segment),
                of_segment(segment)
            );
        }
    }
    text
}

fn of_segment(segment: &Segment) -> String {
    segment.work.account.explain(&line_numbers(segment))
}

/// The last window of a stream answers for the earlier ones too, and a part of live output only for its own lines.
fn line_numbers(segment: &Segment) -> Vec<u32> {
    let Some(backdrop) = &segment.place.backdrop else {
        let end = segment.place.first_line + segment.original.lines().count() as u32;
        return (1..end).collect();
    };
    let mut numbers = Vec::new();
    for (number, &is_due) in (1..).zip(&backdrop.due) {
        if is_due {
            numbers.push(number);
        }
    }
    numbers
}
