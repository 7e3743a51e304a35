//! Counts a text piece by piece, with a cache of recent pieces.

use super::{layout::Key, merge, pieces};

/// A single word longer than this is counted in chunks, to bound memory, and may be off by a token a chunk.
const LONGEST_PIECE: usize = 17 << 16;
const CHUNK_BYTES: usize = 1 << 15;

/// Fresh memory costs more than it saves until there is text enough to fill it, so the cache grows with the text.
const BYTES_PER_SLOT: usize = 16;
const FEWEST_SLOTS: usize = 512;
const MOST_SLOTS: usize = 1 << 15;
/// Growing empties the cache, so it grows by this factor or not at all.
const LEAST_GROWTH: usize = 4;
/// The low bits of a slot hold the count, and the rest the top of the piece's hash.
const COUNT_MASK: u64 = (1 << 16) - 1;

#[derive(Default)]
pub struct Counter {
    merger: merge::Merger,
    cache: Vec<u64>,
    bytes_seen: usize,
}

impl Counter {
    pub fn count(&mut self, text: &str) -> usize {
        self.grow_cache(text.len());
        let mut start = 0;
        let mut tokens = 0;
        while start < text.len() {
            let end = pieces::end_of_piece(text, start);
            let piece = &text.as_bytes()[start..end];
            if piece.len() <= LONGEST_PIECE {
                tokens += self.count_piece(piece);
            } else {
                for chunk in piece.chunks(CHUNK_BYTES) {
                    tokens += self.count_piece(chunk);
                }
            }
            start = end;
        }
        tokens
    }

    fn grow_cache(&mut self, bytes: usize) {
        self.bytes_seen += bytes;
        let slots = (self.bytes_seen / BYTES_PER_SLOT)
            .next_power_of_two()
            .clamp(FEWEST_SLOTS, MOST_SLOTS);
        if slots >= self.cache.len() * LEAST_GROWTH {
            self.cache = vec![0; slots];
        }
    }

    #[inline]
    fn count_piece(&mut self, piece: &[u8]) -> usize {
        // Every byte is a token, and so is every run of up to three ASCII digits.
        if let [_] | [b'0'..=b'9', b'0'..=b'9'] | [b'0'..=b'9', b'0'..=b'9', _] = piece {
            return 1;
        }
        let key = Key::of(piece);
        let tag = key.hash & !COUNT_MASK;
        let slot = key.hash as usize & (self.cache.len() - 1);
        if self.cache[slot] & !COUNT_MASK == tag {
            return (self.cache[slot] & COUNT_MASK) as usize;
        }
        let tokens = if merge::rank(&key).is_some() {
            1
        } else {
            self.merger.count(piece)
        };
        if tokens as u64 <= COUNT_MASK {
            self.cache[slot] = tag | tokens as u64;
        }
        tokens
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cache_grows_in_steps() {
        let mut counter = Counter::default();
        counter.grow_cache(0);
        counter.grow_cache((FEWEST_SLOTS * LEAST_GROWTH / 2 + 1) * BYTES_PER_SLOT - 1);
        assert_eq!(counter.cache.len(), FEWEST_SLOTS);
        counter.grow_cache(1);
        assert_eq!(counter.cache.len(), FEWEST_SLOTS * LEAST_GROWTH);
        counter.grow_cache(1 << 30);
        assert_eq!(counter.cache.len(), MOST_SLOTS);
    }
}
