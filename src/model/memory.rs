//! The scores that this process has used, and which of them the cache is still to be told of.

use super::cache::Cache;
use crate::{prose::scored::Scores, store::MEGABYTE};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Memory is cleared when it holds more words than this, some 24 MB.
const MOST_WORDS: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// From memory or the cache.
    Recalled,
    /// Made by the model, so whatever the cache has under the key is damaged.
    Computed,
}

#[derive(Default)]
pub struct Memory {
    scores: FxHashMap<String, Arc<Scores>>,
    words: usize,
    /// The keys that were used since `save`.
    used: FxHashMap<String, Origin>,
    cache_mb: u64,
}

impl Memory {
    pub fn get(&self, key: &str) -> Option<Arc<Scores>> {
        self.scores.get(key).cloned()
    }

    /// With a `cache_mb` of 0, the scores are never saved.
    pub fn remember(&mut self, key: &str, scores: &Arc<Scores>, origin: Origin, cache_mb: u64) {
        if self.words > MOST_WORDS {
            log::debug!(
                "model: the scores in memory are cleared at {} words",
                self.words
            );
            *self = Self::default();
        }
        if self.scores.insert(key.into(), scores.clone()).is_none() {
            self.words += scores.iter().map(Vec::len).sum::<usize>();
        }
        if cache_mb == 0 {
            return;
        }
        self.cache_mb = cache_mb;
        if origin == Origin::Computed || !self.used.contains_key(key) {
            self.used.insert(key.into(), origin);
        }
    }

    /// Writes new scores to the cache, and marks the others as used.
    pub fn save(&mut self, cache: &Cache) {
        let mut has_grown = false;
        for (key, origin) in std::mem::take(&mut self.used) {
            let Some(scores) = self.scores.get(&key) else {
                continue;
            };
            if origin == Origin::Recalled && cache.touch(&key).is_ok() {
                continue;
            }
            // A cache that cannot be written costs time and nothing else.
            match cache.put(&key, scores) {
                Ok(()) => has_grown = true,
                Err(error) => log::debug!("model: scores were not cached: {error}"),
            }
        }
        if has_grown {
            cache.trim(self.cache_mb.saturating_mul(MEGABYTE));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{prose::scored::Word, store::Home};

    fn one_word(score: f32) -> Arc<Scores> {
        Arc::new(vec![vec![Word(0, 1, score)]])
    }

    #[test]
    fn memory_is_cleared_past_its_limit() {
        let mut memory = Memory {
            words: MOST_WORDS,
            ..Memory::default()
        };
        memory.remember("first", &one_word(1.0), Origin::Computed, 0);
        assert_eq!(memory.words, MOST_WORDS + 1);
        memory.remember("second", &one_word(1.0), Origin::Computed, 0);
        assert_eq!(memory.words, 1);
        assert_eq!(memory.get("first"), None);
    }

    #[test]
    fn computed_scores_replace_those_in_the_cache() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(&Home::at(folder.path()));
        cache.put("key", &one_word(0.0)).unwrap();
        let mut memory = Memory::default();
        memory.remember("key", &one_word(1.0), Origin::Computed, 1);
        memory.remember("key", &one_word(1.0), Origin::Recalled, 1);
        memory.save(&cache);
        assert_eq!(cache.get("key", "a").unwrap(), *one_word(1.0));
    }
}
