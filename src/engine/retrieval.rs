//! The `ccr` and `ionizer` engines, which leave text in the store for a reader that can fetch it.

use super::{Engine, Environment, Rewrite, sample};
use crate::{
    document::{Document, Role, Segment, json},
    pattern::sets,
    store::originals::Originals,
};
use serde::{Deserialize, Serialize};

const PROTOCOL: &str = "[CCR protocol]";
const MARKER: &str = "CCR retrieve hash=";
/// Characters that stay at each end of a block, where its subject and its question usually are.
const KEPT_CHARACTERS: usize = 160;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct CcrSettings {
    pub min_chars: usize,
    /// The reader can run `omnicompress show`.
    pub reader_has_shell: bool,
}

impl Default for CcrSettings {
    fn default() -> Self {
        Self {
            min_chars: 600,
            reader_has_shell: false,
        }
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct IonizerSettings {
    /// Arrays with more rows than this are sampled.
    pub threshold: usize,
    pub target_rows: usize,
}

impl Default for IonizerSettings {
    fn default() -> Self {
        Self {
            threshold: 200,
            target_rows: 50,
        }
    }
}

pub struct Ccr;

impl Engine for Ccr {
    fn id(&self) -> &'static str {
        "ccr"
    }

    fn summary(&self) -> &'static str {
        "Replaces large blocks with references that the reader can retrieve (lossy)"
    }

    fn touches_files(&self) -> bool {
        true
    }

    fn skip_reason(&self, document: &Document, environment: &Environment) -> Option<String> {
        means_of_retrieval(document, environment)
            .err()
            .map(String::from)
    }

    fn run(&self, document: &Document, environment: &Environment) -> Vec<Rewrite> {
        replace(document, environment, "ccr", |segment| {
            let text = segment.text();
            let (head, _) = text.char_indices().nth(KEPT_CHARACTERS)?;
            let (tail, _) = text
                .char_indices()
                .nth_back(KEPT_CHARACTERS)
                .filter(|(tail, _)| *tail > head)?;
            let is_large = text.chars().count() >= environment.settings.ccr.min_chars
                && !text.contains(MARKER);
            is_large.then(|| {
                format!(
                    "{}… [{}] …{}",
                    &text[..head],
                    reference(segment),
                    &text[tail..]
                )
            })
        })
    }
}

pub struct Ionizer;

impl Engine for Ionizer {
    fn id(&self) -> &'static str {
        "ionizer"
    }

    fn summary(&self) -> &'static str {
        "Samples very large JSON arrays, and stores the rest for the reader to retrieve (lossy)"
    }

    fn skip_reason(&self, document: &Document, environment: &Environment) -> Option<String> {
        Ccr.skip_reason(document, environment)
    }

    fn run(&self, document: &Document, environment: &Environment) -> Vec<Rewrite> {
        let settings = &environment.settings.ionizer;
        replace(document, environment, "ionizer", |segment| {
            let root = json::parse(segment.original.trim_start_matches('\u{feff}')).ok()?;
            let (text, kept, had) =
                sample::write(&root, settings.threshold, settings.target_rows, false);
            (kept < had).then(|| {
                format!(
                    "{text}\n[ionizer: kept {kept}/{had} rows; full → {}]",
                    reference(segment)
                )
            })
        })
    }
}

fn reference(segment: &Segment) -> String {
    format!(
        "{MARKER}{} chars={}",
        Originals::hash_of(&segment.original),
        segment.original.chars().count()
    )
}

/// What the reader is to do with a hash, or why it cannot fetch anything.
fn means_of_retrieval(
    document: &Document,
    environment: &Environment,
) -> Result<String, &'static str> {
    let tool = document
        .request
        .iter()
        .flat_map(|request| &request.tools)
        .find(|tool| sets::RETRIEVE_TOOL.is_match(tool));
    match tool {
        _ if !environment.may_save => Err("originals cannot be saved"),
        Some(tool) => Ok(format!("call the {tool} tool with that hash")),
        None if environment.settings.ccr.reader_has_shell => {
            Ok("run `omnicompress show HASH`".into())
        }
        None => Err("the request has no retrieve tool, and ccr.readerHasShell is off"),
    }
}

/// The note goes with the first block, not into the system prompt, where it would change all that was cached.
fn replace(
    document: &Document,
    environment: &Environment,
    technique: &'static str,
    shorten: impl Fn(&Segment) -> Option<String>,
) -> Vec<Rewrite> {
    let Ok(means) = means_of_retrieval(document, environment) else {
        return Vec::new();
    };
    let mut is_explained = false;
    let rewrites = document.segments.iter().enumerate().filter_map(|(index, segment)| {
        is_explained |= segment.text().contains(PROTOCOL);
        let was_retrieved = segment.source.is_retrieval();
        let mut text =
            (matches!(segment.role, Role::User | Role::Tool) && !was_retrieved).then(|| shorten(segment))??;
        if !is_explained {
            text += &format!(
                "\n{PROTOCOL} A CCR marker stands for text that was left out. To read it, {means}, copied exactly.\n"
            );
        }
        (segment.tokens_with(&text) < segment.tokens).then_some(())?;
        is_explained = true;
        Some(Rewrite { saves_original: true, is_digest: true, ..Rewrite::new(index, text, technique) })
    });
    rewrites.collect()
}
