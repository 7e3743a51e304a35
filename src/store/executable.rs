//! Finds the file that a shell would run, but never through a relative entry of `PATH`.

use std::{
    env,
    ffi::OsStr,
    path::{PathBuf, is_separator},
};

/// `program` is a path, or a name to look for on `PATH`.
pub fn find(program: &str) -> Option<PathBuf> {
    if program.contains(is_separator) {
        return which::which(program).is_ok().then(|| program.into());
    }
    search(program.trim_end_matches(".exe"), &env::var_os("PATH")?)
}

/// A relative folder would find a program of whichever project is open.
fn search(name: &str, path: &OsStr) -> Option<PathBuf> {
    env::split_paths(path)
        .filter(|folder| folder.is_absolute())
        .find_map(|folder| which::which(folder.join(name)).ok())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use std::{fs, os::unix::fs::PermissionsExt};

    #[test]
    fn only_absolute_folders_are_searched() {
        let folder = tempfile::tempdir().unwrap();
        let program = folder.path().join("tool");
        fs::write(&program, "").unwrap();
        assert_eq!(search("tool", folder.path().as_os_str()), None);

        fs::set_permissions(&program, fs::Permissions::from_mode(0o700)).unwrap();
        assert_eq!(search("tool", folder.path().as_os_str()), Some(program));

        let to_root = "../".repeat(env::current_dir().unwrap().iter().count());
        let relative = PathBuf::from(format!("{to_root}{}", folder.path().display()));
        assert!(relative.join("tool").is_file());
        assert_eq!(search("tool", relative.as_os_str()), None);
    }
}
