//! Replays a conversation as the requests that built it.

use super::{
    Harness,
    bill::{Bill, Block, blocks},
    kept, saving,
};
use crate::{
    Choice, Input, Options,
    document::{Document, Role},
};
use anyhow::Result;
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::{Deserialize, Serialize};
use std::{hash::BuildHasher, ops::Range};

/// Earlier requests that are compressed to learn whether a mode leaves history alone.
const PROBES: usize = 4;
/// Shorter words, such as `v2` and `x86`, are common in prose too.
const SHORTEST_IDENTIFIER: usize = 4;

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReplayScore {
    pub name: String,
    pub mode: String,
    pub original: Bill,
    pub compressed: Bill,
    /// Distinct identifiers in the last request, and how many of them it still holds.
    pub identifiers: usize,
    pub identifiers_kept: usize,
}

struct Conversation<'a> {
    body: &'a str,
    input: Input,
    messages: Vec<Range<usize>>,
    /// How many messages each request has.
    requests: Vec<usize>,
}

/// How the requests before the last are found. Compressing every one takes quadratic time.
#[derive(Clone, Copy)]
enum Earlier {
    /// Each is the start of the last request.
    FromLast,
    /// As `FromLast` if some probes agree with that, and else as `Compressed`.
    Probed,
    /// Each is compressed.
    Compressed,
}

struct Replay {
    bill: Bill,
    /// Those of the last request.
    identifiers: FxHashSet<u64>,
}

/// One score for each mode; none if `body` is no conversation.
pub fn score(harness: &Harness, name: &str, body: &str) -> Result<Vec<ReplayScore>> {
    let off = Choice::Mode("off".into());
    let read = |document: &Document| Conversation::of(body, document);
    let (_, conversation) =
        harness
            .compressor
            .examine(body.as_bytes(), &harness.options(&off), read)?;
    let Some(conversation) = conversation else {
        return Ok(Vec::new());
    };
    let original = conversation.replay(harness, &off, Earlier::FromLast)?;
    let earlier = if harness.every_turn {
        Earlier::Compressed
    } else {
        Earlier::Probed
    };
    let mut scores = Vec::new();
    for candidate in &harness.conversation_modes {
        let compressed = conversation.replay(harness, &candidate.choice, earlier)?;
        let survivors = original.identifiers.intersection(&compressed.identifiers);
        scores.push(ReplayScore {
            name: name.into(),
            mode: candidate.name.clone(),
            original: original.bill,
            compressed: compressed.bill,
            identifiers: original.identifiers.len(),
            identifiers_kept: survivors.count(),
        });
    }
    Ok(scores)
}

impl<'a> Conversation<'a> {
    fn of(body: &'a str, document: &Document) -> Option<Self> {
        let request = document.request.as_ref()?;
        // Only a chat request has a provider.
        request.format.provider()?;
        // A short start may look like another format than the whole.
        let input = Input::naming(request.format);
        // A request ends wherever the model begins to speak.
        let messages = &request.messages;
        let mut requests: Vec<usize> = (1..messages.len())
            .filter(|&at| messages[at].turn > messages[at - 1].turn)
            .collect();
        if requests.is_empty()
            || messages
                .last()
                .is_some_and(|last| last.role != Role::Assistant)
        {
            requests.push(messages.len());
        }
        Some(Self {
            body,
            input,
            messages: messages
                .iter()
                .map(|message| message.span.clone())
                .collect(),
            requests,
        })
    }

    /// The body with only its first messages.
    fn request(&self, messages: usize) -> String {
        match self.messages[..messages].last().zip(self.messages.last()) {
            Some((kept, last)) => [&self.body[..kept.end], &self.body[last.end..]].concat(),
            None => self.body.into(),
        }
    }

    /// Compresses the request with this many messages, and gives what `look` sees in the result.
    fn examine<T>(
        &self,
        harness: &Harness,
        choice: &Choice,
        messages: usize,
        look: impl FnOnce(&Document) -> T,
    ) -> Result<T> {
        let options = Options {
            input: self.input,
            ..harness.options(choice)
        };
        let request = self.request(messages);
        let (_, seen) = harness
            .compressor
            .examine(request.as_bytes(), &options, look)?;
        Ok(seen)
    }

