//! The compressor in force, which is loaded again when the settings file changes.

use crate::{Compressor, Options, settings::files, store::Home};
use anyhow::Result;
use std::{
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
    time::SystemTime,
};

pub struct Loaded {
    pub compressor: Compressor,
    /// What the command line asks for.
    pub options: Options,
    /// `OMNICOMPRESS_MODE=off`, which no header overrides.
    pub is_bypassed: bool,
}

pub type Load = Box<dyn Fn() -> Loaded + Send + Sync>;
type Stamp = Option<(SystemTime, u64)>;

pub struct Current {
    load: Load,
    file: Option<PathBuf>,
    loaded: Mutex<(Stamp, Arc<Loaded>)>,
}

impl Current {
    pub fn new(load: Load) -> Result<Self> {
        let file = Home::locate().map(|home| files::global(&home));
        let (stamp, loaded) = (stamp_of(file.as_ref()), remembering(load()));
        loaded.compressor.check(&loaded.options)?;
        Ok(Self {
            load,
            file,
            loaded: Mutex::new((stamp, loaded)),
        })
    }

    pub fn get(&self) -> Arc<Loaded> {
        self.load_if(|stamp_changed| stamp_changed)
    }

    pub fn reload(&self) -> Arc<Loaded> {
        self.load_if(|_| true)
    }

    /// A compressor of the caller's own, to try other settings on.
    pub fn fresh(&self) -> Loaded {
        (self.load)()
    }

    fn load_if(&self, is_due: impl FnOnce(bool) -> bool) -> Arc<Loaded> {
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        let stamp = stamp_of(self.file.as_ref());
        if is_due(stamp != loaded.0) {
            *loaded = (stamp, remembering((self.load)()));
        }
        loaded.1.clone()
    }
}

fn remembering(mut loaded: Loaded) -> Arc<Loaded> {
    loaded.compressor.remember();
    loaded.into()
}

fn stamp_of(file: Option<&PathBuf>) -> Stamp {
    let metadata = file?.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
