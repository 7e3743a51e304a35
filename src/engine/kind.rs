//! What an engine is, and what it declares about itself.

use super::{AllSettings, Context, Rewrite};
use crate::{
    document::{Document, Role},
    output,
    prose::scored,
};
use std::sync::Arc;

/// An engine with its settings. It reads no environment, file or clock.
pub trait Engine: Send + Sync {
    /// Why the engine does not apply to this input, if it does not.
    fn skip_reason(&self, _document: &Document, _context: &Context) -> Option<&'static str> {
        None
    }

    fn run(&self, document: &Document, context: &Context) -> Vec<Rewrite>;

    /// The settings under which it filters command output, so that live output can ask which lines will stay.
    fn line_filter(&self) -> Option<&output::Settings> {
        None
    }

    /// The model that it would run, for `doctor` to check.
    fn model(&self) -> Option<&scored::Settings> {
        None
    }
}

pub struct Kind {
    /// The name that users give.
    pub id: &'static str,
    pub summary: &'static str,
    /// The table of the settings that a step's `intensity` and `config` change.
    pub table: Option<&'static str>,
    pub traits: Traits,
    pub build: fn(&AllSettings) -> Arc<dyn Engine>,
}

/// What an engine does. The plan and the guard go by this, and never by its ID.
pub struct Traits {
    /// The guard refuses a rewrite of any other role. Raw text has the role `Tool`.
    pub roles: &'static [Role],
    /// It may change file contents, which the guard otherwise forbids.
    pub touches_files: bool,
    /// It rewords prose, so the guard checks that protected text survives.
    pub edits_prose: bool,
    /// A plan that has it cuts long raw output to `output.maxBytes`.
    pub cuts: bool,
    /// All its work is on old turns, so it is skipped where signed thinking depends on them.
    pub rewrites_history: bool,
    /// It costs more than it saves at a provider that caches, so there the `standard` mode stands in for it.
    pub breaks_cache: bool,
    /// While the plan reaches tool results alone, it looks at one segment at a time, so its work can be remembered.
    pub is_local: bool,
    pub order: Order,
}

/// Where an engine runs in a pipeline, whatever the place that the user gave it.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub enum Order {
    AsGiven,
    /// Its output refers to the text that the others leave.
    References,
    Last,
}

impl Traits {
    /// An engine that changes tool results, and waives no promise.
    pub const TOOL_RESULTS: Self = Self {
        roles: &[Role::Tool],
        touches_files: false,
        edits_prose: false,
        cuts: false,
        rewrites_history: false,
        breaks_cache: false,
        is_local: false,
        order: Order::AsGiven,
    };

    /// An engine that rewords messages, and raw text that reads as one.
    pub const PROSE: Self = Self {
        roles: &[Role::System, Role::User, Role::Assistant, Role::Tool],
        edits_prose: true,
        ..Self::TOOL_RESULTS
    };
}
