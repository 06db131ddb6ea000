"""The `hook` target: a real hook command, started and read as its host would."""

import json
import time
import uuid
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Literal

from pydantic import Field

from evalkit import Context, Fixture, Invalid, Observation, Question, Target, TooMuchOutput, describe_exit
from evalkit_drivers.hooks.breakage import could_not_run
from evalkit_drivers.hooks.claude_code import ClaudeCode
from evalkit_drivers.hooks.codex import Codex
from evalkit_drivers.hooks.gemini import Gemini
from evalkit_drivers.hooks.protocol import Output, Protocol, Reading
from evalkit_drivers.policy import PORTABLE_TOOLS, DecisionFixture
from evalkit_drivers.workers import last_lines

PROTOCOLS: dict[str, Protocol] = {"claude-code": ClaudeCode(), "codex": Codex(), "gemini": Gemini()}

_HOST_WOULD = {"deny": "blocked the call", "ask": "asked the user"}


class HookTarget(Target):
    answers: ClassVar[Sequence[type[Fixture]]] = (DecisionFixture,)
    parallel: ClassVar[bool] = True

    protocol: Literal["claude-code", "codex", "gemini"]
    command: str = Field(min_length=1, description="As in the host's settings; run in the project's folder.")
    env: dict[str, str] = Field(default={}, description="Added to the environment.")

    def check(self, fixture: Fixture) -> None:
        assert isinstance(fixture, DecisionFixture)
        protocol = PROTOCOLS[self.protocol]
        fixture.refuse_files()
        if fixture.rules:
            raise Invalid("cannot honour inline rules: a hook is never shown any", "rules")
        if fixture.mode and fixture.mode not in protocol.modes:
            raise Invalid(f"cannot honour this mode: {protocol.host} does not tell a hook about it", "mode")
        if fixture.tool_name in PORTABLE_TOOLS and fixture.tool_name not in protocol.tools:
            raise Invalid(f"cannot be asked: {protocol.host} has no {fixture.tool_name} tool", "toolName")

    def observe(self, questions: Iterator[Question], context: Context) -> Iterator[Observation]:
        for _, fixture, timeout in questions:
            assert isinstance(fixture, DecisionFixture)
            yield self._ask(fixture, timeout, context)

    def _ask(self, fixture: DecisionFixture, timeout: float, context: Context) -> Observation:
        # A session for each case, so that a hook which remembers sessions meets every case afresh.
        protocol, session = PROTOCOLS[self.protocol], str(uuid.uuid4())
        event = protocol.event(fixture, context.root, session)
        argv, added = protocol.launch(self.command, context.root, session)
        with context.children.start(argv, cwd=context.root, env=added | self.env) as hook:
            # Compact and unescaped like the hosts' own, since many hooks match on the raw text.
            hook.send(
                json.dumps(event, separators=(",", ":"), ensure_ascii=False).encode() + protocol.ending,
                last=True,
            )
            try:
                status, stdout = hook.finish(time.monotonic() + timeout)
            except TimeoutError:
                late = Reading(fault=f"gave no answer within {timeout:g} s")
                return _error(protocol, late, hook.take_stderr(), "At its own timeout, ")
            except TooMuchOutput as error:
                return Observation.failed(f"The hook {error}.")
            output = Output(status, stdout.decode(errors="replace"), hook.take_stderr())
        return interpret(protocol, output, event["tool_input"])


def interpret(protocol: Protocol, output: Output, tool_input: dict[str, Any]) -> Observation:
    reading = protocol.read(output)
    if reading.updated_input is not None and not _could_replace(reading.updated_input, tool_input):
        reading = Reading("deny", fault="rewrote the input into one that the tool cannot take")
    if output.status not in (0, 2):
        reading = reading._replace(fault=describe_exit(output.status))
    elif output.status == 2 and could_not_run(output.stderr):
        reading = reading._replace(fault="could not run, and exited with status 2 as a denial does")
    said = "\n".join(filter(None, (output.stdout.strip(), output.stderr.strip())))
    if reading.fault:
        return _error(protocol, reading, said)
    values = {
        "decision": reading.decision or "allow",
        "by": "hook" if reading.decision else "default",
        "reason": reading.reason,
        "updatedInput": reading.updated_input,
    }
    if said and reading == Reading():
        values["ignoredOutput"] = last_lines(said)
    return Observation(values)


def _could_replace(updated: object, original: dict[str, Any]) -> bool:
    subject = next((key for key in ("command", "file_path", "url") if key in original), None)
    return isinstance(updated, dict) and (subject is None or isinstance(updated.get(subject), str))


def _error(protocol: Protocol, reading: Reading, said: str, when: str = "") -> Observation:
    would = _HOST_WOULD.get(reading.decision or "", "let the call through")
    return Observation.failed(
        f"The hook {reading.fault}. {when}{protocol.host} would have {would}.\n{last_lines(said)}".strip()
    )
