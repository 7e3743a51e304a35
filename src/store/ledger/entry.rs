//! One line of the ledger.

use crate::stats::Stats;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// The way in which a call came.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    #[default]
    Filter,
    Run,
    Hook,
    Mcp,
    Proxy,
    /// A saved original was read back.
    Fetch,
}

/// What the caller knows about where the output went.
#[derive(Clone, Copy, Debug, Default)]
pub struct Delivery {
    pub via: Via,
    /// The bytes at which the reader cuts what it is given; 0 for never.
    /// Without one, `usage.readerLimitBytes` holds for command output, and none for a payload.
    pub limit: Option<usize>,
    pub provider: Option<ProviderUsage>,
}

impl From<Via> for Delivery {
    fn from(via: Via) -> Self {
        Self {
            via,
            ..Self::default()
        }
    }
}

/// Tokens as a provider reported them, by its own tokenizer. `input` leaves out those of the cache.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ProviderUsage {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_read: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_write: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<u64>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    /// Seconds since 1970.
    pub at: i64,
    pub via: Via,
    /// The tokens that the reader would have read without us. 0 for a fetch.
    pub before: u64,
    /// The tokens that it read.
    pub after: u64,
    /// The tokens of the whole input, where the reader would have cut it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub uncut: Option<u64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub payload: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filter: Option<String>,
    /// What each engine took off the whole input.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub engines: IndexMap<String, u64>,
    /// The IDs of the originals that were saved, or of the one that was fetched.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub originals: Vec<String>,
    #[serde(default)]
    pub micros: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider: Option<ProviderUsage>,
}

/// Keeps a line short.
const MOST_ORIGINALS: usize = 32;

impl Entry {
    pub fn of_call(
        command: Option<&str>,
        stats: &Stats,
        delivery: Delivery,
        usual_limit: usize,
    ) -> Self {
        let limit = delivery
            .limit
            .unwrap_or(if stats.is_payload { 0 } else { usual_limit });
        let before = within(stats.original_tokens, stats.original_bytes, limit);
        // Two outputs that both fill the limit are equally long to their reader, however dense each is.
        let both_are_cut = limit > 0 && stats.compressed_bytes.min(stats.original_bytes) > limit;
        let savers = stats
            .engine_breakdown
            .iter()
            .filter(|step| step.compressed_tokens < step.original_tokens);
        Self {
            at: jiff::Timestamp::now().as_second(),
            via: delivery.via,
            before,
            after: if both_are_cut {
                before
            } else {
                stats.compressed_tokens as u64
            },
            uncut: Some(stats.original_tokens as u64).filter(|&whole| whole > before),
            payload: stats.is_payload,
            command: command.and_then(super::name::of_command),
            mode: Some(stats.mode.clone()),
            profile: stats.compression_combo_id.clone(),
            // A payload holds many outputs, so its saving is no one filter's.
            filter: stats.filter.clone().filter(|_| !stats.is_payload),
            engines: savers
                .map(|step| {
                    (
                        step.engine.into(),
                        (step.original_tokens - step.compressed_tokens) as u64,
                    )
                })
                .collect(),
            originals: stats
                .rtk_raw_output_pointers
                .iter()
                .take(MOST_ORIGINALS)
                .map(|it| it.id.clone())
                .collect(),
            micros: (stats.duration_ms * 1e3) as u64,
            provider: delivery.provider,
        }
    }

    pub fn of_fetch(id: &str, tokens: usize) -> Self {
        Self {
            at: jiff::Timestamp::now().as_second(),
            via: Via::Fetch,
            after: tokens as u64,
            originals: vec![
                id.trim()
                    .to_ascii_lowercase()
                    .chars()
                    .take(crate::store::originals::ID_LENGTH)
                    .collect(),
            ],
            ..Self::default()
        }
    }
}

/// The share of `tokens` that falls in the first `limit` of `bytes`.
fn within(tokens: usize, bytes: usize, limit: usize) -> u64 {
    if limit == 0 || bytes <= limit {
        tokens as u64
    } else {
        (tokens as u128 * limit as u128 / bytes as u128) as u64
    }
}
