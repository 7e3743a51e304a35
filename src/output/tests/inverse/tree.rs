//! Trees as one space of indentation a level.

use super::{Case, indent, round_trip, values};
use proptest::{collection::vec, prelude::*, sample::select};

/// A branch, a last branch, and what is drawn under each.
const STYLES: &[[&str; 4]] = &[
    ["├── ", "└── ", "│   ", "    "],
    ["├── ", "└── ", "│\u{a0}\u{a0} ", "    "],
    ["├─┬ ", "└── ", "│ ", "  "],
    ["|-- ", "`-- ", "|   ", "    "],
    ["+- ", "\\- ", "|  ", "   "],
    ["+--- ", "\\--- ", "|    ", "     "],
];

fn invert(output: &str) -> Vec<(usize, String)> {
    output
        .lines()
        .map(|line| (indent(line), line.trim_start_matches(' ').into()))
        .collect()
}

fn draw(nodes: &[(usize, String)], [branch, last_branch, bar, gap]: [&str; 4]) -> Vec<String> {
    let mut lines = Vec::new();
    for (at, (depth, name)) in nodes.iter().enumerate() {
        let goes_on = |level: usize| {
            nodes[at + 1..]
                .iter()
                .find(|node| node.0 <= level)
                .is_some_and(|n| n.0 == level)
        };
        let margin: String = (1..*depth)
            .map(|level| if goes_on(level) { bar } else { gap })
            .collect();
        lines.push(format!(
            "{margin}{}{name}",
            if goes_on(*depth) { branch } else { last_branch }
        ));
    }
    lines
}

#[test]
fn drawn_trees() {
    let start = values::mostly(&[""], &[" ", "-- ", "| ", "─ ", "+- ", "[4.0K]  "]);
    let after = values::after(&[
        "2 directories, 4 files",
        "",
        " one space",
        "    four spaces",
        "| a | b |",
    ]);
    let cases = (
        select(STYLES),
        vec((1..6usize, start, values::name()), 1..20),
        after,
    );
    let cases = cases.prop_map(|(style, nodes, after)| {
        let mut rows = vec![(0, ".".to_string())];
        for (depth, start, name) in nodes {
            rows.push((
                depth.min(rows[rows.len() - 1].0 + 1),
                format!("{start}{name}"),
            ));
        }
        let lines: Vec<String> = [".".into()]
            .into_iter()
            .chain(draw(&rows[1..], style))
            .chain(after.clone())
            .collect();
        rows.extend(after.map(|line| (0, line)));
        Case::new("tree", &lines, rows)
    });
    round_trip("tree", cases, invert);
}
