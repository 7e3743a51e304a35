//! Which lines stay: the most important that fit, each with the headings that it needs.

use super::{
    gap, long_line,
    priority::{Priority, Tier},
};
use crate::text::line::{Hold, Line, Part};

pub struct Chooser<'l, 'a> {
    lines: &'l [Line<'a>],
    priorities: &'l [Priority],
    /// The lines that may stay, the most important first.
    order: Vec<usize>,
    headings: Vec<Option<usize>>,
    marker_size: usize,
}

impl<'l, 'a> Chooser<'l, 'a> {
    /// Lines below the `lowest` tier never stay.
    pub fn new(lines: &'l [Line<'a>], priorities: &'l [Priority], lowest: Tier) -> Self {
        let mut order: Vec<usize> = (0..lines.len())
            .filter(|&at| priorities[at].tier <= lowest && lines[at].mark.part != Part::Gap)
            .collect();
        order.sort_by_key(|&at| priorities[at]);
        Self {
            lines,
            priorities,
            order,
            headings: headings(lines),
            marker_size: gap::largest_marker(lines),
        }
    }

    /// For each line, whether it stays in `limit` bytes, markers included.
    pub fn keep(&self, limit: usize) -> Vec<bool> {
        let mut kept: Vec<bool> = self
            .lines
            .iter()
            .map(|line| line.mark.hold == Hold::Exact)
            .collect();
        let mut used = self.marker_size;
        for &at in &self.order {
            if kept[at] {
                continue;
            }
            let wanted = self.with_headings(at, &kept);
            let cost: usize = wanted
                .iter()
                .map(|&at| self.lines[at].size() + self.marker_size)
                .sum();
            if used + cost > limit {
                // Ordinary lines are kept as one stretch, which reads better than the short ones among them.
                let is_nearly_full = limit.saturating_sub(used) < long_line::ordinary_length(limit);
                if is_nearly_full && self.priorities[at].tier >= Tier::Ordinary {
                    break;
                }
                continue;
            }
            used += cost;
            for at in wanted {
                kept[at] = true;
                // Each kept neighbour, or an end of the output, saves a marker.
                if at == 0 || kept[at - 1] {
                    used = used.saturating_sub(self.marker_size);
                }
                if at + 1 == kept.len() || kept[at + 1] {
                    used = used.saturating_sub(self.marker_size);
                }
            }
        }
        kept
    }

    /// The line and its headings that are not kept yet. A heading may stand under another, as a folder does.
    fn with_headings(&self, mut at: usize, kept: &[bool]) -> Vec<usize> {
        let mut wanted = vec![at];
        while let Some(heading) = self.headings[at]
            && !kept[heading]
        {
            wanted.push(heading);
            at = heading;
        }
        wanted
    }
}

/// For each line, the one without which it would be misread.
fn headings(lines: &[Line]) -> Vec<Option<usize>> {
    let mut headings = Vec::with_capacity(lines.len());
    let mut open: Vec<usize> = Vec::new();
    let mut title = None;
    for (at, line) in lines.iter().enumerate() {
        let part = line.mark.part;
        let is_under = |heading: usize| match part {
            Part::Row if line.indent() > 0 && lines[heading].text.ends_with('/') => {
                lines[heading].indent() < line.indent()
            }
            Part::Row | Part::Context | Part::Change | Part::Gap => true,
            Part::Heading => lines[heading].indent() < line.indent(),
            _ => false,
        };
        while open.pop_if(|&mut heading| !is_under(heading)).is_some() {}
        if matches!(part, Part::Title | Part::Close) {
            title = None;
        }
        headings.push(open.last().copied().or(title));
        if part == Part::Title {
            title = Some(at);
        }
        if matches!(part, Part::Heading | Part::DiffFile) {
            open.push(at);
        }
    }
    headings
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::tests::lines;

    #[test]
    fn a_row_needs_its_own_folder_and_those_above_it() {
        let mut lines = lines("src/\n shop/\n  cart.rs\n tax.rs\nREADME.md\n");
        for (line, part) in
            lines
                .iter_mut()
                .zip([Part::Heading, Part::Heading, Part::Row, Part::Row])
        {
            line.mark.part = part;
        }
        assert_eq!(headings(&lines), [None, Some(0), Some(1), Some(0), None]);
    }
}
