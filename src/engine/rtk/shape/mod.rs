//! The shapes of command output, each understood once. A shape leaves alone the lines that it does not recognise.

pub mod blame;
pub mod diagnostics;
pub mod diff;
pub mod excerpt;
pub mod failures;
pub mod git_log;
pub mod layout;
pub mod listing;
pub mod log;
pub mod paths;
pub mod search;
pub mod stack;
pub mod table;
pub mod terminal;
pub mod tree;

use super::filter::Intensity;
use crate::document::line::{Hold, Line};

#[derive(Clone, Copy)]
pub struct Context {
    pub intensity: Intensity,
    /// The original can be saved, so lines may be cut.
    pub may_cut: bool,
    /// The command says that this shape is to be expected, so less evidence will do.
    pub expected: bool,
}

/// What a shape makes of the lines at the start of a slice.
pub enum Step<'a> {
    Skip(usize),
    Replace(usize, Vec<Line<'a>>),
}

/// Offers `step` each position among the lines held no tighter than `hold`. Returns whether anything was replaced.
pub fn rewrite<'a>(
    lines: &mut Vec<Line<'a>>,
    hold: Hold,
    mut step: impl FnMut(&[Line<'a>]) -> Option<Step<'a>>,
) -> bool {
    let (mut edits, mut start) = (Vec::new(), 0);
    for run in lines.chunk_by(|a, b| (a.mark.hold <= hold) == (b.mark.hold <= hold)) {
        let mut at = if run[0].mark.hold <= hold { 0 } else { run.len() };
        while at < run.len() {
            match step(&run[at..]) {
                None => at += 1,
                Some(Step::Skip(count)) => at += count.max(1),
                Some(Step::Replace(count, with)) => {
                    edits.push((start + at, count, with));
                    at += count;
                }
            }
        }
        start += run.len();
    }
    if edits.is_empty() {
        return false;
    }
    let (mut old, mut taken) = (std::mem::take(lines).into_iter(), 0);
    for (at, count, with) in edits {
        lines.extend(old.by_ref().take(at - taken));
        old.nth(count - 1);
        lines.extend(with);
        taken = at + count;
    }
    lines.extend(old);
    true
}

/// The digits at the start of `text`, if there are any, and the rest.
pub fn split_number(text: &str) -> Option<(&str, &str)> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    (digits > 0).then(|| text.split_at(digits))
}

/// `text` with each run of white space as one space, and none at the ends.
pub fn squeeze(text: &str) -> String {
    text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}

/// The length of the folders, with their final slash, that all of `paths` begin with.
pub fn common_folder<'a>(mut paths: impl Iterator<Item = &'a str>) -> usize {
    let first = paths.next().unwrap_or_default().as_bytes();
    let shared = |path: &str| first.iter().zip(path.bytes()).take_while(|(a, b)| *a == b).count();
    let length = paths
        .map(|path| shared(path).min(path.len().saturating_sub(1)))
        .fold(first.len().saturating_sub(1), usize::min);
    first[..length].iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1)
}
