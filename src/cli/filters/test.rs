//! `filters test`.

use crate::{
    cli::screen::{self, RED},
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
use std::{collections::BTreeSet, fs, io::Write, path::PathBuf};

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
}

pub fn main(paths: &[PathBuf]) -> Result<bool> {
    let mut tally = Tally::default();
    if paths.is_empty() {
        for text in (0..builtin::COUNT)
            .map(builtin::toml)
            .collect::<BTreeSet<_>>()
        {
            let file: FilterFile = toml::from_str(text)?;
            for (name, tests) in &file.tests {
                tests
                    .iter()
                    .try_for_each(|test| tally.run(&Catalog::default(), "built-in", name, test))?;
            }
        }
        let (files, problems) = sources::find(Home::locate().as_ref());
        problems
            .iter()
            .try_for_each(|problem| tally.fail(problem))?;
        for file in files.into_iter().filter(|file| !file.is_settings) {
            tally.run_file(
                Origin {
                    path: file.path,
                    scope: file.scope,
                },
                &file.bytes,
            )?;
        }
    }
    for path in paths {
        match fs::read(path) {
            Ok(bytes) => tally.run_file(
                Origin {
                    path: path.clone(),
                    scope: Scope::Project,
                },
                &bytes,
            )?,
            Err(error) => tally.fail(&format!("cannot read {}: {error}", path.display()))?,
        }
    }
    writeln!(
        anstream::stdout(),
        "{} passed, {} failed",
        tally.passed,
        tally.failed
    )?;
    Ok(tally.failed == 0)
}

impl Tally {
    fn run_file(&mut self, origin: Origin, bytes: &[u8]) -> Result<()> {
        let mut catalog = Catalog::default();
        let loaded = catalog.add_file(&origin, &text_of(bytes));
        loaded
            .problems
            .iter()
            .try_for_each(|problem| self.fail(problem))?;
        for (name, tests) in &loaded.tests {
            tests.iter().try_for_each(|test| {
                self.run(&catalog, &origin.path.to_string_lossy(), name, test)
            })?;
        }
        Ok(())
    }

    fn run(&mut self, catalog: &Catalog, place: &str, filter: &str, test: &TestCase) -> Result<()> {
        let title = format!("{place}: {filter}: {}", test.name);
        // A file saved with CR LF has them inside its multi-line strings too.
        let plain = |text: &str| {
            text.replace("\r\n", "\n")
                .trim_end_matches('\n')
                .to_string()
                + "\n"
        };
        match trial::run(catalog, filter, test.command.as_deref(), &test.input) {
            Ok(actual) if plain(&actual) == plain(&test.expected) => self.passed += 1,
            Ok(actual) => {
                self.fail(&format!("{title} (-expected +actual)"))?;
                screen::diff(&plain(&test.expected), &plain(&actual))?;
            }
            Err(cause) => self.fail(&format!("{title}: {cause}"))?,
        }
        Ok(())
    }

    fn fail(&mut self, message: &str) -> Result<()> {
        self.failed += 1;
        Ok(writeln!(
            anstream::stdout(),
            "{RED}FAIL{RED:#} {}",
            screen::visible(message)
        )?)
    }
}
