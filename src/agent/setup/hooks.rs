//! Edits the `hooks` of a JSON settings file, and keeps its comments, order and layout.

use super::{Program, program::repoint};
use anyhow::{Context, Result, bail};
use jsonc_parser::{
    ParseOptions,
    cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode},
};
use serde_json::Value;

/// JSON with comments and trailing commas, and no looser.
const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// The keys under which agents keep a command line.
const LINE_KEYS: [&str; 3] = ["command", "bash", "powershell"];

/// Whether just these events call the wanted program already. The user's changes to such an entry are kept.
pub fn has(text: &str, entries: &[(&str, Value)]) -> Result<bool> {
    let settings = parse(text)?.to_serde_value().unwrap_or_default();
    let events = settings["hooks"]
        .as_object()
        .into_iter()
        .flat_map(|hooks| hooks.values());
    Ok(events.filter_map(program_in).count() == entries.len()
        && entries
            .iter()
            .all(|(event, entry)| program_in(&settings["hooks"][event]) == program_in(entry)))
}

pub fn program(text: &str) -> Result<Option<Program>> {
    Ok(program_in(
        &parse(text)?.to_serde_value().unwrap_or_default()["hooks"],
    ))
}

/// Makes just these events call the wanted program. Of an entry that is there, only the program changes.
pub fn add(text: &str, entries: &[(&str, Value)], version: Option<u32>) -> Result<String> {
    let before = parse(text)?.to_serde_value().unwrap_or_default();
    let root = parse(&remove(text, entries)?)?;
    let settings = root
        .object_value_or_create()
        .context("it holds no JSON object")?;
    if let Some(version) = version.filter(|_| settings.get("version").is_none()) {
        settings.insert(0, "version", CstInputValue::Number(version.to_string()));
    }
    let hooks = once(&settings, "hooks")?
        .object_value_or_create("hooks")
        .context("\"hooks\" is not an object")?;
    for (event, entry) in entries {
        let list = once(&hooks, event)?.array_value_or_create(event);
        let list = list.with_context(|| format!("\"hooks.{event}\" is not an array"))?;
        if program_in(&before["hooks"][event]).is_some() {
            list.elements()
                .iter()
                .for_each(|own| rewrite(own, &|key, line| repoint(line, line_in(entry, key)?)));
        } else {
            // At the end, because Codex records its trust in a hook by position.
            let added = list.append(input(entry));
            rewrite(&added, &|key, wanted| {
                repoint(line_in(&before["hooks"], key)?, wanted)
            });
        }
    }
    Ok(root.to_string())
}

/// Replaces the command lines in an entry for which `new`, given the key and the line, has another.
fn rewrite(entry: &CstNode, new: &impl Fn(&str, &str) -> Option<String>) {
    let Some(entry) = entry.as_object() else {
        return;
    };
    entry
        .array_value("hooks")
        .iter()
        .flat_map(CstArray::elements)
        .for_each(|inner| rewrite(&inner, new));
    for key in LINE_KEYS {
        if let Some(member) = entry.get(key)
            && let Some(Value::String(line)) =
                member.value().and_then(|value| value.to_serde_value())
            && let Some(changed) = new(key, &line).filter(|changed| *changed != line)
        {
            member.set_value(CstInputValue::String(changed));
        }
    }
}

/// Removes our entries, but for the events of `kept`, and what held nothing else.
pub fn remove(text: &str, kept: &[(&str, Value)]) -> Result<String> {
    let root = parse(text)?;
    let Some((settings, hooks)) = root
        .object_value()
        .and_then(|it| Some((it.clone(), it.object_value("hooks")?)))
    else {
        return Ok(text.into());
    };
    let mut has_emptied = false;
    for event in hooks.properties() {
        let is_kept = kept
            .iter()
            .any(|(name, _)| event.decoded_name().as_deref() == Some(*name));
        if !is_kept && event.array_value().is_some_and(|list| remove_from(&list)) {
            has_emptied = true;
            event.remove();
        }
    }
    if has_emptied && hooks.properties().is_empty() && !has_comment(&hooks.children()) {
        settings
            .get("hooks")
            .into_iter()
            .for_each(|hooks| hooks.remove());
        let is_bare = settings
            .properties()
            .iter()
            .all(|key| key.decoded_name().as_deref() == Some("version"));
        if is_bare && !has_comment(&root.children()) {
            return Ok(String::new());
        }
    }
    Ok(root.to_string())
}

/// Gives whether that left the list with nothing in it.
fn remove_from(list: &CstArray) -> bool {
    let entries = list.elements();
    let had_entries = !entries.is_empty();
    for entry in entries {
        let is_spent = match entry
            .as_object()
            .and_then(|group| group.array_value("hooks"))
        {
            Some(group) => remove_from(&group),
            None => entry
                .to_serde_value()
                .as_ref()
                .and_then(program_in)
                .is_some(),
        };
        if is_spent {
            entry.remove();
        }
    }
    had_entries && list.elements().is_empty() && !has_comment(&list.children())
}

fn has_comment(nodes: &[CstNode]) -> bool {
    nodes
        .iter()
        .any(|node| node.is_comment() || has_comment(&node.children()))
}

fn program_in(value: &Value) -> Option<Program> {
    LINE_KEYS
        .iter()
        .find_map(|key| Program::of_hook(line_in(value, key)?))
}

/// The first call of our hook under this key, at any depth.
fn line_in<'v>(value: &'v Value, key: &str) -> Option<&'v str> {
    match value {
        Value::Array(items) => items.iter().find_map(|item| line_in(item, key)),
        Value::Object(members) => members
            .iter()
            .find_map(|(name, member)| match member.as_str() {
                Some(line) => (name == key && Program::of_hook(line).is_some()).then_some(line),
                None => line_in(member, key),
            }),
        _ => None,
    }
}

fn parse(text: &str) -> Result<CstRootNode> {
    CstRootNode::parse(text, &SYNTAX).context("it is not valid JSON")
}

/// Of two keys with one name, an agent reads the last, and an edit would go to the first.
fn once<'o>(object: &'o CstObject, name: &str) -> Result<&'o CstObject> {
    if object
        .properties()
        .iter()
        .filter(|key| key.decoded_name().as_deref() == Some(name))
        .count()
        > 1
    {
        bail!("the key \"{name}\" occurs twice");
    }
    Ok(object)
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(members) => CstInputValue::Object(
            members
                .iter()
                .map(|(key, it)| (key.clone(), input(it)))
                .collect(),
        ),
    }
}
