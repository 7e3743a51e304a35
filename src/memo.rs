//! A bounded cache for work that a growing conversation repeats. Keys are kept whole, so a hit is never wrong.

use rustc_hash::FxHashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Each of the two generations holds this much.
const GENERATION_BYTES: usize = 16 << 20;
/// A larger entry would evict too many others.
const LARGEST_ENTRY: usize = GENERATION_BYTES / 4;
/// An allowance for an entry's slot and allocations.
const BYTES_PER_ENTRY: usize = 96;

/// When the young generation is full, the old one is evicted. A hit in the old one moves to the young.
pub struct Memo<V> {
    generations: Mutex<Generations<V>>,
}

struct Generations<V> {
    young: FxHashMap<Box<[u8]>, V>,
    old: FxHashMap<Box<[u8]>, V>,
    young_bytes: usize,
}

pub trait Remembered: Clone {
    /// About how much memory the value holds beyond its own.
    fn bytes(&self) -> usize {
        0
    }
}

impl Remembered for usize {}

impl<V> Default for Memo<V> {
    fn default() -> Self {
        let generations = Generations {
            young: FxHashMap::default(),
            old: FxHashMap::default(),
            young_bytes: 0,
        };
        Self {
            generations: Mutex::new(generations),
        }
    }
}

impl<V> Generations<V> {
    fn insert(&mut self, key: &[u8], value: V, bytes: usize) {
        if self.young_bytes + bytes > GENERATION_BYTES {
            self.old = std::mem::take(&mut self.young);
            self.young_bytes = 0;
        }
        self.young.insert(key.into(), value);
        self.young_bytes += bytes;
    }
}

impl<V: Remembered> Memo<V> {
    pub fn get_or(&self, key: &[u8], compute: impl FnOnce() -> V) -> V {
        let old = {
            let mut generations = self.lock();
            if let Some(value) = generations.young.get(key) {
                return value.clone();
            }
            generations.old.remove(key)
        };
        // The lock is not held here, so other threads do not wait for the work.
        let value = old.unwrap_or_else(compute);
        let bytes = key.len() + value.bytes() + BYTES_PER_ENTRY;
        if bytes <= LARGEST_ENTRY {
            self.lock().insert(key, value.clone(), bytes);
        }
        value
    }

    fn lock(&self) -> MutexGuard<'_, Generations<V>> {
        self.generations
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_what_is_in_use_and_forgets_the_rest() {
        let memo = Memo::<usize>::default();
        let key = |n: u8| vec![n; GENERATION_BYTES / 8];
        for n in 0..20 {
            assert_eq!(memo.get_or(&key(n), || n.into()), usize::from(n));
            assert_eq!(memo.get_or(b"in use", || n.into()), 0);
        }
        assert_eq!([19, 0].map(|n| memo.get_or(&key(n), || 99)), [19, 99]);
    }

    #[test]
    fn an_entry_that_is_too_large_is_not_kept() {
        let is_kept = |length: usize| {
            let memo = Memo::<usize>::default();
            let key = vec![0; length];
            memo.get_or(&key, || 1);
            memo.get_or(&key, || 2) == 1
        };
        assert!(is_kept(LARGEST_ENTRY - BYTES_PER_ENTRY));
        assert!(!is_kept(LARGEST_ENTRY - BYTES_PER_ENTRY + 1));
    }
}
