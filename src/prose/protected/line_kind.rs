//! What one line looks like by itself: code, a sentence, a list item or a divider.

use super::words;
use crate::pattern::sets;

const PROGRAMS: &str = "apt apt-get awk brew cargo cat cd chmod chown conda cp curl docker dotnet echo gcc gh git grep \
    helm kubectl ln ls mkdir mv mvn node npm npx pip pip3 pnpm printf python python3 rm rsync scp sed ssh sudo \
    systemctl tar terraform uv wget yarn";
const SQL: &str = "SELECT INSERT UPDATE DELETE CREATE ALTER DROP FROM WHERE JOIN LEFT INNER GROUP ORDER SET WITH AND ON";
const COMMENTS: [&str; 9] = ["#", "//", "/*", "*/", "-- ", "% ", ";", "REM ", "<!--"];
/// Prompts, quotations, tables, diff headers and data.
const DATA_STARTS: [&str; 10] = ["$ ", ">", "|", "│", "+++", "--- ", "diff ", "@@", "{", "}"];
const TRAILING_COMMENTS: [&str; 3] = [" // ", "  # ", "; # "];
const BULLETS: [&str; 11] = ["-", "*", "+", "•", "–", "—", "◦", "○", "▪", "‣", "·"];

/// A line is judged by this many bytes, so that a very long one costs no more.
const HEAD_BYTES: usize = 400;
// Code can have a few plain words in a row, but seldom this many, and seldom this share of all its chunks.
const FEWEST_WORDS: usize = 6;
const LEAST_WORDS_PERCENT: usize = 75;
/// This many words and no symbol are a sentence even without a capital or a stop.
const FEWEST_UNPUNCTUATED_WORDS: usize = 14;
/// One wide gap may be a slip, but two make a table.
const FEWEST_COLUMNS: usize = 3;
/// A longer number may be a year that ends a wrapped sentence.
const MOST_ITEM_DIGITS: usize = 3;
/// In characters. A shorter line may underline a heading.
const SHORTEST_DIVIDER: usize = 20;
/// `--` and `==` are operators.
const SHORTEST_UNDERLINE: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LineKind {
    Code,
    /// Protected, but no sign that its neighbours are code.
    Verbatim,
    Sentence,
    /// Prose, unless it stands between lines of code.
    Unsure,
}

impl LineKind {
    /// `line` has no indentation or bullet.
    pub fn of(line: &str) -> Self {
        let look = Look::of(line);
        let head = look.head;
        let is_heading = line.starts_with('#') && look.first.bytes().all(|byte| byte == b'#');
        if is_heading {
            return Self::Verbatim;
        }
        if look.is_marked_as_code() {
            return Self::Code;
        }
        if has_columns(head) || sets::LOG_HEADER.is_match(head) || sets::FRAME.is_match(head) {
            return Self::Verbatim;
        }
        if look.is_sentence() {
            return Self::Sentence;
        }
        if sets::SOURCE.is_match(head)
            || is_setting(head)
            || (look.symbols > look.words && head.is_ascii())
        {
            return Self::Code;
        }
        if look.has_stop && !look.first.starts_with(char::is_lowercase) {
            return Self::Sentence;
        }
        Self::Unsure
    }
}

/// What a line is judged by.
struct Look<'t> {
    line: &'t str,
    head: &'t str,
    /// Up to the first space.
    first: &'t str,
    /// The runs between spaces, and how many of them are plain words.
    chunks: usize,
    words: usize,
    /// The punctuation of code, outside code spans.
    symbols: usize,
    has_stop: bool,
}

impl<'t> Look<'t> {
    fn of(line: &'t str) -> Self {
        let head = &line[..line.floor_char_boundary(HEAD_BYTES)];
        let outside_spans = head.split('`').step_by(2).flat_map(str::bytes);
        Self {
            line,
            head,
            first: head.split(' ').next().unwrap_or_default(),
            chunks: head.split_whitespace().count(),
            words: head
                .split_whitespace()
                .filter(|chunk| is_word(chunk))
                .count(),
            symbols: outside_spans
                .filter(|byte| b"{}[]=;<>|\\$_&".contains(byte))
                .count(),
            has_stop: line
                .trim_end_matches([')', '*', '"', '”'])
                .ends_with(['.', '!', '?', ':', '。', '！', '？', '：']),
        }
    }

