//! What reaches the upstream, and what comes back.

use crate::{
    serve::rig::{Exchange, MESSAGES, Rig, conversation, gzip, url, wait_for, zstd},
    support::payloads,
};
use serde_json::{Value, json};
use std::{fs, net::TcpListener};

const ROUTES: [(&str, &str); 14] = [
    ("anthropic", "/v1/messages?beta=true"),
    ("anthropic", "/v1/messages/count_tokens"),
    ("chat", "/v1/chat/completions"),
    ("responses", "/v1/responses"),
    ("responses", "/v1/responses/input_tokens"),
    ("gemini", "/v1beta/models/gemini-3-pro:generateContent"),
    (
        "gemini",
        "/v1beta/models/gemini-3-pro:streamGenerateContent?alt=sse",
    ),
    ("gemini", "/v1beta/models/gemini-3-pro:countTokens"),
    ("gemini", "/v1internal:streamGenerateContent?alt=sse"),
    ("responses", "/v1/responses/compact"),
    (
        "anthropic",
        "/v1/projects/p/locations/eu/publishers/anthropic/models/m:rawPredict",
    ),
    (
        "anthropic",
        "/v1/projects/p/locations/eu/publishers/anthropic/models/m:streamRawPredict",
    ),
    ("chat", "/v1beta/openai/chat/completions"),
    ("chat", "/api/chat"),
];

#[test]
fn each_chat_route_sends_what_the_filter_would_print() {
    let rig = Rig::new();
    for (format, path) in ROUTES {
        let body = conversation(format, 2);
        let Exchange { seen, answer } = rig.exchange(&format!("POST {path}"), &[], &body);
        assert!(
            seen.head.starts_with(&format!("POST {path} HTTP/1.1")),
            "{}",
            seen.head
        );
        assert!(seen.body.len() < body.len() * 2 / 3, "{path}");
        assert_eq!(seen.text(), rig.sandbox.run(&[], &body).stdout);
        assert_eq!(answer.plan(), "auto; source=default");
    }
}

#[test]
fn a_growing_conversation_keeps_its_prefix() {
    let rig = Rig::new();
    for (format, path) in ROUTES {
        let mut before = Vec::new();
        for runs in 1..4 {
            let seen = rig
                .exchange(&format!("POST {path}"), &[], conversation(format, runs))
                .seen;
            let turns = payloads::turns(&serde_json::from_slice(&seen.body).unwrap()).clone();
            assert!(
                turns.len() > before.len() && turns.starts_with(&before),
                "{path}"
            );
            before = turns;
        }
    }
}

#[test]
fn other_routes_pass_untouched() {
    let rig = Rig::new();
    let body = conversation("chat", 2);
    for line in [
        "POST /v1/embeddings",
        "POST /v1/threads/t/messages",
        "POST /v1/messages/batches",
        "PUT /v1/responses",
        "GET /v1/models?a=%20",
    ] {
        let Exchange { seen, answer } = rig.exchange(line, &["accept-encoding: br"], &body);
        assert!(seen.head.starts_with(line) && seen.text() == body, "{line}");
        assert_eq!(
            (seen.header("accept-encoding"), answer.plan()),
            (Some("br"), "")
        );
    }
}

#[test]
fn encoded_bodies_are_compressed_too() {
    let rig = Rig::new();
    let body = conversation("anthropic", 2);
    let expected = rig.exchange(MESSAGES, &[], &body).seen.text();
    let (start, end) = body.split_at(500);
    for (encoding, bytes) in [
        ("gzip", gzip(&body)),
        ("zstd", zstd(&body)),
        ("zstd", [zstd(start), zstd(end)].concat()),
    ] {
        let seen = rig
            .exchange(MESSAGES, &[&format!("content-encoding: {encoding}")], bytes)
            .seen;
        assert_eq!(
            (seen.text(), seen.header("content-encoding")),
            (expected.clone(), None)
        );
    }
}

