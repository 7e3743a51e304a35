//! What is refused by default.

use super::rig::{MESSAGES, Rig, gzip, zstd};

#[test]
fn the_page_and_the_api_need_the_token() {
    let rig = Rig::new();
    let own = format!("x-omnicompress-token: {}", rig.token);
    let in_query = format!("GET /api/context/combos?token={}", rig.token);
    for line in [
        "GET /",
        "GET /?token=",
        "GET /api/settings/compression",
        "POST /api/context/nothing",
        &in_query,
    ] {
        for headers in [
            &[][..],
            &["authorization: Bearer wrong"],
            &["x-omnicompress-token: "],
        ] {
            assert_eq!(
                rig.send(line, headers, "").message().status(),
                401,
                "{line}"
            );
        }
    }
    assert_eq!(
        rig.send("GET /api/context/combos", &[&own], "")
            .message()
            .status(),
        200
    );
    let page = rig
        .send(&format!("GET /?token={}", rig.token), &[], "")
        .message();
    assert!(
        page.header("content-security-policy")
            .unwrap()
            .starts_with("default-src 'none'")
    );
    assert!(rig.upstream_is_untouched() && rig.token != Rig::new().token);

    let seen = rig
        .exchange(
            "GET /v1/models",
            &[&own, &format!("authorization: Bearer {}", rig.token)],
            "",
        )
        .seen;
    assert!(!seen.head.contains(&rig.token));
}

#[test]
fn a_web_page_reaches_nothing_even_with_the_token() {
    let rig = Rig::new();
    let own = format!("x-omnicompress-token: {}", rig.token);
    for header in [
        "host: rebound.example.com",
        "host: localhost.example.com",
        "host: ",
        "origin: https://example.com",
        "origin: http://127.0.0.1:1",
        "origin: null",
        "sec-fetch-site: cross-site",
        "sec-fetch-site: same-site",
    ] {
        for line in [
            MESSAGES,
            "OPTIONS /v1/messages",
            "GET /api/settings/compression",
        ] {
            assert_eq!(
                rig.send(line, &[header, &own], "").message().status(),
                403,
                "{line} {header}"
            );
        }
    }
    let origin = format!("origin: http://{}", rig.address);
    assert_eq!(
        rig.send("GET /api/context/combos", &[&origin, &own], "")
            .message()
            .status(),
        200
    );
    assert_eq!(
        rig.send(
            &format!("CONNECT {}", rig.upstream.local_addr().unwrap()),
            &[],
            ""
        )
        .message()
        .status(),
        405
    );
    assert!(rig.upstream_is_untouched());
    for host in ["host: localhost:1", "host: [::1]:1"] {
        assert_eq!(
            rig.exchange("GET /v1/models", &[host], "").answer.status(),
            200
        );
    }
}

#[test]
fn open_to_other_machines_the_proxy_needs_the_token_and_does_not_pass_it_on() {
    let token = "0123456789abcdef";
    let host = "host: proxy.example.com";
    let rig = Rig::with("", &["--allow-remote"], &[("OMNICOMPRESS_TOKEN", token)]);
    for target in [
        "/v1/messages",
        "/token/wrong/v1/messages",
        "/token/",
        &format!("/v1/messages?token={token}"),
    ] {
        assert_eq!(
            rig.send(&format!("POST {target}"), &[], "{}")
                .message()
                .status(),
            401,
            "{target}"
        );
    }
    assert!(rig.upstream_is_untouched());
    let in_path = rig
        .exchange(
            &format!("POST /token/{token}/v1/messages?beta=true"),
            &[host],
            "{}",
        )
        .seen;
    let in_header = rig
        .exchange(
            "POST /v1/messages?beta=true",
            &[host, &format!("x-omnicompress-token: {token}")],
            "{}",
        )
        .seen;
    for seen in [in_path, in_header] {
        assert!(
            seen.head.starts_with("POST /v1/messages?beta=true ") && !seen.head.contains(token),
            "{}",
            seen.head
        );
    }
}

#[test]
fn bodies_have_a_limit_after_decompression_too() {
    let rig = Rig::with("serve.maxBodyMb = 1", &[], &[]);
    let large = vec![b' '; (1 << 20) + 1];
    let own = format!("x-omnicompress-token: {}", rig.token);
    for (encoding, bytes) in [
        ("identity", large.clone()),
        ("gzip", gzip(&large)),
        ("zstd", zstd(&large)),
    ] {
        for line in [MESSAGES, "POST /api/compression/preview"] {
            let answer = rig
                .send(
                    line,
                    &[&format!("content-encoding: {encoding}"), &own],
                    &bytes,
                )
                .message();
            assert!(
                answer.status() == 413 && answer.text().contains("serve.maxBodyMb"),
                "{line} {encoding}"
            );
        }
    }
    let mut chunked = rig.connect();
    chunked.write(
        "POST /v1/messages HTTP/1.1\r\nhost: localhost\r\ntransfer-encoding: chunked\r\n\r\n",
    );
    chunked.write_chunk(str::from_utf8(&large).unwrap());
    chunked.write_chunk("");
    assert!(chunked.message().status() == 413 && rig.upstream_is_untouched());
    assert_eq!(
        rig.exchange(MESSAGES, &[], &large[1..]).answer.status(),
        200
    );
}

#[test]
fn the_token_is_not_forwarded_from_a_query_or_another_header() {
    let rig = Rig::new();
    for (query, forwarded) in [
        ("?token=TOKEN", ""),
        ("?a=%20&key=TOKEN&token=theirs", "?a=%20&token=theirs"),
    ] {
        let line = format!("GET /v1/models{}", query.replace("TOKEN", &rig.token));
        let seen = rig
            .exchange(&line, &[&format!("api-key: {}", rig.token)], "")
            .seen;
        assert!(
            seen.head
                .starts_with(&format!("GET /v1/models{forwarded} ")),
            "{}",
            seen.head
        );
        assert!(!seen.head.contains(&rig.token));
    }
}
