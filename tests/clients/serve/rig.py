"""A mock of the three providers on 127.0.0.1, and `omnicompress serve` in front of it."""

import gzip
import json
import re
import ssl
import subprocess
import threading
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]
FAILURE = "AssertionError: 41 != 42"
REPORT = (
    "".join(f"test_price_{n} (shop.Prices.test_price_{n}) ... ok\n" for n in range(12))
    + f"test_total (shop.Prices.test_total) ... FAIL\n\n{'=' * 70}\nFAIL: test_total (shop.Prices.test_total)\n{'-' * 70}\n"
    + f"{FAILURE}\n\n{'-' * 70}\nRan 13 tests in 0.002s\n\nFAILED (failures=1)\n"
)
COMMAND = "python3 -m unittest -v"


def answer(path: str) -> tuple[Json, list[Json]]:
    """A reply of "done" with 10 new, 90 cached and 2 output tokens: whole, and as events."""
    if path.endswith(("count_tokens", "input_tokens", ":countTokens")):
        return {"object": "response.input_tokens", "input_tokens": 100, "totalTokens": 100}, []
    if path.endswith("/embeddings"):
        return {"object": "list", "data": [{"object": "embedding", "index": 0, "embedding": [0.5]}]}, []
    if path.endswith("/messages"):
        usage: Json = {"input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": 1}
        message = {"id": "m", "type": "message", "role": "assistant", "model": "mock", "content": [], "usage": usage}
        return message | {"content": [{"type": "text", "text": "done"}], "usage": usage | {"output_tokens": 2}}, [
            {"type": "message_start", "message": message},
            {"type": "ping"},
            {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
            {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "done"}},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 2}},
            {"type": "message_stop"},
        ]
    if path.endswith("/completions"):
        usage = {"prompt_tokens": 100, "completion_tokens": 2, "prompt_tokens_details": {"cached_tokens": 90}}
        said = {"role": "assistant", "content": "done"}
        return {"choices": [{"index": 0, "message": said}], "usage": usage}, [
            {"choices": [{"index": 0, "delta": said}], "usage": None},
            {"choices": [], "usage": usage},
        ]
    if path.endswith("/responses"):
        usage = {"input_tokens": 100, "output_tokens": 2, "input_tokens_details": {"cached_tokens": 90}}
        response = {"output": [{"type": "message", "content": [{"type": "output_text", "text": "done"}]}], "usage": usage}
        return response, [{"type": "response.output_text.delta", "delta": "done"}, {"type": "response.completed", "response": response}]
    usage = {"promptTokenCount": 100, "cachedContentTokenCount": 90, "candidatesTokenCount": 2}
    response = {"candidates": [{"content": {"role": "model", "parts": [{"text": "done"}]}}], "usageMetadata": usage}
    return response, [response]


class Provider(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    last_request = ""

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        Provider.last_request = f"{self.headers}{body}"
        request, (whole, events) = json.loads(body), answer(self.path.partition("?")[0])
        is_limited = request.get("model") == "limited"
        self.send_response(429 if is_limited else 200)
        self.send_header("Retry-After", "7")
        if request.get("stream") or "alt=sse" in self.path:
            self.send_header("Content-Type", "text/event-stream")
            self.send_header("Transfer-Encoding", "chunked")
            self.end_headers()
            for event in events:
                text = (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
                self.wfile.write(f"{len(text):x}\r\n{text}\r\n".encode())
            self.close_connection = request.get("model") == "broken"
            self.wfile.write(b"" if self.close_connection else b"0\r\n\r\n")
        else:
            packed = gzip.compress(json.dumps({"error": {"message": "slow down"}} if is_limited else whole).encode())
            for header in ("Content-Type", "application/json"), ("Content-Encoding", "gzip"), ("Content-Length", str(len(packed))):
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(packed)

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def provider(folder: Path) -> Iterator[tuple[str, Path]]:
    """Serves over TLS, as providers do. Gives the URL and the certificate."""
    certificate, key = folder / "mock.pem", folder / "mock.key"
    words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=mock"
    words += " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"
    subprocess.run(["openssl", *words.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"https://127.0.0.1:{server.server_port}", certificate
        finally:
            server.shutdown()


@dataclass
class Proxy:
    url: str
    token: str
    home: Path
    # The variables that it tells its user to set.
    variables: dict[str, str]

    def get(self, path: str) -> Json:
        request = urllib.request.Request(f"{self.url}/api/{path}", headers={"Authorization": f"Bearer {self.token}"})
        with urllib.request.urlopen(request, timeout=60) as response:
            return json.load(response)


@contextmanager
def proxy(binary: Path, home: Path, upstream: str, environment: dict[str, str]) -> Iterator[Proxy]:
    home.mkdir()
    environment = environment | {"HOME": str(home), "OMNICOMPRESS_HOME": str(home)}
    words = [str(binary), "serve", "--listen", "0", "--upstream", upstream]
    with subprocess.Popen(words, env=environment, cwd=home, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            banner = "".join(server.stdout.readline() for _ in range(5))
            url, token = re.findall(r"Page: (\S+)/\?token=(\S+)", banner)[0]
            yield Proxy(url, token, home, dict(re.findall(r"(\w+_URL)=(\S+)", banner)))
        finally:
            server.kill()
