//! Pairs each result with the call that it answers, and so with what is known of its text.

use super::{envelope::Envelope, result_object, script::Script, tools};
use crate::{document::Source, text::json::Node};
use rustc_hash::FxHashMap;
use std::{borrow::Cow, collections::VecDeque, sync::Arc};

#[derive(Default)]
pub struct Calls {
    count: usize,
    /// By ID or else by name, oldest first. The last stays, since a call may be answered in several steps.
    pending: FxHashMap<String, VecDeque<Arc<Source>>>,
    /// By the number of the call that ran them.
    scripts: FxHashMap<usize, ScriptRun>,
    /// Commands that are still running, by the ID under which the agent polls them.
    sessions: FxHashMap<String, Arc<Source>>,
    /// By tool, whether every result so far was a result object.
    returns_objects: FxHashMap<String, bool>,
    /// The keys whose last call has had a result.
    answered: rustc_hash::FxHashSet<String>,
    /// A command has run with this program switched off.
    has_bypass: bool,
}

struct ScriptRun {
    /// For each printed value, the calls whose results it holds. Empty where that is not known.
    prints: Vec<Vec<Arc<Source>>>,
    unwraps_output: bool,
}

/// One output of a result.
pub struct Output<'a> {
    pub envelope: Envelope,
    pub text: Cow<'a, str>,
    pub source: Arc<Source>,
}

impl ScriptRun {
    /// Gives each output its own call. The first part says how the script ended, and each other is a printed value.
    fn pair(&self, parts: &mut [Vec<Output>]) {
        let is_whole_ending =
            |output: &Output| output.envelope.ends_script() && output.text.is_empty();
        let Some((ending, printed)) = parts.split_first_mut() else {
            return;
        };
        if !ending.iter().all(is_whole_ending) || printed.len() != self.prints.len() {
            return;
        }
        for (outputs, calls) in printed.iter_mut().zip(&self.prints) {
            if calls.len() == 1 || calls.len() == outputs.len() {
                for (output, call) in outputs.iter_mut().zip(calls.iter().cycle()) {
                    output.source = call.clone();
                }
            }
        }
    }
}

impl Output<'_> {
    /// The ID under which the agent polls the command, if that is still running.
    fn session(&self) -> Option<&str> {
        match self
            .text
            .strip_prefix("Command running in background with ID: ")
        {
            Some(rest) => rest.split(['.', ' ', '\n']).next(),
            None => self.envelope.session(),
        }
    }
}

impl Calls {
    /// The number of the latest call.
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn numbered(&mut self, mut source: Source) -> Arc<Source> {
        self.count += 1;
        source.number = self.count;
        self.has_bypass |= source.command.is_bypassed;
        source.into()
    }

    pub fn add(
        &mut self,
        key: String,
        name: &str,
        arguments: &Node,
        is_for_program: bool,
    ) -> Arc<Source> {
        let source = match Script::of(name, arguments) {
            Some(script) => self.add_script(script),
            None => {
                let mut source = tools::source(name, arguments);
                source.is_for_program = is_for_program;
                self.resume(&mut source, tools::polled_id(name, arguments));
                self.numbered(source)
            }
        };
        let was_answered = self.answered.remove(&key);
        let pending = self.pending.entry(key).or_default();
        if was_answered {
            pending.clear();
        }
        pending.push_back(source.clone());
        source
    }

    fn add_script(&mut self, mut script: Script) -> Arc<Source> {
        for call in &mut script.calls {
            call.source.command.is_bypassed |= script.any_call.command.is_bypassed;
            self.resume(&mut call.source, call.session.as_deref());
            script.any_call.command.is_bypassed |= call.source.command.is_bypassed;
        }
        if let [only] = &script.calls[..] {
            self.resume(&mut script.any_call, only.session.as_deref());
        }
        let source = self.numbered(script.any_call);
        let mut run = ScriptRun {
            prints: Vec::new(),
            unwraps_output: script.unwraps_output,
        };
        if script.calls.len() > 1
            && let Some(prints) = script.prints
        {
            let mut calls = Vec::new();
            for call in script.calls {
                calls.push(self.numbered(call.source));
            }
            for positions in prints {
                run.prints
                    .push(positions.iter().map(|&at| calls[at].clone()).collect());
            }
        }
        self.scripts.insert(source.number, run);
        source
    }

