//! The handle that a program holds: settings, the user's additions, and where originals go.

use super::{Options, call::Call, recall::Recall, window::Window};
use crate::{
    document::Document,
    engine::Resources,
    error::Error,
    settings::Settings,
    stats::Stats,
    store::{Home, excerpt::Selection, originals::Originals},
};
use std::{borrow::Cow, ops::RangeInclusive, path::PathBuf};

/// Settings, filters and the store of originals. The default has built-in filters alone and saves nothing.
///
/// One compressor can serve many threads.
pub struct Compressor {
    settings: Settings,
    pub(crate) resources: Resources,
    home: Option<Home>,
    pub(super) recall: Option<Recall>,
}

/// The result for one input.
pub struct Compressed<'a> {
    /// The input itself where nothing changed.
    pub output: Cow<'a, [u8]>,
    /// What was done.
    pub stats: Stats,
}

impl Default for Compressor {
    fn default() -> Self {
        Self::new(Settings::default())
    }
}

impl Compressor {
    /// A compressor that reads no file and saves nothing, and so cuts nothing.
    pub fn new(settings: Settings) -> Self {
        Self::at_home(settings, None)
    }

    pub(crate) fn at_home(settings: Settings, home: Option<Home>) -> Self {
        let resources = Resources {
            #[cfg(feature = "model")]
            scorer: Some(Box::new(crate::model::Model::new(home.clone()))),
            ..Resources::default()
        };
        Self {
            settings,
            resources,
            home,
            recall: None,
        }
    }

    /// Saves originals under `folder`, which allows long output to be cut. [`fetch`](Self::fetch) gives them back,
    /// and so does `omnicompress show` with `OMNICOMPRESS_HOME` set to that folder.
    #[must_use]
    pub fn with_store(mut self, folder: impl Into<PathBuf>) -> Self {
        self.home = Some(Home::at(folder));
        self
    }

    /// Spends up to 64 MiB on not repeating work, for a process that sees conversations grow. No output changes.
    pub fn remember(&mut self) {
        self.recall = Some(Recall::default());
    }

    /// Drops what was remembered, since the filters have changed.
    pub(crate) fn forget(&mut self) {
        if self.recall.is_some() {
            self.remember();
        }
    }

    /// Compresses `input`. Fails on options that cannot be met, and on broken JSON where a payload is demanded.
    pub fn compress<'a>(
        &self,
        input: &'a [u8],
        options: &Options,
    ) -> Result<Compressed<'a>, Error> {
        Call::new(self, options).compress(input, &Window::default())
    }

    /// A saved original, or a range of its lines counted from 1, by the ID that a marker gives.
    /// Values that look like secrets were redacted when it was saved.
    pub fn fetch(&self, id: &str, lines: Option<RangeInclusive<usize>>) -> Result<Vec<u8>, Error> {
        let mut original = self.originals()?.open(id)?;
        let mut text = Vec::new();
        let selection = Selection {
            lines,
            pattern: None,
        };
        selection.copy(&mut original, &mut text)?;
        Ok(text)
    }

    /// Compresses `input`, and lets `look` see each segment before and after.
    pub(crate) fn examine<'a, T>(
        &self,
        input: &'a [u8],
        options: &Options,
        look: impl FnOnce(&Document) -> T,
    ) -> Result<(Compressed<'a>, T), Error> {
        Call::new(self, options).examine(input, &Window::default(), look)
    }

    /// Reports a wrong name in `options` before any input is read.
    pub(crate) fn check(&self, options: &Options) -> Result<(), Error> {
        options.chosen_styles()?;
        self.settings.planner().of(&options.choice)?;
        Ok(())
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The same filters and store under other settings.
    pub(crate) fn under(self, settings: Settings) -> Self {
        Self {
            settings,
            recall: None,
            ..self
        }
    }

    pub(crate) fn home(&self) -> Option<&Home> {
        self.home.as_ref()
    }

    /// The saved originals, for reading.
    pub(crate) fn originals(&self) -> Result<Originals, Error> {
        let home = self.home().ok_or(Error::NoStore)?;
        Ok(Originals::new(home, &self.settings.store))
    }
}
