//! Bytes as text and back, with nothing lost.
//!
//! A byte that is not UTF-8 travels through the engines as a private-use character.

use std::borrow::Cow;

/// A byte is escaped as this code point plus its value.
const ESCAPE_BASE: u32 = 0x10_ff00;
/// The UTF-8 prefix that every escape shares.
const ESCAPE_PREFIX: &[u8] = b"\xf4\x8f";
/// Only the start is sampled, so that the cost is bounded and a stream can be judged early.
const SAMPLE_BYTES: usize = 8192;
/// Text in a legacy encoding has stray bytes too, so binary data needs more than this many,
const MOST_STRAY_BYTES: usize = 16;
/// and more than one in this many.
const BYTES_PER_STRAY: usize = 4;
const UTF16_BOM_BYTES: usize = 2;

/// Whether the bytes are data that no engine should look at.
pub fn is_binary(bytes: &[u8]) -> bool {
    let sample = &bytes[..bytes.len().min(SAMPLE_BYTES)];
    if memchr::memchr(0, sample).is_some() {
        return true;
    }
    let stray: usize = sample
        .utf8_chunks()
        .map(|chunk| chunk.invalid().len())
        .sum();
    stray > MOST_STRAY_BYTES && stray * BYTES_PER_STRAY > sample.len()
}

/// UTF-16, where a byte-order mark says so.
pub fn utf16_of(bytes: &[u8]) -> Option<&'static encoding_rs::Encoding> {
    let (encoding, _) = encoding_rs::Encoding::for_bom(bytes)?;
    if encoding == encoding_rs::UTF_8 {
        return None;
    }
    Some(encoding)
}

/// The text of bytes that are valid UTF-16 with a byte-order mark.
pub fn from_utf16(bytes: &[u8]) -> Option<String> {
    utf16_of(bytes)?
        .decode_without_bom_handling_and_without_replacement(&bytes[UTF16_BOM_BYTES..])
        .map(Cow::into_owned)
}

pub fn into_bytes(text: String) -> Vec<u8> {
    if has_escapes(text.as_bytes()) {
        encode(&text).into_owned()
    } else {
        text.into_bytes()
    }
}

pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes)
        && !has_escapes(bytes)
    {
        return text.into();
    }
    let escape = |&byte: &u8| char::from_u32(ESCAPE_BASE + u32::from(byte));
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            if escaped_byte(character).is_some() {
                // A character that would read as an escape is itself escaped, byte by byte.
                text.extend(character.to_string().as_bytes().iter().filter_map(escape));
            } else {
                text.push(character);
            }
        }
        text.extend(chunk.invalid().iter().filter_map(escape));
    }
    text.into()
}

pub fn encode(text: &str) -> Cow<'_, [u8]> {
    if !has_escapes(text.as_bytes()) {
        return text.as_bytes().into();
    }
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match escaped_byte(character) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    bytes.into()
}

/// The tokens of decoded text, as a reader gets it: with U+FFFD for what is not UTF-8.
pub fn count_tokens(text: &str) -> usize {
    match encode(text) {
        Cow::Borrowed(_) => crate::tokens::count(text),
        Cow::Owned(bytes) => crate::tokens::count(&String::from_utf8_lossy(&bytes)),
    }
}

fn has_escapes(bytes: &[u8]) -> bool {
    memchr::memchr_iter(ESCAPE_PREFIX[0], bytes).any(|at| bytes[at..].starts_with(ESCAPE_PREFIX))
}

fn escaped_byte(character: char) -> Option<u8> {
    u32::from(character)
        .checked_sub(ESCAPE_BASE)
        .map(|byte| byte as u8)
}

/// A file that a person wrote, as text: UTF-8 or, with a byte-order mark, UTF-16.
pub fn text_of(bytes: &[u8]) -> Cow<'_, str> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{collection::vec, prelude::*};

    proptest! {
        #![proptest_config(crate::testing::seeded(500))]

        #[test]
        fn any_bytes_survive(chunks in vec(prop_oneof![vec(any::<u8>(), 0..4), Just("\u{10ff41}é".into())], 0..12)) {
            let bytes = chunks.concat();
            prop_assert_eq!(encode(&decode(&bytes)).into_owned(), bytes);
        }
    }

    fn text_then(length: usize, tail: &[u8]) -> Vec<u8> {
        [&vec![b'a'; length], tail].concat()
    }

    #[test]
    fn a_nul_counts_only_within_the_sample() {
        assert!(is_binary(&text_then(SAMPLE_BYTES - 1, &[0])));
        assert!(!is_binary(&text_then(SAMPLE_BYTES, &[0])));
    }

    #[test]
    fn stray_bytes_must_be_many_and_dense() {
        assert!(!is_binary(&[0xff; MOST_STRAY_BYTES]));
        let stray = [0xff; MOST_STRAY_BYTES + 1];
        assert!(is_binary(&stray));
        let enough_text = stray.len() * (BYTES_PER_STRAY - 1);
        assert!(is_binary(&text_then(enough_text - 1, &stray)));
        assert!(!is_binary(&text_then(enough_text, &stray)));
    }
}