    /// What a poll returns is the output of the command that it polls.
    fn resume(&mut self, source: &mut Source, session: Option<&str>) {
        let Some(session) = session else { return };
        // A result that is left alone is not searched for an ID, so its command is among the unknown ones.
        if source.command.is_bypassed {
            self.sessions.remove(session);
        } else if let Some(running) = self.sessions.get_mut(session) {
            // What was typed into it may be answered in a later poll.
            Arc::make_mut(running).shows_file |= source.shows_file;
            source.command = running.command.clone();
            source.shows_file = running.shows_file;
        } else {
            source.command.is_bypassed = self.has_bypass;
            source.shows_file = true;
        }
    }

    /// The call that a result answers, by its ID or else its name. Without one, the result may be a file.
    pub fn answer(&mut self, id: Option<&str>, name: Option<&str>) -> Arc<Source> {
        // No provider takes a result that answers nothing, so this is a sample that someone pasted.
        if id.is_none() && name.is_none() && self.count == 0 {
            return Arc::default();
        }
        for key in [id, name].into_iter().flatten() {
            let Some(calls) = self.pending.get_mut(key) else {
                continue;
            };
            if calls.len() > 1
                && let Some(call) = calls.pop_front()
            {
                return call;
            }
            if self.answered.insert(key.into()) || Some(key) == id {
                return calls[0].clone();
            }
        }
        Source {
            tool: name.unwrap_or_default().into(),
            shows_file: true,
            ..Source::default()
        }
        .into()
    }

    /// The outputs in each of the texts that make up one result.
    pub fn open<'a>(
        &mut self,
        call: &Arc<Source>,
        texts: Vec<Cow<'a, str>>,
    ) -> Vec<Vec<Output<'a>>> {
        let mut parts: Vec<Vec<Output>> = texts
            .into_iter()
            .map(|text| self.open_text(call, text))
            .collect();
        if let Some(script) = self.scripts.get(&call.number) {
            script.pair(&mut parts);
        }
        for output in parts.iter().flatten() {
            if let Some(session) = output.session() {
                self.sessions.insert(session.into(), output.source.clone());
            }
        }
        parts
    }

    fn open_text<'a>(&mut self, call: &Arc<Source>, text: Cow<'a, str>) -> Vec<Output<'a>> {
        let opened = result_object::open(&text).filter(|opened| self.is_tool_s_own(call, opened));
        *self
            .returns_objects
            .entry(call.tool.clone())
            .or_insert(true) &= opened.is_some();
        if let Some(opened) = opened {
            let output = |(envelope, text): (Envelope, String)| Output {
                envelope,
                text: text.into(),
                source: call.clone(),
            };
            return opened.outputs.into_iter().map(output).collect();
        }
        let (mut envelope, text) = Envelope::open(text);
        if let Some(path) = &call.path {
            envelope.shorten_echo_of(path);
        }
        let mut source = call.clone();
        if envelope.lists_folder() {
            source = Arc::new(Source {
                tool: call.tool.clone(),
                number: call.number,
                ..Source::of_command("find")
            });
        }
        vec![Output {
            envelope,
            text,
            source,
        }]
    }

    /// A file can hold a result object too, and must then stay as it is.
    fn is_tool_s_own(&self, call: &Source, opened: &result_object::Opened) -> bool {
        if !call.must_stay_exact() {
            return true;
        }
        match self.scripts.get(&call.number) {
            Some(script) => !script.unwraps_output,
            None => {
                (opened.is_from_codex && call.tool == "apply_patch")
                    || self.returns_objects.get(&call.tool) == Some(&true)
            }
        }
    }
}
