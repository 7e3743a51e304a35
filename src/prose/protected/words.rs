//! Words and their boundaries in any script, and looking phrases up in a table.

use crate::prose::rules::spec::fold;
use fst::raw::{Fst, Node, Output};

/// Han and kana, which are written without spaces.
pub fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{3005}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}'
        | '\u{ff66}'..='\u{ff9f}' | '\u{20000}'..='\u{3ffff}')
}

/// Part of a word in a script that has spaces. Combining accents and the soft hyphen count.
pub fn is_letter(character: char) -> bool {
    match character.is_ascii() {
        true => character.is_ascii_alphanumeric() || character == '_',
        false => {
            !is_unspaced(character)
                && (character.is_alphanumeric()
                    || matches!(character, '\u{300}'..='\u{36f}' | '\u{ad}'))
        }
    }
}

pub fn is_joiner(character: char) -> bool {
    matches!(character, '-' | '\'' | '’' | '\u{2010}' | '\u{2011}')
}

/// Whether a word ends at its character `edge`, given the characters `beyond` it in either direction.
pub fn is_boundary(edge: char, mut beyond: impl Iterator<Item = char>) -> bool {
    !is_letter(edge)
        || beyond.next().is_none_or(|next| {
            !(is_letter(next) || (is_joiner(next) && beyond.next().is_some_and(is_letter)))
        })
}

/// Each offset at which a run of letters starts, and that of every Han or kana character and, if asked, comma.
pub fn starts(text: &str, with_commas: bool) -> impl Iterator<Item = usize> {
    let mut in_word = false;
    text.char_indices().filter_map(move |(at, character)| {
        let was_in_word = std::mem::replace(&mut in_word, is_letter(character));
        ((in_word && !was_in_word) || is_unspaced(character) || (with_commas && character == ','))
            .then_some(at)
    })
}

/// Follows `characters` through `table` from `node`, and reports the length, node and output at each word's end.
pub fn walk<'f, D: AsRef<[u8]>>(
    table: &'f Fst<D>,
    (mut node, mut output): (Node<'f>, Output),
    mut characters: impl Iterator<Item = char> + Clone,
    mut at_end: impl FnMut(usize, Node<'f>, Output),
) {
    let mut length = 0;
    while let Some(character) = characters.next() {
        for byte in fold(character).encode_utf8(&mut [0; 4]).bytes() {
            let Some(next) = step(table, (node, output), byte) else {
                return;
            };
            (node, output) = next;
        }
        length += character.len_utf8();
        if is_boundary(character, characters.clone()) {
            at_end(length, node, output);
        }
    }
}

pub fn step<'f, D: AsRef<[u8]>>(
    table: &'f Fst<D>,
    (node, output): (Node<'f>, Output),
    byte: u8,
) -> Option<(Node<'f>, Output)> {
    let transition = node.transition(node.find_input(byte)?);
    Some((table.node(transition.addr), output.cat(transition.out)))
}
