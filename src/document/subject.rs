//! What a plan is chosen by.

use super::{Document, model_name};
use crate::pattern::sets;

/// What is known of the input when its plan is chosen.
#[derive(Clone, Default)]
pub struct Subject {
    pub model: Option<String>,
    pub provider: Option<&'static str>,
    pub tokens: usize,
    pub max_output: Option<usize>,
    /// The provider caches the prefix, which a rewrite of old turns would invalidate.
    pub is_cached: bool,
    /// The signature of thinking covers the old turns, or will once the model has thought.
    pub is_signed: bool,
    /// The provider may clear old turns or their results.
    pub may_lose_history: bool,
}

impl Subject {
    /// `model` stands in where the payload names none, as Gemini's do not.
    pub fn of(document: &Document, model: Option<&str>) -> Self {
        let Some(request) = &document.request else {
            return Self {
                model: model.map(String::from),
                tokens: document.tokens(),
                ..Self::default()
            };
        };
        let model = request.model.as_deref().or(model);
        let is_cached_unasked = match model {
            Some(model) => sets::CACHING_MODEL.is_match(model),
            None => request.format.is_cached_by_default(),
        };
        Self {
            model: model.map(String::from),
            provider: request.format.provider(),
            tokens: document.tokens(),
            max_output: request.max_output,
            is_cached: request.asks_for_cache || is_cached_unasked,
            is_signed: model
                .and_then(model_name::signs_history)
                .unwrap_or(request.may_be_signed),
            may_lose_history: request.may_lose_history,
        }
    }

    /// Whether one of `patterns`, in which only `*` is special, names the model.
    pub fn is_among(&self, patterns: &[String]) -> bool {
        let Some(model) = self.model.as_deref() else {
            return false;
        };
        if patterns.is_empty() {
            return false;
        }
        let bare = model_name::without_path(model);
        let own = model_name::own(model);
        let with_provider = format!("{}/{bare}", self.provider.unwrap_or_default());
        let names = [model, bare, own, &with_provider];
        patterns
            .iter()
            .any(|pattern| matches_any(pattern.trim(), &names))
    }
}

fn matches_any(pattern: &str, names: &[&str]) -> bool {
    // Compiling a glob takes longer than a small request does, so only a likely one is compiled.
    let all_names = names.join(" ").to_lowercase();
    if !pattern
        .to_lowercase()
        .split('*')
        .all(|part| all_names.contains(part))
    {
        return false;
    }
    let literals: Vec<String> = pattern.split('*').map(globset::escape).collect();
    let glob = globset::GlobBuilder::new(&literals.join("*").replace("**", "*"))
        .case_insensitive(true)
        .backslash_escape(false)
        .build();
    let Ok(glob) = glob else {
        return false;
    };
    let matcher = glob.compile_matcher();
    names.iter().any(|name| matcher.is_match(name))
}
