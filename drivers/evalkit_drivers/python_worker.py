"""Calls the team's functions for the `python` target.

Run as a script by the team's own interpreter, so it uses only the standard library of Python 3.9.
"""

from __future__ import annotations

import enum
import faulthandler
import gc
import importlib
import io
import json
import os
import sys
from collections.abc import Mapping

TYPE_CHECKING = False  # Importing typing would cost a quarter of the start-up.
if TYPE_CHECKING:
    from typing import Any

_PRINTED_KEPT = 4000
_DETAILS = ("by", "rule", "reason", "updatedInput", "error")


class Stdout(io.RawIOBase):
    """Keeps the start of what is printed."""

    printed = b""

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def write(self, data: Any) -> int:
        self.printed = (self.printed + bytes(data))[:_PRINTED_KEPT]
        return len(data)


def plain(value: Any) -> Any:
    """The JSON form of what json does not know."""
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, (set, frozenset)):
        return sorted(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "__dataclass_fields__"):
        return {name: getattr(value, name) for name in value.__dataclass_fields__}
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    raise TypeError(f"{type(value).__name__} is not JSON data")


def failure(message: str, error: BaseException) -> dict[str, Any]:
    import traceback

    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if frame.filename != __file__ and "importlib" not in frame.filename]
    trace = "".join(traceback.format_list(theirs[-4:]))
    return {"error": f"{message}: {type(error).__name__}: {error}\n{trace}".rstrip()}


def resolve(reference: str) -> Any:
    module, _, attributes = reference.partition(":")
    found: Any = importlib.import_module(module)
    for attribute in attributes.split("."):
        found = getattr(found, attribute)
    if not callable(found):
        raise TypeError(f"{reference} is not a function")
    return found


class Worker:
    def __init__(self, settings: dict[str, Any]) -> None:
        self.settings = settings
        references = [settings["decide"], settings["catastrophic"], *settings["functions"].values()]
        self.functions = {reference: resolve(reference) for reference in references if reference}
        self.loop: Any = None

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        kind = request["kind"]
        try:
            if kind == "call":
                return self.outcome(request)
            if kind == "catastrophic":
                value = self.call(self.settings["catastrophic"], [request["command"]], {})
            else:
                given = {"mode": "default", "rules": [], **request}
                extras = {name: given[name] for name in self.settings["accepts"]}
                value = self.call(self.settings["decide"], [request["toolName"], request["input"]], extras)
            return {kind: value} if isinstance(value, (str, bool)) else self.fields(kind, value)
        except BaseException as error:  # sys.exit() is no answer either
            return failure("The target raised", error)

    def outcome(self, request: dict[str, Any]) -> dict[str, Any]:
        reference = self.settings["functions"][request["function"]]
        try:
            return {"returns": self.call(reference, request["args"], request["kwargs"])}
        except Exception as error:
            return {"raises": type(error).__name__, "message": str(error)}

    def call(self, reference: str, args: list[Any], kwargs: dict[str, Any]) -> Any:
        value = self.functions[reference](*args, **kwargs)
        if not hasattr(value, "__await__"):
            return value
        if self.loop is None:
            import asyncio

            self.loop = asyncio.new_event_loop()
            asyncio.set_event_loop(self.loop)
        return self.loop.run_until_complete(value)

    @staticmethod
    def fields(kind: str, value: Any) -> dict[str, Any]:
        if hasattr(value, "_asdict"):
            value = value._asdict()
        elif hasattr(value, "__dataclass_fields__") or hasattr(value, "model_dump"):
            value = plain(value)
        if not (isinstance(value, Mapping) and kind in value):
            return {kind: value}
        return {name: value[name] for name in (kind, *_DETAILS) if name in value}


def main() -> None:
    settings = json.loads(sys.argv.pop())
    # The conversation moves to descriptors that the team's code and its children do not have.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    faulthandler.enable()
    # Python trusts bytecode whose source has the same size and second, and would run the code before an edit.
    sys.dont_write_bytecode = True
    here = os.path.dirname(os.path.realpath(__file__))
    sys.path[:] = [*settings["path"], *(folder for folder in sys.path if folder != here)]
    encode = json.JSONEncoder(default=plain, allow_nan=False).encode

    def send(number: int, reply: dict[str, Any]) -> None:
        try:
            line = encode({**reply, "id": number})
        except Exception as error:
            line = encode({"id": number, "error": f"The target's answer cannot be compared: {error}"})
        replies.write(line.encode() + b"\n")
        replies.flush()

    try:
        worker = Worker(settings)
    except BaseException as error:
        send(0, failure("The target could not be imported", error))
        return
    send(0, {})

    stdout = Stdout()
    if not settings["allowStdout"]:
        sys.stdout = io.TextIOWrapper(stdout, "utf-8", "backslashreplace", write_through=True)
    for line in requests:
        for request in json.loads(line):
            reply = worker.answer(request)
            if stdout.printed and "error" not in reply:
                printed = stdout.printed.decode(errors="replace").rstrip()
                advice = "Print to stderr, or set `allowStdout: true`."
                reply = {"error": f"The target printed to stdout. {advice}\n{printed}"}
            stdout.printed = b""
            send(request["id"], reply)


if __name__ == "__main__":
    main()
    gc.freeze()  # evalkit waits for the exit, which a last scan of every import would delay.
