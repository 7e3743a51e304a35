//! Compiles sets of patterns into DFAs inside one blob, which `src/pattern` reads in place.

use crate::Result;
use regex_automata::{
    MatchKind,
    dfa::{StartKind, dense},
    nfa::thompson,
    util::syntax,
};

/// A set whose states multiply fails the build here, before it exhausts memory.
const SIZE_LIMIT: usize = 48 << 20;
/// That of the blob in `src/pattern`, where a dense DFA is read in place as words.
const ALIGNMENT: usize = 8;

/// A dense DFA is faster and ten times the size.
#[derive(Clone, Copy, Debug)]
pub enum Density {
    Dense,
    Sparse,
}

#[derive(Default)]
pub struct Blob {
    pub bytes: Vec<u8>,
}

impl Blob {
    /// Appends `bytes`, aligned, and gives their range as Rust source.
    pub fn add(&mut self, bytes: &[u8]) -> String {
        let start = self.bytes.len().next_multiple_of(ALIGNMENT);
        self.bytes.resize(start, 0);
        self.bytes.extend_from_slice(bytes);
        format!("({start}, {})", self.bytes.len())
    }

    /// Appends a set and gives its `Embedded` as Rust source.
    pub fn add_patterns(&mut self, patterns: &[&str], density: Density) -> Result<String> {
        let dfa = self.add(&serialise(&compile(patterns)?, density)?);
        let sources = self.add(patterns.join("\0").as_bytes());
        Ok(format!(
            "Embedded {{ dfa: {dfa}, sources: {sources}, density: crate::pattern::Density::{density:?} }}"
        ))
    }
}

fn compile(patterns: &[&str]) -> Result<dense::DFA<Vec<u32>>> {
    let anchored: Vec<String> = patterns.iter().copied().map(anchored).collect();
    let config = dense::Config::new()
        .match_kind(MatchKind::All)
        .start_kind(StartKind::Anchored)
        .accelerate(false)
        .dfa_size_limit(Some(SIZE_LIMIT));
    let dfa = dense::Builder::new()
        .configure(config)
        .syntax(syntax::Config::new().unicode(false).utf8(false))
        .thompson(thompson::Config::new().utf8(false))
        .build_many(&anchored)
        .map_err(|error| format!("{error:?}"))?;
    Ok(dfa)
}

/// Every search is anchored, so a pattern that may match anywhere skips what precedes it.
fn anchored(pattern: &str) -> String {
    if pattern.starts_with('^') {
        pattern.into()
    } else {
        format!("(?s:.*?)(?:{pattern})")
    }
}

/// In the byte order of the target.
fn serialise(dfa: &dense::DFA<Vec<u32>>, density: Density) -> Result<Vec<u8>> {
    let is_little_endian = std::env::var("CARGO_CFG_TARGET_ENDIAN")? == "little";
    let unpadded = |(bytes, padding): (Vec<u8>, usize)| bytes[padding..].to_vec();
    Ok(match density {
        Density::Dense if is_little_endian => unpadded(dfa.to_bytes_little_endian()),
        Density::Dense => unpadded(dfa.to_bytes_big_endian()),
        Density::Sparse if is_little_endian => dfa.to_sparse()?.to_bytes_little_endian(),
        Density::Sparse => dfa.to_sparse()?.to_bytes_big_endian(),
    })
}
