//! One line of the ledger.

use super::name;
use crate::{
    stats::{Pointer, Stats},
    store::originals::ID_LENGTH,
};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// An entry names at most this many originals, which keeps its line short.
const MOST_ORIGINALS: usize = 32;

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

impl Via {
    pub fn name(self) -> &'static str {
        match self {
            Self::Filter => "filter",
            Self::Run => "run",
            Self::Hook => "hook",
            Self::Mcp => "mcp",
            Self::Proxy => "proxy",
            Self::Fetch => "fetch",
        }
    }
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
pub struct LedgerEntry {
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

impl LedgerEntry {
    pub fn of_call(
        command: Option<&str>,
        stats: &Stats,
        delivery: Delivery,
        usual_limit: usize,
    ) -> Self {
        let mut entry = Self {
            at: jiff::Timestamp::now().as_second(),
            via: delivery.via,
            before: stats.original_tokens as u64,
            after: stats.compressed_tokens as u64,
            uncut: None,
            payload: stats.is_payload,
            command: command.and_then(name::of_command),
            mode: Some(stats.mode.clone()),
            profile: stats.compression_combo_id.clone(),
            filter: None,
            engines: savings_by_engine(stats),
            originals: original_ids(&stats.rtk_raw_output_pointers),
            micros: (stats.duration_ms * 1e3) as u64,
            provider: delivery.provider,
        };
        // A payload holds many outputs, so its saving is no one filter's.
        if !stats.is_payload {
            entry.filter.clone_from(&stats.filter);
        }
        match delivery.limit {
            Some(limit) => entry.apply_reader_limit(stats, limit),
            None if stats.is_payload => {}
            None => entry.apply_reader_limit(stats, usual_limit),
        }
        entry
    }

    /// Counts only the tokens in the first `limit` bytes, since the reader never sees the rest. 0 is no limit.
    fn apply_reader_limit(&mut self, stats: &Stats, limit: usize) {
        if limit == 0 || stats.original_bytes <= limit {
            return;
        }
        let whole = self.before;
        self.before = (u128::from(whole) * limit as u128 / stats.original_bytes as u128) as u64;
        if whole > self.before {
            self.uncut = Some(whole);
        }
        // Two outputs that both fill the limit are equally long to their reader, however dense each is.
        if stats.compressed_bytes > limit {
            self.after = self.before;
        }
    }

    pub fn of_fetch(id: &str, tokens: usize) -> Self {
        let id = id.trim().to_ascii_lowercase();
        Self {
            at: jiff::Timestamp::now().as_second(),
            via: Via::Fetch,
            after: tokens as u64,
            originals: vec![id.chars().take(ID_LENGTH).collect()],
            ..Self::default()
        }
    }
}

fn savings_by_engine(stats: &Stats) -> IndexMap<String, u64> {
    let mut savings = IndexMap::new();
    for step in &stats.engine_breakdown {
        let saved = step.original_tokens.saturating_sub(step.compressed_tokens);
        if saved > 0 {
            savings.insert(step.engine.into(), saved as u64);
        }
    }
    savings
}

fn original_ids(pointers: &[Pointer]) -> Vec<String> {
    let named = pointers.iter().take(MOST_ORIGINALS);
    named.map(|pointer| pointer.id.clone()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::originals::Originals;

    #[test]
    fn an_entry_names_only_so_many_originals() {
        let pointers = vec![Originals::pointer_to("text"); MOST_ORIGINALS + 1];
        assert_eq!(original_ids(&pointers[1..]).len(), MOST_ORIGINALS);
        assert_eq!(original_ids(&pointers).len(), MOST_ORIGINALS);
    }
}
