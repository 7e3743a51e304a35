//! An original that is being written.

use super::{Originals, expiry, pointer, redactions};
use crate::{
    stats::Pointer,
    store::draft_in,
    text::{
        digest::name_of,
        encoding,
        redact::{self, Redactor, Secret},
    },
};
use sha2::{Digest, Sha256};
use std::{
    borrow::Cow,
    fs,
    io::{self, BufWriter, Seek, SeekFrom, Write},
    path::Path,
    time::SystemTime,
};
use tempfile::NamedTempFile;

pub struct Draft {
    store: Originals,
    text: AppendFile,
    /// Made at the first secret.
    redactions: Option<AppendFile>,
    redactor: Redactor,
    /// The hash of the text before redaction.
    hash: Sha256,
    /// The length of the text before redaction.
    bytes: usize,
}

impl Draft {
    pub(super) fn new(store: &Originals) -> io::Result<Self> {
        Ok(Self {
            store: store.clone(),
            text: AppendFile::new(&store.folder)?,
            redactions: None,
            redactor: Redactor::default(),
            hash: Sha256::new(),
            bytes: 0,
        })
    }

    /// Adds `text`, less its secrets. After an error the draft is as it was before.
    pub fn append(&mut self, text: &str) -> io::Result<()> {
        let bytes = encoding::encode(text);
        self.store.check_size((self.bytes + bytes.len()) as u64)?;
        self.write(text)?;
        self.hash.update(&bytes);
        self.bytes += bytes.len();
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The pointer that the draft gets if it is committed now.
    pub fn pointer(&self) -> Pointer {
        pointer(&name_of(self.hash.clone()), self.bytes)
    }

    pub fn commit(self) -> io::Result<Pointer> {
        let hash = name_of(self.hash.clone());
        let pointer = pointer(&hash, self.bytes);
        self.persist(&hash)?;
        Ok(pointer)
    }

    /// Saves a text whose hash is known already.
    pub(super) fn commit_whole(mut self, text: &str, hash: &str) -> io::Result<()> {
        self.write(text)?;
        self.persist(hash)
    }

    fn write(&mut self, text: &str) -> io::Result<()> {
        let mut redactor = self.redactor.clone();
        let secrets = redactor.find(text);
        let clean: Vec<_> = redact::hide(text, &secrets)
            .into_iter()
            .map(encoding::encode)
            .collect();
        let length = self.text.length;
        // A marker may be longer than its secret.
        self.store.check_size(length + size_of_all(&clean))?;
        self.text.append(&clean)?;
        if let Err(error) = self.list_redactions(&secrets) {
            self.text.truncate(length);
            return Err(error);
        }
        self.redactor = redactor;
        Ok(())
    }

    fn list_redactions(&mut self, secrets: &[Secret]) -> io::Result<()> {
        if secrets.is_empty() {
            return Ok(());
        }
        let list = match &mut self.redactions {
            Some(list) => list,
            None => self.redactions.insert(AppendFile::new(&self.store.folder)?),
        };
        list.append(&[redactions::encode(secrets).into()])
    }

    fn persist(self, hash: &str) -> io::Result<()> {
        let path = self.store.folder.join(hash);
        let mut bytes = self.text.length;
        // The list goes first, so that no reader finds the text without it.
        match self.redactions {
            Some(list) => {
                bytes += list.length;
                list.file.persist(redactions::path_of(&path))?;
            }
            None => _ = fs::remove_file(redactions::path_of(&path)),
        }
        // The file system's own clock is too coarse to say which original is the latest.
        _ = self.text.file.as_file().set_modified(SystemTime::now());
        self.text.file.persist(&path)?;
        expiry::after_saving(&self.store, hash, bytes);
        Ok(())
    }
}

/// A file that grows by whole writes or not at all.
struct AppendFile {
    file: NamedTempFile,
    length: u64,
}

impl AppendFile {
    fn new(folder: &Path) -> io::Result<Self> {
        Ok(Self {
            file: draft_in(folder)?,
            length: 0,
        })
    }

    fn append(&mut self, pieces: &[Cow<[u8]>]) -> io::Result<()> {
        if let Err(error) = self.write(pieces) {
            self.truncate(self.length);
            return Err(error);
        }
        self.length += size_of_all(pieces);
        Ok(())
    }

    fn write(&mut self, pieces: &[Cow<[u8]>]) -> io::Result<()> {
        let mut out = BufWriter::new(&mut self.file);
        for piece in pieces {
            out.write_all(piece)?;
        }
        out.flush()
    }

    fn truncate(&mut self, length: u64) {
        _ = self.file.as_file().set_len(length);
        _ = self.file.seek(SeekFrom::Start(length));
        self.length = length;
    }
}

fn size_of_all(pieces: &[Cow<[u8]>]) -> u64 {
    pieces.iter().map(|piece| piece.len() as u64).sum()
}
