//! The `llmlingua` engine: LLMLingua-2. A token classifier scores each word of prose, and the lowest go.

mod classifier;
mod location;
pub mod runtime;
mod scorer;
pub mod select;
mod windows;

pub use scorer::Scorer;

use super::{Engine, Environment, Rewrite, caveman, ultra::Share};
use crate::{
    document::{Document, Segment},
    store::models::Name,
};
use serde::{Deserialize, Serialize};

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

/// A failure that the user can mend.
#[derive(Debug)]
pub struct Fault {
    pub cause: String,
    pub fix: String,
}

impl Fault {
    fn error(cause: impl std::fmt::Display, fix: &str) -> anyhow::Error {
        anyhow::Error::msg(Self {
            cause: format!("{cause:#}"),
            fix: fix.into(),
        })
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}; {}", self.cause, self.fix)
    }
}

pub struct Llmlingua;

impl Engine for Llmlingua {
    fn id(&self) -> &'static str {
        "llmlingua"
    }

    fn summary(&self) -> &'static str {
        "Prunes prose with the LLMLingua-2 model; needs `models pull` (lossy)"
    }

    fn edits_prose(&self) -> bool {
        true
    }

    fn run(&self, document: &Document, environment: &Environment) -> Vec<Rewrite> {
        let (settings, mut tokens) = (&environment.settings.llmlingua, 0);
        let short = document.segments.iter().take_while(|segment| {
            tokens += segment.tokens;
            tokens < settings.min_tokens
        });
        let first = short.count();
        let open: Vec<_> = caveman::open_segments(document, environment)
            .filter(|&(index, _)| index >= first)
            .collect();
        let (rewrites, failure) = prune(&open, settings, environment);
        let note = failure.map(|failure| {
            Rewrite::note(
                document,
                &format!("llmlingua left text as it was: {failure}"),
            )
        });
        note.into_iter().chain(rewrites).collect()
    }
}

/// A rewrite for each of `segments` that could be scored, and why the others could not.
pub fn prune(
    segments: &[(usize, &Segment)],
    settings: &Settings,
    environment: &Environment,
) -> (Vec<Rewrite>, Option<String>) {
    if settings.compression_rate.0 >= 1.0 {
        return (Vec::new(), None);
    }
    let read = segments
        .iter()
        .map(|&(index, segment)| (index, caveman::read(segment.text(), environment)));
    let read: Vec<_> = read
        .filter_map(|(index, prose)| Some((index, select::shown(&prose)?, prose)))
        .collect();
    let texts: Vec<&str> = read.iter().map(|(_, shown, _)| shown.as_str()).collect();
    let (scores, failure) = environment.catalog.scorer.score(&texts, settings);
    let rewrites = read
        .iter()
        .zip(scores)
        .filter_map(|((index, shown, prose), scores)| {
            let scores = scores?;
            let verdicts = select::verdicts(shown, &scores, settings.compression_rate.0);
            Some(Rewrite::new(
                *index,
                select::apply(prose, &verdicts),
                "llmlingua",
            ))
        });
    (
        rewrites.collect(),
        failure.map(|error| format!("{error:#}")),
    )
}
