//! `git blame`: a commit once above its run of lines, and its author and date once in all.

use super::{Found, close, scan, squeeze};
use crate::{
    output::edit::Edit,
    pattern::sets,
    text::line::{Hold, Line, Part, Rank},
};
use rustc_hash::FxHashMap;

pub fn propose<'a>(lines: &[Line<'a>]) -> Vec<Edit<'a, 'static>> {
    scan(lines, Hold::Answer, |lines| {
        let rows: Vec<(&Line, &str, usize)> = lines.iter().map_while(parse).collect();
        rows.first()?;
        let mut introduced: FxHashMap<&str, &str> = FxHashMap::default();
        let mut out = Vec::new();
        for run in rows.chunk_by(|a, b| a.1 == b.1) {
            let (first, commit, _) = run[0];
            let hash = commit.split(' ').next()?;
            let is_known = introduced.insert(hash, commit) == Some(commit);
            let heading = if is_known {
                hash.into()
            } else {
                squeeze(commit) + ")"
            };
            out.push(first.settled(heading, Rank::Plain, Part::Heading));
            out.extend(
                run.iter().map(|&(line, _, number)| {
                    line.settled(line.from(number), Rank::Plain, Part::Row)
                }),
            );
        }
        close(&mut out, lines, rows.len());
        Some(Found::if_worthwhile("blame", &lines[..rows.len()], out))
    })
}

/// The line, its commit with the author and date, and where its number starts.
fn parse<'l, 'a>(line: &'l Line<'a>) -> Option<(&'l Line<'a>, &'l str, usize)> {
    let text = &line.text;
    let head = &text[..text.len() - sets::BLAME.strip(text)?.len()];
    let number = head
        .trim_end_matches(')')
        .trim_end_matches(|digit: char| digit.is_ascii_digit())
        .len();
    Some((line, text[..number].trim_end(), number))
}
