//! Docker BuildKit's log. A step's number stays wherever the log turns to that step, and its times and progress go.

use super::{Outcome, Step};
use crate::{
    output::{
        Depth,
        edit::{Edit, Gist},
        sheet::Sheet,
    },
    pattern::sets,
    text::line::{Hold, Line, Part, Rank},
};
use rustc_hash::{FxHashMap, FxHashSet};

/// Frames and rankings are numbered like steps, so it takes this many lines that only BuildKit prints.
const CONFIRMING_LINES: usize = 3;

pub fn is_log(lines: &[Line]) -> bool {
    let numbered = || {
        lines
            .iter()
            .filter(|line| line.text.starts_with('#') && sets::BUILDKIT_LINE.is_match(&line.text))
    };
    let confirming = numbered()
        .filter(|line| sets::BUILDKIT_SIGN.is_match(&line.text))
        .take(CONFIRMING_LINES)
        .count();
    confirming == CONFIRMING_LINES && numbered().count() * 3 > lines.len()
}

pub fn steps(sheet: &mut Sheet, depth: Depth) -> Vec<Step> {
    let lines = sheet.lines();
    let has_failed = |line: &&Line| sets::BUILDKIT_FAILURE.is_match(&line.text);
    let failed: FxHashSet<&str> = lines.iter().filter(has_failed).map(number_of).collect();
    let mut titles: FxHashMap<&str, &str> = FxHashMap::default();
    // The outcome of each turn that the log takes, by the number of its first line.
    let mut turns: Vec<(u32, Outcome)> = Vec::new();
    let mut edits = Vec::new();
    let mut current = None;
    for (at, line) in lines.iter().enumerate() {
        let text = sets::BUILDKIT_LINE.strip(&line.text);
        let number = if text.is_some() { number_of(line) } else { "" };
        let is_title_again = text.is_some() && titles.get(number) == Some(&&*line.text);
        titles.entry(number).or_insert(&line.text);
        if line.text.is_empty() || is_title_again || sets::BUILDKIT_PROGRESS.is_match(&line.text) {
            edits.push(Edit::noise(
                "BuildKit progress",
                Gist::Words,
                at..at + 1,
                Vec::new(),
            ));
            continue;
        }
        // What stands outside the steps is the summary of an error, or the output of another program.
        if current != Some(number) {
            let is_kept = text.is_none() || failed.contains(number);
            let outcome = if is_kept && !failed.is_empty() {
                Outcome::Failed
            } else {
                Outcome::Passed
            };
            turns.push((line.mark.origin, outcome));
            current = Some(number);
            if text.is_some() && titles[number] == line.text {
                let mut title = line.clone();
                title.mark.hold = Hold::Kept;
                title.mark.part = Part::Close;
                title.mark.rank = Rank::Plain;
                edits.push(Edit::noise(
                    "BuildKit step",
                    Gist::Words,
                    at..at + 1,
                    vec![title],
                ));
            }
        } else if let Some(text) = text.filter(|_| depth != Depth::Triage) {
            let bare = line.with(line.from(line.text.len() - text.len()));
            edits.push(Edit::noise(
                "BuildKit prefix",
                Gist::Words,
                at..at + 1,
                vec![bare],
            ));
        }
    }
    sheet.apply(edits);

    let lines = sheet.lines();
    let mut steps = Vec::new();
    let mut start = 0;
    for (index, &(_, outcome)) in turns.iter().enumerate() {
        let next = turns.get(index + 1).map_or(u32::MAX, |&(origin, _)| origin);
        let length = lines[start..]
            .iter()
            .take_while(|line| line.mark.origin < next)
            .count();
        steps.push(Step { length, outcome });
        start += length;
    }
    steps
}

fn number_of<'l>(line: &'l Line) -> &'l str {
    line.text.split(' ').next().unwrap_or_default()
}
