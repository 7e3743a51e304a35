//! Trees drawn with box characters, as one space of indentation a level.

use super::{Context, Expected, Found, scan};
use crate::{
    output::edit::Edit,
    pattern::sets,
    text::line::{Hold, Line, Part, Rank},
};

pub fn propose<'a>(lines: &[Line<'a>], context: Context) -> Vec<Edit<'a, 'static>> {
    scan(lines, Hold::Answer, |lines| {
        let is_drawn =
            |line: &&Line| sets::BRANCH.is_match(&line.text) || line.text.starts_with(['│', '|']);
        let tree = &lines[..lines.iter().take_while(is_drawn).count()];
        // An indented line that follows would read as a node.
        let has_clear_end = lines
            .get(tree.len())
            .is_none_or(|next| next.indent() == 0 || next.is_blank());
        // Sentences on branches are someone's drawing.
        let is_sentence = |line: &&Line| {
            sets::BRANCH
                .strip(&line.text)
                .is_some_and(|name| name.split(' ').count() > 3)
        };
        let is_listing = context.expected >= Expected::AmongOthers
            || tree.iter().filter(is_sentence).count() * 2 < tree.len();
        Some(match indented(tree) {
            Some(out) if has_clear_end && is_listing => Found::if_worthwhile("tree", tree, out),
            _ => Found::nothing(tree.len()),
        })
    })
}

/// `None` unless the tree starts at its root. Lines between the nodes stay as they are.
fn indented<'a>(tree: &[Line<'a>]) -> Option<Vec<Line<'a>>> {
    // The column of each open branch. Tools indent by two, three or four.
    let mut branches: Vec<usize> = Vec::new();
    let mut out = Vec::new();
    for line in tree {
        let Some(name) = sets::BRANCH.strip(&line.text) else {
            // Text that goes on from a node is placed by its drawing. A label such as `[dev-dependencies]` is not.
            if !line.text.ends_with([']', '│', '|']) {
                return None;
            }
            out.push(line.clone());
            continue;
        };
        let drawing = &line.text[..line.text.len() - name.len()];
        let column = drawing
            .trim_end_matches([' ', '-', '─', '┬'])
            .chars()
            .count()
            - 1;
        if name.is_empty()
            || name.starts_with(char::is_whitespace)
            || (branches.is_empty() && column > 0)
        {
            return None;
        }
        branches.retain(|&open| open < column);
        branches.push(column);
        out.push(line.settled(
            format!("{:1$}{name}", "", branches.len()),
            Rank::Plain,
            Part::Body,
        ));
    }
    Some(out)
}
