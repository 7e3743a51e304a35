//! Words and their boundaries in any script.

/// Han and kana, which are written without spaces.
pub fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{3005}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}'
        | '\u{ff66}'..='\u{ff9f}' | '\u{20000}'..='\u{3ffff}')
}

/// Part of a word in a script that has spaces. Combining accents and the soft hyphen count.
pub fn is_letter(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_alphanumeric() || character == '_';
    }
    !is_unspaced(character)
        && (character.is_alphanumeric() || matches!(character, '\u{300}'..='\u{36f}' | '\u{ad}'))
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

#[derive(Clone, Copy, PartialEq)]
pub enum Starts {
    Words,
    /// A rule's phrase may begin with a comma.
    WordsAndCommas,
}

/// Each offset at which a run of letters starts, and that of every Han or kana character.
pub fn starts(text: &str, wanted: Starts) -> impl Iterator<Item = usize> {
    let mut in_word = false;
    text.char_indices().filter_map(move |(at, character)| {
        let was_in_word = in_word;
        in_word = is_letter(character);
        let is_start = (in_word && !was_in_word)
            || is_unspaced(character)
            || (character == ',' && wanted == Starts::WordsAndCommas);
        is_start.then_some(at)
    })
}
