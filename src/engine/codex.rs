//! The `codex-responses` engine: the best of the lossless engines for each tool output of a Responses request.

use super::{Context, Engine, Kind, Rewrite, Traits, headroom, lite, rtk};
use crate::document::{Document, Role, wire::Format};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    pub min_bytes: usize,
    /// Tools whose output is left alone.
    pub preserve_tool_names: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            min_bytes: 512,
            preserve_tool_names: Vec::new(),
        }
    }
}

pub const KIND: Kind = Kind {
    id: "codex-responses",
    summary: "Gives each tool output of a Responses request the best of rtk, headroom and lite",
    table: Some("codexResponses"),
    traits: Traits {
        touches_files: true,
        ..Traits::TOOL_RESULTS
    },
    build: |all| {
        Arc::new(CodexResponses {
            settings: all.codex.clone(),
            rivals: [rtk::KIND, headroom::KIND, lite::KIND].map(|kind| (kind.build)(all)),
        })
    },
};

struct CodexResponses {
    settings: Settings,
    rivals: [Arc<dyn Engine>; 3],
}

impl Engine for CodexResponses {
    fn skip_reason(&self, document: &Document, _: &Context) -> Option<&'static str> {
        match &document.request {
            Some(request) if request.format == Format::Responses => None,
            _ => Some("the input is not a Responses request"),
        }
    }

    fn run(&self, document: &Document, context: &Context) -> Vec<Rewrite> {
        let settings = &self.settings;
        let mut candidates: Vec<Rewrite> = self
            .rivals
            .iter()
            .flat_map(|engine| engine.run(document, context))
            .collect();
        candidates.retain(|rewrite| {
            let segment = &document.segments[rewrite.segment];
            let is_preserved = settings
                .preserve_tool_names
                .iter()
                .any(|name| name.eq_ignore_ascii_case(&segment.source.tool));
            segment.role == Role::Tool
                && segment.text().len() >= settings.min_bytes
                && !is_preserved
        });
        // Of each segment's rewrites, the shortest stays. Unwrapping has no text, and comes with any other.
        candidates.sort_by_key(|rewrite| (rewrite.segment, rewrite.unwraps, rewrite.text.len()));
        candidates.dedup_by_key(|rewrite| rewrite.segment);
        candidates
    }
}
