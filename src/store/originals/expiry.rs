//! Holds the store to its limits without looking at every file on every save.
//!
//! A tally says when the folder was last swept, and then the size of each original, a number a line. A save adds a
//! line, and sweeps only when the tally calls for it. The tally takes no lock: the next sweep puts right whatever a
//! race or a crash did to it.

use super::{Originals, StoredFile, is_hash, redactions};
use crate::store::{MEGABYTE, private_options};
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
const SWEEP_INTERVAL: Duration = Duration::from_hours(1);
/// A save of this size always sweeps: that costs little beside the save, and does not rely on the tally.
const LARGE_BYTES: u64 = MEGABYTE;
/// A draft that is younger than this may belong to a running process.
const DRAFT_GRACE: Duration = Duration::from_hours(1);

/// Accounts for a new original, and makes room if need be. A failure here does not undo the save.
pub(super) fn after_saving(store: &Originals, hash: &str, bytes: u64) {
    if bytes < LARGE_BYTES
        && let Ok(tally) = add_to_tally(store, bytes)
        && is_within_limits(store, &tally, now())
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

fn is_within_limits(store: &Originals, tally: &str, now: u64) -> bool {
    let numbers: Result<Vec<u64>, _> = tally.lines().map(str::parse).collect();
    let Ok(numbers) = numbers else {
        return false;
    };
    let Some((&swept, sizes)) = numbers.split_first() else {
        return false;
    };
    let total = sizes.iter().copied().fold(0, u64::saturating_add);
    now.abs_diff(swept) < SWEEP_INTERVAL.as_secs()
        && sizes.len() <= MOST_FILES
        && total <= store.max_bytes
}

/// Evicts what has expired and then the oldest, and gives the sizes of the rest. A marker points to `newest`, so
/// that always stays.
fn sweep(store: &Originals, newest: &str) -> Vec<u64> {
    let most_bytes = store.max_bytes - store.max_bytes / HEADROOM as u64;
    let most_files = MOST_FILES - MOST_FILES / HEADROOM;
    let (mut originals, others): (Vec<StoredFile>, Vec<StoredFile>) = store
        .files(|name| name != TALLY)
        .into_iter()
        .partition(|file| is_hash(&file.name));
    let mut others: FxHashMap<&str, &StoredFile> = others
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
        remove(store, original);
        if let Some(list) = list {
            remove(store, list);
        }
    }
    log::debug!(
        "originals: a sweep kept {} of {}",
        kept.len(),
        originals.len()
    );
    // What is left are drafts. A quiet stream may keep one for long, so it goes early only for want of room.
    for draft in others.into_values() {
        total += draft.bytes;
        if draft.age() > DRAFT_GRACE && (total > most_bytes || draft.age() > store.max_age) {
            remove(store, draft);
        }
    }
    kept
}

/// Another process's sweep may have removed it already.
fn remove(store: &Originals, file: &StoredFile) {
    _ = fs::remove_file(store.folder.join(&file.name));
}

fn now() -> u64 {
    SystemTime::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_secs()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::{Home, originals::Settings};
    use std::path::Path;

    fn store_in(folder: &Path) -> Originals {
        let store = Originals::new(&Home::at(folder), &Settings::default());
        fs::create_dir(&store.folder).unwrap();
        store
    }

    /// A sparse file, last written `age` ago.
    fn plant(store: &Originals, name: &str, bytes: u64, age: Duration) {
        let file = fs::File::create(store.folder.join(name)).unwrap();
        file.set_len(bytes).unwrap();
        file.set_modified(SystemTime::now() - age).unwrap();
    }

    #[test]
    fn the_tally_calls_for_a_sweep_at_each_limit() {
        let folder = tempfile::tempdir().unwrap();
        let store = store_in(folder.path());
        let holds = |sizes: &str, now| is_within_limits(&store, &format!("0\n{sizes}"), now);
        assert!(holds("", SWEEP_INTERVAL.as_secs() - 1));
        assert!(!holds("", SWEEP_INTERVAL.as_secs()));
        assert!(holds(&"1\n".repeat(MOST_FILES), 0));
        assert!(!holds(&"1\n".repeat(MOST_FILES + 1), 0));
        assert!(holds(&store.max_bytes.to_string(), 0));
        assert!(!holds(&(store.max_bytes + 1).to_string(), 0));
    }

    #[test]
    fn a_large_save_always_sweeps() {
        let folder = tempfile::tempdir().unwrap();
        let store = store_in(folder.path());
        write_tally(&store, &[]).unwrap();
        plant(&store, "expired", 0, store.max_age * 2);
        after_saving(&store, "", LARGE_BYTES - 1);
        assert!(store.folder.join("expired").exists());
        after_saving(&store, "", LARGE_BYTES);
        assert!(!store.folder.join("expired").exists());
    }

    #[test]
    fn a_sweep_leaves_headroom() {
        let folder = tempfile::tempdir().unwrap();
        let mut store = store_in(folder.path());
        store.max_bytes = HEADROOM as u64;
        let hash = crate::text::digest::hash_of("text");
        for (bytes, kept) in [(store.max_bytes - 1, 1), (store.max_bytes, 0)] {
            plant(&store, &hash, bytes, Duration::ZERO);
            assert_eq!(sweep(&store, "").len(), kept);
        }
    }

    #[test]
    fn a_recent_draft_stays_even_in_a_full_store() {
        let folder = tempfile::tempdir().unwrap();
        let mut store = store_in(folder.path());
        store.max_bytes = 0;
        let minute = Duration::from_mins(1);
        for (age, stays) in [(DRAFT_GRACE - minute, true), (DRAFT_GRACE + minute, false)] {
            plant(&store, "draft", 1, age);
            sweep(&store, "");
            assert_eq!(store.folder.join("draft").exists(), stays);
        }
    }
}
