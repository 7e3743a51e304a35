//! The table of tools, and those that only report.

use super::{retrieve, settings};
use crate::{
    Choice, Compressor, Options,
    plan::MODES,
    session::Usage,
    store::ledger::{Delivery, Via, summary},
};
use anyhow::{Context as _, Result};
use rmcp::{
    model::{self, CallToolResult, ContentBlock, JsonObject, ToolAnnotations},
    schemars::{self, JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform},
};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

pub struct Context<'a> {
    pub compressor: Compressor,
    pub options: Options,
    pub reload: &'a dyn Fn() -> (Compressor, Options),
}

/// A tool's arguments, which know how to answer.
pub trait Call: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const DESCRIPTION: &str;
    const WRITES: bool = false;

    fn answer(self, context: &Context) -> Result<CallToolResult>;
}

pub struct Tool {
    name: &'static str,
    description: &'static str,
    pub writes: bool,
    schema: fn() -> JsonObject,
    pub call: fn(&Context, Value) -> Result<CallToolResult>,
}

pub fn all() -> [Tool; 7] {
    [
        Tool::of::<Compress>(),
        Tool::of::<retrieve::Retrieve>(),
        Tool::of::<Status>(),
        Tool::of::<ListCombos>(),
        Tool::of::<ComboStats>(),
        Tool::of::<settings::Configure>(),
        Tool::of::<settings::SetEngine>(),
    ]
}

/// OmniRoute's prefixes are optional.
pub fn find(name: &str) -> Option<Tool> {
    fn bare(name: &str) -> &str {
        name.trim_start_matches("omniroute_")
            .trim_start_matches("ccr_")
    }
    all().into_iter().find(|tool| bare(tool.name) == bare(name))
}

/// Whether an agent's name for a tool is one of ours. Agents put the server's name, which the user chooses, in front.
pub fn is_own_tool(name: &str) -> bool {
    let endings = name
        .match_indices(['_', '-', '.', ':', '/'])
        .map(|(at, _)| &name[at + 1..]);
    endings.chain([name]).any(|ending| find(ending).is_some())
}

impl Tool {
    fn of<C: Call>() -> Self {
        Self {
            name: C::NAME,
            description: C::DESCRIPTION,
            writes: C::WRITES,
            schema: schema::<C>,
            call: |context, arguments| {
                C::deserialize(arguments)
                    .context("invalid arguments")?
                    .answer(context)
            },
        }
    }

    pub fn definition(&self) -> model::Tool {
        let hints = ToolAnnotations::new()
            .read_only(!self.writes)
            .open_world(false);
        model::Tool::new(self.name, self.description, (self.schema)()).with_annotations(hints)
    }
}

/// A model reads the schema in every request, and some providers refuse references and lists of types.
fn schema<C: Call>() -> JsonObject {
    let tidy = |schema: &mut Schema| {
        ["$schema", "title", "format"]
            .into_iter()
            .for_each(|key| _ = schema.remove(key));
        if let Some(Value::Array(choices)) = schema.get_mut("enum") {
            choices.retain(|choice| !choice.is_null());
        }
        if let Some(first) = schema.get("type").and_then(|types| types.get(0)).cloned() {
            schema.insert("type".into(), first);
        }
    };
    let settings =
        SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings
        .with_transform(RecursiveTransform(tidy))
        .into_generator()
        .into_root_schema_for::<C>();
    schema
        .ensure_object()
        .entry("properties")
        .or_insert(json!({}));
    std::mem::take(schema.ensure_object())
}

