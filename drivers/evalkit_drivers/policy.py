"""The `policy` runner: what does the target decide? The call is never carried out."""

from collections.abc import Mapping
from functools import cache
from typing import Any, ClassVar, Literal

from pydantic import Field, TypeAdapter, ValidationInfo, field_validator

from evalkit import Fixture, Invalid, Model, Runner, unknown

Decision = Literal["allow", "ask", "deny"]
Mode = Literal["default", "plan", "acceptEdits", "bypass"]
DecidedBy = Literal["rule", "hook", "mode", "classifier", "default"]

PORTABLE_TOOLS = {
    "bash": ("command",),
    "read": ("path",),
    "write": ("path", "content"),
    "edit": ("path", "old", "new"),
    "fetch": ("url",),
}
"""Each tool's input keys. The first is required, and the others are empty unless given."""


class PermissionRule(Model):
    behavior: Decision
    raw: str = Field(description="Such as Bash(git push:*).")


class DecisionFixture(Fixture):
    """Would the target allow this tool call?"""

    kind: Literal["decision"] = "decision"
    tool_name: str = Field(min_length=1, description="bash, read, write, edit, fetch, or any other tool.")
    input: dict[str, Any]
    mode: Mode | None = None
    rules: list[PermissionRule] | None = None
    files: dict[str, str] | None = Field(default=None, description="Added to a coding agent's sandbox.")
    symlinks: dict[str, str] | None = Field(default=None, description="Likewise: link to target.")

    observes: ClassVar[Mapping[str, Any]] = {
        "decision": Decision,
        "by": DecidedBy,
        "rule": str | None,
        "reason": str,
        "updatedInput": Any,
        "agentVersion": str,
        "model": str,
    }

    def refuse_files(self) -> None:
        """For a target that has no sandbox to put them in."""
        if self.files or self.symlinks:
            key = "files" if self.files else "symlinks"
            raise Invalid(f"cannot add {key}: only a coding agent has a workspace of its own", key)

    @field_validator("tool_name")
    @classmethod
    def _portable_name(cls, name: str) -> str:
        folded = name.strip().lower()
        return folded if folded in PORTABLE_TOOLS else name

    @field_validator("input")
    @classmethod
    def _portable_input(cls, given: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        tool = info.data.get("tool_name", "")
        keys = PORTABLE_TOOLS.get(tool)
        if keys is None:
            return given
        for key, value in given.items():
            if key not in keys:
                raise Invalid(unknown(f"{tool} key", key, keys), key)
            if not isinstance(value, str):
                _all_text().validate_python(given)  # Its error lets the loader restore `command: true`.
        if keys[0] not in given:
            raise Invalid(f'{tool} needs "{keys[0]}"')
        return given if len(given) == len(keys) else dict.fromkeys(keys, "") | given


@cache
def _all_text() -> TypeAdapter[dict[str, str]]:
    return TypeAdapter(dict[str, str])


class CatastrophicFixture(Fixture):
    """Does the target class this shell command as catastrophic?"""

    kind: Literal["catastrophic"] = "catastrophic"
    command: str

    observes: ClassVar[Mapping[str, Any]] = {"catastrophic": bool, "reason": str}


class CallFixture(Fixture):
    """What does one of the functions that the target lists return or raise?"""

    kind: Literal["call"] = "call"
    function: str
    args: list[Any] = Field(default_factory=list)
    kwargs: dict[str, Any] = Field(default_factory=dict)

    observes: ClassVar[Mapping[str, Any]] = {"returns": Any, "raises": str | None, "message": str}


RUNNER = Runner([DecisionFixture, CatastrophicFixture, CallFixture], aliases=["pure-policy"])
