//! Recent transitions of the sparse DFAs, which are small but search for each step. A table pays for the
//! memory that it touches only on long input.

use regex_automata::util::primitives::StateID;
use std::{
    cell::Cell,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

const SLOT_BITS: u32 = 16;
const STATE_BITS: u32 = 24;
const LONG_INPUT: usize = 128 << 10;

thread_local! {
    /// This thread has met long input, so the table's memory is paid for.
    static IS_ON: Cell<bool> = const { Cell::new(false) };
}

/// Each slot holds its key above the next state, so threads need no lock.
static SLOTS: [AtomicU64; 1 << SLOT_BITS] = [const { AtomicU64::new(0) }; 1 << SLOT_BITS];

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
    let key = u64::from(dfa_offset + state.as_u32() + 1) << 8 | u64::from(byte);
    let slot = &SLOTS[((key as u32).wrapping_mul(0x9e37_79b1) >> (32 - SLOT_BITS)) as usize];
    let held = slot.load(Relaxed);
    if held >> STATE_BITS == key {
        return StateID::new_unchecked((held & ((1 << STATE_BITS) - 1)) as usize);
    }
    let next = search();
    if next.as_u32() < 1 << STATE_BITS {
        slot.store(key << STATE_BITS | next.as_u64(), Relaxed);
    }
    next
}
