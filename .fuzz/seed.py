"""Fills the fuzzers' corpus from the built-in filters' tests."""

import json
import tomllib
from pathlib import Path

FUZZ = Path(__file__).parent
RTK = "[filters.a]\nmatch_command = '^make'\nreplace = [{ pattern = '(a)', replacement = '$1' }]\nhead_lines = 1\nmax_lines = 2\n"
OMNIROUTE = {"id": "a", "match": {"commands": ["^m\\w+\\b"]}, "rules": {"dropPatterns": ["(?<=a)[\\d-x]{2}"], "maxLines": 1}}


def write(target: str, name: str, text: str) -> None:
    folder = FUZZ / "corpus" / target
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text)


def payloads(command: str, output: str) -> list[object]:
    call = {"name": "bash", "arguments": json.dumps({"command": command})}
    ask = {"role": "user", "content": "Could you please look?"}
    chat = [{"role": "assistant", "tool_calls": [{"id": "a", "function": call}]}, {"role": "tool", "tool_call_id": "a", "content": output}]
    use = {"type": "tool_use", "id": "a", "name": "Read", "input": {"file_path": "a.py"}}
    result = {"type": "tool_result", "tool_use_id": "a", "content": [{"type": "text", "text": output}]}
    items = [{"type": "function_call", "call_id": "a", **call}, {"type": "function_call_output", "call_id": "a", "output": output}]
    parts = [{"functionCall": {"name": "bash", "args": {}}}, {"functionResponse": {"name": "bash", "response": {"output": output}}}]
    return [
        {"messages": [ask, *chat * 2]},
        {"model": "claude-fable-5", "system": "s", "messages": [ask, *[{"role": "assistant", "content": [use]}, {"role": "user", "content": [result]}] * 2]},
        {"input": [ask, *items * 2]},
        {"contents": [{"role": role, "parts": [part]} for role, part in zip(["model", "user"], parts)] * 2},
    ]


def main() -> None:
    write("filter_files", "rtk", RTK)
    write("filter_files", "omniroute", json.dumps(OMNIROUTE))
    for path in FUZZ.parent.glob("filters/*/*.toml"):
        write("filter_files", path.stem, path.read_text().replace("commands = [", "commands = ['^make', "))
        tests = [test for group in tomllib.loads(path.read_text()).get("tests", {}).values() for test in group]
        for number, test in enumerate(tests):
            name, command = f"{path.stem}-{number}", test.get("command") or path.stem
            write("shapes", name, test["input"])
            write("commands", name, f"cd a && FOO=1 bash -lc '{command}' 2>&1 | head\f{test['input']}")
            write("payloads", name, json.dumps(payloads(command, test["input"])[len(name) % 4]))


if __name__ == "__main__":
    main()
