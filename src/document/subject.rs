//! What a plan is chosen by.

use super::{Document, wire::Format};
use crate::pattern::sets;

/// What is known of the input when its plan is chosen.
#[derive(Clone, Default)]
pub struct Subject {
    pub model: Option<String>,
    pub provider: Option<&'static str>,
    pub tokens: usize,
    pub max_output: Option<usize>,
    pub is_cached: bool,
    pub is_signed: bool,
}

impl Subject {
    /// `model` stands in where the payload names none, as Gemini's do not.
    pub fn of(document: &Document, model: Option<&str>) -> Self {
        let request = document.request.as_ref();
        let model = request
            .and_then(|request| request.model.as_deref())
            .or(model)
            .map(String::from);
        let provider = request.and_then(|request| request.format.provider());
        let is_cached = request.is_some_and(|request| {
            request.asks_for_cache
                || model
                    .as_ref()
                    .map_or(request.format == Format::Gemini, |model| {
                        sets::CACHING_MODEL.is_match(model)
                    })
        });
        let (max_output, is_signed) = request.map_or((None, false), |request| {
            (request.max_output, request.signs_history)
        });
        Self {
            model,
            provider,
            tokens: document.tokens(),
            max_output,
            is_cached,
            is_signed,
        }
    }

    /// Whether one of `patterns`, in which only `*` is special, names the model.
    pub fn is_among(&self, patterns: &[String]) -> bool {
        let Some(model) = self.model.as_deref().filter(|_| !patterns.is_empty()) else {
            return false;
        };
        let bare = model.rsplit('/').next().unwrap_or(model);
        let names = [
            model.into(),
            bare.into(),
            format!("{}/{bare}", self.provider.unwrap_or_default()),
        ];
        // Compiling a glob takes longer than a small request does, so only a likely one is compiled.
        let all_names = names.join(" ").to_lowercase();
        let is_likely = |pattern: &&String| {
            pattern
                .trim()
                .to_lowercase()
                .split('*')
                .all(|part| all_names.contains(part))
        };
        patterns.iter().filter(is_likely).any(|pattern| {
            let glob = pattern
                .trim()
                .split('*')
                .map(globset::escape)
                .collect::<Vec<_>>()
                .join("*")
                .replace("**", "*");
            let glob = globset::GlobBuilder::new(&glob)
                .case_insensitive(true)
                .backslash_escape(false)
                .build();
            glob.is_ok_and(|glob| {
                names
                    .iter()
                    .any(|name: &String| glob.compile_matcher().is_match(name))
            })
        })
    }
}
