//! The layout of the embedded tables, shared with the build script that writes them.

/// In bytes. The build script checks it against the vocabulary.
pub const LONGEST_TOKEN: usize = 128;
/// The code points in one block of the class table.
pub const CLASS_BLOCK: usize = 256;

// ASCII tokens have a table of their own, so that most runs touch fewer pages.
const ASCII_SLOTS: usize = 196_608;
const OTHER_SLOTS: usize = 114_688;
/// The spare slots at the end let linear probing run on without wrapping around.
#[allow(dead_code, reason = "only the build script makes the table")]
pub const SLOTS: usize = ASCII_SLOTS + OTHER_SLOTS + 64;
/// The low bits of an entry hold the rank plus one, so that 0 is an empty slot.
const RANK_MASK: u64 = (1 << 18) - 1;
const NON_ASCII_BITS: u64 = 0x8080_8080_8080_8080;

/// Where a byte string belongs in the open-addressed rank table.
///
/// An entry holds 46 bits of the hash in place of the token's bytes, so that a look-up reads one
/// cache line. A string is mistaken for a token about once in 10^13 look-ups.
pub struct Key {
    pub hash: u64,
    pub slot: usize,
}

impl Key {
    #[inline]
    pub fn of(bytes: &[u8]) -> Self {
        let mut hash = (bytes.len() as u64).wrapping_mul(0xd6e8_feb8_6659_fd93);
        let mut rest = bytes;
        let mut bits = 0;
        loop {
            let word = first_word(rest);
            bits |= word;
            hash = mix(hash ^ word);
            match rest.get(8..) {
                Some(more) if !more.is_empty() => rest = more,
                _ => break,
            }
        }
        let slot = if bits & NON_ASCII_BITS == 0 {
            reduce(hash, ASCII_SLOTS)
        } else {
            ASCII_SLOTS + reduce(hash, OTHER_SLOTS)
        };
        Self { hash, slot }
    }

    #[allow(dead_code, reason = "only the build script writes entries")]
    pub fn entry(&self, rank: u32) -> u64 {
        self.hash & !RANK_MASK | u64::from(rank + 1)
    }

    #[inline]
    pub fn rank_in(&self, entry: u64) -> Option<u32> {
        if entry & !RANK_MASK != self.hash & !RANK_MASK {
            return None;
        }
        Some((entry & RANK_MASK) as u32 - 1)
    }
}

/// Maps a hash to `0..slots` by a multiplication, which is quicker than a remainder.
#[inline]
fn reduce(hash: u64, slots: usize) -> usize {
    (((hash & 0xffff_ffff) * slots as u64) >> 32) as usize
}

/// Up to eight bytes as a number that, given the length, determines them.
#[inline]
fn first_word(bytes: &[u8]) -> u64 {
    if let Some(word) = bytes.first_chunk() {
        u64::from_le_bytes(*word)
    } else if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        u64::from(u32::from_le_bytes(*first)) | u64::from(u32::from_le_bytes(*last)) << 32
    } else if let (Some(&first), Some(&last)) = (bytes.first(), bytes.last()) {
        u64::from(first) | u64::from(bytes[bytes.len() / 2]) << 8 | u64::from(last) << 16
    } else {
        0
    }
}

#[inline]
fn mix(value: u64) -> u64 {
    let value = (value ^ value >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ value >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    value ^ value >> 32
}

/// A set of the kinds of character that the splitting pattern tells apart.
#[derive(Clone, Copy, PartialEq)]
pub struct Class(pub u8);

impl Class {
    pub const UPPER: Self = Self(1);
    pub const LOWER: Self = Self(2);
    pub const CASELESS: Self = Self(4);
    pub const MARK: Self = Self(8);
    pub const NUMBER: Self = Self(16);
    pub const SPACE: Self = Self(32);
    pub const NEWLINE: Self = Self(64);
    pub const OTHER: Self = Self(128);

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn is_in(self, set: Self) -> bool {
        self.0 & set.0 != 0
    }
}
