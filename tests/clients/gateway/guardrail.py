"""Sends requests through LiteLLM's `headroom` guardrail, and checks what the provider gets. `.ci/litellm` says how."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, ClassVar

import rig
from rig import COMMAND, FAILURE, REPORT, Json

KEY = "sk-test-0123456789abcdef0123456789abcdef"
# LiteLLM takes long to import on a busy machine.
START_SECONDS = 600
FILE = "".join(f"price_{n} = {n}  \n\n\n" for n in range(20))
RUNS = [(COMMAND, REPORT), ("cat prices.py", FILE), (COMMAND, REPORT.replace("0.002s", "0.003s"))]
SCHEMA = {"type": "object", "properties": {"command": {"type": "string"}}}
TASK = {"role": "user", "content": "Fix the total."}


class Provider(BaseHTTPRequestHandler):
    received: ClassVar[list[Json]] = []

    def do_POST(self) -> None:
        self.received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        whole, _ = rig.answer(self.path.partition("?")[0])
        body = json.dumps({"id": "1", "model": "mock", "created_at": 0, "stop_reason": "end_turn"} | whole).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


def chat(runs: list[tuple[str, str]]) -> Json:
    messages: list[Json] = [TASK]
    for n, (command, output) in enumerate(runs):
        function = {"name": "bash", "arguments": json.dumps({"command": command})}
        messages.append({"role": "assistant", "tool_calls": [{"id": f"call_{n}", "type": "function", "function": function}]})
        messages.append({"role": "tool", "tool_call_id": f"call_{n}", "content": output})
    return {"model": "gpt", "messages": messages, "tools": [{"type": "function", "function": {"name": "bash", "parameters": SCHEMA}}]}


def anthropic(runs: list[tuple[str, str]]) -> Json:
    messages: list[Json] = [TASK]
    for n, (command, output) in enumerate(runs):
        messages.append({"role": "assistant", "content": [{"type": "tool_use", "id": f"call_{n}", "name": "bash", "input": {"command": command}}]})
        messages.append({"role": "user", "content": [{"type": "tool_result", "tool_use_id": f"call_{n}", "content": output}]})
    return {"model": "claude", "max_tokens": 100, "messages": messages, "tools": [{"name": "bash", "input_schema": SCHEMA}]}


def responses(runs: list[tuple[str, str]]) -> Json:
    items: list[Json] = [TASK]
    for n, (command, output) in enumerate(runs):
        items.append({"type": "function_call", "call_id": f"call_{n}", "name": "bash", "arguments": json.dumps({"command": command})})
        items.append({"type": "function_call_output", "call_id": f"call_{n}", "output": output})
    return {"model": "gpt", "input": items, "tools": [{"type": "function", "name": "bash", "parameters": SCHEMA}]}


def results(value: Any) -> list[str]:
    """The tool results in a request of any of the three formats."""
    if isinstance(value, list):
        return [text for item in value for text in results(item)]
    if not isinstance(value, dict):
        return []
    if value.keys() & {"tool_call_id", "tool_use_id", "output"}:
        return [value.get("content") or value["output"]]
    return results(list(value.values()))


def settings(upstream: str, proxy: rig.Proxy) -> Json:
    models = {"gpt": ("openai/gpt-4o", f"{upstream}/v1"), "claude": ("anthropic/claude-sonnet-4-5", upstream)}
    guardrail = {"guardrail": "headroom", "mode": "pre_call", "api_base": proxy.url, "api_key": proxy.token}
    return {
        "model_list": [
            {"model_name": name, "litellm_params": {"model": model, "api_base": base, "api_key": "dummy"}}
            for name, (model, base) in models.items()
        ],
        "guardrails": [
            {"guardrail_name": "whole", "litellm_params": guardrail | {"gateway_turn": True}},
            {"guardrail_name": "rows", "litellm_params": guardrail},
        ],
        "general_settings": {"master_key": KEY},
    }


@contextmanager
def litellm(folder: Path, config: Json) -> Iterator[str]:
    (folder / "config.yaml").write_text(json.dumps(config))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    words = [str(Path(sys.executable).with_name("litellm")), "--config", "config.yaml", "--host", "127.0.0.1", "--port", str(port)]
    # Without these it would fetch its tables from the network.
    local = {f"LITELLM_LOCAL_{name}": "True" for name in ("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "BLOG_POSTS", "POLICY_TEMPLATES")}
    log = folder / "litellm.log"
    with log.open("w") as out, subprocess.Popen(words, cwd=folder, env=os.environ | local, stdout=out, stderr=out) as server:
        try:
            deadline = time.monotonic() + START_SECONDS
            while "Uvicorn running" not in log.read_text():
                assert server.poll() is None and time.monotonic() < deadline, "LiteLLM did not start"
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}"
        except Exception:
            print(log.read_text()[-5000:], file=sys.stderr)
            raise
        finally:
            server.kill()


def sent(url: str, request: Json, guardrail: str) -> list[str]:
    """The results that reach the provider."""
    headers = {"Authorization": f"Bearer {KEY}", "Content-Type": "application/json"}
    body = json.dumps(request | {"guardrails": [guardrail]}).encode()
    with urllib.request.urlopen(urllib.request.Request(url, body, headers), timeout=120) as response:
        assert "done" in response.read().decode()
    return results(Provider.received.pop())


def check(url: str, proxy: rig.Proxy) -> None:
    for path, build in ("chat/completions", chat), ("messages", anthropic), ("responses", responses):
        route = f"{url}/v1/{path}"
        before = proxy.get("context/analytics")["totalRequests"]
        first, file, last = sent(route, build(RUNS), "whole")
        for report in first, last:
            assert FAILURE in report and len(report) < len(REPORT) / 2, report
        assert file == FILE, file
        assert sent(route, build(RUNS[:1]), "whole") == [first], "a later turn changed an earlier one"

        # LiteLLM answers 502 if it cannot use what comes back.
        first, _, last = sent(route, build(RUNS), "rows")
        assert FAILURE in first and last == RUNS[-1][1], (first, last)
        assert proxy.get("context/analytics")["totalRequests"] == before + 3
        print(f"LiteLLM, /v1/{path}: ok")


def main() -> None:
    binary, scratch = (Path(argument).resolve() for argument in sys.argv[1:3])
    # None of the user's keys, base URLs or proxies may reach LiteLLM.
    kept = {"PATH": os.environ["PATH"], "HOME": str(scratch)}
    os.environ.clear()
    os.environ.update(kept)
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as mock:
        threading.Thread(target=mock.serve_forever, daemon=True).start()
        upstream = f"http://127.0.0.1:{mock.server_port}"
        with rig.proxy(binary, scratch / "home", upstream, {}) as proxy, litellm(scratch, settings(upstream, proxy)) as url:
            check(url, proxy)
    assert not Provider.received, "a request reached the provider twice"


main()
