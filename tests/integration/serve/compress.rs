//! `POST /v1/compress`. `.ci/litellm` tries it with LiteLLM itself.

use crate::{
    serve::rig::{Rig, conversation},
    support::payloads,
};
use serde_json::{Value, json};

const COMPRESS: &str = "POST /v1/compress";

fn request(format: &str) -> Value {
    serde_json::from_str(&conversation(format, 1)).unwrap()
}

fn as_gateway(mut request: Value) -> Value {
    request["config"] = json!({ "mode": "lossless" });
    request["gateway"] = json!({ "can_redrive": false });
    request
}

#[test]
fn messages_or_a_whole_request_come_back_as_the_filter_would_print_them() {
    let rig = Rig::new();
    let filtered = |format| rig.sandbox.run(&[], conversation(format, 1)).json();
    let answer = rig.api(COMPRESS, request("chat")).json;
    assert_eq!(answer["messages"], filtered("chat")["messages"]);
    let figure = |key: &str| answer[key].as_u64().unwrap();
    assert!(figure("tokens_saved") > 100);
    assert_eq!(
        figure("tokens_before") - figure("tokens_after"),
        figure("tokens_saved")
    );
    for format in ["chat", "anthropic", "responses"] {
        let answer = rig.api(COMPRESS, as_gateway(request(format))).json;
        assert_eq!(answer["body"], filtered(format));
    }
    let ways = rig.get("/api/context/analytics")["byVia"].take();
    let mut ways = ways.as_array().unwrap().iter();
    assert!(ways.any(|way| way["name"] == "proxy" && way["calls"] == 4));
    assert!(rig.upstream_is_untouched());
}

#[test]
fn a_byte_order_mark_changes_nothing() {
    let rig = Rig::new();
    let body = conversation("chat", 1);
    let answer = |body: &str| rig.send(COMPRESS, &[], body).message().text();
    let messages =
        |body: &str| serde_json::from_str::<Value>(&answer(body)).unwrap()["messages"].take();
    assert_eq!(messages(&format!("\u{feff}{body}")), messages(&body));
}

#[test]
fn nothing_refers_to_a_result_that_the_provider_may_clear() {
    let rig = Rig::new();
    let reads = vec![("cat prices.py".into(), payloads::source_file()); 2];
    let request = payloads::conversation("anthropic", &reads);
    assert_ne!(rig.sandbox.run(&[], request.to_string()).json(), request);
    assert_eq!(
        rig.api(COMPRESS, as_gateway(request.clone())).json["body"],
        request
    );
}

#[test]
fn the_number_of_messages_never_changes() {
    let rig = Rig::with("", &["--style", "terse-prose"], &[]);
    let messages = json!([{ "role": "user", "content": "Why does the build fail?" }]);
    let answer = rig
        .api(COMPRESS, json!({ "model": "gpt-5", "messages": messages }))
        .json;
    assert_eq!(answer["messages"].as_array().unwrap().len(), 1);
}

#[test]
fn a_wrong_request_is_refused_and_not_forwarded() {
    let rig = Rig::new();
    for (line, body, status) in [
        (COMPRESS, "{", 400),
        (COMPRESS, r#"{"messages":"a"}"#, 400),
        (COMPRESS, r#"{"messages":[]}"#, 200),
        ("GET /v1/compress", "", 405),
    ] {
        assert_eq!(
            rig.send(line, &[], body).message().status(),
            status,
            "{body}"
        );
    }
    assert!(rig.upstream_is_untouched());
}
