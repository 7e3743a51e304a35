//! The ledger added up: what `stats`, the MCP server and the proxy report.

pub use super::period::since;

use super::{Ledger, LedgerEntry, ProviderUsage, Via};
use crate::{pattern::sets, stats::TOKENIZER};
use jiff::{Timestamp, tz::TimeZone};
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::{cmp::Reverse, collections::BTreeMap, io};

/// Output that shrank by at most one part in this many counts as passed through: a filter would do more.
const UNTOUCHED_SHARE: u64 = 20;
/// So does output that was merely cut, and still fills more than one part in this many of the reader's limit.
const ONLY_CUT_SHARE: u64 = 2;

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub tokenizer: &'static str,
    pub since: Option<String>,
    pub total: Tally,
    /// The tokens of all input, with those that a reader would have cut off unread.
    pub uncut_tokens: u64,
    /// Calls that saved an original, and how many of those had it fetched back.
    pub calls_with_original: u64,
    pub calls_fetched_back: u64,
    pub average_duration_ms: f64,
    /// Oldest first. The other groups have the largest saving first.
    pub by_day: Vec<NamedTally>,
    pub by_command: Vec<NamedTally>,
    pub by_filter: Vec<NamedTally>,
    pub by_engine: Vec<NamedTally>,
    pub by_profile: Vec<NamedTally>,
    pub by_mode: Vec<NamedTally>,
    pub by_via: Vec<NamedTally>,
    /// Commands whose output no filter shrank, those with the most tokens first.
    pub passed_through: Vec<NamedTally>,
    pub provider: Option<ProviderUsage>,
    /// Calls for which a provider reported usage.
    pub provider_calls: u64,
    pub damaged_lines: usize,
}

#[derive(Debug, Serialize)]
pub struct NamedTally {
    pub name: String,
    #[serde(flatten)]
    pub tally: Tally,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tally {
    pub calls: u64,
    /// What the reader would have read.
    pub original_tokens: u64,
    pub compressed_tokens: u64,
    pub fetches: u64,
    pub fetched_tokens: u64,
    /// Less what was fetched back, so it can be negative.
    pub saved_tokens: i64,
    pub savings_percent: f64,
}

impl Tally {
    /// Adds a call, or a fetch that is charged to one.
    fn add(&mut self, entry: &LedgerEntry) {
        self.add_read(entry, entry.after);
    }

    /// Adds `entry` as if the reader had read `tokens`.
    fn add_read(&mut self, entry: &LedgerEntry, tokens: u64) {
        if entry.via == Via::Fetch {
            self.fetches += 1;
            self.fetched_tokens = self.fetched_tokens.saturating_add(tokens);
        } else {
            self.calls += 1;
            self.compressed_tokens = self.compressed_tokens.saturating_add(tokens);
        }
        self.original_tokens = self.original_tokens.saturating_add(entry.before);
        let read = self.compressed_tokens.saturating_add(self.fetched_tokens);
        self.saved_tokens = self.original_tokens.wrapping_sub(read) as i64;
        let per_mille = self.saved_tokens as f64 * 1000.0 / self.original_tokens.max(1) as f64;
        self.savings_percent = per_mille.round() / 10.0;
    }
}

#[derive(Default)]
struct Tallies(BTreeMap<String, Tally>);

impl Tallies {
    fn of(&mut self, name: &str) -> &mut Tally {
        self.0.entry(name.into()).or_default()
    }

    fn by_name(self) -> Vec<NamedTally> {
        let tallies = self.0.into_iter();
        tallies
            .map(|(name, tally)| NamedTally { name, tally })
            .collect()
    }

    fn by_saving(self) -> Vec<NamedTally> {
        let mut rows = self.by_name();
        rows.sort_by_key(|row| Reverse(row.tally.saved_tokens));
        rows
    }

