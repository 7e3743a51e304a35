//! Replays a conversation as the requests that built it, and prices each against the one before as a prompt cache does.

use super::{Harness, saving};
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

/// What a token read from or written to the cache weighs, where an uncached one weighs 1.
#[derive(Clone, Copy)]
pub struct Weights {
    pub read: f64,
    pub write: f64,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Score {
    pub name: String,
    pub mode: String,
    pub original: Bill,
    pub compressed: Bill,
    /// Distinct identifiers in the last request, and how many of them it still holds.
    pub identifiers: usize,
    pub identifiers_kept: usize,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Bill {
    pub requests: usize,
    pub last_request_tokens: usize,
    /// Over all requests.
    pub sent_tokens: usize,
    pub cache_adjusted_tokens: f64,
    /// Requests that did not begin with the one before.
    pub cache_breaks: usize,
}

/// A segment as the cache sees it.
#[derive(Clone, Copy, PartialEq)]
struct Block {
    message: Option<usize>,
    hash: u64,
    tokens: usize,
}

struct Conversation<'a> {
    body: &'a str,
    input: Input,
    messages: Vec<Range<usize>>,
    /// How many messages each request has.
    requests: Vec<usize>,
}

/// One score for each mode; none if `body` is no conversation.
pub fn score(harness: &Harness, name: &str, body: &str) -> Result<Vec<Score>> {
    let off = Choice::Mode("off".into());
    let read = |document: &Document| Conversation::of(body, document);
    let (_, Some(conversation)) =
        harness
            .compressor
            .examine(body.as_bytes(), &harness.options(&off), read)?
    else {
        return Ok(Vec::new());
    };
    let (original, names) = conversation.replay(harness, &off, false)?;
    let scores = harness.conversation_modes.iter().map(|(mode, choice)| {
        let (compressed, kept) = conversation.replay(harness, choice, true)?;
        let (identifiers, identifiers_kept) = (names.len(), names.intersection(&kept).count());
        Ok(Score {
            name: name.into(),
            mode: mode.clone(),
            original,
            compressed,
            identifiers,
            identifiers_kept,
        })
    });
    scores.collect()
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

    /// The bill, and the identifiers of the last request.
    fn replay(
        &self,
        harness: &Harness,
        choice: &Choice,
        may_rewrite: bool,
    ) -> Result<(Bill, FxHashSet<u64>)> {
        let compress = |messages: usize, wants_names: bool| {
            let options = Options {
                input: self.input,
                ..harness.options(choice)
            };
            let look = |document: &Document| {
                (blocks(document), wants_names.then(|| identifiers(document)))
            };
            harness
                .compressor
                .examine(self.request(messages).as_bytes(), &options, look)
                .map(|(_, seen)| seen)
        };
        let earlier = &self.requests[..self.requests.len() - 1];
        let (last, names) = compress(self.requests[earlier.len()], true)?;
        let start_of_last = |messages: usize| {
            last.iter()
                .copied()
                .filter(move |block| block.message < Some(messages))
        };
        // Compressing every request takes quadratic time. Where history stays as it was, the last one holds them all.
        let mut is_stable = !(may_rewrite && harness.every_turn);
        let step = earlier.len().div_ceil(PROBES - 1).max(1);
        let probes: FxHashSet<&usize> =
            earlier.iter().step_by(step).chain(earlier.last()).collect();
        for &messages in probes.into_iter().filter(|_| may_rewrite) {
            is_stable = is_stable && start_of_last(messages).eq(compress(messages, false)?.0);
        }
        let (mut bill, mut cached) = (Bill::default(), Vec::new());
        for &messages in &self.requests {
            let request = if is_stable {
                start_of_last(messages).collect()
            } else {
                compress(messages, false)?.0
            };
            bill.add(&request, &cached, harness.weights);
            cached = request;
        }
        Ok((bill, names.unwrap_or_default()))
    }
}

impl Bill {
    fn add(&mut self, request: &[Block], cached: &[Block], weights: Weights) {
        let shared = request
            .iter()
            .zip(cached)
            .take_while(|(new, old)| new == old)
            .count();
        let [read, written] = [&request[..shared], &request[shared..]]
            .map(|blocks| blocks.iter().map(|it| it.tokens).sum::<usize>());
        self.requests += 1;
        self.last_request_tokens = read + written;
        self.sent_tokens += read + written;
        self.cache_adjusted_tokens += read as f64 * weights.read + written as f64 * weights.write;
        self.cache_breaks += usize::from(shared < cached.len());
    }
}

fn blocks(document: &Document) -> Vec<Block> {
    let blocks = document.segments.iter().map(|segment| Block {
        message: segment.place.message,
        hash: FxBuildHasher.hash_one(segment.text()),
        tokens: segment.work.tokens,
    });
    blocks.collect()
}

/// Hashes of the words that only code would use: those with an underscore, a digit or an inner capital.
fn identifiers(document: &Document) -> FxHashSet<u64> {
    let is_identifier = |word: &&str| {
        let has_hump = word
            .as_bytes()
            .windows(2)
            .any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
        let has_mark = word.contains(|c: char| c == '_' || c.is_ascii_digit());
        word.len() > 3 && !word.starts_with(|c: char| c.is_ascii_digit()) && (has_hump || has_mark)
    };
    let mut found = FxHashSet::default();
    for segment in &document.segments {
        let text = anstream::adapter::strip_str(segment.text()).to_string();
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        found.extend(
            words
                .filter(is_identifier)
                .map(|word| FxBuildHasher.hash_one(word)),
        );
    }
    found
}

/// Several conversations under one mode.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Total {
    pub mode: String,
    pub conversations: usize,
    pub requests: usize,
    pub last_request_saved_percent: f64,
    pub sent_saved_percent: f64,
    pub cache_adjusted_saved_percent: f64,
    pub cache_breaks: usize,
    pub identifiers_kept_percent: f64,
}

impl Total {
    pub fn of(mode: &str, scores: &[&Score]) -> Self {
        let sum = |part: fn(&Score) -> usize| scores.iter().map(|score| part(score)).sum::<usize>();
        let saved = |part: fn(&Bill) -> f64| {
            saving(
                scores.iter().map(|it| part(&it.original)).sum(),
                scores.iter().map(|it| part(&it.compressed)).sum(),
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
            identifiers_kept_percent: super::kept(
                sum(|score| score.identifiers_kept),
                sum(|score| score.identifiers),
            ),
        }
    }
}
