//! A bounded table for work that a growing conversation repeats. Keys are kept whole, so a hit is never wrong.

use rustc_hash::FxHashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Each of the two generations holds this much.
const GENERATION_BYTES: usize = 16 << 20;
const BYTES_PER_ENTRY: usize = 96;

/// When the young generation is full, the old one goes, less what has been used again.
pub struct Memo<V>(Mutex<Generations<V>>);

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
        Self(Mutex::new(Generations {
            young: Default::default(),
            old: Default::default(),
            young_bytes: 0,
        }))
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
        let value = old.unwrap_or_else(compute);
        let bytes = key.len() + value.bytes() + BYTES_PER_ENTRY;
        if bytes <= GENERATION_BYTES / 4 {
            let generations = &mut *self.lock();
            if generations.young_bytes + bytes > GENERATION_BYTES {
                (generations.old, generations.young_bytes) =
                    (std::mem::take(&mut generations.young), 0);
            }
            generations.young.insert(key.into(), value.clone());
            generations.young_bytes += bytes;
        }
        value
    }

    fn lock(&self) -> MutexGuard<'_, Generations<V>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_what_is_in_use_and_forgets_the_rest() {
        let (memo, key) = (Memo::<usize>::default(), |n: u8| {
            vec![n; GENERATION_BYTES / 8]
        });
        for n in 0..20 {
            assert_eq!(memo.get_or(&key(n), || n.into()), usize::from(n));
            assert_eq!(memo.get_or(b"in use", || n.into()), 0);
        }
        assert_eq!([19, 0].map(|n| memo.get_or(&key(n), || 99)), [19, 99]);
    }
}
