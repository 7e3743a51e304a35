//! A set of conversations, each known by how it opens.

use crate::document::{Document, Role, Segment};
use indexmap::IndexSet;
use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::{Mutex, MutexGuard, PoisonError},
};

/// Beyond this the oldest is evicted, so that memory stays bounded. It is noted again when its cause recurs.
const MOST_CONVERSATIONS: usize = 4096;
/// The first turn alone is often the same in many conversations.
const OPENING_TURNS: usize = 2;

/// Hashes of a conversation before the model first speaks, and before it speaks again.
#[derive(Clone, Copy, Default)]
pub struct Opening([Option<u64>; OPENING_TURNS]);

#[derive(Default)]
pub struct Conversations(Mutex<IndexSet<u64>>);

impl Opening {
    pub fn of(document: &Document) -> Self {
        let mut hasher = DefaultHasher::new();
        let mut hashes = [None; OPENING_TURNS];
        for segment in &document.segments {
            // Clients change the system prompt, the tools and thinking from turn to turn.
            if matches!(segment.role, Role::System | Role::Description | Role::Fixed) {
                continue;
            }
            let turn = turn_of(segment, document).unwrap_or(0);
            if turn >= OPENING_TURNS {
                break;
            }
            segment.original.hash(&mut hasher);
            hashes[turn] = Some(hasher.finish());
        }
        Self(hashes)
    }

    fn hashes(&self) -> impl DoubleEndedIterator<Item = &u64> {
        self.0.iter().flatten()
    }
}

fn turn_of(segment: &Segment, document: &Document) -> Option<usize> {
    let messages = &document.request.as_ref()?.messages;
    Some(messages.get(segment.place.message?)?.turn)
}

impl Conversations {
    pub fn holds(&self, opening: &Opening) -> bool {
        let known = self.known();
        opening.hashes().any(|hash| known.contains(hash))
    }

    pub fn add(&self, opening: &Opening) {
        let Some(&longest) = opening.hashes().next_back() else {
            return;
        };
        let mut known = self.known();
        known.insert(longest);
        if known.len() > MOST_CONVERSATIONS {
            known.shift_remove_index(0);
        }
    }

    fn known(&self) -> MutexGuard<'_, IndexSet<u64>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_conversation_is_evicted_past_the_most() {
        let opening = |number: usize| Opening([Some(number as u64), None]);
        let conversations = Conversations::default();
        for number in 0..MOST_CONVERSATIONS {
            conversations.add(&opening(number));
        }
        assert!(conversations.holds(&opening(0)));
        conversations.add(&opening(MOST_CONVERSATIONS));
        assert!(!conversations.holds(&opening(0)));
        assert!(conversations.holds(&opening(1)));
    }
}
