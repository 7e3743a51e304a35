//! Which upstream a request reaches, under which path, and with whose credentials.

use crate::serve::rig::{Exchange, Rig, Wire, conversation, url, wait_for};
use std::net::TcpListener;

const SERVICES: [&str; 7] = [
    "anthropic",
    "openai",
    "gemini",
    "vertex",
    "code-assist",
    "chatgpt",
    "ollama",
];
const VERTEX: &str = "/projects/p/locations/us-east5/publishers/anthropic/models";

/// A server with a mock for each service.
struct Apart {
    rig: Rig,
    mocks: [TcpListener; SERVICES.len()],
}

impl Apart {
    fn new() -> Self {
        let mocks = SERVICES.map(|_| TcpListener::bind("127.0.0.1:0").unwrap());
        let mut flags = Vec::new();
        for (name, mock) in SERVICES.iter().zip(&mocks) {
            mock.set_nonblocking(true).unwrap();
            flags.push(format!("--upstream={name}={}", url(mock)));
        }
        let flags: Vec<&str> = flags.iter().map(String::as_str).collect();
        let rig = Rig::with("", &flags, &[]);
        Self { rig, mocks }
    }

    /// The service that gets the request, or the status with which it is refused.
    fn destination(&self, target: &str, headers: &[&str]) -> Result<&'static str, u16> {
        let mut client = self.rig.send(&format!("POST {target}"), headers, "{}");
        client.0.get_ref().set_nonblocking(true).unwrap();
        wait_for(|| {
            for (name, mock) in SERVICES.into_iter().zip(&self.mocks) {
                if let Ok((stream, _)) = mock.accept() {
                    Wire::new(stream).message();
                    return Some(Ok(name));
                }
            }
            client.0.get_ref().peek(&mut [0]).ok()?;
            client.0.get_ref().set_nonblocking(false).unwrap();
            Some(Err(client.message().status()))
        })
    }
}

#[test]
fn no_path_takes_a_credential_to_another_provider() {
    let apart = Apart::new();
    let google = &["gemini", "vertex", "code-assist"][..];
    let credentials = [
        ("", "x-api-key: key", &["anthropic"][..]),
        ("", "authorization: Bearer sk-ant-oat01-x", &["anthropic"]),
        (
            "",
            "api-key: sk-ant-api03-xxxxxxxxxxxxxxxxx",
            &["anthropic"],
        ),
        (
            "?token=sk%2Dant-api03-xxxxxxxxxxxxxxxxx",
            "accept: */*",
            &["anthropic"],
        ),
        ("", "x-goog-api-key: key", google),
        ("", "authorization: bearer ya29.x", google),
        ("", "authorization: Bearer AIzaX", google),
        ("?alt=sse&key=key", "accept: */*", google),
        ("?access_token=token", "accept: */*", google),
    ];
    let raw_predict = format!("/v1{VERTEX}/m:rawPredict");
    for (query, header, own) in credentials {
        for path in [
            "/v1/messages",
            "/v1/chat/completions",
            "/v1/responses",
            "/v1/models",
            "/v1beta/openai/chat/completions",
            "/v1beta/models/m:generateContent",
            "/v1internal:loadCodeAssist",
            &raw_predict,
            "/api/chat",
            "/unknown",
        ] {
            for mark in [
                "user-agent: OpenAI/JS",
                "anthropic-beta: b",
                "chatgpt-account-id: a",
                "upgrade: h2c",
                "upgrade: websocket",
            ] {
                match apart.destination(&format!("{path}{query}"), &[header, mark]) {
                    Ok(service) => assert!(own.contains(&service), "{path}{query} {header} {mark}"),
                    Err(status) => assert!([400, 426].contains(&status)),
                }
            }
        }
    }
    let both = ["x-api-key: sk-ant-x", "x-goog-api-key: key"];
    let refusal = apart.rig.send("GET /v1/models", &both, "").message().text();
    assert!(
        refusal.contains("carries a credential for Anthropic") && !refusal.contains("sk-ant-x")
    );
}

#[test]
fn a_path_that_only_openai_has_goes_to_no_other_service() {
    let apart = Apart::new();
    for path in ["/v1/embeddings", "/v1/audio/speech", "/v1/responses/r"] {
        assert_eq!(apart.destination(path, &["x-api-key: gateway"]), Err(400));
    }
}

