//! The name under which a command is counted. An argument may be a secret, so only known words follow the program.

use crate::{document::command::Command, pattern::sets};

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
    let reader = || command.spellings.iter().find(|spelling| sets::READER.is_match(spelling));
    let mut words = command.programs.last().or_else(reader)?.split(' ');
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"._+-".contains(&byte);
    let program = words.next().filter(|name| (1..=LONGEST_PROGRAM).contains(&name.len()))?;
    let is_in = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    let subcommand = words.next().filter(|word| is_in(HAVE_SUBCOMMANDS, program) && is_in(SUBCOMMANDS, word));
    (program.bytes().all(is_plain) && !program.starts_with('-'))
        .then(|| subcommand.map_or_else(|| program.into(), |subcommand| format!("{program} {subcommand}")))
}

#[cfg(test)]
mod tests {
    #[test]
    fn keeps_no_argument() {
        for (line, name) in [
            ("cd /home/dev/app && TOKEN=abc cargo +nightly test secret 2>&1 | tail -5", Some("cargo test")),
            ("git -C private status", Some("git status")),
            ("git my-alias", Some("git")),
            ("yarn deploy-acme", Some("yarn")),
            ("grep install notes.txt", Some("grep")),
            ("/home/dev/bin/mysql -phunter2", Some("mysql")),
            ("cat .env | head", Some("cat")),
            ("$SECRET x", None),
            ("", None),
        ] {
            assert_eq!(super::of_command(line).as_deref(), name, "{line}");
        }
    }
}
