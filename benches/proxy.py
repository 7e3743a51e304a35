"""Measures `omnicompress serve` against a mock on 127.0.0.1. Linux only, for it reads memory and CPU time from /proc.

Usage: python3 benches/proxy.py BINARY CONVERSATION.json…

Each conversation is a Chat Completions or Anthropic request of 200 KB or more, and is cut to about that size.
"""

import asyncio
import json
import re
import statistics
import sys
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SIZE = 200_000
STREAMS, EVENTS, WAVES = 200, 100, 10
EVENT = b'data: {"type":"content_block_delta","delta":{"type":"text_delta","text":"%s"}}\n\n' % (b"word " * 20)
Connection = tuple[asyncio.StreamReader, asyncio.StreamWriter]


@dataclass
class Replay:
    """A conversation's requests in order, up to the one nearest to SIZE."""

    path: str
    requests: list[bytes]

    @classmethod
    def read(cls, file: Path) -> "Replay":
        body: dict[str, Any] = json.loads(file.read_bytes())
        turns = body["messages"]
        ends = [end for end in range(1, len(turns)) if turns[end]["role"] == "assistant"] + [len(turns)]
        requests = [json.dumps(body | {"messages": turns[:end]}, ensure_ascii=False).encode() for end in ends]
        last = min(range(len(requests)), key=lambda at: abs(len(requests[at]) - SIZE))
        return cls("/v1/messages" if "system" in body else "/v1/chat/completions", requests[: last + 1])


class Mock:
    def __init__(self) -> None:
        self.last_body = b""
        self.all_open = asyncio.Barrier(STREAMS)

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while True:
                head, self.last_body = await read_message(reader)
                if b"?stream" not in head:
                    writer.write(b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n{}")
                    continue
                writer.write(b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n")
                await self.all_open.wait()
                for _ in range(EVENTS):
                    writer.write(b"%x\r\n%s\r\n" % (len(EVENT), EVENT))
                    await asyncio.sleep(0.005)
                writer.write(b"0\r\n\r\n")
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()


async def read_message(reader: asyncio.StreamReader) -> tuple[bytes, bytes]:
    head = await reader.readuntil(b"\r\n\r\n")
    if length := re.search(rb"(?i)content-length: (\d+)", head):
        return head, await reader.readexactly(int(length[1]))
    chunks = []
    while size := int(await reader.readline(), 16):
        chunks.append((await reader.readexactly(size + 2))[:-2])
    await reader.readline()
    return head, b"".join(chunks)


async def post(connection: Connection, path: str, body: bytes) -> tuple[float, bytes]:
    """Gives the milliseconds taken, and the answer."""
    request = b"POST %s HTTP/1.1\r\nhost: localhost\r\ncontent-length: %d\r\n\r\n%s" % (path.encode(), len(body), body)
    started = time.perf_counter()
    connection[1].write(request)
    head, answer = await read_message(connection[0])
    assert head.startswith(b"HTTP/1.1 200"), head
    return (time.perf_counter() - started) * 1e3, answer


@asynccontextmanager
async def proxy(binary: str, upstream: int) -> AsyncIterator[tuple[int, int]]:
    """Gives a new server's port and process ID."""
    with tempfile.TemporaryDirectory() as home:
        words = ["serve", "--listen", "0", "--upstream", f"http://127.0.0.1:{upstream}"]
        server = await asyncio.create_subprocess_exec(
            binary, *words, env={"OMNICOMPRESS_HOME": home, "HOME": home}, cwd=home, stdout=asyncio.subprocess.PIPE
        )
        try:
            assert server.stdout
            yield int((await server.stdout.readline()).rpartition(b":")[2]), server.pid
        finally:
            server.kill()
            await server.wait()


def cpu_milliseconds(process: int) -> float:
    """Unlike the time on the clock, this leaves out waiting for a core."""
    return sum(int(file.read_text().split()[0]) for file in Path(f"/proc/{process}/task").glob("*/schedstat")) / 1e6


async def latency(binary: str, mock: Mock, upstream: int, replays: list[Replay]) -> None:
    added: dict[str, list[tuple[float, float]]] = {"next turn": [], "unseen conversation": [], "first request of the process": []}
    direct = await asyncio.open_connection("127.0.0.1", upstream)

    async def measure(kind: str, process: int, connection: Connection, replay: Replay) -> bytes:
        plain, _ = await post(direct, replay.path, replay.requests[-1])
        before = cpu_milliseconds(process)
        proxied, _ = await post(connection, replay.path, replay.requests[-1])
        # A running thread's time is brought up to date when it sleeps.
        await asyncio.sleep(0.02)
        added[kind].append((proxied - plain, cpu_milliseconds(process) - before))
        return mock.last_body

    for _ in range(5):
        for at, replay in enumerate(replays):
            async with proxy(binary, upstream) as (port, process):
                connection = await asyncio.open_connection("127.0.0.1", port)
                cold = await measure("first request of the process", process, connection, replay)
                if len(replays) > 1:
                    await measure("unseen conversation", process, connection, replays[at - 1])
            async with proxy(binary, upstream) as (port, process):
                connection, prefix = await asyncio.open_connection("127.0.0.1", port), b""
                for request in replay.requests[:-1]:
                    await post(connection, replay.path, request)
                    assert mock.last_body.startswith(prefix), "an earlier byte changed"
                    prefix = mock.last_body.rpartition(b"]")[0]
                warm = await measure("next turn", process, connection, replay)
                assert warm.startswith(prefix) and warm == cold, "the result depends on earlier requests"
    sizes = statistics.median(len(replay.requests[-1]) for replay in replays)
    print(f"{len(replays)} conversations, {sum(len(it.requests) for it in replays)} requests: every prefix is stable")
    for kind, samples in added.items():
        if samples:
            clock, cpu = (statistics.quantiles(times, n=10) for times in zip(*samples))
            print(f"added to {sizes / 1000:.0f} KB, {kind}: median {clock[4]:.2f} ms, 90% {clock[8]:.2f} ms, CPU {cpu[4]:.2f} ms")


async def streams(binary: str, upstream: int, replay: Replay) -> None:
    async def stream(port: int) -> None:
        connection = await asyncio.open_connection("127.0.0.1", port)
        assert (await post(connection, f"{replay.path}?stream", replay.requests[-1]))[1] == EVENT * EVENTS
        connection[1].close()

    async with proxy(binary, upstream) as (port, process):
        sizes = []
        for _ in range(WAVES):
            await asyncio.gather(*(stream(port) for _ in range(STREAMS)))
            status = Path(f"/proc/{process}/status").read_text()
            sizes.append([int(status.split(f"{name}:")[1].split()[0]) >> 10 for name in ("VmRSS", "VmHWM")])
    print(f"{WAVES} waves of {STREAMS} streams at once, each whole; MiB resident after each, then the peak so far:")
    print(*zip(*sizes), sep="\n")


async def main(binary: str, files: list[str]) -> None:
    mock, replays = Mock(), [Replay.read(Path(file)) for file in files]
    server = await asyncio.start_server(mock.serve, "127.0.0.1", 0, backlog=1024)
    upstream = server.sockets[0].getsockname()[1]
    await latency(binary, mock, upstream, replays)
    await streams(binary, upstream, replays[0])
    await asyncio.sleep(0.2)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    asyncio.run(main(str(Path(sys.argv[1]).resolve()), sys.argv[2:]))
