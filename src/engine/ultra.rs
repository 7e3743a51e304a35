//! The `ultra` engine: deletes the words that say least, until a share of the prose remains.

use super::{
    AllSettings, Context, Engine, Kind, Rewrite, Traits,
    caveman::Caveman,
    llmlingua::{self, Llmlingua, Pruned},
};
use crate::{
    document::Document,
    prose::{Share, heuristic},
};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    /// The share of words to keep.
    pub compression_rate: Share,
    /// A word that scores this much stays, whatever the rate.
    pub min_score_threshold: Share,
    /// Messages of at most this many tokens are left alone.
    pub max_tokens_per_message: usize,
    /// A model's folder, which turns the model tier on.
    pub model_path: String,
}

/// What scores the words.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    #[default]
    Heuristic,
    /// The `llmlingua` engine's model.
    Slm,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            compression_rate: Share(0.5),
            min_score_threshold: Share(0.3),
            max_tokens_per_message: 0,
            model_path: String::new(),
        }
    }
}

pub const KIND: Kind = Kind {
    id: "ultra",
    summary: "Prunes the words of prose that say least, down to a rate (lossy)",
    table: Some("ultra"),
    traits: Traits {
        breaks_cache: true,
        ..Traits::PROSE
    },
    build: |all| {
        Arc::new(Ultra {
            settings: all.ultra.clone(),
            reader: Caveman::new(all),
            model_tier: model_tier(all),
        })
    },
};

struct Ultra {
    settings: Settings,
    reader: Caveman,
    model_tier: Option<Llmlingua>,
}

impl Engine for Ultra {
    fn model(&self) -> Option<&llmlingua::Settings> {
        self.model_tier.as_ref()?.model()
    }

    fn run(&self, document: &Document, context: &Context) -> Vec<Rewrite> {
        let settings = &self.settings;
        let mut long = self.reader.open_segments(document, context);
        long.retain(|(_, segment)| segment.work.tokens > settings.max_tokens_per_message);
        let by_model = match &self.model_tier {
            Some(model) => model.prune(&long, context),
            None => Pruned::default(),
        };
        let mut rewrites = Vec::new();
        if let Some(failure) = by_model.failure {
            let note = format!("ultra used its heuristic tier: {failure}");
            rewrites.push(Rewrite::note(document, &note));
        }
        for (index, segment) in long {
            let is_scored = by_model
                .rewrites
                .binary_search_by_key(&index, |own| own.segment)
                .is_ok();
            if !is_scored {
                let prose = self.reader.read(segment.text(), context);
                let text = heuristic::prune(
                    &prose,
                    settings.compression_rate,
                    settings.min_score_threshold,
                );
                rewrites.push(Rewrite::new(index, text, "ultra"));
            }
        }
        rewrites.extend(by_model.rewrites);
        rewrites
    }
}

/// The model that scores words for `ultra`, if the settings ask for one.
fn model_tier(all: &AllSettings) -> Option<Llmlingua> {
    let mut settings = all.llmlingua.clone();
    settings.compression_rate = all.ultra.compression_rate;
    if !all.ultra.model_path.is_empty() {
        settings.model_path.clone_from(&all.ultra.model_path);
    } else if all.ultra_engine != Tier::Slm {
        return None;
    }
    Some(Llmlingua::new(settings, all))
}