#[test]
fn what_cannot_be_compressed_goes_as_it_came() {
    let rig = Rig::new();
    let body = conversation("anthropic", 2).into_bytes();
    for (header, bytes) in [
        ("content-type: application/json", body[..900].to_vec()),
        ("content-type: application/json", Vec::new()),
        ("content-encoding: gzip", gzip(&body)[..200].to_vec()),
        ("content-encoding: zstd", body.clone()),
        ("content-encoding: br", body.clone()),
        ("content-md5: Q2hlY2s=", body.clone()),
    ] {
        let Exchange { seen, answer } = rig.exchange(MESSAGES, &[header], &bytes);
        assert!(seen.body == bytes && seen.head.contains(header), "{header}");
        assert_eq!(
            (answer.status(), answer.plan()),
            (200, "off; source=fallback")
        );
    }
}

#[test]
fn headers_go_both_ways_and_a_429_comes_back_whole() {
    let rig = Rig::new();
    let sent = [
        "X-Api-Key: key",
        "anthropic-version: 2026-10-21",
        "anthropic-beta: a",
        "anthropic-beta: b",
    ];
    let ours = [
        "connection: x-hop",
        "x-hop: 1",
        "x-omniroute-compression: safe",
        "accept-encoding: gzip, br",
    ];
    let mut client = rig.send(
        MESSAGES,
        &[sent, ours].concat(),
        conversation("anthropic", 2),
    );
    let returned = ["Retry-After: 7", "set-cookie: a=1", "set-cookie: b=2"];
    let seen = rig.answer("429 Slow Down", &returned, "{ \"error\": \"rate\" }");
    assert!(
        sent.iter().all(|header| seen.head.contains(header)),
        "{}",
        seen.head
    );
    assert!(!seen.head.contains("x-hop") && seen.plan().is_empty());
    assert_eq!(
        seen.header("host"),
        url(&rig.upstream).strip_prefix("http://")
    );
    assert_eq!(seen.header("accept-encoding"), Some("gzip"));
    let answer = client.message();
    assert!(
        answer.head.starts_with("HTTP/1.1 429 Slow Down")
            && returned.iter().all(|it| answer.head.contains(it))
    );
    assert!(answer.text() == "{ \"error\": \"rate\" }" && rig.upstream_is_untouched());
}

#[test]
fn the_header_picks_the_plan() {
    let settings = "activeProfile = \"tidy\"\nexclusions = [\"gemini-3-*\"]\nprofiles.tidy.pipeline = [\"lite\"]\n\
                    profiles.Tests = { pipeline = [\"rtk\"], models = [\"gpt-*\"] }";
    let rig = Rig::with(settings, &[], &[]);
    let body = conversation("anthropic", 1);
    for (asked, plan, changes) in [
        ("off", "off; source=request-header", false),
        ("default", "auto; source=request-header", true),
        ("SAFE", "safe; source=request-header", false),
        ("engine:rtk", "engine:rtk; source=request-header", true),
        ("tests", "stacked; source=request-header", true),
        ("allow-lossy", "stacked; source=active-profile", false),
        ("engine:nothing", "stacked; source=active-profile", false),
        ("näught", "stacked; source=active-profile", false),
    ] {
        let Exchange { seen, answer } = rig.exchange(
            MESSAGES,
            &[&format!("x-omniroute-compression: {asked}")],
            &body,
        );
        assert_eq!(
            (answer.plan(), seen.text() != body),
            (plan, changes),
            "{asked}"
        );
    }
    let plan_of = |(format, path)| {
        rig.exchange(&format!("POST {path}"), &[], conversation(format, 1))
            .answer
            .plan()
            .to_string()
    };
    assert_eq!(
        [ROUTES[2], ROUTES[5]].map(plan_of),
        ["stacked; source=routing-override", "off; source=off"]
    );

    let bypassed = Rig::with("", &[], &[("OMNICOMPRESS_MODE", "off")]);
    assert_eq!(
        bypassed
            .exchange(MESSAGES, &["x-omniroute-compression: rtk"], &body)
            .seen
            .text(),
        body
    );
}

