//! Engines: pure functions from a document and its settings to proposed rewrites.

pub mod aggressive;
pub mod budget;
pub mod caveman;
pub mod codex;
pub mod dedup;
pub mod descriptions;
pub mod glyph;
pub mod guard;
pub mod headroom;
pub mod lite;
pub mod llmlingua;
pub mod protected;
pub mod retrieval;
pub mod rtk;
mod sample;
pub mod snapshot;
pub mod sparse_numbers;
pub mod styles;
pub mod thin_code;
pub mod ultra;

use crate::{
    document::{
        Document, Page, Segment,
        account::Account,
        line::{self, Line, Mark},
    },
    output::{Cuts, Job, filter::Catalog},
    plan::Plan,
    settings::Settings,
};

pub trait Engine: Sync {
    fn id(&self) -> &'static str;

    fn summary(&self) -> &'static str;

    /// The engine's table in the settings.
    fn section(&self) -> &'static str {
        self.id()
    }

    /// Whether the engine may change file contents, which the guard otherwise forbids.
    fn touches_files(&self) -> bool {
        false
    }

    /// Whether the engine rewords prose, so that the guard checks that protected text survives.
    fn edits_prose(&self) -> bool {
        false
    }

    /// Above 0 for an engine that must follow the others, such as one whose output refers to their text.
    fn finishing_order(&self) -> u8 {
        0
    }

    /// Why the engine does not apply to this input, if it does not.
    fn skip_reason(&self, _document: &Document, _environment: &Environment) -> Option<String> {
        None
    }

    fn run(&self, document: &Document, environment: &Environment) -> Vec<Rewrite>;
}

/// Every engine, in the order in which they are best applied.
pub static ENGINES: &[&dyn Engine] = &[
    &snapshot::Snapshot,
    &rtk::Rtk,
    &codex::CodexResponses,
    &retrieval::Ionizer,
    &headroom::Headroom,
    &lite::Lite,
    &descriptions::Descriptions,
    &caveman::Caveman,
    &aggressive::Aggressive,
    &llmlingua::Llmlingua,
    &ultra::Ultra,
    &thin_code::ThinCode,
    &retrieval::Ccr,
    &glyph::OmniGlyph,
    &dedup::SessionDedup,
    &sparse_numbers::SparseNumbers,
];

pub fn find(id: &str) -> Option<&'static dyn Engine> {
    ENGINES
        .iter()
        .copied()
        .find(|engine| engine.id().eq_ignore_ascii_case(id))
}

pub struct Environment<'a> {
    pub plan: &'a Plan<'a>,
    pub settings: &'a Settings,
    pub catalog: &'a Catalog,
    /// The reader can fetch a saved original, so marked cuts are allowed.
    pub may_cut: bool,
    /// There is a store to save originals in.
    pub may_save: bool,
}

impl Environment<'_> {
    /// What filtering a segment as command output depends on.
    pub fn job<'j>(&'j self, segment: &'j Segment) -> Job<'j> {
        Job {
            content: segment.content,
            is_live: segment.backdrop.is_some(),
            cuts: if self.may_cut {
                Cuts::Allowed
            } else {
                Cuts::Forbidden
            },
            budget: if self.may_cut {
                self.settings.output.budget().unwrap_or(usize::MAX)
            } else {
                usize::MAX
            },
            ..Job::new(self.catalog, &self.settings.rtk, &segment.source)
        }
    }
}

/// New text for a segment, which the guard may still refuse.
#[derive(Default)]
pub struct Rewrite {
    pub segment: usize,
    pub text: String,
    pub marks: Vec<Mark>,
    pub techniques: Vec<&'static str>,
    pub filters: Vec<String>,
    pub saves_original: bool,
    pub is_digest: bool,
    pub pages: Vec<Page>,
    /// What the user should be told.
    pub notes: Vec<String>,
    /// What was done to each line, where the engine can tell.
    pub account: Account,
}

impl Rewrite {
    pub fn new(segment: usize, text: String, technique: &'static str) -> Self {
        Self {
            segment,
            text,
            techniques: vec![technique],
            ..Self::default()
        }
    }

    pub fn unchanged(index: usize, segment: &Segment) -> Self {
        Self {
            segment: index,
            text: segment.text().into(),
            ..Self::default()
        }
    }

    /// Changes nothing, and tells the user something.
    pub fn note(document: &Document, note: &str) -> Self {
        Self {
            notes: vec![note.into()],
            ..Self::unchanged(0, &document.segments[0])
        }
    }

    /// A rewrite to `lines`, which ends in a line break only if `before` did.
    pub fn of_lines(segment: usize, lines: &[Line], before: &str) -> Self {
        let text = line::join_like(lines, before);
        Self {
            segment,
            text,
            marks: lines.iter().map(|line| line.mark).collect(),
            ..Self::default()
        }
    }
}
