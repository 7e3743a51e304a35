"""Claude Code under `omnicompress serve --`, against the mock that tests the hooks."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "agents"))

import project
from check import install, prefix_of
from clients import CLIENTS
from mock import serve
from sandbox import Sandbox


def check(binary: Path, installs: Path, scratch: Path) -> None:
    client = next(client for client in CLIENTS if client.agent == "claude")
    install(client.package, installs)
    box = Sandbox(scratch, binary)
    commands = project.create(box)
    with serve([client.shell(commands[case]) for case in ("failing", "passing")]) as conversation:
        words, environment = client.launch(box, conversation.url)
        program = prefix_of(client.package, installs) / "node_modules/.bin" / client.agent
        # Whatever else the client tries to fetch ends at the mock, which refuses it.
        environment["HTTPS_PROXY"] = conversation.url
        printed = box.run(["omnicompress", "serve", "--upstream", conversation.url, "--", program, *words], environment)
    failing, passing = conversation.results
    assert "done" in printed and "test_price_40" not in failing.text + passing.text, conversation.results
    assert project.FAILURE in failing.text and failing.is_error and "Ran 80 tests" in passing.text, conversation.results
    assert (scratch / "omnicompress/usage-v1/current.jsonl").read_text().count('"provider"') >= 3
    print(f"ok: {client.package}")
