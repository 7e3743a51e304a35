//! The ledger added up: what `stats`, the MCP server and the proxy report.

use super::{Entry, Ledger, ProviderUsage, Via};
use jiff::{Span, Timestamp, ZonedDateTime, civil::DateTime, tz::TimeZone};
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::{collections::BTreeMap, io};

/// Output that shrank by less than one part in this many counts as passed through.
const UNTOUCHED_SHARE: u64 = 20;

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
    pub by_day: Vec<Row>,
    pub by_command: Vec<Row>,
    pub by_filter: Vec<Row>,
    pub by_engine: Vec<Row>,
    pub by_profile: Vec<Row>,
    pub by_mode: Vec<Row>,
    pub by_via: Vec<Row>,
    /// Commands whose output no filter shrank, those with the most tokens first.
    pub passed_through: Vec<Row>,
    pub provider: Option<ProviderUsage>,
    /// Calls for which a provider reported usage.
    pub provider_calls: u64,
    pub damaged_lines: usize,
}

#[derive(Debug, Serialize)]
pub struct Row {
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
    fn add(&mut self, is_fetch: bool, before: u64, after: u64) {
        let (count, tokens) = match is_fetch {
            true => (&mut self.fetches, &mut self.fetched_tokens),
            false => (&mut self.calls, &mut self.compressed_tokens),
        };
        (*count, *tokens) = (*count + 1, tokens.saturating_add(after));
        self.original_tokens = self.original_tokens.saturating_add(before);
        let read = self.compressed_tokens.saturating_add(self.fetched_tokens);
        self.saved_tokens = self.original_tokens.wrapping_sub(read) as i64;
        self.savings_percent =
            (self.saved_tokens as f64 * 1000.0 / self.original_tokens.max(1) as f64).round() / 10.0;
    }
}

#[derive(Default)]
struct Group(BTreeMap<String, Tally>);

impl Group {
    fn of(&mut self, name: &str) -> &mut Tally {
        self.0.entry(name.into()).or_default()
    }

    fn rows(self, rank: fn(&Tally) -> i64) -> Vec<Row> {
        let mut rows: Vec<Row> = self
            .0
            .into_iter()
            .map(|(name, tally)| Row { name, tally })
            .collect();
        rows.sort_by_key(|row| std::cmp::Reverse(rank(&row.tally)));
        rows
    }
}

impl Ledger {
    /// Adds up the entries from `since` on that `wanted` accepts. A fetch goes with the call that saved its original.
    pub fn summary(
        &self,
        since: Option<Timestamp>,
        wanted: impl Fn(&Entry) -> bool,
    ) -> io::Result<Summary> {
        let mut summary = Summary {
            tokenizer: crate::stats::TOKENIZER,
            ..Summary::default()
        };
        let [
            mut days,
            mut commands,
            mut filters,
            mut engines,
            mut profiles,
            mut modes,
            mut vias,
            mut passed,
        ] = <[Group; 8]>::default();
        let (zone, mut micros) = (TimeZone::system(), 0u64);
        let mut savers: FxHashMap<String, (Entry, bool)> = FxHashMap::default();
        let is_recent = |entry: &Entry| since.is_none_or(|since| entry.at >= since.as_second());
        summary.damaged_lines = self.read(|entry| {
            let is_fetch = entry.via == Via::Fetch;
            if !is_fetch {
                savers.extend(
                    entry
                        .originals
                        .iter()
                        .map(|id| (id.clone(), (entry.clone(), false))),
                );
            }
            let saver = entry
                .originals
                .first()
                .filter(|_| is_fetch)
                .and_then(|id| savers.get_mut(id));
            let (call, is_first_fetch) = match saver {
                Some((call, was_fetched)) => (&*call, !std::mem::replace(was_fetched, true)),
                None => (&entry, false),
            };
            if !is_recent(&entry) || !wanted(call) {
                return;
            }
            let add = |tally: &mut Tally| tally.add(is_fetch, entry.before, entry.after);
            add(&mut summary.total);
            add(days.of(&zone
                .to_datetime(Timestamp::from_second(entry.at).unwrap_or_default())
                .date()
                .to_string()));
            add(
                commands.of(call.command.as_deref().unwrap_or(if call.payload {
                    "(payload)"
                } else {
                    "(unknown)"
                })),
            );
            add(vias.of(&format!("{:?}", call.via).to_lowercase()));
            for (group, name) in [
                (&mut filters, &call.filter),
                (&mut profiles, &call.profile),
                (&mut modes, &call.mode),
            ] {
                name.iter().for_each(|name| add(group.of(name)));
            }
            // Each engine is credited, and charged, by its share of what was taken off.
            let removed: f64 = call.engines.values().map(|&own| own as f64).sum();
            for (engine, &own) in &call.engines {
                let change =
                    (entry.after as f64 - entry.before as f64) * own as f64 / removed.max(1.0);
                engines.of(engine).add(
                    is_fetch,
                    entry.before,
                    (entry.before as f64 + change).round() as u64,
                );
            }
            summary.calls_fetched_back += u64::from(is_first_fetch && is_recent(call));
            if !is_fetch {
                entry
                    .command
                    .iter()
                    .filter(|_| passed_through(&entry))
                    .for_each(|name| add(passed.of(name)));
                summary.add_call(&entry);
                micros = micros.saturating_add(entry.micros);
            }
        })?;
        let saving = |tally: &Tally| tally.saved_tokens;
        Ok(Summary {
            since: since.map(|since| format!("{since:.0}")),
            average_duration_ms: (micros / summary.total.calls.max(1)) as f64 / 1e3,
            by_day: days.rows(|_| 0),
            by_command: commands.rows(saving),
            by_filter: filters.rows(saving),
            by_engine: engines.rows(saving),
            by_profile: profiles.rows(saving),
            by_mode: modes.rows(saving),
            by_via: vias.rows(saving),
            passed_through: passed.rows(|tally| tally.compressed_tokens as i64),
            ..summary
        })
    }
}

