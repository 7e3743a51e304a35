//! The calls in a script that a model wrote, as in Codex's code mode: `text(await tools.exec_command({cmd: "ls"}))`.
//!
//! The script is not run, so a printed value is paired with a call only where the script is plain enough to be sure.

use super::tools;
use crate::{document::Source, pattern::sets, text::json::Node};

/// Words that let a script print results in another order than it made its calls, or only some of them.
const REORDERING: [&str; 13] = [
    "async",
    "if",
    "switch",
    "while",
    "catch",
    "then",
    "race",
    "any",
    "reverse",
    "toReversed",
    "sort",
    "toSorted",
    "function",
];
/// Words with which a script selects from an output or rewrites it, or prints what an earlier script stored.
const REWRITING: [&str; 14] = [
    "split",
    "slice",
    "substring",
    "substr",
    "match",
    "matchAll",
    "replace",
    "replaceAll",
    "filter",
    "find",
    "parse",
    "exec",
    "load",
    "eval",
];
/// A script with more variables in waiting is not plain, and this keeps the work linear.
const MOST_UNUSED_NAMES: usize = 64;
const DECLARATIONS: [&str; 3] = ["const", "let", "var"];

pub struct Script {
    pub calls: Vec<ScriptedCall>,
    /// If it prints one value for each call, they are in the order of the calls.
    pub keeps_order: bool,
    /// It may print an output by itself, and not inside its result object.
    pub unwraps_output: bool,
    /// What is known of any text that it prints.
    pub any_call: Source,
}

pub struct ScriptedCall {
    pub source: Source,
    /// The running command that it polls.
    pub session: Option<String>,
}

#[derive(Debug, PartialEq)]
enum Token<'s> {
    Word(&'s str),
    /// `None` for a template that has values put into it.
    Text(Option<String>),
    Sign(char),
}

impl Script {
    /// `None` unless the argument of the tool `name` is a script that calls tools.
    pub fn of(name: &str, arguments: &Node) -> Option<Self> {
        if !sets::SCRIPT_TOOL.is_match(tools::own_name(name)) {
            return None;
        }
        let code = arguments.string().or_else(|| arguments.string_at("code"))?;
        if !sets::SCRIPT_SIGN.is_match(&code) {
            return None;
        }
        let tokens = tokens(&code);
        let has_any = |words: &[&str]| {
            tokens
                .iter()
                .any(|token| matches!(token, Token::Word(word) if words.contains(word)))
        };
        let mut calls = Vec::new();
        let mut lines = Vec::new();
        let mut is_readable = !has_any(&REWRITING);
        for (at, token) in tokens.iter().enumerate() {
            if *token != Token::Word("tools") {
                continue;
            }
            let [Token::Sign('.'), Token::Word(tool), Token::Sign('('), ..] = &tokens[at + 1..]
            else {
                is_readable = false;
                continue;
            };
            let (call, line) = read_call(tool, within_brackets(&tokens[at + 4..]));
            calls.push(call);
            lines.push(line);
        }
        let mut any_call = match (
            &calls[..],
            lines.into_iter().collect::<Option<Vec<String>>>(),
        ) {
            ([only], _) if is_readable => only.source.clone(),
            ([_, ..], Some(lines)) if is_readable => Source::of_command(&lines.join("\n")),
            _ => may_be_file(name),
        };
        if any_call.tool.is_empty() {
            any_call.tool = name.into();
        }
        any_call.command.is_bypassed |= sets::BYPASS.is_match(&code);
        Some(Self {
            keeps_order: is_readable
                && !has_any(&REORDERING)
                && !picks_items(&tokens)
                && uses_names_in_order(&tokens),
            unwraps_output: has_any(&["output", "stdout"]) || code.contains(".output"),
            any_call,
            calls,
        })
    }
}

fn may_be_file(tool: &str) -> Source {
    Source {
        tool: tool.into(),
        shows_file: true,
        ..Source::default()
    }
}