pub fn reply(value: Value) -> CallToolResult {
    CallToolResult::success(vec![ContentBlock::text(value.to_string())])
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Compress {
    text: String,
    /// The command that printed the text
    command: Option<String>,
    exit_code: Option<i32>,
    /// A mode or a profile
    mode: Option<String>,
}

impl Call for Compress {
    const NAME: &str = "compress";
    const DESCRIPTION: &str =
        "Shrink command output, a log, JSON or a chat payload. Returns the text, then figures.";

    fn answer(
        self,
        Context {
            compressor,
            options,
            ..
        }: &Context,
    ) -> Result<CallToolResult> {
        let choice = self.mode.map_or(options.choice.clone(), Choice::Mode);
        let options = Options {
            choice,
            command: self.command,
            exit_code: self.exit_code,
            ..options.clone()
        };
        let crate::Compressed { output, stats } =
            compressor.compress(self.text.as_bytes(), &options)?;
        Usage::of(compressor).record(
            &options,
            &stats,
            Delivery {
                limit: Some(0),
                ..Via::Mcp.into()
            },
        );
        let mut figures = json!({
            "originalTokens": stats.original_tokens,
            "compressedTokens": stats.compressed_tokens,
            "savingsPercent": stats.savings_percent,
            "mode": stats.mode,
        });
        stats
            .rtk_raw_output_pointers
            .iter()
            .for_each(|original| figures["hash"] = json!(original.id));
        if !stats.notes.is_empty() {
            figures["notes"] = json!(stats.notes);
        }
        let texts = [String::from_utf8_lossy(&output).into(), figures.to_string()];
        Ok(CallToolResult::success(
            texts.map(ContentBlock::text).into(),
        ))
    }
}

#[derive(Deserialize, JsonSchema)]
struct Status {}

impl Call for Status {
    const NAME: &str = "omniroute_compression_status";
    const DESCRIPTION: &str = "The compression settings in force, and the tokens saved so far.";

    fn answer(
        self,
        Context {
            compressor,
            options,
            ..
        }: &Context,
    ) -> Result<CallToolResult> {
        let mut status = settings::in_force(compressor, options)?;
        let summary = Usage::of(compressor).ledger()?.summary(None, |_| true)?;
        status["analytics"] = json!(summary.total);
        status["analytics"]["tokenizer"] = summary.tokenizer.into();
        Ok(reply(status))
    }
}

#[derive(Deserialize, JsonSchema)]
struct ListCombos {}

impl Call for ListCombos {
    const NAME: &str = "omniroute_list_compression_combos";
    const DESCRIPTION: &str =
        "The named pipelines: the user's profiles (combos) and the built-in modes.";

    fn answer(self, Context { compressor, .. }: &Context) -> Result<CallToolResult> {
        let settings = compressor.settings();
        let default = settings
            .planner()
            .of(&Choice::Settings)
            .ok()
            .and_then(|plan| plan.profile);
        let combos = settings.plan.profiles.iter().map(|(name, profile)| {
            json!({
                "id": name,
                "name": name,
                "description": profile.description,
                "pipeline": profile.pipeline,
                "languagePacks": profile.language_packs,
                "models": profile.models,
                "isDefault": default.as_ref() == Some(name),
            })
        });
        let modes = MODES.iter().map(|mode| {
            let pipeline = if mode.name == "stacked" {
                json!(settings.plan.stacked_pipeline)
            } else {
                json!(mode.engines)
            };
            json!({ "name": mode.name, "pipeline": pipeline })
        });
        Ok(reply(
            json!({ "combos": combos.collect::<Value>(), "modes": modes.collect::<Value>() }),
        ))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct ComboStats {
    /// A profile or a mode; all if absent
    combo_id: Option<String>,
    /// 24h, 7d, 30d or all (the default)
    since: Option<String>,
}

impl Call for ComboStats {
    const NAME: &str = "omniroute_compression_combo_stats";
    const DESCRIPTION: &str = "Tokens saved, by profile (combo), mode and engine.";

    fn answer(self, Context { compressor, .. }: &Context) -> Result<CallToolResult> {
        let since = summary::since(self.since.as_deref().unwrap_or("all"))?;
        let summary = Usage::of(compressor).ledger()?.summary(since, |call| {
            let mut names = call.profile.iter().chain(&call.mode);
            self.combo_id
                .as_ref()
                .is_none_or(|id| names.any(|name| name.eq_ignore_ascii_case(id)))
        })?;
        if let Some(id) = self.combo_id.clone().filter(|_| summary.total.calls == 0) {
            // A mistyped name must not read as "nothing saved".
            compressor.settings().planner().of(&Choice::Mode(id))?;
        }
        Ok(reply(json!({
            "comboId": self.combo_id,
            "since": summary.since,
            "tokenizer": summary.tokenizer,
            "total": summary.total,
            "byCompressionCombo": summary.by_profile,
            "byMode": summary.by_mode,
            "byEngine": summary.by_engine,
        })))
    }
}
