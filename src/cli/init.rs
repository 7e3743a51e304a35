//! `omnicompress init AGENT`.

use super::screen;
use crate::agent::{
    Agent,
    setup::{Change, Part, Place, Program, Setup},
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
    let mut place = if args.global {
        Place::global()?
    } else {
        Place::project()?
    };
    place.instructs = !args.hooks_only;
    let setup = args.agent.setup(&place, &Program::this(&place)?);
    let changes = plan(args, &setup)?;
    if !args.dry_run {
        for change in &changes {
            change.apply(&place.root)?;
        }
    }
    for change in &changes {
        report_change(args, change)?;
    }
    report_state(args, &place, &changes)?;
    if !args.uninstall {
        advise(&setup)?;
    }
    report_other_place(args, &setup)
}

/// Every change is worked out first, so that a fault in one file leaves all as they are.
fn plan(args: &Args, setup: &Setup) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    for (path, part) in &setup.parts {
        let is_declined = args.hooks_only && matches!(part, Part::Instruction { .. });
        let change = if args.uninstall || is_declined {
            Change::uninstall(path, part)?
        } else {
            Change::install(path, part)?
        };
        if change.is_needed() {
            changes.push(change);
        }
    }
    Ok(changes)
}

fn report_change(args: &Args, change: &Change) -> Result<()> {
    let (planned, done) = match (&change.before, &change.after) {
        (None, _) => ("Would create", "Created"),
        (_, None) => ("Would remove", "Removed"),
        _ => ("Would change", "Changed"),
    };
    let path = change.path.display();
    if !args.dry_run {
        return say(&format!("{done} {path}"));
    }
    say(&format!("{planned} {path}"))?;
    screen::diff(
        change.before.as_deref().unwrap_or_default(),
        change.after.as_deref().unwrap_or_default(),
    )
}

fn report_state(args: &Args, place: &Place, changes: &[Change]) -> Result<()> {
    let name = args.agent.name();
    let scope = scope_of(place);
    if changes.is_empty() {
        let state = if args.uninstall { "not" } else { "already" };
        say(&format!("{name} is {state} set up {scope}."))
    } else if args.dry_run {
        Ok(())
    } else if args.uninstall {
        say(&format!("{name} is no longer set up {scope}."))
    } else {
        say(&format!(
            "{name} is set up {scope}, from its next session on."
        ))
    }
}

fn advise(setup: &Setup) -> Result<()> {
    for note in &setup.notes {
        say(note)?;
    }
    if Program::bare().find().is_none() {
        say(
            "omnicompress is not on PATH. Put it there, so that the agent can run `omnicompress show`.",
        )?;
    }
    Ok(())
}

/// Mentions a global hook after a change to the project, and the other way round.
fn report_other_place(args: &Args, setup: &Setup) -> Result<()> {
    let place = if args.global {
        Place::project()
    } else {
        Place::global()
    };
    let Some(other) = place.ok().and_then(|place| args.agent.installation(&place)) else {
        return Ok(());
    };
    // In the home folder, the two places are one.
    if setup.parts.iter().any(|(path, _)| *path == other.path) {
        return Ok(());
    }
    let set_up = format!(
        "set up {}, in {}",
        scope_of(&other.place),
        other.path.display()
    );
    if args.uninstall {
        say(&format!("It is still {set_up}."))
    } else {
        say(&format!(
            "It is also {set_up}. Uninstall one of the two, or the hook runs twice."
        ))
    }
}

fn scope_of(place: &Place) -> &'static str {
    if place.is_global {
        "globally"
    } else {
        "for this project"
    }
}

fn say(line: &str) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", screen::visible(line))?)
}
