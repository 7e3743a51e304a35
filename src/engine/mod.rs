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
        Document, Page,
        line::{self, Line, Mark},
    },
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
    &ultra::Ultra,
    &thin_code::ThinCode,
    &retrieval::Ccr,
    &glyph::OmniGlyph,
    &dedup::SessionDedup,
    &sparse_numbers::SparseNumbers,
];

pub fn find(id: &str) -> Option<&'static dyn Engine> {
    ENGINES.iter().copied().find(|engine| engine.id().eq_ignore_ascii_case(id))
}

pub struct Environment<'a> {
    pub plan: &'a Plan<'a>,
    pub settings: &'a Settings,
    pub catalog: &'a rtk::filter::Catalog,
    /// The reader can fetch a saved original, so marked cuts are allowed.
    pub may_cut: bool,
    /// There is a store to save originals in.
    pub may_save: bool,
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
}

impl Rewrite {
    pub fn new(segment: usize, text: String, technique: &'static str) -> Self {
        Self { segment, text, techniques: vec![technique], ..Self::default() }
    }

    /// Changes nothing, and tells the user something.
    pub fn note(document: &Document, note: &str) -> Self {
        Self { text: document.segments[0].text().into(), notes: vec![note.into()], ..Self::default() }
    }

    /// A rewrite to `lines`, which ends in a line break only if `before` did.
    pub fn of_lines(segment: usize, lines: &[Line], before: &str) -> Self {
        let mut text = line::join(lines);
        if !before.ends_with('\n') && text.pop().is_some() && lines.last().is_some_and(|line| line.mark.crlf) {
            text.pop();
        }
        Self { segment, text, marks: lines.iter().map(|line| line.mark).collect(), ..Self::default() }
    }
}