#[test]
fn a_conversation_is_left_alone_once_only_its_original_is_accepted() {
    let rig = Rig::new();
    let original = gzip(conversation("anthropic", 2));
    let mut client = rig.send(MESSAGES, &["content-encoding: gzip"], &original);
    assert_ne!(
        rig.answer("400 Bad Request", &[], "bound to a different conversation")
            .body,
        original
    );
    let second = rig.answer("200 OK", &[], "accepted");
    assert!(second.body == original && second.header("content-encoding") == Some("gzip"));
    let answer = client.message();
    assert_eq!(
        (&*answer.text(), answer.plan()),
        ("accepted", "off; source=fallback")
    );

    let later =
        conversation("anthropic", 3).replace("careful engineer", "careful engineer, on a new day");
    assert_eq!(rig.exchange(MESSAGES, &[], &later).seen.text(), later);
    let same_task = later.replace("cargo test", "cargo test --all");
    assert_eq!(
        rig.exchange(MESSAGES, &[], same_task).answer.plan(),
        "auto; source=default"
    );
    let modes = rig.get("/api/context/analytics")["byMode"].take();
    assert_eq!(
        (
            &modes[1]["name"],
            &modes[1]["calls"],
            &modes[1]["savedTokens"]
        ),
        (&json!("off"), &json!(2), &json!(0))
    );
}

#[test]
fn if_the_original_fails_too_the_first_400_stands_and_nothing_changes() {
    let rig = Rig::new();
    let body = conversation("anthropic", 2);
    for status in ["400 Bad Request", "413 Too Large"] {
        let mut client = rig.send(MESSAGES, &[], &body);
        assert_ne!(
            rig.answer("400 Bad Request", &["request-id: first"], "the first")
                .text(),
            body
        );
        let second = rig.answer(status, &[], "the second");
        let answer = client.message();
        assert_eq!(
            (
                answer.status(),
                answer.header("request-id"),
                &*answer.text()
            ),
            (400, Some("first"), "the first")
        );
        assert!(second.text() == body && rig.upstream_is_untouched());
    }
    let mut unchanged = rig.send(MESSAGES, &["x-omniroute-compression: off"], &body);
    rig.answer("400 Bad Request", &[], "");
    assert!(unchanged.message().status() == 400 && rig.upstream_is_untouched());
}

#[test]
fn a_passing_error_on_the_retry_is_relayed_so_that_the_client_tries_again() {
    let rig = Rig::new();
    let body = conversation("anthropic", 2);
    let refused = || {
        let client = rig.send(MESSAGES, &[], &body);
        assert_ne!(rig.answer("400 Bad Request", &[], "the first").text(), body);
        client
    };
    for status in [408, 409, 429, 500, 529] {
        let mut client = refused();
        rig.answer(
            &format!("{status} Later"),
            &["retry-after: 3"],
            "the second",
        );
        let answer = client.message();
        assert_eq!(
            (
                answer.status(),
                answer.header("retry-after"),
                &*answer.text()
            ),
            (status, Some("3"), "the second")
        );
    }
    let mut client = refused();
    drop(rig.receive());
    assert_eq!(client.message().status(), 502);
}

#[test]
fn compaction_is_added_to_the_usage_once() {
    let rig = Rig::new();
    let step = |kind: &str| json!({ "type": kind, "input_tokens": 700, "cache_read_input_tokens": 50, "output_tokens": 30 });
    let start = json!({ "message": { "usage": { "input_tokens": 11, "iterations": [step("compaction")] } } });
    let end = json!({ "usage": { "output_tokens": 5, "iterations": [step("compaction"), step("message")] } });
    let mut client = rig.send(MESSAGES, &[], conversation("anthropic", 1));
    rig.answer(
        "200 OK",
        &["content-type: text/event-stream"],
        format!("data: {start}\n\ndata: {end}\n\n"),
    );
    client.message();
    let usage = wait_for(|| {
        Some(rig.get("/api/context/analytics")["provider"].take()).filter(Value::is_object)
    });
    assert_eq!(
        usage,
        json!({ "input": 711, "cacheRead": 50, "output": 35 })
    );
}

