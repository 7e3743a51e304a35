//! What the readers of all formats share: collecting segments, and pairing results with their calls.

use super::{
    Format, Holder, Message, Request,
    envelope::{self, Envelope},
    tools,
};
use crate::{
    document::{Document, Role, Segment, Source},
    text::json::{self, Children, Node},
};
use rustc_hash::FxHashMap;
use std::{borrow::Cow, sync::Arc};

pub struct Reader<'a> {
    text: &'a str,
    segments: Vec<Segment<'a>>,
    pub request: Request,
    epoch: usize,
    calls: usize,
    /// Calls that await a result, by ID or else by name, oldest first.
    pending: FxHashMap<String, std::collections::VecDeque<Arc<Source>>>,
    /// Commands that are still running, by the ID under which the agent polls them.
    sessions: FxHashMap<String, Arc<Source>>,
    nothing: Arc<Source>,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str, body: &Node<'a>, format: Format) -> Self {
        let clears_results = |management: &Node| {
            let edits = management.get("edits").map_or(&[][..], Node::items);
            management.raw != "null"
                && (edits.is_empty()
                    || edits
                        .iter()
                        .any(|edit| !edit.kind().starts_with("clear_thinking")))
        };
        let request = Request {
            format,
            model: body.string_at("model").map(Cow::into_owned),
            tools: Vec::new(),
            messages: Vec::new(),
            max_output: [
                "max_tokens",
                "max_completion_tokens",
                "max_output_tokens",
                "maxOutputTokens",
            ]
            .iter()
            .find_map(|key| {
                body.get("generationConfig")
                    .unwrap_or(body)
                    .get(key)?
                    .raw
                    .parse()
                    .ok()
            }),
            asks_for_cache: body.get("prompt_cache_key").is_some()
                || memchr::memmem::find(body.raw.as_bytes(), br#""cache_control""#).is_some(),
            instruction_slot: super::slot::find(text, body, format),
            edits: Vec::new(),
            may_lose_history: body.get("context_management").is_some_and(clears_results)
                || body
                    .string_at("truncation")
                    .is_some_and(|value| value == "auto"),
            signs_history: body
                .get("thinking")
                .is_some_and(|thinking| thinking.is_object() && thinking.kind() != "disabled"),
        };
        let (segments, pending, sessions, nothing) = Default::default();
        let mut reader = Self {
            text,
            segments,
            request,
            epoch: 0,
            calls: 0,
            pending,
            sessions,
            nothing,
        };
        body.list("tools")
            .iter()
            .filter(|_| format != Format::Other)
            .for_each(|tool| reader.tool(tool));
        reader
    }

    pub fn finish(self) -> Document<'a> {
        Document {
            segments: self.segments,
            request: Some(self.request),
        }
    }

    pub fn begin_message(&mut self, message: &Node, role: Role) {
        let last = self.request.messages.last();
        let starts_turn =
            role == Role::Assistant && last.is_none_or(|last| last.role != Role::Assistant);
        let turn = last.map_or(0, |last| last.turn) + usize::from(starts_turn);
        self.request.messages.push(Message {
            span: message.span_in(self.text),
            role,
            turn,
        });
    }

    /// The provider drops what precedes a compaction.
    pub fn compaction(&mut self) {
        self.epoch += 1;
        // Like an instruction, the summary must never be dropped.
        self.request
            .messages
            .last_mut()
            .into_iter()
            .for_each(|message| message.role = Role::System);
    }

    /// Adds a string. What a user's message holds may be a command's result.
    pub fn text(&mut self, role: Role, node: Option<&Node<'a>>) {
        let Some((node, text)) = node.and_then(|node| Some((node, node.string()?))) else {
            return;
        };
        match self.segments.last().filter(|last| {
            role == Role::User && last.role == Role::Assistant && envelope::is_observation(&text)
        }) {
            Some(said) => {
                let source = Source {
                    number: self.calls + 1,
                    ..Source::of_command(tools::fenced_command(&said.original))
                };
                self.calls += 1;
                self.result(&source.into(), Some(node));
            }
            None => self.push(role, node, text, self.nothing.clone(), Envelope::default()),
        }
    }

    /// Says that images may go beside the text of `node`, if that was just added: in place of it, or before its `part`.
    pub fn allow_images(&mut self, node: Option<&Node>, part: Option<&Node>) {
        let span = node.map(|node| node.span_in(self.text));
        if let Some(segment) = self
            .segments
            .last_mut()
            .filter(|last| Some(&last.place.span) == span.as_ref())
        {
            segment.place.holder = part.map_or(Holder::Content, |part| {
                Holder::Part(part.span_in(self.text).start)
            });
        }
    }

    pub fn thinking(&mut self, text: Option<&Node<'a>>) {
        self.request.signs_history = true;
        self.text(Role::Fixed, text);
    }

    /// Adds the part that holds an inline image, given its data URL or media type.
    pub fn image(&mut self, part: &Node<'a>, media: Option<&Node<'a>>) {
        let format = media.and_then(|media| {
            media
                .raw
                .trim_start_matches('"')
                .trim_start_matches("data:")
                .strip_prefix("image")
        });
        if let Some(format) = format.and_then(|format| {
            format
                .trim_start_matches(['\\', '/'])
                .split([';', ',', '"'])
                .next()
        }) {
            self.push(
                Role::Image,
                part,
                format.into(),
                self.nothing.clone(),
                Envelope::default(),
            );
        }
    }

    /// Notes a call, whose arguments are an object, JSON in a string, or free text.
    pub fn call(&mut self, id: Option<Cow<str>>, name: &str, arguments: Option<&Node<'a>>) {
        let (is_given, node) = (arguments.is_some(), arguments.unwrap_or(&Node::NULL));
        let text = node.string();
        let inner = text
            .as_ref()
            .and_then(|text| json::parse(text).ok())
            .filter(Node::is_object);
        let arguments = inner.as_ref().unwrap_or(node);
        self.calls += 1;
        let mut source = tools::source(name, arguments);
        if let Some(running) = arguments
            .get("session_id")
            .and_then(|id| self.sessions.get(id.raw.trim_matches('"')))
        {
            source.command = running.command.clone();
        }
        let source = Arc::new(Source {
            number: self.calls,
            ..source
        });
        if is_given {
            self.arguments(node, "", arguments, &source);
        }
        self.pending
            .entry(id.map_or(name.into(), Cow::into_owned))
            .or_default()
            .push_back(source);
    }

    fn arguments(&mut self, holder: &Node, name: &str, value: &Node, source: &Arc<Source>) {
        match &value.children {
            Children::Array(items) => items.iter().zip(0..).for_each(|(item, at)| {
                self.arguments(holder, &format!("{name}[{at}]"), item, source);
            }),
            Children::Object(members) => members.iter().for_each(|(key, member)| {
                self.arguments(
                    holder,
                    format!("{name}.{key}").trim_start_matches('.'),
                    member,
                    source,
                );
            }),
            Children::None => {
                let text = value.string().unwrap_or(value.raw.into()).into_owned();
                let is_quoted = holder.raw.starts_with('"')
                    && value.raw.starts_with('"')
                    && !std::ptr::eq(holder, value);
                self.push(
                    Role::Call,
                    holder,
                    text.into(),
                    source.clone(),
                    if is_quoted {
                        Envelope::quotes()
                    } else {
                        Envelope::default()
                    },
                );
                self.segments
                    .last_mut()
                    .into_iter()
                    .for_each(|segment| segment.place.argument = name.into());
            }
        }
    }

    /// The call that a result answers, by its ID or else its name.
    pub fn answer(&mut self, id: Option<Cow<str>>, name: Option<Cow<str>>) -> Arc<Source> {
        let call = [&id, &name]
            .into_iter()
            .flatten()
            .find_map(|key| self.pending.get_mut(&**key)?.pop_front());
        call.unwrap_or_else(|| tools::source(&name.unwrap_or_default(), &Node::NULL).into())
    }

    pub fn result(&mut self, source: &Arc<Source>, node: Option<&Node<'a>>) {
        let Some((node, text)) = node.and_then(|node| Some((node, node.string()?))) else {
            return;
        };
        let (envelope, body) = Envelope::open(text);
        if let Some(session) = envelope.session() {
            self.sessions.insert(session.into(), source.clone());
        }
        let source = match envelope.lists_folder() {
            true => Arc::new(Source {
                tool: source.tool.clone(),
                number: source.number,
                ..Source::of_command("find")
            }),
            false => source.clone(),
        };
        self.push(Role::Tool, node, body, source, envelope);
    }

    fn tool(&mut self, tool: &Node<'a>) {
        if let Some(group) = tool
            .get("functionDeclarations")
            .or(tool.get("function_declarations"))
        {
            return group.items().iter().for_each(|tool| self.tool(tool));
        }
        let tool = tool.get("function").or(tool.get("custom")).unwrap_or(tool);
        self.request
            .tools
            .extend(tool.string_at("name").map(Cow::into_owned));
        let description = tool.get("description");
        let mut schema = String::new();
        tool.write_compact(&mut schema, &mut |node, _| {
            description.is_some_and(|description| std::ptr::eq(node, description))
        });
        self.push(
            Role::Fixed,
            tool,
            schema.into(),
            self.nothing.clone(),
            Envelope::default(),
        );
        self.text(Role::Description, description);
    }

    fn push(
        &mut self,
        role: Role,
        node: &Node,
        text: Cow<'a, str>,
        source: Arc<Source>,
        envelope: Envelope,
    ) {
        let mut segment = Segment::new(role, text, source, envelope);
        segment.place.message = self.request.messages.len().checked_sub(1);
        segment.place.epoch = self.epoch;
        segment.place.span = node.span_in(self.text);
        self.segments.push(segment);
    }
}

pub fn role_of(message: &Node) -> Role {
    match message.string_at("role").as_deref() {
        Some("system" | "developer") => Role::System,
        Some("assistant" | "model") => Role::Assistant,
        Some("tool" | "function") => Role::Tool,
        Some("user") | None => Role::User,
        Some(_) => Role::Fixed,
    }
}
