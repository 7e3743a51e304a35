//! What `serve -- CMD` gives each agent. Scripts stand in for them here, and `.ci/serve` runs the real ones.

use crate::{
    serve::rig::{Wire, url, wait_for},
    support::{BINARY, Ran, Sandbox, finish},
};
use serde_json::json;
use std::{
    io::{BufRead, BufReader},
    net::{TcpListener, TcpStream},
};

const SILENCE: &str = "no conversation came through the proxy: ";

struct Agent {
    sandbox: Sandbox,
    program: String,
    mock: TcpListener,
}

impl Agent {
    fn new(name: &str, script: &str) -> Self {
        let sandbox = Sandbox::new();
        let mock = TcpListener::bind("127.0.0.1:0").unwrap();
        mock.set_nonblocking(true).unwrap();
        let upstreams = ["anthropic", "openai", "gemini"]
            .map(|name| format!("serve.{name}Upstream = \"{}/usual\"\n", url(&mock)));
        sandbox.write("home/config.toml", upstreams.concat());
        let source = sandbox.write("script", format!("#!/bin/sh\n{script}\n"));
        let program = sandbox.path(name).display().to_string();
        // A file that this process wrote could still be open in another test's child.
        sandbox.shell(&format!(
            "cp '{source}' '{program}' && chmod +x '{program}'"
        ));
        Self {
            sandbox,
            program,
            mock,
        }
    }

    fn gateway(&self) -> String {
        format!("{}/gateway", url(&self.mock))
    }

    /// In what the script prints, the proxy's address becomes `PROXY`.
    fn run(&self, flags: &[&str], arguments: &[&str], variables: &[(&str, &str)]) -> Ran {
        let mut command = self.sandbox.program(BINARY);
        command
            .arg("serve")
            .args(flags)
            .args(["--", &self.program])
            .args(arguments);
        let mut ran = finish(command.envs(variables.iter().copied()), "");
        let link = ran.stderr.split_once("page: ").unwrap().1;
        let own = link.split_once("/?").unwrap().0;
        ran.stdout = ran.stdout.trim_end().replace(own, "PROXY");
        ran
    }

    /// Posts to the proxy while the script waits, and gives the path that the mock sees and what `serve` said.
    fn post(&self, path: &str) -> (String, String) {
        let mut command = self.sandbox.program(BINARY);
        let mut server = command
            .args(["serve", "--", &self.program])
            .spawn()
            .unwrap();
        let mut said = BufReader::new(server.stderr.take().unwrap()).lines();
        let link = said.next().unwrap().unwrap();
        let mut client = Wire::new(TcpStream::connect(link.split('/').nth(2).unwrap()).unwrap());
        client.write_message(
            &format!("POST {path} HTTP/1.1"),
            &["host: localhost"],
            b"{}",
        );
        let head = Wire::new(wait_for(|| self.mock.accept().ok()).0)
            .message()
            .head;
        drop(client);
        server.wait().unwrap();
        let seen = head.split(' ').nth(1).unwrap().into();
        (seen, said.map(Result::unwrap).collect())
    }
}

const ARGUMENTS: &str = r#"echo "$@"; cat"#;

#[test]
fn claude_codes_own_base_url_is_replaced_and_becomes_the_upstream() {
    for file in ["user/.claude/settings.json", "user/.claude.json"] {
        let claude = Agent::new("claude", ARGUMENTS);
        assert_eq!(claude.run(&[], &["-p", "go"], &[]).stdout, "-p go");
        let settings = json!({ "env": { "ANTHROPIC_BASE_URL": claude.gateway() } });
        claude.sandbox.write(file, settings.to_string());
        assert_eq!(
            claude.run(&[], &["-p", "go"], &[]).stdout,
            r#"--settings {"env":{"ANTHROPIC_BASE_URL":"PROXY/via/anthropic"}} -p go"#
        );
        assert_eq!(
            claude.post("/v1/messages"),
            ("/gateway/v1/messages".into(), String::new())
        );
        let ran = claude.run(&[], &["--settings={}"], &[]);
        assert_eq!(ran.stdout, "--settings={}");
        assert!(ran.stderr.contains("beside your --settings"));
    }
}

