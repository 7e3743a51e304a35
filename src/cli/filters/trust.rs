//! `filters trust` and `filters untrust`.

use crate::{
    cli::{
        screen::{self, BOLD},
        warn,
    },
    output::filter::Scope,
    session::sources::{self, UserFile},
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
    path::{self, PathBuf},
    process::ExitCode,
};

#[derive(clap::Args)]
pub struct Args {
    /// Trust just these files
    files: Vec<PathBuf>,
    /// Do not ask for confirmation on a terminal
    #[arg(short, long)]
    yes: bool,
}

pub fn trust(args: &Args) -> Result<ExitCode> {
    let home = Home::require()?;
    let files = if args.files.is_empty() {
        needing_trust(&home)
    } else {
        read_all(&args.files)?
    };
    if files.is_empty() {
        bail!("nothing to trust: this project has no filters or settings in .rtk or .omnicompress");
    }
    let mut out = anstream::stdout();
    for (path, bytes) in &files {
        let path = screen::visible(&path.to_string_lossy());
        let text = screen::visible(&text_of(bytes));
        writeln!(out, "{BOLD}{path}{BOLD:#}\n{}\n", text.trim_end())?;
    }
    if !args.yes && io::stdin().is_terminal() && !user_agrees(&mut out)? {
        return Ok(ExitCode::FAILURE);
    }
    Trust::edit(&home, |trust| {
        for (path, bytes) in &files {
            trust.grant(path, bytes);
        }
    })?;
    for (path, bytes) in &files {
        let path = screen::visible(&path.to_string_lossy());
        writeln!(out, "trusted {path} (SHA-256 {})", digest(bytes))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn needing_trust(home: &Home) -> Vec<(PathBuf, Vec<u8>)> {
    let files = sources::find(Some(home)).files.into_iter();
    files
        .filter(|file| file.needs_trust)
        .map(|file| (file.path, file.bytes))
        .collect()
}

fn read_all(paths: &[PathBuf]) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let mut files = Vec::new();
    for path in paths {
        let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        files.push((path.clone(), bytes));
    }
    Ok(files)
}

fn user_agrees(out: &mut impl Write) -> io::Result<bool> {
    write!(
        out,
        "These files decide what an agent gets to see. Trust them? [y/N] "
    )?;
    out.flush()?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

pub fn untrust(mut paths: Vec<PathBuf>) -> Result<()> {
    let home = Home::require()?;
    if paths.is_empty() {
        paths = project_files(&home).map(|file| file.path).collect();
    }
    let mut revoked = Vec::new();
    Trust::edit(&home, |trust| {
        for path in &paths {
            if trust.revoke(path) {
                revoked.push(path);
            }
        }
    })?;
    for path in &revoked {
        writeln!(io::stdout(), "untrusted {}", path.display())?;
    }
    if revoked.is_empty() {
        warn("no such file is in omnicompress's trust store");
    }
    let named: Vec<PathBuf> = paths.iter().flat_map(path::absolute).collect();
    for file in project_files(&home) {
        if file.is_trusted() && named.contains(&file.path) {
            warn(format_args!(
                "{} is still trusted, by RTK's store or the environment",
                file.path.display()
            ));
        }
    }
    Ok(())
}

fn project_files(home: &Home) -> impl Iterator<Item = UserFile> {
    let files = sources::find(Some(home)).files.into_iter();
    files.filter(|file| file.scope == Scope::Project)
}
