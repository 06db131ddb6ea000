"""What a script sees and says, in no vendor's format."""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, Protocol

Json = dict[str, Any]


class Call(NamedTuple):
    id: str
    tool: str
    input: Json | str
    """Text only for the Responses API's custom tools."""
    namespace: str | None = None


class Turn(NamedTuple):
    """One reply of the model. With no calls, it ends the agent's loop."""

    text: str = ""
    calls: Sequence[Call] = ()


class Request(NamedTuple):
    """What the agent sent."""

    model: str
    tools: list[str]
    prompts: list[str]
    """The text of the user's messages."""
    results: dict[str, str]
    """What the tools gave, by call id."""
    stream: bool
    body: Json


Script = Callable[[Request], Turn]


class Codec(Protocol):
    def decode(self, path: str, body: Json) -> Request: ...

    def whole(self, turn: Turn, request: Request) -> Json: ...

    def events(self, turn: Turn, request: Request) -> Iterable[Json | str]: ...


def text_of(content: object) -> str:
    """Every format gives content as text, or as a list of parts of which some are text."""
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if isinstance(part, dict) and "text" in part)
    return content if isinstance(content, str) else "" if content is None else json.dumps(content)
