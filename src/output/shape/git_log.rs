//! `git log` and `git show`: a commit's header and subject on one line, and its body beneath.

use super::{Context, Expected, Found, close, scan};
use crate::{
    output::{
        edit::{Edit, Gist},
        sheet::Sheet,
    },
    text::line::{Hold, Line, Part, Rank},
};
use rustc_hash::FxHashMap;

/// Enough to be unique in a repository of a million objects, nearly always.
const HASH_LENGTH: usize = 10;
const SHA1_LENGTH: usize = 40;
const MESSAGE_MARGIN: &str = "    ";
const MONTHS: [&str; 12] = [
    "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
];

/// Marks the lines of each commit, since a message can look like anything.
pub fn mark(sheet: &mut Sheet) {
    let mut at = 0;
    while at < sheet.lines().len() {
        let length = length(&sheet.lines()[at..]);
        for inside in at..at + length {
            sheet.mark(inside).part = Part::Context;
            sheet.mark(inside).rank = Rank::Plain;
        }
        at += length.max(1);
    }
}

pub fn propose<'a>(lines: &[Line<'a>], context: Context) -> Vec<Edit<'a, 'static>> {
    // Another program's hashes cannot be looked up by their first digits.
    if context.expected == Expected::No {
        return Vec::new();
    }
    let mut style = Style {
        hashes: if may_shorten(lines, context) {
            Hashes::Short
        } else {
            Hashes::Whole
        },
        authors: FxHashMap::default(),
    };
    scan(lines, Hold::Free, |lines| {
        let start = if lines[0].is_blank() { 1 } else { 0 };
        let commit = Commit::parse(&lines[start..])?;
        let length = start + commit.lines.len();
        let mut with = commit.write(&mut style)?;
        // A diffstat is indented as the message is.
        if with.len() > 1 && lines.get(length).is_some_and(|next| next.indent() > 0) {
            close(&mut with, lines, length);
        }
        Some(Found {
            length,
            edits: vec![Edit::noise("commit header", Gist::Words, 0..length, with)],
        })
    })
}

/// Whoever asks for one commit may be after its whole hash. Without the command, only SHA-1 hashes pass for git's.
fn may_shorten(lines: &[Line], context: Context) -> bool {
    let mut by_start: FxHashMap<&str, &str> = FxHashMap::default();
    let mut commits = 0;
    for (at, line) in lines.iter().enumerate() {
        if length(&lines[at..]) == 0 {
            continue;
        }
        commits += 1;
        let (_, rest) = line.text.split_once("commit ").unwrap_or_default();
        let hash = rest.split(' ').next().unwrap_or(rest);
        let start = hash.get(..HASH_LENGTH).unwrap_or(hash);
        let is_ambiguous = by_start
            .insert(start, hash)
            .is_some_and(|other| other != hash);
        if is_ambiguous || (hash.len() > SHA1_LENGTH && context.expected != Expected::Alone) {
            return false;
        }
    }
    commits > 1
}

/// How many of the lines at the start are a commit's header and message.
pub fn length(lines: &[Line]) -> usize {
    Commit::parse(lines).map_or(0, |commit| commit.lines.len())
}

/// How the commits of one output are written.
struct Style {
    hashes: Hashes,
    /// For each name, the author who was last given with an address.
    authors: FxHashMap<String, String>,
}

enum Hashes {
    Short,
    Whole,
}

impl Style {
    fn hash<'t>(&self, hash: &'t str) -> &'t str {
        match self.hashes {
            Hashes::Short => hash.get(..HASH_LENGTH).unwrap_or(hash),
            Hashes::Whole => hash,
        }
    }

    /// The name alone, if it last stood for the same address.
    fn author<'t>(&mut self, author: &'t str) -> &'t str {
        let name = author.split_once(" <").map_or(author, |(name, _)| name);
        let previous = self.authors.insert(name.into(), author.into());
        if previous.as_deref() == Some(author) {
            name
        } else {
            author
        }
    }
}

/// A line of a commit, split where the drawing of `--graph` ends.
struct GraphLine<'l> {
    edges: &'l str,
    text: &'l str,
}

struct Commit<'l, 'a> {
    lines: &'l [Line<'a>],
    /// The width of what `--graph` draws before each line.
    graph: usize,
    /// How many of the lines are the header.
    header: usize,
}

