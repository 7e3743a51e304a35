//! The `sparse-numbers` engine: a read keeps every tenth line number, and each one that could not be counted to.

use super::{Context, Engine, Kind, Order, Rewrite, Traits};
use crate::{
    document::{Document, Role},
    text::gutter::Gutter,
};
use std::sync::Arc;

const EVERY: u32 = 10;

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
        // An agent that asks the shell for numbers edits by them, so only a reader tool loses any.
        let reads = document
            .of_role(Role::Tool)
            .filter(|(_, segment)| segment.source.numbers_lines && segment.source.path.is_some());
        let rewrites = reads.map(|(index, segment)| {
            let (mut text, mut next) = (String::with_capacity(segment.text().len()), None);
            for line in segment.text().split_inclusive('\n') {
                let gutter = Gutter::of_reader(line);
                match &gutter {
                    Some(own) if next == Some(own.number) && own.number % EVERY != 0 => {
                        text.extend(["\t", own.body]);
                    }
                    Some(own) => text.extend([&own.number.to_string(), "\t", own.body]),
                    None => text += line,
                }
                next = gutter.and_then(|own| own.number.checked_add(1));
            }
            Rewrite::new(index, text, "sparse-numbers")
        });
        rewrites.collect()
    }
}
