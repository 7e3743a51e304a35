//! The `mcp-accessibility` engine: a browser's accessibility snapshot, without what it says twice.

mod tree;

use super::{Context, Engine, Kind, Reach, Rewrite, Traits};
use crate::{
    document::{Document, Role, content::Content},
    output::cut::gap,
    pattern::sets,
    text::line::{self, Hold, Line, Part, Rank},
};
use serde::{Deserialize, Serialize};
use std::{ops::Range, sync::Arc};
use tree::Node;

/// The tree is read by recursion, so lines with this much indentation stay as they are.
const TOO_DEEP: usize = 200;
/// Fewer lines may be a quotation in some other text.
const FEWEST_NODES: usize = 3;
const REF: &str = "[ref=";

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    pub enabled: bool,
    pub min_length_to_process: usize,
    pub collapse_threshold: usize,
    pub collapse_keep_head: usize,
    pub collapse_keep_tail: usize,
    pub max_text_chars: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            enabled: true,
            min_length_to_process: 2000,
            collapse_threshold: 30,
            collapse_keep_head: 10,
            collapse_keep_tail: 5,
            max_text_chars: 50_000,
        }
    }
}

pub const KIND: Kind = Kind {
    id: "mcp-accessibility",
    summary: "Removes empty nodes and wrappers from browser snapshots, keeping every ref",
    table: Some("mcpAccessibility"),
    traits: Traits {
        is_local: true,
        ..Traits::TOOL_RESULTS
    },
    build: |all| Arc::new(Snapshot(all.snapshot.clone())),
};

struct Snapshot(Settings);

impl Engine for Snapshot {
    fn skip_reason(&self, _: &Document, _: &Context) -> Option<&'static str> {
        (!self.0.enabled).then_some("it is switched off")
    }

    fn run(&self, document: &Document, context: &Context) -> Vec<Rewrite> {
        let settings = &self.0;
        // A ref is of little use without its name, so nothing is cut unless the engine was asked for by name.
        let may_cut = context.may_cut() && context.reach == Reach::Everything;
        let cuts = may_cut.then_some(settings);
        let mut rewrites = Vec::new();
        for (index, segment) in document.of_role(Role::Tool) {
            let text = segment.text();
            if segment.content != Content::Output
                || text.len() < settings.min_length_to_process
                || !is_snapshot(text)
            {
                continue;
            }
            let lines: Vec<Line> = line::split(text, segment.place.first_line).collect();
            rewrites.push(Rewrite {
                techniques: vec!["snapshot"],
                ..Rewrite::of_lines(index, &shrink(&lines, cuts), text)
            });
        }
        rewrites
    }
}

fn is_snapshot(text: &str) -> bool {
    let nodes = text
        .lines()
        .filter(|line| sets::SNAPSHOT_NODE.is_match(line));
    memchr::memmem::find(text.as_bytes(), REF.as_bytes()).is_some()
        && nodes.take(FEWEST_NODES).count() == FEWEST_NODES
}

fn is_item(line: &Line) -> bool {
    line.text.trim_start().starts_with(tree::BULLET) && line.indent() < TOO_DEEP
}

/// `cuts` has the limits, where cuts are allowed.
fn shrink<'a>(lines: &[Line<'a>], cuts: Option<&Settings>) -> Vec<Line<'a>> {
    let mut out = Vec::new();
    for run in lines.chunk_by(|a, b| is_item(a) && is_item(b)) {
        if is_item(&run[0])
            && run
                .iter()
                .any(|line| sets::SNAPSHOT_NODE.is_match(&line.text))
        {
            write(&tree::parse(run), 0, cuts, &mut out);
        } else {
            out.extend_from_slice(run);
        }
    }
    if let Some(settings) = cuts
        && let Some(first) = first_beyond(&out, settings.max_text_chars)
    {
        log::debug!("mcp-accessibility: cut from line {first}, which passes maxTextChars");
        out.retain(|line| line.mark.origin < first);
        out.push(gap(&lines[(first - lines[0].mark.origin) as usize..], 0));
    }
    for line in &mut out {
        line.mark.hold = Hold::Exact;
    }
    out
}

