//! The cache of a model's scores: a file for each text, named by a hash. It holds offsets and numbers, and no text.

use crate::{
    prose::scored::Scores,
    store::{Home, draft_in},
};
use std::{
    fs::{self, File},
    io::{self, Write},
    path::PathBuf,
    time::SystemTime,
};

/// Changes with the format, and with anything that changes how a text is scored.
const FORMAT_VERSION: u32 = 1;
/// What a file takes on disk, however short.
const BLOCK: u64 = 4096;

pub struct Cache(PathBuf);

impl Cache {
    pub fn new(home: &Home) -> Self {
        Self(home.data.join("scores"))
    }

    /// The scores of `text`, unless they are missing or damaged.
    pub fn get(&self, key: &str, text: &str) -> Option<Scores> {
        let (version, scores): (u32, Scores) =
            serde_json::from_slice(&fs::read(self.0.join(key)).ok()?).ok()?;
        let fits = scores
            .iter()
            .flatten()
            .all(|word| text.get(word.range()).is_some());
        (version == FORMAT_VERSION && fits).then_some(scores)
    }

    /// Saves `scores`, or marks them as used if they are there already. Says whether the cache grew.
    pub fn keep(&self, key: &str, scores: &Scores, is_new: bool) -> io::Result<bool> {
        let path = self.0.join(key);
        let touch = || {
            File::options()
                .write(true)
                .open(&path)?
                .set_modified(SystemTime::now())
        };
        if !is_new && touch().is_ok() {
            return Ok(false);
        }
        let mut draft = draft_in(&self.0)?;
        draft.write_all(&serde_json::to_vec(&(FORMAT_VERSION, scores))?)?;
        draft
            .persist(&path)
            .map(|_| true)
            .map_err(|error| error.error)
    }

    /// Removes the files that were used longest ago, until the rest fit in `most_bytes`.
    pub fn trim(&self, most_bytes: u64) {
        let entries = fs::read_dir(&self.0)
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|entry| {
                let metadata = entry.metadata().ok()?;
                Some((
                    metadata.modified().ok()?,
                    metadata.len().next_multiple_of(BLOCK),
                    entry.path(),
                ))
            });
        let (mut entries, mut total) = (entries.collect::<Vec<_>>(), 0);
        entries.sort();
        for (_, bytes, path) in entries.into_iter().rev() {
            total += bytes;
            if total > most_bytes {
                _ = fs::remove_file(path);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prose::scored::Word;

    #[test]
    fn scores_come_back_exactly_unless_they_are_damaged() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(&Home::at(folder.path()));
        let scores = vec![(1..999).map(|n| Word(0, 2, 1.0 / n as f32)).collect()];
        cache.keep("key", &scores, true).unwrap();
        assert_eq!(cache.get("key", "ab"), Some(scores));
        assert_eq!(cache.get("key", "aé"), None);
        for damaged in ["[1,[[[0,2", "[2,[]]"] {
            fs::write(cache.0.join("key"), damaged).unwrap();
            assert_eq!(cache.get("key", "ab"), None);
        }
    }

    #[test]
    fn what_was_used_last_stays() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(&Home::at(folder.path()));
        for key in ["used", "idle"] {
            cache.keep(key, &Vec::new(), true).unwrap();
            File::options()
                .write(true)
                .open(cache.0.join(key))
                .unwrap()
                .set_modified(SystemTime::UNIX_EPOCH)
                .unwrap();
        }
        assert!(!cache.keep("used", &Vec::new(), false).unwrap());
        cache.trim(BLOCK);
        assert_eq!(
            ["used", "idle"].map(|key| cache.get(key, "").is_some()),
            [true, false]
        );
    }
}
