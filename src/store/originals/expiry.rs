//! Holds the store to its limits without looking at every file on every save.
//!
//! A tally says when the folder was last swept, and then the size of each original, a number a line. A save adds a
//! line, and sweeps only when the tally calls for it. The tally takes no lock: the next sweep puts right whatever a
//! race or a crash did to it.

use super::{Entry, Originals, is_hash, redactions};
use crate::store::private_options;
use rustc_hash::FxHashMap;
use std::{
    fs,
    io::{self, Read, Write},
    time::{Duration, SystemTime},
};

pub(super) const TALLY: &str = ".tally";
/// A sweep looks at every file, so their number is bounded too.
pub(super) const MOST_FILES: usize = 2000;
/// A sweep leaves one part in this many of each limit free, or a full store would need one on every save.
const HEADROOM: usize = 32;
/// How long an expired original may stay on disk while others are saved.
const SWEEP_INTERVAL: Duration = Duration::from_secs(3600);
/// Beside the work on this much text a sweep costs little, and it does not rely on the tally.
const LARGE_BYTES: u64 = 1 << 20;
/// A draft that was written to since then may belong to a running process.
const DRAFT_GRACE: Duration = Duration::from_secs(3600);

/// Accounts for a new original, and makes room if need be. A failure here does not undo the save.
pub(super) fn after_saving(store: &Originals, hash: &str, bytes: u64) {
    if bytes < LARGE_BYTES
        && add_to_tally(store, bytes).is_ok_and(|tally| is_within_limits(store, &tally))
    {
        return;
    }
    let sizes = sweep(store, hash);
    _ = write_tally(store, &sizes);
}

/// Gives the tally with the new line.
fn add_to_tally(store: &Originals, bytes: u64) -> io::Result<String> {
    let mut file = fs::File::options()
        .read(true)
        .append(true)
        .open(store.folder.join(TALLY))?;
    let mut tally = String::new();
    file.read_to_string(&mut tally)?;
    let line = format!("{bytes}\n");
    file.write_all(line.as_bytes())?;
    Ok(tally + &line)
}

fn write_tally(store: &Originals, sizes: &[u64]) -> io::Result<()> {
    let mut tally = format!("{}\n", now());
    tally.extend(sizes.iter().map(|bytes| format!("{bytes}\n")));
    private_options()
        .write(true)
        .truncate(true)
        .open(store.folder.join(TALLY))?
        .write_all(tally.as_bytes())
}

fn is_within_limits(store: &Originals, tally: &str) -> bool {
    let Ok(numbers) = tally
        .lines()
        .map(str::parse)
        .collect::<Result<Vec<u64>, _>>()
    else {
        return false;
    };
    let Some((&swept, sizes)) = numbers.split_first() else {
        return false;
    };
    let total = sizes.iter().copied().fold(0, u64::saturating_add);
    now().abs_diff(swept) < SWEEP_INTERVAL.as_secs()
        && sizes.len() <= MOST_FILES
        && total <= store.max_bytes
}

/// Removes what has expired and then the oldest, and gives the sizes of the rest. A marker points to `newest`, so
/// that always stays.
fn sweep(store: &Originals, newest: &str) -> Vec<u64> {
    let most_bytes = store.max_bytes - store.max_bytes / HEADROOM as u64;
    let most_files = MOST_FILES - MOST_FILES / HEADROOM;
    let (mut originals, others): (Vec<Entry>, Vec<Entry>) = store
        .files(|name| name != TALLY)
        .into_iter()
        .partition(|file| is_hash(&file.name));
    let mut others: FxHashMap<&str, &Entry> = others
        .iter()
        .map(|file| (file.name.as_str(), file))
        .collect();
    originals.sort_by_key(|original| original.name != newest);

    let mut kept = Vec::new();
    let mut total = 0;
    for original in &originals {
        let list = others.remove(format!("{}{}", original.name, redactions::SUFFIX).as_str());
        let bytes = original.bytes + list.map_or(0, |list| list.bytes);
        total += bytes;
        let fits =
            total <= most_bytes && kept.len() < most_files && original.age() <= store.max_age;
        if fits || original.name == newest {
            kept.push(bytes);
            continue;
        }
        for file in [original].into_iter().chain(list) {
            _ = fs::remove_file(store.folder.join(&file.name));
        }
    }
    // What is left are drafts. A quiet stream may keep one for long, so it goes early only for want of room.
    for draft in others.into_values() {
        total += draft.bytes;
        if draft.age() > DRAFT_GRACE && (total > most_bytes || draft.age() > store.max_age) {
            _ = fs::remove_file(store.folder.join(&draft.name));
        }
    }
    kept
}

fn now() -> u64 {
    SystemTime::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_secs()
}
