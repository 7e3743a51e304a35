//! Sets of line patterns. Built-in sets are DFAs read in place; users' sets are compiled when first needed.
//!
//! Patterns match bytes: `\w`, `\d`, `\s` and `\b` are ASCII, and matching takes linear time.

pub mod transitions;
pub mod user;

use regex_automata::{
    Anchored, Input, MatchKind, PatternSet,
    dfa::{Automaton, dense, sparse},
    meta,
    util::{primitives::StateID, syntax},
};
use std::{ops::ControlFlow, sync::OnceLock};

/// The sets of `filters/patterns.toml`.
pub mod sets {
    use super::{Embedded, Patterns};
    include!(concat!(env!("OUT_DIR"), "/sets.rs"));
}

#[repr(C, align(8))]
struct Aligned<T: ?Sized>(T);
static BLOB: &Aligned<[u8]> = &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/patterns.bin")));

/// A range of the blob that the build script wrote. Offsets, unlike pointers, need no relocation at start-up.
pub type Span = (u32, u32);

pub fn embedded_bytes((start, end): Span) -> &'static [u8] {
    &BLOB.0[start as usize..end as usize]
}

#[derive(Clone, Copy)]
pub struct Embedded {
    pub dfa: Span,
    pub sources: Span,
    pub dense: bool,
}

pub struct Patterns {
    embedded: Option<Embedded>,
    matcher: OnceLock<Box<Matcher>>,
    /// Each pattern's source, and the regex for its groups once a match has needed them.
    capturers: OnceLock<Vec<(String, OnceLock<Option<meta::Regex>>)>>,
}

enum Matcher {
    Dense(dense::DFA<&'static [u32]>),
    /// With its offset in the blob.
    Sparse(sparse::DFA<&'static [u8]>, u32),
    Compiled(meta::Regex),
}

impl Patterns {
    pub const fn embedded(embedded: Embedded) -> Self {
        Self {
            embedded: Some(embedded),
            matcher: OnceLock::new(),
            capturers: OnceLock::new(),
        }
    }

    /// Compiles a user's patterns. An error gives the index of the pattern at fault and the cause.
    pub fn compile(sources: &[&str]) -> Result<Self, (usize, String)> {
        let regex = compile_set(sources).map_err(|error| {
            let cause = error
                .syntax_error()
                .map_or_else(|| error.to_string(), ToString::to_string);
            (
                error.pattern().map_or(0, |id| id.as_usize()),
                last_line(&cause),
            )
        })?;
        let capturers: Vec<_> = sources
            .iter()
            .map(|source| (source.to_string(), OnceLock::new()))
            .collect();
        Ok(Self {
            embedded: None,
            matcher: Box::new(Matcher::Compiled(regex)).into(),
            capturers: capturers.into(),
        })
    }

    pub fn is_match(&self, text: &str) -> bool {
        let mut found = false;
        self.search(text, |_, _| {
            found = true;
            ControlFlow::Break(())
        });
        found
    }

    /// Calls `found` with the index of every pattern that matches, possibly more than once.
    pub fn each(&self, text: &str, mut found: impl FnMut(usize)) {
        self.search(text, |index, _| {
            found(index);
            ControlFlow::Continue(())
        });
    }

    /// Calls `found` with the index and the end of every match of a built-in set, from left to right.
    pub fn each_end(&self, text: &str, mut found: impl FnMut(usize, usize)) {
        self.search(text, |index, end| {
            found(index, end);
            ControlFlow::Continue(())
        });
    }

    /// What follows the longest match of a built-in set.
    pub fn strip<'t>(&self, text: &'t str) -> Option<&'t str> {
        let mut longest = None;
        self.search(text, |_, end| {
            longest = Some(end);
            ControlFlow::Continue(())
        });
        text.get(longest?..)
    }

    /// `text` with each match of pattern `index` replaced by `template`, in which `$1` and `${name}` expand.
    pub fn replace(&self, index: usize, text: &str, template: &str) -> String {
        let Some(regex) = self.capturer(index) else {
            return text.into();
        };
        let (mut replaced, mut copied) = (Vec::with_capacity(text.len()), 0);
        for captures in regex.captures_iter(text) {
            let Some(found) = captures.get_match() else {
                continue;
            };
            replaced.extend_from_slice(&text.as_bytes()[copied..found.start()]);
            captures.interpolate_bytes_into(text.as_bytes(), template.as_bytes(), &mut replaced);
            copied = found.end();
        }
        replaced.extend_from_slice(&text.as_bytes()[copied..]);
        String::from_utf8(replaced).unwrap_or_else(|_| text.into())
    }

