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

const LONGEST_PROGRAM: usize = 32;

pub fn of_command(line: &str) -> Option<String> {
    let command = Command::parse(line);
    let reader = || {
        command
            .spellings
            .iter()
            .find(|spelling| sets::READER.is_match(spelling))
    };
    let call = command.programs.last().or_else(reader)?;
    let mut words = call.split(' ');
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"._+-".contains(&byte);
    let program = words
        .next()
        .filter(|name| (1..=LONGEST_PROGRAM).contains(&name.len()))?;
    let is_in = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    let subcommand = words
        .next()
        .filter(|word| is_in(HAVE_SUBCOMMANDS, program) && is_in(SUBCOMMANDS, word));
    (program.bytes().all(is_plain) && !program.starts_with('-') && is_program(program, call)).then(
        || {
            subcommand.map_or_else(
                || program.into(),
                |subcommand| format!("{program} {subcommand}"),
            )
        },
    )
}

/// What the shell parser takes for a program may be an array's item, a pattern or an option's value.
fn is_program(name: &str, call: &str) -> bool {
    let has_filter = |call: &str| {
        let mut is_known = false;
        builtin::each_for_command(call, |_| is_known = true);
        is_known
    };
    // A pattern that also takes a longer word, at either end, does not vouch for this one.
    let longer = || {
        [
            format!("x0{call}"),
            format!("{name}x0{}", &call[name.len()..]),
        ]
    };
    (has_filter(call) && !longer().iter().any(|call| has_filter(call)))
        || executable::find(name).is_some()
}

#[cfg(test)]
mod tests {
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
            assert_eq!(super::of_command(line).as_deref(), name, "{line}");
        }
    }
}