    /// Whether it has a sign of code that outweighs any number of words.
    fn is_marked_as_code(&self) -> bool {
        let starts_with_one_of = |list: &str| list.split(' ').any(|word| word == self.first);
        let is_query = starts_with_one_of(SQL)
            || (self.first == "select" && self.head.contains(" from ") && !self.has_stop);
        let is_command = !self.has_stop && starts_with_one_of(PROGRAMS);
        is_query
            || is_command
            || COMMENTS
                .iter()
                .chain(&DATA_STARTS)
                .any(|start| self.line.starts_with(start))
            || self.head.contains('\t')
            || TRAILING_COMMENTS
                .iter()
                .any(|comment| self.head.contains(comment))
    }

    fn is_sentence(&self) -> bool {
        if self.words < FEWEST_WORDS || self.words * 100 < self.chunks * LEAST_WORDS_PERCENT {
            return false;
        }
        self.first.starts_with(char::is_uppercase)
            || (self.has_stop && !self.line.ends_with(':'))
            || (self.words >= FEWEST_UNPUNCTUATED_WORDS && self.symbols == 0)
    }
}

fn is_word(chunk: &str) -> bool {
    let word = chunk.trim_matches(|c| "().,:;!?*\"“”".contains(c));
    !word.is_empty()
        && word
            .chars()
            .all(|c| c.is_alphabetic() || words::is_joiner(c))
}

fn has_columns(line: &str) -> bool {
    line.split("   ").filter(|cell| !cell.is_empty()).count() >= FEWEST_COLUMNS
}

/// `key: some value` or `KEY=some value`.
fn is_setting(line: &str) -> bool {
    let key = line.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_-.".contains(c));
    key.len() < line.len()
        && (key.starts_with('=') || (key.starts_with(": ") && line.starts_with(char::is_lowercase)))
}

/// What follows a bullet or an item's number.
pub fn list_item(line: &str) -> Option<&str> {
    let (marker, rest) = line.split_once(char::is_whitespace)?;
    is_list_marker(marker).then(|| rest.trim_start())
}

/// A bullet, `12.` or `a)`.
pub fn is_list_marker(word: &str) -> bool {
    let is_label = |label: &str| {
        label.len() == 1 || (label.len() <= MOST_ITEM_DIGITS && label.parse::<u16>().is_ok())
    };
    BULLETS.contains(&word) || word.strip_suffix(['.', ')']).is_some_and(is_label)
}

/// A long line of one character, drawn to part sections.
pub fn is_divider(line: &str) -> bool {
    let Some(first) = line.chars().next() else {
        return false;
    };
    "-=_─━═—–".contains(first)
        && line.trim_start_matches(first).is_empty()
        && line.len() >= SHORTEST_DIVIDER * first.len_utf8()
}

pub fn is_underline(line: &str) -> bool {
    line.len() >= SHORTEST_UNDERLINE
        && (line.bytes().all(|byte| byte == b'=') || line.bytes().all(|byte| byte == b'-'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_sentence(line: &str) -> bool {
        Look::of(line).is_sentence()
    }

    #[test]
    fn a_sentence_has_six_words_that_are_three_quarters_of_it() {
        assert!(!is_sentence("One two three four five"));
        assert!(is_sentence("One two three four five six 7 8"));
        assert!(!is_sentence("One two three four five six 7 8 9"));
    }

    #[test]
    fn many_words_need_no_capital_or_stop() {
        assert!(!is_sentence(&"word ".repeat(FEWEST_UNPUNCTUATED_WORDS - 1)));
        assert!(is_sentence(&"word ".repeat(FEWEST_UNPUNCTUATED_WORDS)));
    }

    #[test]
    fn a_line_is_judged_by_its_head() {
        let with_tab_at = |at| LineKind::of(&format!("A{}\tb.", "a".repeat(at - 1)));
        assert_eq!(with_tab_at(HEAD_BYTES - 1), LineKind::Code);
        assert_eq!(with_tab_at(HEAD_BYTES), LineKind::Sentence);
    }

    #[test]
    fn a_table_has_three_columns() {
        assert!(!has_columns("a   b"));
        assert!(has_columns("a   b   c"));
    }

    #[test]
    fn a_year_does_not_number_an_item() {
        assert_eq!(list_item("999. Last"), Some("Last"));
        assert_eq!(list_item("1999. Then"), None);
    }

    #[test]
    fn dividers_and_underlines_have_a_least_length() {
        assert!(!is_divider(&"─".repeat(SHORTEST_DIVIDER - 1)));
        assert!(is_divider(&"─".repeat(SHORTEST_DIVIDER)));
        assert!(!is_underline("=="));
        assert!(is_underline("==="));
    }
}
