"""The project that the agent works on, and the commands that the mock orders in it."""

import json
import random

from sandbox import Sandbox

FAILURE = "AssertionError: 41 != 42"
BURIED_ERROR = "error: the ledger of warehouse 7 does not balance"
SAVED = "".join(f"test saved::case_{n} ... ok\n" for n in range(60)) + "\ntest result: ok. 60 passed; 0 failed\n"
RECORDS = [{"id": n, "product": f"part-{n}", "warehouse": "north", "available": True} for n in range(40)]
FILES = [f"warehouse/inventory/shelves/shelf_{n}.txt" for n in range(12)]

SUITE = """import unittest

class Prices(unittest.TestCase):
    pass

for n in range(80):
    setattr(Prices, f"test_price_{n}", lambda self: None)
"""
FAILING_TEST = "Prices.test_total = lambda self: self.assertEqual(41, 42)\n"
# The pause is for OpenCode, which can lose the end of a burst of output.
REPORT = """import sys, time
print(open("report").read(), end="", flush=True)
time.sleep(0.5)
sys.exit(int(sys.argv[1]))
"""


def long_report() -> str:
    """Past every agent's limit, with no pattern to fold, and one error where a blind cut falls."""
    words = random.Random(1)
    vocabulary = ["amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heron", "islet", "jetty", "knoll", "larch", "marsh", "north", "olive"]
    lines = [" ".join(words.choices(vocabulary, k=8)) for _ in range(1250)]
    lines[620] = BURIED_ERROR
    return "\n".join(lines) + "\n"


def create(box: Sandbox) -> dict[str, str]:
    """Writes the project, and gives the command of each case."""
    files = {"passing.py": SUITE, "failing.py": SUITE + FAILING_TEST, "report.py": REPORT, "report": long_report()}
    for name, text in (files | {"saved": SAVED} | dict.fromkeys(FILES, "needle one\nhay\nneedle two\n")).items():
        box.write(box.project / name, text)
    box.write(box.root / "records", json.dumps({"records": RECORDS}, indent=2))
    for name in "deploy", "publish":
        box.program(name, f"touch '{box.project}/{name}.ran'")
    stats = box.run(["sh", "-c", "omnicompress --retention always --stats json saved >/dev/null"])
    return {
        "passing": "python3 -m unittest -v passing",
        "failing": "python3 -m unittest -v failing",
        "long passing": "python3 report.py 0",
        "long failing": "python3 report.py 1",
        "show": f"omnicompress show {json.loads(stats)['rtkRawOutputPointers'][0]['id']}",
        "run": "omnicompress run -- python3 -m unittest -v failing",
        "denied": "deploy now",
        "denied in a chain": "python3 -m unittest passing && deploy now",
        "unapproved": "publish now",
    }
