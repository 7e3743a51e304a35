//! What the `ccr` and `ionizer` engines share: they leave text in the store for a reader that can fetch it.

use super::{Context, Rewrite, Store, Traits};
use crate::{
    document::{Document, Role, Segment},
    pattern::sets,
    text::digest,
};

const PROTOCOL: &str = "[CCR protocol]";
pub const MARKER: &str = "CCR retrieve hash=";

pub const TRAITS: Traits = Traits {
    roles: &[Role::User, Role::Tool],
    ..Traits::TOOL_RESULTS
};

/// The ways in which the reader can fetch an original.
pub struct Retrieval {
    /// It can run `omnicompress show`.
    pub has_shell: bool,
}

impl Retrieval {
    /// What the reader is to do with a hash, or why it cannot fetch anything.
    pub fn means(&self, document: &Document, context: &Context) -> Result<String, &'static str> {
        if context.store == Store::Absent {
            return Err("originals cannot be saved");
        }
        let mut tools = document.request.iter().flat_map(|request| &request.tools);
        if let Some(tool) = tools.find(|tool| sets::RETRIEVE_TOOL.is_match(tool)) {
            return Ok(format!("call the {tool} tool with that hash"));
        }
        if self.has_shell {
            return Ok("run `omnicompress show HASH`".into());
        }
        Err("the request has no retrieve tool, and ccr.readerHasShell is off")
    }

    /// The note goes with the first block, not into the system prompt, where it would change all that was cached.
    pub fn replace(
        &self,
        document: &Document,
        context: &Context,
        technique: &'static str,
        shorten: impl Fn(&Segment) -> Option<String>,
    ) -> Vec<Rewrite> {
        let Ok(means) = self.means(document, context) else {
            return Vec::new();
        };
        let mut is_explained = false;
        let mut rewrites = Vec::new();
        for (index, segment) in document.segments.iter().enumerate() {
            is_explained |= segment.text().contains(PROTOCOL);
            if !TRAITS.roles.contains(&segment.role) || segment.source.is_retrieval() {
                continue;
            }
            let Some(mut text) = shorten(segment) else {
                continue;
            };
            if !is_explained {
                text += &format!(
                    "\n{PROTOCOL} A CCR marker stands for text that was left out. To read it, {means}, copied exactly.\n"
                );
            }
            if segment.tokens_with(&text) >= segment.work.tokens {
                continue;
            }
            is_explained = true;
            rewrites.push(Rewrite {
                saves_original: true,
                is_digest: true,
                ..Rewrite::new(index, text, technique)
            });
        }
        rewrites
    }
}

pub fn reference(segment: &Segment) -> String {
    let hash = digest::hash_of(&segment.original);
    format!("{MARKER}{hash} chars={}", segment.original.chars().count())
}
