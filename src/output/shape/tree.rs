//! Trees drawn with box characters, as one space of indentation a level.

use super::{Context, Found, scan};
use crate::{
    output::edit::Edit,
    pattern::sets,
    text::line::{Hold, Line, Part, Rank},
};

/// A node with more words than this is a sentence, and no name with a version or a remark.
const MOST_WORDS_IN_NAME: usize = 3;

pub fn propose<'a>(lines: &[Line<'a>], context: Context) -> Vec<Edit<'a, 'static>> {
    scan(lines, Hold::Answer, |lines| undraw(lines, context))
}

fn undraw<'a>(lines: &[Line<'a>], context: Context) -> Option<Found<'a>> {
    let is_drawn =
        |line: &&Line| sets::BRANCH.is_match(&line.text) || line.text.starts_with(['│', '|']);
    let (tree, after) = lines.split_at(lines.iter().take_while(is_drawn).count());
    if tree.is_empty() {
        return None;
    }
    // An indented line that follows would read as a node.
    let has_clear_end = after
        .first()
        .is_none_or(|next| next.indent() == 0 || next.is_blank());
    if has_clear_end
        && (context.is_expected() || is_mostly_names(tree))
        && let Some(out) = indented(tree)
    {
        return Some(Found::if_worthwhile("tree", tree, out));
    }
    Some(Found::nothing(tree.len()))
}

/// Sentences on branches are someone's drawing.
fn is_mostly_names(tree: &[Line]) -> bool {
    let nodes = tree
        .iter()
        .filter_map(|line| sets::BRANCH.strip(&line.text));
    let sentences = nodes.filter(|node| node.split(' ').count() > MOST_WORDS_IN_NAME);
    sentences.count() * 2 < tree.len()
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
        let up_to_fork = drawing.trim_end_matches([' ', '-', '─', '┬']);
        let column = up_to_fork.chars().count() - 1;
        if name.is_empty()
            || name.starts_with(char::is_whitespace)
            || (branches.is_empty() && column > 0)
        {
            return None;
        }
        branches.retain(|&open| open < column);
        branches.push(column);
        let depth = branches.len();
        out.push(line.settled(format!("{:depth$}{name}", ""), Rank::Plain, Part::Body));
    }
    Some(out)
}

#[cfg(test)]
mod tests {
    use crate::output::{
        filter::Shape,
        shape::Expected,
        tests::{assert_changes, assert_stays, numbered, shaped},
    };

    #[test]
    fn branches_become_indentation() {
        let text = ".\n├── src\n│   ├── cart.rs\n│   └── tax.rs\n└── README.md\n";
        assert_eq!(
            shaped(Shape::Tree, Expected::Alone, text),
            ".\n src\n  cart.rs\n  tax.rs\n README.md\n"
        );
    }

    #[test]
    fn a_tree_without_its_root_stays() {
        assert_stays(Shape::Tree, Expected::Alone, &numbered(9, "│   ├── #.rs"));
    }

    #[test]
    fn without_a_command_four_words_are_a_sentence() {
        assert_changes(
            Shape::Tree,
            Expected::Unknown,
            &numbered(9, "├── serde v# (*)"),
        );
        assert_stays(
            Shape::Tree,
            Expected::Unknown,
            &numbered(9, "├── then take step #"),
        );
    }

    #[test]
    fn without_a_command_most_nodes_must_be_names() {
        let with_sentences =
            |count| numbered(4, "├── #.rs") + &numbered(count, "├── then take step #");
        assert_changes(Shape::Tree, Expected::Unknown, &with_sentences(3));
        assert_stays(Shape::Tree, Expected::Unknown, &with_sentences(4));
    }
}
