//! Streams, and what happens when one end of them fails.

use super::rig::{MESSAGES, Rig, Wire, conversation, wait_for};
use std::{io::Write, net::TcpStream};

const EVENT: &str =
    "event: message_start\ndata: {\"message\":{\"usage\":{\"input_tokens\":3}}}\n\n";

/// The client's and the upstream's end of a stream whose first event has arrived.
fn open_stream(rig: &Rig) -> (Wire, Wire) {
    let mut client = rig.send(MESSAGES, &[], conversation("anthropic", 1));
    let mut upstream = rig.receive().wire;
    upstream.write(
        "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n",
    );
    assert_eq!(
        client.message().header("content-type"),
        Some("text/event-stream")
    );
    upstream.write_chunk(EVENT);
    assert_eq!(client.chunk(), EVENT);
    (client, upstream)
}

fn terminate(rig: &Rig) {
    assert_eq!(
        rig.sandbox.shell(&format!("kill {}", rig.server.id())).code,
        Some(0)
    );
}

#[test]
fn two_hundred_streams_are_open_at_once_and_each_piece_arrives_before_the_next_is_sent() {
    let rig = Rig::new();
    let mut streams: Vec<_> = (0..200).map(|_| open_stream(&rig)).collect();
    for (number, (client, upstream)) in streams.iter_mut().enumerate().rev() {
        for piece in [": ping\n\n", &format!("data: half of {number}"), ""] {
            upstream.write_chunk(piece);
            assert_eq!(client.chunk(), piece);
        }
    }
    assert_eq!(rig.get("/api/context/analytics")["provider"]["input"], 600);
}

#[test]
fn a_client_that_leaves_cancels_the_upstream_request() {
    let rig = Rig::new();
    let waiting = rig.send(MESSAGES, &[], conversation("anthropic", 1));
    let mut upstream = rig.receive().wire;
    drop(waiting);
    assert!(upstream.closes());

    let (reading, mut upstream) = open_stream(&rig);
    drop(reading);
    assert!(upstream.closes());
    assert_eq!(rig.get("/api/context/analytics")["provider"]["input"], 3);
}

#[test]
fn a_broken_stream_arrives_up_to_the_break_and_is_not_passed_off_as_whole() {
    let rig = Rig::new();
    let (mut client, mut upstream) = open_stream(&rig);
    upstream.write_chunk("data: last words\n\n");
    drop(upstream);
    assert!(client.chunk() == "data: last words\n\n" && client.closes());
}

#[test]
fn an_upstream_that_hangs_up_gives_502_and_is_not_asked_again() {
    let rig = Rig::new();
    let mut client = rig.send(
        "POST /v1/messages?key=secret",
        &[],
        conversation("anthropic", 1),
    );
    drop(rig.receive());
    let answer = client.message();
    assert!(answer.status() == 502 && rig.upstream_is_untouched());
    assert!(
        answer.text().contains("no answer from http://127.0.0.1")
            && !answer.text().contains("secret")
    );
}

#[test]
fn slow_clients_time_out_and_a_stalled_upstream_does_not() {
    let rig = Rig::with("serve.clientTimeoutSeconds = 2", &[], &[]);
    let (mut patient, mut stalled) = open_stream(&rig);
    let mut waiting = rig.send(MESSAGES, &[], "{}");
    let mut thinking = rig.receive().wire;

    let mut half_a_head = rig.connect();
    let mut half_a_body = rig.connect();
    half_a_head.write("POST /v1/mess");
    half_a_body
        .write("POST /v1/messages HTTP/1.1\r\nhost: localhost\r\ncontent-length: 100\r\n\r\n{");
    let (_not_reading, mut flooding) = open_stream(&rig);
    let chunk = format!("10000\r\n{}\r\n", "x".repeat(0x10000));
    let error = wait_for(|| flooding.0.get_mut().write_all(chunk.as_bytes()).err());
    assert_ne!(error.kind(), std::io::ErrorKind::WouldBlock);
    assert!(half_a_head.closes() && half_a_body.message().status() == 408);

    stalled.write_chunk("data: at last\n\n");
    thinking.write_message("HTTP/1.1 200 OK", &[], b"done");
    assert_eq!(
        (&*patient.chunk(), &*waiting.message().text()),
        ("data: at last\n\n", "done")
    );
}

#[test]
fn shutdown_lets_streams_finish_unless_it_is_asked_for_twice() {
    for is_asked_twice in [false, true] {
        let mut rig = Rig::new();
        let mut idle = rig.connect();
        let (mut client, mut upstream) = open_stream(&rig);
        terminate(&rig);
        assert!(idle.closes() && TcpStream::connect(&rig.address).is_err());
        upstream.write_chunk("data: more\n\n");
        assert_eq!(client.chunk(), "data: more\n\n");
        if is_asked_twice {
            terminate(&rig);
        } else {
            upstream.write_chunk("");
            assert_eq!(client.chunk(), "");
        }
        assert!(client.closes() && wait_for(|| rig.server.try_wait().unwrap()).success());
    }
}
