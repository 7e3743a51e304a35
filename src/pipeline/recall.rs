//! For a process that sees a conversation again and again: what the first engines made of each segment last time.

use super::Options;
use crate::{
    document::{Document, Role, Segment, Source, Work, command::Command},
    engine::{Context, Reach},
    memo::{Memo, Remembered},
    plan::{Plan, Stage},
    stats::{EngineStats, Stats},
    tokens::Remembering,
};
use std::sync::Arc;

/// Neither byte occurs in UTF-8, so in a key they can end a text and a list of texts.
const END_OF_TEXT: u8 = 0xff;
const END_OF_LIST: u8 = 0xfe;

/// It belongs to one compressor, whose settings and filters are therefore no part of a key.
#[derive(Default)]
pub struct Recall {
    segments: Memo<Arc<Recalled>>,
    counts: Arc<Memo<usize>>,
}

/// What the stages made of one segment.
struct Recalled {
    work: Work,
    steps: Vec<EngineStats>,
}

impl Remembered for Arc<Recalled> {
    fn bytes(&self) -> usize {
        let text = self.work.rewritten.as_ref().map_or(0, String::len);
        size_of::<Recalled>() + text + size_of_val(&*self.work.marks) + size_of_val(&*self.steps)
    }
}

impl Recall {
    pub fn remember_counts(&self) -> Remembering {
        Remembering::begin(self.counts.clone())
    }

    /// Puts a fresh payload through the plan's leading local stages, and says how many those are.
    pub fn run(
        &self,
        plan: &Plan,
        options: &Options,
        context: &Context,
        document: &mut Document,
        stats: &mut Stats,
    ) -> usize {
        let is_local = |stage: &&Stage| stage.kind.traits.is_local && !stage.is_tuned;
        let stages = &plan.stages[..plan.stages.iter().take_while(is_local).count()];
        if stages.is_empty() || plan.reach != Reach::ToolResults || document.request.is_none() {
            return 0;
        }
        let conditions = conditions(stages, options, context);
        // The stages see one segment at a time, in this document.
        let mut alone = Document {
            segments: Vec::new(),
            request: document.request.take(),
        };

        // No engine changes these, but each one's figures count them.
        let is_fixed = |segment: &Segment| matches!(segment.role, Role::Call | Role::Fixed);
        let fixed_segments = document.segments.iter().filter(|segment| is_fixed(segment));
        let fixed_tokens = fixed_segments.map(|segment| segment.work.tokens).sum();
        for stage in stages {
            stats.add_step(EngineStats {
                original_tokens: fixed_tokens,
                compressed_tokens: fixed_tokens,
                ..stage.run(&mut alone, context)
            });
        }

        let mut key = Vec::new();
        for segment in &mut document.segments {
            if is_fixed(segment) {
                continue;
            }
            write_key(&mut key, &conditions, segment);
            let recalled = self
                .segments
                .get_or(&key, || run_alone(stages, segment, &mut alone, context));
            segment.work.clone_from(&recalled.work);
            for step in &recalled.steps {
                stats.add_step(step.clone());
            }
        }
        document.request = alone.request;
        stages.len()
    }
}

/// `alone` has no segments before and after.
fn run_alone<'t>(
    stages: &[Stage],
    segment: &Segment<'t>,
    alone: &mut Document<'t>,
    context: &Context,
) -> Arc<Recalled> {
    alone.segments.push(segment.clone());
    let mut steps = Vec::with_capacity(stages.len());
    for stage in stages {
        steps.push(stage.run(alone, context));
    }
    let work = alone.segments.remove(0).work;
    Arc::new(Recalled { work, steps })
}

/// What may differ from call to call and changes the work of local stages.
fn conditions(stages: &[Stage], options: &Options, context: &Context) -> String {
    let ids: Vec<&str> = stages.iter().map(|stage| stage.kind.id).collect();
    format!(
        "{ids:?} {:?} {:?} {} {}",
        context.store, options.filter_intensity, options.no_fold, options.explain
    )
}

/// All that the engines can see of a fresh segment, less its place in the conversation.
fn write_key(key: &mut Vec<u8>, conditions: &str, segment: &Segment) {
    // Every field is named, so that a new one cannot be left out of the key unnoticed.
    let Source {
        tool,
        number: _,
        command,
        path,
        shows_file,
        numbers_lines,
        // Such a result is fixed text, which is never recalled.
        is_for_program: _,
    } = &*segment.source;
    let Command {
        programs,
        reads,
        spellings,
        selected,
        trimmed,
        reads_range,
        is_bypassed: _,
    } = command;
    key.clear();
    key.extend([segment.role as u8, segment.content as u8]);
    let flags = [
        *shows_file,
        *reads_range,
        *numbers_lines,
        path.is_some(),
        segment.envelope.is_quoted(),
    ];
    key.extend(flags.map(u8::from));
    let path = path.as_deref().unwrap_or_default();
    write_list(key, &[conditions, tool, path, &segment.original]);
    // The two together show what goes before the output and what after.
    let envelope = &segment.envelope;
    write_list(
        key,
        &[
            envelope.wrap(""),
            envelope.wrap("x"),
            envelope.wrap_plainly("x"),
        ],
    );
    for list in [programs, spellings, selected, trimmed] {
        write_list(key, list);
    }
    for arguments in reads {
        write_list(key, arguments);
    }
}

fn write_list(key: &mut Vec<u8>, texts: &[impl AsRef<str>]) {
    for text in texts {
        key.extend_from_slice(text.as_ref().as_bytes());
        key.push(END_OF_TEXT);
    }
    key.push(END_OF_LIST);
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
        let plain = Compressor::default();
        let mut recalling = Compressor::default();
        recalling.remember();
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
                let id = format!("call_{n}");
                let input = json!({ "command": commands[command] });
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
                for step in &mut result.stats.engine_breakdown {
                    step.undone.clear();
                }
                (String::from_utf8_lossy(&result.output).into_owned(), json!(result.stats))
            });
            prop_assert_eq!(expected, recalled);
        });
    }
}
