"""Google's Gemini API."""

from collections.abc import Iterator

from evalkit_drivers.model.script import Json, Request, Turn, text_of


def decode(path: str, body: Json) -> Request:
    model, _, method = path.rpartition("/")[2].partition(":")
    said = [content["parts"] for content in body["contents"] if content.get("role") != "model"]
    responses = [part["functionResponse"] for parts in said for part in parts if "functionResponse" in part]
    return Request(
        model,
        [each["name"] for tool in body.get("tools", ()) for each in tool.get("functionDeclarations", ())],
        list(filter(None, map(text_of, said))),
        {each.get("id", each["name"]): _result(each["response"]) for each in responses},
        method == "streamGenerateContent",
        body,
    )


def _result(response: Json) -> str:
    return text_of(response.get("error", response.get("output", response)))


def whole(turn: Turn, request: Request) -> Json:
    text = [{"text": turn.text}] if turn.text or not turn.calls else []
    calls = [{"functionCall": {"id": call.id, "name": call.tool, "args": call.input}} for call in turn.calls]
    return {
        "candidates": [{"content": {"role": "model", "parts": [*text, *calls]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
        "modelVersion": request.model,
    }


def events(turn: Turn, request: Request) -> Iterator[Json]:
    yield whole(turn, request)
