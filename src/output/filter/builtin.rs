//! The filters of `filters/`, embedded by the build script. Only one that is chosen is ever decoded.

use super::{Filter, spec::FilterSpec};
use crate::pattern::{Embedded, Patterns, Span, embedded_bytes};
use std::sync::OnceLock;

struct Builtin {
    spec: Span,
    patterns: Embedded,
    toml: Span,
}

/// A command or signature pattern.
struct Selector {
    owner: u16,
    /// All of it, where the index has only its start.
    whole: Option<Patterns>,
}

include!(concat!(env!("OUT_DIR"), "/builtin.rs"));

/// Filters are numbered from 0 in order of priority.
pub const COUNT: usize = BUILTIN.len();

pub fn get(index: usize) -> &'static Filter {
    static DECODED: [OnceLock<Box<Filter>>; COUNT] = [const { OnceLock::new() }; COUNT];
    DECODED[index].get_or_init(|| {
        let (name, spec): (String, FilterSpec) =
            serde_json::from_slice(embedded_bytes(BUILTIN[index].spec))
                .expect("the build script writes valid specs");
        Box::new(Filter {
            name,
            spec,
            patterns: Patterns::embedded(BUILTIN[index].patterns),
        })
    })
}

/// The file that defines the filter.
pub fn toml(index: usize) -> &'static str {
    str::from_utf8(embedded_bytes(BUILTIN[index].toml)).expect("TOML is UTF-8")
}

pub fn each_for_command(command: &str, found: impl FnMut(usize)) {
    select(&COMMAND_STARTS, &COMMANDS, command, found);
}

pub fn each_for_line(line: &str, found: impl FnMut(usize)) {
    select(&SIGNATURE_STARTS, &SIGNATURES, line, found);
}

fn select(starts: &Patterns, selectors: &[Selector], text: &str, mut found: impl FnMut(usize)) {
    let mut last = None;
    starts.each(text, |index| {
        // A pattern is reported once for each place where it matches.
        if last.replace(index) == Some(index) {
            return;
        }
        let selector = &selectors[index];
        if selector
            .whole
            .as_ref()
            .is_none_or(|whole| whole.is_match(text))
        {
            found(selector.owner.into());
        }
    });
}
