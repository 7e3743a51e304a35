//! Trees drawn with box characters, as plain indentation, with neighbouring leaves on one line.

use super::{Step, paths::WIDTH};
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
            Some((line, branches.len(), name))
        });
        let rows: Vec<_> = rows.collect();
        let (mut out, mut is_open): (Vec<Line>, _) = (Vec::new(), false);
        for (at, &(line, depth, name)) in rows.iter().enumerate() {
            let is_plain_leaf = rows.get(at + 1).is_none_or(|next| next.1 <= depth) && !name.contains(' ');
            match out
                .last_mut()
                .filter(|last| is_open && is_plain_leaf && last.indent() == depth && last.text.len() < WIDTH)
            {
                Some(last) => last.text.to_mut().extend([" ", name]),
                None => out.push(line.settled(format!("{:depth$}{name}", ""), Rank::Plain, Part::Body)),
            }
            is_open = is_plain_leaf;
        }
        (rows.len() > 1).then_some(Step::Replace(rows.len(), out))
    })
}