#[test]
fn each_client_reaches_its_service() {
    let apart = Apart::new();
    let oauth = "authorization: Bearer ya29.x";
    let openai = "authorization: Bearer sk-proj-x";
    let raw_predict = format!("{VERTEX}/m:streamRawPredict");
    for (target, headers, service) in [
        ("/messages", &["x-api-key: key"][..], "anthropic"),
        (
            "/api/hello",
            &["authorization: Bearer sk-ant-x"],
            "anthropic",
        ),
        (
            &raw_predict,
            &[oauth, "anthropic-version: 2023-06-01"],
            "vertex",
        ),
        (
            "/v1/projects/p/locations/l/endpoints/openapi/chat/completions",
            &[oauth],
            "vertex",
        ),
        (
            "/v1beta/openai/chat/completions",
            &["authorization: Bearer key", "user-agent: OpenAI/JS"],
            "gemini",
        ),
        ("/v1beta/interactions", &["x-goog-api-key: key"], "gemini"),
        ("/v1/unknown", &[oauth], "gemini"),
        ("/v1internal:generateContent", &[oauth], "code-assist"),
        ("/v1internal/operations/1", &[oauth], "code-assist"),
        ("/v1/responses", &["ChatGPT-Account-ID: a"], "chatgpt"),
        ("/v1/models", &["ChatGPT-Account-ID: a"], "chatgpt"),
        ("/api/chat", &[], "ollama"),
        ("/api/tags", &[], "ollama"),
        // These only look like another provider's.
        (
            "/v1/responses",
            &["authorization: Bearer sk-proj-AIza_sk-ant-x"],
            "openai",
        ),
        (
            "/v1/responses?monkey=1",
            &[openai, "x-cwd: /home/AIzawa"],
            "openai",
        ),
        (
            "/v1/chat/completions",
            &[openai, "x-api-key: gateway"],
            "openai",
        ),
        (
            "/v1/responses?user=ya29.b",
            &[openai, "x-user: AIzawa", "x-title: AQ.bot"],
            "openai",
        ),
        ("/api/chat/completions", &[openai], "openai"),
        ("/v1/threads/t/messages", &[openai], "openai"),
    ] {
        assert_eq!(apart.destination(target, headers), Ok(service), "{target}");
    }
}

#[test]
fn a_path_without_its_version_gets_it_and_is_compressed() {
    let rig = Rig::new();
    for (format, path, version) in [
        ("anthropic", "/messages", "/v1"),
        ("anthropic", "/messages/count_tokens?beta=true", "/v1"),
        ("anthropic", &format!("{VERTEX}/m:rawPredict"), "/v1"),
        (
            "gemini",
            "/models/m:streamGenerateContent?alt=sse",
            "/v1beta",
        ),
        ("responses", "/responses", ""),
    ] {
        let body = conversation(format, 2);
        let seen = rig.exchange(&format!("POST {path}"), &[], &body).seen;
        assert!(
            seen.head.starts_with(&format!("POST {version}{path} ")),
            "{}",
            seen.head
        );
        assert!(seen.body.len() < body.len() * 2 / 3, "{path}");
    }
}

#[test]
fn geminis_other_paths_get_their_version_too() {
    let rig = Rig::new();
    for path in [
        "/cachedContents",
        "/fileSearchStores/s:importFile",
        "/corpora",
        "/operations/1",
    ] {
        let seen = rig
            .exchange(&format!("POST {path}"), &["x-goog-api-key: key"], "{}")
            .seen;
        assert!(
            seen.head.starts_with(&format!("POST /v1beta{path} ")),
            "{}",
            seen.head
        );
    }
}

#[test]
fn an_interaction_is_taken_for_a_conversation() {
    let rig = Rig::new();
    let body = r#"{"model":"gemini-3-pro","input":"Hello"}"#;
    for path in [
        "/v1beta/interactions",
        "/v1beta1/projects/p/locations/global/interactions",
    ] {
        let Exchange { seen, answer } = rig.exchange(&format!("POST {path}"), &[], body);
        assert_eq!(
            (&*seen.text(), answer.plan()),
            (body, "auto; source=default")
        );
    }
    let cancelled = rig.exchange("POST /v1beta/interactions/1/cancel", &[], "");
    assert_eq!(cancelled.answer.plan(), "");
}

#[test]
fn vertex_names_the_model_in_the_path() {
    let rig = Rig::with("exclusions = ['claude-opus-*']", &[], &[]);
    let body = conversation("anthropic", 2).replace(
        r#""model":"claude-sonnet-4-5""#,
        r#""anthropic_version":"vertex-2023-10-16""#,
    );
    let is_changed = |model: &str| {
        let line = format!("POST /v1{VERTEX}/{model}:rawPredict");
        rig.exchange(&line, &[], &body).seen.text() != body
    };
    assert!(is_changed("claude-haiku-4-5@20251001") && !is_changed("claude-opus-4-5%4020251101"));
}
