//! One file's change, worked out in full before anything is written.

use super::{MANAGED, Part, plugin};
use crate::{
    store::{self, Home},
    text::encoding,
};
use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::{
    fs,
    ops::Range,
    path::{Path, PathBuf},
};

const RECEIPTS: &str = "installs-v1";
const BOM: &str = "\u{feff}";

pub struct Change {
    pub path: PathBuf,
    /// `None` for no file.
    pub before: Option<String>,
    pub after: Option<String>,
    receipt: Option<Receipt>,
}

/// How to get back the very bytes that a file had, as long as nobody has edited it since.
#[derive(Deserialize, Serialize)]
struct Receipt {
    /// The SHA-256 of what was written.
    written: String,
    changed: Range<usize>,
    /// What was in that range; `None` if there was no file.
    was: Option<String>,
}

impl Change {
    pub fn install(path: &Path, part: &Part) -> Result<Self> {
        let planned = || {
            let before = read(path)?;
            if part.is_in(split_bom(&before).1)? {
                return Ok(Self {
                    path: path.into(),
                    after: before.clone(),
                    before,
                    receipt: None,
                });
            }
            if let (Part::Plugin(own), Some(text)) = (part, &before)
                && text.contains(MANAGED)
                && restored(path, &before).is_none()
            {
                // It may hold the user's edits. A receipt would say that it is all ours.
                let after = Some(plugin::repoint(text, own)?);
                return Self {
                    path: path.into(),
                    before,
                    after,
                    receipt: None,
                }
                .checked();
            }
            let bare = without(path, part, &before)?;
            // Hooks are changed where they stand, with the options that the user gave them.
            let (bom, text) = split_bom(if matches!(part, Part::Hooks { .. }) {
                &before
            } else {
                &bare
            });
            let after = format!("{bom}{}", part.add_to(text)?);
            Self {
                path: path.into(),
                before,
                receipt: Some(Receipt::of(bare, &after)),
                after: Some(after),
            }
            .checked()
        };
        planned().with_context(|| refusal(path))
    }

    pub fn uninstall(path: &Path, part: &Part) -> Result<Self> {
        let planned = || {
            let before = read(path)?;
            Self {
                path: path.into(),
                after: without(path, part, &before)?,
                before,
                receipt: None,
            }
            .checked()
        };
        planned().with_context(|| refusal(path))
    }

    pub fn is_needed(&self) -> bool {
        self.before != self.after
    }

    fn checked(self) -> Result<Self> {
        if self.is_needed()
            && self
                .path
                .metadata()
                .is_ok_and(|metadata| metadata.permissions().readonly())
        {
            bail!("it is read-only");
        }
        Ok(self)
    }

    /// Writes the file, or removes it and the folders below `root` that it leaves empty.
    pub fn apply(&self, root: &Path) -> Result<()> {
        let written = match &self.after {
            Some(text) => store::write_atomically(&self.path, text.as_bytes()),
            None => fs::remove_file(&self.path).map(|()| {
                let folders = self
                    .path
                    .ancestors()
                    .skip(1)
                    .take_while(|it| it.starts_with(root) && *it != root);
                _ = folders.map(fs::remove_dir).find(Result::is_err);
            }),
        };
        written.with_context(|| format!("cannot write {}", self.path.display()))?;
        // Without a receipt our entries can still be taken out, so a failure here is none of the user's concern.
        _ = receipt_path(&self.path).map(|path| match &self.receipt {
            Some(receipt) => store::write_atomically(&path, &serde_json::to_vec(receipt)?),
            None => fs::remove_file(path),
        });
        Ok(())
    }
}

fn refusal(path: &Path) -> String {
    format!("nothing was changed, because of {}", path.display())
}

fn read(path: &Path) -> Result<Option<String>> {
    match store::read_if_present(path)? {
        None if path.is_symlink() => bail!("it is a link to a file that does not exist"),
        None => Ok(None),
        Some(bytes) if encoding::utf16_of(&bytes).is_some() => {
            bail!("it is UTF-16; save it as UTF-8")
        }
        Some(bytes) => String::from_utf8(bytes)
            .map(Some)
            .context("it is not UTF-8"),
    }
}

fn split_bom(file: &Option<String>) -> (&str, &str) {
    let text = file.as_deref().unwrap_or_default();
    text.split_at(if text.starts_with(BOM) { BOM.len() } else { 0 })
}

/// The file as it would be without our part.
fn without(path: &Path, part: &Part, file: &Option<String>) -> Result<Option<String>> {
    if let Some(restored) = restored(path, file) {
        return Ok(restored);
    }
    let (bom, text) = split_bom(file);
    Ok(match part.take_from(text)? {
        rest if rest == text => file.clone(),
        rest if !rest.is_empty() => Some(format!("{bom}{rest}")),
        // Removing a link would leave our part in the file that it leads to.
        _ if path.is_symlink() => Some(
            if matches!(part, Part::Hooks { .. }) {
                "{}\n"
            } else {
                ""
            }
            .into(),
        ),
        _ => None,
    })
}

/// The file as it was before we wrote it, if nobody has edited it since.
fn restored(path: &Path, file: &Option<String>) -> Option<Option<String>> {
    serde_json::from_slice::<Receipt>(&fs::read(receipt_path(path)?).ok()?)
        .ok()?
        .undo(file.as_ref()?)
}

fn receipt_path(file: &Path) -> Option<PathBuf> {
    Some(
        Home::locate()?
            .data
            .join(RECEIPTS)
            .join(hash(&file.to_string_lossy())),
    )
}

fn hash(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

impl Receipt {
    fn of(before: Option<String>, after: &str) -> Self {
        let old = before.as_deref().unwrap_or_default();
        let same = |(a, b): (char, char)| (a == b).then_some(a.len_utf8());
        let start: usize = old.chars().zip(after.chars()).map_while(same).sum();
        let end: usize = old[start..]
            .chars()
            .rev()
            .zip(after[start..].chars().rev())
            .map_while(same)
            .sum();
        let was = before
            .as_ref()
            .map(|old| old[start..old.len() - end].into());
        Self {
            written: hash(after),
            changed: start..after.len() - end,
            was,
        }
    }

    /// The file as it was, unless `text` is not what we wrote.
    fn undo(self, text: &str) -> Option<Option<String>> {
        let (start, end) = (
            text.get(..self.changed.start)?,
            text.get(self.changed.end..)?,
        );
        (hash(text) == self.written).then(|| self.was.map(|was| format!("{start}{was}{end}")))
    }
}
