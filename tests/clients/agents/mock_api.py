"""A model API on 127.0.0.1 that orders a list of tool calls, one a turn, and keeps the results that come back."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: Json | str
    namespace: str | None = None


@dataclass(frozen=True)
class Result:
    text: str
    is_error: bool = False


@dataclass
class Conversation:
    calls: list[Call]
    url: str = ""
    results: list[Result] = field(default_factory=list)
    request: Json = field(default_factory=dict)
    # Of that request.
    path: str = ""
    headers: str = ""


def text_of(content: str | list[Json]) -> str:
    return content if isinstance(content, str) else "\n".join(block.get("text", "") for block in content)


class Anthropic:
    @staticmethod
    def results(request: Json) -> list[Result]:
        blocks = [block for turn in request["messages"] if isinstance(turn["content"], list) for block in turn["content"]]
        results = [block for block in blocks if block["type"] == "tool_result"]
        return [Result(text_of(block["content"]), block.get("is_error", False)) for block in results]

    @staticmethod
    def events(call: Call | None, name: str) -> list[Json]:
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{name}", "type": "message", "role": "assistant", "model": "mock", "content": []}
        block: Json = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": "done"}
        if call:
            block = {"type": "tool_use", "id": f"toolu_{name}", "name": call.tool, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
        return [
            {"type": "message_start", "message": {**message, "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
            {"type": "message_stop"},
        ]


class Responses:
    @staticmethod
    def results(request: Json) -> list[Result]:
        return [Result(text_of(item["output"])) for item in request["input"] if "output" in item]

    @staticmethod
    def events(call: Call | None, name: str) -> list[Json]:
        item: Json = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "done"}]}
        if call and isinstance(call.arguments, str):
            item = {"type": "custom_tool_call", "call_id": name, "name": call.tool, "input": call.arguments}
        elif call:
            item = {"type": "function_call", "call_id": name, "name": call.tool, "namespace": call.namespace}
            item["arguments"] = json.dumps(call.arguments)
        item |= {"id": f"item_{name}", "status": "completed"}
        response = {"id": name, "created_at": 0, "model": "mock"}
        usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
        return [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.added", "output_index": 0, "item": item},
            {"type": "response.output_item.done", "output_index": 0, "item": item},
            {"type": "response.completed", "response": response | {"usage": usage}},
        ]


class Chat:
    @staticmethod
    def results(request: Json) -> list[Result]:
        return [Result(text_of(turn["content"])) for turn in request["messages"] if turn["role"] == "tool"]

    @staticmethod
    def events(call: Call | None, name: str) -> list[Json]:
        delta: Json = {"role": "assistant", "content": "done"}
        if call:
            function = {"name": call.tool, "arguments": json.dumps(call.arguments)}
            delta = {"role": "assistant", "tool_calls": [{"index": 0, "id": name, "type": "function", "function": function}]}
        chunk = {"id": name, "object": "chat.completion.chunk", "created": 0, "model": "mock"}
        return [
            {**chunk, "choices": [{"index": 0, "delta": delta}]},
            {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls" if call else "stop"}]},
        ]


class Gemini:
    @staticmethod
    def results(request: Json) -> list[Result]:
        parts = [part for turn in request["contents"] for part in turn["parts"] if "functionResponse" in part]
        responses = [part["functionResponse"]["response"] for part in parts]
        # Gemini CLI says `output`, and the Vercel AI SDK `content`.
        return [Result(own.get("error") or own.get("output") or own.get("content", ""), "error" in own) for own in responses]

    @staticmethod
    def events(call: Call | None, name: str) -> list[Json]:
        part = {"functionCall": {"id": name, "name": call.tool, "args": call.arguments}} if call else {"text": "done"}
        return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


class CodeAssist(Gemini):
    """Gemini's format in an envelope, for a Google login."""

    @staticmethod
    def events(call: Call | None, name: str) -> list[Json]:
        return [{"response": event} for event in Gemini.events(call, name)]


DIALECTS = {
    "/v1/messages": Anthropic,
    "/responses": Responses,
    "/chat/completions": Chat,
    "/v1internal:streamGenerateContent": CodeAssist,
    ":streamGenerateContent": Gemini,
}
ACCOUNT = {"currentTier": {"id": "standard-tier"}, "cloudaicompanionProject": "mock"}


@contextmanager
def serve(calls: list[Call]) -> Iterator[Conversation]:
    conversation = Conversation(calls)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"]))
            path = self.path.partition("?")[0]
            if path == "/v1internal:loadCodeAssist":
                self.send_response(200)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(json.dumps(ACCOUNT).encode())
                return
            dialect = next((dialect for end, dialect in DIALECTS.items() if path.endswith(end)), None)
            if dialect is None:
                return self.send_error(404)
            request, call, turn = json.loads(body), None, 0
            if dialect is CodeAssist:
                request = request["request"]
            # A request without tools is a side errand, such as a title for the session.
            if request.get("tools") or dialect is Responses:
                conversation.request, conversation.results = request, dialect.results(request)
                conversation.path, conversation.headers = path, str(self.headers)
                turn = len(conversation.results)
                call = calls[turn] if turn < len(calls) else None
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in dialect.events(call, f"call_{turn}"):
                heading = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{heading}data: {json.dumps(event)}\n\n".encode())
            if dialect is Chat:
                self.wfile.write(b"data: [DONE]\n\n")

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        conversation.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield conversation
        finally:
            server.shutdown()
