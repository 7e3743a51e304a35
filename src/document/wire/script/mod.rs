//! The calls in a script that a model wrote, as in Codex's code mode: `text(await tools.exec_command({cmd: "ls"}))`.
//!
//! The script is not run, so a printed value is paired with a call only where the script is plain enough to be sure.

mod prints;
mod tokens;

use super::tools;
use crate::{document::Source, pattern::sets, text::json::Node};
use tokens::Token;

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

pub struct Script {
    pub calls: Vec<ScriptedCall>,
    /// For each value that it prints, the positions of the calls whose results that holds. `None` unless that is sure.
    pub prints: Option<Vec<Vec<usize>>>,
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
        let tokens = tokens::of(&code);
        let has_any = |words: &[&str]| {
            tokens
                .iter()
                .any(|token| matches!(token, Token::Word(word) if words.contains(word)))
        };
        let mut calls = Vec::new();
        let mut lines = Vec::new();
        let runs_code =
            |token: &Token| matches!(token, Token::Template(text) if text.contains('('));
        let mut is_readable = !has_any(&REWRITING) && !tokens.iter().any(runs_code);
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
            prints: prints::of(&tokens, calls.len()).filter(|_| is_readable),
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
    let mut call = ScriptedCall {
        source: tools::source(tool, &Node::NULL),
        session: None,
    };
    if !sets::SHELL_TOOL.is_match(tools::own_name(tool)) {
        return (call, None);
    }
    if let Some(Token::Text(line)) = value_of("cmd", arguments).or(value_of("command", arguments)) {
        call.source = Source {
            tool: tool.into(),
            ..Source::of_command(line)
        };
        return (call, Some(line.clone()));
    }
    if let Some(Token::Word(id)) = value_of("session_id", arguments) {
        call.session = Some(id.to_string());
    }
    let types_text = match value_of("chars", arguments) {
        Some(Token::Text(typed)) => tools::may_be_command(typed),
        _ => arguments.iter().any(|token| is_key(token, "chars")),
    };
    call.source.shows_file |= call.session.is_none() || types_text;
    (call, None)
}

fn is_key(token: &Token, key: &str) -> bool {
    match token {
        Token::Word(word) => *word == key,
        Token::Text(text) => text == key,
        _ => false,
    }
}

/// The value of `key` in an object, if it is one token and nothing else in the object could override it.
fn value_of<'t, 's>(key: &str, object: &'t [Token<'s>]) -> Option<&'t Token<'s>> {
    let [Token::Sign('{'), members @ .., Token::Sign('}')] = object else {
        return None;
    };
    if members.contains(&Token::Sign('{')) {
        return None;
    }
    let mut found = None;
    for member in members.split(|token| *token == Token::Sign(',')) {
        match member {
            // A spread or a computed key.
            [Token::Sign(_), ..] => return None,
            [name, Token::Sign(':'), value] if is_key(name, key) => found = Some(value),
            [name, ..] if is_key(name, key) => return None,
            _ => {}
        }
    }
    found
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
            "(await Promise.all([@A, @B])).forEach((r, i) => { text({i, ...r}); });",
            "const all = await Promise.all([@A, @B,]); for (const r of all) { text(r.output); }",
            "const [a, b] = await Promise.all([@A, @B]); text(a); text(JSON.stringify(b))",
        ] {
            let script = of_two(code);
            assert_eq!(script.prints.unwrap(), [[0], [1]], "{code}");
            assert_eq!(
                Vec::from_iter(script.calls[0].source.command.files()),
                ["a.json"]
            );
            assert_eq!(script.calls[1].source.command.programs, ["cargo test"]);
        }
    }

    #[test]
    fn a_result_is_followed_through_variables_and_past_labels() {
        let prints =
            |code| of_two(&format!("const a = await @A; const b = await @B; {code}")).prints;
        assert_eq!(prints("text(b); text(a)").unwrap(), [[1], [0]]);
        assert_eq!(prints("text({b, first: a})").unwrap(), [[1, 0]]);
        for label in ["'ok'", "b.exit_code", "`${b.output}`"] {
            let code =
                format!("const a = await @A; const b = await @B; text({label}); text(a.output)");
            assert_eq!(of_two(&code).prints.unwrap(), [vec![], vec![0]], "{label}");
        }
    }

    #[test]
    fn other_scripts_are_not_followed() {
        for code in [
            "const r = await Promise.all([@A, @B]); text(r[1]); text(r[0])",
            "for (const r of (await Promise.all([@A, @B])).reverse()) text(r)",
            "await Promise.all([@A.then(text), @B.then(text)])",
            "await Promise.all([@A, @B].map(async p => text(await p)))",
            "const a = await @A; if (a.exit_code) text(a); text(await @B)",
            "let a = await @A; let b = a; a = await @B; text(a); text(b)",
            "const all = []; all.unshift(await @A); all.unshift(await @B); text(all)",
            "text({2: await @A, 1: await @B})",
            "text({...await @A, ...await @B})",
            "const a = await @A; text({b: await @B, output: `${a.output}`})",
            "const [, b] = await Promise.all([@A, @B]); text(b)",
        ] {
            let script = of_two(code);
            assert_eq!(script.prints, None, "{code}");
            assert!(script.any_call.must_stay_exact(), "{code}");
        }
    }

    #[test]
    fn a_script_that_nests_or_grows_without_end_is_not_followed() {
        let nested = format!("text({}@A{})", "[".repeat(100_000), "]".repeat(100_000));
        assert_eq!(of_two(&nested).prints, None);
        let doubling = format!("const a = await @A; {}", "var a = {a, b: a};".repeat(60));
        assert_eq!(of_two(&doubling).prints, None);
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
            "text(await tools.exec_command({cmd: 'go test', ...options}))",
            "text(await tools.exec_command({cmd: 'go test', [key]: line}))",
            "text(await tools.exec_command(Object.assign({cmd: 'go test'}, options)))",
            "await tools.exec_command({cmd: 'go test'}); text(`${await tools.read({})}`)",
            "text(await tools.write_stdin({session_id: 1, chars: 'cat a\\n'}))",
            "text(await tools.write_stdin({session_id: 1, chars}))",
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
