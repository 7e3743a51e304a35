//! `omnicompress init AGENT`.

use super::screen;
use crate::agent::{
    Agent,
    setup::{Change, Place, Program},
};
use anyhow::Result;
use std::io::{self, Write};

#[derive(clap::Args)]
pub struct Args {
    /// The coding agent
    #[arg(value_enum, ignore_case = true)]
    agent: Agent,
    /// For all your projects, in place of the current folder
    #[arg(short, long)]
    global: bool,
    /// Never ask the model to use `omnicompress run`, even where no hook is safe
    #[arg(long)]
    hooks_only: bool,
    /// Show the changes, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Take out what init put in
    #[arg(long)]
    uninstall: bool,
}

pub fn main(args: &Args) -> Result<()> {
    let place = Place {
        instructs: !args.hooks_only,
        ..Place::locate(args.global)?
    };
    let setup = args.agent.setup(&place, &Program::this(args.global)?);
    let planned = setup.parts.iter().enumerate().map(|(at, (path, part))| {
        let is_wanted = !args.uninstall && (at == 0 || place.instructs);
        if is_wanted {
            Change::install(path, part)
        } else {
            Change::uninstall(path, part)
        }
    });
    let mut changes: Vec<Change> = planned.collect::<Result<_>>()?;
    changes.retain(Change::is_needed);
    if !args.dry_run {
        changes
            .iter()
            .try_for_each(|change| change.apply(&place.root))?;
    }
    for change in &changes {
        let (planned, done) = match (&change.before, &change.after) {
            (None, _) => ("Would create", "Created"),
            (_, None) => ("Would remove", "Removed"),
            _ => ("Would change", "Changed"),
        };
        say(&format!(
            "{} {}",
            if args.dry_run { planned } else { done },
            change.path.display()
        ))?;
        if args.dry_run {
            screen::diff(
                change.before.as_deref().unwrap_or_default(),
                change.after.as_deref().unwrap_or_default(),
            )?;
        }
    }

    let (name, scope) = (args.agent.name(), scope_of(args.global));
    match (args.uninstall, changes.is_empty()) {
        (true, true) => say(&format!("{name} is not set up {scope}."))?,
        (false, true) => say(&format!("{name} is already set up {scope}."))?,
        _ if args.dry_run => {}
        (true, false) => say(&format!("{name} is no longer set up {scope}."))?,
        (false, false) => say(&format!(
            "{name} is set up {scope}, from its next session on."
        ))?,
    }
    if !args.uninstall {
        setup.notes.iter().try_for_each(|note| say(note))?;
        if Program::bare().find().is_none() {
            say(
                "omnicompress is not on PATH. Put it there, so that the agent can run `omnicompress show`.",
            )?;
        }
    }
    let elsewhere = Place::locate(!args.global)
        .ok()
        .and_then(|other| args.agent.installation(&other));
    if let Some(other) =
        elsewhere.filter(|other| setup.parts.iter().all(|(path, _)| *path != other.path))
    {
        let state = if args.uninstall { "still" } else { "also" };
        let advice = if args.uninstall {
            ""
        } else {
            " Uninstall one of the two, or the hook runs twice."
        };
        say(&format!(
            "It is {state} set up {}, in {}.{advice}",
            scope_of(other.is_global),
            other.path.display()
        ))?;
    }
    Ok(())
}

fn scope_of(is_global: bool) -> &'static str {
    if is_global {
        "globally"
    } else {
        "for this project"
    }
}

fn say(line: &str) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", screen::visible(line))?)
}
