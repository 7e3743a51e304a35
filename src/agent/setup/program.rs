//! How an agent's settings name this program.

use anyhow::{Context, Result};
use std::path::{Path, PathBuf};

const NAME: &str = "omnicompress";

/// A bare name or a path.
#[derive(Clone, Debug, PartialEq)]
pub struct Program(pub String);

impl Program {
    pub fn bare() -> Self {
        Self(NAME.into())
    }

    /// A project's files are shared, so they get the bare name if that finds us. Global ones get a path, because an
    /// agent that a desktop starts has another `PATH`: the one on `PATH`, which outlasts an upgrade.
    pub fn this(is_global: bool) -> Result<Self> {
        let running = std::env::current_exe().context("cannot find this program's path")?;
        let path = match Self::bare().find().filter(|found| found.canonicalize().ok() == running.canonicalize().ok()) {
            Some(_) if !is_global => return Ok(Self::bare()),
            found => found.unwrap_or(running),
        };
        let path = path.to_str().with_context(|| format!("the path {} is not UTF-8", path.display()))?;
        Ok(Self(if cfg!(windows) { path.replace('\\', "/") } else { path.into() }))
    }

    /// The file that a shell would run.
    pub fn find(&self) -> Option<PathBuf> {
        if self.0.contains(['/', '\\']) {
            return Some(PathBuf::from(&self.0)).filter(|path| is_executable(path));
        }
        let name = format!("{}{}", self.0.trim_end_matches(".exe"), std::env::consts::EXE_SUFFIX);
        let folders = std::env::var_os("PATH")?;
        std::env::split_paths(&folders)
            .map(|folder| folder.join(&name))
            .find(|it| it.is_absolute() && is_executable(it))
    }

    /// The hook's command line, for this platform's shell.
    pub fn hook(&self, agent: &str) -> String {
        if cfg!(windows) { self.call(agent) } else { self.posix_hook(agent) }
    }

    /// Where the program is missing, the shell's status 127 would make some agents block the result.
    pub fn posix_hook(&self, agent: &str) -> String {
        format!("{} || true", self.call(agent))
    }

    pub fn powershell_hook(&self, agent: &str) -> String {
        // PowerShell takes typographic quotes for plain ones.
        let doubled = |c: char| std::iter::repeat_n(c, if matches!(c, '\'' | '\u{2018}'..='\u{201b}') { 2 } else { 1 });
        format!("& '{}' hook {agent}", self.0.chars().flat_map(doubled).collect::<String>())
    }

    fn call(&self, agent: &str) -> String {
        format!("{} hook {agent}", shlex::try_quote(&self.0).unwrap_or_default())
    }

    /// The program of a command line that calls our hook and does nothing else.
    pub fn of_hook(line: &str) -> Option<Self> {
        let words = shlex::split(line.trim_end().trim_end_matches("|| true"))?;
        let [program, hook, options @ ..] = words.as_slice() else { return None };
        let is_ours = Path::new(program).file_name()?.to_str()?.starts_with(NAME) && hook == "hook";
        (is_ours && !options.iter().any(|word| word.contains(['|', '&', ';']))).then(|| Self(program.clone()))
    }
}

fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| {
        #[cfg(unix)]
        if std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o111 == 0 {
            return false;
        }
        metadata.is_file()
    })
}
