//! Pruning by a model's scores. The model itself stands behind [`Scorer`], so that nothing here needs ONNX.

pub mod catalog;
pub mod select;

pub use catalog::Name;

use super::Share;
use serde::{Deserialize, Serialize};
use std::{ops::Range, sync::Arc};

/// The files of a model.
pub const CONFIG: &str = "config.json";
pub const TOKENIZER: &str = "tokenizer.json";
pub const SAFETENSORS: &str = "model.safetensors";

/// The `[llmlingua]` table of the settings.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    pub model: Name,
    /// A folder to use in place of `model`.
    pub model_path: String,
    /// The share of tokens that the model keeps. Protected text stays besides.
    pub compression_rate: Share,
    /// A message is left alone until it and what precedes it have this many tokens.
    pub min_tokens: usize,
    /// How long one input may take; 0 for no limit.
    pub timeout_ms: u64,
    /// 0 for one for each core.
    pub threads: usize,
    /// The size of the cache of scores; 0 turns it off.
    pub cache_mb: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            model: Name::default(),
            model_path: String::new(),
            compression_rate: Share(0.5),
            min_tokens: 0,
            timeout_ms: 60_000,
            threads: 0,
            cache_mb: 32,
        }
    }
}

/// A word's first byte, its end, and the probability that it should stay. The cache stores it as an array.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub struct Word(pub usize, pub usize, pub f32);

/// A text's words, by the windows in which the model saw them.
pub type Scores = Vec<Vec<Word>>;

impl Word {
    pub fn range(&self) -> Range<usize> {
        self.0..self.1
    }

    pub fn score(&self) -> f32 {
        self.2
    }
}

/// Says how much each word of a text matters.
pub trait Scorer: Send + Sync {
    fn score(&self, texts: &[&str], settings: &Settings) -> Scored;

    /// Keeps what has been scored for later processes. Engines write nothing, so this is for their caller to ask.
    fn save(&self);
}

pub struct Scored {
    /// For each text, its scores if it got any.
    pub scores: Vec<Option<Arc<Scores>>>,
    /// Why some text got none.
    pub failure: Option<String>,
}
