//! Sets of line patterns. Built-in sets are DFAs read in place; users' sets are compiled when first needed.
//!
//! Patterns match bytes: `\w`, `\d`, `\s` and `\b` are ASCII, and matching takes linear time.

mod dfa;
mod javascript;
pub mod transitions;
pub mod user;

pub use dfa::{Density, Embedded, Span, embedded_bytes};

use dfa::Dfa;
use regex_automata::{Input, MatchKind, PatternSet, meta, util::syntax};
use std::{ops::ControlFlow, sync::OnceLock};

/// The sets of every `patterns.toml` in `src/`.
pub mod sets {
    use super::{Embedded, Patterns};
    include!(concat!(env!("OUT_DIR"), "/sets.rs"));
}

pub struct Patterns {
    embedded: Option<Embedded>,
    matcher: OnceLock<Matcher>,
    capturers: OnceLock<Vec<Capturer>>,
}

/// Boxed, because every built-in set has room for one in the binary's data.
enum Matcher {
    BuiltIn(Box<Dfa>),
    Compiled(Box<meta::Regex>),
}

/// A pattern's source, and the regex for its groups once a match has needed them.
struct Capturer {
    source: String,
    regex: OnceLock<Option<meta::Regex>>,
}

impl Capturer {
    fn new(source: &str) -> Self {
        Self {
            source: source.into(),
            regex: OnceLock::new(),
        }
    }

    fn regex(&self) -> Option<&meta::Regex> {
        let compile = || {
            // The line is known to match, so the engines that are quick to reject are not worth building.
            let config = meta::Config::new()
                .auto_prefilter(false)
                .hybrid(false)
                .dfa(false)
                .onepass(false);
            builder(config).build(&self.source).ok()
        };
        self.regex.get_or_init(compile).as_ref()
    }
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
        let config = meta::Config::new().match_kind(MatchKind::All);
        let regex = builder(config).build_many(sources).map_err(|error| {
            let index = error.pattern().map_or(0, |id| id.as_usize());
            let cause = match error.syntax_error() {
                Some(cause) => cause.to_string(),
                None => error.to_string(),
            };
            (index, last_line(&cause))
        })?;
        let capturers: Vec<_> = sources.iter().copied().map(Capturer::new).collect();
        Ok(Self {
            embedded: None,
            matcher: Matcher::Compiled(Box::new(regex)).into(),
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
        let mut replaced = Vec::with_capacity(text.len());
        let mut copied = 0;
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
        let capturers = self
            .capturers
            .get_or_init(|| self.built_in().sources().map(Capturer::new).collect());
        capturers.get(index)?.regex()
    }

    fn built_in(&self) -> Embedded {
        self.embedded.expect("a set is embedded or compiled")
    }

    fn search(&self, text: &str, mut found: impl FnMut(usize, usize) -> ControlFlow<()>) {
        let load = || Matcher::BuiltIn(Box::new(Dfa::load(self.built_in())));
        match self.matcher.get_or_init(load) {
            Matcher::BuiltIn(dfa) => dfa.search(text, found),
            Matcher::Compiled(regex) => {
                let mut matches = PatternSet::new(regex.pattern_len());
                regex.which_overlapping_matches(&Input::new(text), &mut matches);
                for id in matches.iter() {
                    if found(id.as_usize(), text.len()).is_break() {
                        return;
                    }
                }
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

fn builder(config: meta::Config) -> meta::Builder {
    let mut builder = meta::Builder::new();
    builder
        .configure(config.utf8_empty(false))
        .syntax(syntax::Config::new().unicode(false).utf8(false));
    builder
}
