//! The `aggressive` engine: long results are shortened, and old turns fade in steps.

mod ages;
mod outline;
mod results;

use super::{Context, Engine, History, Kind, Rewrite, Traits, caveman::Caveman};
use crate::{
    document::{Document, Role, Segment, content::Content},
    prose::{Intensity, summary},
};
use ages::Tier;
use results::Shortener;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Sizes are set in tokens and met in bytes.
const BYTES_PER_TOKEN: usize = 4;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    /// Ages move on once in this many turns, so that the prefix changes seldom.
    pub step_turns: usize,
    /// Reads of a file that a call named within this many turns stay whole.
    pub working_set_turns: usize,
    pub thresholds: Thresholds,
    pub tool_strategies: results::Strategies,
    pub summarizer_enabled: bool,
    pub max_tokens_per_message: usize,
}

/// The greatest age of each tier, in turns. What is older is summarised.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Thresholds {
    pub verbatim: usize,
    pub light: usize,
    pub moderate: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            step_turns: 35,
            working_set_turns: 2,
            thresholds: Thresholds::default(),
            tool_strategies: results::Strategies::default(),
            summarizer_enabled: true,
            max_tokens_per_message: 1024,
        }
    }
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            verbatim: 2,
            light: 3,
            moderate: 4,
        }
    }
}

pub const KIND: Kind = Kind {
    id: "aggressive",
    summary: "Shortens long tool results, and ages old turns into outlines and summaries (lossy)",
    table: Some("aggressive"),
    traits: Traits {
        roles: &[Role::User, Role::Assistant, Role::Tool],
        touches_files: true,
        breaks_cache: true,
        ..Traits::TOOL_RESULTS
    },
    build: |all| {
        Arc::new(Aggressive {
            settings: all.aggressive.clone(),
            caveman: Caveman::new(all),
        })
    },
};

struct Aggressive {
    settings: Settings,
    caveman: Caveman,
}

impl Engine for Aggressive {
    fn run(&self, document: &Document, context: &Context) -> Vec<Rewrite> {
        let settings = &self.settings;
        let tiers = ages::of(document, settings);
        let is_barred = context.history == History::Signed
            && tiers.iter().flatten().any(|&tier| tier > Tier::Verbatim);
        let mut results = Shortener::new(&settings.tool_strategies, context);
        let most_bytes = settings
            .max_tokens_per_message
            .saturating_mul(BYTES_PER_TOKEN);
        let mut rewrites = Vec::new();
        for (index, segment) in document.segments.iter().enumerate() {
            let tier = match tiers[index] {
                None => continue,
                Some(_) if is_barred => Tier::Verbatim,
                Some(tier) => tier,
            };
            let room = most_bytes / tier.divisor();
            let shortened = if is_prose(document, segment) {
                self.shorten_prose(document, segment, tier, room, context)
            } else {
                results.shorten(segment, tier, room)
            };
            if let Some(rewrite) = shortened {
                log::debug!(
                    "aggressive: segment {index} is in the tier {tier:?}, with {room} bytes of room"
                );
                rewrites.push(Rewrite {
                    segment: index,
                    is_digest: tier > Tier::Verbatim,
                    ..rewrite
                });
            }
        }
        if is_barred {
            let note = "old turns were not aged, because signed thinking depends on them";
            rewrites.push(Rewrite::note(document, note));
        }
        rewrites
    }
}

fn is_prose(document: &Document, segment: &Segment) -> bool {
    segment.role != Role::Tool
        || (document.speaker(segment) == Role::User && summary::reads_as_prose(segment.text()))
}

impl Aggressive {
    fn shorten_prose(
        &self,
        document: &Document,
        segment: &Segment,
        tier: Tier,
        room: usize,
        context: &Context,
    ) -> Option<Rewrite> {
        let text = segment.text();
        let is_raw = document.request.is_none();
        if segment.content != Content::Output || (tier == Tier::Verbatim && !is_raw) {
            return None;
        }
        let may_summarise = self.settings.summarizer_enabled && (is_raw || tier == Tier::Summary);
        let summary = if may_summarise {
            summary::write(text, room)
        } else {
            None
        };
        let intensity = if tier == Tier::Light {
            Intensity::Lite
        } else {
            Intensity::Full
        };
        let mut rewrite = self.caveman.shorten(
            summary.as_deref().unwrap_or(text),
            document.speaker(segment),
            intensity,
            context,
        );
        if summary.is_some() {
            rewrite.techniques.push("summary");
        }
        Some(rewrite)
    }
}
