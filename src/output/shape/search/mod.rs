//! Hits of grep and its kin: each path once, above its lines, as `rg --heading` prints them.

mod hit;

use super::{Context, Found, common_folder, scan, split_number};
use crate::{
    output::edit::Edit,
    pattern::sets,
    text::{
        gutter::Gutter,
        line::{Hold, Line, Part, Rank},
    },
};
use hit::{Hit, Results};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

/// Without line numbers, `name:text` is a common form of other things.
const FEWEST_UNNUMBERED: usize = 10;
/// A shorter text costs less to repeat than to move out of order.
const SHORTEST_MERGED: usize = 12;
/// A shared folder takes a line before the hits and one after. It must save this many bytes beyond those.
const FOLDER_GAIN: usize = 80;
const FOLDER_LINES: usize = 2;

#[derive(Clone, Copy, PartialEq)]
enum Numbering {
    /// A file's rows begin with a number, which sets them apart from the next path.
    Numbered,
    /// Blank lines must set each file's rows apart.
    Unnumbered,
}

/// Hits of one file with the same key share a row.
#[derive(PartialEq, Eq, Hash)]
enum MergeKey<'l> {
    Text(&'l str),
    /// The position of a hit that stays where it is.
    Alone(usize),
}

pub fn propose<'a>(lines: &[Line<'a>], context: Context) -> Vec<Edit<'a, 'static>> {
    if lines.array_windows().any(is_grouped_already) {
        return Vec::new();
    }
    scan(lines, Hold::Answer, |lines| {
        Some(group_by_file(lines, context))
    })
}

fn group_by_file<'a>(lines: &[Line<'a>], context: Context) -> Found<'a> {
    let Results { hits, length } = hit::parse(lines, context);
    let Some(numbering) = numbering(&hits) else {
        return Found::nothing(length);
    };
    let files: Vec<&[Hit]> = hits.chunk_by(|a, b| a.path == b.path).collect();
    let folder = folder_worth_naming(&files);
    // A search of one file prints no path, and its hits must not seem to be under the last heading.
    if folder.is_empty()
        && numbering == Numbering::Numbered
        && lines
            .get(length)
            .is_some_and(|next| Gutter::of(&next.text).is_some())
    {
        return Found::nothing(length);
    }

    let mut out = Vec::new();
    for file in &files {
        write_file(file, folder, numbering, &mut out);
    }
    if !folder.is_empty() {
        out.insert(
            0,
            lines[0].settled(format!("[in {folder}]"), Rank::Summary, Part::Body),
        );
        out.push(lines[length - 1].settled(
            format!("[end of {folder}]"),
            Rank::Summary,
            Part::Body,
        ));
    }
    Found::if_worthwhile("search", &lines[..length], out)
}

/// `None` if the hits may be something else, or could be misread under a heading.
fn numbering(hits: &[Hit]) -> Option<Numbering> {
    let numbered = hits.iter().filter(|hit| hit.is_numbered()).count();
    // Without numbers a blank line ends a file's hits, so none may be blank itself.
    let is_blank = |hit: &Hit| hit.row().trim().is_empty();
    let numbering = if numbered > 0 && numbered == hits.len() {
        Numbering::Numbered
    } else if numbered == 0 && hits.len() >= FEWEST_UNNUMBERED && !hits.iter().any(is_blank) {
        Numbering::Unnumbered
    } else {
        return None;
    };
    if hits
        .iter()
        .any(|hit| sets::FALSE_LINE_NUMBER.is_match(hit.row()))
    {
        return None;
    }
    Some(numbering)
}

/// The folder that all `files` are in, or nothing if saying it once saves too little.
fn folder_worth_naming<'l>(files: &[&[Hit<'l, '_>]]) -> &'l str {
    let length = common_folder(files.iter().map(|file| path_of(file)));
    if length * files.len().saturating_sub(FOLDER_LINES) < FOLDER_GAIN {
        return "";
    }
    &path_of(files[0])[..length]
}

fn write_file<'a>(
    file: &[Hit<'_, 'a>],
    folder: &str,
    numbering: Numbering,
    out: &mut Vec<Line<'a>>,
) {
    let blank = |line: &Line<'a>| line.settled("", Rank::Plain, Part::Body);
    let first = file[0].line;
    if file.len() == 1 {
        out.push(first.settled(first.from(folder.len()), Rank::Plain, Part::Body));
        return;
    }
    if numbering == Numbering::Unnumbered && out.last().is_some_and(|last| !last.is_blank()) {
        out.push(blank(first));
    }
    let path = path_of(file)[folder.len()..].to_string();
    out.push(first.settled(path, Rank::Plain, Part::Heading));
    out.extend(rows(file));
    if numbering == Numbering::Unnumbered {
        out.push(blank(file[file.len() - 1].line));
    }
}

