//! For a process that sees a conversation again and again: what the first engines made of each segment last time.

use crate::{
    document::{Document, Role, Segment, Source, command::Command, line::Mark},
    memo::{Memo, Remembered},
    plan::{Plan, Stage},
    stats::{EngineStats, Stats},
};
use std::{borrow::Cow, sync::Arc};

/// While a plan leaves prose alone, these look at one segment at a time and at nothing else in the payload.
const LOCAL_ENGINES: [&str; 4] = ["mcp-accessibility", "rtk", "headroom", "lite"];

/// It belongs to one compressor, whose settings and filters are therefore no part of a key.
#[derive(Default)]
pub struct Recall(Memo<Arc<Done>>);

struct Done {
    rewritten: Option<String>,
    tokens: usize,
    marks: Vec<Mark>,
    saves_original: bool,
    is_digest: bool,
    steps: Vec<EngineStats>,
}

impl Remembered for Arc<Done> {
    fn bytes(&self) -> usize {
        self.rewritten.as_ref().map_or(0, String::len)
            + size_of_val(&*self.marks)
            + size_of_val(&*self.steps)
    }
}

impl Recall {
    /// Puts a fresh payload through the plan's leading local stages, and says how many those are.
    pub fn run(
        &self,
        plan: &Plan,
        document: &mut Document,
        may_save: bool,
        stats: &mut Stats,
        run: impl Fn(&Stage, &mut Document) -> EngineStats,
    ) -> usize {
        let is_local = |stage: &&Stage| {
            LOCAL_ENGINES.contains(&stage.engine.id()) && matches!(stage.settings, Cow::Borrowed(_))
        };
        let stages: Vec<&Stage> = plan.stages.iter().take_while(is_local).collect();
        let mut ids: Vec<&str> = stages.iter().map(|stage| stage.engine.id()).collect();
        if stages.is_empty() || !plan.tool_results_only || document.request.is_none() {
            return 0;
        }
        ids.push(if may_save { "may save" } else { "" });
        let (context, mut key) = (ids.join(","), Vec::new());
        let mut alone = Document {
            segments: Vec::new(),
            request: document.request.take(),
        };
        let is_fixed = |segment: &Segment| matches!(segment.role, Role::Call | Role::Fixed);
        let fixed = document
            .segments
            .iter()
            .filter(|segment| is_fixed(segment))
            .map(|segment| segment.tokens)
            .sum();
        for stage in &stages {
            stats.add_step(EngineStats {
                original_tokens: fixed,
                compressed_tokens: fixed,
                ..run(stage, &mut alone)
            });
        }
        for segment in document
            .segments
            .iter_mut()
            .filter(|segment| !is_fixed(segment))
        {
            write_key(&mut key, &context, segment);
            let done = self.0.get_or(&key, || {
                alone.segments.push(segment.clone());
                let steps = stages.iter().map(|stage| run(stage, &mut alone)).collect();
                let Segment {
                    rewritten,
                    tokens,
                    marks,
                    saves_original,
                    is_digest,
                    ..
                } = alone.segments.remove(0);
                Arc::new(Done {
                    rewritten,
                    tokens,
                    marks,
                    saves_original,
                    is_digest,
                    steps,
                })
            });
            (segment.rewritten, segment.tokens, segment.marks) =
                (done.rewritten.clone(), done.tokens, done.marks.clone());
            (segment.saves_original, segment.is_digest) = (done.saves_original, done.is_digest);
            done.steps
                .iter()
                .for_each(|step| stats.add_step(step.clone()));
        }
        document.request = alone.request;
        stages.len()
    }
}

/// All that the engines can see of a fresh segment, less its place in the conversation.
fn write_key(key: &mut Vec<u8>, context: &str, segment: &Segment) {
    let Source {
        tool,
        number: _,
        command,
        path,
        shows_file,
        numbers_lines,
    } = &*segment.source;
    let Command {
        programs,
        reads,
        spellings,
        selected,
        trimmed,
        reads_range,
    } = command;
    key.clear();
    key.extend([segment.role as u8, segment.content as u8]);
    key.extend(
        [
            *shows_file,
            *reads_range,
            *numbers_lines,
            path.is_some(),
            segment.envelope.is_quoted(),
        ]
        .map(u8::from),
    );
    // Neither 0xff nor 0xfe occurs in UTF-8, so they end a text and a list.
    let mut add = |texts: &mut dyn Iterator<Item = &str>| {
        for text in texts {
            key.extend_from_slice(text.as_bytes());
            key.push(0xff);
        }
        key.push(0xfe);
    };
    let wrapping = ["", "x"].map(|text| segment.envelope.wrap(text));
    add(&mut [
        context,
        tool,
        path.as_deref().unwrap_or_default(),
        &wrapping[0],
        &wrapping[1],
        &segment.original,
    ]
    .into_iter());
    [programs, spellings, selected, trimmed]
        .into_iter()
        .chain(reads)
        .for_each(|list| add(&mut list.iter().map(String::as_str)));
}

#[cfg(test)]
mod tests {
    use crate::{Choice, Compressor, Options};
    use proptest::{collection::vec, prelude::*};
    use serde_json::{Value, json};

    fn outputs() -> [String; 5] {
        let lines = |line: fn(usize) -> String| (1..30).map(line).collect::<String>();
        [
            lines(|n| format!("test cart::adds_{n} ... ok\n"))
                + "\ntest result: ok. 29 passed; 0 failed\n",
            lines(|n| format!("{n:6}\tlet total_{n} = price * {n};\n")),
            lines(|n| format!("src/shop/cart.rs:{n}:\x1b[31mtotal\x1b[0m += {n};\n")),
            format!(
                "{:#}",
                (0..12)
                    .map(|n| json!({ "id": n, "state": "open" }))
                    .collect::<Value>()
            ),
            "done".into(),
        ]
    }

    #[test]
    fn changes_no_output_and_no_figure() {
        let (plain, recalling) = (
            Compressor::default(),
            Compressor {
                recall: Some(Default::default()),
                ..Default::default()
            },
        );
        let commands = [
            "cargo test",
            "cat -n cart.rs",
            "cat notes.txt",
            "grep -rn total src",
            "gh api issues",
        ];
        let modes = ["auto", "safe", "rtk", "aggressive", "lite"];
        proptest!(crate::testing::seeded(120), |(runs in vec((0..5usize, 0..5usize), 0..6), mode in 0..5usize)| {
            let turns = runs.iter().enumerate().flat_map(|(n, &(command, output))| {
                let (id, input) = (format!("call_{n}"), json!({ "command": commands[command] }));
                [
                    json!({ "role": "assistant", "content": [{ "type": "tool_use", "id": id, "name": "Bash", "input": input }] }),
                    json!({ "role": "user", "content": [{ "type": "tool_result", "tool_use_id": id, "content": outputs()[output] }] }),
                ]
            });
            let messages: Value = [json!({ "role": "user", "content": outputs()[0] })].into_iter().chain(turns).collect();
            let body = json!({ "messages": messages }).to_string();
            let options = Options { choice: Choice::Mode(modes[mode].into()), ..Options::default() };
            let [expected, recalled] = [&plain, &recalling].map(|compressor| {
                let mut result = compressor.compress(body.as_bytes(), &options).unwrap();
                result.stats.duration_ms = 0.0;
                result.stats.engine_breakdown.iter_mut().for_each(|step| step.undone.clear());
                (String::from_utf8_lossy(&result.output).into_owned(), json!(result.stats))
            });
            prop_assert_eq!(expected, recalled);
        });
    }
}
