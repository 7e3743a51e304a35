//! The DFAs that the build script wrote, read in place.

use super::transitions;
use regex_automata::{
    Anchored, Input,
    dfa::{Automaton, dense, sparse},
    util::primitives::StateID,
};
use std::ops::ControlFlow;

#[repr(C, align(8))]
struct Aligned<T: ?Sized>(T);
static BLOB: &Aligned<[u8]> = &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/patterns.bin")));

/// A range of the blob that the build script wrote. Offsets, unlike pointers, need no relocation at start-up.
pub type Span = (u32, u32);

pub fn embedded_bytes((start, end): Span) -> &'static [u8] {
    &BLOB.0[start as usize..end as usize]
}

/// Where a set of patterns is in the blob.
#[derive(Clone, Copy)]
pub struct Embedded {
    pub dfa: Span,
    pub sources: Span,
    pub density: Density,
}

#[derive(Clone, Copy)]
pub enum Density {
    Dense,
    Sparse,
}

impl Embedded {
    pub(super) fn sources(self) -> impl Iterator<Item = &'static str> {
        str::from_utf8(embedded_bytes(self.sources))
            .unwrap_or_default()
            .split('\0')
    }
}

pub enum Dfa {
    Dense(dense::DFA<&'static [u32]>),
    Sparse {
        dfa: sparse::DFA<&'static [u8]>,
        /// Where it starts in the blob.
        offset: u32,
    },
}

impl Dfa {
    pub fn load(embedded: Embedded) -> Self {
        let bytes = embedded_bytes(embedded.dfa);
        let (offset, _) = embedded.dfa;
        // SAFETY: the build script serialised these bytes with the same version of the library, for this
        // target's byte order. Validating them would read every page of the DFA.
        let dfa = unsafe {
            match embedded.density {
                Density::Dense => {
                    dense::DFA::from_bytes_unchecked(bytes).map(|(dfa, _)| Self::Dense(dfa))
                }
                Density::Sparse => sparse::DFA::from_bytes_unchecked(bytes)
                    .map(|(dfa, _)| Self::Sparse { dfa, offset }),
            }
        };
        dfa.expect("the build script writes valid DFAs")
    }

    /// Calls `found` with the index and the end of every match, until it breaks.
    pub fn search(&self, text: &str, found: impl FnMut(usize, usize) -> ControlFlow<()>) {
        match self {
            Self::Dense(dfa) => walk(dfa, |state, byte| dfa.next_state(state, byte), text, found),
            Self::Sparse { dfa, offset } if transitions::is_on() => {
                let cached_step = |state, byte| {
                    transitions::next(*offset, state, byte, || dfa.next_state(state, byte))
                };
                walk(dfa, cached_step, text, found);
            }
            Self::Sparse { dfa, .. } => {
                walk(dfa, |state, byte| dfa.next_state(state, byte), text, found);
            }
        }
    }
}

fn walk(
    dfa: &impl Automaton,
    step: impl Fn(StateID, u8) -> StateID,
    text: &str,
    mut found: impl FnMut(usize, usize) -> ControlFlow<()>,
) {
    let Ok(mut state) = dfa.start_state_forward(&Input::new(text).anchored(Anchored::Yes)) else {
        return;
    };
    let mut report = |state, end| {
        for nth in 0..dfa.match_len(state) {
            found(dfa.match_pattern(state, nth).as_usize(), end)?;
        }
        ControlFlow::Continue(())
    };
    for (at, &byte) in text.as_bytes().iter().enumerate() {
        state = step(state, byte);
        if !dfa.is_special_state(state) {
            continue;
        }
        if dfa.is_dead_state(state) {
            return;
        }
        // A DFA enters a match state one byte late, so the match ends before this byte.
        if dfa.is_match_state(state) && report(state, at).is_break() {
            return;
        }
    }
    state = dfa.next_eoi_state(state);
    if dfa.is_match_state(state) {
        _ = report(state, text.len());
    }
}
