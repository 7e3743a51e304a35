//! One file's change, worked out in full before anything is written.

use super::{Part, plugin, receipt::Receipt};
use crate::{store, text::encoding};
use anyhow::{Context, Result, bail};
use std::{
    fs, io,
    path::{Path, PathBuf},
};

const BOM: &str = "\u{feff}";

pub struct Change {
    pub path: PathBuf,
    /// `None` for no file.
    pub before: Option<String>,
    pub after: Option<String>,
    receipt: Option<Receipt>,
}

impl Change {
    pub fn install(path: &Path, part: &Part) -> Result<Self> {
        Self::plan(path, |change| change.add(part))
    }

    pub fn uninstall(path: &Path, part: &Part) -> Result<Self> {
        Self::plan(path, |change| {
            change.after = change.file_without(part)?;
            Ok(())
        })
    }

    /// Starts from the file as it is, and lets `edit` say what it becomes.
    fn plan(path: &Path, edit: impl FnOnce(&mut Self) -> Result<()>) -> Result<Self> {
        let refusal = || format!("nothing was changed, because of {}", path.display());
        let before = read(path).with_context(refusal)?;
        let mut change = Self {
            path: path.into(),
            after: before.clone(),
            before,
            receipt: None,
        };
        edit(&mut change).with_context(refusal)?;
        change.check_writable().with_context(refusal)?;
        Ok(change)
    }

    fn add(&mut self, part: &Part) -> Result<()> {
        let before = self.before.as_deref().unwrap_or_default();
        if part.is_in(split_bom(before).1)? {
            return Ok(());
        }
        // Without a receipt to say that the plugin is all ours, it may hold the user's edits.
        if let Part::Plugin(own) = part
            && plugin::is_managed(before)
            && Receipt::find(&self.path, before).is_none()
        {
            self.after = Some(plugin::repoint(before, own)?);
            return Ok(());
        }
        let bare = self.file_without(part)?;
        let base = match part {
            // Hooks are changed where they stand, with the options that the user gave them.
            Part::Hooks { .. } => before,
            _ => bare.as_deref().unwrap_or_default(),
        };
        let (bom, text) = split_bom(base);
        let after = format!("{bom}{}", part.add_to(text)?);
        self.receipt = Some(Receipt::of(bare.as_deref(), &after));
        self.after = Some(after);
        Ok(())
    }

    /// The file as it would be without our part; `None` for no file.
    fn file_without(&self, part: &Part) -> Result<Option<String>> {
        let Some(before) = &self.before else {
            return Ok(None);
        };
        if let Some(receipt) = Receipt::find(&self.path, before) {
            return Ok(receipt.undo(before));
        }
        let (bom, text) = split_bom(before);
        let rest = part.take_from(text)?;
        if rest == text || !rest.is_empty() {
            return Ok(Some(format!("{bom}{rest}")));
        }
        // Removing a link would leave our part in the file that it leads to.
        if self.path.is_symlink() {
            return Ok(Some(part.empty_file().into()));
        }
        Ok(None)
    }

    pub fn is_needed(&self) -> bool {
        self.before != self.after
    }

    fn check_writable(&self) -> Result<()> {
        if self.is_needed()
            && let Ok(metadata) = self.path.metadata()
            && metadata.permissions().readonly()
        {
            bail!("it is read-only");
        }
        Ok(())
    }

    /// Writes the file, or removes it and the folders below `root` that it leaves empty.
    pub fn apply(&self, root: &Path) -> Result<()> {
        let written = match &self.after {
            Some(text) => store::write_atomically(&self.path, text.as_bytes()),
            None => remove_with_empty_folders(&self.path, root),
        };
        written.with_context(|| format!("cannot write {}", self.path.display()))?;
        let Some(receipt) = &self.receipt else {
            Receipt::discard(&self.path);
            return Ok(());
        };
        // Without a receipt our entries can still be taken out, so a failure here is none of the user's concern.
        if let Err(error) = receipt.save(&self.path) {
            log::debug!("no receipt was saved for {}: {error}", self.path.display());
        }
        Ok(())
    }
}

fn remove_with_empty_folders(file: &Path, root: &Path) -> io::Result<()> {
    fs::remove_file(file)?;
    for folder in file.ancestors().skip(1) {
        let is_below_root = folder.starts_with(root) && folder != root;
        if !is_below_root || fs::remove_dir(folder).is_err() {
            break;
        }
    }
    Ok(())
}

fn read(path: &Path) -> Result<Option<String>> {
    let Some(bytes) = store::read_if_present(path)? else {
        if path.is_symlink() {
            bail!("it is a link to a file that does not exist");
        }
        return Ok(None);
    };
    if encoding::utf16_of(&bytes).is_some() {
        bail!("it is UTF-16; save it as UTF-8");
    }
    Ok(Some(String::from_utf8(bytes).context("it is not UTF-8")?))
}

/// The byte-order mark, if there is one, and the rest.
fn split_bom(text: &str) -> (&str, &str) {
    match text.strip_prefix(BOM) {
        Some(rest) => (BOM, rest),
        None => ("", text),
    }
}
