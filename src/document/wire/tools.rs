//! What the name and arguments of an agent's tool say about its result.

use crate::{
    document::{Source, command::Command},
    pattern::sets,
    text::json::Node,
};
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
const COMMAND_KEYS: [&str; 7] = [
    "command",
    "cmd",
    "script",
    "argv",
    "CommandLine",
    "code",
    "input",
];
/// Under these a tool is told which running command to poll.
const POLL_KEYS: [&str; 4] = ["session_id", "bash_id", "shell_id", "task_id"];
const COMMAND_FENCES: [&str; 4] = [
    "```bash\n",
    "```sh\n",
    "```shell\n",
    "```mswea_bash_command\n",
];

pub fn source(name: &str, arguments: &Node) -> Source {
    if let Some(command) = command(name, arguments) {
        let typed = arguments
            .string_at("chars")
            .or_else(|| arguments.string_at("stdin"))
            .unwrap_or_default();
        let mut source = Source::of_command(&command);
        source.tool = name.into();
        // A poll's `filter` selects lines, and each of them was asked for.
        source.shows_file = may_be_command(&typed) || arguments.string_at("filter").is_some();
        source.command.is_bypassed |= sets::BYPASS.is_match(&typed);
        return source;
    }
    let own = own_name(name);
    let path = PATH_KEYS.iter().find_map(|key| arguments.string_at(key));
    let mut source = Source {
        tool: name.into(),
        path: path.map(Cow::into_owned),
        // What a waiting script goes on to print may be anything.
        shows_file: sets::FILE_TOOL.is_match(own)
            || retrieves(name)
            || arguments.get("cell_id").is_some(),
        numbers_lines: sets::NUMBERING_TOOL.is_match(own),
        ..Source::default()
    };
    // It may be a shell under another name. That is too unsure to choose a filter by, but enough to hold back.
    if sets::RUNNING_TOOL.is_match(own) {
        let command = Command::parse(&command_line(arguments));
        source.shows_file |= !command.reads.is_empty();
        source.command.is_bypassed = command.is_bypassed;
    }
    source
}

/// Whether keys typed into a running program may make it print anything, as a shell would.
pub fn may_be_command(typed: &str) -> bool {
    typed.trim().chars().count() > 1
}

/// The ID of the running command whose output the call asks for.
pub fn polled_id<'a>(name: &str, arguments: &Node<'a>) -> Option<&'a str> {
    if !sets::POLLING_TOOL.is_match(own_name(name)) {
        return None;
    }
    let id = POLL_KEYS.iter().find_map(|key| arguments.get(key))?;
    Some(id.raw.trim_matches('"'))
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

/// A shell tool takes a line, a program with `args`, a list of words, or a list of lines.
fn command_line(arguments: &Node) -> String {
    let strings = |key: &str| -> Vec<_> {
        arguments
            .list(key)
            .iter()
            .filter_map(Node::string)
            .collect()
    };
    let joined =
        |words: Vec<Cow<str>>| shlex::try_join(words.iter().map(AsRef::as_ref)).unwrap_or_default();
    let line = COMMAND_KEYS
        .iter()
        .find_map(|key| arguments.string_at(key))
        .or_else(|| arguments.string());
    if let Some(line) = line {
        let words = strings("args");
        if words.is_empty() {
            return line.into();
        }
        return format!("{line} {}", joined(words));
    }
    let words: Vec<_> = COMMAND_KEYS.into_iter().flat_map(strings).collect();
    if words.is_empty() {
        return strings("commands").join("\n");
    }
    joined(words)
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
