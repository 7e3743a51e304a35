//! What the readers of all formats share: collecting segments, and pairing results with their calls.

use super::{
    Holder, Request,
    calls::Calls,
    envelope::{self, Envelope},
    request::Message,
    tools,
};
use crate::{
    document::{Document, Role, Segment, Source},
    pattern::sets,
    text::json::{self, Children, Node},
};
use rustc_hash::FxHashSet;
use std::{borrow::Cow, ptr, sync::Arc};

pub struct Reader<'a> {
    text: &'a str,
    segments: Vec<Segment<'a>>,
    pub request: Request,
    epoch: usize,
    calls: Calls,
    /// The tools whose results have a schema, which is for a program to read them by.
    typed_tools: FxHashSet<String>,
    /// Shared by the segments that no call produced.
    no_source: Arc<Source>,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str, request: Request) -> Self {
        Self {
            text,
            segments: Vec::new(),
            request,
            epoch: 0,
            calls: Calls::default(),
            typed_tools: FxHashSet::default(),
            no_source: Arc::default(),
        }
    }

    pub fn finish(self) -> Document<'a> {
        Document {
            segments: self.segments,
            request: Some(self.request),
        }
    }

    pub fn begin_message(&mut self, message: &Node, role: Role) {
        let last = self.request.messages.last();
        let mut turn = last.map_or(0, |last| last.turn);
        if role == Role::Assistant && last.is_none_or(|last| last.role != Role::Assistant) {
            turn += 1;
        }
        self.request.messages.push(Message {
            span: message.span_in(self.text),
            role,
            turn,
            calls_before: self.calls.count(),
            has_thinking: false,
        });
    }

    /// The provider drops what precedes a compaction.
    pub fn compaction(&mut self) {
        self.epoch += 1;
        // Like an instruction, the summary must never be dropped.
        if let Some(message) = self.request.messages.last_mut() {
            message.role = Role::System;
        }
    }

    /// Adds a string, and ignores any other node. What a user's message holds may be a command's result.
    pub fn text(&mut self, role: Role, node: Option<&Node<'a>>) {
        let Some(node) = node else { return };
        let Some(text) = node.string() else { return };
        if role == Role::User
            && let Some(said) = self.segments.last()
            && said.role == Role::Assistant
            && envelope::is_observation(&text)
        {
            let source = Source::of_command(tools::fenced_command(&said.original));
            let source = self.calls.numbered(source);
            self.result(&source, Some(node));
        } else {
            self.push_plain(role, node, text);
        }
    }

    /// Says that images may go beside the text of `node`, if that was just added: in place of it, or before its `part`.
    pub fn allow_images(&mut self, node: Option<&Node>, part: Option<&Node>) {
        let Some(span) = node.map(|node| node.span_in(self.text)) else {
            return;
        };
        let recent = self
            .segments
            .iter_mut()
            .rev()
            .take_while(|segment| segment.place.span.start >= span.start);
        let mut own = recent.filter(|segment| segment.place.span == span);
        // Several outputs in one string have no place for an image between them.
        if let Some(segment) = own.next()
            && own.next().is_none()
        {
            segment.place.holder = match part {
                Some(part) => Holder::Part(part.span_in(self.text).start),
                None => Holder::Content,
            };
        }
    }

    pub fn thinking(&mut self, text: Option<&Node<'a>>) {
        if let Some(message) = self.request.messages.last_mut() {
            message.has_thinking = true;
        }
        self.text(Role::Fixed, text);
    }

    /// Adds the part that holds an inline image, given its data URL or media type.
    pub fn image(&mut self, part: &Node<'a>, media: Option<&Node<'a>>) {
        if let Some(format) = media.and_then(image_format) {
            self.push_plain(Role::Image, part, format.into());
        }
    }

    /// Notes a call, whose arguments are an object, JSON in a string, or free text.
    pub fn call(&mut self, id: Option<Cow<str>>, name: &str, given: Option<&Node<'a>>) {
        self.call_by(None, id, name, given);
    }

    /// The same, for a format that says who made the call: the model itself, or a program that it wrote.
    pub fn call_by(
        &mut self,
        caller: Option<&Node>,
        id: Option<Cow<str>>,
        name: &str,
        given: Option<&Node<'a>>,
    ) {
        let text = given.and_then(Node::string);
        let unquoted = text
            .as_ref()
            .and_then(|text| json::parse(text).ok())
            .filter(Node::is_object);
        let arguments = unquoted.as_ref().or(given).unwrap_or(&Node::NULL);

        let is_for_program = is_program(caller) || self.typed_tools.contains(name);
        let key = id.unwrap_or(name.into()).into_owned();
        let source = self.calls.add(key, name, arguments, is_for_program);
        if let Some(holder) = given {
            self.arguments(holder, "", arguments, &source);
        }
    }

    /// Adds each leaf of `value`, named by its path. `holder` is the node of the payload that holds them all.
    fn arguments(&mut self, holder: &Node, name: &str, value: &Node, source: &Arc<Source>) {
        match &value.children {
            Children::Array(items) => {
                for (at, item) in items.iter().enumerate() {
                    self.arguments(holder, &format!("{name}[{at}]"), item, source);
                }
            }
            Children::Object(members) => {
                for (key, member) in members {
                    let path = format!("{name}.{key}");
                    self.arguments(holder, path.trim_start_matches('.'), member, source);
                }
            }
            Children::None => {
                let text = value.string().unwrap_or(value.raw.into()).into_owned();
                let is_string_in_string =
                    holder.is_string() && value.is_string() && !ptr::eq(holder, value);
                let envelope = if is_string_in_string {
                    Envelope::quotes()
                } else {
                    Envelope::default()
                };
                let mut segment = Segment::new(Role::Call, text.into(), source.clone(), envelope);
                segment.place.argument = name.into();
                self.push(holder, segment);
            }
        }
    }

    /// The call that a result answers, by its ID or else its name.
    pub fn answer(&mut self, id: Option<Cow<str>>, name: Option<Cow<str>>) -> Arc<Source> {
        self.calls.answer(id.as_deref(), name.as_deref())
    }

    /// Adds a string as the result of the call `source`, and ignores any other node.
    pub fn result(&mut self, source: &Arc<Source>, node: Option<&Node<'a>>) {
        self.result_in_parts(source, node.as_slice());
    }

    /// Adds the strings that together are the result of the call `source`.
    pub fn result_in_parts(&mut self, source: &Arc<Source>, parts: &[&Node<'a>]) {
        let mut nodes = Vec::new();
        let mut texts = Vec::new();
        for &node in parts {
            match node.string() {
                Some(text) if source.is_untouchable() => self.push_plain(Role::Fixed, node, text),
                Some(text) => {
                    nodes.push(node);
                    texts.push(text);
                }
                None => {}
            }
        }
        for (node, outputs) in nodes.into_iter().zip(self.calls.open(source, texts)) {
            for output in outputs {
                self.push(
                    node,
                    Segment::new(Role::Tool, output.text, output.source, output.envelope),
                );
            }
        }
    }

    /// Counts the texts in a block that is never changed, such as a document or the result of a provider's own tool.
    pub fn fixed(&mut self, block: &Node<'a>) {
        self.text(Role::Fixed, Some(block));
        let is_encoded = block.kind() == "base64";
        for (key, member) in block.members() {
            if !is_encoded && !sets::UNREAD_KEY.is_match(key) {
                self.fixed(member);
            }
        }
        for item in block.items() {
            self.fixed(item);
        }
    }

    /// Adds the definitions of tools.
    pub fn tools(&mut self, tools: &[Node<'a>]) {
        for tool in tools {
            match tool
                .get("functionDeclarations")
                .or(tool.get("function_declarations"))
                .or(tool.get("tools").filter(|group| group.is_array()))
            {
                Some(group) => self.tools(group.items()),
                None => self.tool(tool.get("function").or(tool.get("custom")).unwrap_or(tool)),
            }
        }
    }

    /// The description is a segment of its own, since it alone may be rewritten.
    fn tool(&mut self, tool: &Node<'a>) {
        if let Some(name) = tool.string_at("name") {
            if tool.get("output_schema").is_some_and(Node::is_object) {
                self.typed_tools.insert(name.to_string());
            }
            self.request.tools.push(name.into_owned());
        }
        let description = tool.get("description");
        let mut schema = String::new();
        tool.write_compact(&mut schema, &mut |node, _| {
            description.is_some_and(|description| ptr::eq(node, description))
        });
        self.push_plain(Role::Fixed, tool, schema.into());
        self.text(Role::Description, description);
    }

    /// Adds a text that has no source and no envelope.
    pub fn push_plain(&mut self, role: Role, node: &Node, text: Cow<'a, str>) {
        let segment = Segment::new(role, text, self.no_source.clone(), Envelope::default());
        self.push(node, segment);
    }

    fn push(&mut self, node: &Node, mut segment: Segment<'a>) {
        segment.place.message = self.request.messages.len().checked_sub(1);
        segment.place.epoch = self.epoch;
        segment.place.span = node.span_in(self.text);
        self.segments.push(segment);
    }
}

/// Whether the `caller` of a call or a result is a program that the model wrote.
pub fn is_program(caller: Option<&Node>) -> bool {
    caller.is_some_and(|caller| caller.is_object() && caller.kind() != "direct")
}

/// The `png` of `image/png` or `data:image/png;…`. The string is not unescaped, since it may hold the whole image.
fn image_format<'a>(media: &Node<'a>) -> Option<&'a str> {
    let media_type = media
        .raw
        .trim_start_matches('"')
        .trim_start_matches("data:");
    let subtype = media_type
        .strip_prefix("image")?
        .trim_start_matches(['\\', '/']);
    subtype.split([';', ',', '"']).next()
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
