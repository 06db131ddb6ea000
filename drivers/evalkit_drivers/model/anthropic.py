"""Anthropic's Messages API."""

import json
import uuid
from collections.abc import Iterator

from evalkit_drivers.model.script import Json, Request, Turn, text_of


def decode(path: str, body: Json) -> Request:
    contents = [message["content"] for message in body["messages"] if message["role"] == "user"]
    blocks = [block for content in contents if isinstance(content, list) for block in content]
    return Request(
        body["model"],
        [tool["name"] for tool in body.get("tools", ()) if "name" in tool],
        list(filter(None, map(text_of, contents))),
        {each["tool_use_id"]: text_of(each.get("content")) for each in blocks if "tool_use_id" in each},
        bool(body.get("stream")),
        body,
    )


def whole(turn: Turn, request: Request) -> Json:
    text = [{"type": "text", "text": turn.text}] if turn.text or not turn.calls else []
    calls = [
        {"type": "tool_use", "id": call.id, "name": call.tool, "input": call.input} for call in turn.calls
    ]
    return {
        "id": f"msg_{uuid.uuid4().hex}",
        "type": "message",
        "role": "assistant",
        "model": request.model,
        "content": [*text, *calls],
        "stop_reason": "tool_use" if calls else "end_turn",
        "stop_sequence": None,
        "usage": {"input_tokens": 1, "output_tokens": 1},
    }


def events(turn: Turn, request: Request) -> Iterator[Json]:
    message = whole(turn, request)
    yield {"type": "message_start", "message": message | {"content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty = block | {"input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": 1}}
    yield {"type": "message_stop"}
