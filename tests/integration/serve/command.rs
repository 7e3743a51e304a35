//! The command line: what it refuses, and `serve -- CMD`.

use crate::{
    serve::rig::{Wire, url, wait_for},
    support::{BINARY, Sandbox, finish},
};
use std::{
    io::{BufRead, BufReader},
    net::{TcpListener, TcpStream},
    process::Child,
};

fn mock() -> TcpListener {
    TcpListener::bind("127.0.0.1:0").unwrap()
}

fn post(url: &str, header: &str) -> Wire {
    let (address, path) = url.trim_start_matches("http://").split_once('/').unwrap();
    let mut client = Wire::new(TcpStream::connect(address).unwrap());
    client.write_message(
        &format!("POST /{path} HTTP/1.1"),
        &["host: localhost", header],
        b"{}",
    );
    client
}

fn next_target(upstream: &TcpListener) -> String {
    upstream.set_nonblocking(true).unwrap();
    let request = Wire::new(wait_for(|| upstream.accept().ok()).0).message();
    request.head.split(' ').nth(1).unwrap().into()
}

/// Starts `serve --` with every upstream set to `usual`, and gives what the command finds in `variable`.
fn wrapped(sandbox: &Sandbox, usual: &TcpListener, variable: &str, value: &str) -> (Child, String) {
    let settings = ["anthropic", "openai", "gemini", "ollama"]
        .map(|name| format!("serve.{name}Upstream = \"{}/{name}\"\n", url(usual)));
    sandbox.write("home/config.toml", settings.concat());
    let script = format!("echo ${variable}; exec cat");
    let mut command = sandbox.program(BINARY);
    command
        .env(variable, value)
        .args(["serve", "--", "sh", "-c", &script]);
    let mut server = command.spawn().unwrap();
    let mut lines = BufReader::new(server.stdout.as_mut().unwrap()).lines();
    let own = lines.next().unwrap().unwrap();
    (server, own)
}

#[test]
fn a_start_that_is_unsafe_or_wrong_is_refused_with_its_cause() {
    let sandbox = Sandbox::new();
    let upstream = mock();
    let taken = upstream.local_addr().unwrap().to_string();
    let root = url(&upstream);
    let refusal = |args: &[&str], token: &str| {
        let mut command = sandbox.program(BINARY);
        command
            .args(["serve", "--upstream", &root])
            .args(args)
            .args(["--", "echo", "ran"]);
        let ran = finish(command.env("OMNICOMPRESS_TOKEN", token), "");
        assert_eq!((ran.code, &*ran.stdout), (Some(2), ""), "{args:?}");
        ran.stderr
    };
    assert!(refusal(&["--listen", "0.0.0.0:0"], "0123456789abcdef").contains("--allow-remote"));
    assert!(
        refusal(&["--listen", "0.0.0.0:0", "--allow-remote"], "").contains("OMNICOMPRESS_TOKEN")
    );
    assert!(refusal(&[], "short").contains("at least 16"));
    assert!(refusal(&["--listen", &taken], "").contains("cannot listen on"));
    assert!(refusal(&["--upstream", &taken], "").contains("must begin with http"));
    assert!(refusal(&["--upstream", &format!("claude={root}")], "").contains("the providers are"));
    assert!(
        !refusal(&["--upstream", &format!("http://dev:secret@{taken}")], "").contains("secret")
    );
    assert!(refusal(&["--mode", "atuo"], "").contains("did you mean"));
    sandbox.write("home/config.toml", "[serve\n");
    assert!(refusal(&[], "").contains("config.toml:1"));
}

