//! The built-in packs, as the build script laid them out.

use super::{phrases::Table, spec::Pack};
use crate::pattern::Span;
use fst::raw::Fst;
use std::sync::OnceLock;

static TABLES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/rules.bin"));
static SOURCES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/rule-sources.bin"));
const VALID: &str = "the build script checks the built-in packs";

pub struct Builtin {
    pub code: &'static str,
    table: Span,
    entries: Span,
    packs: Span,
    words: Span,
}

include!(concat!(env!("OUT_DIR"), "/rules.rs"));

fn part(blob: &'static [u8], (start, end): Span) -> &'static [u8] {
    &blob[start as usize..end as usize]
}

pub fn lexicon() -> Fst<&'static [u8]> {
    Fst::new(part(TABLES, LEXICON)).expect(VALID)
}

/// The table of the language at `index` in `ALL`.
pub fn table(index: usize) -> &'static Table {
    static LOADED: [OnceLock<Table>; COUNT] = [const { OnceLock::new() }; COUNT];
    LOADED[index].get_or_init(|| {
        let entries = serde_json::from_slice(part(TABLES, ALL[index].entries)).expect(VALID);
        Table::new(part(TABLES, ALL[index].table).into(), entries)
    })
}

impl Builtin {
    pub fn packs(&self) -> Vec<Pack> {
        serde_json::from_slice(part(SOURCES, self.packs)).expect(VALID)
    }

    pub fn negations_and_conditions(&self) -> Vec<String> {
        let words: serde_json::Value =
            serde_json::from_slice(part(SOURCES, self.words)).expect(VALID);
        let lists = ["negations", "conditions"]
            .into_iter()
            .filter_map(|list| words[list].as_array());
        lists
            .flatten()
            .filter_map(|word| Some(word.as_str()?.into()))
            .collect()
    }
}
