//! `man/` and `completions/` come from the command line's definition. `UPDATE_GENERATED=1 cargo test --test integration generated` writes them.

use clap::CommandFactory;
use clap_complete::Shell;
use std::{collections::BTreeMap, ffi::OsString, fs, path::Path};

fn files(folder: &Path) -> BTreeMap<OsString, String> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten();
    files
        .map(|file| {
            (
                file.file_name(),
                fs::read_to_string(file.path())
                    .unwrap()
                    .replace("\r\n", "\n"),
            )
        })
        .collect()
}

fn check(name: &str, generate: impl Fn(&Path)) {
    let (kept, fresh) = (
        Path::new(env!("CARGO_MANIFEST_DIR")).join(name),
        tempfile::tempdir().unwrap(),
    );
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        _ = fs::remove_dir_all(&kept);
        fs::create_dir(&kept).unwrap();
        generate(&kept);
    }
    generate(fresh.path());
    assert!(
        files(&kept) == files(fresh.path()),
        "{name}/ is stale: run UPDATE_GENERATED=1 cargo test --test integration generated"
    );
}

#[test]
fn each_command_has_its_own_help() {
    let mut command = omnicompress::cli::Cli::command();
    command.build();
    let abouts: std::collections::BTreeSet<_> = command
        .get_subcommands()
        .map(|sub| sub.get_about().unwrap().to_string())
        .collect();
    assert_eq!(abouts.len(), command.get_subcommands().count());
}

#[test]
fn the_man_pages_are_current() {
    check("man", |folder| {
        clap_mangen::generate_to(omnicompress::cli::Cli::command(), folder).unwrap();
    });
}

#[test]
fn the_completions_are_current() {
    check("completions", |folder| {
        for shell in [Shell::Bash, Shell::Zsh, Shell::Fish, Shell::PowerShell] {
            clap_complete::generate_to(
                shell,
                &mut omnicompress::cli::Cli::command(),
                "omnicompress",
                folder,
            )
            .unwrap();
        }
    });
}
