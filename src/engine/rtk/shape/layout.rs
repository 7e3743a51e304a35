//! Layout that carries nothing: blank lines, rules, padding, and a line said again and again.

use super::Step;
use crate::{
    document::line::{Hold, Line},
    pattern::sets,
};

const RULE_CHARACTERS: [char; 11] = ['=', '-', '_', '*', '#', '!', '─', '━', '⎯', '═', '~'];
/// Fewer trailing spaces than this may be the very difference that a test reports.
const PADDING: &str = "    ";

/// Tidies the output of a known tool.
pub fn tidy(lines: &mut Vec<Line>) {
    lines.retain_mut(|line| {
        if line.mark.hold >= Hold::Settled {
            return true;
        }
        if line.text.ends_with(PADDING) {
            line.text = line.text.trim_end().to_string().into();
        }
        let trimmed = line.text.trim();
        if trimmed.ends_with(RULE_CHARACTERS) && sets::RULED.is_match(trimmed) {
            let rule = trimmed.chars().next_back().unwrap_or_default();
            line.text = trimmed.trim_matches(rule).trim().to_string().into();
        }
        !line.is_blank()
    });
}

/// Says a line that follows itself once, with its count.
pub fn count_repeats(lines: &mut Vec<Line>) -> bool {
    // The note is about this long.
    const WORTHWHILE_BYTES: usize = 80;
    super::rewrite(lines, Hold::Kept, |lines| {
        let first = &lines[0];
        let times = lines.iter().take_while(|line| line.text == first.text).count();
        Some(match times >= 3 && first.text.trim().len() * (times - 1) > WORTHWHILE_BYTES && first.mark.cut == 0 {
            true => Step::Replace(times, vec![first.with(format!("{} [repeated {times} times]", first.text))]),
            false => Step::Skip(times),
        })
    })
}
