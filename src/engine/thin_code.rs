//! The `thin-code` engine: fenced blocks in old messages keep their first and last lines.

use super::{Engine, Environment, Rewrite};
use crate::document::{Document, Role, fence, line::counted};

const KEPT_AT_EACH_END: usize = 3;

pub struct ThinCode;

impl Engine for ThinCode {
    fn id(&self) -> &'static str {
        "thin-code"
    }

    fn summary(&self) -> &'static str {
        "Cuts the middle out of code blocks in old messages (lossy)"
    }

    fn skip_reason(&self, _: &Document, environment: &Environment) -> Option<String> {
        (!environment.plan.may_rewrite_history)
            .then(|| "signed thinking depends on the old turns".into())
    }

    fn run(&self, document: &Document, _: &Environment) -> Vec<Rewrite> {
        let Some(request) = &document.request else {
            return Vec::new();
        };
        let (latest, last_turn) = (
            document.latest_request(),
            request.messages.last().map_or(0, |last| last.turn),
        );
        let rewrites = document
            .segments
            .iter()
            .enumerate()
            .filter_map(|(index, segment)| {
                let is_old = (1..last_turn).contains(&request.messages[segment.message?].turn)
                    && segment.message != latest;
                (is_old && matches!(segment.role, Role::User | Role::Assistant)).then_some(())?;
                let text = fence::replace(segment.text(), |_, block| {
                    let lines: Vec<&str> = block.split_inclusive('\n').collect();
                    let cut = lines
                        .len()
                        .checked_sub(2 * KEPT_AT_EACH_END)
                        .filter(|&cut| cut > 1)?;
                    Some(format!(
                        "{}[{} cut]\n{}",
                        lines[..KEPT_AT_EACH_END].concat(),
                        counted(cut, "lines"),
                        lines[KEPT_AT_EACH_END + cut..].concat()
                    ))
                });
                Some(Rewrite::new(index, text?, "thin-code"))
            });
        rewrites.collect()
    }
}
