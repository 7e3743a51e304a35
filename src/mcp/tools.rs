//! The table of tools, and how each is described to a client.

use super::{compress::Compress, manage, retrieve::Retrieve};
use crate::{
    compat::tools::{Configure, SetEngine, bare_name},
    session::current::Current,
};
use anyhow::{Context, Result};
use rmcp::{
    model::{self, CallToolResult, ContentBlock, JsonObject, ToolAnnotations},
    schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform},
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// A tool's arguments, which know how to answer. Their doc comments are in the schema that a model reads.
pub trait Arguments: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const DESCRIPTION: &str;
    const ACCESS: Access = Access::Read;

    fn answer(self, current: &Current) -> Result<CallToolResult>;
}

/// What a tool does to the settings, or what a server allows. Writing includes reading.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Access {
    Read,
    Write,
}

pub struct Tool {
    name: &'static str,
    description: &'static str,
    pub access: Access,
    schema: fn() -> JsonObject,
    pub call: fn(&Current, Value) -> Result<CallToolResult>,
}

pub static ALL: [Tool; 7] = [
    Tool::of::<Compress>(),
    Tool::of::<Retrieve>(),
    Tool::of::<manage::Status>(),
    Tool::of::<manage::ListCombos>(),
    Tool::of::<manage::ComboStats>(),
    Tool::of::<Configure>(),
    Tool::of::<SetEngine>(),
];

pub fn find(name: &str) -> Option<&'static Tool> {
    ALL.iter()
        .find(|tool| bare_name(tool.name) == bare_name(name))
}

impl Tool {
    const fn of<A: Arguments>() -> Self {
        Self {
            name: A::NAME,
            description: A::DESCRIPTION,
            access: A::ACCESS,
            schema: schema::<A>,
            call: call::<A>,
        }
    }

    pub fn definition(&self) -> model::Tool {
        let hints = ToolAnnotations::new()
            .read_only(self.access == Access::Read)
            .open_world(false);
        model::Tool::new(self.name, self.description, (self.schema)()).with_annotations(hints)
    }
}

fn call<A: Arguments>(current: &Current, arguments: Value) -> Result<CallToolResult> {
    let arguments = A::deserialize(arguments).context("invalid arguments")?;
    arguments.answer(current)
}

/// A model reads the schema in every request, and some providers refuse references and lists of types.
fn schema<A: Arguments>() -> JsonObject {
    let mut settings = SchemaSettings::draft2020_12().with_transform(RecursiveTransform(simplify));
    settings.inline_subschemas = true;
    let mut schema = settings.into_generator().into_root_schema_for::<A>();
    let schema = schema.ensure_object();
    schema.entry("properties").or_insert(json!({}));
    std::mem::take(schema)
}

fn simplify(schema: &mut Schema) {
    for key in ["$schema", "title", "format"] {
        schema.remove(key);
    }
    if let Some(Value::Array(choices)) = schema.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    if let Some(first) = schema.get("type").and_then(|types| types.get(0)).cloned() {
        schema.insert("type".into(), first);
    }
}

pub fn reply(value: &Value) -> CallToolResult {
    CallToolResult::success(vec![ContentBlock::text(value.to_string())])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_argument_without_effect_is_not_offered() {
        let schema = schema::<Configure>();
        assert!(schema["properties"].get("strategy").is_some());
        assert!(schema["properties"].get("targetRatio").is_none());
    }
}
