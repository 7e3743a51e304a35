//! The words and numbers of a line, which is what a factoring must keep.

/// The runs of letters and digits, each number with its minus sign. Symbols such as ✓ count; drawn lines do not.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        while at < bytes.len() {
            let (length, is_word) = character_at(text, at);
            if is_word {
                break;
            }
            at += length;
        }
        let start = if is_negative(bytes, at) { at - 1 } else { at };
        while at < bytes.len() {
            let (length, is_word) = character_at(text, at);
            if !is_word {
                break;
            }
            at += length;
        }
        if start == at {
            return None;
        }
        Some(&text[start..at])
    })
}

/// The length of the character at byte `at`, and whether it is part of a word.
#[inline]
fn character_at(text: &str, at: usize) -> (usize, bool) {
    let byte = text.as_bytes()[at];
    if byte.is_ascii() {
        return (1, byte.is_ascii_alphanumeric());
    }
    let character = text[at..].chars().next().unwrap_or(' ');
    let is_drawing = ('─'..='╿').contains(&character) || character == '⎯';
    (
        character.len_utf8(),
        !is_drawing && !character.is_whitespace(),
    )
}

/// A hyphen that joins two words is no sign.
fn is_negative(bytes: &[u8], at: usize) -> bool {
    let Some(before) = bytes[..at].strip_suffix(b"-") else {
        return false;
    };
    let stands_apart = before.last().is_none_or(|byte| b" \t=|([:,".contains(byte))
        || before.ends_with("│".as_bytes());
    stands_apart && bytes.get(at).is_some_and(u8::is_ascii_digit)
}

#[cfg(test)]
mod tests {
    #[test]
    fn keeps_signs_and_symbols_and_skips_drawing() {
        let words: Vec<&str> = super::words("-4 ├── a-1 t=-2.5 ✓ café_x").collect();
        assert_eq!(words, ["-4", "a", "1", "t", "-2", "5", "✓", "café", "x"]);
    }
}
