//! Messages about mistakes in what a user wrote: where the mistake is, and what was probably meant.

use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;
use std::path::Path;

/// Parses TOML, with an error that names the file, the line and the cause.
pub fn parse_toml<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let line = line_at(text, error.span().map_or(0, |span| span.start));
        anyhow!("{}:{line}: {}", path.display(), explain(error.message()))
    })
}

/// The number of the line that holds the byte at `offset`.
pub fn line_at(text: &str, offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.min(text.len())]).count()
}

/// Turns serde's list of every right name into the nearest one.
pub fn explain(error: &str) -> String {
    // The message quotes the wrong name and then each right one, in backticks.
    let mut quoted = error.split('`').skip(1).step_by(2);
    if error.starts_with("unknown field")
        && let Some(wrong) = quoted.next()
    {
        return unknown_key(wrong, quoted);
    }
    error.into()
}

pub fn unknown_key<'n>(wrong: &str, keys: impl IntoIterator<Item = &'n str>) -> String {
    format!("unknown key \"{wrong}\"{}", suggest(wrong, keys))
}

/// The end of a message about a wrong name.
pub fn suggest<'n>(wrong: &str, names: impl IntoIterator<Item = &'n str>) -> String {
    did_you_mean(nearest(wrong, names))
}

pub fn did_you_mean(name: Option<&str>) -> String {
    match name {
        Some(name) => format!("; did you mean \"{name}\"?"),
        None => String::new(),
    }
}

/// The name most like `wrong`, whatever the letter case and the joiners.
pub fn nearest<'n>(wrong: &str, names: impl IntoIterator<Item = &'n str>) -> Option<&'n str> {
    let plain = |name: &str| name.to_lowercase().replace(['_', '-'], "");
    let likeness = |name: &str| {
        let wrong = plain(wrong);
        let name = plain(name);
        // The first favours a right beginning, and the second forgives swapped letters in a short name.
        strsim::jaro_winkler(&wrong, &name)
            .max(strsim::normalized_damerau_levenshtein(&wrong, &name))
    };
    names
        .into_iter()
        .max_by(|one, other| likeness(one).total_cmp(&likeness(other)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_name_forgives_case_joiners_and_swaps() {
        let names = ["descriptions", "rtk", "session-dedup"];
        assert_eq!(nearest("rkt", names), Some("rtk"));
        assert_eq!(nearest("Session_Dedup", names), Some("session-dedup"));
    }
}
