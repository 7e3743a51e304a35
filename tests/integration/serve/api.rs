//! The management API.

use crate::{
    serve::rig::{ApiAnswer, MESSAGES, Rig, conversation, url},
    support::{log, test_report},
};
use serde_json::{Value, json};
use std::fs;

const SETTINGS: &str = "/api/settings/compression";

fn file(rig: &Rig) -> String {
    fs::read_to_string(rig.sandbox.path("home/config.toml")).unwrap()
}

fn plan(rig: &Rig) -> String {
    rig.exchange(MESSAGES, &[], conversation("anthropic", 1))
        .answer
        .plan()
        .into()
}

#[test]
fn a_preview_has_omniroutes_shape_and_leaves_no_trace() {
    let rig = Rig::new();
    let messages = json!([{ "role": "tool", "content": test_report() }]);
    let preview = |more: Value| {
        let mut body = json!({ "messages": messages });
        body.as_object_mut()
            .unwrap()
            .extend(more.as_object().unwrap().clone());
        rig.api("POST /api/compression/preview", body)
    };
    let ApiAnswer {
        status,
        json: result,
    } = preview(json!({}));
    let keys = "original compressed originalTokens compressedTokens tokensSaved savingsPct techniquesUsed engineBreakdown \
        durationMs mode intensity outputMode skippedReasons diff preservedBlocks ruleRemovals rulesApplied validationWarnings \
        validationErrors fallbackApplied fallbackReason fallbackReasons encoderComparison riskGate quantumLock validation";
    for key in keys.split(' ') {
        assert!(result.get(key).is_some(), "{key}");
    }
    assert_eq!(
        (status, &result["mode"], &result["original"]),
        (
            200,
            &json!("stacked"),
            &json!(format!("tool: {}", test_report()))
        )
    );
    assert!(result["savingsPct"].as_f64().unwrap() > 50.0);
    for (side, without) in [("original", "added"), ("compressed", "removed")] {
        let runs = result["diff"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|run| run["type"] != without);
        assert_eq!(
            result[side],
            runs.map(|run| run["text"].as_str().unwrap())
                .collect::<String>()
        );
    }
    for idle in [
        json!({ "mode": "caveman" }),
        json!({ "engineId": "lite" }),
        json!({ "pipeline": ["headroom"] }),
        json!({ "config": { "rtkConfig": { "applyToToolResults": false } } }),
    ] {
        assert_eq!(preview(idle).json["tokensSaved"], 0);
    }
    for wrong in [
        json!({ "messages": [] }),
        json!({ "messages": [{}] }),
        json!({ "mode": "x" }),
        json!({ "config": { "x": 1 } }),
    ] {
        let ApiAnswer {
            status,
            json: answer,
        } = preview(wrong);
        assert!(status == 400 && answer["error"].is_string(), "{answer}");
    }
    assert_eq!(rig.get("/api/context/analytics")["totalRequests"], 0);
}

#[test]
fn filters_are_listed_and_tried_and_originals_fetched() {
    let rig = Rig::new();
    let result = rig
        .api(
            "POST /api/context/rtk/test",
            json!({ "text": test_report(), "command": "cargo test" }),
        )
        .json;
    assert_eq!(
        result["text"],
        rig.sandbox
            .run(&["--mode", "rtk", "--command", "cargo test"], test_report())
            .stdout
    );
    let id = result["detection"]["type"].as_str().unwrap();
    let filters = rig.get("/api/context/rtk/filters");
    assert!(
        result["compressed"] == true
            && filters["filters"]
                .as_array()
                .unwrap()
                .iter()
                .any(|it| it["id"] == id)
    );
    assert_eq!(
        rig.get(&format!("/api/context/rtk/filters/{id}"))["definition"],
        rig.sandbox.run(&["filters", "show", id], "").stdout
    );
    assert_eq!(
        rig.api(
            "POST /api/context/rtk/test",
            json!({ "text": "", "other": 1 })
        )
        .status,
        400
    );
    assert!(
        rig.get("/api/compression/language-packs")["packs"]
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["language"] == "en")
    );

    let cut = rig.sandbox.run(&[], log(3000));
    assert_eq!(
        rig.get(&format!("/api/context/rtk/raw-output/{}", cut.id())),
        log(3000)
    );
    for id in ["00000000", "..%2Fconfig.toml"] {
        assert_eq!(
            rig.api(
                &format!("GET /api/context/rtk/raw-output/{id}"),
                Value::Null
            )
            .status,
            404
        );
    }
}

