//! What is kept on disk, readable by its owner alone.

pub mod excerpt;
pub mod executable;
pub mod ledger;
pub mod originals;
pub mod trust;

use crate::error::Error;
use std::{
    fs, io,
    io::Write,
    path::{Path, PathBuf},
};
use tempfile::NamedTempFile;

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
    let locked = || {
        create_private_folder(path.parent().unwrap_or(Path::new(".")))?;
        let file = private_options()
            .write(true)
            .open(path.with_extension("lock"))?;
        file.lock().map(|()| file)
    };
    anyhow::Context::with_context(locked(), || format!("cannot write {}", path.display()))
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
    draft.persist(path).map(drop).map_err(|error| error.error)
}

/// The bytes of a file, or `None` if there is no such file.
pub fn read_if_present(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error)
            if matches!(
                error.kind(),
                io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
            ) =>
        {
            Ok(None)
        }
        read => read.map(Some),
    }
}
