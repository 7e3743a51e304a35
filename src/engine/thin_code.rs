//! The `thin-code` engine: fenced blocks in old messages keep their first and last lines.

use super::{Context, Engine, Kind, Rewrite, Traits};
use crate::{
    document::{Document, Role},
    output::cut::gap,
    text::fence,
};
use std::sync::Arc;

/// Enough to show what the block was.
const KEPT_AT_EACH_END: usize = 3;
/// The marker takes a line itself.
const FEWEST_CUT_LINES: usize = 2;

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
        let latest = document.latest_request();
        let last_turn = request.messages.last().map_or(0, |last| last.turn);
        let mut rewrites = Vec::new();
        for (index, segment) in document.segments.iter().enumerate() {
            let Some(message) = segment.place.message else {
                continue;
            };
            let is_old =
                (1..last_turn).contains(&request.messages[message].turn) && Some(message) != latest;
            if is_old
                && matches!(segment.role, Role::User | Role::Assistant)
                && let Some(text) = fence::replace(segment.text(), |_, block| thin(block))
            {
                rewrites.push(Rewrite::new(index, text, "thin-code"));
            }
        }
        rewrites
    }
}

fn thin(block: &str) -> Option<String> {
    let lines: Vec<&str> = block.split_inclusive('\n').collect();
    let cut = lines.len().saturating_sub(2 * KEPT_AT_EACH_END);
    if cut < FEWEST_CUT_LINES {
        return None;
    }
    let head = lines[..KEPT_AT_EACH_END].concat();
    let tail = lines[KEPT_AT_EACH_END + cut..].concat();
    Some(format!("{head}{}\n{tail}", gap::text(cut, None)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_single_line_is_not_cut() {
        assert_eq!(thin("1\n2\n3\n4\n5\n6\n7\n"), None);
        assert_eq!(
            thin("1\n2\n3\n4\n5\n6\n7\n8\n").unwrap(),
            "1\n2\n3\n[2 lines cut]\n6\n7\n8\n"
        );
    }
}
