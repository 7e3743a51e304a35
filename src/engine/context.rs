//! All that an engine may know besides the document and its own settings.

use crate::{
    document::{Segment, Subject},
    output::{self, Cuts, Job, filter::Catalog},
    prose::{Code, rules::user::UserRules, scored::Scorer},
};
use std::sync::LazyLock;

pub struct Context<'a> {
    pub resources: &'a Resources,
    pub subject: &'a Subject,
    pub reach: Reach,
    pub history: History,
    pub prose: &'a ProseLimits,
    pub store: Store,
    /// The size in bytes to which raw output will be cut.
    pub max_bytes: Option<usize>,
}

/// What the user has added to the built-in data.
pub struct Resources {
    pub filters: Catalog,
    /// Most calls edit no prose, so the rules are compiled when they are first needed.
    pub rules: LazyLock<UserRules, Box<dyn FnOnce() -> UserRules + Send>>,
    /// `None` in a build without the `model` feature.
    pub scorer: Option<Box<dyn Scorer>>,
    /// Patterns that narrow the models which get images.
    pub image_models: Option<Vec<String>>,
}

/// Which texts the lossless engines may change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    /// What people and the model wrote stays as it is.
    ToolResults,
    Everything,
}

/// Whether old turns may change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum History {
    MayChange,
    /// Signed thinking depends on them.
    Signed,
}

/// What a plan allows the engines that edit prose.
#[derive(Clone, Default)]
pub struct ProseLimits {
    pub keeps_system_prompt: bool,
    /// A profile's languages, in place of those of the settings. Empty for those.
    pub language_packs: Vec<Code>,
}

/// What becomes of an original.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Store {
    /// It cannot be saved.
    Absent,
    /// It can be saved, but the reader may have no way to fetch it, as that of a payload may not.
    SavesOnly,
    /// The reader can fetch it, so marked cuts are allowed.
    Fetchable,
}

impl Default for Resources {
    fn default() -> Self {
        Self {
            filters: Catalog::default(),
            rules: LazyLock::new(Box::new(UserRules::default)),
            scorer: None,
            image_models: None,
        }
    }
}

impl Context<'_> {
    pub fn may_cut(&self) -> bool {
        self.store == Store::Fetchable
    }

    /// What filtering a segment as command output depends on.
    pub fn job<'j>(&'j self, settings: &'j output::Settings, segment: &'j Segment) -> Job<'j> {
        let mut job = Job::new(&self.resources.filters, settings, &segment.source);
        job.content = segment.content;
        job.is_live = segment.place.backdrop.is_some();
        if self.may_cut() {
            job.cuts = Cuts::Allowed;
            job.budget = self.max_bytes.unwrap_or(usize::MAX);
        }
        job
    }
}
