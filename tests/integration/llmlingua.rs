//! `models` against a hub on loopback, and the engine without a model or a runtime. `.ci/llmlingua` runs inference.

use crate::support::{BINARY, Ran, Sandbox, finish};
use serde_json::{Value, json};
use sha2::Digest;
use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    sync::mpsc::{Receiver, channel},
};

const PROSE: &str = "I was just wondering whether you could have a look at the report that the team wrote last week.\n";
const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
const TINYBERT: &str = "home/models/tinybert";

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    OtherBytes,
    CutShort,
    NoHash,
}

/// Answers as the hub does: small files at once, a large one by a redirect. Only the graph suffers `fault`.
fn hub(fault: Fault) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let path = request[0].split(' ').nth(1).unwrap();
            let (status, header, body) = match path {
                _ if path.ends_with(".json") => (
                    200,
                    format!(
                        "ETag: W/\"{}\"",
                        hex::encode(sha1::Sha1::digest("blob 2\0{}"))
                    ),
                    "{}",
                ),
                _ if path.ends_with(&format!("{COMMIT}/onnx/model.onnx")) => {
                    let hash = if fault == Fault::NoHash {
                        "1".into()
                    } else {
                        hex::encode(sha2::Sha256::digest("graph"))
                    };
                    (
                        302,
                        format!("Location: /blob\r\nX-Linked-ETag: \"{hash}\""),
                        "",
                    )
                }
                "/blob" => (
                    200,
                    "ETag: \"2\"".into(),
                    if fault == Fault::OtherBytes {
                        "other"
                    } else {
                        "graph"
                    },
                ),
                _ => (404, "X-Error-Code: EntryNotFound".into(), ""),
            };
            let length = body.len() + usize::from(path == "/blob" && fault == Fault::CutShort);
            let body = if request[0].starts_with("HEAD") {
                ""
            } else {
                body
            };
            let head =
                format!("X-Repo-Commit: {COMMIT}\r\nContent-Length: {length}\r\nConnection: close");
            _ = write!(
                stream,
                "HTTP/1.1 {status} Status\r\n{header}\r\n{head}\r\n\r\n{body}"
            );
        }
    });
    address
}

/// Gives each request the status and headers that `answer` has for its number and path. Reports the requests' heads.
fn front(answer: impl Fn(usize, &str) -> String + Send + 'static) -> (String, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let (sender, heads) = channel();
    std::thread::spawn(move || {
        for (number, mut stream) in listener.incoming().flatten().enumerate() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            _ = sender.send(request.join("\n"));
            let answer = answer(number, request[0].split(' ').nth(1).unwrap());
            _ = write!(
                stream,
                "HTTP/1.1 {answer}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
            );
        }
    });
    (address, heads)
}

fn pull_with_token(endpoint: &str) -> Ran {
    let sandbox = Sandbox::new();
    let mut command = sandbox.program(BINARY);
    command
        .env("HF_ENDPOINT", endpoint)
        .env("HF_TOKEN", "hf_secret")
        .env("ORT_DYLIB_PATH", sandbox.path("runtime"));
    finish(command.args(["models", "pull", "tinybert"]), "")
}

/// Runs the binary with a runtime that is not there, whatever the machine has.
fn run(sandbox: &Sandbox, args: &[&str], input: &str) -> Ran {
    finish(
        sandbox
            .program(BINARY)
            .env("ORT_DYLIB_PATH", sandbox.path("runtime"))
            .args(args),
        input,
    )
}

fn pull(sandbox: &Sandbox, name: &str, fault: Fault) -> Ran {
    let mut command = sandbox.program(BINARY);
    command
        .env("HF_ENDPOINT", hub(fault))
        .env("ORT_DYLIB_PATH", sandbox.path("runtime"));
    finish(command.args(["models", "pull", name]), "")
}

fn tinybert(sandbox: &Sandbox) -> Value {
    run(sandbox, &["models", "list", "--json"], "").json()[1].clone()
}

fn folders(sandbox: &Sandbox) -> usize {
    fs::read_dir(sandbox.path("home/models"))
        .unwrap()
        .flatten()
        .filter(|entry| entry.path().is_dir())
        .count()
}

/// What the engine says as it passes the text through.
fn complaint(sandbox: &Sandbox) -> String {
    let ran = run(sandbox, &["--pipeline", "llmlingua"], PROSE);
    assert_eq!((ran.stdout.as_str(), ran.code), (PROSE, Some(0)));
    assert!(
        ran.stderr
            .starts_with("omnicompress: llmlingua left text as it was: "),
        "{}",
        ran.stderr
    );
    ran.stderr
}

