//! Scores texts from memory, from the cache or, for those that are new, with the model.

use super::{
    cache::Cache,
    classifier::Classifier,
    location::Location,
    memory::{Memory, Origin},
    runtime,
};
use crate::{
    prose::scored::{Scored, Scorer, Scores, Settings},
    store::Home,
};
use anyhow::{Result, ensure};
use rustc_hash::FxHashSet;
use sha2::{Digest, Sha256};
use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

/// Texts are scored about this many bytes at a time, so that a timeout loses little of the work.
const GROUP_BYTES: usize = 8 << 10;
/// The part of a hash that names a text's scores, which is enough to rule out a collision.
const KEY_BYTES: usize = 16;

/// Touches nothing until it is asked for a score.
#[derive(Default)]
pub struct Model {
    home: Option<Home>,
    memory: Mutex<Memory>,
    /// The model that was used last.
    loaded: Mutex<Option<Loaded>>,
}

struct Loaded {
    identity: String,
    threads: usize,
    classifier: Classifier,
}

impl Model {
    pub fn new(home: Option<Home>) -> Self {
        Self {
            home,
            ..Self::default()
        }
    }

    /// Loads the runtime, and gives its path.
    pub fn runtime(&self) -> Result<PathBuf> {
        Ok(runtime::load(self.data())?.path.clone())
    }

    /// Checks every byte of the model, and gives its folder.
    pub fn verify(&self, settings: &Settings) -> Result<PathBuf> {
        let location = Location::find(settings, self.home.as_ref())?;
        location.verify()?;
        Ok(location.folder)
    }

    /// Runs the model on a sentence, past every cache.
    pub fn try_out(&self, settings: &Settings) -> Result<()> {
        let location = Location::find(settings, self.home.as_ref())?;
        let mut classifier = Classifier::load(&location, self.data(), settings.threads)?;
        classifier.score(&["It works."], &|| Ok(()))?;
        Ok(())
    }

    fn data(&self) -> Option<&Path> {
        self.home.as_ref().map(|home| home.data.as_path())
    }

    /// Puts the scores of `texts` in `scores`. After an error, those that were found so far stay.
    fn fill(
        &self,
        texts: &[&str],
        settings: &Settings,
        scores: &mut [Option<Arc<Scores>>],
    ) -> Result<()> {
        let started = Instant::now();
        let check_time = || check_timeout(started.elapsed(), settings.timeout_ms);
        let location = Location::find(settings, self.home.as_ref())?;
        let keys: Vec<String> = texts.iter().map(|text| key_of(&location, text)).collect();
        let mut new = Vec::new();
        let mut seen = FxHashSet::default();
        for (at, key) in keys.iter().enumerate() {
            scores[at] = self.recall(key, texts[at], settings);
            if scores[at].is_none() && seen.insert(key) {
                new.push(at);
            }
        }
        log::debug!("model: {} of {} texts are new", new.len(), texts.len());
        if new.is_empty() {
            return Ok(());
        }

        let mut loaded = lock(&self.loaded);
        let classifier = self.load_into(&mut loaded, &location, settings.threads)?;
        let mut rest = new.as_slice();
        while !rest.is_empty() {
            let (group, later) =
                rest.split_at(group_length(rest.iter().map(|&at| texts[at].len())));
            rest = later;
            let group_texts: Vec<&str> = group.iter().map(|&at| texts[at]).collect();
            let scored = classifier.score(&group_texts, &check_time)?;
            for (&at, computed) in group.iter().zip(scored) {
                let computed = Arc::new(computed);
                lock(&self.memory).remember(
                    &keys[at],
                    &computed,
                    Origin::Computed,
                    settings.cache_mb,
                );
                // The same text may come more than once.
                for (slot, key) in scores.iter_mut().zip(&keys) {
                    if *key == keys[at] {
                        *slot = Some(computed.clone());
                    }
                }
            }
        }
        Ok(())
    }

    /// The classifier in `slot`, which is loaded anew if the model or its threads have changed.
    fn load_into<'s>(
        &self,
        slot: &'s mut Option<Loaded>,
        location: &Location,
        threads: usize,
    ) -> Result<&'s mut Classifier> {
        // The old model is dropped first, so that two are never in memory.
        let reusable = slot
            .take()
            .filter(|old| old.identity == location.identity && old.threads == threads);
        let loaded = match reusable {
            Some(loaded) => loaded,
            None => Loaded {
                identity: location.identity.clone(),
                threads,
                classifier: Classifier::load(location, self.data(), threads)?,
            },
        };
        Ok(&mut slot.insert(loaded).classifier)
    }

    fn recall(&self, key: &str, text: &str, settings: &Settings) -> Option<Arc<Scores>> {
        let mut memory = lock(&self.memory);
        let scores = match memory.get(key) {
            Some(scores) => scores,
            None if settings.cache_mb == 0 => return None,
            None => Arc::new(Cache::new(self.home.as_ref()?).get(key, text)?),
        };
        memory.remember(key, &scores, Origin::Recalled, settings.cache_mb);
        Some(scores)
    }
}

impl Scorer for Model {
    fn score(&self, texts: &[&str], settings: &Settings) -> Scored {
        let mut scores = vec![None; texts.len()];
        let mut failure = None;
        if !texts.is_empty()
            && let Err(error) = self.fill(texts, settings, &mut scores)
        {
            failure = Some(format!("{error:#}"));
        }
        Scored { scores, failure }
    }

    fn save(&self) {
        if let Some(home) = &self.home {
            lock(&self.memory).save(&Cache::new(home));
        }
    }
}

fn key_of(location: &Location, text: &str) -> String {
    let hash = Sha256::new_with_prefix(&location.identity)
        .chain_update(text)
        .finalize();
    hex::encode(&hash[..KEY_BYTES])
}

/// A limit of 0 is none.
fn check_timeout(elapsed: Duration, limit_ms: u64) -> Result<()> {
    ensure!(
        limit_ms == 0 || elapsed < Duration::from_millis(limit_ms),
        "the model took more than llmlingua.timeoutMs, {limit_ms} ms"
    );
    Ok(())
}

/// How many of the next texts, given by their sizes, are scored together. At least one is.
fn group_length(sizes: impl IntoIterator<Item = usize>) -> usize {
    let mut bytes = 0;
    let mut count = 0;
    for size in sizes {
        bytes += size;
        if bytes > GROUP_BYTES {
            break;
        }
        count += 1;
    }
    count.max(1)
}

/// The guard survives an engine's panic, so what is locked here must too.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_group_is_the_texts_that_fit_or_else_one() {
        assert_eq!(group_length([GROUP_BYTES - 1, 1, 1]), 2);
        assert_eq!(group_length([GROUP_BYTES - 1, 2, 1]), 1);
        assert_eq!(group_length([GROUP_BYTES + 1, 1]), 1);
    }

    #[test]
    fn time_is_up_at_the_limit() {
        assert!(check_timeout(Duration::from_millis(9), 10).is_ok());
        assert!(check_timeout(Duration::from_millis(10), 10).is_err());
        assert!(check_timeout(Duration::MAX, 0).is_ok());
    }
}
