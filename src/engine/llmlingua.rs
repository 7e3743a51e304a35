//! The `llmlingua` engine: LLMLingua-2. A token classifier scores each word of prose, and the lowest go.

use super::{AllSettings, Context, Engine, Kind, Rewrite, Traits, caveman::Caveman};
use crate::{
    document::{Document, Segment},
    prose::scored::select,
};
use std::sync::Arc;

pub use crate::prose::scored::Settings;

pub const KIND: Kind = Kind {
    id: "llmlingua",
    summary: "Prunes prose with the LLMLingua-2 model; needs `models pull` (lossy)",
    table: Some("llmlingua"),
    traits: Traits::PROSE,
    build: |all| Arc::new(Llmlingua::new(all.llmlingua.clone(), all)),
};

pub struct Llmlingua {
    settings: Settings,
    reader: Caveman,
}

#[derive(Default)]
pub struct Pruned {
    /// One for each segment that could be scored, in order.
    pub rewrites: Vec<Rewrite>,
    /// Why the others could not.
    pub failure: Option<String>,
}

impl Engine for Llmlingua {
    fn model(&self) -> Option<&Settings> {
        Some(&self.settings)
    }

    fn run(&self, document: &Document, context: &Context) -> Vec<Rewrite> {
        let first = self.first_long_enough(document);
        let mut open = self.reader.open_segments(document, context);
        open.retain(|&(index, _)| index >= first);
        let Pruned {
            mut rewrites,
            failure,
        } = self.prune(&open, context);
        if let Some(failure) = failure {
            let note = format!("llmlingua left text as it was: {failure}");
            rewrites.insert(0, Rewrite::note(document, &note));
        }
        rewrites
    }
}

impl Llmlingua {
    pub fn new(settings: Settings, all: &AllSettings) -> Self {
        Self {
            settings,
            reader: Caveman::new(all),
        }
    }

    /// The index of the segment with which the document reaches `minTokens`.
    fn first_long_enough(&self, document: &Document) -> usize {
        let mut tokens = 0;
        for (index, segment) in document.segments.iter().enumerate() {
            tokens += segment.work.tokens;
            if tokens >= self.settings.min_tokens {
                return index;
            }
        }
        document.segments.len()
    }

    pub fn prune(&self, segments: &[(usize, &Segment)], context: &Context) -> Pruned {
        let rate = self.settings.compression_rate.0;
        if rate >= 1.0 {
            return Pruned::default();
        }
        let Some(scorer) = &context.resources.scorer else {
            let failure = Some("this build lacks the model feature".into());
            return Pruned {
                failure,
                ..Pruned::default()
            };
        };
        let mut read = Vec::new();
        for &(index, segment) in segments {
            let prose = self.reader.read(segment.text(), context);
            if let Some(shown) = select::shown(&prose) {
                read.push((index, shown, prose));
            }
        }
        let texts: Vec<&str> = read.iter().map(|(_, shown, _)| shown.as_str()).collect();
        let scored = scorer.score(&texts, &self.settings);
        let mut rewrites = Vec::new();
        for ((index, shown, prose), scores) in read.iter().zip(scored.scores) {
            if let Some(scores) = scores {
                let verdicts = select::verdicts(shown, &scores, rate);
                rewrites.push(Rewrite::new(
                    *index,
                    select::apply(prose, &verdicts),
                    "llmlingua",
                ));
            }
        }
        Pruned {
            rewrites,
            failure: scored.failure,
        }
    }
}