#[test]
fn a_model_is_pulled_listed_and_removed() {
    let sandbox = Sandbox::new();
    assert_eq!(tinybert(&sandbox)["state"], "not installed");
    sandbox.write(
        "home/models/tinybert.partial/model.onnx",
        "left by an interrupted pull",
    );
    let pulled = pull(
        &sandbox,
        "atjsh/llmlingua-2-js-tinybert-meetingbank",
        Fault::None,
    );
    assert_eq!(pulled.code, Some(0), "{}", pulled.stderr);
    assert!(
        pulled
            .stdout
            .contains("config set llmlingua.model tinybert")
            && pulled.stderr.contains("ONNX Runtime")
    );
    let graph = sandbox.path(TINYBERT).join("model.onnx");
    assert_eq!(
        (
            fs::read_to_string(&graph).unwrap().as_str(),
            folders(&sandbox)
        ),
        ("graph", 1)
    );
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&graph.metadata().unwrap()) & 0o077,
        0
    );
    let listed = tinybert(&sandbox);
    assert_eq!(
        (&listed["state"], &listed["commit"]),
        (&json!("installed"), &json!(COMMIT))
    );
    assert!(
        pull(&sandbox, "tinybert", Fault::OtherBytes)
            .stdout
            .contains("already installed")
    );

    assert_eq!(
        run(&sandbox, &["models", "remove", "tinybert"], "").stdout,
        "tinybert was removed\n"
    );
    assert_eq!(
        run(&sandbox, &["models", "remove", "tinybert"], "").stdout,
        "tinybert is not installed\n"
    );
    assert_eq!(folders(&sandbox), 0);
}

#[test]
fn a_pull_waits_and_follows_redirects_and_only_the_hub_sees_the_token() {
    let files = hub(Fault::None);
    let (store, at_store) = front(move |_, path| format!("302 Found\r\nLocation: {files}{path}"));
    let (endpoint, at_hub) = front(move |number, path| match path.strip_prefix("/renamed") {
        _ if number % 4 == 0 => "429 Wait\r\nRetry-After: 0".into(),
        _ if number % 4 == 2 => "503 Busy\r\nRetry-After: 0".into(),
        Some(rest) => format!("307 Moved\r\nLocation: {store}{rest}"),
        None => format!("307 Moved\r\nLocation: /renamed{path}"),
    });
    let ran = pull_with_token(&endpoint);
    assert_eq!(ran.code, Some(0), "{}", ran.stderr);
    let has_token = |head: String| head.contains("authorization: Bearer hf_secret");
    assert!(at_hub.try_iter().all(has_token));
    assert!(!at_store.try_iter().any(|head| head.contains("hf_secret")));
}

#[test]
fn a_pull_gives_up_and_says_why() {
    for (answer, requests, message) in [
        ("500 Oops\r\nRetry-After: 0", 6, "status 500"),
        ("302 Found\r\nLocation: again", 11, "redirected more than"),
        ("401 No", 1, "HF_TOKEN"),
    ] {
        let (endpoint, heads) = front(move |_, _| answer.into());
        let ran = pull_with_token(&endpoint);
        assert!(
            ran.code == Some(2) && ran.stderr.contains(message),
            "{}",
            ran.stderr
        );
        assert!(heads.try_iter().count() == requests && !ran.stderr.contains("hf_secret"));
    }
}

#[test]
fn a_refusal_by_the_store_is_not_blamed_on_the_token() {
    let (store, _at_store) = front(|_, _| "403 No".into());
    let (endpoint, _at_hub) =
        front(move |_, _| format!("302 Found\r\nLocation: {store}/file?sig=secret"));
    let said = pull_with_token(&endpoint).stderr;
    assert!(
        said.contains("status 403 from 127.0.0.1, to which the hub redirects"),
        "{said}"
    );
    assert!(!said.contains("HF_TOKEN") && !said.contains("secret"));
}

#[test]
fn a_download_that_cannot_be_verified_installs_nothing() {
    for (name, fault, message) in [
        ("tinybert", Fault::OtherBytes, "has the hash"),
        ("tinybert", Fault::CutShort, "cannot download"),
        ("tinybert", Fault::NoHash, "no hash"),
        // The hub's own hash is right here, but is not the pinned one.
        ("bert-multilingual", Fault::None, "has the hash"),
    ] {
        let sandbox = Sandbox::new();
        let ran = pull(&sandbox, name, fault);
        assert!(
            ran.code == Some(2) && ran.stderr.contains(message),
            "{}",
            ran.stderr
        );
        assert_eq!(folders(&sandbox), 0);
    }
}

#[test]
fn a_damaged_model_is_named_and_a_pull_repairs_it() {
    let sandbox = Sandbox::new();
    sandbox.write("home/config.toml", "llmlingua.model = 'tinybert'");
    pull(&sandbox, "tinybert", Fault::None);
    sandbox.write(&format!("{TINYBERT}/model.onnx"), "gra");
    assert_eq!(tinybert(&sandbox)["state"], "damaged");
    assert!(
        complaint(&sandbox)
            .contains("model.onnx is damaged; run: omnicompress models pull tinybert")
    );
    let graph = sandbox.write(&format!("{TINYBERT}/model.onnx"), "grape");
    pull(&sandbox, "tinybert", Fault::None);
    assert_eq!(fs::read_to_string(graph).unwrap(), "graph");
}

