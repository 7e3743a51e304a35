//! Compiles sets of patterns into DFAs inside one blob, which `src/pattern` reads in place.

use crate::Result;
use regex_automata::{
    MatchKind,
    dfa::{StartKind, dense},
    nfa::thompson,
    util::syntax,
};

const SIZE_LIMIT: usize = 48 << 20;

#[derive(Default)]
pub struct Blob(pub Vec<u8>);

impl Blob {
    /// Appends `bytes`, aligned for a dense DFA, and gives their range as Rust source.
    pub fn add(&mut self, bytes: &[u8]) -> String {
        self.0.resize(self.0.len().next_multiple_of(8), 0);
        self.0.extend_from_slice(bytes);
        format!("({}, {})", self.0.len() - bytes.len(), self.0.len())
    }

    /// Appends a set and gives its `Embedded` as Rust source. A dense DFA is faster and ten times the size.
    pub fn add_patterns(&mut self, patterns: &[&str], dense: bool) -> Result<String> {
        let anchored: Vec<String> = patterns
            .iter()
            .map(|pattern| match pattern.starts_with('^') {
                true => pattern.to_string(),
                false => format!("(?s:.*?)(?:{pattern})"),
            })
            .collect();
        let dfa = dense::Builder::new()
            .configure(
                dense::Config::new()
                    .match_kind(MatchKind::All)
                    .start_kind(StartKind::Anchored)
                    .accelerate(false)
                    .dfa_size_limit(Some(SIZE_LIMIT)),
            )
            .syntax(syntax::Config::new().unicode(false).utf8(false))
            .thompson(thompson::Config::new().utf8(false))
            .build_many(&anchored)
            .map_err(|error| format!("{error:?}"))?;
        let little_endian = std::env::var("CARGO_CFG_TARGET_ENDIAN")? == "little";
        let (bytes, padding) = match (dense, little_endian) {
            (true, true) => dfa.to_bytes_little_endian(),
            (true, false) => dfa.to_bytes_big_endian(),
            (false, true) => (dfa.to_sparse()?.to_bytes_little_endian(), 0),
            (false, false) => (dfa.to_sparse()?.to_bytes_big_endian(), 0),
        };
        let dfa = self.add(&bytes[padding..]);
        let sources = self.add(patterns.join("\0").as_bytes());
        Ok(format!(
            "Embedded {{ dfa: {dfa}, sources: {sources}, dense: {dense} }}"
        ))
    }
}