/// The call, and the command line that it runs if that is all there is to know.
fn read_call(tool: &str, arguments: &[Token]) -> (ScriptedCall, Option<String>) {
    let session = match value_of("session_id", arguments) {
        Some(Token::Word(id)) => Some(id.to_string()),
        _ => None,
    };
    let line = match value_of("cmd", arguments).or(value_of("command", arguments)) {
        Some(Token::Text(line)) if sets::SHELL_TOOL.is_match(tools::own_name(tool)) => line.clone(),
        _ => None,
    };
    let source = match &line {
        Some(line) => Source {
            tool: tool.into(),
            ..Source::of_command(line)
        },
        None if sets::SHELL_TOOL.is_match(tools::own_name(tool)) && session.is_none() => {
            may_be_file(tool)
        }
        None => tools::source(tool, &Node::NULL),
    };
    (ScriptedCall { source, session }, line)
}

/// The value of `key` in an object, if it is one token.
fn value_of<'t, 's>(key: &str, object: &'t [Token<'s>]) -> Option<&'t Token<'s>> {
    for [before, name, colon, value, after] in object.array_windows() {
        let is_key = matches!(name, Token::Word(word) if *word == key)
            || matches!(name, Token::Text(Some(text)) if text == key);
        if is_key && matches!(before, Token::Sign('{' | ',')) && *colon == Token::Sign(':') {
            return matches!(after, Token::Sign(',' | '}')).then_some(value);
        }
    }
    None
}

/// The tokens up to the bracket that closes one already open, or up to the next call, which keeps the work linear.
fn within_brackets<'t, 's>(tokens: &'t [Token<'s>]) -> &'t [Token<'s>] {
    let mut depth = 0usize;
    for (at, token) in tokens.iter().enumerate() {
        match token {
            Token::Sign('(') => depth += 1,
            Token::Sign(')') if depth > 0 => depth -= 1,
            Token::Sign(')') | Token::Word("tools") => return &tokens[..at],
            _ => {}
        }
    }
    tokens
}

/// Whether it takes items by position, as in `results[1]`, or chooses with `?`, `&&` or `||`.
fn picks_items(tokens: &[Token]) -> bool {
    tokens.array_windows().any(|pair| match pair {
        [Token::Word(word), Token::Sign('[')] => {
            !DECLARATIONS.contains(word) && !["of", "await"].contains(word)
        }
        [Token::Sign('?' | '&' | '|'), _] => true,
        _ => false,
    })
}

/// Whether the variables that it declares are first used in that same order.
fn uses_names_in_order(tokens: &[Token]) -> bool {
    let mut unused = std::collections::VecDeque::new();
    let mut is_declaring = false;
    let mut is_printing = false;
    for token in tokens {
        match token {
            Token::Word(word) if DECLARATIONS.contains(word) => {
                is_declaring = true;
                is_printing = false;
            }
            Token::Word("of" | "in") | Token::Sign('=' | ';') => is_declaring = false,
            Token::Word(word) if is_declaring => unused.push_back(*word),
            Token::Word(word) if unused.front() == Some(word) => _ = unused.pop_front(),
            Token::Word(word) if unused.contains(word) => return false,
            // A result that is printed at once would overtake one that waits in a variable.
            Token::Word("text") => is_printing = true,
            Token::Word("tools") if is_printing && !unused.is_empty() => return false,
            _ => {}
        }
        if unused.len() > MOST_UNUSED_NAMES {
            return false;
        }
    }
    true
}

fn tokens(mut code: &str) -> Vec<Token<'_>> {
    let is_in_word = |character: char| character.is_alphanumeric() || "_$".contains(character);
    let mut tokens = Vec::new();
    while let Some(first) = code.chars().next() {
        let mut rest = &code[first.len_utf8()..];
        if code.starts_with("//") {
            rest = code.split_once('\n').unwrap_or_default().1;
        } else if code.starts_with("/*") {
            rest = code.split_once("*/").unwrap_or_default().1;
        } else if ['"', '\'', '`'].contains(&first) {
            let text;
            (text, rest) = string(rest, first);
            tokens.push(Token::Text(text));
        } else if is_in_word(first) {
            rest = code.trim_start_matches(is_in_word);
            tokens.push(Token::Word(&code[..code.len() - rest.len()]));
        } else if !first.is_whitespace() {
            tokens.push(Token::Sign(first));
        }
        code = rest;
    }
    tokens
}

