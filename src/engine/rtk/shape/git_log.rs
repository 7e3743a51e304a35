//! `git log` and `git show`: a commit's header and subject on one line, and its body beneath.

use super::Step;
use crate::document::line::{Hold, Line, Part, Rank};
use rustc_hash::FxHashMap;

/// Enough to be unique in a repository of a million objects, nearly always.
const HASH_LENGTH: usize = 8;
const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

pub fn apply(lines: &mut Vec<Line>) -> bool {
    let (mut addresses, mut last_zone) = (FxHashMap::default(), String::new());
    super::rewrite(lines, Hold::Free, |lines| {
        if lines[0].is_blank() && Commit::parse(&lines[1..]).is_some() {
            return Some(Step::Replace(1, Vec::new()));
        }
        let Commit { graph, header, length } = Commit::parse(lines)?;
        let field = |name| lines[1..header].iter().find_map(|line| split(line, graph)?.1.strip_prefix(name));
        let (node, commit) = split(&lines[0], graph)?;
        let commit = commit.strip_prefix("commit ")?;
        let (hash, refs) = commit.split_at(commit.find(' ').unwrap_or(commit.len()));
        let mut summary = format!("{node}{}{refs}", hash.get(..HASH_LENGTH).unwrap_or(hash));
        if let Some(parents) = field("Merge:") {
            summary += &format!(" (merge {})", parents.trim());
        }
        if let Some(date) = field("Date:") {
            summary += &format!(" {}", short_date(date.trim(), &mut last_zone));
        }

        // An address is given the first time, and whenever the name's address changes.
        let author = field("Author:")?.trim();
        let name = author.split(" <").next()?;
        let known = addresses.insert(name.to_string(), author.to_string()).is_some_and(|known| known == author);
        summary += &format!(" {}:", if known { name } else { author });

        let (mut out, mut has_subject) = (Vec::new(), false);
        for (at, line) in lines[..length].iter().enumerate().skip(1) {
            let (edges, text) = split(line, graph)?;
            let is_message = at >= header && !text.trim().is_empty();
            if is_message && has_subject {
                out.push(line.settled(format!("{edges}{}", &text[3..]), Rank::Plain, Part::Row));
                continue;
            } else if is_message {
                summary += &format!(" {}", text.trim());
                has_subject = true;
            }
            // Where branches fork or join, the graph needs its line.
            if edges.contains(['/', '\\']) {
                out.push(line.settled(edges.trim_end().to_string(), Rank::Plain, Part::Row));
            }
        }
        out.insert(0, lines[0].settled(summary, Rank::Plain, Part::Heading));
        Some(Step::Replace(length, out))
    })
}

/// How many of the lines at the start are a commit's header and message.
pub fn length(lines: &[Line]) -> usize {
    Commit::parse(lines).map_or(0, |commit| commit.length)
}

struct Commit {
    /// The width of what `--graph` draws before each line.
    graph: usize,
    /// The lines of the header, and of the header and message together.
    header: usize,
    length: usize,
}

impl Commit {
    fn parse(lines: &[Line]) -> Option<Self> {
        let first = &lines.first()?.text;
        let graph = first.bytes().take_while(is_graph).count();
        let hash = first[graph..].strip_prefix("commit ")?;
        if !hash.starts_with(|c: char| c.is_ascii_hexdigit()) || (graph > 0 && !first[..graph].contains('*')) {
            return None;
        }
        let texts = |from: usize| lines[from..].iter().map_while(|line| Some(split(line, graph)?.1));
        let is_field = |text: &&str| ["Merge: ", "Author: ", "Date: "].iter().any(|name| text.starts_with(name));
        let header = 1 + texts(1).take_while(is_field).count();
        let message = texts(header).take_while(|text| text.trim().is_empty() || text.starts_with("    ")).count();
        (header > 1 && message > 0).then_some(Self { graph, header, length: header + message })
    }
}

fn is_graph(byte: &u8) -> bool {
    b"*|/\\_ ".contains(byte)
}

/// A line's part of the graph, and its text.
fn split<'l>(line: &'l Line, graph: usize) -> Option<(&'l str, &'l str)> {
    let parts = line.text.split_at_checked(graph.min(line.text.len()))?;
    parts.0.as_bytes().iter().all(is_graph).then_some(parts)
}

/// git's default date as `2025-01-29 17:56`, with the zone where it changes. Other formats were asked for, and stay.
fn short_date(date: &str, last_zone: &mut String) -> String {
    let words: Vec<&str> = date.split(' ').collect();
    let [_, month, day, time, year, zone] = words[..] else { return date.into() };
    let Some((month, (time, _))) = MONTHS.iter().position(|name| *name == month).zip(time.rsplit_once(':')) else {
        return date.into();
    };
    let changed = std::mem::replace(last_zone, zone.into()) != zone;
    format!("{year}-{:02}-{day:0>2} {time}{}", month + 1, if changed { format!(" {zone}") } else { String::new() })
}
