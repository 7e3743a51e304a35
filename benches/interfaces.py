"""Times each mode, engine and interface at the usual size and at ten times that. Usage: interfaces.py BINARY

Each figure is the median time as a multiple of `cat` on the same input in the same run. `growth` is the larger
input's time over the smaller one's, so about 10 or less is linear. The inputs are made from this repository's files.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).parent.parent
RUNS = 5
SOURCES = [path.read_text() for path in sorted(ROOT.glob("src/**/*.rs"))]
SAMPLES = [
    (test.get("command") or "", test["input"])
    for path in sorted(ROOT.glob("filters/*/*.toml"))
    for tests in tomllib.loads(path.read_text()).get("tests", {}).values()
    for test in tests
]
SENTENCES = [line for path in sorted(ROOT.glob("docs/*.md")) for line in path.read_text().splitlines() if line[:1].isalpha()]


def report(scale: int) -> str:
    passing = "".join(f"test shop::case_{n} ... ok\n" for n in range(100 * scale))
    return f"running {100 * scale} tests\n{passing}\ntest result: ok. {100 * scale} passed; 0 failed; 0 ignored\n"


def prose(scale: int) -> str:
    return json.dumps({"model": "local", "messages": [{"role": "user", "content": " ".join(SENTENCES * 9)[: 2000 * scale]}]})


def conversation(scale: int) -> str:
    messages: list[object] = [{"role": "user", "content": "Could you please fix the failing test?"}]
    for turn in range(60 * scale):
        source = SOURCES[turn * 7 % len(SOURCES)].replace("self", f"own{turn // len(SOURCES)}")
        command, output = SAMPLES[turn * 11 % len(SAMPLES)] if turn % 2 else (f"cat src/file_{turn}.rs", source)
        messages.append({"role": "assistant", "content": [{"type": "tool_use", "id": f"c{turn}", "name": "Bash", "input": {"command": command}}]})
        messages.append({"role": "user", "content": [{"type": "tool_result", "tool_use_id": f"c{turn}", "content": output}]})
    return json.dumps({"model": "claude-fable-5", "tools": [{"name": "omniroute_ccr_retrieve"}], "messages": messages})


def hook_event(scale: int) -> str:
    result = {"stdout": report(scale), "stderr": "", "interrupted": False}
    return json.dumps({"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": "cargo test"}, "tool_response": result})


def mcp_session(scale: int) -> str:
    client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
    call = {"name": "compress", "arguments": {"text": report(scale)}}
    messages = [{"id": 0, "method": "initialize", "params": client}, {"method": "notifications/initialized"}, {"id": 1, "method": "tools/call", "params": call}]
    return "".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages)


def seconds(command: list[str], path: Path) -> float:
    with path.open("rb") as stdin:
        start = time.perf_counter()
        subprocess.run(command, stdin=stdin, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, check=True)
        return time.perf_counter() - start


def measure(command: list[str], text: str, path: Path) -> tuple[float, float]:
    path.write_text(text)
    pairs = [(seconds(command, path), seconds(["cat"], path)) for _ in range(RUNS)]
    ours, cat = (statistics.median(times) for times in zip(*pairs))
    return ours, ours / cat


def page_time(binary: str, path: Path) -> float:
    """The milliseconds that omniglyph adds for each full page."""
    text = "".join(source for source in SOURCES if source.isascii() and "key" not in source.lower())[:250_000]
    result = {"type": "tool_result", "tool_use_id": "a", "content": text}
    body = json.dumps({"model": "claude-fable-5", "messages": [{"role": "user", "content": [result]}]})
    drawn, plain = (measure([binary, "--mode", mode], body, path)[0] for mode in ("omniglyph", "off"))
    pages = subprocess.check_output([binary, "-q", "--mode", "omniglyph", str(path)]).count(b"image/png")
    return (drawn - plain) * 1000 / pages


def main() -> None:
    binary = sys.argv[1]
    with tempfile.TemporaryDirectory() as home:
        os.environ["OMNICOMPRESS_HOME"] = home
        listed = json.loads(subprocess.check_output([binary, "engines", "--json"]))
        modes = sorted({mode for engine in listed for mode in engine["modes"]} | {"stacked", "off"})
        engines = [f"engine:{engine['id']}" for engine in listed if engine["id"] != "llmlingua"]
        cases: list[tuple[list[str], Callable[[int], str]]] = [
            ([], report),
            (["run", "--", "tee"], report),
            (["hook", "claude"], hook_event),
            (["mcp"], mcp_session),
            (["preview"], report),
            *((["--mode", mode], prose) for mode in modes),
            *((["--mode", mode], conversation) for mode in modes + engines),
            (["--jsonl"], conversation),
            (["--budget", "20000"], conversation),
            (["preview"], conversation),
        ]
        print(f"{'arguments':32}{'input':14}{'KB':>6}{'usual':>8}{'×10':>8}{'growth':>8}")
        for arguments, make in cases:
            (small, usual), (large, tenfold) = (measure([binary, *arguments], make(scale), Path(home, "input")) for scale in (1, 10))
            print(f"{' '.join(arguments) or '(pipe)':32}{make.__name__:14}{len(make(1)) // 1000:6}{usual:8.1f}{tenfold:8.1f}{large / small:8.1f}")
        print(f"omniglyph: {page_time(binary, Path(home, 'input')):.1f} ms a page")


if __name__ == "__main__":
    main()