    /// `template`, expanded with the groups of the first match of pattern `index`.
    pub fn expand(&self, index: usize, text: &str, template: &str) -> Option<String> {
        let captures = self.capturer(index)?.captures_iter(text).next()?;
        String::from_utf8(captures.interpolate_bytes(text.as_bytes(), template.as_bytes())).ok()
    }

    fn capturer(&self, index: usize) -> Option<&meta::Regex> {
        let (source, regex) = self
            .capturers
            .get_or_init(|| {
                self.embedded
                    .into_iter()
                    .flat_map(sources)
                    .map(|source| (source.into(), OnceLock::new()))
                    .collect()
            })
            .get(index)?;
        // The line is known to match, so the engines that are quick to reject are not worth building.
        let config = meta::Config::new()
            .auto_prefilter(false)
            .hybrid(false)
            .dfa(false)
            .onepass(false);
        regex
            .get_or_init(|| builder(config).build(source).ok())
            .as_ref()
    }

    fn search(&self, text: &str, mut found: impl FnMut(usize, usize) -> ControlFlow<()>) {
        match &**self
            .matcher
            .get_or_init(|| Box::new(load(self.embedded.expect("a set is embedded or compiled"))))
        {
            Matcher::Dense(dfa) => {
                walk(dfa, |state, byte| dfa.next_state(state, byte), text, found);
            }
            Matcher::Sparse(dfa, offset) if transitions::is_on() => {
                walk(
                    dfa,
                    |state, byte| {
                        transitions::next(*offset, state, byte, || dfa.next_state(state, byte))
                    },
                    text,
                    found,
                );
            }
            Matcher::Sparse(dfa, _) => {
                walk(dfa, |state, byte| dfa.next_state(state, byte), text, found);
            }
            Matcher::Compiled(regex) => {
                let mut matches = PatternSet::new(regex.pattern_len());
                regex.which_overlapping_matches(&Input::new(text), &mut matches);
                _ = matches
                    .iter()
                    .try_for_each(|id| found(id.as_usize(), text.len()));
            }
        }
    }
}

/// The line of a regex error that names the cause; the lines above it draw the pattern.
pub fn last_line(error: &str) -> String {
    error
        .lines()
        .last()
        .unwrap_or_default()
        .trim_start_matches("error: ")
        .into()
}

fn compile_set(sources: &[&str]) -> Result<meta::Regex, Box<meta::BuildError>> {
    Ok(builder(meta::Config::new().match_kind(MatchKind::All)).build_many(sources)?)
}

fn sources(embedded: Embedded) -> impl Iterator<Item = &'static str> {
    str::from_utf8(embedded_bytes(embedded.sources))
        .unwrap_or_default()
        .split('\0')
}

fn builder(config: meta::Config) -> meta::Builder {
    let mut builder = meta::Builder::new();
    builder
        .configure(config.utf8_empty(false))
        .syntax(syntax::Config::new().unicode(false).utf8(false));
    builder
}

fn load(embedded: Embedded) -> Matcher {
    let bytes = embedded_bytes(embedded.dfa);
    // SAFETY: the build script serialised these bytes with the same version of the library, for this
    // target's byte order. Validating them would read every page of the DFA.
    let matcher = unsafe {
        match embedded.dense {
            true => dense::DFA::from_bytes_unchecked(bytes).map(|(dfa, _)| Matcher::Dense(dfa)),
            false => sparse::DFA::from_bytes_unchecked(bytes)
                .map(|(dfa, _)| Matcher::Sparse(dfa, embedded.dfa.0)),
        }
    };
    matcher.expect("the build script writes valid DFAs")
}

/// Reports every pattern and end at which it matches. A DFA enters a match state one byte late.
fn walk(
    dfa: &impl Automaton,
    step: impl Fn(StateID, u8) -> StateID,
    text: &str,
    mut found: impl FnMut(usize, usize) -> ControlFlow<()>,
) {
    let Ok(mut state) = dfa.start_state_forward(&Input::new(text).anchored(Anchored::Yes)) else {
        return;
    };
    let mut report = |state, end| {
        (0..dfa.match_len(state))
            .try_for_each(|nth| found(dfa.match_pattern(state, nth).as_usize(), end))
    };
    for (at, &byte) in text.as_bytes().iter().enumerate() {
        state = step(state, byte);
        if dfa.is_special_state(state)
            && (dfa.is_dead_state(state)
                || (dfa.is_match_state(state) && report(state, at).is_break()))
        {
            return;
        }
    }
    state = dfa.next_eoi_state(state);
    if dfa.is_match_state(state) {
        _ = report(state, text.len());
    }
}
