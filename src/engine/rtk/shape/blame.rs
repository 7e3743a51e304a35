//! `git blame`: a commit once above its run of lines, and its author and date once in all.

use super::{Step, squeeze};
use crate::{
    document::line::{Hold, Line, Part, Rank},
    pattern::sets,
};
use rustc_hash::FxHashSet;

pub fn apply(lines: &mut Vec<Line>) -> bool {
    let mut introduced = FxHashSet::default();
    super::rewrite(lines, Hold::Free, |lines| {
        let (commit, _) = parse(&lines[0].text)?;
        let hash = commit.split(' ').next()?;
        let heading = if introduced.insert(commit.to_string()) { squeeze(commit) + ")" } else { hash.into() };
        let mut out = vec![lines[0].settled(heading, Rank::Plain, Part::Heading)];
        out.extend(lines.iter().map_while(|line| {
            let (_, number) = parse(&line.text).filter(|(other, _)| *other == commit)?;
            Some(line.settled(line.from(number), Rank::Plain, Part::Row))
        }));
        Some(Step::Replace(out.len() - 1, out))
    })
}

/// The commit with its author and date, and where the line number starts.
fn parse(text: &str) -> Option<(&str, usize)> {
    let number = text.len() - sets::BLAME.strip(text)?.len();
    let number = text[..number].trim_end_matches(')').trim_end_matches(|digit: char| digit.is_ascii_digit()).len();
    Some((text[..number].trim_end(), number))
}
