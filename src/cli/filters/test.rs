//! `filters test`.

use crate::{
    cli::{screen, tally::Tally},
    output::filter::{
        Catalog, Origin, Scope, builtin,
        spec::{FilterFile, TestCase},
        trial,
    },
    session::sources,
    store::Home,
    text::encoding::text_of,
};
use anyhow::Result;
use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
    process::ExitCode,
};

pub fn main(paths: &[PathBuf]) -> Result<ExitCode> {
    let mut tally = Tally::default();
    if paths.is_empty() {
        test_built_in(&mut tally)?;
        test_found_files(&mut tally)?;
    }
    for path in paths {
        test_named_file(path, &mut tally)?;
    }
    tally.finish()
}

fn test_built_in(tally: &mut Tally) -> Result<()> {
    // Several filters may share a file.
    let texts: BTreeSet<_> = (0..builtin::COUNT).map(builtin::toml).collect();
    for text in texts {
        let file: FilterFile = toml::from_str(text)?;
        run_tests(&Catalog::default(), "built-in", &file.tests, tally)?;
    }
    Ok(())
}

fn test_found_files(tally: &mut Tally) -> Result<()> {
    let found = sources::find(Home::locate().as_ref());
    for problem in found.problems {
        tally.fail(&[problem])?;
    }
    for file in found.files.iter().filter(|file| !file.is_settings) {
        test_file(&file.origin(), &file.bytes, tally)?;
    }
    Ok(())
}

fn test_named_file(path: &Path, tally: &mut Tally) -> Result<()> {
    let origin = Origin {
        path: path.into(),
        scope: Scope::Project,
    };
    match fs::read(path) {
        Ok(bytes) => test_file(&origin, &bytes, tally),
        Err(error) => tally.fail(&[format!("cannot read {}: {error}", path.display())]),
    }
}

fn test_file(origin: &Origin, bytes: &[u8], tally: &mut Tally) -> Result<()> {
    let mut catalog = Catalog::default();
    let loaded = catalog.add_file(origin, &text_of(bytes));
    for problem in loaded.problems {
        tally.fail(&[problem])?;
    }
    let place = origin.path.to_string_lossy();
    run_tests(&catalog, &place, &loaded.tests, tally)
}

fn run_tests(
    catalog: &Catalog,
    place: &str,
    tests_by_filter: &BTreeMap<String, Vec<TestCase>>,
    tally: &mut Tally,
) -> Result<()> {
    for (filter, tests) in tests_by_filter {
        for test in tests {
            let title = format!("{place}: {filter}: {}", test.name);
            let expected = normalised(&test.expected);
            match trial::run(catalog, filter, test.command.as_deref(), &test.input) {
                Ok(actual) if normalised(&actual) == expected => tally.passed += 1,
                Ok(actual) => {
                    tally.fail(&[format!("{title} (-expected +actual)")])?;
                    screen::diff(&expected, &normalised(&actual))?;
                }
                Err(cause) => tally.fail(&[format!("{title}: {cause}")])?,
            }
        }
    }
    Ok(())
}

/// With LF line breaks, and one at the end. A file saved with CR LF has them inside its multi-line strings too.
fn normalised(text: &str) -> String {
    format!("{}\n", text.replace("\r\n", "\n").trim_end_matches('\n'))
}
