"""An MCP server that offers the tools named and does nothing. As a script, it serves standard input."""

import json
import sys
from collections.abc import Sequence


def answer(tools: Sequence[str], message: dict[str, object]) -> dict[str, object] | None:
    if "id" not in message or "method" not in message:
        return None
    params = message.get("params")
    results: dict[object, object] = {
        "initialize": {
            "protocolVersion": params.get("protocolVersion") if isinstance(params, dict) else None,
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "evalkit", "version": "1"},
        },
        "ping": {},
        "tools/list": {
            "tools": [
                {"name": name, "description": name, "inputSchema": {"type": "object", "properties": {}}}
                for name in tools
            ]
        },
        "tools/call": {"content": [{"type": "text", "text": "Done."}]},
    }
    reply = {"jsonrpc": "2.0", "id": message["id"]}
    if message["method"] in results:
        return reply | {"result": results[message["method"]]}
    return reply | {"error": {"code": -32601, "message": "Method not found"}}


if __name__ == "__main__":
    for line in sys.stdin.buffer:
        if response := answer(sys.argv[1:], json.loads(line)):
            print(json.dumps(response), flush=True)
