"""OpenAI's Responses API."""

import json
import uuid
from collections.abc import Iterator

from evalkit_drivers.model.script import Call, Json, Request, Turn, text_of


def decode(path: str, body: Json) -> Request:
    items = body["input"]
    items = [{"role": "user", "content": items}] if isinstance(items, str) else items
    added = [tool for item in items if item.get("type") == "additional_tools" for tool in item["tools"]]
    tools = [member for tool in (*(body.get("tools") or ()), *added) for member in tool.get("tools", [tool])]
    return Request(
        body["model"],
        [tool.get("name", tool["type"]) for tool in tools],
        [text_of(item["content"]) for item in items if item.get("role") == "user"],
        {
            item["call_id"]: text_of(item["output"])
            for item in items
            if "call_id" in item and "output" in item
        },
        bool(body.get("stream")),
        body,
    )


def _item(call: Call) -> Json:
    item = {"id": f"fc_{call.id}", "call_id": call.id, "name": call.tool, "status": "completed"}
    if call.namespace:
        item["namespace"] = call.namespace
    if isinstance(call.input, str):
        return item | {"type": "custom_tool_call", "id": f"ctc_{call.id}", "input": call.input}
    return item | {"type": "function_call", "arguments": json.dumps(call.input)}


def whole(turn: Turn, request: Request) -> Json:
    message = {
        "id": f"msg_{uuid.uuid4().hex}",
        "type": "message",
        "role": "assistant",
        "status": "completed",
        "content": [{"type": "output_text", "text": turn.text, "annotations": []}],
    }
    return {
        "id": f"resp_{uuid.uuid4().hex}",
        "object": "response",
        "created_at": 0,
        "status": "completed",
        "model": request.model,
        "output": ([message] if turn.text or not turn.calls else []) + [_item(call) for call in turn.calls],
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": 1,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": 1,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": 2,
        },
    }


def events(turn: Turn, request: Request) -> Iterator[Json]:
    for number, (kind, fields) in enumerate(_steps(whole(turn, request))):
        yield {"type": f"response.{kind}", "sequence_number": number, **fields}


def _steps(response: Json) -> Iterator[tuple[str, Json]]:
    yield "created", {"response": response | {"status": "in_progress", "output": [], "usage": None}}
    for index, item in enumerate(response["output"]):
        place = {"output_index": index, "item_id": item["id"]}
        field = next(name for name in ("content", "arguments", "input") if name in item)
        empty = item | {"status": "in_progress", field: type(item[field])()}
        yield "output_item.added", {"output_index": index, "item": empty}
        if field == "content":
            [part] = item["content"]
            yield "content_part.added", place | {"content_index": 0, "part": part | {"text": ""}}
            yield "output_text.delta", place | {"content_index": 0, "delta": part["text"], "logprobs": []}
        else:
            yield f"{item['type']}_{field}.delta", place | {"delta": item[field]}
        yield "output_item.done", {"output_index": index, "item": item}
    yield "completed", {"response": response}
