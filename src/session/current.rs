//! The compressor in force in a long-running process, which is loaded again when one of the user's files changes.

use super::sources;
use crate::{
    Compressor, Options,
    settings::{Settings, edit, files},
    store::{self, Home},
};
use anyhow::Result;
use serde_json::Value;
use std::{
    fs::File,
    path::PathBuf,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::SystemTime,
};

pub struct Loaded {
    pub compressor: Compressor,
    /// What the command line asks for.
    pub options: Options,
}

impl Loaded {
    pub fn settings(&self) -> &Settings {
        self.compressor.settings()
    }
}

type Load = Box<dyn Fn() -> Loaded + Send + Sync>;

pub struct Current {
    load: Load,
    home: Option<Home>,
    cache: Mutex<Cache>,
}

struct Cache {
    stamps: Vec<Stamp>,
    loaded: Arc<Loaded>,
}

/// Tells one version of a file from the next.
#[derive(PartialEq)]
struct Stamp {
    path: PathBuf,
    modified: Option<SystemTime>,
    bytes: u64,
}

/// A change to the global settings file. No other process changes the file while this exists.
pub struct Edit<'c> {
    current: &'c Current,
    path: PathBuf,
    before: Arc<Loaded>,
    _lock: File,
}

impl Current {
    /// Fails if the options name something that does not exist.
    pub fn new(load: impl Fn() -> Loaded + Send + Sync + 'static) -> Result<Self> {
        let home = Home::locate();
        let cache = Cache::fill(home.as_ref(), &load);
        cache.loaded.compressor.check(&cache.loaded.options)?;
        Ok(Self {
            load: Box::new(load),
            home,
            cache: Mutex::new(cache),
        })
    }

    pub fn get(&self) -> Arc<Loaded> {
        let mut cache = self.cache();
        if cache.stamps != stamps(self.home.as_ref()) {
            log::debug!("a settings or filter file has changed, so all are loaded again");
            *cache = Cache::fill(self.home.as_ref(), &self.load);
        }
        cache.loaded.clone()
    }

    /// A compressor of the caller's own, to try other settings on.
    pub fn fresh(&self) -> Loaded {
        (self.load)()
    }

    pub fn edit(&self) -> Result<Edit<'_>> {
        let path = files::global(&Home::require()?);
        let lock = store::lock(&path)?;
        Ok(Edit {
            current: self,
            path,
            before: self.get(),
            _lock: lock,
        })
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Edit<'_> {
    /// The settings before the change.
    pub fn settings(&self) -> &Settings {
        self.before.settings()
    }

    /// Writes the keys as `config set` does, and puts the result into force.
    pub fn save(self, changes: &Value) -> Result<Arc<Loaded>> {
        edit::apply(&self.path, changes)?;
        // A stamp misses a change that keeps the length and comes within one tick of the clock.
        let current = self.current;
        let mut cache = current.cache();
        *cache = Cache::fill(current.home.as_ref(), &current.load);
        Ok(cache.loaded.clone())
    }
}

impl Cache {
    fn fill(home: Option<&Home>, load: &dyn Fn() -> Loaded) -> Self {
        // The stamps come first, so that a change during the load is noticed next time.
        let stamps = stamps(home);
        Self {
            stamps,
            loaded: Arc::new(load()),
        }
    }
}

/// One for each watched file that exists.
fn stamps(home: Option<&Home>) -> Vec<Stamp> {
    let mut stamps = Vec::new();
    for path in sources::watched(home) {
        if let Ok(metadata) = path.metadata() {
            stamps.push(Stamp {
                path,
                modified: metadata.modified().ok(),
                bytes: metadata.len(),
            });
        }
    }
    stamps
}