fn is_grouped_already([above, below]: &[Line; 2]) -> bool {
    split_number(&below.text).is_some_and(|(_, rest)| rest.starts_with([':', '-', ',']))
        && !above.text.contains(':')
        && sets::SEARCHED_PATH.is_match(&above.text)
}

/// The fullest way in which the file's path is written.
fn path_of<'l>(file: &[Hit<'l, '_>]) -> &'l str {
    file.iter()
        .map(Hit::written_path)
        .max_by_key(|path| path.len())
        .unwrap_or_default()
}

/// One file's hits. Where their numbers give their order, equal lines are said once: `12,48:text`.
fn rows<'a>(hits: &[Hit<'_, 'a>]) -> Vec<Line<'a>> {
    let row = |hit: &Hit<'_, 'a>, text: String| hit.line.settled(text, Rank::Plain, Part::Row);
    let is_ordered = hits.iter().all(|hit| hit.is_match() && hit.is_numbered())
        && hits.is_sorted_by(|a, b| a.number() < b.number());
    if !is_ordered {
        return hits.iter().map(|hit| row(hit, hit.row().into())).collect();
    }
    let mut merged: IndexMap<MergeKey, Vec<&Hit>, FxBuildHasher> = IndexMap::default();
    for (position, hit) in hits.iter().enumerate() {
        let (_, text) = number_and_text(hit);
        // Before text that begins with a digit, the number may be the hour of a time.
        let key = if text.trim().len() >= SHORTEST_MERGED && split_number(text).is_none() {
            MergeKey::Text(text)
        } else {
            MergeKey::Alone(position)
        };
        merged.entry(key).or_default().push(hit);
    }
    let mut rows = Vec::with_capacity(merged.len());
    for same in merged.values() {
        let mut written = String::new();
        for hit in same {
            let (number, _) = number_and_text(hit);
            let comma = if written.is_empty() { "" } else { "," };
            written.extend([comma, number]);
        }
        let (_, text) = number_and_text(same[0]);
        written.extend([":", text]);
        rows.push(row(same[0], written));
    }
    rows
}

fn number_and_text<'l>(hit: &Hit<'l, '_>) -> (&'l str, &'l str) {
    hit.row().split_once(':').unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::{
        filter::Shape,
        shape::Expected,
        tests::{assert_changes, assert_stays, numbered, shaped},
    };

    fn grouped(text: &str) -> String {
        shaped(Shape::Search, Expected::Alone, text)
    }

    #[test]
    fn a_path_stands_once_above_its_hits() {
        let text = "\
src/shop/cart.rs:3:use shop::total;
src/shop/cart.rs:9:total()
src/shop/cart.rs:40:use shop::total;
src/tax.rs:1:fn total()
";
        let expected =
            "src/shop/cart.rs\n3,40:use shop::total;\n9:total()\nsrc/tax.rs:1:fn total()\n";
        assert_eq!(grouped(text), expected);
    }

    #[test]
    fn another_programs_hosts_and_ports_stay() {
        assert_stays(
            Shape::Search,
            Expected::No,
            &numbered(9, "db.example.com:543#: refused"),
        );
    }

    #[test]
    fn without_numbers_it_takes_ten_hits() {
        let hits = |count| numbered(count, "src/cart.rs:total #");
        assert_stays(Shape::Search, Expected::Alone, &hits(FEWEST_UNNUMBERED - 1));
        assert_changes(Shape::Search, Expected::Alone, &hits(FEWEST_UNNUMBERED));
    }

    #[test]
    fn only_long_enough_lines_are_merged() {
        let merges = |length| {
            let hit = format!("src/shop/cart.rs:#:{}", "x".repeat(length));
            grouped(&numbered(4, &hit)).contains("1,2,3,4:")
        };
        assert!(!merges(SHORTEST_MERGED - 1));
        assert!(merges(SHORTEST_MERGED));
    }

    #[test]
    fn a_shared_folder_must_save_enough() {
        let hits_in = |folder: &str| numbered(FOLDER_LINES + 1, &format!("{folder}a#.rs:1:x"));
        let folder = "f".repeat(FOLDER_GAIN - 1) + "/";
        assert_stays(Shape::Search, Expected::Alone, &hits_in(&folder[1..]));
        let expected = format!("[in {folder}]\n{}[end of {folder}]\n", hits_in(""));
        assert_eq!(grouped(&hits_in(&folder)), expected);
    }
}
