//! `omnicompress serve`.

use super::{
    args::{self, PlanArgs, SourceArgs},
    run, signals, warn,
};
use crate::{
    serve::{Access, Config, Provider, Server, Token, Upstreams},
    session::{
        current::{Current, Loaded},
        sources,
    },
    settings::{files, serve::Settings},
    store::Home,
};
use anyhow::{Context, Result, ensure};
use std::{
    env,
    ffi::OsString,
    io::{self, Write},
    net::{Ipv4Addr, SocketAddr},
    process::{Command, ExitCode},
    time::Duration,
};

const TOKEN_VARIABLE: &str = "OMNICOMPRESS_TOKEN";
/// How long streams may go on once the command has ended; they belong to what it left running.
const AFTER_COMMAND: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Args {
    /// IP:PORT, or a port on loopback; 0 for a free one [default: 127.0.0.1:20129, or a free port with CMD]
    #[arg(long, value_name = "ADDR")]
    listen: Option<String>,
    /// Where requests go: all of them, or those for anthropic, openai or gemini [default: the providers]
    #[arg(long, value_name = "[PROVIDER=]URL")]
    upstream: Vec<String>,
    /// Allow any address and host name; every request then needs the token in OMNICOMPRESS_TOKEN
    #[arg(long)]
    allow_remote: bool,
    #[command(flatten)]
    plan: PlanArgs,
    /// Run this program behind the proxy, and end with it
    #[arg(trailing_var_arg = true, value_name = "CMD", value_hint = clap::ValueHint::CommandWithArguments)]
    words: Vec<OsString>,
}

pub fn main(args: Args) -> Result<ExitCode> {
    // A broken file may be the one that names the upstreams, and keys must not go elsewhere in its place.
    for file in sources::find(Home::locate().as_ref()).files {
        if file.is_settings && file.standing == sources::Standing::Trusted {
            files::parse(&file.path, &file.bytes)?;
        }
    }
    let settings = crate::Compressor::load().0.settings().serve.clone();
    let address = args.address(&settings)?;
    let upstreams = args.upstreams(&settings)?;
    let access = Access {
        token: args.token(address)?,
        is_remote: args.allow_remote,
    };
    let Args { plan, words, .. } = args;
    let current = Current::new(move || {
        let mut compressor = super::load();
        // Each request repeats the conversation so far.
        compressor.remember();
        let options = plan.options(&SourceArgs::default());
        Loaded {
            compressor,
            options,
        }
    })?;
    let server = Server::bind(Config {
        address,
        access,
        upstreams,
        settings,
        current,
        is_bypassed: args::is_bypassed(),
    })?;
    if words.is_empty() {
        stand_alone(server)
    } else {
        wrap(server, &words)
    }
}

impl Args {
    fn address(&self, settings: &Settings) -> Result<SocketAddr> {
        let given = match &self.listen {
            Some(given) => given.trim(),
            None if self.words.is_empty() => settings.listen.trim(),
            // A command is told its address, so any free port will do.
            None => "0",
        };
        let port = given
            .trim_start_matches("localhost")
            .trim_start_matches(':');
        if let Ok(port) = port.parse::<u16>() {
            return Ok((Ipv4Addr::LOCALHOST, port).into());
        }
        given.parse().ok().with_context(|| {
            format!("cannot listen on \"{given}\": give a port, or IP:PORT such as 127.0.0.1:20129")
        })
    }

    fn token(&self, address: SocketAddr) -> Result<Token> {
        let given = variable(TOKEN_VARIABLE);
        ensure!(
            given.is_some() || !self.allow_remote,
            "--allow-remote needs a token in {TOKEN_VARIABLE}"
        );
        ensure!(
            address.ip().is_loopback() || self.allow_remote,
            "{address} can be reached from other machines; that needs --allow-remote and a token in {TOKEN_VARIABLE}"
        );
        match given {
            Some(given) => Token::of(given).context(TOKEN_VARIABLE),
            None => Token::random(),
        }
    }

    fn upstreams(&self, settings: &Settings) -> Result<Upstreams> {
        Upstreams::choose(&self.upstream, settings, |provider| {
            // The command's key is meant for the place that it would have called without us.
            variable(provider.variable()).filter(|_| !self.words.is_empty())
        })
    }
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.trim().is_empty())
}

fn stand_alone(server: Server) -> Result<ExitCode> {
    let interrupted = server.interrupts()?;
    let routes = Provider::ALL.map(|provider| {
        format!(
            "  {}={}  -> {}\n",
            provider.variable(),
            server.base_url(provider),
            server.upstreams().of(provider)
        )
    });
    let banner = format!(
        "Listening on {}\n{}Page: {}\n",
        server.url(),
        routes.concat(),
        server.link()
    );
    io::stdout().write_all(banner.as_bytes())?;
    server.run(interrupted, None);
    Ok(ExitCode::SUCCESS)
}

/// The command, with the variables that send its requests to the server.
fn command_behind(server: &Server, words: &[OsString]) -> Command {
    let mut command = super::environment::command(&words[0]);
    command.args(&words[1..]).env_remove(TOKEN_VARIABLE);
    command.envs(Provider::ALL.map(|provider| (provider.variable(), server.base_url(provider))));
    // With any base URL of its own, Claude Code would send every MCP tool in full.
    if server.upstreams().of(Provider::Anthropic).is_default
        && variable("ENABLE_TOOL_SEARCH").is_none()
    {
        command.env("ENABLE_TOOL_SEARCH", "true");
    }
    // A company's proxy cannot reach this machine's loopback.
    let own = server.address().ip();
    let exempt = match variable("no_proxy").or(variable("NO_PROXY")) {
        Some(hosts) if hosts == "*" => return command,
        Some(hosts) => format!("{hosts},{own}"),
        None => own.to_string(),
    };
    command.env("NO_PROXY", &exempt).env("no_proxy", &exempt);
    command
}

fn wrap(server: Server, words: &[OsString]) -> Result<ExitCode> {
    warn(format_args!("page: {}", server.link()));
    let mut child = match command_behind(&server, words).spawn() {
        Ok(child) => child,
        Err(error) => return Ok(run::not_started(&words[0], &error)),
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
    server.run(stop, Some(AFTER_COMMAND));
    let status = waiter
        .join()
        .ok()
        .context("cannot wait for the command")??;
    Ok(ExitCode::from(
        u8::try_from(run::code_of(status)).unwrap_or(1),
    ))
}
