#!/usr/bin/env python3
"""Compares the llmlingua engine with Python's llmlingua 0.2.2, in its verdicts and in its speed.

    pip install llmlingua==0.2.2 'transformers<4.50'
    omnicompress models pull
    python benches/compare_llmlingua.py texts.jsonl

Each line of the file is an object whose "context" is a text.
"""

import argparse
import difflib
import json
import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from llmlingua import PromptCompressor

MODEL = "microsoft/llmlingua-2-bert-base-multilingual-cased-meetingbank"
RATE = 0.5
Verdicts = list[tuple[str, bool]]
T = TypeVar("T")


def their_verdicts(compressor: PromptCompressor, text: str) -> Verdicts:
    result = compressor.compress_prompt(text, rate=RATE, return_word_label=True, word_sep="\n", label_sep="\t")
    labelled = (line.rsplit("\t", 1) for line in result["fn_labeled_original_prompt"].split("\n"))
    return [(word, label == "1") for word, label in labelled]


def run(binary: str, folder: str, arguments: list[str], inputs: list[object]) -> list[str]:
    """Runs the binary with an empty cache, and gives the lines of its output."""
    with tempfile.TemporaryDirectory() as home:
        settings = f"[llmlingua]\nmodelPath = {json.dumps(folder)}\ncompressionRate = {RATE}\n"
        Path(home, "config.toml").write_text(settings)
        if (runtime := Path(folder).parent.parent / "runtime").exists():
            Path(home, "runtime").symlink_to(runtime)
        lines = "".join(json.dumps(value) + "\n" for value in inputs)
        environment = os.environ | {"OMNICOMPRESS_HOME": home}
        done = subprocess.run([binary, *arguments], input=lines, env=environment, capture_output=True, text=True, check=False)
    if done.returncode or "left text as it was" in done.stderr:
        raise SystemExit(done.stderr)
    return done.stdout.rstrip("\n").split("\n")


def agreed(ours: Verdicts, theirs: Verdicts) -> int:
    """A word that only one side has counts as a disagreement."""
    matcher = difflib.SequenceMatcher(None, [word for word, _ in ours], [word for word, _ in theirs], autojunk=False)
    return sum(ours[a + n] == theirs[b + n] for a, b, size in matcher.get_matching_blocks() for n in range(size))


def timed(name: str, work: Callable[[], T]) -> tuple[T, float]:
    def cpu() -> float:
        return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))

    started, used = time.perf_counter(), cpu()
    result = work()
    seconds = time.perf_counter() - started
    print(f"{name}: {seconds:.1f} s, {cpu() - used:.1f} s of CPU", flush=True)
    return result, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("texts", type=Path)
    parser.add_argument("--binary", default="omnicompress")
    parser.add_argument("--model", default=MODEL, help="where Python takes the model from")
    args = parser.parse_args()
    texts = [json.loads(line)["context"] for line in args.texts.read_bytes().splitlines()]
    folder = json.loads(subprocess.check_output([args.binary, "models", "list", "--json"]))[0]["path"]
    compressor = PromptCompressor(args.model, device_map="cpu", use_llmlingua2=True)

    theirs, slow = timed("Python, model already loaded", lambda: [their_verdicts(compressor, text) for text in texts])
    requests: list[object] = [{"model": "local", "messages": [{"role": "user", "content": text}]} for text in texts]
    arguments = ["--jsonl", "--pipeline", "llmlingua"]
    _, fast = timed("omnicompress, whole process", lambda: run(args.binary, folder, arguments, requests))
    print(f"speed: {slow / fast:.1f} times Python's")

    lines = run(args.binary, folder, ["models", "score", "--jsonl"], list(texts))
    ours = [[(word["word"], word["keep"]) for word in json.loads(line)] for line in lines]
    pairs = list(zip(ours, theirs, strict=True))
    same, total = sum(agreed(*pair) for pair in pairs), sum(max(map(len, pair)) for pair in pairs)
    print(f"agreement: {same} of {total} words, {100 * same / total:.2f}%")


if __name__ == "__main__":
    main()
