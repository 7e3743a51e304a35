//! What the name and arguments of an agent's tool say about its result.

use crate::{document::Source, pattern::sets, text::json::Node};
use std::borrow::Cow;

const PATH_KEYS: [&str; 7] = [
    "file_path",
    "filePath",
    "path",
    "absolute_path",
    "target_file",
    "filename",
    "file",
];
const COMMAND_FENCES: [&str; 4] = [
    "```bash\n",
    "```sh\n",
    "```shell\n",
    "```mswea_bash_command\n",
];

pub fn source(name: &str, arguments: &Node) -> Source {
    if let Some(command) = command(name, arguments) {
        return Source {
            tool: name.into(),
            ..Source::of_command(&command)
        };
    }
    let own = own_name(name);
    let path = PATH_KEYS.iter().find_map(|key| arguments.string_at(key));
    Source {
        tool: name.into(),
        path: path.map(Cow::into_owned),
        // What a waiting script goes on to print may be anything.
        shows_file: sets::FILE_TOOL.is_match(own)
            || retrieves(name)
            || arguments.get("cell_id").is_some(),
        numbers_lines: sets::NUMBERING_TOOL.is_match(own),
        ..Source::default()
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
pub fn own_name(name: &str) -> &str {
    let name = name.rsplit_once("__").map_or(name, |(_, own)| own);
    name.rsplit_once('.').map_or(name, |(_, own)| own)
}

/// A shell tool takes a line, a list of words, or a list of lines.
fn command_line(arguments: &Node) -> String {
    let line = ["command", "cmd", "script"]
        .iter()
        .find_map(|key| arguments.string_at(key))
        .or_else(|| arguments.string());
    if let Some(line) = line {
        return line.into();
    }
    let strings = |key| -> Vec<_> {
        arguments
            .list(key)
            .iter()
            .filter_map(Node::string)
            .collect()
    };
    let words = [strings("command"), strings("cmd")].concat();
    if words.is_empty() {
        return strings("commands").join("\n");
    }
    shlex::try_join(words.iter().map(AsRef::as_ref)).unwrap_or_default()
}

/// The command in the last fence of an assistant's message, for harnesses that have no tool calls.
pub fn fenced_command(message: &str) -> &str {
    let Some((before_close, _)) = message.rsplit_once("\n```") else {
        return "";
    };
    for fence in COMMAND_FENCES {
        if let Some((_, command)) = before_close.rsplit_once(fence) {
            return command;
        }
    }
    ""
}
