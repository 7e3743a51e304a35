//! A cache of the transitions of sparse DFAs, which are small but search for each step.

use regex_automata::util::primitives::StateID;
use std::{
    cell::Cell,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

const SLOT_BITS: u32 = 16;
const STATE_BITS: u32 = 24;
const STATE_MASK: u64 = (1 << STATE_BITS) - 1;
/// The multiplier of Fibonacci hashing.
const GOLDEN_RATIO: u32 = 0x9e37_79b1;
/// On shorter input, touching the cache's pages costs more than it saves.
const LONG_INPUT: usize = 128 << 10;

thread_local! {
    /// This thread has met long input, so the table's memory is paid for.
    static IS_ON: Cell<bool> = const { Cell::new(false) };
}

/// Each slot holds its key above the next state, so threads need no lock.
static SLOTS: [AtomicU64; 1 << SLOT_BITS] = [const { AtomicU64::new(0) }; 1 << SLOT_BITS];

/// Turns the cache on for this thread if the input to come is long.
pub fn expect(bytes: usize) {
    if bytes >= LONG_INPUT {
        IS_ON.set(true);
    }
}

pub fn is_on() -> bool {
    IS_ON.get()
}

/// A sparse state is an offset into its DFA, so with the DFA's own offset it names one place in the blob.
#[inline]
pub fn next(
    dfa_offset: u32,
    state: StateID,
    byte: u8,
    search: impl FnOnce() -> StateID,
) -> StateID {
    // The 1 keeps a key from matching an empty slot.
    let key = u64::from(dfa_offset + state.as_u32() + 1) << u8::BITS | u64::from(byte);
    let index = (key as u32).wrapping_mul(GOLDEN_RATIO) >> (u32::BITS - SLOT_BITS);
    let slot = &SLOTS[index as usize];
    let held = slot.load(Relaxed);
    if held >> STATE_BITS == key {
        return StateID::new_unchecked((held & STATE_MASK) as usize);
    }
    let next = search();
    if next.as_u64() <= STATE_MASK {
        slot.store(key << STATE_BITS | next.as_u64(), Relaxed);
    }
    next
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_long_input_turns_the_cache_on() {
        IS_ON.set(false);
        expect(LONG_INPUT - 1);
        assert!(!is_on());
        expect(LONG_INPUT);
        assert!(is_on());
    }
}
