//! The command line: what it refuses, and `serve -- CMD`.

use crate::{
    serve::rig::{Wire, url, wait_for},
    support::{BINARY, Sandbox, finish},
};
use std::{
    io::{BufRead, BufReader},
    net::{TcpListener, TcpStream},
};

fn mock() -> TcpListener {
    TcpListener::bind("127.0.0.1:0").unwrap()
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
    for (path, upstream, seen) in [
        ("/v1/messages", inherited, "/team/v1/messages"),
        ("/v1/models", configured, "/set/models"),
    ] {
        let mut client = Wire::new(TcpStream::connect(own.trim_start_matches("http://")).unwrap());
        client.write_message(
            &format!("POST {path} HTTP/1.1"),
            &["host: localhost"],
            b"{}",
        );
        upstream.set_nonblocking(true).unwrap();
        assert!(
            Wire::new(wait_for(|| upstream.accept().ok()).0)
                .message()
                .head
                .starts_with(&format!("POST {seen} "))
        );
    }
    let _open = server.stdin.take();
    sandbox.shell(&format!("kill {}", server.id()));
    assert_eq!(server.wait().unwrap().code(), Some(143));
}
