//! What is left of a tool's result when it has little room, by the kind of result.

use super::{ages::Tier, outline::Outliner};
use crate::{
    document::{
        Segment,
        account::Account,
        content::{self, Content},
    },
    engine::{
        Context, Rewrite,
        sample::{self, CutNote},
    },
    output::cut,
    pattern::sets,
    text::{
        json::{self, Node},
        line::{Hold, Line, Mark, Part, Rank},
    },
};
use serde::{Deserialize, Serialize};

/// A guess at the size of a JSON row, which turns room into a number of rows.
const BYTES_PER_ROW: usize = 200;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Strategies {
    pub file_content: bool,
    pub grep_search: bool,
    pub shell_output: bool,
    pub json: bool,
    pub error_message: bool,
}

impl Default for Strategies {
    fn default() -> Self {
        Self {
            file_content: true,
            grep_search: true,
            shell_output: true,
            json: true,
            error_message: true,
        }
    }
}

/// Shortens the results of one document, in their order.
pub struct Shortener<'a> {
    strategies: &'a Strategies,
    context: &'a Context<'a>,
    outliner: Outliner<'a>,
}

impl<'a> Shortener<'a> {
    pub fn new(strategies: &'a Strategies, context: &'a Context) -> Self {
        Self {
            strategies,
            context,
            outliner: Outliner::default(),
        }
    }

    /// The rewrite's `segment` is for the caller to set.
    pub fn shorten(&mut self, segment: &'a Segment, tier: Tier, room: usize) -> Option<Rewrite> {
        if segment.text().len() <= room || (segment.is_raw() && !self.context.may_cut()) {
            return None;
        }
        let on = self.strategies;
        if let Some(root) = json_of(segment) {
            return on
                .json
                .then(|| self.cut(segment, vec![sampled(&root, room)], room, "json"));
        }
        if is_file(segment) {
            // Models copy their edits from recent reads.
            if !on.file_content || tier < Tier::Moderate {
                return None;
            }
            let outline = self.outliner.write(segment, tier);
            return Some(Rewrite::new(0, outline, "fileContent"));
        }
        let lines = segment.lines();
        let (technique, is_on) = if is_search(segment) {
            ("grepSearch", on.grep_search)
        } else if lines.iter().any(|line| line.rank() == Rank::Failure) {
            ("errorMessage", on.error_message)
        } else {
            ("shellOutput", on.shell_output)
        };
        is_on.then(|| self.cut(segment, lines, room, technique))
    }

    fn cut(
        &self,
        segment: &Segment,
        mut lines: Vec<Line>,
        room: usize,
        technique: &'static str,
    ) -> Rewrite {
        let has_original = self.context.may_cut();
        for line in &mut lines {
            line.mark.hold = Hold::Free;
            // Where there is no original to look lines up in, their numbers are of no use.
            if !has_original {
                line.mark.origin = 0;
            }
        }
        if is_search(segment) {
            favour_first_hits(&mut lines);
        }
        let (lines, _) = cut::to_size(lines, room, Account::default());
        let mut rewrite = Rewrite::of_lines(0, &lines, segment.text());
        rewrite.techniques.push(technique);
        if !has_original {
            rewrite.marks.clear();
        }
        rewrite
    }
}

fn json_of<'s>(segment: &'s Segment) -> Option<Node<'s>> {
    if segment.content != Content::Output || !segment.original.trim_start().starts_with(['{', '['])
    {
        return None;
    }
    json::parse(&segment.original).ok()
}

fn is_search(segment: &Segment) -> bool {
    let mut programs = segment.source.command.programs.iter();
    programs.any(|program| sets::SEARCH_COMMAND.is_match(program))
}

fn is_file(segment: &Segment) -> bool {
    if segment.content != Content::Output {
        return true;
    }
    let lines: Vec<&str> = segment.text().lines().collect();
    !is_search(segment) && content::looks_like_file(lines.into_iter())
}

/// A sample of the JSON, as one line that is marked as a cut.
fn sampled(root: &Node, room: usize) -> Line<'static> {
    let target = (room / BYTES_PER_ROW).max(sample::FEWEST_ROWS);
    let sample = sample::write(root, sample::FEWEST_ROWS, target, CutNote::InArray);
    Line {
        text: sample.text.into(),
        mark: Mark {
            origin: 1,
            cut: 1,
            ..Mark::default()
        },
    }
}

/// Which files match matters more than every hit in one of them.
fn favour_first_hits(lines: &mut [Line]) {
    let mut after_heading = false;
    for line in lines {
        line.mark.rank = if line.mark.part != Part::Row || after_heading {
            Rank::Warning
        } else {
            Rank::Plain
        };
        after_heading = line.mark.part == Part::Heading;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_grows_with_its_room() {
        let array = format!("[{}]", ["true"; 100].join(","));
        let root = json::parse(&array).unwrap();
        let rows = |room| sampled(&root, room).text.matches("true").count();
        assert_eq!(rows(0), sample::FEWEST_ROWS);
        assert_eq!(rows(10 * BYTES_PER_ROW - 1), 9);
        assert_eq!(rows(10 * BYTES_PER_ROW), 10);
    }
}
