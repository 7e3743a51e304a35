//! Compiler and linter diagnostics, grouped so that a path or a repeated message is said once.

mod parse;

use super::{Context, Step};
use crate::document::line::{Hold, Line, Part, Rank};
use indexmap::IndexMap;
use parse::{Diagnostic, Parser};
use rustc_hash::FxBuildHasher;

type Ordered<K, V> = IndexMap<K, V, FxBuildHasher>;

/// More locations than this on one line would be cut by the budget all together.
const LOCATIONS_PER_LINE: usize = 60;

pub fn apply(lines: &mut Vec<Line>, context: Context) -> bool {
    super::rewrite(lines, Hold::Free, |lines| {
        let (length, diagnostics) = Parser::new(lines, context.intensity).run();
        (length > 0).then(|| Step::Replace(length, write(&diagnostics, lines)))
    })
}

/// Diagnostics that say the same thing, by file.
type Group<'d> = Ordered<&'d str, Vec<&'d Diagnostic>>;

#[derive(PartialEq, Eq, Hash)]
enum Block<'d> {
    File(&'d str),
    /// One message in several files.
    Message(usize),
}

fn write<'a>(diagnostics: &[Diagnostic], lines: &[Line<'a>]) -> Vec<Line<'a>> {
    let mut groups: Ordered<_, Group> = Ordered::default();
    for diagnostic in diagnostics {
        let group = groups.entry((&diagnostic.message, &diagnostic.details)).or_default();
        group.entry(&diagnostic.path).or_default().push(diagnostic);
    }
    let mut blocks: Ordered<Block, Vec<Vec<&Diagnostic>>> = Ordered::default();
    for (index, ((message, details), group)) in groups.into_iter().enumerate() {
        let said = message.len() + details.iter().map(String::len).sum::<usize>();
        if said * (group.len() - 1) > group.keys().map(|path| path.len()).sum() {
            blocks.insert(Block::Message(index), vec![group.into_values().flatten().collect()]);
        } else {
            group.into_iter().for_each(|(path, same)| blocks.entry(Block::File(path)).or_default().push(same));
        }
    }

    // Inside a test's report the diagnostics stay indented under it.
    let margin = if lines[0].indent() > 0 { " " } else { "" };
    let mut out = Vec::new();
    for (block, mut entries) in blocks {
        let mut push =
            |at: usize, text: String, rank, part| out.push(lines[at].settled(format!("{margin}{text}"), rank, part));
        let heading = if let (Block::File(path), 2..) = (block, entries.len()) { Some(path) } else { None };
        entries.sort_by_key(|same| same[0].at);
        heading.inspect(|path| push(entries[0][0].at, path.to_string(), Rank::Plain, Part::Heading));
        let part = if heading.is_some() { Part::Row } else { Part::Body };
        for same in entries.iter().flat_map(|same| same.chunks(LOCATIONS_PER_LINE)) {
            let first = same[0];
            let separator = if heading.is_some() { "" } else { ":" };
            push(first.at, format!("{}{separator} {}", locations(same, heading), first.message), first.rank, part);
            first.details.iter().for_each(|detail| push(first.at, format!(" {detail}"), Rank::Plain, part));
        }
    }
    out
}

/// `a.rs:1:2,3:4 b.rs:5:6`, less the path that the heading gives.
fn locations(same: &[&Diagnostic], heading: Option<&str>) -> String {
    let files = same.chunk_by(|a, b| a.path == b.path).map(|file| {
        let positions = file.iter().map(|diagnostic| diagnostic.position.as_str()).collect::<Vec<_>>().join(",");
        if heading.is_some() { positions } else { format!("{}:{positions}", file[0].path) }
    });
    files.collect::<Vec<_>>().join(" ")
}
