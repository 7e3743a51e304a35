//! A running server, and both ends of its connections as plain sockets.

use crate::support::{self, BINARY, Sandbox, payloads};
use serde_json::Value;
use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    process::Child,
    time::{Duration, Instant},
};

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
pub const MESSAGES: &str = "POST /v1/messages";

pub struct Rig {
    pub sandbox: Sandbox,
    pub server: Child,
    pub address: String,
    pub token: String,
    pub upstream: TcpListener,
}

pub struct Wire(pub BufReader<TcpStream>);

pub struct Message {
    pub head: String,
    pub body: Vec<u8>,
}

/// A request at the upstream, and the socket to answer on.
pub struct Received {
    pub request: Message,
    pub wire: Wire,
}

pub struct Exchange {
    /// What the upstream gets.
    pub seen: Message,
    /// What the client gets.
    pub answer: Message,
}

#[derive(Debug, PartialEq)]
pub struct ApiAnswer {
    pub status: u16,
    pub json: Value,
}

impl Rig {
    pub fn new() -> Self {
        Self::with("", &[], &[])
    }

    pub fn with(settings: &str, args: &[&str], variables: &[(&str, &str)]) -> Self {
        let sandbox = Sandbox::new();
        let upstream = TcpListener::bind("127.0.0.1:0").unwrap();
        upstream.set_nonblocking(true).unwrap();
        sandbox.write(
            "home/config.toml",
            format!("serve.listen = \"0\"\n{settings}"),
        );
        let mut command = sandbox.program(BINARY);
        command
            .args(["serve", "--upstream", &url(&upstream)])
            .args(args)
            .envs(variables.iter().copied());
        let mut server = command.spawn().unwrap();
        let mut lines = BufReader::new(server.stdout.as_mut().unwrap())
            .lines()
            .map(Result::unwrap);
        let link = lines
            .find_map(|line| line.strip_prefix("Page: http://").map(String::from))
            .expect("no link");
        let (address, token) = link.split_once("/?token=").unwrap();
        Self {
            address: address.into(),
            token: token.into(),
            sandbox,
            server,
            upstream,
        }
    }

    pub fn connect(&self) -> Wire {
        Wire::new(TcpStream::connect(&self.address).unwrap())
    }

    pub fn send(&self, line: &str, headers: &[&str], body: impl AsRef<[u8]>) -> Wire {
        let own_host = format!("host: {}", self.address);
        let mut headers = headers.to_vec();
        if !headers.iter().any(|header| header.starts_with("host:")) {
            headers.push(&own_host);
        }
        let mut client = self.connect();
        client.write_message(&format!("{line} HTTP/1.1"), &headers, body.as_ref());
        client
    }

    /// The next request that reaches the upstream.
    pub fn receive(&self) -> Received {
        let (stream, _) = wait_for(|| self.upstream.accept().ok());
        let mut wire = Wire::new(stream);
        let request = wire.message();
        Received { request, wire }
    }

    pub fn answer(&self, status: &str, headers: &[&str], body: impl AsRef<[u8]>) -> Message {
        let Received { request, mut wire } = self.receive();
        wire.write_message(
            &format!("HTTP/1.1 {status}"),
            &[headers, &["connection: close"]].concat(),
            body.as_ref(),
        );
        request
    }

    /// Sends a request that the upstream accepts.
    pub fn exchange(&self, line: &str, headers: &[&str], body: impl AsRef<[u8]>) -> Exchange {
        let mut client = self.send(line, headers, body);
        Exchange {
            seen: self.answer("200 OK", &[], "{}"),
            answer: client.message(),
        }
    }

    pub fn upstream_is_untouched(&self) -> bool {
        self.upstream.accept().is_err()
    }

    pub fn api(&self, line: &str, body: Value) -> ApiAnswer {
        let answer = self
            .send(
                line,
                &[&format!("authorization: Bearer {}", self.token)],
                body.to_string(),
            )
            .message();
        ApiAnswer {
            status: answer.status(),
            json: serde_json::from_slice(&answer.body).unwrap_or_else(|_| answer.text().into()),
        }
    }

    pub fn get(&self, path: &str) -> Value {
        let ApiAnswer { status, json } = self.api(&format!("GET {path}"), Value::Null);
        assert_eq!(status, 200, "{json}");
        json
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

impl Wire {
    pub fn new(stream: TcpStream) -> Self {
        stream.set_nonblocking(false).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.set_write_timeout(Some(PATIENCE)).unwrap();
        Self(BufReader::new(stream))
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.0.get_mut().write_all(bytes.as_ref()).unwrap();
    }

    pub fn write_message(&mut self, line: &str, headers: &[&str], body: &[u8]) {
        let headers: String = headers
            .iter()
            .map(|header| format!("{header}\r\n"))
            .collect();
        self.write(
            [
                format!("{line}\r\n{headers}content-length: {}\r\n\r\n", body.len()).as_bytes(),
                body,
            ]
            .concat(),
        );
    }

    pub fn write_chunk(&mut self, text: &str) {
        self.write(format!("{:x}\r\n{text}\r\n", text.len()));
    }

    /// A head, and the body if it has a length.
    pub fn message(&mut self) -> Message {
        let mut message = Message {
            head: String::new(),
            body: Vec::new(),
        };
        while !message.head.ends_with("\r\n\r\n") {
            assert!(
                self.0.read_line(&mut message.head).unwrap() > 0,
                "closed after {:?}",
                message.head
            );
        }
        message.body.resize(
            message
                .header("content-length")
                .map_or(0, |length| length.parse().unwrap()),
            0,
        );
        self.0.read_exact(&mut message.body).unwrap();
        message
    }

    /// Empty for the chunk that ends a whole body.
    pub fn chunk(&mut self) -> String {
        let mut line = String::new();
        self.0.read_line(&mut line).unwrap();
        let mut bytes = vec![0; usize::from_str_radix(line.trim(), 16).unwrap() + 2];
        self.0.read_exact(&mut bytes).unwrap();
        String::from_utf8_lossy(&bytes[..bytes.len() - 2]).into()
    }

    /// Whether the other end closes with nothing more said.
    pub fn closes(&mut self) -> bool {
        self.0.read(&mut [0]).map_or_else(
            |error| error.kind() == io::ErrorKind::ConnectionReset,
            |read| read == 0,
        )
    }
}

impl Message {
    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.head.lines().filter_map(|line| line.split_once(": "));
        headers
            .find(|(own, _)| own.eq_ignore_ascii_case(name))
            .map(|(_, value)| value)
    }

    pub fn status(&self) -> u16 {
        self.head[9..12].parse().unwrap()
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into()
    }

    pub fn plan(&self) -> &str {
        self.header("x-omniroute-compression").unwrap_or_default()
    }
}

pub fn url(listener: &TcpListener) -> String {
    format!("http://{}", listener.local_addr().unwrap())
}

pub fn wait_for<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        match attempt() {
            Some(value) => return value,
            None => assert!(started.elapsed() < PATIENCE, "it never happened"),
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// A request in which the agent ran the tests `runs` times.
pub fn conversation(format: &str, runs: usize) -> String {
    payloads::conversation(
        format,
        &vec![("cargo test".into(), support::test_report()); runs],
    )
    .to_string()
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn zstd(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    ruzstd::encoding::compress_to_vec(bytes.as_ref(), ruzstd::encoding::CompressionLevel::Fastest)
}
