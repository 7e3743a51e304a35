//! What is left of a tool's result when it has little room, by the kind of result.

use super::ages::{self, Tier};
use crate::{
    document::{
        Segment,
        content::{self, Content},
    },
    engine::{Context, Rewrite, sample},
    output::cut,
    pattern::sets,
    text::{
        gutter::Gutter,
        json,
        line::{self, Hold, Line, Part, Rank, counted},
    },
};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

const LONGEST_SIGNATURE: usize = 120;
const BYTES_PER_IDENTIFIER: usize = 200;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Strategies {
    pub file_content: bool,
    pub grep_search: bool,
    pub shell_output: bool,
    pub json: bool,
    pub error_message: bool,
}

impl Default for Strategies {
    fn default() -> Self {
        Self {
            file_content: true,
            grep_search: true,
            shell_output: true,
            json: true,
            error_message: true,
        }
    }
}

/// `listed` holds the identifiers that earlier outlines have given.
pub fn shorten<'s>(
    segment: &'s Segment,
    tier: Tier,
    room: usize,
    on: &Strategies,
    context: &Context,
    listed: &mut FxHashSet<&'s str>,
) -> Option<Rewrite> {
    let text = segment.text();
    if text.len() <= room || (segment.is_raw() && !context.may_cut()) {
        return None;
    }
    let mut lines = segment.lines();
    let is_search = segment
        .source
        .command
        .programs
        .iter()
        .any(|program| sets::SEARCH_COMMAND.is_match(program));
    let is_json =
        segment.content == Content::Output && segment.original.trim_start().starts_with(['{', '[']);
    let (technique, is_on) = match is_json
        .then(|| json::parse(&segment.original).ok())
        .flatten()
    {
        Some(root) => {
            let sampled = sample::write(
                &root,
                sample::FEWEST_ROWS,
                (room / 200).max(sample::FEWEST_ROWS),
                true,
            )
            .0;
            lines = vec![Line {
                text: sampled.into(),
                mark: line::Mark {
                    origin: 1,
                    cut: 1,
                    ..Default::default()
                },
            }];
            ("json", on.json)
        }
        None if segment.content != Content::Output
            || (!is_search
                && content::looks_like_file(text.lines().collect::<Vec<_>>().into_iter())) =>
        {
            // Models copy their edits from recent reads.
            return (on.file_content && tier >= Tier::Moderate).then(|| {
                Rewrite::new(
                    0,
                    outline(segment, tier) + &identifiers(text, tier, listed),
                    "fileContent",
                )
            });
        }
        None if is_search => ("grepSearch", on.grep_search),
        None if lines.iter().any(|line| line.rank() == Rank::Failure) => {
            ("errorMessage", on.error_message)
        }
        None => ("shellOutput", on.shell_output),
    };
    for line in &mut lines {
        line.mark.hold = Hold::Free;
        // Where there is no original to look lines up in, their numbers are of no use.
        if !context.may_cut() {
            line.mark.origin = 0;
        }
    }
    if is_search {
        favour_first_hits(&mut lines);
    }
    let (lines, _) = cut::to_size(lines, room, Default::default());
    let rewrite = Rewrite::of_lines(0, &lines, text);
    is_on.then(|| Rewrite {
        techniques: vec![technique],
        marks: if context.may_cut() {
            rewrite.marks
        } else {
            Vec::new()
        },
        ..rewrite
    })
}

/// Which files match matters more than every hit in one of them.
fn favour_first_hits(lines: &mut [Line]) {
    let mut after_heading = false;
    for line in lines {
        line.mark.rank = if line.mark.part != Part::Row || after_heading {
            Rank::Warning
        } else {
            Rank::Plain
        };
        after_heading = line.mark.part == Part::Heading;
    }
}

/// A read's path and range, and its definitions: whole lines while it is recent, and later just their names.
fn outline(segment: &Segment, tier: Tier) -> String {
    let (text, files) = (
        segment.text(),
        segment.source.command.files().collect::<Vec<_>>().join(" "),
    );
    let path = segment
        .source
        .path
        .as_deref()
        .unwrap_or(if files.is_empty() { "a file" } else { &files });
    let range = ages::numbered_range(segment).map_or_else(
        || counted(text.lines().count(), "lines"),
        |range| format!("lines {}-{}", range.start(), range.end()),
    );
    if tier == Tier::Superseded {
        return format!("[{path}, {range}: removed, as a later read shows them]\n");
    }
    let definitions = text.lines().filter_map(|line| {
        let gutter = Gutter::of(line).filter(|_| segment.source.numbers_lines);
        let body = gutter.as_ref().map_or(line, |gutter| gutter.body);
        let signature = (sets::DEFINITION.is_match(body) || sets::OUTLINED.is_match(body))
            .then(|| body.trim().trim_end_matches(['{', ':', ' ']))?;
        let shown: String = if tier == Tier::Moderate {
            signature.chars().take(LONGEST_SIGNATURE).collect()
        } else {
            name_in(signature).into()
        };
        Some(gutter.map_or(String::new(), |gutter| format!("{} ", gutter.number)) + &shown)
    });
    let definitions = definitions
        .collect::<Vec<_>>()
        .join(if tier == Tier::Moderate { "\n" } else { ", " });
    match definitions.is_empty() {
        true => format!("[{path}, {range}: removed for age; read it again if needed]\n"),
        false => {
            format!("[{path}, {range}: removed for age but for this outline]\n{definitions}\n")
        }
    }
}

/// The compound names that the code uses most, which a model would otherwise misspell from memory.
fn identifiers<'t>(text: &'t str, tier: Tier, listed: &mut FxHashSet<&'t str>) -> String {
    let is_compound = |word: &&str| {
        word.len() > 5
            && (word.contains(['_', '.'])
                || word
                    .as_bytes()
                    .windows(2)
                    .any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()))
    };
    let code = text.lines().filter(|line| {
        tier != Tier::Superseded
            && !sets::DEFINITION.is_match(Gutter::of(line).map_or(line, |gutter| gutter.body))
    });
    let words = code
        .flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '.'))
        .map(|word| word.trim_matches('.'));
    let mut uses: IndexMap<&str, usize> = IndexMap::new();
    words
        .filter(is_compound)
        .filter(|word| !listed.contains(word))
        .for_each(|word| *uses.entry(word).or_default() += 1);
    uses.sort_by(|_, a, _, b| b.cmp(a));
    let most = text.len() / BYTES_PER_IDENTIFIER;
    let names: Vec<&str> = uses.into_keys().take(most).collect();
    listed.extend(&names);
    if names.is_empty() {
        String::new()
    } else {
        format!("uses: {}\n", names.join(" "))
    }
}

/// The last word before a definition's parameters or body, past the receiver of a Go method.
fn name_in(signature: &str) -> &str {
    let own = signature
        .strip_prefix("func (")
        .and_then(|rest| rest.split_once(") "))
        .map_or(signature, |(_, rest)| rest);
    let head = own.split(['(', '<', '=', '[']).next().unwrap_or(own);
    let mut words = head
        .split(' ')
        .filter(|word| !matches!(*word, "" | "struct" | "interface"));
    if signature.starts_with('#') {
        signature
    } else {
        words.next_back().unwrap_or(head)
    }
}