    fn replay(&self, harness: &Harness, choice: &Choice, earlier: Earlier) -> Result<Replay> {
        let all_messages = self.requests[self.requests.len() - 1];
        let look = |document: &Document| (blocks(document), identifiers(document));
        let (last, identifiers) = self.examine(harness, choice, all_messages, look)?;
        let is_stable = match earlier {
            Earlier::FromLast => true,
            Earlier::Probed => self.keeps_history(harness, choice, &last)?,
            Earlier::Compressed => false,
        };
        let mut bill = Bill::default();
        let mut cached = Vec::new();
        for &messages in &self.requests {
            let request = if is_stable {
                start_of(&last, messages)
            } else {
                self.examine(harness, choice, messages, blocks)?
            };
            bill.add(&request, &cached, harness.weights);
            cached = request;
        }
        Ok(Replay { bill, identifiers })
    }

    /// Whether each probe, when compressed, is the start of the `last` request.
    fn keeps_history(&self, harness: &Harness, choice: &Choice, last: &[Block]) -> Result<bool> {
        for messages in probes(&self.requests[..self.requests.len() - 1]) {
            if self.examine(harness, choice, messages, blocks)? != start_of(last, messages) {
                log::debug!(
                    "eval: history changes after {messages} messages, so every request is compressed"
                );
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Some of the `earlier` requests, evenly spread, with the first and the last.
fn probes(earlier: &[usize]) -> Vec<usize> {
    let step = earlier.len().div_ceil(PROBES - 1).max(1);
    let mut probes: Vec<usize> = earlier.iter().copied().step_by(step).collect();
    probes.extend(earlier.last());
    probes.dedup();
    probes
}

/// The blocks of the first `messages`, and those that belong to no message.
fn start_of(request: &[Block], messages: usize) -> Vec<Block> {
    let is_early = |block: &&Block| block.message.is_none_or(|message| message < messages);
    request.iter().filter(is_early).copied().collect()
}

/// Hashes of the document's identifiers.
fn identifiers(document: &Document) -> FxHashSet<u64> {
    let mut found = FxHashSet::default();
    for segment in &document.segments {
        let text = anstream::adapter::strip_str(segment.text()).to_string();
        for word in text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_') {
            if is_identifier(word) {
                found.insert(FxBuildHasher.hash_one(word));
            }
        }
    }
    found
}

/// Whether only code would use the word: it has an underscore, a digit or an inner capital.
fn is_identifier(word: &str) -> bool {
    if word.len() < SHORTEST_IDENTIFIER || word.starts_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let mut pairs = word.as_bytes().array_windows();
    let has_hump =
        pairs.any(|[left, right]| left.is_ascii_lowercase() && right.is_ascii_uppercase());
    has_hump || word.contains(|c: char| c == '_' || c.is_ascii_digit())
}

/// Several conversations under one mode.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReplayTotal {
    pub mode: String,
    pub conversations: usize,
    pub requests: usize,
    pub last_request_saved_percent: f64,
    pub sent_saved_percent: f64,
    pub cache_adjusted_saved_percent: f64,
    pub cache_breaks: usize,
    pub identifiers_kept_percent: f64,
}

impl ReplayTotal {
    pub fn of(mode: &str, scores: &[&ReplayScore]) -> Self {
        let sum =
            |part: fn(&ReplayScore) -> usize| scores.iter().map(|score| part(score)).sum::<usize>();
        let saved = |part: fn(&Bill) -> f64| {
            saving(
                scores.iter().map(|score| part(&score.original)).sum(),
                scores.iter().map(|score| part(&score.compressed)).sum(),
            )
        };
        Self {
            mode: mode.into(),
            conversations: scores.len(),
            requests: sum(|score| score.compressed.requests),
            last_request_saved_percent: saved(|bill| bill.last_request_tokens as f64),
            sent_saved_percent: saved(|bill| bill.sent_tokens as f64),
            cache_adjusted_saved_percent: saved(|bill| bill.cache_adjusted_tokens),
            cache_breaks: sum(|score| score.compressed.cache_breaks),
            identifiers_kept_percent: kept(
                sum(|score| score.identifiers_kept),
                sum(|score| score.identifiers),
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_word_is_no_identifier() {
        assert!(!is_identifier("x86"));
        assert!(is_identifier("utf8"));
    }

    #[test]
    fn probes_are_few_and_include_both_ends() {
        assert!(probes(&[]).is_empty());
        assert_eq!(probes(&[1, 2, 3]), [1, 2, 3]);
        assert_eq!(probes(&[1, 2, 3, 4]), [1, 3, 4]);
        assert_eq!(probes(&Vec::from_iter(1..=99)), [1, 34, 67, 99]);
    }
}
