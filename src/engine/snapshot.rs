//! The `mcp-accessibility` engine: a browser's accessibility snapshot, without what it says twice.

use super::{Context, Engine, Kind, Reach, Rewrite, Traits};
use crate::{
    document::{Document, Role, content::Content},
    pattern::sets,
    text::line::{self, Hold, Line, Part, Rank, counted},
};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const DEEPEST: usize = 200;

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
        let cuts = (context.may_cut() && context.reach == Reach::Everything).then_some(settings);
        let rewrites = document.of_role(Role::Tool).filter_map(|(index, segment)| {
            let text = segment.text();
            let is_candidate =
                segment.content == Content::Output && text.len() >= settings.min_length_to_process;
            (is_candidate && memchr::memmem::find(text.as_bytes(), b"[ref=").is_some())
                .then_some(())?;
            text.lines()
                .filter(|line| sets::SNAPSHOT_NODE.is_match(line))
                .nth(2)?;
            let lines: Vec<Line> = line::split(text, segment.place.first_line).collect();
            Some(Rewrite {
                techniques: vec!["snapshot"],
                ..Rewrite::of_lines(index, &shrink(&lines, cuts), text)
            })
        });
        rewrites.collect()
    }
}

struct Node<'l, 'a> {
    /// Its own line and those of all its descendants.
    lines: &'l [Line<'a>],
    text: String,
    children: Vec<Node<'l, 'a>>,
}

fn shrink<'a>(lines: &[Line<'a>], cuts: Option<&Settings>) -> Vec<Line<'a>> {
    let is_node = |line: &Line| line.text.trim_start().starts_with("- ") && line.indent() < DEEPEST;
    let mut out = Vec::new();
    for run in lines.chunk_by(|a, b| is_node(a) && is_node(b)) {
        match run
            .iter()
            .any(|line| sets::SNAPSHOT_NODE.is_match(&line.text))
            && is_node(&run[0])
        {
            true => write(&parse(run), 0, cuts, &mut out),
            false => out.extend_from_slice(run),
        }
    }
    let mut size = 0;
    let over = cuts.and_then(|settings| {
        out.iter().position(|line| {
            size += line.text.chars().count() + 1;
            size > settings.max_text_chars && settings.max_text_chars > 0
        })
    });
    if let Some(first) = over.map(|at| out[at].mark.origin) {
        out.retain(|line| line.mark.origin < first);
        out.push(gap(&lines[(first - lines[0].mark.origin) as usize..], 0));
    }
    out.iter_mut().for_each(|line| line.mark.hold = Hold::Exact);
    out
}

fn parse<'l, 'a>(mut lines: &'l [Line<'a>]) -> Vec<Node<'l, 'a>> {
    let mut nodes = Vec::new();
    while let Some(first) = lines.first() {
        let length = 1 + lines[1..]
            .iter()
            .take_while(|line| line.indent() > first.indent())
            .count();
        let own = lines.split_off(..length).unwrap_or_default();
        let text = &first.text.trim_start()[2..];
        let text = if length > 1 {
            text.strip_suffix(':').unwrap_or(text)
        } else {
            text
        };
        let mut node = Node {
            lines: own,
            text: text.into(),
            children: parse(&own[1..]),
        };
        match node.text.as_str() {
            "generic" | "generic:" | "text:" | "text: \"\"" => nodes.append(&mut node.children),
            _ => nodes.push(node.simplified()),
        }
    }
    nodes
}

impl Node<'_, '_> {
    fn role(&self) -> &str {
        self.text
            .trim_start_matches('\'')
            .split([' ', ':'])
            .next()
            .unwrap_or_default()
    }

    fn name(&self) -> Option<&str> {
        let attributes = self
            .text
            .find("\" [")
            .or_else(|| self.text.strip_suffix('"').map(str::len))?;
        self.text
            .get(..attributes)?
            .strip_prefix(self.role())?
            .strip_prefix(" \"")
    }

    /// The words that a browser would give the node as its name, without spaces.
    fn words(&self) -> String {
        let value = self
            .text
            .split_once("]: ")
            .or(self.text.split_once(": "))
            .filter(|_| !self.text.starts_with('/'))
            .map(|(_, value)| value.trim_matches('"'));
        match self.name().or(value) {
            Some(words) => words.replace(' ', ""),
            None => self.children.iter().map(Node::words).collect(),
        }
    }

    fn simplified(mut self) -> Self {
        if matches!(self.role(), "link" | "button") {
            self.text = self.text.replacen(" [cursor=pointer]", "", 1);
        }
        if let Some(name) = self.name().map(String::from) {
            self.children.retain(|child| {
                child
                    .text
                    .strip_prefix("text: ")
                    .is_none_or(|text| text.trim_matches('"') != name)
            });
            let is_spelt_out =
                name.replace(' ', "") == self.children.iter().map(Node::words).collect::<String>();
            if is_spelt_out
                && matches!(
                    self.role(),
                    "row"
                        | "cell"
                        | "gridcell"
                        | "columnheader"
                        | "listitem"
                        | "heading"
                        | "generic"
                )
            {
                self.text = self.text.replacen(&format!(" \"{name}\""), "", 1);
            }
        }
        if let Some(url) = self
            .children
            .first()
            .and_then(|child| child.text.strip_prefix("/url: "))
        {
            self.text += &format!(
                " {}",
                if url == "\"\"" {
                    url
                } else {
                    url.trim_matches('"')
                }
            );
            self.children.remove(0);
        }
        self
    }
}

fn write<'a>(
    nodes: &[Node<'_, 'a>],
    depth: usize,
    cuts: Option<&Settings>,
    out: &mut Vec<Line<'a>>,
) {
    for run in nodes.chunk_by(|a, b| a.role() == b.role()) {
        let collapsed = cuts.filter(|settings| {
            run.len()
                >= settings
                    .collapse_threshold
                    .max(settings.collapse_keep_head + settings.collapse_keep_tail + 1)
        });
        let middle = collapsed.map_or(0..0, |settings| {
            settings.collapse_keep_head..run.len() - settings.collapse_keep_tail
        });
        for (at, mut node) in run.iter().enumerate() {
            if at == middle.start && !middle.is_empty() {
                out.push(gap(
                    &run[middle.clone()]
                        .iter()
                        .flat_map(|node| node.lines.iter().cloned())
                        .collect::<Vec<_>>(),
                    depth,
                ));
            } else if !middle.contains(&at) {
                let (first, mut text) = (&node.lines[0], format!("{:depth$}- {}", "", node.text));
                // An only child shares its wrapper's line.
                while let [only] = &node.children[..] {
                    text.extend(
                        only.text
                            .strip_prefix("text: ")
                            .map_or([" > ", &only.text], |words| [": ", words]),
                    );
                    node = only;
                }
                out.push(first.with(text));
                write(&node.children, depth + 1, cuts, out);
            }
        }
    }
}

/// The marker for `cut`, which lists its refs.
fn gap<'a>(cut: &[Line<'a>], depth: usize) -> Line<'a> {
    let refs = cut.iter().flat_map(|line| {
        line.text
            .match_indices("[ref=")
            .filter_map(|(at, _)| line.text[at..].split_inclusive(']').next())
    });
    let (first, last) = (cut[0].mark.origin, cut[cut.len() - 1].mark.origin);
    let mut gap = cut[0].settled(
        format!(
            "{:depth$}[{} cut: {first}-{last}] {}",
            "",
            counted(cut.len(), "lines"),
            refs.collect::<String>()
        ),
        Rank::Plain,
        Part::Gap,
    );
    gap.mark.cut = cut.len() as u32;
    gap
}
