//! Failing commands, whose results no hook of Claude Code may replace.
//!
//! Claude Code sends a command's output to a file and reads it when the shell has ended. A `SessionStart` hook may add
//! lines to the start of each such shell. Ours sets an exit trap, which filters that file in place after a failure.
//! The command, its approval, its status and its live output are all as they would be without us.

use crate::{
    agent::{
        shrink::{Output, Shrinker},
        spill,
    },
    document::command::Command,
};
use std::{
    fs::{File, OpenOptions},
    io::{Seek, Write},
    path::PathBuf,
};

/// Claude Code cuts at 10,000 characters, its own first line included.
const LIMIT: usize = 9_950;
/// For these, status 1 counts as success, and the result comes to `PostToolUse`.
const MAY_EXIT_1: [&str; 9] = [
    "grep", "egrep", "fgrep", "rg", "find", "diff", "test", "git diff", "git grep",
];

pub fn set_trap() -> Option<()> {
    if !cfg!(unix) {
        return None;
    }
    let path = std::env::var_os("CLAUDE_ENV_FILE")?;
    let program = std::env::current_exe().ok()?;
    let mut call = vec![program.to_str()?.to_string()];
    // The hook's own options, such as a mode, hold for failures too.
    call.extend(std::env::args().skip(1));
    let call = shlex::try_join(call.iter().map(String::as_str)).ok()?;
    let script = r#""${BASH_EXECUTION_STRING-${ZSH_EXECUTION_STRING-}}""#;
    let action = format!(
        r#"{{ _status=$?; [ $_status = 0 ] || {call} --failed $_status {script} || :; }} 2>/dev/null"#
    );
    // Another hook's trap is left in place.
    let is_taken = r#"{ [ -n "${BASH_VERSION-}" ] && [ -n "$(trap -p EXIT)" ]; }"#;
    let line = format!(
        "\n{is_taken} || trap {} EXIT\n",
        shlex::try_quote(&action).ok()?
    );
    let mut file = OpenOptions::new()
        .create(true)
        .append(true)
        .open(path)
        .ok()?;
    file.write_all(line.as_bytes()).ok()
}

/// Filters the file that standard output goes to, given the script of the shell that is ending.
pub fn shrink_in_place(shrinker: &Shrinker, exit_code: i32, script: &str) -> Option<()> {
    let command = command_in(script)?;
    if exit_code == 1 && may_exit_1(&command) {
        return None;
    }
    let (mut file, path) = standard_output()?;
    // After `exec > FILE` the output is the user's own file.
    if path.extension()? != "output" || !path.parent()?.ends_with("tasks") {
        return None;
    }
    let bytes = spill::read(&path)?;
    let text = shrinker.output(Output::uncut(&bytes, &command, LIMIT).exited(Some(exit_code)))?;
    // A background process may have written more meanwhile.
    if file.metadata().ok()?.len() != bytes.len() as u64 {
        return None;
    }
    file.set_len(0).ok()?;
    file.rewind().ok()?;
    file.write_all(text.as_bytes()).ok()
}

fn may_exit_1(command: &str) -> bool {
    let command = Command::parse(command);
    let Some(last) = command.spellings.last() else {
        return false;
    };
    let mut after_names = MAY_EXIT_1.iter().filter_map(|name| last.strip_prefix(name));
    after_names.any(|rest| rest.is_empty() || rest.starts_with(' '))
}

/// The command in `… && eval 'COMMAND' < /dev/null && pwd -P >| FILE`.
fn command_in(script: &str) -> Option<String> {
    let script = &script[..script.rfind(" && pwd -P ")?];
    let script = script.strip_suffix(" < /dev/null").unwrap_or(script);
    // The same words may occur before the command and inside it. Only the right place leaves a single word.
    script.match_indices("eval ").find_map(|(at, word)| {
        let [command] = <[String; 1]>::try_from(shlex::split(&script[at + word.len()..])?).ok()?;
        Some(command)
    })
}

#[cfg(unix)]
fn standard_output() -> Option<(File, PathBuf)> {
    use std::os::fd::AsFd;
    let file = File::from(std::io::stdout().as_fd().try_clone_to_owned().ok()?);
    #[cfg(not(target_vendor = "apple"))]
    let path = std::fs::read_link("/proc/self/fd/1").ok()?;
    #[cfg(target_vendor = "apple")]
    let path = {
        let mut name = [0u8; libc::PATH_MAX as usize];
        // SAFETY: the buffer has the size that `F_GETPATH` asks for.
        if unsafe { libc::fcntl(1, libc::F_GETPATH, name.as_mut_ptr()) } == -1 {
            return None;
        }
        let name = std::ffi::CStr::from_bytes_until_nul(&name).ok()?;
        PathBuf::from(name.to_str().ok()?)
    };
    Some((file, path))
}

#[cfg(not(unix))]
fn standard_output() -> Option<(File, PathBuf)> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_command_in_the_shells_script() {
        let start = "source /home/dev/snapshot.sh || true && eval 'x=1' && ";
        for command in [
            "ls",
            "cargo test 'a b'",
            "cat <<'E'\nit's\nE",
            "a && eval b && pwd -P >| c",
        ] {
            for input in ["", " < /dev/null"] {
                let script = format!(
                    "{start}eval {}{input} && pwd -P >| /tmp/cwd",
                    shlex::try_quote(command).unwrap()
                );
                assert_eq!(command_in(&script).as_deref(), Some(command));
            }
        }
        assert_eq!(command_in("cargo test"), None);
    }
}
