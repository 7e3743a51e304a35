//! Trees drawn with box characters, as plain indentation.

use super::Step;
use crate::{
    document::line::{Hold, Line, Part, Rank},
    pattern::sets,
};

pub fn apply(lines: &mut Vec<Line>) -> bool {
    super::rewrite(lines, Hold::Free, |lines| {
        // The column of each open branch. Tools indent by two, three or four.
        let mut branches: Vec<usize> = Vec::new();
        let rows = lines.iter().map_while(|line| {
            let name = sets::BRANCH.strip(&line.text)?;
            let column = line.text.chars().take_while(|c| !"├└+`\\".contains(*c)).count();
            let column = line.text.find("|--").filter(|&at| at < column).unwrap_or(column);
            branches.retain(|&open| open < column);
            branches.push(column);
            Some(line.settled(format!("{:depth$}{name}", "", depth = branches.len()), Rank::Plain, Part::Body))
        });
        let rows: Vec<Line> = rows.collect();
        (rows.len() > 1).then_some(Step::Replace(rows.len(), rows))
    })
}
