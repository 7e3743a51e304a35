//! Faults that the program has had. Those of the output filter are cases in `tests/corpus/regressions`.

use crate::{corpus, support::Sandbox};
use serde_json::json;

#[test]
fn output_that_was_once_filtered_wrongly_is_right() {
    assert_eq!(corpus::check("regressions"), [""; 0]);
}

#[test]
fn a_pipeline_with_the_engines_of_auto_leaves_user_messages_alone() {
    let message = json!({ "role": "user", "content": "Keep these   \n\n\n\n\n\n\nblank lines.      \n".repeat(20) });
    let body = json!({ "messages": [message, message] }).to_string();
    let engines = "mcp-accessibility,rtk,headroom,lite,session-dedup";
    assert_eq!(
        Sandbox::new().run(&["--pipeline", engines], &body).bytes,
        body.as_bytes()
    );
    assert_ne!(
        Sandbox::new().run(&["--pipeline", "lite"], &body).bytes,
        body.as_bytes()
    );
}

#[cfg(unix)]
#[test]
fn a_command_gets_the_environment_that_run_got() {
    let output = Sandbox::new().run(
        &[
            "run",
            "--",
            "sh",
            "-c",
            "echo ${ORT_DISABLE_TELEMETRY-unset}",
        ],
        "",
    );
    let inherited = std::env::var("ORT_DISABLE_TELEMETRY").unwrap_or("unset".into());
    assert_eq!(output.bytes.trim_ascii(), inherited.as_bytes());
}
