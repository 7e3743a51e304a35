//! `serve -- CMD`: runs a command behind the server, and ends with it.

use super::{
    TOKEN_VARIABLE,
    client::{Client, Invocation},
    variable,
};
use crate::{
    cli::{environment, run, signals, warn},
    serve::{Provider, Server, Traffic},
};
use anyhow::{Context, Result};
use std::{
    process::{Command, ExitCode},
    time::Duration,
};

/// How long streams may go on once the command has ended; they belong to what it left running.
const AFTER_COMMAND: Duration = Duration::from_secs(5);

pub fn wrap(server: Server, invocation: &Invocation, client: &dyn Client) -> Result<ExitCode> {
    warn(format_args!("page: {}", server.link()));
    let mut child = match behind(&server, invocation, client).spawn() {
        Ok(child) => child,
        Err(error) => return Ok(run::not_started(&invocation.program[0], &error)),
    };
    signals::pass_to(child.id());
    let (ended, stop) = tokio::sync::mpsc::unbounded_channel();
    let waiter = std::thread::spawn(move || {
        let status = child.wait();
        signals::stop_passing();
        _ = ended.send(());
        status
    });
    #[cfg(windows)]
    let _ignored = server.interrupts()?;
    let traffic = server.traffic();
    server.run(stop, Some(AFTER_COMMAND));
    let status = waiter
        .join()
        .ok()
        .context("cannot wait for the command")??;
    let code = run::code_of(status);
    if traffic.conversations() == 0 {
        let cause = cause_of_silence(client, &traffic, code);
        warn(format_args!(
            "no conversation came through the proxy: {cause}"
        ));
    }
    Ok(ExitCode::from(u8::try_from(code).unwrap_or(1)))
}

/// The command, with all that sends its requests to the server.
fn behind(server: &Server, invocation: &Invocation, client: &dyn Client) -> Command {
    let mut command = environment::command(&invocation.program[0]);
    command.args(&invocation.program[1..]);
    command.env_remove(TOKEN_VARIABLE);
    for provider in Provider::ALL {
        // The programs that a client starts read the variable too, and their keys are not for the client's gateway.
        let is_shared = client.upstream(provider) == variable(provider.variable());
        if is_shared || invocation.is_redirected(provider) {
            command.env(provider.variable(), server.base_url(provider));
        }
    }
    // With any base URL of its own, Claude Code would send every MCP tool in full.
    if server.upstreams().of(Provider::Anthropic).is_default
        && variable("ENABLE_TOOL_SEARCH").is_none()
    {
        command.env("ENABLE_TOOL_SEARCH", "true");
    }
    exempt_from_other_proxies(server, &mut command);
    let (before, after) = invocation.arguments.split_at(client.place(invocation));
    command.args(before);
    client.prepare(server, &mut command);
    command.args(after);
    command
}

/// A company's proxy cannot reach this machine's loopback.
fn exempt_from_other_proxies(server: &Server, command: &mut Command) {
    let own = server.address().ip();
    let exempt = match variable("no_proxy").or(variable("NO_PROXY")) {
        Some(hosts) if hosts == "*" => return,
        Some(hosts) => format!("{hosts},{own}"),
        None => own.to_string(),
    };
    command.env("NO_PROXY", &exempt).env("no_proxy", &exempt);
}

fn cause_of_silence(client: &dyn Client, traffic: &Traffic, code: i32) -> String {
    if let Some(refusal) = traffic.first_refusal() {
        return format!("one was refused with \"{refusal}\"");
    }
    if let Some(obstacle) = client.obstacle() {
        return obstacle;
    }
    if traffic.other_posts() > 0 {
        return "the command posted only to routes that are not compressed".into();
    }
    let ending = if code == 0 {
        "ended".into()
    } else {
        format!("failed with status {code}")
    };
    format!(
        "the command {ending} without calling a model, or called one directly. {}",
        client.limits()
    )
}
