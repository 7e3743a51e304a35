//! The `sparse-numbers` engine: a read keeps every tenth line number, and each one that could not be counted to.

use super::{Context, Engine, Kind, Order, Rewrite, Traits};
use crate::{
    document::{Document, Role},
    text::gutter::Gutter,
};
use std::sync::Arc;

/// Round numbers are easy to count on from.
const NUMBER_INTERVAL: u32 = 10;

pub const KIND: Kind = Kind {
    id: "sparse-numbers",
    summary: "Numbers only every tenth line of a read; the lines themselves stay exact (lossy)",
    table: None,
    traits: Traits {
        touches_files: true,
        // References are found by the numbers, and stay true without them since no line moves.
        order: Order::Last,
        ..Traits::TOOL_RESULTS
    },
    build: |_| Arc::new(SparseNumbers),
};

struct SparseNumbers;

impl Engine for SparseNumbers {
    fn run(&self, document: &Document, _: &Context) -> Vec<Rewrite> {
        let mut rewrites = Vec::new();
        for (index, segment) in document.of_role(Role::Tool) {
            // An agent that asks the shell for numbers edits by them, so only a reader tool loses any.
            if segment.source.numbers_lines && segment.source.path.is_some() {
                let text = thin_numbers(segment.text());
                rewrites.push(Rewrite::new(index, text, "sparse-numbers"));
            }
        }
        rewrites
    }
}

fn thin_numbers(read: &str) -> String {
    let mut text = String::with_capacity(read.len());
    let mut expected = None;
    for line in read.split_inclusive('\n') {
        let Some(Gutter { number, body, .. }) = Gutter::of_reader(line) else {
            text += line;
            expected = None;
            continue;
        };
        if expected != Some(number) || number.is_multiple_of(NUMBER_INTERVAL) {
            text += &number.to_string();
        }
        text.extend(["\t", body]);
        expected = number.checked_add(1);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_number_stays_with_each_tenth_and_each_after_a_gap() {
        assert_eq!(
            thin_numbers("8\ta\n9\tb\n10\tc\n11\td\n13\te\n"),
            "8\ta\n\tb\n10\tc\n\td\n13\te\n"
        );
    }
}