/// The number of the first line that does not fit in `most_chars`, of which 0 means no limit.
fn first_beyond(lines: &[Line], most_chars: usize) -> Option<u32> {
    if most_chars == 0 {
        return None;
    }
    let mut chars = 0;
    for line in lines {
        chars += line.text.chars().count() + 1;
        if chars > most_chars {
            return Some(line.mark.origin);
        }
    }
    None
}

fn write<'a>(
    nodes: &[Node<'_, 'a>],
    depth: usize,
    cuts: Option<&Settings>,
    out: &mut Vec<Line<'a>>,
) {
    for run in nodes.chunk_by(|a, b| a.role() == b.role()) {
        let middle = cuts.and_then(|settings| collapsed(run.len(), settings));
        let Some(middle) = middle else {
            write_each(run, depth, cuts, out);
            continue;
        };
        let cut: Vec<Line> = run[middle.clone()]
            .iter()
            .flat_map(|node| node.lines)
            .cloned()
            .collect();
        write_each(&run[..middle.start], depth, cuts, out);
        out.push(gap(&cut, depth));
        write_each(&run[middle.end..], depth, cuts, out);
    }
}

/// Which of this many siblings of one role are cut.
fn collapsed(siblings: usize, settings: &Settings) -> Option<Range<usize>> {
    let middle = settings.collapse_keep_head..siblings.saturating_sub(settings.collapse_keep_tail);
    (siblings >= settings.collapse_threshold && !middle.is_empty()).then_some(middle)
}

fn write_each<'a>(
    nodes: &[Node<'_, 'a>],
    depth: usize,
    cuts: Option<&Settings>,
    out: &mut Vec<Line<'a>>,
) {
    for node in nodes {
        let mut text = format!("{:depth$}- {}", "", node.text);
        let mut innermost = node;
        // An only child shares its wrapper's line.
        while let [only] = &innermost.children[..] {
            match only.plain_text() {
                Some(words) => text.extend([": ", words]),
                None => text.extend([" > ", &only.text]),
            }
            innermost = only;
        }
        out.push(node.lines[0].with(text));
        write(&innermost.children, depth + 1, cuts, out);
    }
}

/// The marker for `cut`, which lists its refs.
fn gap<'a>(cut: &[Line<'a>], depth: usize) -> Line<'a> {
    let first = cut[0].mark.origin;
    let last = cut[cut.len() - 1].mark.origin;
    let marker = gap::text(cut.len(), Some(first..=last));
    let mut text = format!("{:depth$}{marker} ", "");
    for line in cut {
        for (at, _) in line.text.match_indices(REF) {
            text.extend(line.text[at..].split_inclusive(']').next());
        }
    }
    let mut gap = cut[0].settled(text, Rank::Plain, Part::Gap);
    gap.mark.cut = cut.len() as u32;
    gap
}

#[cfg(test)]
mod tests {
    use super::*;

    const BUTTON: &str = "- button \"Go\" [ref=e1]\n";

    #[test]
    fn a_snapshot_has_several_nodes() {
        assert!(!is_snapshot(&BUTTON.repeat(FEWEST_NODES - 1)));
        assert!(is_snapshot(&BUTTON.repeat(FEWEST_NODES)));
    }

    #[test]
    fn very_deep_lines_are_not_parsed() {
        let is_parsed =
            |indent| line::split(&(" ".repeat(indent) + BUTTON), 1).all(|line| is_item(&line));
        assert!(is_parsed(TOO_DEEP - 1));
        assert!(!is_parsed(TOO_DEEP));
    }

    #[test]
    fn siblings_collapse_from_the_threshold_on() {
        assert_eq!(collapsed(29, &Settings::default()), None);
        assert_eq!(collapsed(30, &Settings::default()), Some(10..25));
    }
}
