"""A throwaway home and project, in which a client runs with a cleared environment."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from mock_api import Json

TIMEOUT_SECONDS = 180


class Sandbox:
    def __init__(self, root: Path, binary: Path) -> None:
        self.root, self.home, self.project, self.bin = root, root / "home", root / "project", root / "bin"
        for folder in self.home, self.project, self.bin, root / "tmp":
            folder.mkdir(parents=True)
        (self.bin / "omnicompress").symlink_to(binary)
        (self.bin / "node").symlink_to(shutil.which("node") or "node")
        (self.bin / "python3").symlink_to(sys.executable)
        self.environment = {
            "HOME": str(self.home),
            "TMPDIR": str(root / "tmp"),
            "PATH": f"{self.bin}:/usr/bin:/bin",
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "OMNICOMPRESS_HOME": str(root / "omnicompress"),
            "DO_NOT_TRACK": "1",
        }
        # A login shell resets PATH.
        self.write(self.home / ".bash_profile", f"PATH='{self.environment['PATH']}'\n")
        self.run(["git", "init", "-q"])

    def write(self, path: Path, content: str | Json) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))

    def program(self, name: str, script: str) -> None:
        self.write(self.bin / name, f"#!/bin/sh\n{script}\n")
        (self.bin / name).chmod(0o755)

    def run(self, words: list[str | Path], environment: dict[str, str] | None = None) -> str:
        """Runs a program to its end, and gives what it printed."""
        variables = [f"{name}={value}" for name, value in (self.environment | (environment or {})).items()]
        with (self.root / "log").open("w+") as log:
            process = subprocess.Popen(
                ["env", "-i", *variables, *words],
                cwd=self.project,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
            with suppress(subprocess.TimeoutExpired):
                process.wait(TIMEOUT_SECONDS)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            log.seek(0)
            printed = log.read()
        if process.wait() != 0:
            raise RuntimeError(f"{words[0]} ended with status {process.returncode}:\n{printed[-3000:]}")
        return printed
