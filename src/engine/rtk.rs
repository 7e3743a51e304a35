//! The `rtk` engine: command output, understood by shape and by per-tool filters.

use super::{Engine, Environment, Rewrite};
use crate::{
    document::{
        Document, Role, Segment,
        account::Account,
        fence,
        line::{self, Hold, Mark},
    },
    output::{self, Cuts, Filtered, Job, Text, imported},
    pattern::user::TooSlow,
};

/// The labels of fenced blocks that hold output.
const OUTPUT_LABELS: [&str; 10] = [
    "", "text", "txt", "console", "terminal", "output", "log", "shell", "sh", "bash",
];

pub struct Rtk;

impl Engine for Rtk {
    fn id(&self) -> &'static str {
        "rtk"
    }

    fn summary(&self) -> &'static str {
        "Removes recognised noise from command output and says repeated things once"
    }

    fn run(&self, document: &Document, environment: &Environment) -> Vec<Rewrite> {
        let settings = &environment.settings.rtk;
        let mut rewrites = Vec::new();
        for (index, segment) in document.segments.iter().enumerate() {
            let job = environment.job(segment);
            if settings.apply_to_code_blocks
                && matches!(document.speaker(segment), Role::User | Role::Assistant)
                && let Some(text) = filter_fences(
                    segment.text(),
                    &Job {
                        cuts: Cuts::Forbidden,
                        ..job
                    },
                )
            {
                rewrites.push(Rewrite::new(index, text, "code-blocks"));
                continue;
            }
            // An earlier engine has settled what it knows to be exact.
            let is_open = segment
                .marks
                .first()
                .is_none_or(|mark| mark.hold != Hold::Exact);
            let applies = match segment.role {
                Role::Tool => settings.apply_to_tool_results && is_open,
                Role::Assistant => settings.apply_to_assistant_messages,
                _ => false,
            };
            if applies {
                rewrites.extend(rewrite(index, segment, &job));
            }
        }
        rewrites
    }
}

fn rewrite(index: usize, segment: &Segment, job: &Job) -> Option<Rewrite> {
    let Some(filter) = imported::choose(segment.text(), job) else {
        return rewrite_with(index, segment, job);
    };
    match filter.apply(segment.text()) {
        Ok(mut text) => {
            if segment.text().ends_with('\n') && !text.ends_with('\n') && !text.is_empty() {
                text.push('\n');
            }
            Some(Rewrite {
                marks: vec![Mark::default(); text.lines().count()],
                filters: vec![filter.name.clone()],
                saves_original: true,
                ..Rewrite::new(index, text, "user-filter")
            })
        }
        Err(TooSlow) => {
            let mut rewrite = rewrite_with(index, segment, job)
                .unwrap_or_else(|| Rewrite::unchanged(index, segment));
            let path = filter.origin.path.display();
            rewrite.notes.push(format!(
                "{path}: filter {} was skipped: a pattern in it is too slow",
                filter.name
            ));
            Some(rewrite)
        }
    }
}

/// What the filters and shapes make of a segment.
pub fn rewrite_with(index: usize, segment: &Segment, job: &Job) -> Option<Rewrite> {
    let mut filtered = output::filter(Text::of(segment), job, segment.account.fresh());
    if !segment.span.is_empty() {
        filtered.mark_if_trimmed();
    }
    let Filtered {
        mut lines,
        record,
        account,
    } = filtered;
    if record.techniques.is_empty() {
        return account.is_detailed().then(|| Rewrite {
            account,
            ..Rewrite::unchanged(index, segment)
        });
    }
    // After another engine, the numbers are no longer those of the original.
    if segment.rewritten.is_some() {
        lines.iter_mut().for_each(|line| line.mark.origin = 0);
    }
    Some(Rewrite {
        techniques: record.techniques,
        filters: record.filters,
        saves_original: record.has_user_filter,
        account,
        ..Rewrite::of_lines(index, &lines, segment.text())
    })
}

/// Filters output that was pasted into a message.
fn filter_fences(text: &str, job: &Job) -> Option<String> {
    fence::replace(text, |label, block| {
        OUTPUT_LABELS
            .iter()
            .find(|known| known.eq_ignore_ascii_case(label))?;
        let mut filtered = output::filter(Text::whole(block), job, Account::default());
        filtered.mark_if_trimmed();
        (!filtered.record.techniques.is_empty()).then(|| line::join(&filtered.lines))
    })
}
