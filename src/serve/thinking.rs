//! Thinking that the provider left out of a request, which a client seldom shows.

use super::conversations::{Conversations, Opening};
use serde_json::Value;
use std::io::{self, Write};

#[derive(Clone, Copy, Default)]
pub struct Dropped {
    blocks: usize,
    /// The text before a block is not what it was signed over, which may be our doing.
    has_other_prefix: bool,
}

/// The conversations whose loss the user has heard of, for each cause.
#[derive(Default)]
pub struct Told {
    other_prefix: Conversations,
    other_owner: Conversations,
}

impl Dropped {
    /// Takes in one entry of `input_transformations`.
    pub fn note(&mut self, change: &Value) {
        if change["type"] == "thinking_dropped" {
            self.blocks += 1;
            self.has_other_prefix |= change["reason"] == "prefix_binding_mismatch";
        }
    }

    /// Says so once for a conversation and a cause, since each later request loses the same blocks.
    pub fn tell(self, told: &Told, opening: &Opening) {
        let told = if self.has_other_prefix {
            &told.other_prefix
        } else {
            &told.other_owner
        };
        if self.blocks == 0 || told.holds(opening) {
            return;
        }
        told.add(opening);
        let cause = if self.has_other_prefix {
            "the text before it has changed. That happens when a conversation began without the proxy, or under \
             other settings or another release"
        } else {
            "it belongs to another model, organization or user. Compression is not the cause"
        };
        let blocks = match self.blocks {
            1 => "1 block".into(),
            count => format!("{count} blocks"),
        };
        _ = writeln!(
            io::stderr(),
            "omnicompress: the provider dropped earlier thinking ({blocks}), because {cause}"
        );
    }
}
