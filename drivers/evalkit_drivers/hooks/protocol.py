"""What a host's pre-tool hook protocol consists of."""

import json
import shutil
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from evalkit_drivers.policy import PORTABLE_TOOLS, Decision, DecisionFixture, Mode

JS_SPACE = " \t\n\v\f\r\xa0\u2028\u2029\ufeff"
"""What JavaScript's trim() removes, which unlike Python's strip() includes a byte-order mark."""

NOT_JSON: Any = object()
Shape = dict[str, type | tuple[str, ...]]


class Output(NamedTuple):
    status: int
    stdout: str
    stderr: str


class Reading(NamedTuple):
    """What the host makes of a hook's output. With no decision, the hook raised no objection."""

    decision: Decision | None = None
    reason: str = ""
    updated_input: Any = None
    fault: str | None = None
    """Why the output is not a working answer, although the host acts as the other fields say."""


class Protocol(ABC):
    host: ClassVar[str]
    tools: ClassVar[Mapping[str, str]]
    """The host's name for each portable tool that it has."""
    modes: ClassVar[Mapping[Mode, str]]
    """The host's name for each mode that it tells a hook about."""
    ending: ClassVar[bytes] = b""
    """What follows the event. A shell's `read` fails without a newline."""

    @abstractmethod
    def tool_input(self, tool: str, given: dict[str, str], root: Path) -> dict[str, Any]:
        """A portable tool's input as the hook sees it."""

    @abstractmethod
    def envelope(self, mode: str, session: str) -> dict[str, Any]:
        """The event's other keys."""

    @abstractmethod
    def read(self, output: Output) -> Reading: ...

    def launch(self, command: str, root: Path, session: str) -> tuple[list[str], dict[str, str]]:
        """The hook's arguments, and what the host adds to its environment."""
        return [shutil.which("bash") or "/bin/sh", "-c", command], {}

    def event(self, fixture: DecisionFixture, root: Path, session: str) -> dict[str, Any]:
        tool, given = fixture.tool_name, fixture.input
        if tool in PORTABLE_TOOLS:
            given = self.tool_input(tool, given, root)
        return {
            "session_id": session,
            "transcript_path": "/dev/null",
            "cwd": str(root),
            **self.envelope(self.modes[fixture.mode or "default"], session),
            "tool_name": self.tools.get(tool, tool),
            "tool_input": given,
        }


def parse_json(text: str) -> Any:
    def refuse(constant: str) -> None:
        raise ValueError(constant)

    try:
        return json.loads(text, parse_constant=refuse)
    except (ValueError, RecursionError):
        return NOT_JSON


def misfit(reply: Mapping[str, Any], shape: Shape) -> str | None:
    """Names the first key whose value is not of the type, or among the choices, that `shape` gives it."""
    for key, wanted in shape.items():
        if key in reply and not (
            isinstance(reply[key], wanted) if isinstance(wanted, type) else reply[key] in wanted
        ):
            return f"{key} cannot be {json.dumps(reply[key])}"
    return None
