"""The official SDKs through the proxy, with nothing changed but their base URL variables."""

import os
from collections.abc import Callable
from typing import Any

import anthropic
import openai
from google import genai
from rig import COMMAND, FAILURE, REPORT, Provider, Proxy

KEY = "dummy-key"
ARGUMENTS = f'{{"command": "{COMMAND}"}}'
TASK = {"role": "user", "content": "Fix the total."}
MESSAGES: Any = [
    TASK,
    {"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "Bash", "input": {"command": COMMAND}}]},
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": REPORT}]},
]
CHAT: Any = [
    TASK,
    {"role": "assistant", "tool_calls": [{"id": "a", "type": "function", "function": {"name": "bash", "arguments": ARGUMENTS}}]},
    {"role": "tool", "tool_call_id": "a", "content": REPORT},
]
ITEMS: Any = [
    TASK,
    {"type": "function_call", "call_id": "a", "name": "shell_command", "arguments": ARGUMENTS},
    {"type": "function_call_output", "call_id": "a", "output": REPORT},
]
CONTENTS: Any = [
    {"role": "user", "parts": [{"text": TASK["content"]}]},
    {"role": "model", "parts": [{"function_call": {"name": "run_shell_command", "args": {"command": COMMAND}}}]},
    {"role": "user", "parts": [{"function_response": {"name": "run_shell_command", "response": {"output": REPORT}}}]},
]


def failure_of(call: Callable[[], object]) -> Any:
    try:
        call()
    except Exception as error:  # noqa: BLE001 (each SDK has its own errors)
        return error
    raise AssertionError("the call succeeded")


def check(proxy: Proxy) -> None:
    assert len(proxy.variables) == 3, proxy.variables
    os.environ.update(proxy.variables)
    claude, gpt = anthropic.Anthropic(api_key=KEY, max_retries=0), openai.OpenAI(api_key=KEY, max_retries=0)
    google = genai.Client(api_key=KEY)
    for url in claude.base_url, gpt.base_url, google._api_client._http_options.base_url:
        assert str(url).startswith(proxy.url), url
    messages, chat, gemini = claude.messages, gpt.chat.completions, google.models

    def claude_stream() -> str:
        with messages.stream(model="mock", max_tokens=9, messages=MESSAGES) as stream:
            return "".join(stream.text_stream)

    generations: dict[str, Callable[[], object]] = {
        "Anthropic": lambda: messages.create(model="mock", max_tokens=9, messages=MESSAGES).content[0].text,
        "Anthropic, streaming": claude_stream,
        "OpenAI chat": lambda: chat.create(model="mock", messages=CHAT).choices[0].message.content,
        "OpenAI chat, streaming": lambda: "".join(
            choice.delta.content for chunk in chat.create(model="mock", messages=CHAT, stream=True) for choice in chunk.choices
        ),
        "OpenAI responses": lambda: gpt.responses.create(model="mock", input=ITEMS).output_text,
        "OpenAI responses, streaming": lambda: "".join(
            getattr(event, "delta", "") for event in gpt.responses.create(model="mock", input=ITEMS, stream=True)
        ),
        "Google": lambda: gemini.generate_content(model="mock", contents=CONTENTS).text,
        "Google, streaming": lambda: "".join(it.text for it in gemini.generate_content_stream(model="mock", contents=CONTENTS)),
    }
    counts: dict[str, Callable[[], object]] = {
        "Anthropic, counting": lambda: messages.count_tokens(model="mock", messages=MESSAGES).input_tokens,
        "OpenAI, counting": lambda: gpt.responses.input_tokens.count(model="mock", input=ITEMS).input_tokens,
        "Google, counting": lambda: gemini.count_tokens(model="mock", contents=CONTENTS).total_tokens,
    }
    for name, call in (generations | counts).items():
        assert call() == (100 if name in counts else "done"), name
        seen = Provider.last_request
        assert KEY in seen and FAILURE in seen and "test_price_7" not in seen, (name, seen)
        print(f"ok: {name}")
    calls, reported = len(generations), proxy.get("context/analytics")["provider"]
    assert reported == {"input": 10 * calls, "cacheRead": 90 * calls, "output": 2 * calls}, reported

    assert gpt.embeddings.create(model="mock", input=REPORT).data[0].embedding == [0.5]
    assert "test_price_7" in Provider.last_request
    limited = failure_of(lambda: messages.create(model="limited", max_tokens=9, messages=MESSAGES))
    assert isinstance(limited, anthropic.RateLimitError) and limited.response.headers["retry-after"] == "7", limited
    assert limited.body == {"error": {"message": "slow down"}}
    chunks: list[object] = []
    failure_of(lambda: [chunks.append(chunk) for chunk in chat.create(model="broken", messages=CHAT, stream=True)])
    assert len(chunks) == 2, chunks
    print("ok: usage, embeddings, a 429 and a broken stream")


def check_distrust(proxy: Proxy) -> None:
    """For a proxy that was not given the mock's certificate."""
    Provider.last_request = ""
    error = failure_of(lambda: openai.OpenAI(api_key=KEY, base_url=f"{proxy.url}/v1", max_retries=0).responses.create(input="a"))
    assert error.status_code == 502 and "certificate" in error.message and not Provider.last_request, error
    print("ok: an unknown certificate is refused")
