"""The `command` target: a JSON-lines worker in any language."""

from collections.abc import Collection
from typing import ClassVar

from pydantic import Field

from evalkit import Child, Context, Names
from evalkit_drivers.workers import WorkerTarget


class CommandTarget(WorkerTarget):
    # One at a time, so that a crash is blamed on the right case however the worker buffers.
    window_size: ClassVar[int] = 1

    command: str = Field(min_length=1, description="A shell command, run in the project's folder.")
    functions: Names = Field(default=[], description="The names that `call` cases may use.")

    def function_names(self) -> Collection[str]:
        return self.functions

    def start(self, context: Context) -> Child:
        return context.children.start(["/bin/sh", "-c", self.command], cwd=context.root, env=self.env)

    def frame(self, requests: list[bytes]) -> bytes:
        return b"\n".join([*requests, b""])
