//! Samples long JSON arrays: both ends, errors, outliers and rows with new keys, then an even spread.

use crate::text::{json::Node, line::Rank};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

/// The ends show where the data starts and stops, and in what order it is.
const AT_EACH_END: usize = 3;
/// Both ends, and a little of the middle.
pub const FEWEST_ROWS: usize = 2 * AT_EACH_END + 2;
/// Errors matter most, so they may make the sample this many times its target.
const ERRORS_PER_TARGET_ROW: usize = 4;
const HTTP_ERRORS: Range<u16> = 400..600;
/// A number is an outlier beyond this many interquartile ranges from the quartiles: Tukey's "far out".
const OUTLIER_DISTANCE: f64 = 3.0;
/// The interquartile range counts as at least one part in this many of the upper quartile, so that jitter in a
/// steady column is no outlier.
const LEAST_SPREAD_DIVISOR: f64 = 100.0;
/// Keeps a column of zeros from dividing by zero.
const LEAST_SPREAD: f64 = 1e-9;

/// Who tells the reader that rows are missing.
#[derive(Clone, Copy, PartialEq)]
pub enum CutNote {
    /// A last item in each array that was cut.
    InArray,
    ByCaller,
}

pub struct Sample {
    pub text: String,
    /// How many rows of the long arrays were kept, and how many they had.
    pub kept: usize,
    pub had: usize,
}

/// `root` without white space, and with each array of more than `threshold` rows cut to about `target`.
pub fn write(root: &Node, threshold: usize, target: usize, note: CutNote) -> Sample {
    let mut text = String::new();
    let mut kept = 0;
    let mut had = 0;
    root.write_compact(&mut text, &mut |node, out| {
        let rows = node.items();
        if rows.len() <= threshold.max(target) {
            return false;
        }
        let mut items: Vec<String> = rows
            .iter()
            .zip(choose(rows, target))
            .filter(|(_, is_kept)| *is_kept)
            .map(|(row, _)| row.compact())
            .collect();
        kept += items.len();
        had += rows.len();
        if note == CutNote::InArray {
            let cut = rows.len() - items.len();
            items.push(format!("\"[{cut} of {} items cut]\"", rows.len()));
        }
        out.extend(["[", &items.join(","), "]"]);
        true
    });
    Sample { text, kept, had }
}

fn choose(rows: &[Node], target: usize) -> Vec<bool> {
    let mut kept: Vec<bool> = (0..rows.len())
        .map(|at| at < AT_EACH_END || at + AT_EACH_END >= rows.len())
        .collect();
    let notable = (0..rows.len())
        .filter(|&at| is_error(&rows[at]))
        .take(ERRORS_PER_TARGET_ROW * target)
        .chain(with_new_keys(rows, target))
        .chain(outliers(rows).into_iter().take(target));
    for at in notable {
        kept[at] = true;
    }
    let spare = target.saturating_sub(kept.iter().filter(|&&kept| kept).count());
    for nth in 1..=spare {
        kept[nth * rows.len() / (spare + 1)] = true;
    }
    kept
}

/// The first `most` rows that have a key which no earlier row has.
fn with_new_keys(rows: &[Node], most: usize) -> Vec<usize> {
    let mut keys = FxHashSet::default();
    let mut found = Vec::new();
    for (at, row) in rows.iter().enumerate() {
        if found.len() == most {
            break;
        }
        let known = keys.len();
        keys.extend(row.members().iter().map(|(key, _)| *key));
        if keys.len() > known {
            found.push(at);
        }
    }
    found
}

fn is_error(node: &Node) -> bool {
    if node.raw.starts_with('"') {
        return Rank::of(node.raw) == Rank::Failure;
    }
    node.members()
        .iter()
        .any(|(key, value)| says_error(key, value))
}

fn says_error(key: &str, value: &Node) -> bool {
    if matches!(key, "ok" | "success" | "passed") {
        return value.raw == "false";
    }
    if matches!(key, "status" | "statusCode" | "status_code")
        && value
            .raw
            .parse()
            .is_ok_and(|code: u16| HTTP_ERRORS.contains(&code))
    {
        return true;
    }
    let is_empty = matches!(value.raw, "null" | "false" | "0" | "\"\"" | "[]" | "{}");
    (!is_empty && Rank::of(key) == Rank::Failure) || is_error(value)
}

struct RowValue {
    row: usize,
    value: f64,
}

/// The rows with a number far from the others of its key, the farthest first.
fn outliers(rows: &[Node]) -> Vec<usize> {
    let mut distances = Vec::new();
    for mut column in numeric_columns(rows).into_values() {
        column.sort_by(|a, b| a.value.total_cmp(&b.value));
        let low = column[column.len() / 4].value;
        let high = column[column.len() * 3 / 4].value;
        let spread = (high - low)
            .max(high.abs() / LEAST_SPREAD_DIVISOR)
            .max(LEAST_SPREAD);
        for RowValue { row, value } in column {
            let distance = (low - value).max(value - high) / spread;
            if distance > OUTLIER_DISTANCE {
                distances.push(RowValue {
                    row,
                    value: distance,
                });
            }
        }
    }
    distances.sort_by(|a, b| b.value.total_cmp(&a.value).then(a.row.cmp(&b.row)));
    distances.into_iter().map(|distance| distance.row).collect()
}

/// The numbers by their keys. A row that is itself a number has the empty key.
fn numeric_columns<'a>(rows: &[Node<'a>]) -> FxHashMap<&'a str, Vec<RowValue>> {
    let mut columns: FxHashMap<&str, Vec<RowValue>> = FxHashMap::default();
    for (row, node) in rows.iter().enumerate() {
        let members = node.members().iter().map(|(key, value)| (*key, value));
        for (key, cell) in members.chain([("", node)]) {
            if let Ok(value) = cell.raw.parse() {
                columns
                    .entry(key)
                    .or_default()
                    .push(RowValue { row, value });
            }
        }
    }
    columns
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::json;

    fn is_outlier(usual: &str, last: u32) -> bool {
        let array = format!("[{usual},{last}]");
        !outliers(json::parse(&array).unwrap().items()).is_empty()
    }

    #[test]
    fn an_outlier_is_more_than_three_ranges_out() {
        assert!(!is_outlier("10,10,10,20,20,20,20", 50));
        assert!(is_outlier("10,10,10,20,20,20,20", 51));
    }

    #[test]
    fn jitter_in_a_steady_column_is_no_outlier() {
        assert!(!is_outlier("100,100,100,100", 103));
        assert!(is_outlier("100,100,100,100", 104));
        assert!(!is_outlier("0,0,0,0", 0));
        assert!(is_outlier("0,0,0,0", 1));
    }

    #[test]
    fn a_status_is_an_error_from_400_to_599() {
        let fails = |code| is_error(&json::parse(&format!("{{\"status\":{code}}}")).unwrap());
        assert_eq!([399, 400, 599, 600].map(fails), [false, true, true, false]);
    }

    #[test]
    fn errors_may_pass_the_target_but_not_without_limit() {
        let array = format!("[{}]", [r#"{"ok":false}"#; 100].join(","));
        let sample = write(&json::parse(&array).unwrap(), 0, 10, CutNote::ByCaller);
        assert_eq!(sample.kept, 10 * ERRORS_PER_TARGET_ROW + AT_EACH_END);
    }
}
