//! The `ccr` engine: a large block keeps its two ends, and the reader can retrieve the rest.

use super::{
    Context, Engine, Kind, Rewrite, Traits,
    retrieval::{self, Retrieval},
};
use crate::document::{Document, Segment};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Characters that stay at each end of a block, where its subject and its question usually are.
const KEPT_CHARACTERS: usize = 160;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    pub min_chars: usize,
    /// The reader can run `omnicompress show`.
    pub reader_has_shell: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            min_chars: 600,
            reader_has_shell: false,
        }
    }
}

pub const KIND: Kind = Kind {
    id: "ccr",
    summary: "Replaces large blocks with references that the reader can retrieve (lossy)",
    table: Some("ccr"),
    traits: Traits {
        touches_files: true,
        ..retrieval::TRAITS
    },
    build: |all| {
        Arc::new(Ccr {
            min_chars: all.ccr.min_chars,
            retrieval: Retrieval {
                has_shell: all.ccr.reader_has_shell,
            },
        })
    },
};

struct Ccr {
    min_chars: usize,
    retrieval: Retrieval,
}

impl Engine for Ccr {
    fn skip_reason(&self, document: &Document, context: &Context) -> Option<&'static str> {
        self.retrieval.means(document, context).err()
    }

    fn run(&self, document: &Document, context: &Context) -> Vec<Rewrite> {
        self.retrieval
            .replace(document, context, "ccr", |segment| self.shorten(segment))
    }
}

impl Ccr {
    fn shorten(&self, segment: &Segment) -> Option<String> {
        let text = segment.text();
        if text.chars().count() < self.min_chars || text.contains(retrieval::MARKER) {
            return None;
        }
        let (head, _) = text.char_indices().nth(KEPT_CHARACTERS)?;
        let (tail, _) = text.char_indices().nth_back(KEPT_CHARACTERS)?;
        if tail <= head {
            return None;
        }
        let reference = retrieval::reference(segment);
        Some(format!(
            "{}… [{reference}] …{}",
            &text[..head],
            &text[tail..]
        ))
    }
}
