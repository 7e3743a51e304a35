//! `filters trust` and `filters untrust`.

use crate::{
    cli::{
        screen::{self, BOLD},
        warn,
    },
    output::filter::Scope,
    session::sources::{self, Standing},
    store::{
        Home,
        trust::{Trust, digest},
    },
    text::encoding::text_of,
};
use anyhow::{Context, Result, bail};
use std::{
    fs,
    io::{self, IsTerminal, Write},
    path::PathBuf,
};

pub fn trust(paths: &[PathBuf], confirmed: bool) -> Result<bool> {
    let home = Home::require()?;
    let read = |path: &PathBuf| {
        Ok((
            path.clone(),
            fs::read(path).with_context(|| format!("cannot read {}", path.display()))?,
        ))
    };
    let mut files: Vec<(PathBuf, Vec<u8>)> = paths.iter().map(read).collect::<Result<_>>()?;
    if paths.is_empty() {
        files.extend(
            sources::find(Some(&home))
                .0
                .into_iter()
                .filter(|file| file.needs_trust)
                .map(|file| (file.path, file.bytes)),
        );
    }
    if files.is_empty() {
        bail!("nothing to trust: this project has no filters or settings in .rtk or .omnicompress");
    }
    let mut out = anstream::stdout();
    for (path, bytes) in &files {
        writeln!(
            out,
            "{BOLD}{}{BOLD:#}\n{}\n",
            screen::visible(&path.to_string_lossy()),
            screen::visible(&text_of(bytes)).trim_end()
        )?;
    }
    if !confirmed && io::stdin().is_terminal() {
        write!(
            out,
            "These files decide what an agent gets to see. Trust them? [y/N] "
        )?;
        out.flush()?;
        let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
        if !matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") {
            return Ok(false);
        }
    }
    Trust::edit(&home, |trust| {
        files
            .iter()
            .for_each(|(path, bytes)| trust.grant(path, bytes));
    })?;
    for (path, bytes) in &files {
        writeln!(
            out,
            "trusted {} (SHA-256 {})",
            screen::visible(&path.to_string_lossy()),
            digest(bytes)
        )?;
    }
    Ok(true)
}

pub fn untrust(paths: &[PathBuf]) -> Result<bool> {
    let home = Home::require()?;
    let project = || {
        sources::find(Some(&home))
            .0
            .into_iter()
            .filter(|file| file.scope == Scope::Project)
    };
    let mut paths = if paths.is_empty() {
        project().map(|file| file.path).collect()
    } else {
        paths.to_vec()
    };
    Trust::edit(&home, |trust| paths.retain(|path| trust.revoke(path)))?;
    paths
        .iter()
        .try_for_each(|path| writeln!(io::stdout(), "untrusted {}", path.display()))?;
    if paths.is_empty() {
        warn("no such file is in omnicompress's trust store");
    }
    for file in project().filter(|file| {
        file.standing == Standing::Trusted && paths.iter().all(|path| *path == file.path)
    }) {
        warn(format_args!(
            "{} is still trusted, by RTK's store or the environment",
            file.path.display()
        ));
    }
    Ok(true)
}
