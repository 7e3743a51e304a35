//! Which lines of an original lost a secret. The markers cannot say, for commands print `[REDACTED]` too.
//!
//! The list is a file beside the original, with a line number for each redaction, as eight little-endian bytes.

use crate::text::redact::Secret;
use std::{
    fs::File,
    io::{self, BufReader, Read},
    path::{Path, PathBuf},
};

pub(super) const SUFFIX: &str = ".redactions";

pub(super) fn path_of(original: &Path) -> PathBuf {
    let mut path = original.as_os_str().to_owned();
    path.push(SUFFIX);
    path.into()
}

pub(super) fn encode(secrets: &[Secret]) -> Vec<u8> {
    secrets
        .iter()
        .flat_map(|secret| secret.line.to_le_bytes())
        .collect()
}

/// Counts the redactions in the lines that a reader is given.
#[derive(Default)]
pub struct Redactions {
    list: Option<BufReader<File>>,
    next_line: Option<u64>,
    given: usize,
}

impl Redactions {
    pub(super) fn of(original: &Path) -> io::Result<Self> {
        let list = match File::open(path_of(original)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Self::default()),
            list => list?,
        };
        let mut redactions = Self {
            list: Some(BufReader::new(list)),
            ..Self::default()
        };
        redactions.next_line = redactions.read();
        Ok(redactions)
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_none()
    }

    /// Notes that the reader gets this line. Lines come in order.
    pub fn give(&mut self, line: u64) {
        while let Some(next) = self.next_line
            && next <= line
        {
            if next == line {
                self.given += 1;
            }
            self.next_line = self.read();
        }
    }

    pub fn given(&self) -> usize {
        self.given
    }

    /// What to tell a reader who got this many.
    pub fn notice(count: usize) -> Option<String> {
        match count {
            0 => None,
            1 => Some(
                "1 value that looked like a secret was saved as [REDACTED]; run the command again for the true value"
                    .into(),
            ),
            _ => Some(format!(
                "{count} values that looked like secrets were saved as [REDACTED]; run the command again for the true values"
            )),
        }
    }

    fn read(&mut self) -> Option<u64> {
        let mut number = [0; 8];
        self.list.as_mut()?.read_exact(&mut number).ok()?;
        Some(u64::from_le_bytes(number))
    }
}