#[test]
fn doctor_says_what_is_missing_and_minds_only_if_it_is_needed() {
    let sandbox = Sandbox::new();
    let findings = |settings: &str| {
        sandbox.write("home/config.toml", settings);
        let report = run(&sandbox, &["doctor", "--json"], "").json();
        report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["area"] == "models")
            .cloned()
            .collect::<Vec<_>>()
    };
    for (settings, status) in [
        ("", "ok"),
        ("ultraEngine = 'slm'", "problem"),
        ("profiles.own.pipeline = ['llmlingua']", "problem"),
    ] {
        let [runtime, model] = &findings(settings)[..] else {
            panic!("two findings were expected")
        };
        assert!(
            runtime["status"] == status && runtime.to_string().contains("pip install"),
            "{runtime}"
        );
        assert!(
            model["status"] == status
                && model.to_string().contains("models pull bert-multilingual"),
            "{model}"
        );
    }
    pull(&sandbox, "tinybert", Fault::None);
    sandbox.write(&format!("{TINYBERT}/model.onnx"), "grape");
    let damaged = &findings("llmlingua.model = 'tinybert'")[1];
    assert!(
        damaged["message"]
            .as_str()
            .unwrap()
            .ends_with("model.onnx is damaged"),
        "{damaged}"
    );
    assert_eq!(damaged["fix"], "run: omnicompress models pull tinybert");
}

#[test]
fn a_wrong_name_gets_the_nearest() {
    let sandbox = Sandbox::new();
    for args in [
        &["models", "remove", "../tinybert"][..],
        &["config", "set", "llmlingua.model", "tinybret"],
    ] {
        let ran = run(&sandbox, args, "");
        assert!(
            ran.code == Some(2) && ran.stderr.contains("did you mean \"tinybert\""),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn each_missing_part_is_named_and_the_text_passes() {
    let sandbox = Sandbox::new();
    assert!(
        complaint(&sandbox)
            .contains("not installed; run: omnicompress models pull bert-multilingual")
    );
    let stats = run(
        &sandbox,
        &["--pipeline", "llmlingua", "--stats", "json"],
        PROSE,
    )
    .stats();
    assert!(
        stats["notes"][0]
            .as_str()
            .unwrap()
            .contains("not installed")
    );

    sandbox.write("home/config.toml", "llmlingua.modelPath = '~/own'");
    assert!(complaint(&sandbox).contains("own does not exist"));
    sandbox.write("user/own/config.json", "{}");
    assert!(complaint(&sandbox).contains("has no model.onnx"));
    sandbox.write("user/own/onnx/model.onnx", "graph");
    assert!(complaint(&sandbox).contains("has no tokenizer.json"));
    sandbox.write("user/own/tokenizer.json", "{}");
    assert!(complaint(&sandbox).contains("where there is no ONNX Runtime"));
    sandbox.write("runtime", "no library");
    assert!(complaint(&sandbox).contains("cannot load ONNX Runtime"));
}

#[test]
fn no_model_is_needed_where_there_is_nothing_to_score() {
    let sandbox = Sandbox::new();
    let system = json!({ "model": "local", "messages": [{ "role": "system", "content": PROSE }] })
        .to_string();
    for (settings, input) in [
        ("", system),
        ("", format!("```\n{PROSE}```\n")),
        ("llmlingua.minTokens = 100", PROSE.into()),
        ("llmlingua.compressionRate = 1", PROSE.into()),
    ] {
        sandbox.write("home/config.toml", settings);
        let ran = run(&sandbox, &["--pipeline", "llmlingua"], &input);
        assert_eq!(
            (ran.stdout.trim_end(), ran.stderr.as_str()),
            (input.trim_end(), "")
        );
    }
}

#[test]
fn ultra_falls_back_to_its_heuristic_and_says_so() {
    let sandbox = Sandbox::new();
    let heuristic = run(&sandbox, &["--mode", "ultra"], PROSE);
    assert!(heuristic.stdout.len() < PROSE.len() && heuristic.stderr.is_empty());
    for settings in ["ultraEngine = 'slm'", "ultra.modelPath = '~/none'"] {
        sandbox.write("home/config.toml", settings);
        let ran = run(&sandbox, &["--mode", "ultra"], PROSE);
        assert_eq!(ran.stdout, heuristic.stdout);
        assert!(
            ran.stderr.contains("ultra used its heuristic tier: "),
            "{}",
            ran.stderr
        );
    }
}