#[test]
fn the_command_gets_the_variables_and_gives_the_status() {
    let sandbox = Sandbox::new();
    let upstream = mock();
    let serve = |words: &str| {
        sandbox.shell(&format!(
            "OMNICOMPRESS_TOKEN=0123456789abcdef omnicompress serve --upstream {} -- {words}",
            url(&upstream)
        ))
    };
    let ran = serve(
        "sh -c 'echo $ANTHROPIC_BASE_URL $OPENAI_BASE_URL $GOOGLE_GEMINI_BASE_URL $OMNICOMPRESS_TOKEN; exit 7'",
    );
    let own = ran.stdout.split(' ').next().unwrap();
    assert_eq!(
        (ran.code, &ran.stdout),
        (Some(7), &format!("{own} {own}/v1 {own}\n"))
    );
    assert!(
        own.starts_with("http://127.0.0.1:")
            && ran
                .stderr
                .contains(&format!("{own}/?token=0123456789abcdef"))
    );
    assert_eq!(serve("no-such-program").code, Some(127));
}

#[test]
fn the_commands_own_base_url_becomes_the_upstream_and_a_signal_reaches_it() {
    let sandbox = Sandbox::new();
    let inherited = mock();
    let configured = mock();
    let settings = ["anthropic", "openai", "gemini"]
        .map(|name| format!("serve.{name}Upstream = \"{}/set\"\n", url(&configured)));
    sandbox.write("home/config.toml", settings.concat());
    let mut command = sandbox.program(BINARY);
    command.env("ANTHROPIC_BASE_URL", format!("{}/team", url(&inherited)));
    let mut server = command
        .args([
            "serve",
            "--",
            "sh",
            "-c",
            "echo $ANTHROPIC_BASE_URL; exec cat",
        ])
        .spawn()
        .unwrap();
    let own = BufReader::new(server.stdout.as_mut().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    let address = own.split('/').nth(2).unwrap();
    for (path, upstream, seen) in [
        ("/v1/messages", inherited, "/team/v1/messages"),
        ("/v1/models", configured, "/set/models"),
    ] {
        let _client = post(&format!("http://{address}{path}"), "accept: */*");
        assert_eq!(next_target(&upstream), seen);
    }
    let _open = server.stdin.take();
    sandbox.shell(&format!("kill {}", server.id()));
    assert_eq!(server.wait().unwrap().code(), Some(143));
}

#[test]
fn whatever_is_sent_to_the_commands_own_base_url_reaches_it() {
    let (sandbox, gateway, usual) = (Sandbox::new(), mock(), mock());
    for (variable, base) in [
        ("OPENAI_BASE_URL", "/team/v1"),
        ("ANTHROPIC_BASE_URL", "/team"),
        ("GOOGLE_GEMINI_BASE_URL", "/team"),
    ] {
        let (mut server, own) = wrapped(
            &sandbox,
            &usual,
            variable,
            &format!("{}{base}", url(&gateway)),
        );
        for path in [
            "/chat/completions",
            "/embeddings?a=1",
            "/v1/messages",
            "/v1beta/files",
            "/api/tags",
        ] {
            for header in [
                "x-api-key: gateway",
                "x-goog-api-key: gateway",
                "authorization: Bearer gateway",
                "authorization: Bearer sk-ant-x",
                "authorization: Bearer AIzaX",
            ] {
                let _client = post(&format!("{own}{path}"), header);
                assert_eq!(
                    next_target(&gateway),
                    format!("{base}{path}"),
                    "{variable} {header}"
                );
            }
        }
        server.wait().unwrap();
    }
}

#[test]
fn a_command_whose_conversation_was_refused_is_told_why() {
    let (sandbox, usual) = (Sandbox::new(), mock());
    let (server, own) = wrapped(&sandbox, &usual, "OPENAI_BASE_URL", "");
    let mut client = post(
        &format!("{own}/responses"),
        "authorization: Bearer sk-ant-x",
    );
    assert_eq!(client.message().status(), 400);
    drop(client);
    let said = String::from_utf8(server.wait_with_output().unwrap().stderr).unwrap();
    assert!(
        said.contains("no conversation came through the proxy: one was refused")
            && said.contains("carries a credential for Anthropic"),
        "{said}"
    );
}
