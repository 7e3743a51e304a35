"""Checks the output of every mode against the official SDKs' request types. Usage: request_types.py BINARY"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from typing import Any

from anthropic.types.message_create_params import MessageCreateParamsNonStreaming
from google.genai.types import Content
from openai.types.chat.completion_create_params import (
    CompletionCreateParamsNonStreaming,
)
from openai.types.responses.response_create_params import (
    ResponseCreateParamsNonStreaming,
)
from pydantic import TypeAdapter

Json = dict[str, Any]
SYSTEM = "You are a careful engineer."
TASK = "Hello! Could you please have a look at why the totals are basically wrong? " * 3
SOURCE = "".join(f"{n:6}\ttotal_{n} = price_{n} * quantity_{n} + shipping\n" for n in range(1, 80))
CALLS = [(f"call_{n}", {"command": f"cat -n part_{n % 9}.py"}, SOURCE.replace("total", f"sum{n % 9}")) for n in range(60)]


def exhaust(value: object) -> None:
    """Pydantic checks an `Iterable` field only as it is read."""
    if isinstance(value, dict):
        value = value.values()
    if isinstance(value, Iterable) and not isinstance(value, str):
        for item in value:
            exhaust(item)


def checker(request_type: type) -> Callable[[Json], None]:
    adapter = TypeAdapter(request_type)
    return lambda body: exhaust(adapter.validate_python(body))


def check_gemini(body: Json) -> None:
    for content in [body["systemInstruction"], *body["contents"]]:
        Content.model_validate(content)


def requests() -> Iterable[tuple[Json, Callable[[Json], None]]]:
    user = {"role": "user", "content": TASK}
    chat: list[Json] = [{"role": "system", "content": SYSTEM}, user]
    claude: list[Json] = [user]
    items: list[Json] = [user]
    contents: list[Json] = [{"role": "user", "parts": [{"text": TASK}]}]
    for call, arguments, output in CALLS:
        function = {"name": "bash", "arguments": json.dumps(arguments)}
        chat.append({"role": "assistant", "tool_calls": [{"id": call, "type": "function", "function": function}]})
        chat.append({"role": "tool", "tool_call_id": call, "content": output})
        claude.append({"role": "assistant", "content": [{"type": "tool_use", "id": call, "name": "Bash", "input": arguments}]})
        claude.append({"role": "user", "content": [{"type": "tool_result", "tool_use_id": call, "content": output}]})
        items.append({"type": "function_call", "call_id": call, **function})
        items.append({"type": "function_call_output", "call_id": call, "output": output})
        contents.append({"role": "model", "parts": [{"functionCall": {"name": "bash", "args": arguments}}]})
        contents.append({"role": "user", "parts": [{"functionResponse": {"name": "bash", "response": {"output": output}}}]})
    yield {"model": "gpt-5", "messages": chat}, checker(CompletionCreateParamsNonStreaming)
    yield {"model": "claude-sonnet-4-5", "max_tokens": 9, "system": SYSTEM, "messages": claude}, checker(MessageCreateParamsNonStreaming)
    yield {"model": "gpt-5", "instructions": SYSTEM, "input": items}, checker(ResponseCreateParamsNonStreaming)
    yield {"systemInstruction": {"parts": [{"text": SYSTEM}]}, "contents": contents}, check_gemini


def main() -> None:
    with tempfile.TemporaryDirectory() as home:

        def run(body: Json, *arguments: str) -> Any:
            environment = os.environ | {"OMNICOMPRESS_HOME": home}
            ran = subprocess.run([sys.argv[1], *arguments], input=json.dumps(body).encode(), env=environment, capture_output=True, check=True)
            return json.loads(ran.stdout)

        checked = 0
        for body, check in requests():
            assert run(body) != body
            modes = [["--mode", stats["mode"]] for stats in run(body, "preview", "--compare", "--json")]
            for arguments in modes:
                check(run(body, *arguments))
                checked += 1
    print(f"{checked} outputs fit the SDKs' request types")


if __name__ == "__main__":
    main()
