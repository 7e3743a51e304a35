//! Compiler and linter diagnostics, grouped so that a path or a repeated message is said once.

mod arrow;
mod linters;
mod one_line;
mod parse;

use super::{Context, Step, common_folder, excerpt::Detail};
use crate::document::line::{Hold, Line, Part, Rank};
use indexmap::{IndexMap, IndexSet};
use parse::{Diagnostic, Parser};
use rustc_hash::FxBuildHasher;

type Ordered<K, V> = IndexMap<K, V, FxBuildHasher>;
type Distinct<T> = IndexSet<T, FxBuildHasher>;

/// More locations than this on one line would be cut by the budget all together.
const LOCATIONS_PER_LINE: usize = 60;
/// A shared folder gets a line of its own when that saves this many bytes.
const WORTHWHILE_BYTES: usize = 60;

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

/// What a diagnostic says. Its own source line is left out, so that a mistake made on many lines is explained once.
#[derive(PartialEq, Eq, Hash)]
struct Gist<'d> {
    message: &'d str,
    details: Vec<Option<&'d Detail>>,
    /// Line numbers mean something in one file only.
    quoted_file: Option<&'d str>,
}

impl<'d> Gist<'d> {
    fn of(diagnostic: &'d Diagnostic) -> Self {
        let is_own = |detail: &Detail| detail.number.as_deref() == Some(diagnostic.line());
        Self {
            message: &diagnostic.message,
            details: diagnostic.details.iter().map(|detail| (!is_own(detail)).then_some(detail)).collect(),
            quoted_file: diagnostic.details.iter().any(|detail| detail.number.is_some()).then_some(&diagnostic.path),
        }
    }

    fn size(&self) -> usize {
        self.message.len() + self.details.iter().flatten().map(|detail| detail.text.len()).sum::<usize>()
    }
}

fn arrange(diagnostics: &[Diagnostic]) -> Ordered<Block<'_>, Vec<Vec<&Diagnostic>>> {
    let mut groups: Ordered<Gist, Group> = Ordered::default();
    for diagnostic in diagnostics {
        groups.entry(Gist::of(diagnostic)).or_default().entry(&diagnostic.path).or_default().push(diagnostic);
    }
    let mut blocks: Ordered<Block, Vec<Vec<&Diagnostic>>> = Ordered::default();
    for (index, (gist, group)) in groups.into_iter().enumerate() {
        if gist.size() * (group.len() - 1) > group.keys().map(|path| path.len()).sum() {
            blocks.insert(Block::Message(index), vec![group.into_values().flatten().collect()]);
        } else {
            group.into_iter().for_each(|(path, same)| blocks.entry(Block::File(path)).or_default().push(same));
        }
    }
    blocks
}

fn write<'a>(diagnostics: &[Diagnostic], lines: &[Line<'a>]) -> Vec<Line<'a>> {
    // Inside a test's report the diagnostics stay indented under it.
    let margin = if lines[0].indent() > 0 { " " } else { "" };
    let mut out = Vec::new();
    let mut push =
        |at: usize, text: String, rank, part| out.push(lines[at].settled(format!("{margin}{text}"), rank, part));
    let folder = shared_folder(diagnostics);
    if folder > 0 {
        push(0, format!("under {}:", &diagnostics[0].path[..folder]), Rank::Failure, Part::Body);
    }
    for (block, mut entries) in arrange(diagnostics) {
        let heading = if let (Block::File(path), 2..) = (block, entries.len()) { Some(&path[folder..]) } else { None };
        entries.sort_by_key(|same| same[0].at);
        heading.inspect(|path| push(entries[0][0].at, path.to_string(), Rank::Plain, Part::Heading));
        let (separator, part) = if heading.is_some() { ("", Part::Row) } else { (":", Part::Body) };
        for same in entries.iter().flat_map(|same| same.chunks(LOCATIONS_PER_LINE)) {
            let first = same[0];
            let places = locations(same, heading.is_none().then_some(folder));
            push(first.at, format!("{places}{separator} {}", first.message), first.rank, part);
            details(same).for_each(|detail| push(first.at, format!(" {detail}"), Rank::Plain, part));
        }
    }
    out
}

/// The length of the folder to say once. Relative paths stay whole, ready to be copied.
fn shared_folder(diagnostics: &[Diagnostic]) -> usize {
    let paths: Distinct<&str> = diagnostics.iter().map(|diagnostic| diagnostic.path.as_str()).collect();
    let length = common_folder(paths.iter().copied());
    if paths[0].starts_with('/') && length > 1 && length * (paths.len() - 1) > WORTHWHILE_BYTES { length } else { 0 }
}

/// `a.rs:1:2,3:4 b.rs:5:6`, with the paths from byte `path_from` on, or without them.
fn locations(same: &[&Diagnostic], path_from: Option<usize>) -> String {
    let files = same.chunk_by(|a, b| a.path == b.path).map(|file| {
        let positions = comma_separated(file.iter().map(|diagnostic| diagnostic.position.as_str()));
        match path_from {
            Some(start) => format!("{}:{positions}", &file[0].path[start..]),
            None => positions,
        }
    });
    files.collect::<Vec<_>>().join(" ")
}

/// The details of diagnostics with one gist: what they share once, and each one's source in its place.
fn details<'d>(same: &'d [&Diagnostic]) -> impl Iterator<Item = String> + 'd {
    (0..same[0].details.len()).flat_map(|index| {
        let mut numbers: Ordered<&str, Vec<&str>> = Ordered::default();
        for detail in same.iter().map(|diagnostic| &diagnostic.details[index]) {
            numbers.entry(&detail.text).or_default().extend(detail.number.as_deref());
        }
        numbers.into_iter().map(|(text, numbers)| format!("{}{text}", comma_separated(numbers))).collect::<Vec<_>>()
    })
}

fn comma_separated<'t>(items: impl IntoIterator<Item = &'t str>) -> String {
    items.into_iter().collect::<Distinct<_>>().into_iter().collect::<Vec<_>>().join(",")
}
