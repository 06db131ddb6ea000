"""Codex's PreToolUse hook. It looks like Claude Code's, but any reply that it dislikes lets the call run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from evalkit_drivers.hooks.claude_code import REPLY_SHAPE, SPECIFIC_SHAPE
from evalkit_drivers.hooks.protocol import Output, Protocol, Reading, Shape, misfit, parse_json
from evalkit_drivers.policy import Mode

_EVENTS = (
    *("PreToolUse", "PostToolUse", "PermissionRequest", "PreCompact", "PostCompact", "SessionStart"),
    *("UserPromptSubmit", "SubagentStart", "SubagentStop", "Stop", "Interrupt"),
)
_SPECIFIC_SHAPE: Shape = {
    **SPECIFIC_SHAPE,
    "hookEventName": _EVENTS,
    "permissionDecision": ("allow", "deny", "ask"),
    "updatedInput": object,
}


def patch(tool: str, given: Mapping[str, str]) -> str:
    """A portable `write` or `edit` as input for apply_patch."""

    def marked(mark: str, text: str) -> list[str]:
        return [mark + line for line in text.removesuffix("\n").split("\n")]

    if tool == "write":
        body = [f"*** Add File: {given['path']}", *marked("+", given["content"])]
    else:
        body = [
            f"*** Update File: {given['path']}",
            "@@",
            *marked("-", given["old"]),
            *marked("+", given["new"]),
        ]
    return "\n".join(["*** Begin Patch", *body, "*** End Patch"])


class Codex(Protocol):
    host = "Codex"
    tools: ClassVar[Mapping[str, str]] = {"bash": "Bash", "write": "apply_patch", "edit": "apply_patch"}
    modes: ClassVar[Mapping[Mode, str]] = {"default": "default", "bypass": "bypassPermissions"}

    def tool_input(self, tool: str, given: dict[str, str], root: Path) -> dict[str, Any]:
        return given if tool == "bash" else {"command": patch(tool, given)}

    def envelope(self, mode: str, session: str) -> dict[str, Any]:
        return {
            "turn_id": session,
            "hook_event_name": "PreToolUse",
            "model": "gpt-5.5",
            "permission_mode": mode,
            "tool_use_id": f"call_{session}",
        }

    def read(self, output: Output) -> Reading:
        if output.status == 2:
            return _deny(output.stderr, "exited with status 2 but gave no reason on stderr")
        text = output.stdout.strip()
        if output.status != 0 or not text.startswith(("{", "[")):
            return Reading()
        reply = parse_json(text)
        if not isinstance(reply, dict):
            return Reading(fault="printed something that is not one JSON object")
        if flaw := _flaw(reply):
            return Reading(fault=f"printed JSON that the host discards: {flaw}")
        specific = reply.get("hookSpecificOutput") or {}
        decision, reason, updated = map(
            specific.get, ("permissionDecision", "permissionDecisionReason", "updatedInput")
        )
        if updated is not None:
            return (
                Reading("allow", "", updated)
                if decision == "allow"
                else Reading(fault="gave updatedInput without allow")
            )
        if decision == "deny":
            return _deny(reason, "denied without a permissionDecisionReason")
        if decision is not None:
            return Reading(fault=f'answered "{decision}", which the host does not support')
        if reason is None and reply.get("decision") == "block":
            return _deny(reply.get("reason"), "blocked without a reason")
        if (reason, reply.get("decision"), reply.get("reason")) != (None, None, None):
            return Reading(fault="gave a decision or reason that the host does not support")
        return Reading()


def _deny(reason: str | None, otherwise: str) -> Reading:
    return Reading("deny", reason.strip()) if reason and reason.strip() else Reading(fault=otherwise)


def _flaw(reply: dict[str, Any]) -> str | None:
    if flaw := _strict_misfit(reply, REPLY_SHAPE):
        return flaw
    specific = reply.get("hookSpecificOutput")
    if specific is not None and "hookEventName" not in specific:
        return "hookSpecificOutput needs hookEventName"
    if reply.get("continue") is False or reply.get("stopReason") is not None or reply.get("suppressOutput"):
        return "continue, stopReason and suppressOutput are not supported"
    return _strict_misfit(specific or {}, _SPECIFIC_SHAPE)


def _strict_misfit(reply: dict[str, Any], shape: Shape) -> str | None:
    if unknown := [key for key in reply if key not in shape]:
        return f"{unknown[0]} is not a known key"
    never_null = ("continue", "suppressOutput", "hookEventName")
    return misfit(
        {key: value for key, value in reply.items() if value is not None or key in never_null}, shape
    )
