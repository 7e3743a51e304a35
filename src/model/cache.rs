//! The cache of a model's scores: a file for each text, named by a hash. It holds offsets and numbers, and no text.

use crate::{
    prose::scored::Scores,
    store::{Home, draft_in, touch},
};
use std::{
    fs,
    io::{self, Write},
    path::PathBuf,
    time::SystemTime,
};

/// Changes with the format, and with anything that changes how a text is scored.
const FORMAT_VERSION: u32 = 1;
/// What a file takes on disk, however short.
const BLOCK: u64 = 4096;

pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    pub fn new(home: &Home) -> Self {
        Self {
            folder: home.data.join("scores"),
        }
    }

    /// The scores of `text`, unless they are missing or damaged.
    pub fn get(&self, key: &str, text: &str) -> Option<Scores> {
        let bytes = fs::read(self.folder.join(key)).ok()?;
        let (version, scores): (u32, Scores) = serde_json::from_slice(&bytes).ok()?;
        let fits = scores
            .iter()
            .flatten()
            .all(|word| text.get(word.range()).is_some());
        (version == FORMAT_VERSION && fits).then_some(scores)
    }

    pub fn put(&self, key: &str, scores: &Scores) -> io::Result<()> {
        let mut draft = draft_in(&self.folder)?;
        draft.write_all(&serde_json::to_vec(&(FORMAT_VERSION, scores))?)?;
        draft.persist(self.folder.join(key))?;
        Ok(())
    }

    /// Marks saved scores as used. Fails if they are not there.
    pub fn touch(&self, key: &str) -> io::Result<()> {
        touch(&self.folder.join(key))
    }

    /// Evicts the least recently used files, until the rest fit in `most_bytes`.
    pub fn trim(&self, most_bytes: u64) {
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            if let Ok(metadata) = entry.metadata()
                && let Ok(used) = metadata.modified()
            {
                let bytes = metadata.len().next_multiple_of(BLOCK);
                files.push(CachedFile {
                    used,
                    bytes,
                    path: entry.path(),
                });
            }
        }
        files.sort();
        let mut total = 0;
        for file in files.iter().rev() {
            total += file.bytes;
            if total > most_bytes {
                _ = fs::remove_file(&file.path);
            }
        }
    }
}

/// Sorts from the least recently used.
#[derive(Eq, Ord, PartialEq, PartialOrd)]
struct CachedFile {
    used: SystemTime,
    bytes: u64,
    path: PathBuf,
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
        cache.put("key", &scores).unwrap();
        assert_eq!(cache.get("key", "ab"), Some(scores));
        assert_eq!(cache.get("key", "aé"), None);
        for damaged in ["[1,[[[0,2", "[2,[]]"] {
            fs::write(cache.folder.join("key"), damaged).unwrap();
            assert_eq!(cache.get("key", "ab"), None);
        }
    }

    #[test]
    fn what_was_used_last_stays() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(&Home::at(folder.path()));
        for key in ["used", "idle"] {
            cache.put(key, &Vec::new()).unwrap();
            fs::File::options()
                .write(true)
                .open(cache.folder.join(key))
                .unwrap()
                .set_modified(SystemTime::UNIX_EPOCH)
                .unwrap();
        }
        cache.touch("used").unwrap();
        assert!(cache.touch("missing").is_err());
        cache.trim(BLOCK);
        assert_eq!(
            ["used", "idle"].map(|key| cache.get(key, "").is_some()),
            [true, false]
        );
    }
}
