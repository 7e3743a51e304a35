//! Runs one filter on a sample, for its inline tests.

use super::Catalog;
use crate::{
    document::{Source, account::Account},
    output::{self, Cuts, Job, Settings, Text},
    pattern::user::TooSlow,
    text::line,
};

/// What a filter makes of `input`. A test that gives a command, even an empty one, tests detection too.
pub fn run(
    catalog: &Catalog,
    name: &str,
    command: Option<&str>,
    input: &str,
) -> Result<String, &'static str> {
    if let Some(filter) = catalog.imported.iter().find(|filter| filter.name == name) {
        return filter
            .filter
            .apply(input)
            .map_err(|TooSlow| "a pattern is too slow");
    }
    let id = (0..catalog.len())
        .find(|&id| catalog.get(id).is_some_and(|filter| filter.name == name))
        .ok_or("there is no such filter")?;
    let settings = Settings::default();
    let source = Source::of_command(command.unwrap_or_default());
    let forced = if command.is_none() { Some(id) } else { None };
    let job = Job {
        forced,
        cuts: Cuts::Allowed,
        ..Job::new(catalog, &settings, &source)
    };
    let filtered = output::filter(Text::whole(input), &job, Account::default());
    Ok(if filtered.record.techniques.is_empty() {
        input.into()
    } else {
        line::join(&filtered.lines)
    })
}
