//! The name under which a command is counted. An argument may be a secret, so only known words follow the program.

use crate::{
    document::command::Command, output::filter::builtin, pattern::sets, store::executable,
};

const HAVE_SUBCOMMANDS: &str = "apk apt apt-get bazel brew bun bundle cargo composer conda dart deno dnf docker \
    dotnet flutter gem gh git glab go gradle gradlew helm hg jj kubectl mix mvn mvnw npm pip pip3 pnpm podman poetry \
    ruff rustup svn swift systemctl terraform tofu uv yarn zig";

const SUBCOMMANDS: &str = "add analyze api apply audit bench blame branch build check checkout cherry-pick ci clean \
    clippy clone commit compile compose config create delete deps describe destroy diff doc events exec fetch fmt \
    format freeze generate get grep images info init inspect install issue lint list lock log logs ls ls-files merge \
    metadata mod nextest outdated pack package plan pr ps publish pull push query rebase reflog release remote remove \
    reset restore rollout run search show start stash status switch sync tag template test top tree uninstall update \
    upgrade validate verify vet view why worktree";

/// A longer word is more likely a key than a program.
const LONGEST_PROGRAM: usize = 32;

pub fn of_command(line: &str) -> Option<String> {
    let command = Command::parse(line);
    let call = main_call(&command)?;
    let mut words = call.split(' ');
    let program = words.next()?;
    if !is_plain_name(program) || !is_program(program, call) {
        return None;
    }
    if let Some(subcommand) = words.next()
        && is_listed(HAVE_SUBCOMMANDS, program)
        && is_listed(SUBCOMMANDS, subcommand)
    {
        return Some(format!("{program} {subcommand}"));
    }
    Some(program.into())
}

/// The last program of the line, or else the first that prints a file.
fn main_call(command: &Command) -> Option<&str> {
    if let Some(program) = command.programs.last() {
        return Some(program);
    }
    let mut spellings = command.spellings.iter().map(String::as_str);
    spellings.find(|spelling| sets::READER.is_match(spelling))
}

fn is_plain_name(name: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"._+-".contains(&byte);
    (1..=LONGEST_PROGRAM).contains(&name.len())
        && !name.starts_with('-')
        && name.bytes().all(is_plain)
}

fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// What the shell parser takes for a program may be an array's item, a pattern or an option's value.
fn is_program(name: &str, call: &str) -> bool {
    is_named_by_a_filter(name, call) || executable::find(name).is_some()
}

/// A pattern that also takes a longer word, at either end, does not vouch for this one.
fn is_named_by_a_filter(name: &str, call: &str) -> bool {
    let arguments = &call[name.len()..];
    has_filter(call)
        && !has_filter(&format!("x0{call}"))
        && !has_filter(&format!("{name}x0{arguments}"))
}

fn has_filter(call: &str) -> bool {
    let mut is_known = false;
    builtin::each_for_command(call, |_| is_known = true);
    is_known
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_word_is_no_program() {
        assert!(is_plain_name(&"a".repeat(LONGEST_PROGRAM)));
        assert!(!is_plain_name(&"a".repeat(LONGEST_PROGRAM + 1)));
    }

    #[test]
    fn keeps_no_argument() {
        for (line, name) in [
            (
                "cd /home/dev/app && TOKEN=abc cargo +nightly test secret 2>&1 | tail -5",
                Some("cargo test"),
            ),
            ("git -C private status", Some("git status")),
            ("grep install notes.txt", Some("grep")),
            ("/home/dev/bin/pytest --password hunter2", Some("pytest")),
            #[cfg(unix)]
            ("cat .env | head", Some("cat")),
            ("git my-alias", Some("git")),
            ("./deploy-acme now", None),
            ("cargo test; TOKENS=(ghp_DUMMY123 b)", None),
            ("declare -a K=(sk-dummy1)", None),
            ("sudo --user alice make", None),
            ("docker exec --env-file e acme-prod ls", None),
            ("case $1 in a) true;; hunter2) true;; esac", None),
            ("[[ -n $a || hunter2 ]]", None),
            ("$SECRET x", None),
            ("", None),
        ] {
            assert_eq!(of_command(line).as_deref(), name, "{line}");
        }
    }
}
