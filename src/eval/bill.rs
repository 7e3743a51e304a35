//! Prices each request against the one before, as a prompt cache does.

use crate::document::Document;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use std::hash::BuildHasher;

/// What a token read from or written to the cache weighs, where an uncached one weighs 1.
#[derive(Clone, Copy)]
pub struct Weights {
    pub read: f64,
    pub write: f64,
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
pub struct Block {
    pub message: Option<usize>,
    hash: u64,
    tokens: usize,
}

impl Bill {
    /// Adds a request that follows `cached`.
    pub fn add(&mut self, request: &[Block], cached: &[Block], weights: Weights) {
        let pairs = request.iter().zip(cached);
        let shared = pairs.take_while(|(new, old)| new == old).count();
        let read = tokens_in(&request[..shared]);
        let written = tokens_in(&request[shared..]);
        self.requests += 1;
        self.last_request_tokens = read + written;
        self.sent_tokens += read + written;
        self.cache_adjusted_tokens += read as f64 * weights.read + written as f64 * weights.write;
        if shared < cached.len() {
            self.cache_breaks += 1;
        }
    }
}

fn tokens_in(blocks: &[Block]) -> usize {
    blocks.iter().map(|block| block.tokens).sum()
}

pub fn blocks(document: &Document) -> Vec<Block> {
    let blocks = document.segments.iter().map(|segment| Block {
        message: segment.place.message,
        hash: FxBuildHasher.hash_one(segment.text()),
        tokens: segment.work.tokens,
    });
    blocks.collect()
}
