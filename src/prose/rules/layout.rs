//! Typography that costs tokens and says nothing, in any language.

use super::editor::{Editor, is_space};
use crate::prose::protected::{Prose, line_kind};
use std::ops::Range;

/// The name under which `skipRules` knows this.
pub const NAME: &str = "typography";

/// The text with plain apostrophes, hyphens and spaces, short dividers and no trailing spaces.
pub fn tidy(prose: &Prose) -> Option<String> {
    let mut editor = Editor::new(prose);
    let mut changed = false;
    for open in prose.open(0..prose.text.len()) {
        for (at, character) in prose.text[open.clone()].char_indices() {
            if open.start + at >= editor.done
                && let Some((range, plain)) = plainer(prose.text, open.start + at, character)
            {
                changed |= editor.swap(range, &plain);
            }
        }
    }
    changed.then(|| editor.finish())
}

/// What starts with the `character` at byte `at` and has a plainer form, and that form.
fn plainer(text: &str, at: usize, character: char) -> Option<(Range<usize>, String)> {
    if character.is_ascii_alphanumeric() {
        return None;
    }
    let (before, rest) = text.split_at(at);
    let starts_line = before.is_empty() || before.ends_with('\n');
    let swap = |length: usize, plain: &str| Some((at..at + length, plain.into()));
    if character == '’' {
        return swap(character.len_utf8(), "'");
    }
    if matches!(character, '\u{2010}' | '\u{2011}') {
        return swap(character.len_utf8(), "-");
    }
    if is_space(character) && !before.ends_with(is_space) {
        let after = rest.trim_start_matches(is_space);
        let spaces = &rest[..rest.len() - after.len()];
        if after.starts_with(['\r', '\n']) {
            return swap(spaces.len(), "");
        }
        if spaces == " " || (starts_line && spaces.is_ascii()) {
            return None;
        }
        // Indentation keeps its width.
        let width = if starts_line {
            spaces.chars().count()
        } else {
            1
        };
        return swap(spaces.len(), &" ".repeat(width));
    }
    if starts_line
        && let Some(line) = rest.lines().next().map(str::trim_end)
        && line_kind::is_divider(line)
    {
        return swap(line.len(), if character == '=' { "===" } else { "---" });
    }
    None
}
