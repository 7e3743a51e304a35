"""Drives `omnicompress serve` with real clients. `.ci/serve` says how."""

import os
import sys
from pathlib import Path

import page
import rig
import sdks

import agent

binary, scratch = (Path(argument).resolve() for argument in sys.argv[1:3])
if installs := os.environ.get("AGENT_CLIENTS"):
    agent.check(binary, Path(installs).resolve(), scratch / "agent")
pictures = Path(folder).resolve() if (folder := os.environ.get("SCREENSHOTS")) else None

# None of the user's keys, base URLs or proxies may reach the clients.
kept = {"PATH": os.environ["PATH"], "HOME": str(scratch)}
os.environ.clear()
os.environ.update(kept)
with rig.provider(scratch) as (upstream, certificate):
    with rig.proxy(binary, scratch / "sdks", upstream, {"SSL_CERT_FILE": str(certificate)}) as proxy:
        sdks.check(proxy)
    with rig.proxy(binary, scratch / "page", upstream, {}) as proxy:
        sdks.check_distrust(proxy)
        page.check(proxy, pictures)
