//! `omnicompress serve`.

mod client;
mod command;

use super::args::{self, PlanArgs, SourceArgs};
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
use client::{Client, Invocation};
use std::{
    env,
    ffi::OsString,
    io::{self, Write},
    net::{Ipv4Addr, SocketAddr},
    process::ExitCode,
};

const TOKEN_VARIABLE: &str = "OMNICOMPRESS_TOKEN";

#[derive(clap::Args)]
pub struct Args {
    /// IP:PORT, or a port on loopback; 0 for a free one [default: 127.0.0.1:20129, or a free port with CMD]
    #[arg(long, value_name = "ADDR")]
    listen: Option<String>,
    /// Where requests go: all of them, or those for one service, such as anthropic, openai or gemini [default: the providers]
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
    let invocation = Invocation::new(&args.words, &args.upstream);
    let client = invocation.as_ref().map(Invocation::client);
    let upstreams = args.upstreams(&settings, client.as_deref())?;
    let access = Access {
        token: args.token(address)?,
        is_remote: args.allow_remote,
    };
    let plan = args.plan;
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
    match invocation.zip(client) {
        Some((invocation, client)) => command::wrap(server, &invocation, &*client),
        None => stand_alone(server),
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

    fn upstreams(&self, settings: &Settings, client: Option<&dyn Client>) -> Result<Upstreams> {
        Upstreams::choose(&self.upstream, settings, |provider| {
            // The command's key is meant for the place that it would have called without us.
            client?.upstream(provider)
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
