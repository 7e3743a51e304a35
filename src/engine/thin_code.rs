//! The `thin-code` engine: fenced blocks in old messages keep their first and last lines.

use super::{Context, Engine, Kind, Rewrite, Traits};
use crate::{
    document::{Document, Role},
    text::{fence, line::counted},
};
use std::sync::Arc;

const KEPT_AT_EACH_END: usize = 3;

pub const KIND: Kind = Kind {
    id: "thin-code",
    summary: "Cuts the middle out of code blocks in old messages (lossy)",
    table: None,
    traits: Traits {
        roles: &[Role::User, Role::Assistant],
        rewrites_history: true,
        ..Traits::TOOL_RESULTS
    },
    build: |_| Arc::new(ThinCode),
};

struct ThinCode;

impl Engine for ThinCode {
    fn run(&self, document: &Document, _: &Context) -> Vec<Rewrite> {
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
                let is_old = (1..last_turn)
                    .contains(&request.messages[segment.place.message?].turn)
                    && segment.place.message != latest;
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
