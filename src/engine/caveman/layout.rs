//! Typography that costs tokens and says nothing, in any language.

use super::editor::{Editor, is_space};
use crate::engine::protected::Prose;

/// The name under which `skipRules` knows this.
pub const NAME: &str = "typography";

/// The text with plain apostrophes, hyphens and spaces, and no trailing spaces.
pub fn tidy(prose: &Prose) -> Option<String> {
    let (text, mut editor, mut changed) = (prose.text, Editor::new(prose), false);
    for open in prose.open(0..text.len()) {
        for (at, character) in text[open.clone()].char_indices().map(|(at, c)| (open.start + at, c)) {
            let end = at + character.len_utf8();
            let spaces = || text.len() - text[at..].trim_start_matches(is_space).len();
            let (end, plain) = match character {
                _ if at < editor.done || character.is_ascii_graphic() => continue,
                '’' => (end, "'"),
                '\u{2010}' | '\u{2011}' => (end, "-"),
                _ if !is_space(character) || text[..at].ends_with(is_space) => continue,
                _ if text[spaces()..].starts_with(['\r', '\n']) => (spaces(), ""),
                _ if text[at..spaces()].is_ascii() => continue,
                _ if at == 0 || text[..at].ends_with('\n') => {
                    let indent = " ".repeat(text[at..spaces()].chars().count());
                    changed |= editor.swap(at..spaces(), &indent);
                    continue;
                }
                _ => (spaces(), " "),
            };
            changed |= editor.swap(at..end, plain);
        }
    }
    changed.then(|| editor.finish())
}
