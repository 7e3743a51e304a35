"""Fails if a case of the outside corpus loses a fact or grows. Usage: corpus.py SHARED BINARY"""

import json
import shlex
import subprocess
import sys
from pathlib import Path

LEAST_INTACT = {"commands": 100.0, "pitfalls": 100.0, "faults": 100.0, "logs": 96.0}


def score(shared: Path, corpus: str, command: str) -> dict[str, float]:
    scorer = [sys.executable, str(shared / "tools/score-output"), str(shared / "corpus" / corpus)]
    table = subprocess.run([*scorer, "--run", command, "--json"], check=True, stdout=subprocess.PIPE).stdout
    return json.loads(table)["all"]


def main() -> int:
    shared, binary = Path(sys.argv[1]), shlex.quote(sys.argv[2])
    failures = 0
    for corpus, least in LEAST_INTACT.items():
        for hint in ['--command "$CASE_COMMAND"', ""][: 1 if corpus in ("logs", "faults") else 2]:
            figures = score(shared, corpus, f"{binary} -q {hint}")
            print(corpus, "with the command" if hint else "without", figures)
            failures += figures["intact"] < least or figures["grew"] > 0
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
