//! What finding filter files and finding rule packs have in common.

use std::{
    fs,
    path::{Path, PathBuf},
};

/// The paths in a folder, in no order. A folder that cannot be read has none.
pub fn entries_of(folder: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(folder) else {
        return Vec::new();
    };
    entries.flatten().map(|entry| entry.path()).collect()
}

/// Letter case does not count.
pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}
