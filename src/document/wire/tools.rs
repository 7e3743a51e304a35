//! What the name and arguments of an agent's tool say about its result.

use crate::{document::Source, pattern::sets, text::json::Node};
use std::borrow::Cow;

pub fn source(name: &str, arguments: &Node) -> Source {
    let own = own_name(name);
    let source = if let Some(command) = command(name, arguments) {
        Source::of_command(&command)
    } else {
        let keys = [
            "file_path",
            "filePath",
            "path",
            "absolute_path",
            "target_file",
            "filename",
            "file",
        ];
        let path = keys
            .iter()
            .find_map(|key| arguments.string_at(key))
            .map(Cow::into_owned);
        Source {
            path,
            shows_file: sets::FILE_TOOL.is_match(own) || retrieves(name),
            numbers_lines: sets::NUMBERING_TOOL.is_match(own),
            ..Source::default()
        }
    };
    Source {
        tool: name.into(),
        ..source
    }
}

/// The command that a shell, search or listing tool stands for.
pub fn command(name: &str, arguments: &Node) -> Option<String> {
    match own_name(name) {
        own if sets::SHELL_TOOL.is_match(own) => Some(command_line(arguments)),
        own if sets::SEARCH_TOOL.is_match(own) => Some("grep -rn".into()),
        own if sets::LIST_TOOL.is_match(own) => Some("find".into()),
        _ => None,
    }
}

/// Whether a tool may be our `retrieve`, on a server that the user has given any name.
pub fn retrieves(name: &str) -> bool {
    sets::RETRIEVE_TOOL.is_match(name)
        || name.rsplit(['_', '-', '.', ':', '/']).next() == Some("retrieve")
}

/// An MCP server's tools come with its name in front.
fn own_name(name: &str) -> &str {
    name.rsplit("__")
        .next()
        .and_then(|name| name.rsplit('.').next())
        .unwrap_or(name)
}

fn command_line(arguments: &Node) -> String {
    let strings = |key| {
        arguments
            .list(key)
            .iter()
            .filter_map(Node::string)
            .collect::<Vec<_>>()
    };
    let line = ["command", "cmd", "script"]
        .iter()
        .find_map(|key| arguments.string_at(key))
        .or_else(|| arguments.string());
    match (line, [strings("command"), strings("cmd")].concat()) {
        (Some(script), _) if script.contains("await tools.") => scripted_commands(&script),
        (Some(line), _) => line.into(),
        (None, words) if !words.is_empty() => {
            shlex::try_join(words.iter().map(AsRef::as_ref)).unwrap_or_default()
        }
        _ => strings("commands").join("\n"),
    }
}

/// The commands of a script in Codex's code mode. Any call that cannot be read may print a file.
fn scripted_commands(script: &str) -> String {
    let command = |call: &str| {
        let (_, value) = call
            .strip_prefix("exec_command(")?
            .split_once("cmd")?
            .1
            .split_once(':')?;
        serde_json::Deserializer::from_str(value)
            .into_iter::<String>()
            .next()?
            .ok()
    };
    script
        .split("tools.")
        .skip(1)
        .map(|call| command(call).unwrap_or("cat".into()))
        .collect::<Vec<_>>()
        .join("\n")
}

/// The command in the last fence of an assistant's message, for harnesses that have no tool calls.
pub fn fenced_command(message: &str) -> &str {
    let end = message.rfind("\n```").unwrap_or(0);
    let opening = [
        "```bash\n",
        "```sh\n",
        "```shell\n",
        "```mswea_bash_command\n",
    ]
    .iter()
    .find_map(|fence| Some(message[..end].rfind(fence)? + fence.len()));
    opening.map_or("", |start| &message[start..end])
}
