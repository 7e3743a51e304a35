//! The name of a text, by which a marker points to its saved original.

use super::encoding;
use sha2::{Digest, Sha256};

/// Hex digits of the SHA-256 in a name. With 96 bits, two texts in one store do not share one.
pub const HASH_LENGTH: usize = 24;

pub fn hash_of(text: &str) -> String {
    name_of(Sha256::new_with_prefix(encoding::encode(text)))
}

pub fn name_of(hash: Sha256) -> String {
    hex::encode(&hash.finalize()[..HASH_LENGTH / 2])
}
