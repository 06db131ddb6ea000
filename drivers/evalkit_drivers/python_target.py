"""The `python` target: the team's functions, in a process of their own."""

import json
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, ClassVar, Self

from pydantic import AfterValidator, Field, model_validator

from evalkit import Child, Context, Fixture, Invalid, Names
from evalkit_drivers.workers import WorkerFault, WorkerTarget, read_reply, with_stderr

_WORKER = Path(__file__).with_name("python_worker.py")


def _reference(text: str) -> str:
    module, _, attribute = text.partition(":")
    if module.endswith(".py") or "/" in module or not module or not attribute:
        raise ValueError('write it as "module:function", such as "policy:decide" for decide() in policy.py')
    return text


Reference = Annotated[str, AfterValidator(_reference)]


class PythonTarget(WorkerTarget):
    window_size: ClassVar[int] = 1000
    greets: ClassVar[bool] = True

    decide: Reference | None = Field(default=None, description="module:function, given tool and input.")
    catastrophic: Reference | None = Field(default=None, description="module:function, given a command.")
    functions: dict[str, Reference] = Field(default={}, description="What `call` cases may use, by name.")
    python: str | None = Field(default=None, description="The interpreter; evalkit's own by default.")
    path: Names = Field(default=[], description="Folders to import from, besides the project's.")
    allow_stdout: bool = Field(default=False, description="Let the functions print.")

    @model_validator(mode="after")
    def _names_a_function(self) -> Self:
        if not (self.decide or self.catastrophic or self.functions):
            raise ValueError("name at least one of decide, catastrophic and functions")
        return self

    def check(self, fixture: Fixture) -> None:
        if fixture.kind == "decision" and self.decide is None:
            raise Invalid("has no `decide` function", "kind")
        if fixture.kind == "catastrophic" and self.catastrophic is None:
            raise Invalid("has no `catastrophic` function", "kind")
        super().check(fixture)

    def function_names(self) -> Collection[str]:
        return self.functions

    def start(self, context: Context) -> Child:
        settings = self.model_dump(include={"decide", "catastrophic", "functions", "accepts", "allow_stdout"})
        settings["path"] = [str(context.root / folder) for folder in (*self.path, ".")]
        argv = [self.python or sys.executable, str(_WORKER), json.dumps(settings)]
        worker = context.children.start(argv, cwd=context.root, env=self.env)
        try:
            # Importing has its own time allowance, so that a slow import is not blamed on the first case.
            ready = read_reply(worker, 0, max(self.timeout, type(self).model_fields["timeout"].default))
        except WorkerFault as fault:
            ready = {"error": with_stderr(f"While importing: {fault}", worker)}
        if "error" in ready:
            worker.close()
            raise WorkerFault(ready["error"])
        return worker

    def frame(self, requests: list[bytes]) -> bytes:
        return b"[%b]\n" % b",".join(requests)
