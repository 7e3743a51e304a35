//! The checks of what is kept on disk: saved originals and the usage ledger.

use super::finding::{Finding, ok, problem, warning};
use crate::{
    Compressor,
    session::Usage,
    store::{
        ledger::Ledger,
        originals::{self, Originals, Retention},
    },
    text::line::counted,
};
use std::{fs, io, path::Path};

const MEGABYTE: u64 = 1 << 20;

pub fn check_originals(compressor: &Compressor) -> Vec<Finding> {
    let Some(home) = compressor.home() else {
        return vec![problem(
            "there is no home folder, so nothing is saved or cut",
            "set OMNICOMPRESS_HOME",
        )];
    };
    let limits = &compressor.settings().store;
    if let Some(fault) = limits_fault(limits) {
        return vec![fault];
    }
    let originals = Originals::new(home, limits);
    let saved = originals.list();
    if let Some(fault) = folder_fault(originals.folder()) {
        return vec![fault];
    }
    let bytes: u64 = saved.iter().map(|original| original.bytes).sum();
    vec![ok(format!(
        "{}, {} of {} MB, in {}",
        counted(saved.len(), "originals"),
        bytes.div_ceil(MEGABYTE),
        limits.max_total_mb,
        originals.folder().display()
    ))]
}

fn limits_fault(limits: &originals::Settings) -> Option<Finding> {
    if limits.retention == Retention::Never {
        return Some(warning(
            "no original is saved, so long output is never cut",
            "omnicompress config set store.retention cuts",
        ));
    }
    if limits.max_age_hours == 0 {
        return Some(problem(
            "originals expire at once, so no cut can be fetched back",
            "omnicompress config unset store.maxAgeHours",
        ));
    }
    if limits.max_total_mb == 0 {
        return Some(problem(
            "the store has no room, so long output is never cut",
            "omnicompress config unset store.maxTotalMb",
        ));
    }
    None
}

pub fn check_ledger(compressor: &Compressor) -> Vec<Finding> {
    if compressor.settings().usage.enabled
        && let Ok(ledger) = Usage::of(compressor).ledger()
    {
        return vec![folder_fault(ledger.folder()).unwrap_or_else(|| ledger_state(&ledger))];
    }
    vec![ok("recording is off")]
}

fn ledger_state(ledger: &Ledger) -> Finding {
    let folder = ledger.folder().display();
    let fix = format!("remove {} to start afresh", quoted(ledger.folder()));
    let mut records = 0;
    let damaged = open_for_appending(ledger).and_then(|()| ledger.read(|_| records += 1));
    match damaged {
        Err(error) => problem(format!("cannot use the ledger in {folder}: {error}"), fix),
        Ok(0) => ok(format!("{} in {folder}", counted(records, "records"))),
        Ok(damaged) => {
            let lines = counted(damaged, "damaged lines");
            warning(format!("`stats` skips {lines} of the ledger"), fix)
        }
    }
}

fn open_for_appending(ledger: &Ledger) -> io::Result<()> {
    if let Some(newest) = ledger.files()?.last() {
        fs::OpenOptions::new().append(true).open(newest)?;
    }
    Ok(())
}

/// What keeps a folder, which need not exist yet, from being written or from being private.
fn folder_fault(folder: &Path) -> Option<Finding> {
    let nearest = folder
        .ancestors()
        .find(|path| path.exists())
        .unwrap_or(Path::new("."));
    if let Err(error) = tempfile::tempfile_in(nearest) {
        return Some(problem(
            format!("cannot write in {}: {}", folder.display(), error.kind()),
            format!(
                "make {} a folder that you can write, or set OMNICOMPRESS_HOME",
                quoted(nearest)
            ),
        ));
    }
    #[cfg(unix)]
    if is_open_to_others(folder) {
        return Some(problem(
            format!("other users can open {}", folder.display()),
            format!("chmod -R go-rwx {}", quoted(folder)),
        ));
    }
    None
}

#[cfg(unix)]
fn is_open_to_others(folder: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    const GROUP_AND_OTHERS: u32 = 0o077;
    fs::metadata(folder).is_ok_and(|it| it.permissions().mode() & GROUP_AND_OTHERS != 0)
}

/// A path as one word of a command that the user may paste.
fn quoted(path: &Path) -> String {
    shlex::try_quote(&path.to_string_lossy())
        .unwrap_or_default()
        .into()
}
