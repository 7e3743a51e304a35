//! The `codex-responses` engine: the best of the lossless engines for each tool output of a Responses request.

use super::{Engine, Environment, Rewrite, headroom::Headroom, lite::Lite, rtk::Rtk};
use crate::document::{Document, Role, wire::Format};
use serde::{Deserialize, Serialize};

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

pub struct CodexResponses;

impl Engine for CodexResponses {
    fn id(&self) -> &'static str {
        "codex-responses"
    }

    fn summary(&self) -> &'static str {
        "Gives each tool output of a Responses request the best of rtk, headroom and lite"
    }

    fn section(&self) -> &'static str {
        "codexResponses"
    }

    fn touches_files(&self) -> bool {
        true
    }

    fn skip_reason(&self, document: &Document, _: &Environment) -> Option<String> {
        document
            .request
            .as_ref()
            .is_none_or(|request| request.format != Format::Responses)
            .then(|| "the input is not a Responses request".into())
    }

    fn run(&self, document: &Document, environment: &Environment) -> Vec<Rewrite> {
        let settings = &environment.settings.codex_responses;
        let engines: [&dyn Engine; 3] = [&Rtk, &Headroom, &Lite];
        let mut candidates: Vec<Rewrite> = engines
            .iter()
            .flat_map(|engine| engine.run(document, environment))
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
        candidates.sort_by_key(|rewrite| (rewrite.segment, rewrite.text.len()));
        candidates.dedup_by_key(|rewrite| rewrite.segment);
        candidates
    }
}
