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
use hit::Hit;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

/// Without line numbers, `name:text` is a common form of other things.
const FEWEST_UNNUMBERED: usize = 10;
/// A shorter text costs less to repeat than to move out of order.
const SHORTEST_MERGED: usize = 12;
/// A shared folder takes a line before the hits and one after. It must save this many bytes beyond those.
const FOLDER_GAIN: usize = 80;

pub fn propose<'a>(lines: &[Line<'a>], context: Context) -> Vec<Edit<'a, 'static>> {
    if lines.windows(2).any(is_grouped_already) {
        return Vec::new();
    }
    scan(lines, Hold::Answer, |lines| {
        let (length, hits) = hit::parse(lines, context);
        let is_numbered = hits.iter().all(|hit| hit.number().is_some());
        // Without numbers a blank line ends a file's hits, so none may be blank itself.
        let has_blank = || hits.iter().any(|hit| hit.row().trim().is_empty());
        if hits.is_empty() || (!is_numbered && (hits.len() < FEWEST_UNNUMBERED || has_blank())) {
            return Some(Found::nothing(length));
        }
        let is_mixed = !is_numbered && hits.iter().any(|hit| hit.number().is_some());
        if is_mixed
            || hits
                .iter()
                .any(|hit| sets::FALSE_LINE_NUMBER.is_match(hit.row()))
        {
            return Some(Found::nothing(length));
        }
        let files: Vec<&[Hit]> = hits.chunk_by(|a, b| a.path == b.path).collect();
        let mut folder = common_folder(files.iter().map(|file| path_of(file)));
        if folder * files.len().saturating_sub(2) < FOLDER_GAIN {
            folder = 0;
        }
        // A search of one file prints no path, and its hits must not seem to be under the last heading.
        if folder == 0
            && is_numbered
            && lines
                .get(length)
                .is_some_and(|next| Gutter::of(&next.text).is_some())
        {
            return Some(Found::nothing(length));
        }

        let mut out: Vec<Line> = Vec::new();
        let blank = |line: &Line<'a>| line.settled("", Rank::Plain, Part::Body);
        for file in &files {
            let first = file[0].line;
            if file.len() == 1 {
                out.push(first.settled(first.from(folder), Rank::Plain, Part::Body));
                continue;
            }
            if !is_numbered && out.last().is_some_and(|last| !last.is_blank()) {
                out.push(blank(first));
            }
            out.push(first.settled(
                path_of(file)[folder..].to_string(),
                Rank::Plain,
                Part::Heading,
            ));
            out.extend(rows(file));
            if !is_numbered {
                out.push(blank(file[file.len() - 1].line));
            }
        }
        let last = &lines[length - 1];
        if folder > 0 {
            let name = &path_of(files[0])[..folder];
            out.insert(
                0,
                lines[0].settled(format!("[in {name}]"), Rank::Summary, Part::Body),
            );
            out.push(last.settled(format!("[end of {name}]"), Rank::Summary, Part::Body));
        }
        Some(Found::if_worthwhile("search", &lines[..length], out))
    })
}

fn is_grouped_already(pair: &[Line]) -> bool {
    split_number(&pair[1].text).is_some_and(|(_, rest)| rest.starts_with([':', '-', ',']))
        && !pair[0].text.contains(':')
        && sets::SEARCHED_PATH.is_match(&pair[0].text)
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
    let is_ordered = hits
        .iter()
        .all(|hit| hit.is_match() && hit.number().is_some())
        && hits
            .windows(2)
            .all(|pair| pair[0].number() < pair[1].number());
    if !is_ordered {
        return hits.iter().map(|hit| row(hit, hit.row().into())).collect();
    }
    // The key is the text, or a position for a hit that stays where it is.
    let mut same: IndexMap<(&str, usize), (&Hit, Vec<&str>), FxBuildHasher> = IndexMap::default();
    for (hit, position) in hits.iter().zip(1..) {
        let (number, text) = split_number(hit.row()).unwrap_or_default();
        // Before text that begins with a digit, the number may be the hour of a time.
        let may_merge =
            text[1..].trim().len() >= SHORTEST_MERGED && split_number(&text[1..]).is_none();
        same.entry((text, if may_merge { 0 } else { position }))
            .or_insert((hit, Vec::new()))
            .1
            .push(number);
    }
    same.into_iter()
        .map(|((text, _), (hit, numbers))| row(hit, numbers.join(",") + text))
        .collect()
}
