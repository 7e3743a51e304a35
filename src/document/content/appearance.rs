//! What a sample of lines looks like, where the command does not say.

use crate::pattern::sets;

/// A log is judged by its first entries, which are looked for in its first lines. Both limits bound the cost.
const SAMPLED_ENTRIES: usize = 60;
const SEARCHED_LINES: usize = 400;
/// A level stands near the start of an entry. Later, it is a word of the message.
const LOG_HEADER_BYTES: usize = 120;
/// Any text may have a date or two.
const FEWEST_STAMPS: usize = 3;
/// Dated rows are data unless more than one in this many has a level or the like.
const STAMPS_PER_LOG_SIGN: usize = 3;

/// A file is judged by about this many lines, spread over all of it, and by the start of each. Both bound the cost.
const SAMPLED_LINES: usize = 48;
const SOURCE_LINE_BYTES: usize = 400;
/// Fewer lines say too little.
const FEWEST_LINES: usize = 4;
/// Comments and continued lines match no pattern, so a minority of lines is enough.
const SOURCE_PERCENT: usize = 30;
/// A quoted field may hold the delimiter, so a few rows may differ.
const REGULAR_ROWS_PERCENT: usize = 90;
/// One comma may be punctuation, so two columns need this many rows.
const FEWEST_PAIRS: usize = 20;

/// Whether most entries begin with a time or a level. An indented line goes on with the entry above it.
pub fn looks_like_log<'t>(lines: impl Iterator<Item = &'t str>) -> bool {
    let is_entry = |line: &&str| !line.is_empty() && !line.starts_with([' ', '\t']);
    let mut entries = 0;
    let mut stamps = 0;
    let mut signs = 0;
    for line in lines
        .take(SEARCHED_LINES)
        .filter(is_entry)
        .take(SAMPLED_ENTRIES)
    {
        entries += 1;
        if sets::LOG_HEADER.is_match(line) {
            stamps += 1;
        }
        if sets::LOG_SIGN.is_match(line.get(..LOG_HEADER_BYTES).unwrap_or(line)) {
            signs += 1;
        }
    }
    stamps >= FEWEST_STAMPS && stamps > entries - stamps && signs * STAMPS_PER_LOG_SIGN > stamps
}

/// Whether the lines read as source, settings, a document or delimited data.
pub fn looks_like_file<'t>(lines: impl ExactSizeIterator<Item = &'t str>) -> bool {
    // An odd stride does not fall into step with alternating lines.
    let stride = (lines.len() / SAMPLED_LINES) | 1;
    let sample: Vec<&str> = lines
        .step_by(stride)
        .filter(|line| !line.trim_start().is_empty())
        .collect();
    if sample.len() < FEWEST_LINES || looks_like_log(sample.iter().copied()) {
        return false;
    }
    if is_share(&sample, SOURCE_PERCENT, is_source) {
        return true;
    }
    // Lines of JSON have regular commas too.
    !sample[0].starts_with('{')
        && b",;\t"
            .iter()
            .any(|&delimiter| is_delimited(&sample, delimiter))
}

fn is_source(line: &str) -> bool {
    let start = line
        .get(..line.len().min(SOURCE_LINE_BYTES))
        .unwrap_or_default();
    !sets::GUTTER.is_match(line) && sets::SOURCE.is_match(start)
}

fn is_delimited(sample: &[&str], delimiter: u8) -> bool {
    let delimiters = |line: &str| memchr::memchr_iter(delimiter, line.as_bytes()).count();
    let expected = delimiters(sample[0]);
    let has_columns = match expected {
        0 => false,
        // One tab may stand between a size and a path.
        1 => delimiter == b',' && sample.len() >= FEWEST_PAIRS && !sample[0].contains(", "),
        _ => true,
    };
    has_columns
        && is_share(sample, REGULAR_ROWS_PERCENT, |line| {
            delimiters(line) == expected
        })
}

/// Whether at least `percent` of the lines are such.
fn is_share(sample: &[&str], percent: usize, is_such: impl Fn(&str) -> bool) -> bool {
    sample.iter().filter(|line| is_such(line)).count() * 100 >= sample.len() * percent
}

#[cfg(test)]
mod tests {
    use super::*;

    const LOGGED: &str = "2024-05-01 10:00:00 INFO started";
    const DATED: &str = "2024-05-01 10:00:00 17";
    const CODE: &str = "import os";
    const PLAIN: &str = "nothing special";

    fn lines<'t>(runs: &[(&'t str, usize)]) -> Vec<&'t str> {
        runs.iter()
            .flat_map(|&(line, count)| vec![line; count])
            .collect()
    }

    fn is_log(runs: &[(&str, usize)]) -> bool {
        looks_like_log(lines(runs).into_iter())
    }

    fn is_file(runs: &[(&str, usize)]) -> bool {
        looks_like_file(lines(runs).into_iter())
    }

    #[test]
    fn a_log_has_several_stamps_on_most_entries() {
        assert!(!is_log(&[(LOGGED, FEWEST_STAMPS - 1)]));
        assert!(is_log(&[(LOGGED, FEWEST_STAMPS)]));
        assert!(!is_log(&[(LOGGED, 5), (PLAIN, 5)]));
        assert!(is_log(&[(LOGGED, 5), (PLAIN, 4)]));
    }

    #[test]
    fn dated_rows_need_levels_near_their_start() {
        let dated = 2 * (STAMPS_PER_LOG_SIGN - 1);
        assert!(!is_log(&[(LOGGED, 2), (DATED, dated)]));
        assert!(is_log(&[(LOGGED, 2), (DATED, dated - 1)]));
        let level_ending_at = |end: usize| format!("{DATED:width$}DEBUG started", width = end - 5);
        assert!(is_log(&[(&level_ending_at(LOG_HEADER_BYTES), 3)]));
        assert!(!is_log(&[(&level_ending_at(LOG_HEADER_BYTES + 1), 3)]));
    }

    #[test]
    fn a_log_is_judged_by_its_start() {
        assert!(is_log(&[("", SEARCHED_LINES - 3), (LOGGED, 3)]));
        assert!(!is_log(&[("", SEARCHED_LINES - 2), (LOGGED, 3)]));
        assert!(is_log(&[(PLAIN, SAMPLED_ENTRIES / 2 - 1), (LOGGED, 100)]));
        assert!(!is_log(&[(PLAIN, SAMPLED_ENTRIES / 2), (LOGGED, 100)]));
    }

    #[test]
    fn source_needs_a_share_of_enough_lines() {
        assert!(!is_file(&[(CODE, FEWEST_LINES - 1)]));
        assert!(is_file(&[(CODE, FEWEST_LINES)]));
        assert!(!is_file(&[(CODE, 5), (PLAIN, 15)]));
        assert!(is_file(&[(CODE, 6), (PLAIN, 14)]));
    }

    #[test]
    fn delimited_data_needs_regular_rows() {
        assert!(!is_file(&[("1,2,3", 17), (PLAIN, 3)]));
        assert!(is_file(&[("1,2,3", 18), (PLAIN, 2)]));
        assert!(!is_file(&[("1,2", FEWEST_PAIRS - 1)]));
        assert!(is_file(&[("1,2", FEWEST_PAIRS)]));
    }
}
