//! Scores texts from memory, from the cache or, for those that are new, with the model.

use super::{cache::Cache, classifier::Classifier, location::Location, runtime};
use crate::{
    prose::scored::{Scored, Scorer, Scores, Settings},
    store::Home,
};
use anyhow::{Result, ensure};
use rustc_hash::{FxHashMap, FxHashSet};
use sha2::{Digest, Sha256};
use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

/// Texts are scored about this many bytes at a time, so that a timeout loses little of the work.
const GROUP_BYTES: usize = 8 << 10;
/// Memory is cleared when it holds this many words, some 24 MB.
const MOST_WORDS: usize = 1 << 20;

/// Touches nothing until it is asked for a score.
#[derive(Default)]
pub struct Model {
    home: Option<Home>,
    memory: Mutex<Memory>,
    /// The model that was used last, with its identity and its threads.
    loaded: Mutex<Option<((String, usize), Classifier)>>,
}

#[derive(Default)]
struct Memory {
    scores: FxHashMap<String, Arc<Scores>>,
    words: usize,
    /// The keys that were used since `save`, and whether the model made their scores.
    used: FxHashMap<String, bool>,
    cache_mb: u64,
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
        location.verify().map(|()| location.folder)
    }

    /// Runs the model on a sentence, past every cache.
    pub fn try_out(&self, settings: &Settings) -> Result<()> {
        let location = Location::find(settings, self.home.as_ref())?;
        Classifier::load(&location, self.data(), settings.threads)?
            .score(&["It works."], &|| Ok(()))
            .map(drop)
    }

    fn data(&self) -> Option<&Path> {
        self.home.as_ref().map(|home| home.data.as_path())
    }

    fn fill(
        &self,
        texts: &[&str],
        settings: &Settings,
        scores: &mut [Option<Arc<Scores>>],
    ) -> Result<()> {
        let (started, limit) = (Instant::now(), settings.timeout_ms);
        let in_time = || {
            let is_in_time = limit == 0 || started.elapsed() < Duration::from_millis(limit);
            ensure!(
                is_in_time,
                "the model took more than llmlingua.timeoutMs, {limit} ms"
            );
            Ok(())
        };
        let location = Location::find(settings, self.home.as_ref())?;
        let key = |text: &&str| {
            hex::encode(
                &Sha256::new_with_prefix(&location.identity)
                    .chain_update(text)
                    .finalize()[..16],
            )
        };
        let keys: Vec<String> = texts.iter().map(key).collect();
        (0..texts.len()).for_each(|at| scores[at] = self.recall(&keys[at], texts[at], settings));
        let mut seen = FxHashSet::default();
        let new: Vec<usize> = (0..texts.len())
            .filter(|&at| scores[at].is_none() && seen.insert(&keys[at]))
            .collect();
        if new.is_empty() {
            return Ok(());
        }

        let (mut loaded, wanted) = (
            lock(&self.loaded),
            (location.identity.clone(), settings.threads),
        );
        let (_, classifier) = match loaded.take().filter(|(own, _)| *own == wanted) {
            Some(own) => loaded.insert(own),
            None => loaded.insert((
                wanted,
                Classifier::load(&location, self.data(), settings.threads)?,
            )),
        };
        let mut rest = &new[..];
        while !rest.is_empty() {
            let mut bytes = 0;
            let fits = |&&at: &&usize| {
                bytes += texts[at].len();
                bytes <= GROUP_BYTES
            };
            let group;
            (group, rest) = rest.split_at(rest.iter().take_while(fits).count().max(1));
            let scored = classifier.score(
                &group.iter().map(|&at| texts[at]).collect::<Vec<_>>(),
                &in_time,
            )?;
            for (&at, own) in group.iter().zip(scored) {
                let own = lock(&self.memory).remember(&keys[at], own.into(), true, settings);
                let twins = scores
                    .iter_mut()
                    .zip(&keys)
                    .filter(|(_, key)| **key == keys[at]);
                twins.for_each(|(slot, _)| *slot = Some(own.clone()));
            }
        }
        Ok(())
    }

    fn recall(&self, key: &str, text: &str, settings: &Settings) -> Option<Arc<Scores>> {
        let mut memory = lock(&self.memory);
        let saved = || {
            Cache::new(self.home.as_ref().filter(|_| settings.cache_mb > 0)?)
                .get(key, text)
                .map(Arc::new)
        };
        let scores = memory.scores.get(key).cloned().or_else(saved)?;
        Some(memory.remember(key, scores, false, settings))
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
        let Some(home) = &self.home else {
            return;
        };
        let mut memory = lock(&self.memory);
        if memory.used.is_empty() {
            return;
        }
        let cache = Cache::new(home);
        let mut has_grown = false;
        for (key, is_new) in std::mem::take(&mut memory.used) {
            if let Some(scores) = memory.scores.get(&key) {
                // A cache that cannot be written costs time and nothing else.
                has_grown |= cache.keep(&key, scores, is_new).unwrap_or(false);
            }
        }
        if has_grown {
            cache.trim(memory.cache_mb.saturating_mul(1 << 20));
        }
    }
}

impl Memory {
    fn remember(
        &mut self,
        key: &str,
        scores: Arc<Scores>,
        is_new: bool,
        settings: &Settings,
    ) -> Arc<Scores> {
        if self.words > MOST_WORDS {
            *self = Self::default();
        }
        if self.scores.insert(key.into(), scores.clone()).is_none() {
            self.words += scores.iter().map(Vec::len).sum::<usize>();
        }
        if settings.cache_mb > 0 {
            *self.used.entry(key.into()).or_default() |= is_new;
            self.cache_mb = settings.cache_mb;
        }
        scores
    }
}

/// The guard survives an engine's panic, so what is locked here must too.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