/// The string that `code` goes on with after its opening `quote`, and the code after it.
fn string(code: &str, quote: char) -> (Option<String>, &str) {
    let mut text = String::new();
    let mut characters = code.chars();
    while let Some(character) = characters.next() {
        if character == quote {
            let has_values = quote == '`' && text.contains("${");
            return (
                if has_values { None } else { Some(text) },
                characters.as_str(),
            );
        }
        if character != '\\' {
            text.push(character);
            continue;
        }
        match characters.next() {
            Some('n') => text.push('\n'),
            Some('t') => text.push('\t'),
            Some(escaped) => text.push(escaped),
            None => {}
        }
    }
    (None, "")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::json;

    fn script(code: &str) -> Option<Script> {
        Script::of(
            "exec",
            &json::parse(&serde_json::json!(code).to_string()).unwrap(),
        )
    }

    /// `@A` and `@B` stand for two calls.
    fn of_two(code: &str) -> Script {
        let code = code.replace("@A", "tools.exec_command({cmd: 'cat a.json'})");
        script(&code.replace(
            "@B",
            r#"tools.exec_command({"workdir": "/w", "cmd": "cargo test"})"#,
        ))
        .unwrap()
    }

    #[test]
    fn plain_scripts_print_in_the_order_of_their_calls() {
        for code in [
            "text(await @A); text(await @B)",
            "text((await @A).output)\ntext((await @B).output) // if it works",
            "for (const r of await Promise.allSettled([@A, @B])) text(r)",
            "const all = await Promise.all([@A, @B]); all.forEach((result, i) => text({i, result}))",
            "const all = await Promise.all([@A, @B]); for (const r of all) text(r.output)",
            "const [a, b] = await Promise.all([@A, @B]); text(a); text(b)",
        ] {
            let script = of_two(code);
            assert!(script.keeps_order, "{code}");
            assert_eq!(
                Vec::from_iter(script.calls[0].source.command.files()),
                ["a.json"]
            );
            assert_eq!(script.calls[1].source.command.programs, ["cargo test"]);
        }
    }

    #[test]
    fn others_are_not_trusted_to() {
        for code in [
            "const a = await @A; const b = await @B; text(b); text(a)",
            "const r = await Promise.all([@A, @B]); text(r[1]); text(r[0])",
            "for (const r of (await Promise.all([@A, @B])).reverse()) text(r)",
            "await Promise.all([@A.then(text), @B.then(text)])",
            "await Promise.all([@A, @B].map(async p => text(await p)))",
            "const a = await @A; if (a.exit_code) text(a); text(await @B)",
            "const a = await @A; text(await @B); text(a)",
        ] {
            let script = of_two(code);
            assert!(!script.keeps_order, "{code}");
            assert!(script.any_call.must_stay_exact(), "{code}");
        }
    }

    #[test]
    fn what_cannot_be_read_may_be_a_file() {
        for code in [
            "for (const cmd of cmds) text(await tools.exec_command({cmd}))",
            "text(await tools.exec_command({cmd: `${reader} a`}))",
            "text(await tools.exec_command({cmd: 'git ' + rest}))",
            "text(await tools['exec_command']({cmd: 'ls'}))",
            "text((await tools.exec_command({cmd: 'go test'})).output.split('\\n').slice(3))",
            "text(load('saved'))",
        ] {
            assert!(script(code).unwrap().any_call.shows_file, "{code}");
        }
    }

    #[test]
    fn a_shell_line_that_speaks_of_tools_is_no_script() {
        assert!(script("ls tools.d && cat tools.json").is_none());
        let quoted =
            script("text(await tools.exec_command({cmd: \"grep 'tools.run(' a.js\"}))").unwrap();
        assert_eq!(quoted.calls.len(), 1);
    }
}
