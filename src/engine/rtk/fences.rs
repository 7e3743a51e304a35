//! Command output that was pasted into a message as a fenced block.

use super::{Job, filter_text};
use crate::document::line;

/// The labels under which a block holds output and not source.
const OUTPUT_LABELS: [&str; 10] = ["", "text", "txt", "console", "terminal", "output", "log", "shell", "sh", "bash"];

pub fn filter(text: &str, job: &Job) -> Option<String> {
    let (mut out, mut block): (String, Option<(bool, String)>) = (String::new(), None);
    for line in text.split_inclusive('\n') {
        match (line.strip_prefix("```").map(str::trim), &mut block) {
            (Some(""), Some((is_output, body))) => {
                let filtered = is_output.then(|| filter_text(body, 1, job)).flatten();
                out += &filtered.map_or(body.clone(), |(lines, _)| line::join(&lines));
                block = None;
            }
            (_, Some((_, body))) => {
                *body += line;
                continue;
            }
            (label, None) => {
                block = label
                    .map(|label| (OUTPUT_LABELS.iter().any(|known| known.eq_ignore_ascii_case(label)), String::new()))
            }
        }
        out += line;
    }
    out.extend(block.map(|(_, unclosed)| unclosed));
    (out != text).then_some(out)
}
