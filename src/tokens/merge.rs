//! Byte-pair merging of one piece, against the embedded rank table.

use super::layout::{Key, LONGEST_TOKEN};
use std::{cmp::Reverse, collections::BinaryHeap};

static RANKS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/ranks.bin"));
const NO_TOKEN: u32 = u32::MAX;

#[inline]
pub fn rank(key: &Key) -> Option<u32> {
    let entries = RANKS.as_chunks().0[key.slot..]
        .iter()
        .map(|entry| u64::from_le_bytes(*entry));
    entries
        .take_while(|&entry| entry != 0)
        .find_map(|entry| key.rank_in(entry))
}

/// Buffers that are reused from piece to piece.
#[derive(Default)]
pub struct Merger {
    parts: Vec<Part>,
    queue: BinaryHeap<Reverse<u64>>,
}

/// The token that starts at one byte of the piece, and the rank of joining it to the next.
#[derive(Clone, Copy)]
struct Part {
    length: u8,
    length_before: u8,
    joined_rank: u32,
}

impl Merger {
    /// How many tokens remain when the lowest-ranked, leftmost pair is merged until none can be.
    pub fn count(&mut self, piece: &[u8]) -> usize {
        self.parts.clear();
        self.parts.resize(
            piece.len(),
            Part {
                length: 1,
                length_before: 1,
                joined_rank: NO_TOKEN,
            },
        );
        (0..piece.len()).for_each(|start| self.offer(piece, start));

        let mut tokens = piece.len();
        while let Some(Reverse(candidate)) = self.queue.pop() {
            let (rank, start) = (
                (candidate >> 40) as u32,
                (candidate & ((1 << 40) - 1)) as usize,
            );
            let part = self.parts[start];
            if part.joined_rank != rank {
                continue;
            }
            let absorbed = &mut self.parts[start + usize::from(part.length)];
            absorbed.joined_rank = NO_TOKEN;
            let length = part.length + absorbed.length;
            self.parts[start].length = length;
            if let Some(next) = self.parts.get_mut(start + usize::from(length)) {
                next.length_before = length;
            }
            self.offer(piece, start);
            if start > 0 {
                self.offer(piece, start - usize::from(part.length_before));
            }
            tokens -= 1;
        }
        tokens
    }

    fn offer(&mut self, piece: &[u8], start: usize) {
        let next = start + usize::from(self.parts[start].length);
        let joined = self
            .parts
            .get(next)
            .map(|part| &piece[start..next + usize::from(part.length)]);
        let rank = joined
            .filter(|joined| joined.len() <= LONGEST_TOKEN)
            .and_then(|joined| rank(&Key::of(joined)));
        self.parts[start].joined_rank = rank.unwrap_or(NO_TOKEN);
        self.queue
            .extend(rank.map(|rank| Reverse(u64::from(rank) << 40 | start as u64)));
    }
}
