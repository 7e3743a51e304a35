//! The failures of a test report: those with identical details are said once, under all their names.

use crate::document::line::{Hold, Line, Part};
use rustc_hash::{FxHashMap, FxHashSet};

pub fn merge(lines: &mut Vec<Line>) {
    let bounds =
        |_: &Line, next: &Line| !matches!(next.mark.part, Part::Title | Part::Close) && next.mark.hold != Hold::Exact;
    let mut blocks: Vec<(Vec<Line>, Vec<Line>)> = Vec::new();
    let mut first_with: FxHashMap<String, usize> = FxHashMap::default();
    for block in lines.chunk_by(bounds) {
        let Some((title, details)) = block.split_first().filter(|(title, _)| title.mark.part == Part::Title) else {
            blocks.push((Vec::new(), block.to_vec()));
            continue;
        };
        let details = dedent(details);
        let key = crate::document::line::join(&details);
        // Some runners stack several titles on one set of details, which must then stay under them.
        let stacked = blocks.last().is_some_and(|(titles, details)| !titles.is_empty() && details.is_empty());
        match first_with.get(&key).filter(|_| !details.is_empty() && !stacked) {
            Some(&first) => blocks[first].0.push(title.clone()),
            None => {
                first_with.insert(key, blocks.len());
                blocks.push((vec![title.clone()], details));
            }
        }
    }
    lines.clear();
    for (mut titles, details) in blocks {
        // A retry that failed in the same way adds nothing.
        let mut seen = FxHashSet::default();
        titles.retain(|title| seen.insert(title.text.clone()));
        if let [_, .., last] = &titles[..] {
            titles.push(last.with(format!("[these {} failed in the same way:]", titles.len())));
        }
        lines.extend(titles.into_iter().chain(details));
    }
}

/// The lines without blank ones and without the indentation that they share.
fn dedent<'a>(lines: &[Line<'a>]) -> Vec<Line<'a>> {
    let filled = || lines.iter().filter(|line| !line.is_blank() || line.mark.hold >= Hold::Settled);
    let margin = filled().map(Line::indent).min().unwrap_or(0);
    filled().map(|line| line.with(line.from(margin))).collect()
}