    fn by_tokens_read(self) -> Vec<NamedTally> {
        let mut rows = self.by_name();
        rows.sort_by_key(|row| Reverse(row.tally.compressed_tokens));
        rows
    }
}

/// A call that saved an original, and so pays for its fetches.
struct SavingCall {
    entry: LedgerEntry,
    was_fetched: bool,
}

impl Ledger {
    /// Adds up the entries from `since` on that `wanted` accepts. A fetch goes with the call that saved its original.
    pub fn summary(
        &self,
        since: Option<Timestamp>,
        wanted: impl Fn(&LedgerEntry) -> bool,
    ) -> io::Result<Summary> {
        let zone = TimeZone::system();
        let is_recent =
            |entry: &LedgerEntry| since.is_none_or(|since| entry.at >= since.as_second());
        let mut builder = SummaryBuilder::default();
        let mut by_original: FxHashMap<String, SavingCall> = FxHashMap::default();
        let damaged_lines = self.read(|entry| {
            let mut call = &entry;
            let mut is_first_fetch = false;
            if entry.via != Via::Fetch {
                for id in &entry.originals {
                    let saving = SavingCall {
                        entry: entry.clone(),
                        was_fetched: false,
                    };
                    by_original.insert(id.clone(), saving);
                }
            } else if let Some(id) = entry.originals.first()
                && let Some(saving) = by_original.get_mut(id)
            {
                is_first_fetch = !saving.was_fetched;
                saving.was_fetched = true;
                call = &saving.entry;
            }
            if !is_recent(&entry) || !wanted(call) {
                return;
            }
            builder.add(&entry, call, &zone);
            if is_first_fetch && is_recent(call) {
                builder.summary.calls_fetched_back += 1;
            }
        })?;
        Ok(Summary {
            since: since.map(|since| format!("{since:.0}")),
            damaged_lines,
            ..builder.finish()
        })
    }
}

#[derive(Default)]
struct SummaryBuilder {
    summary: Summary,
    micros: u64,
    days: Tallies,
    commands: Tallies,
    filters: Tallies,
    engines: Tallies,
    profiles: Tallies,
    modes: Tallies,
    vias: Tallies,
    passed_through: Tallies,
}

impl SummaryBuilder {
    /// Counts `entry` under the names of `call`: the entry itself or, for a fetch, the call that is charged.
    fn add(&mut self, entry: &LedgerEntry, call: &LedgerEntry, zone: &TimeZone) {
        self.summary.total.add(entry);
        let time = Timestamp::from_second(entry.at).unwrap_or_default();
        let day = zone.to_datetime(time).date().to_string();
        self.days.of(&day).add(entry);
        let command = match &call.command {
            Some(command) => command,
            None if call.payload => "(payload)",
            None => "(unknown)",
        };
        self.commands.of(command).add(entry);
        self.vias.of(call.via.name()).add(entry);
        if let Some(filter) = &call.filter {
            self.filters.of(filter).add(entry);
        }
        if let Some(profile) = &call.profile {
            self.profiles.of(profile).add(entry);
        }
        if let Some(mode) = &call.mode {
            self.modes.of(mode).add(entry);
        }
        self.add_to_engines(entry, call);
        if entry.via != Via::Fetch {
            self.add_call(entry);
        }
    }

    /// Each engine is credited, and charged, by its share of what was taken off.
    fn add_to_engines(&mut self, entry: &LedgerEntry, call: &LedgerEntry) {
        let removed: f64 = call.engines.values().map(|&own| own as f64).sum();
        for (engine, &own) in &call.engines {
            let change = (entry.after as f64 - entry.before as f64) * own as f64 / removed.max(1.0);
            let read = (entry.before as f64 + change).round() as u64;
            self.engines.of(engine).add_read(entry, read);
        }
    }

    fn add_call(&mut self, entry: &LedgerEntry) {
        if let Some(command) = &entry.command
            && passed_through(command, entry)
        {
            self.passed_through.of(command).add(entry);
        }
        self.micros = self.micros.saturating_add(entry.micros);
        let summary = &mut self.summary;
        let uncut = entry.uncut.unwrap_or(entry.before);
        summary.uncut_tokens = summary.uncut_tokens.saturating_add(uncut);
        if !entry.originals.is_empty() {
            summary.calls_with_original += 1;
        }
        if let Some(more) = entry.provider {
            summary.provider_calls += 1;
            let usage = summary.provider.get_or_insert_default();
            add_reported(&mut usage.input, more.input);
            add_reported(&mut usage.cache_read, more.cache_read);
            add_reported(&mut usage.cache_write, more.cache_write);
            add_reported(&mut usage.output, more.output);
        }
    }

    fn finish(self) -> Summary {
        Summary {
            tokenizer: TOKENIZER,
            average_duration_ms: (self.micros / self.summary.total.calls.max(1)) as f64 / 1e3,
            by_day: self.days.by_name(),
            by_command: self.commands.by_saving(),
            by_filter: self.filters.by_saving(),
            by_engine: self.engines.by_saving(),
            by_profile: self.profiles.by_saving(),
            by_mode: self.modes.by_saving(),
            by_via: self.vias.by_saving(),
            passed_through: self.passed_through.by_tokens_read(),
            ..self.summary
        }
    }
}

/// A figure that no provider reported stays `None`.
fn add_reported(total: &mut Option<u64>, more: Option<u64>) {
    if let Some(more) = more {
        *total = Some(total.unwrap_or(0).saturating_add(more));
    }
}

/// Whether a new filter could have helped. File contents stay exact whatever filters there are.
fn passed_through(command: &str, entry: &LedgerEntry) -> bool {
    if sets::READER.is_match(command) || entry.mode.as_deref() == Some("off") {
        return false;
    }
    let was_only_cut = entry.filter.is_none()
        && entry.uncut.is_some()
        && entry.after > entry.before / ONLY_CUT_SHARE;
    let is_untouched = entry.before.saturating_sub(entry.after) <= entry.before / UNTOUCHED_SHARE;
    is_untouched || was_only_cut
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(after: u64, uncut: Option<u64>) -> bool {
        let entry = LedgerEntry {
            before: 100,
            after,
            uncut,
            ..LedgerEntry::default()
        };
        passed_through("make", &entry)
    }

    #[test]
    fn output_that_barely_shrank_passed_through() {
        assert!(passes(95, None));
        assert!(!passes(94, None));
    }

    #[test]
    fn output_that_was_only_cut_passed_through() {
        assert!(passes(51, Some(1000)));
        assert!(!passes(50, Some(1000)));
    }
}
