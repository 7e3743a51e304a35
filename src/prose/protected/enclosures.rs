//! Protected text that lies between an opener and its closer, and may cover many lines.

use crate::text::fence;
use std::ops::Range;

/// Openers and their closers.
const PAIRS: [(&str, &str); 7] = [
    ("\"\"\"", "\"\"\""),
    ("'''", "'''"),
    ("/* ", "*/"),
    ("/**", "*/"),
    ("<!--", "-->"),
    ("$$", "$$"),
    ("\\[", "\\]"),
];
/// Each search for a closer that is not there reads the rest of the text.
const MOST_FAILED_SEARCHES: usize = 32;

/// Fences, block comments, long strings, display maths, here-documents and elements, in order.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut at = 0;
    let mut failures = 0;
    while let Some(offset) = text[at..].find(['`', '~', '"', '\'', '/', '<', '$', '\\']) {
        let start = at + offset;
        let rest = &text[start..];
        at = text.len() - rest.trim_start_matches(&rest[..1]).len();
        if let Some(block) = fence::Block::at(text, start) {
            at = block.range.end;
            found.push(block.range);
        } else if failures < MOST_FAILED_SEARCHES
            && let Some(Opener { length, closer }) = opener_at(text, start)
        {
            match rest[length..].find(&closer) {
                Some(inside) => {
                    at = start + length + inside + closer.len();
                    found.push(start..at);
                }
                None => failures += 1,
            }
        }
    }
    found
}

struct Opener {
    /// The closer is looked for after this many bytes.
    length: usize,
    closer: String,
}

fn opener_at(text: &str, start: usize) -> Option<Opener> {
    let rest = &text[start..];
    let found = |opener: &str, closer| {
        Some(Opener {
            length: opener.len(),
            closer,
        })
    };
    if let Some(&(opener, closer)) = PAIRS.iter().find(|(opener, _)| rest.starts_with(opener)) {
        return found(opener, closer.into());
    }
    if rest.starts_with("/*\n") || rest.starts_with("/*\r") {
        return found("/*", "*/".into());
    }
    if let Some(environment) = rest.strip_prefix("\\begin{") {
        return found("\\", format!("\\end{{{}", name(environment)));
    }
    if let Some(here_document) = rest.strip_prefix("<<") {
        let word = name(here_document.trim_start_matches(['-', ' ', '\'', '"']));
        if !word.starts_with(char::is_uppercase) {
            return None;
        }
        return found("<<", format!("\n{word}"));
    }
    let tag = name(rest.strip_prefix('<')?);
    if tag.is_empty() || !(fence::starts_line(text, start) || matches!(tag, "code" | "pre")) {
        return None;
    }
    found("<", format!("</{tag}>"))
}

fn name(text: &str) -> &str {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && !"_-:".contains(c));
    &text[..end.unwrap_or(text.len())]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_for_closers_gives_up_after_many_failures() {
        let after = |failures| find(&("<a>\n".repeat(failures) + "<b>text</b>")).len();
        assert_eq!(after(MOST_FAILED_SEARCHES - 1), 1);
        assert_eq!(after(MOST_FAILED_SEARCHES), 0);
    }
}