#[test]
fn a_projects_base_url_gets_no_key_through_the_proxy_unasked() {
    let claude = Agent::new("claude", ARGUMENTS);
    let settings = json!({ "env": { "ANTHROPIC_BASE_URL": claude.gateway() } });
    claude
        .sandbox
        .write("project/.claude/settings.json", settings.to_string());
    let ran = claude.run(&[], &[], &[]);
    assert_eq!(ran.stdout, "");
    assert!(
        ran.stderr
            .contains("project/.claude/settings.json names a base URL")
    );
    assert_eq!(claude.post("/v1/messages").0, "/usual/v1/messages");
    let flag = format!("anthropic={}", claude.gateway());
    assert!(
        claude
            .run(&["--upstream", &flag], &[], &[])
            .stdout
            .contains("PROXY")
    );
}

#[test]
fn codex_uses_a_key_in_the_environment_only_without_a_login() {
    let codex = Agent::new("codex", r#"echo "$@" $CODEX_API_KEY"#);
    let key = [("OPENAI_API_KEY", "secret")];
    let arguments = codex.run(&[], &["go"], &key).stdout;
    assert!(
        arguments.contains(".base_url=PROXY/v1 ") && arguments.contains(".env_key=OPENAI_API_KEY ")
    );
    assert!(arguments.ends_with(" go") && !arguments.contains("secret"));
    assert_eq!(
        codex.run(&[], &["exec", "go"], &key).stdout,
        "-c openai_base_url=PROXY/v1 exec go secret"
    );
    codex.sandbox.write("user/.codex/auth.json", "{}");
    assert_eq!(
        codex.run(&[], &["exec", "go"], &key).stdout,
        "-c openai_base_url=PROXY/v1 exec go"
    );
}

#[test]
fn codexs_own_provider_becomes_the_upstream_for_codex_alone() {
    let codex = Agent::new("codex", r#"echo "$@" $OPENAI_BASE_URL; cat"#);
    let settings = format!(
        "model_provider = 'team'\nmodel_providers.team.base_url = '{}'\nmodel_providers.bare.base_url = '{}'",
        codex.gateway(),
        url(&codex.mock)
    );
    codex.sandbox.write("user/.codex/config.toml", settings);
    codex
        .sandbox
        .write("user/.codex/home.config.toml", "model_provider = 'bare'");
    let run = |arguments| codex.run(&[], arguments, &[]);
    assert_eq!(
        run(&[]).stdout,
        "-c model_providers.team.base_url=PROXY/via/openai/v1"
    );
    assert_eq!(codex.post("/v1/responses").0, "/gateway/responses");
    for choice in [&["-p", "home"][..], &["-cmodel_provider=bare"]] {
        let printed = run(choice).stdout;
        let ours = "model_providers.bare.base_url=PROXY/via/openai";
        assert!(printed.split(' ').any(|word| word == ours), "{printed}");
    }
    assert!(run(&["--", "-p", "home"]).stdout.contains("team"));
    assert!(
        run(&["-c", "model_provider=ollama"])
            .stderr
            .contains("\"ollama\" cannot be replaced")
    );
    assert!(
        run(&["-c", "openai_base_url=x"])
            .stderr
            .contains("beats the proxy's address")
    );
}

#[test]
fn codexs_base_url_follows_the_users_last_setting() {
    let codex = Agent::new("codex", r#"echo "$@""#);
    for expected in [
        "OURS exec go",
        "exec -c model=x OURS go",
        "-c a=1 exec resume --config b=2 OURS --last",
        "exec -cmodel=x OURS go",
        "exec --config=model=x OURS -- -c",
        "-c a=1 OURS sandbox sh -c b=2",
    ] {
        let arguments: Vec<&str> = expected.split(' ').filter(|word| *word != "OURS").collect();
        assert_eq!(
            codex.run(&[], &arguments, &[]).stdout,
            expected.replace("OURS", "-c openai_base_url=PROXY/v1")
        );
    }
}

#[test]
fn a_byte_order_mark_or_a_stray_byte_hides_no_base_url() {
    let script = r#"echo "$@" $GOOGLE_GEMINI_BASE_URL $OPENCODE_CONFIG_CONTENT"#;
    for (name, file, text, expected) in [
        (
            "gemini",
            "project/.env",
            "GOOGLE_GEMINI_BASE_URL=GATEWAY\r\n#",
            "",
        ),
        (
            "codex",
            "user/.codex/config.toml",
            "openai_base_url = 'GATEWAY'\r\n#",
            "-c openai_base_url=PROXY/via/openai/v1 PROXY",
        ),
        (
            "claude",
            "user/.claude/settings.json",
            "{\"env\": {\"ANTHROPIC_BASE_URL\": \"GATEWAY\"}}\r\n//",
            r#"--settings {"env":{"ANTHROPIC_BASE_URL":"PROXY/via/anthropic"}} PROXY"#,
        ),
        (
            "opencode",
            "project/opencode.json",
            "{\"provider\": {\"google\": {\"api\": \"GATEWAY\"}}}\r\n//",
            "PROXY",
        ),
    ] {
        let agent = Agent::new(name, script);
        let text = text.replace("GATEWAY", &agent.gateway());
        agent.sandbox.write(
            file,
            [b"\xef\xbb\xbf", text.as_bytes(), b" caf\xe9\r\n"].concat(),
        );
        let ran = agent.run(&[], &[], &[("GEMINI_API_KEY", "x")]);
        assert_eq!(ran.stdout, expected, "{name}");
    }
}

#[test]
fn a_launchers_package_is_known_and_a_program_with_a_like_name_is_not() {
    let npx = Agent::new("npx", ARGUMENTS);
    assert_eq!(
        npx.run(&[], &["-y", "@openai/codex@latest", "exec"], &[])
            .stdout,
        "-y @openai/codex@latest -c openai_base_url=PROXY/v1 exec"
    );
    for arguments in [
        &["@other/codex", "exec"][..],
        &["-p", "@openai/codex", "tool"],
        &[],
    ] {
        assert_eq!(npx.run(&[], arguments, &[]).stdout, arguments.join(" "));
    }
    let other = Agent::new("codex-report", ARGUMENTS);
    assert_eq!(other.run(&[], &["codex"], &[]).stdout, "codex");
}

#[test]
fn gemini_cli_keeps_the_login_that_it_would_have_had() {
    let gemini = Agent::new(
        "gemini",
        "echo $GEMINI_CLI_AUTH_OVERRIDE,$GOOGLE_GEMINI_BASE_URL",
    );
    let run = |variables| gemini.run(&[], &[], variables);
    assert!(run(&[]).stderr.contains("had no login"));
    assert_eq!(
        run(&[("GEMINI_API_KEY", "x")]).stdout,
        "gemini-api-key,PROXY"
    );
    gemini.sandbox.write(
        "project/.env",
        "# GOOGLE_GEMINI_BASE_URL=x\nexport GEMINI_API_KEY='x'\n",
    );
    assert_eq!(run(&[]).stdout, "gemini-api-key,PROXY");
    let saved = "// Mine\n{\"security\": {\"auth\": {\"selectedType\": \"oauth-personal\"}}}";
    gemini.sandbox.write("user/.gemini/settings.json", saved);
    assert_eq!(run(&[]).stdout, ",PROXY");
    gemini.sandbox.write(
        "project/.env",
        format!("GOOGLE_GEMINI_BASE_URL={}", gemini.gateway()),
    );
    assert_eq!(run(&[]).stdout, ",");
}

#[test]
fn gemini_clis_other_logins_are_routed_unless_they_have_an_endpoint() {
    let gemini = Agent::new(
        "gemini",
        "echo $CODE_ASSIST_ENDPOINT,$GOOGLE_VERTEX_BASE_URL",
    );
    let run = |variables: &[(&str, &str)]| gemini.run(&[], &[], variables);
    assert_eq!(run(&[]).stdout, "PROXY,PROXY");
    let ran = run(&[
        ("GOOGLE_GENAI_USE_GCA", "true"),
        ("CODE_ASSIST_ENDPOINT", "own"),
    ]);
    assert_eq!(ran.stdout, "own,PROXY");
    assert!(ran.stderr.contains("CODE_ASSIST_ENDPOINT was not changed"));
    let regional = [("GOOGLE_API_KEY", "x"), ("GOOGLE_CLOUD_LOCATION", "eu")];
    assert_eq!(run(&regional).stdout, "PROXY,");
    let gateway = gemini.gateway();
    assert_eq!(
        run(&[("GOOGLE_GEMINI_BASE_URL", &gateway)]).stdout,
        "PROXY,PROXY"
    );
}

#[test]
fn opencodes_google_provider_is_routed_unless_it_has_a_base_url() {
    let opencode = Agent::new("opencode", r#"echo "$OPENCODE_CONFIG_CONTENT""#);
    assert_eq!(opencode.run(&[], &[], &[]).stdout, "");
    let variables = [
        ("GEMINI_API_KEY", "x"),
        ("OPENCODE_CONFIG_CONTENT", r#"{"share":"disabled"}"#),
    ];
    assert_eq!(
        opencode.run(&[], &[], &variables).stdout,
        r#"{"share":"disabled","provider":{"google":{"options":{"baseURL":"PROXY/v1beta"}}}}"#
    );
    let settings =
        json!({ "provider": { "google": { "options": { "baseURL": opencode.gateway() } } } });
    opencode
        .sandbox
        .write("project/opencode.jsonc", settings.to_string());
    let ran = opencode.run(&[], &[], &variables);
    assert_eq!(ran.stdout, variables[1].1);
    assert!(ran.stderr.contains("opencode.jsonc names a base URL"));
}

#[test]
fn opencodes_google_provider_is_left_alone_where_it_may_have_a_base_url() {
    let opencode = Agent::new("opencode", r#"echo "$OPENCODE_CONFIG_CONTENT""#);
    let key = [("GEMINI_API_KEY", "x")];
    let flag = format!("--upstream=gemini={}", opencode.gateway());
    for (google, cause) in [
        (r#"{"api":"own"}"#, "names a base URL"),
        (
            r#"{"models":{"m":{"provider":{"api":"own"}}}}"#,
            "names a base URL",
        ),
        (r#"{"options":{"timeout":{env:N}}}"#, "is no plain JSON"),
    ] {
        let settings = format!(r#"{{"provider":{{"google":{google}}}}}"#);
        opencode.sandbox.write("project/opencode.json", settings);
        let ran = opencode.run(&[], &[], &key);
        assert_eq!(ran.stdout, "");
        assert!(ran.stderr.contains(cause), "{}", ran.stderr);
        assert!(
            opencode
                .run(&[&flag], &[], &key)
                .stdout
                .contains("PROXY/v1beta")
        );
    }
    opencode
        .sandbox
        .write("project/opencode.json", "// Nothing yet\n");
    assert!(opencode.run(&[], &[], &key).stdout.contains("PROXY/v1beta"));
}

#[test]
fn a_command_that_sent_no_conversation_is_told_why() {
    let program = Agent::new("program", "cat; exit ${1:-0}");
    let said = program.run(&[], &[], &[]).stderr;
    assert!(said.contains(SILENCE) && said.contains("must take its base URL from"));
    let ran = program.run(&[], &["3"], &[]);
    assert!(ran.code == Some(3) && ran.stderr.contains("failed with status 3"));
    assert!(
        program
            .post("/v1/embeddings")
            .1
            .contains("routes that are not compressed")
    );
    assert_eq!(program.post("/v1/chat/completions").1, "");
}
