//! Hits of grep and its kin: each path once, above its lines, as `rg --heading` prints them.

use super::{Context, Step, common_folder, split_number};
use crate::{
    document::{
        gutter::Gutter,
        line::{Hold, Line, Part, Rank},
    },
    pattern::sets,
};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

const SHORTEST_MERGED: usize = 12;

pub fn apply(lines: &mut Vec<Line>, context: Context) -> bool {
    let is_heading = |pair: &[Line]| {
        split_number(&pair[1].text).is_some_and(|(_, rest)| rest.starts_with([':', '-', ',']))
            && !pair[0].text.contains(':')
            && sets::SEARCHED_PATH.is_match(&pair[0].text)
    };
    !lines.windows(2).any(is_heading)
        && super::rewrite(lines, Hold::Free, |lines| {
            let (length, hits) = parse(lines, context.expected);
            let numbered = hits.iter().all(Hit::is_numbered);
            // Without line numbers a group needs blank lines around it, and `name:text` is a common form of other things.
            let enough = if numbered { 2 } else { 10 };
            if hits.len() < enough {
                return Some(Step::Skip(hits.len()));
            }
            let files: Vec<_> = hits.chunk_by(|a, b| a.path == b.path).collect();
            let mut folder = common_folder(files.iter().map(|file| file[0].path));
            let mut out = Vec::new();
            if folder * (files.len() - 1) > 40 {
                out.push(lines[0].settled(format!("under {}:", &hits[0].path[..folder]), Rank::Warning, Part::Body));
            } else {
                folder = 0;
            }
            for file in files {
                let Hit { path, line: first, start } = file[0];
                if file.len() == 1 {
                    out.push(first.settled(first.from(start + folder), Rank::Plain, Part::Body));
                    continue;
                }
                let blank = first.settled("", Rank::Plain, Part::Body);
                out.extend((!numbered && out.last().is_some_and(|line| !line.is_blank())).then(|| blank.clone()));
                out.push(first.settled(path[folder..].to_string(), Rank::Plain, Part::Heading));
                out.extend(rows(file));
                out.extend((!numbered).then_some(blank));
            }
            // A search of one file prints no path, and its hits must not seem to be under the last heading.
            let is_open = out.last().is_some_and(|last| last.mark.part == Part::Row);
            let next = lines.get(length).filter(|next| is_open && Gutter::of(&next.text).is_some());
            out.extend(next.map(|next| next.settled("--", Rank::Plain, Part::Body)));
            out.pop_if(|line| line.is_blank() && line.mark.part == Part::Body && length == lines.len());
            Some(Step::Replace(length, out))
        })
}

/// One file's hits. Where there is no context to keep them in order, equal lines are said once: `12,48:text`.
fn rows<'a>(hits: &[Hit<'_, 'a>]) -> Vec<Line<'a>> {
    let may_merge = hits.iter().all(|hit| hit.rest().starts_with(':') && hit.is_numbered());
    let mut same: IndexMap<(&str, usize), (&Hit, Vec<&str>), FxBuildHasher> = IndexMap::default();
    for (at, hit) in hits.iter().enumerate() {
        let (number, text) = split_number(&hit.rest()[1..]).filter(|_| may_merge).unwrap_or(("", &hit.rest()[1..]));
        let apart =
            if may_merge && text.trim_start_matches([':', ' ', '\t']).len() >= SHORTEST_MERGED { 0 } else { at + 1 };
        same.entry((text, apart)).or_insert((hit, Vec::new())).1.push(number);
    }
    same.into_iter()
        .map(|((text, _), (hit, numbers))| hit.line.settled(numbers.join(",") + text, Rank::Plain, Part::Row))
        .collect()
}

/// A matching line or a line of context.
struct Hit<'l, 'a> {
    path: &'l str,
    line: &'l Line<'a>,
    /// Where the path is in the line. Claude Code gives context lines the absolute path, and hits the relative one.
    start: usize,
}

impl<'l, 'a> Hit<'l, 'a> {
    fn context(path: &'l str, line: &'l Line<'a>) -> Option<Self> {
        let is_absolute = |start: &usize| {
            line.text.starts_with('/')
                && line.text[..*start].ends_with('/')
                && !line.text[..*start].contains([' ', ':'])
        };
        let start = if line.text.starts_with(path) { 0 } else { line.text.find(path).filter(is_absolute)? };
        Some(Self { path, line, start }).filter(|hit| hit.rest().starts_with('-') && hit.is_numbered())
    }

    fn of(line: &'l Line<'a>, expected: bool) -> Option<Self> {
        path_of_hit(&line.text, expected).map(|path| Self { path, line, start: 0 })
    }

    fn follows(&self, previous: &Self) -> bool {
        let number = |hit: &Self| Gutter::of(&hit.rest()[1..]).map(|gutter| u64::from(gutter.number));
        self.path == previous.path
            && number(self).is_some()
            && number(self) == number(previous).map(|number| number + 1)
    }

    fn rest(&self) -> &str {
        &self.line.text[self.start + self.path.len()..]
    }

    /// Whether what follows the path is `:12:` or `-12-`.
    fn is_numbered(&self) -> bool {
        let (separator, rest) = self.rest().split_at(1);
        split_number(rest).is_some_and(|(_, after)| after.starts_with(separator))
    }
}

/// How many lines at the start are hits, context and separators, and those that are not separators.
fn parse<'l, 'a>(lines: &'l [Line<'a>], expected: bool) -> (usize, Vec<Hit<'l, 'a>>) {
    // The context before a hit is known by that hit's path, so look no further ahead than context plausibly runs.
    const CONTEXT_REACH: usize = 60;
    let (mut hits, mut length): (Vec<Hit>, _) = (Vec::new(), 0);
    for (at, line) in lines.iter().enumerate() {
        if line.text == "--" && hits.last().is_some_and(Hit::is_numbered) {
            continue;
        }

        let ahead = || {
            sets::CONTEXT_LINE.is_match(&line.text).then_some(())?;
            let mut paths = lines[at..].iter().take(CONTEXT_REACH).filter_map(|line| path_of_hit(&line.text, expected));
            Hit::context(paths.next()?, line)
        };
        // A name such as `app.log-2025-01-31` reads like context too, but context is always next to another line.
        let is_adjacent = |context: &Hit| {
            let next =
                lines.get(at + 1).and_then(|next| Hit::context(context.path, next).or_else(|| Hit::of(next, expected)));
            hits.last().is_some_and(|last| context.follows(last)) || next.is_some_and(|next| next.follows(context))
        };
        let context = hits.last().and_then(|last| Hit::context(last.path, line)).filter(is_adjacent);
        let Some(hit) = context.or_else(|| Hit::of(line, expected)).or_else(|| ahead().filter(is_adjacent)) else {
            break;
        };
        hits.push(hit);
        length = at + 1;
    }
    (length, hits)
}

fn path_of_hit(text: &str, expected: bool) -> Option<&str> {
    let drive = if text.get(1..3) == Some(":\\") { 2 } else { 0 };
    let path = &text[..drive + text[drive..].find(':')?];
    let plausible = sets::SEARCHED_PATH.is_match(path) && !sets::CONTEXT_LINE.is_match(path);
    (plausible && (expected || !sets::DIAGNOSTIC.is_match(text))).then_some(path)
}
