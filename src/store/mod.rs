//! What is kept on disk, readable by its owner alone.

pub mod excerpt;
#[cfg(feature = "cli")]
pub mod executable;
pub mod ledger;
pub mod originals;
pub mod trust;

use crate::error::Error;
use anyhow::Context;
use std::{
    fs,
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
    time::SystemTime,
};
use tempfile::NamedTempFile;

/// The unit of the settings that limit a size.
pub const MEGABYTE: u64 = 1 << 20;

/// The folders for settings and for data.
#[derive(Clone, Debug)]
pub struct Home {
    pub config: PathBuf,
    pub data: PathBuf,
}

impl Home {
    /// `OMNICOMPRESS_HOME`, or else the platform's folders. `None` for a user with no home.
    pub fn locate() -> Option<Self> {
        if let Some(home) = std::env::var_os("OMNICOMPRESS_HOME").filter(|home| !home.is_empty()) {
            return Some(Self::at(home));
        }
        let folders = directories::ProjectDirs::from("", "", "omnicompress")?;
        Some(Self {
            config: folders.config_dir().into(),
            data: folders.data_local_dir().into(),
        })
    }

    pub fn require() -> Result<Self, Error> {
        Self::locate().ok_or(Error::NoStore)
    }

    pub fn at(folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        Self {
            config: folder.clone(),
            data: folder,
        }
    }
}

pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// A private file in `folder` that vanishes unless it is given its name.
pub fn draft_in(folder: &Path) -> io::Result<NamedTempFile> {
    create_private_folder(folder)?;
    NamedTempFile::new_in(folder)
}

/// Keeps other processes from changing `path` until the result is dropped.
pub fn lock(path: &Path) -> anyhow::Result<fs::File> {
    open_and_lock(&path.with_extension("lock"))
        .with_context(|| format!("cannot write {}", path.display()))
}

fn open_and_lock(path: &Path) -> io::Result<fs::File> {
    create_private_folder(path.parent().unwrap_or(Path::new(".")))?;
    let file = private_options().write(true).open(path)?;
    file.lock()?;
    Ok(file)
}

/// Options that create a missing file, for its owner alone.
pub fn private_options() -> fs::OpenOptions {
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true);
    options
}

/// Replaces the file in one step, through a symbolic link and with the permissions that it had.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let mut draft = draft_in(path.parent().unwrap_or(Path::new(".")))?;
    draft.write_all(bytes)?;
    if let Ok(old) = fs::metadata(&path) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

/// Marks an existing file as used just now, so that it is evicted last.
pub fn touch(path: &Path) -> io::Result<()> {
    let file = fs::File::options().write(true).open(path)?;
    file.set_modified(SystemTime::now())
}

/// The bytes of a file, or `None` if there is no such file.
pub fn read_if_present(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) => match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => Ok(None),
            _ => Err(error),
        },
    }
}
