//! The `rtk` engine: command output, understood by shape and by per-tool filters.

use super::{Context, Engine, Kind, Rewrite, Traits};
use crate::{
    document::{Document, Role, Segment, account::Account},
    output::{self, Cuts, Filtered, Job, Text, filter::whole},
    pattern::user::TooSlow,
    text::{
        fence,
        line::{self, Hold, Mark},
    },
};
use std::sync::Arc;

pub use output::Settings;

/// The labels of fenced blocks that hold output.
const OUTPUT_LABELS: [&str; 10] = [
    "", "text", "txt", "console", "terminal", "output", "log", "shell", "sh", "bash",
];

pub const KIND: Kind = Kind {
    id: "rtk",
    summary: "Removes recognised noise from command output and says repeated things once",
    table: Some("rtk"),
    traits: Traits {
        roles: &[Role::Tool, Role::User, Role::Assistant],
        cuts: true,
        is_local: true,
        ..Traits::TOOL_RESULTS
    },
    build: |all| Arc::new(Rtk(all.rtk.clone())),
};

pub struct Rtk(pub Settings);

impl Engine for Rtk {
    fn line_filter(&self) -> Option<&Settings> {
        Some(&self.0)
    }

    fn run(&self, document: &Document, context: &Context) -> Vec<Rewrite> {
        let settings = &self.0;
        let mut rewrites = Vec::new();
        for (index, segment) in document.segments.iter().enumerate() {
            let job = context.job(settings, segment);
            if settings.apply_to_code_blocks
                && matches!(document.speaker(segment), Role::User | Role::Assistant)
                && let Some(text) = filter_fences(segment.text(), &job)
            {
                rewrites.push(Rewrite::new(index, text, "code-blocks"));
                continue;
            }
            // An earlier engine has settled what it knows to be exact.
            let is_open = segment
                .work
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
    let Some(filter) = whole::choose(segment.text(), job) else {
        return rewrite_with(index, segment, job);
    };
    match filter.filter.apply(segment.text()) {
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
    let mut filtered = output::filter(Text::of(segment), job, segment.work.account.fresh());
    if !segment.is_raw() {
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
    segment.forget_stale_numbers(&mut lines);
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
    let job = Job {
        cuts: Cuts::Forbidden,
        ..*job
    };
    fence::replace(text, |label, block| {
        if !OUTPUT_LABELS
            .iter()
            .any(|known| known.eq_ignore_ascii_case(label))
        {
            return None;
        }
        let mut filtered = output::filter(Text::whole(block), &job, Account::default());
        filtered.mark_if_trimmed();
        (!filtered.record.techniques.is_empty()).then(|| line::join(&filtered.lines))
    })
}
