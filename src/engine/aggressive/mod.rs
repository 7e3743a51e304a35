//! The `aggressive` engine: long results are shortened, and old turns fade in steps.

mod ages;
mod results;

use super::{Context, Engine, History, Kind, Rewrite, Traits, caveman::Caveman};
use crate::{
    document::{Document, Role, Segment, content::Content},
    prose::{Intensity, summary},
};
use ages::Tier;
use rustc_hash::FxHashSet;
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
            tool_strategies: Default::default(),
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
        let ages = ages::of(document, settings);
        let is_barred = context.history == History::Signed
            && ages.iter().any(|&tier| tier > Some(Tier::Verbatim));
        let mut listed = FxHashSet::default();
        let rewrites = document.segments.iter().zip(ages).enumerate().filter_map(
            |(index, (segment, tier))| {
                let tier = if is_barred {
                    tier.map(|_| Tier::Verbatim)
                } else {
                    tier
                }?;
                let room = settings
                    .max_tokens_per_message
                    .saturating_mul(BYTES_PER_TOKEN)
                    / tier.divisor();
                let is_prose = segment.role != Role::Tool
                    || (document.speaker(segment) == Role::User
                        && summary::reads_as_prose(segment.text()));
                let rewrite = match is_prose {
                    true => self.shorten_prose(document, segment, tier, room, context),
                    false => results::shorten(
                        segment,
                        tier,
                        room,
                        &settings.tool_strategies,
                        context,
                        &mut listed,
                    ),
                };
                Some(Rewrite {
                    segment: index,
                    is_digest: tier > Tier::Verbatim,
                    ..rewrite?
                })
            },
        );
        let note = is_barred.then(|| {
            Rewrite::note(
                document,
                "old turns were not aged, because signed thinking depends on them",
            )
        });
        rewrites.chain(note).collect()
    }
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
        let (text, is_raw) = (segment.text(), document.request.is_none());
        if segment.content != Content::Output || (tier == Tier::Verbatim && !is_raw) {
            return None;
        }
        let may_summarise = self.settings.summarizer_enabled && (is_raw || tier == Tier::Summary);
        let summary = may_summarise.then(|| summary::write(text, room)).flatten();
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
        rewrite.techniques.extend(summary.map(|_| "summary"));
        Some(rewrite)
    }
}