impl<'l, 'a> Commit<'l, 'a> {
    fn parse(lines: &'l [Line<'a>]) -> Option<Self> {
        let first = &lines.first()?.text;
        let graph = first.bytes().take_while(is_graph).count();
        let hash = first[graph..].strip_prefix("commit ")?;
        if !hash.starts_with(|c: char| c.is_ascii_hexdigit())
            || (graph > 0 && !first[..graph].contains('*'))
        {
            return None;
        }
        let texts = |from: usize| {
            lines[from..]
                .iter()
                .map_while(|line| Some(split(line, graph)?.text))
        };
        let is_field = |text: &&str| {
            ["Merge: ", "Author: ", "Date: "]
                .iter()
                .any(|name| text.starts_with(name))
        };
        let header = 1 + texts(1).take_while(is_field).count();
        let message = texts(header)
            .take_while(|text| text.trim().is_empty() || text.starts_with(MESSAGE_MARGIN))
            .count();
        if header == 1 || message == 0 {
            return None;
        }
        Some(Self {
            lines: &lines[..header + message],
            graph,
            header,
        })
    }

    fn field(&self, name: &str) -> Option<&'l str> {
        let mut fields = self.lines[1..self.header].iter();
        fields
            .find_map(|line| split(line, self.graph)?.text.strip_prefix(name))
            .map(str::trim)
    }

    /// The whole header on one line, to which the subject is added.
    fn summary(&self, style: &mut Style) -> Option<String> {
        let GraphLine { edges, text } = split(&self.lines[0], self.graph)?;
        let commit = text.strip_prefix("commit ")?;
        let (hash, refs) = commit.split_at(commit.find(' ').unwrap_or(commit.len()));
        let mut summary = format!("{edges}{}{refs}", style.hash(hash));
        if let Some(parents) = self.field("Merge:") {
            summary += &format!(" (merge {parents})");
        }
        if let Some(date) = self.field("Date:") {
            summary += &format!(" {}", iso_date(date).as_deref().unwrap_or(date));
        }
        let author = style.author(self.field("Author:")?);
        Some(format!("{summary} {author}:"))
    }

    fn write(&self, style: &mut Style) -> Option<Vec<Line<'a>>> {
        let mut summary = self.summary(style)?;
        let mut body: Vec<Line> = Vec::new();
        let mut has_subject = false;
        // A blank line is written only once more of the message follows it.
        let mut blank = None;
        for (at, line) in self.lines.iter().enumerate().skip(1) {
            let GraphLine { edges, text } = split(line, self.graph)?;
            let row = |text: String| line.settled(text, Rank::Plain, Part::Row);
            let is_message = at >= self.header && !text.trim().is_empty();
            if is_message && has_subject {
                body.extend(blank.take());
                body.push(row(format!("{edges} {}", &text[MESSAGE_MARGIN.len()..])));
                continue;
            }
            if is_message {
                summary += &format!(" {}", text.trim());
                has_subject = true;
            }
            // Where branches fork or join, the graph needs its line.
            if edges.contains(['/', '\\']) {
                body.push(row(edges.trim_end().into()));
            } else if !is_message && has_subject && !body.is_empty() {
                blank = Some(row(edges.trim_end().into()));
            }
        }
        body.insert(
            0,
            self.lines[0].settled(summary, Rank::Plain, Part::Heading),
        );
        Some(body)
    }
}

fn is_graph(byte: &u8) -> bool {
    b"*|/\\_ ".contains(byte)
}

fn split<'l>(line: &'l Line, graph: usize) -> Option<GraphLine<'l>> {
    let (edges, text) = line.text.split_at_checked(graph.min(line.text.len()))?;
    if !edges.as_bytes().iter().all(is_graph) {
        return None;
    }
    Some(GraphLine { edges, text })
}

/// git's default date as `2025-01-29 17:56:02 +0100`. Other formats were asked for, and stay.
fn iso_date(date: &str) -> Option<String> {
    let words: Vec<&str> = date.split(' ').collect();
    let [_, month, day, time, year, zone] = words[..] else {
        return None;
    };
    let month = 1 + MONTHS.iter().position(|name| *name == month)?;
    Some(format!("{year}-{month:02}-{day:0>2} {time} {zone}"))
}

#[cfg(test)]
mod tests {
    use crate::output::{
        filter::Shape,
        shape::Expected,
        tests::{assert_stays, shaped},
    };

    const COMMIT: &str = "\
commit 0123456789abcdef0123456789abcdef01234567
Author: Ann Lee <ann@example.com>
Date:   Wed Jan 8 17:56:02 2025 +0100

    Add the cart
";

    #[test]
    fn one_commit_keeps_its_whole_hash() {
        let expected = "0123456789abcdef0123456789abcdef01234567 2025-01-08 17:56:02 +0100 Ann Lee <ann@example.com>: Add the cart\n";
        assert_eq!(shaped(Shape::GitLog, Expected::Alone, COMMIT), expected);
    }

    #[test]
    fn two_commits_have_short_hashes_and_one_address() {
        let text = format!("{COMMIT}\n    It holds items.\n\n{COMMIT}");
        let expected = "\
0123456789 2025-01-08 17:56:02 +0100 Ann Lee <ann@example.com>: Add the cart
 It holds items.
0123456789 2025-01-08 17:56:02 +0100 Ann Lee: Add the cart
";
        assert_eq!(shaped(Shape::GitLog, Expected::Alone, &text), expected);
    }

    #[test]
    fn a_sentence_about_a_commit_stays() {
        assert_stays(
            Shape::GitLog,
            Expected::Alone,
            "commit added the cart\n\n    and the tax\n",
        );
    }

    #[test]
    fn hashes_stay_whole_unless_they_are_git_s_and_differ_early() {
        let log = |first: &str, second: &str| {
            let commit = |hash| {
                format!(
                    "commit {hash}\nAuthor: Dev <dev@example.com>\nDate:   Mon Mar 4 10:00:00 2024 +0000\n\n    Fix\n\n"
                )
            };
            commit(first) + &commit(second)
        };
        let keeps_whole = |expected, first: &str, second: &str| {
            shaped(Shape::GitLog, expected, &log(first, second)).contains(first)
        };
        let [a, b] = ["a1", "b2"].map(|digits| digits.repeat(20));
        assert!(!keeps_whole(Expected::Unknown, &a, &b));
        assert!(keeps_whole(Expected::No, &a, &b));
        assert!(keeps_whole(Expected::Unknown, &format!("{a}0"), &b));
        assert!(keeps_whole(
            Expected::Alone,
            &a,
            &format!("{}{}", &a[..10], &b[10..])
        ));
    }
}
