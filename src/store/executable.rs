//! Finds the file that a shell would run.

use std::path::{Path, PathBuf};

/// `program` is a path, or a name to look for on `PATH`.
pub fn find(program: &str) -> Option<PathBuf> {
    if program.contains(['/', '\\']) {
        return Some(PathBuf::from(program)).filter(|path| is_executable(path));
    }
    let name = format!(
        "{}{}",
        program.trim_end_matches(".exe"),
        std::env::consts::EXE_SUFFIX
    );
    let folders = std::env::var_os("PATH")?;
    std::env::split_paths(&folders)
        .map(|folder| folder.join(&name))
        .find(|it| it.is_absolute() && is_executable(it))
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
