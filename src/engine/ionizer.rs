//! The `ionizer` engine: a very large JSON array becomes a sample, and the reader can retrieve the rest.

use super::{
    Context, Engine, Kind, Rewrite,
    retrieval::{self, Retrieval},
    sample::{self, CutNote, Sample},
};
use crate::{
    document::{Document, Segment},
    text::json,
};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    /// Arrays with more rows than this are sampled.
    pub threshold: usize,
    pub target_rows: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            threshold: 200,
            target_rows: 50,
        }
    }
}

pub const KIND: Kind = Kind {
    id: "ionizer",
    summary: "Samples very large JSON arrays, and stores the rest for the reader to retrieve (lossy)",
    table: Some("ionizer"),
    traits: retrieval::TRAITS,
    build: |all| {
        Arc::new(Ionizer {
            settings: all.ionizer.clone(),
            retrieval: Retrieval {
                has_shell: all.ccr.reader_has_shell,
            },
        })
    },
};

struct Ionizer {
    settings: Settings,
    retrieval: Retrieval,
}

impl Engine for Ionizer {
    fn skip_reason(&self, document: &Document, context: &Context) -> Option<&'static str> {
        self.retrieval.means(document, context).err()
    }

    fn run(&self, document: &Document, context: &Context) -> Vec<Rewrite> {
        self.retrieval
            .replace(document, context, "ionizer", |segment| {
                self.shorten(segment)
            })
    }
}

impl Ionizer {
    fn shorten(&self, segment: &Segment) -> Option<String> {
        let root = json::parse(segment.original.trim_start_matches('\u{feff}')).ok()?;
        let Sample { text, kept, had } = sample::write(
            &root,
            self.settings.threshold,
            self.settings.target_rows,
            CutNote::ByCaller,
        );
        if kept >= had {
            return None;
        }
        let reference = retrieval::reference(segment);
        Some(format!(
            "{text}\n[ionizer: kept {kept}/{had} rows; full → {reference}]"
        ))
    }
}
