"""Runs each client without our hook and with it, and compares the tool results that reach the mock."""

import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import project
from clients import CLIENTS, CODEX, Client
from mock_api import Result, serve
from sandbox import Sandbox

REFUSED = ("denied", "denied in a chain", "unapproved")
INSTALL_SECONDS = 400


def install(package: str, folder: Path, *companions: str) -> None:
    """Installs a pinned package, and any that go with it, into a folder of its own, unless an earlier run did."""
    prefix = prefix_of(package, folder)
    if not (prefix / "complete").exists():
        prefix.mkdir(parents=True, exist_ok=True)
        (prefix / "package.json").write_text("{}")
        options = ["--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error"]
        words = ["npm", "install", "--prefix", prefix, *options, package, *companions]
        subprocess.run(words, check=True, timeout=INSTALL_SECONDS)
        (prefix / "complete").touch()


def prefix_of(package: str, folder: Path) -> Path:
    return folder / package.rpartition("/")[2]


def converse(client: Client, box: Sandbox, commands: dict[str, str], installs: Path) -> tuple[dict[str, Result], str]:
    """Gives each case's result, and the last request."""
    calls = client.other_calls() | {case: client.shell(command) for case, command in commands.items()}
    with serve(list(calls.values())) as conversation:
        words, environment = client.launch(box, conversation.url)
        # Whatever else a client tries to fetch ends at the mock, which refuses it.
        proxy = {"HTTPS_PROXY": conversation.url, "NO_PROXY": "127.0.0.1"}
        program = prefix_of(client.package, installs) / "node_modules/.bin" / client.agent
        printed = box.run([program, *words], environment | proxy)
    if len(conversation.results) != len(calls):
        raise RuntimeError(f"{len(conversation.results)} of {len(calls)} results came back:\n{printed[-3000:]}")
    return dict(zip(calls, conversation.results)), json.dumps(conversation.request)


def steady(result: Result) -> Result:
    """Without the times, IDs and paths that differ between two runs."""
    return Result(re.sub(r"/\S+|\b[0-9a-f]{6}\b|[\d.]+", "", result.text), result.is_error)


def expectations(client: Client, case: str, plain: Result, hooked: Result) -> Iterator[tuple[str, bool]]:
    text = hooked.text
    if case in REFUSED or case in client.uncovered:
        yield "is as without the hook", steady(hooked) == steady(plain)
    elif case == "script":
        yield "is parsed by the script", text == plain.text == project.RECORDS[-1]["product"]
    elif case == "show":
        yield "is not filtered again", project.SAVED.strip() in text
    elif case == "run":
        yield "is filtered", project.FAILURE in text and "test_price_40" not in text
    elif case in ("passing", "failing"):
        yield "loses the noise", "test_price_40" in plain.text and "test_price_40" not in text
        facts = ["Ran 80 tests", "OK"] if case == "passing" else ["Ran 81 tests", project.FAILURE, "test_total", "FAILED"]
        yield "keeps the facts", all(fact in text for fact in facts)
    elif case.startswith("long"):
        yield "keeps the error", project.BURIED_ERROR in text
        yield "points to the original", "omnicompress show" in text
        yield "is not cut by the agent", not re.search("truncated|too large", text)
    else:
        yield "is shorter", len(text) < len(plain.text) * 0.8
        facts = [record["product"] for record in project.RECORDS] if case == "mcp" else [Path(f).stem for f in project.FILES]
        yield "is whole", all(str(fact) in text for fact in facts)
    if case.endswith("failing") and case not in client.uncovered:
        yield "keeps its status", client.failure_mark in text and hooked.is_error >= plain.is_error
    if case.endswith("passing"):
        yield "is no error", not hooked.is_error


def check(client: Client, binary: Path, installs: Path, scratch: Path) -> list[str]:
    started, box = time.monotonic(), Sandbox(scratch / client.name, binary)
    # OpenCode would download a ripgrep; Codex's package has one.
    (box.bin / "rg").symlink_to(next(prefix_of(CODEX, installs).glob("node_modules/@openai/*/vendor/*/*/rg")))
    commands = project.create(box)
    if client.only_commands:
        commands = {case: commands[case] for case in client.only_commands}
    try:
        plain, _ = converse(client, box, commands, installs)
        box.run(["omnicompress", "init", client.agent, *client.init_options])
        hooked, request = converse(client, box, commands, installs)
    except RuntimeError as error:
        return [f"{client.name}: {error}"]

    problems = [
        f"{client.name}: expected that {case!r} {claim}\n  without: {plain[case]!r:.900}\n  with: {hooked[case]!r:.900}"
        for case in hooked
        for claim, holds in expectations(client, case, plain[case], hooked[case])
        if not holds
    ]
    problems += [f"{client.name}: a refused command left {path.name}" for path in box.project.glob("*.ran")]
    if ("omnicompress run -- COMMAND" in request) != client.instructs:
        problems.append(f"{client.name}: the instruction is {'missing' if client.instructs else 'unexpected'}")
    sizes = [f"{case} {len(plain[case].text)} > {len(hooked[case].text)}" for case in hooked if case not in REFUSED]
    print(f"{client.name} ({client.package}, {time.monotonic() - started:.0f} s), characters: {', '.join(sizes)}", flush=True)
    return problems


def main(binary: Path, installs: Path, scratch: Path, names: list[str]) -> int:
    clients = [client for client in CLIENTS if not names or client.agent in names]
    if not clients:
        sys.exit(f"no client is named {' or '.join(names)}")
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda package: install(package, installs), {CODEX, *(client.package for client in clients)}))
        checked = pool.map(lambda client: check(client, binary, installs, scratch), clients)
        problems = [problem for found in checked for problem in found]
    print("\n".join(problems) or "Every client passed.")
    return 1 if problems else 0


if __name__ == "__main__":
    binary, installs, scratch = (Path(argument).resolve() for argument in sys.argv[1:4])
    sys.exit(main(binary, installs, scratch, sys.argv[4:]))