#[test]
fn dropped_thinking_is_told_once_for_a_conversation() {
    let mut rig = Rig::new();
    let changes = |kind: &str, reason: &str, count: usize| {
        let change = json!({ "type": kind, "path": "messages.1.content.0", "reason": reason });
        json!({ "input_transformations": vec![change; count], "usage": { "input_tokens": 1 } })
    };
    let dropped = changes("thinking_dropped", "prefix_binding_mismatch", 400);
    let answers = [
        (
            "lint",
            changes("thinking_mismatch_allowed", "prefix_binding_mismatch", 1),
        ),
        (
            "doc",
            json!({ "content": [{ "input": dropped }], "usage": { "input_tokens": 1 } }),
        ),
        ("test", dropped.clone()),
        ("test", dropped.clone()),
        (
            "bench",
            json!({ "message": changes("thinking_dropped", "model_binding_mismatch", 1) }),
        ),
        ("bench", dropped),
    ];
    for (task, answer) in &answers {
        let body = conversation("anthropic", 2).replace("cargo test", &format!("cargo {task}"));
        let mut client = rig.send(MESSAGES, &[], body);
        rig.answer("200 OK", &[], answer.to_string());
        assert_eq!(client.message().text(), answer.to_string());
    }
    wait_for(|| {
        (rig.get("/api/context/analytics")["provider"]["input"] == answers.len()).then_some(())
    });
    rig.server.kill().unwrap();
    let said = std::io::read_to_string(rig.server.stderr.take().unwrap()).unwrap();
    let [ours, theirs, ours_after_theirs] = said.lines().collect::<Vec<_>>()[..] else {
        panic!("{said}")
    };
    assert!(ours.contains("(400 blocks), because the text before it has changed"));
    assert_eq!(ours_after_theirs, ours);
    assert!(theirs.contains("(1 block)") && theirs.contains("Compression is not the cause"));
}

#[test]
fn reported_usage_reaches_the_ledger_and_credentials_reach_no_file() {
    let mut rig = Rig::new();
    let body = conversation("anthropic", 2);
    let report =
        gzip(r#"{"usage":{"input_tokens":11,"cache_read_input_tokens":900,"output_tokens":5}}"#);
    for (path, status) in [
        ("/count_tokens", "200 OK"),
        ("", "500 Oops"),
        ("?key=secret-key", "200 OK"),
    ] {
        let mut client = rig.send(
            &format!("{MESSAGES}{path}"),
            &["x-api-key: secret-key"],
            &body,
        );
        rig.answer(status, &["content-encoding: gzip"], &report);
        assert_eq!(client.message().body, report);
    }
    let summary = wait_for(|| {
        Some(rig.get("/api/context/analytics?since=24h")).filter(|it| it["provider"] != Value::Null)
    });
    assert_eq!(
        summary["provider"],
        json!({ "input": 11, "cacheRead": 900, "output": 5 })
    );
    assert_eq!(
        (&summary["totalRequests"], &summary["byVia"][0]["name"]),
        (&json!(1), &json!("proxy"))
    );
    assert!(summary["totalTokensSaved"].as_u64().unwrap() > 300);

    assert_eq!(
        rig.sandbox.run(&["stats", "--json"], "").json()["provider"],
        summary["provider"]
    );

    rig.server.kill().unwrap();
    assert_eq!(
        std::io::read_to_string(rig.server.stderr.take().unwrap()).unwrap(),
        ""
    );
    assert!(fs::exists(rig.sandbox.path("home/usage-v1/current.jsonl")).unwrap());
    assert_eq!(
        rig.sandbox
            .shell(&format!("grep -r -e secret-key -e {} ..", rig.token))
            .code,
        Some(1)
    );
}

#[test]
fn each_provider_has_its_own_upstream_whatever_the_request_says() {
    let other = TcpListener::bind("127.0.0.1:0").unwrap();
    other.set_nonblocking(true).unwrap();
    let rig = Rig::with("", &["--upstream", &format!("gemini={}", url(&other))], &[]);
    let forwarded = format!("x-forwarded-host: {}", other.local_addr().unwrap());
    let seen = rig
        .exchange(&format!("GET {}/v1/models", url(&other)), &[&forwarded], "")
        .seen;
    assert!(seen.head.starts_with("GET /v1/models ") && other.accept().is_err());
    let _client = rig.send("GET /v1beta/models", &[], "");
    wait_for(|| other.accept().ok());
    assert!(rig.upstream_is_untouched());
}

#[test]
fn a_websocket_is_declined_so_that_the_client_falls_back() {
    let rig = Rig::new();
    let answer = rig
        .send(
            "GET /v1/responses",
            &["connection: Upgrade", "upgrade: websocket"],
            "",
        )
        .message();
    assert!(answer.status() == 426 && rig.upstream_is_untouched());
}
