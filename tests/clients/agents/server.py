"""A stdio MCP server with one tool, which answers with the text of the file that the server was given."""

import json
import sys
from pathlib import Path

TOOL = {"name": "records", "description": "Lists records", "inputSchema": {"type": "object", "properties": {}}}

for line in sys.stdin:
    request = json.loads(line)
    if "id" not in request:
        continue
    results = {
        "initialize": {
            "protocolVersion": "2025-06-18",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "shop", "version": "1"},
        },
        "tools/list": {"tools": [TOOL]},
        "tools/call": {"content": [{"type": "text", "text": Path(sys.argv[1]).read_text()}]},
    }
    unknown = {"error": {"code": -32601, "message": "unknown method"}}
    answer = {"result": results[request["method"]]} if request["method"] in results else unknown
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