impl Summary {
    fn add_call(&mut self, entry: &Entry) {
        self.uncut_tokens = self
            .uncut_tokens
            .saturating_add(entry.uncut.unwrap_or(entry.before));
        self.calls_with_original += u64::from(!entry.originals.is_empty());
        if let Some(more) = entry.provider {
            let sum =
                |a: Option<u64>, b: Option<u64>| a.into_iter().chain(b).reduce(u64::saturating_add);
            let so_far = self.provider.unwrap_or_default();
            self.provider_calls += 1;
            self.provider = Some(ProviderUsage {
                input: sum(so_far.input, more.input),
                cache_read: sum(so_far.cache_read, more.cache_read),
                cache_write: sum(so_far.cache_write, more.cache_write),
                output: sum(so_far.output, more.output),
            });
        }
    }
}

/// The start of a period given as a span (`24h`, `7d`), a local date or time, or `today`. `None` for `all`.
pub fn since(text: &str) -> anyhow::Result<Option<Timestamp>> {
    let (text, now) = (text.trim().to_ascii_lowercase(), ZonedDateTime::now());
    let start = match &*text {
        "all" => return Ok(None),
        "today" => now.start_of_day(),
        _ => (text
            .parse::<Span>()
            .and_then(|span| now.checked_sub(span.abs())))
        .or_else(|_| {
            text.parse::<Timestamp>()
                .map(|instant| instant.to_zoned_datetime(TimeZone::UTC))
        })
        .or_else(|_| {
            text.parse::<DateTime>()?
                .to_zoned_datetime(now.time_zone().clone())
        }),
    };
    let advice = "give a span such as 24h or 7d, a date such as 2025-03-01, today or all";
    start
        .map(|start| Some(start.timestamp()))
        .map_err(|_| anyhow::anyhow!("\"{text}\" is no time: {advice}"))
}

/// Whether a new filter could have helped. File contents stay exact whatever filters there are.
fn passed_through(entry: &Entry) -> bool {
    let prints_files = entry
        .command
        .as_ref()
        .is_some_and(|name| crate::pattern::sets::READER.is_match(name));
    let was_only_cut =
        entry.filter.is_none() && entry.uncut.is_some() && entry.after > entry.before / 2;
    let is_untouched = entry.before.saturating_sub(entry.after) <= entry.before / UNTOUCHED_SHARE;
    (is_untouched || was_only_cut) && !prints_files && entry.mode.as_deref() != Some("off")
}
