//! Samples long JSON arrays: both ends, errors, outliers and rows with new keys, then an even spread.

use crate::text::{json::Node, line::Rank};
use rustc_hash::{FxHashMap, FxHashSet};

const AT_EACH_END: usize = 3;
pub const FEWEST_ROWS: usize = 2 * AT_EACH_END + 2;
/// A number is an outlier this many interquartile ranges beyond the quartiles.
const FENCE: f64 = 3.0;

/// `root` without white space, and with each array of more than `threshold` rows cut to about `target`.
/// Also gives how many rows of those arrays were kept, and how many they had.
pub fn write(
    root: &Node,
    threshold: usize,
    target: usize,
    notes_inside: bool,
) -> (String, usize, usize) {
    let (mut text, mut kept, mut had) = (String::new(), 0, 0);
    root.write_compact(&mut text, &mut |node, out| {
        let rows = node.items();
        let is_long = rows.len() > threshold.max(target);
        if is_long {
            let mut chosen: Vec<String> = rows
                .iter()
                .zip(choose(rows, target))
                .filter(|(_, kept)| *kept)
                .map(|(row, _)| row.compact())
                .collect();
            (kept, had) = (kept + chosen.len(), had + rows.len());
            let note = format!(
                "\"[{} of {} items cut]\"",
                rows.len() - chosen.len(),
                rows.len()
            );
            chosen.extend(notes_inside.then_some(note));
            out.extend(["[", &chosen.join(","), "]"]);
        }
        is_long
    });
    (text, kept, had)
}

fn choose(rows: &[Node], target: usize) -> Vec<bool> {
    let mut kept: Vec<bool> = (0..rows.len())
        .map(|at| at < AT_EACH_END || at + AT_EACH_END >= rows.len())
        .collect();
    let mut keys = FxHashSet::default();
    let has_new_key = |&at: &usize| {
        rows[at]
            .members()
            .iter()
            .fold(false, |new, (key, _)| keys.insert(*key) | new)
    };
    let errors = (0..rows.len())
        .filter(|&at| is_error(&rows[at]))
        .take(4 * target);
    errors
        .chain((0..rows.len()).filter(has_new_key).take(target))
        .chain(outliers(rows).into_iter().take(target))
        .for_each(|at| kept[at] = true);
    let spare = target.saturating_sub(kept.iter().filter(|&&kept| kept).count());
    (1..=spare).for_each(|nth| kept[nth * rows.len() / (spare + 1)] = true);
    kept
}

fn is_error(node: &Node) -> bool {
    let is_empty =
        |value: &Node| matches!(value.raw, "null" | "false" | "0" | "\"\"" | "[]" | "{}");
    let says_error = |(key, value): &(&str, Node)| match *key {
        "ok" | "success" | "passed" => value.raw == "false",
        "status" | "statusCode" | "status_code"
            if value
                .raw
                .parse()
                .is_ok_and(|code: u16| (400..600).contains(&code)) =>
        {
            true
        }
        _ => (!is_empty(value) && Rank::of(key) == Rank::Failure) || is_error(value),
    };
    (node.raw.starts_with('"') && Rank::of(node.raw) == Rank::Failure)
        || node.members().iter().any(says_error)
}

/// The rows with a number far from the others of its key, the farthest first.
fn outliers(rows: &[Node]) -> Vec<usize> {
    let mut columns: FxHashMap<&str, Vec<(f64, usize)>> = FxHashMap::default();
    for (at, row) in rows.iter().enumerate() {
        let cells = row
            .members()
            .iter()
            .map(|(key, value)| (*key, value))
            .chain([("", row)]);
        cells
            .filter_map(|(key, value)| Some((key, value.raw.parse().ok()?)))
            .for_each(|(key, number)| columns.entry(key).or_default().push((number, at)));
    }
    let mut found: Vec<(f64, usize)> = Vec::new();
    for mut column in columns.into_values() {
        column.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (low, high) = (column[column.len() / 4].0, column[column.len() * 3 / 4].0);
        let distance = |number: f64| {
            (low - number).max(number - high) / (high - low).max(high.abs() / 100.0).max(1e-9)
        };
        found.extend(
            column
                .iter()
                .map(|&(number, at)| (distance(number), at))
                .filter(|(distance, _)| *distance > FENCE),
        );
    }
    found.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    found.into_iter().map(|(_, at)| at).collect()
}
