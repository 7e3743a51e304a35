//! Byte-pair merging of one piece, against the embedded rank table.

use super::layout::{Key, LONGEST_TOKEN};
use std::{cmp::Reverse, collections::BinaryHeap};

static RANKS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/ranks.bin"));
const NO_TOKEN: u32 = u32::MAX;
/// A queued pair is its rank above this many bits of its start, so that one comparison orders by both.
const START_BITS: u32 = 40;

#[inline]
pub fn rank(key: &Key) -> Option<u32> {
    let (slots, _) = RANKS.as_chunks();
    let entries = slots[key.slot..].iter().copied().map(u64::from_le_bytes);
    entries
        .take_while(|&entry| entry != 0)
        .find_map(|entry| key.rank_in(entry))
}

/// Buffers that are reused from piece to piece.
#[derive(Default)]
pub struct Merger {
    tokens: Vec<Token>,
    queue: BinaryHeap<Reverse<u64>>,
}

/// The token that starts at one byte of the piece, and the rank of joining it to the next.
#[derive(Clone, Copy)]
struct Token {
    length: u8,
    length_before: u8,
    joined_rank: u32,
}

impl Merger {
    /// How many tokens remain when the lowest-ranked, leftmost pair is merged until none can be.
    pub fn count(&mut self, piece: &[u8]) -> usize {
        self.tokens.clear();
        let single_byte = Token {
            length: 1,
            length_before: 1,
            joined_rank: NO_TOKEN,
        };
        self.tokens.resize(piece.len(), single_byte);
        for start in 0..piece.len() {
            self.offer(piece, start);
        }

        let mut count = piece.len();
        while let Some(Reverse(candidate)) = self.queue.pop() {
            let rank = (candidate >> START_BITS) as u32;
            let start = (candidate & ((1 << START_BITS) - 1)) as usize;
            let token = self.tokens[start];
            // One side of the pair has been merged since it was queued.
            if token.joined_rank != rank {
                continue;
            }
            let absorbed = &mut self.tokens[start + usize::from(token.length)];
            absorbed.joined_rank = NO_TOKEN;
            let length = token.length + absorbed.length;
            self.tokens[start].length = length;
            if let Some(next) = self.tokens.get_mut(start + usize::from(length)) {
                next.length_before = length;
            }
            self.offer(piece, start);
            if start > 0 {
                self.offer(piece, start - usize::from(token.length_before));
            }
            count -= 1;
        }
        count
    }

    /// Queues the pair at `start`, if it is a token when joined.
    fn offer(&mut self, piece: &[u8], start: usize) {
        let next = start + usize::from(self.tokens[start].length);
        let joined = self
            .tokens
            .get(next)
            .map(|token| &piece[start..next + usize::from(token.length)]);
        let rank = joined
            .filter(|joined| joined.len() <= LONGEST_TOKEN)
            .and_then(|joined| rank(&Key::of(joined)));
        self.tokens[start].joined_rank = rank.unwrap_or(NO_TOKEN);
        if let Some(rank) = rank {
            self.queue
                .push(Reverse(u64::from(rank) << START_BITS | start as u64));
        }
    }
}
