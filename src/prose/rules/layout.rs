//! Typography that costs tokens and says nothing, in any language.

use super::editor::{Editor, is_space};
use crate::prose::protected::{Prose, blocks};
use std::ops::Range;

/// The name under which `skipRules` knows this.
pub const NAME: &str = "typography";

/// The text with plain apostrophes, hyphens and spaces, short dividers and no trailing spaces.
pub fn tidy(prose: &Prose) -> Option<String> {
    let (mut editor, mut changed) = (Editor::new(prose), false);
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

fn plainer(text: &str, at: usize, character: char) -> Option<(Range<usize>, String)> {
    let (before, rest) = text.split_at(at);
    let starts_line = before.is_empty() || before.ends_with('\n');
    let (length, plain) = match character {
        _ if character.is_ascii_alphanumeric() => return None,
        '’' => (character.len_utf8(), "'".into()),
        '\u{2010}' | '\u{2011}' => (character.len_utf8(), "-".into()),
        _ if is_space(character) && !before.ends_with(is_space) => {
            let (spaces, after) =
                rest.split_at(rest.len() - rest.trim_start_matches(is_space).len());
            let width = match () {
                _ if after.starts_with(['\r', '\n']) => 0,
                _ if spaces == " " || (starts_line && spaces.is_ascii()) => return None,
                _ if starts_line => spaces.chars().count(),
                _ => 1,
            };
            (spaces.len(), " ".repeat(width))
        }
        _ if starts_line => {
            let line = rest
                .lines()
                .next()
                .map(str::trim_end)
                .filter(|line| blocks::is_divider(line))?;
            (
                line.len(),
                if character == '=' { "===" } else { "---" }.into(),
            )
        }
        _ => return None,
    };
    Some((at..at + length, plain))
}