#[test]
fn settings_change_the_file_and_the_next_request() {
    let rig = Rig::with("# Mine.\nautoTriggerTokens = 0\n", &[], &[]);
    let put = |path: &str, body: Value| rig.api(&format!("PUT {path}"), body);
    let mut all = rig.get(SETTINGS);
    all["defaultMode"] = "safe".into();
    assert_eq!(
        put(SETTINGS, all.clone()),
        ApiAnswer {
            status: 200,
            json: all
        }
    );
    assert!(
        file(&rig).contains("# Mine.") && file(&rig).lines().count() == 5,
        "{}",
        file(&rig)
    );
    assert_eq!(plan(&rig), "safe; source=default");
    rig.sandbox
        .run(&["config", "set", "defaultMode", "rtk"], "");
    assert_eq!(plan(&rig), "rtk; source=default");

    let rtk = put(
        "/api/context/rtk/config",
        json!({ "intensity": "minimal", "maxCharsPerResult": 900, "enableGrouping": true }),
    )
    .json;
    assert_eq!(
        (&rtk["intensity"], &rtk["ignored"]),
        (&json!("minimal"), &json!(["rtkConfig.enableGrouping"]))
    );
    assert_eq!(
        rig.sandbox
            .run(&["config", "get", "output.maxBytes"], "")
            .stdout,
        "900\n"
    );
    let caveman = json!({ "cavemanConfig": { "intensity": "lite" }, "cavemanOutputMode": { "enabled": true } });
    let shown = put("/api/context/caveman/config", caveman).json;
    assert_eq!(
        (
            &shown["cavemanConfig"]["intensity"],
            &shown["outputStyles"][0]["id"]
        ),
        (&json!("lite"), &json!("terse-prose"))
    );
    assert_eq!(
        put(
            SETTINGS,
            json!({ "cavemanOutputMode": { "enabled": false } })
        )
        .json["outputStyles"],
        json!([])
    );

    let before = file(&rig);
    for wrong in [
        json!({ "defaultMode": "fastest" }),
        json!({ "enabled": "yes" }),
        json!({ "exclusions": ["a"], "exclusion": [] }),
        json!({ "activeComboId": "missing" }),
        json!({ "serve": { "openaiUpstream": url(&rig.upstream) } }),
        json!([]),
    ] {
        assert_eq!(
            (put(SETTINGS, wrong.clone()).status, file(&rig)),
            (400, before.clone()),
            "{wrong}"
        );
    }
}

#[test]
fn combos_are_profiles() {
    let rig = Rig::new();
    let path = "/api/context/combos/For%20v4.5%20%22tests%22";
    let combo = json!({ "name": "For v4.5 \"tests\"", "pipeline": [{ "engine": "rtk", "intensity": "standard" }], "outputMode": true });
    let ApiAnswer { status, json: made } = rig.api("POST /api/context/combos", combo.clone());
    assert_eq!(
        (status, &made["pipeline"], &made["outputMode"]),
        (201, &combo["pipeline"], &json!(true)),
        "{made}"
    );
    assert_eq!(
        (rig.get(path), rig.get("/api/context/combos")),
        (made.clone(), json!({ "combos": [made] }))
    );
    for (wrong, status) in [
        (combo, 409),
        (json!({ "name": "off" }), 409),
        (json!({}), 400),
        (json!({ "name": "a", "pipeline": ["x"] }), 400),
    ] {
        assert_eq!(rig.api("POST /api/context/combos", wrong).status, status);
    }

    rig.api(
        &format!("PUT {path}/assignments"),
        json!({ "routingComboIds": ["claude-*"] }),
    );
    assert_eq!(
        rig.get(&format!("{path}/assignments"))["assignments"][0]["routingComboId"],
        "claude-*"
    );
    assert_eq!(plan(&rig), "stacked; source=routing-override");
    let renamed = rig
        .api(
            &format!("PUT {path}"),
            json!({ "name": "tests", "models": [], "isDefault": true }),
        )
        .json;
    assert_eq!(
        (&renamed["pipeline"], &rig.get(SETTINGS)["activeComboId"]),
        (&made["pipeline"], &json!("tests"))
    );
    assert_eq!(plan(&rig), "stacked; source=active-profile");
    assert_eq!(
        rig.get("/api/context/analytics?comboId=tests")["totalRequests"],
        1
    );

    assert_eq!(
        [0, 1].map(|_| rig
            .api("DELETE /api/context/combos/tests", Value::Null)
            .status),
        [200, 404]
    );
    assert_eq!(
        (rig.get("/api/context/combos"), &*plan(&rig)),
        (json!({ "combos": [] }), "auto; source=default")
    );
}
