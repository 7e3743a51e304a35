//! What is left of an old read of a file: its path, its definitions and the names that it uses most.

use super::ages::{self, Tier};
use crate::{
    document::Segment,
    pattern::sets,
    text::{gutter::Gutter, line::counted},
};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;

/// In characters. A longer line is minified code, or holds a body too.
const LONGEST_SIGNATURE: usize = 120;
/// One name is listed for this much code, so that the list is small beside what it replaces.
const BYTES_PER_IDENTIFIER: usize = 200;
/// Shorter names are easy to spell.
const SHORTEST_IDENTIFIER: usize = 6;

#[derive(Default)]
pub struct Outliner<'t> {
    /// The identifiers that earlier outlines have given.
    listed: FxHashSet<&'t str>,
}

impl<'t> Outliner<'t> {
    pub fn write(&mut self, segment: &'t Segment, tier: Tier) -> String {
        let title = title(segment);
        if tier == Tier::Superseded {
            return format!("[{title}: removed, as a later read shows them]\n");
        }
        let definitions = definitions(segment, tier);
        let mut outline = if definitions.is_empty() {
            format!("[{title}: removed for age; read it again if needed]\n")
        } else {
            format!("[{title}: removed for age but for this outline]\n{definitions}\n")
        };
        let names = self.new_identifiers(segment.text());
        if !names.is_empty() {
            outline += &format!("uses: {}\n", names.join(" "));
        }
        outline
    }

    /// The compound names that the code uses most, which a model would otherwise misspell from memory.
    fn new_identifiers(&mut self, text: &'t str) -> Vec<&'t str> {
        let mut uses: IndexMap<&str, usize> = IndexMap::new();
        for line in text.lines() {
            if sets::DEFINITION.is_match(Gutter::of(line).map_or(line, |gutter| gutter.body)) {
                continue;
            }
            for word in line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '.') {
                let word = word.trim_matches('.');
                if is_compound(word) && !self.listed.contains(word) {
                    *uses.entry(word).or_default() += 1;
                }
            }
        }
        uses.sort_by(|_, a, _, b| b.cmp(a));
        let most = text.len() / BYTES_PER_IDENTIFIER;
        let names: Vec<&str> = uses.into_keys().take(most).collect();
        self.listed.extend(&names);
        names
    }
}

/// The file, and which of its lines were read.
fn title(segment: &Segment) -> String {
    let files = segment.source.command.files().collect::<Vec<_>>().join(" ");
    let path = match &segment.source.path {
        Some(path) => path.as_str(),
        None if files.is_empty() => "a file",
        None => &files,
    };
    match ages::numbered_range(segment) {
        Some(range) => format!("{path}, lines {}-{}", range.start(), range.end()),
        None => format!(
            "{path}, {}",
            counted(segment.text().lines().count(), "lines")
        ),
    }
}

/// Whole signatures while the read is recent, and later just their names.
fn definitions(segment: &Segment, tier: Tier) -> String {
    let mut found = Vec::new();
    for line in segment.text().lines() {
        let gutter = if segment.source.numbers_lines {
            Gutter::of(line)
        } else {
            None
        };
        let body = gutter.as_ref().map_or(line, |gutter| gutter.body);
        if !sets::DEFINITION.is_match(body) && !sets::OUTLINED.is_match(body) {
            continue;
        }
        let signature = body.trim().trim_end_matches(['{', ':', ' ']);
        let mut shown = gutter.map_or(String::new(), |gutter| format!("{} ", gutter.number));
        if tier == Tier::Moderate {
            shown.extend(signature.chars().take(LONGEST_SIGNATURE));
        } else {
            shown += name_in(signature);
        }
        found.push(shown);
    }
    found.join(if tier == Tier::Moderate { "\n" } else { ", " })
}

fn is_compound(word: &str) -> bool {
    let is_hump = |[a, b]: &[u8; 2]| a.is_ascii_lowercase() && b.is_ascii_uppercase();
    word.len() >= SHORTEST_IDENTIFIER
        && (word.contains(['_', '.']) || word.as_bytes().array_windows().any(is_hump))
}

/// The last word before a definition's parameters or body, past the receiver of a Go method.
fn name_in(signature: &str) -> &str {
    let is_heading = signature.starts_with('#');
    if is_heading {
        return signature;
    }
    let own = signature
        .strip_prefix("func (")
        .and_then(|rest| rest.split_once(") "))
        .map_or(signature, |(_, rest)| rest);
    let head = own.split(['(', '<', '=', '[']).next().unwrap_or(own);
    head.rsplit(' ')
        .find(|word| !matches!(*word, "" | "struct" | "interface"))
        .unwrap_or(head)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::Document;
    use std::sync::Arc;

    #[test]
    fn short_names_are_not_listed() {
        assert!(!is_compound("is_ok"));
        assert!(is_compound("is_err") && is_compound("toJson"));
    }

    #[test]
    fn the_names_listed_go_by_the_size_of_the_code() {
        let listed = |bytes: usize| {
            let code = format!("{:bytes$}", "max_size min_size");
            Outliner::default().new_identifiers(&code).len()
        };
        assert_eq!(listed(2 * BYTES_PER_IDENTIFIER - 1), 1);
        assert_eq!(listed(2 * BYTES_PER_IDENTIFIER), 2);
    }

    #[test]
    fn a_long_signature_is_cut() {
        let line = format!("def {}():", "a".repeat(LONGEST_SIGNATURE));
        let document = Document::raw(line.as_str().into(), Arc::default());
        assert_eq!(
            definitions(&document.segments[0], Tier::Moderate),
            line[..LONGEST_SIGNATURE]
        );
    }
}
