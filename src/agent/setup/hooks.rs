//! Edits the `hooks` of a JSON settings file, and keeps its comments, order and layout.

use super::{Program, program::repoint};
use anyhow::{Context, Result, bail};
use jsonc_parser::{
    ParseOptions,
    cst::{CstArray, CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode},
};
use serde_json::{Map, Value};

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
    let hooks = hooks_in(text)?;
    let events = hooks.as_object().into_iter().flat_map(Map::values);
    if events.filter_map(program_in).count() != entries.len() {
        return Ok(false);
    }
    let mut entries = entries.iter();
    Ok(entries.all(|(event, entry)| program_in(&hooks[event]) == program_in(entry)))
}

pub fn program(text: &str) -> Result<Option<Program>> {
    Ok(program_in(&hooks_in(text)?))
}

/// Makes just these events call the wanted program. Of an entry that is there, only the program changes.
pub fn add(text: &str, entries: &[(&str, Value)], version: Option<u32>) -> Result<String> {
    let old_hooks = hooks_in(text)?;
    let root = parse(&remove(text, entries)?)?;
    let settings = root
        .object_value_or_create()
        .context("it holds no JSON object")?;
    if let Some(version) = version
        && settings.get("version").is_none()
    {
        settings.insert(0, "version", CstInputValue::Number(version.to_string()));
    }
    refuse_duplicate(&settings, "hooks")?;
    let hooks = settings
        .object_value_or_create("hooks")
        .context("\"hooks\" is not an object")?;
    for (event, entry) in entries {
        refuse_duplicate(&hooks, event)?;
        let list = hooks
            .array_value_or_create(event)
            .with_context(|| format!("\"hooks.{event}\" is not an array"))?;
        if program_in(&old_hooks[event]).is_some() {
            for old in list.elements() {
                rewrite(&old, &|key, line| repoint(line, line_in(entry, key)?));
            }
        } else {
            // At the end, because Codex records its trust in a hook by position.
            let added = list.append(input(entry));
            // It gets the options that the user gave our hook for another event.
            rewrite(&added, &|key, wanted| {
                repoint(line_in(&old_hooks, key)?, wanted)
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
    if let Some(group) = entry.array_value("hooks") {
        for inner in group.elements() {
            rewrite(&inner, new);
        }
    }
    for key in LINE_KEYS {
        if let Some(member) = entry.get(key)
            && let Some(Value::String(line)) =
                member.value().and_then(|value| value.to_serde_value())
            && let Some(changed) = new(key, &line)
            && changed != line
        {
            member.set_value(CstInputValue::String(changed));
        }
    }
}

/// Removes our entries, but for the events of `kept`, and what held nothing else.
pub fn remove(text: &str, kept: &[(&str, Value)]) -> Result<String> {
    let root = parse(text)?;
    let Some(settings) = root.object_value() else {
        return Ok(text.into());
    };
    let Some(hooks) = settings.object_value("hooks") else {
        return Ok(text.into());
    };
    let mut has_emptied = false;
    for event in hooks.properties() {
        if kept.iter().any(|(name, _)| is_named(&event, name)) {
            continue;
        }
        if let Some(list) = event.array_value()
            && remove_from(&list) == Remains::Nothing
        {
            event.remove();
            has_emptied = true;
        }
    }
    if has_emptied && hooks.properties().is_empty() && !has_comment(&hooks.children()) {
        if let Some(member) = settings.get("hooks") {
            member.remove();
        }
        let members = settings.properties();
        let is_bare = members.iter().all(|member| is_named(member, "version"));
        if is_bare && !has_comment(&root.children()) {
            return Ok(String::new());
        }
    }
    Ok(root.to_string())
}

/// What is left of a list or an entry once our hooks are out of it.
#[derive(PartialEq)]
enum Remains {
    Nothing,
    /// An entry, a comment, or a list that the user left empty.
    UsersOwn,
}

fn remove_from(list: &CstArray) -> Remains {
    if list.elements().is_empty() {
        return Remains::UsersOwn;
    }
    for entry in list.elements() {
        if remove_from_entry(&entry) == Remains::Nothing {
            entry.remove();
        }
    }
    if list.elements().is_empty() && !has_comment(&list.children()) {
        Remains::Nothing
    } else {
        Remains::UsersOwn
    }
}

/// An entry is one hook, or a group with a list of its own.
fn remove_from_entry(entry: &CstNode) -> Remains {
    if let Some(group) = entry.as_object()
        && let Some(list) = group.array_value("hooks")
    {
        return remove_from(&list);
    }
    match entry.to_serde_value().as_ref().and_then(program_in) {
        Some(_) => Remains::Nothing,
        None => Remains::UsersOwn,
    }
}

fn is_named(member: &CstObjectProp, name: &str) -> bool {
    member.decoded_name().as_deref() == Some(name)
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
        Value::Object(members) => members.iter().find_map(|(name, member)| match member {
            Value::String(line) if name == key && Program::of_hook(line).is_some() => {
                Some(line.as_str())
            }
            _ => line_in(member, key),
        }),
        _ => None,
    }
}

/// The value of `hooks`; null if there is none.
fn hooks_in(text: &str) -> Result<Value> {
    let settings = parse(text)?.to_serde_value().unwrap_or_default();
    Ok(settings["hooks"].clone())
}

fn parse(text: &str) -> Result<CstRootNode> {
    CstRootNode::parse(text, &SYNTAX).context("it is not valid JSON")
}

/// Of two keys with one name, an agent reads the last, and an edit would go to the first.
fn refuse_duplicate(object: &CstObject, name: &str) -> Result<()> {
    let members = object.properties();
    if members.iter().filter(|it| is_named(it, name)).count() > 1 {
        bail!("the key \"{name}\" occurs twice");
    }
    Ok(())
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
