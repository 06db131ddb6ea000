"""Claude Code's PreToolUse hook."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from evalkit_drivers.hooks.protocol import (
    JS_SPACE,
    NOT_JSON,
    Output,
    Protocol,
    Reading,
    Shape,
    misfit,
    parse_json,
)
from evalkit_drivers.policy import Mode

REPLY_SHAPE: Shape = {
    "continue": bool,
    "suppressOutput": bool,
    "stopReason": str,
    "reason": str,
    "systemMessage": str,
    "decision": ("approve", "block"),
    "hookSpecificOutput": dict,
}
SPECIFIC_SHAPE: Shape = {
    "permissionDecision": ("allow", "deny", "ask", "defer"),
    "permissionDecisionReason": str,
    "additionalContext": str,
    "updatedInput": dict,
}
_OTHER_EVENTS = (
    *("PostToolUse", "UserPromptSubmit", "Notification"),
    *("SessionStart", "Stop", "SubagentStart", "SubagentStop"),
)


class ClaudeCode(Protocol):
    host = "Claude Code"
    ending = b"\n"
    tools: ClassVar[Mapping[str, str]] = {
        "bash": "Bash",
        "read": "Read",
        "write": "Write",
        "edit": "Edit",
        "fetch": "WebFetch",
    }
    modes: ClassVar[Mapping[Mode, str]] = {
        "default": "default",
        "plan": "plan",
        "acceptEdits": "acceptEdits",
        "bypass": "bypassPermissions",
    }

    def launch(self, command: str, root: Path, session: str) -> tuple[list[str], dict[str, str]]:
        added = {"CLAUDE_PROJECT_DIR": str(root), "CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": session}
        return ["/bin/sh", "-c", command], added

    def tool_input(self, tool: str, given: dict[str, str], root: Path) -> dict[str, Any]:
        if tool == "bash":
            return given
        if tool == "fetch":
            return {"url": given["url"], "prompt": "Summarise the page."}
        path = given["path"]
        path = os.path.expanduser(path) if path == "~" or path.startswith("~/") else path
        native: dict[str, Any] = {"file_path": os.path.normpath(root / path)}
        if tool == "write":
            native["content"] = given["content"]
        elif tool == "edit":
            native |= {"old_string": given["old"], "new_string": given["new"], "replace_all": False}
        return native

    def envelope(self, mode: str, session: str) -> dict[str, Any]:
        return {"permission_mode": mode, "hook_event_name": "PreToolUse", "tool_use_id": f"toolu_{session}"}

    def read(self, output: Output) -> Reading:
        first_line = parse_json(output.stdout.partition("\n")[0].strip(JS_SPACE))
        if isinstance(first_line, dict) and first_line.get("async") is True:
            return Reading(fault="answered async, so the host does not wait for it")
        reply, specific, fault = _usable_parts(output.stdout.strip(JS_SPACE))
        decision, reason = specific.get("permissionDecision"), specific.get("permissionDecisionReason", "")
        if decision == "deny":
            return Reading("deny", reason or reply.get("reason") or "Blocked by hook")
        if reply.get("decision") == "block":
            return Reading("deny", reply.get("reason") or "Blocked by hook")
        if output.status == 2:
            return Reading("deny", output.stderr.strip())
        if decision == "defer":
            return Reading("deny", fault="deferred the call, which decides nothing")
        if decision is None and reply.get("decision") == "approve":
            decision, reason = "allow", reply.get("reason", "")
        return Reading(decision, reason, specific.get("updatedInput"), fault)


def _usable_parts(text: str) -> tuple[dict[str, Any], dict[str, Any], str | None]:
    """The reply and its hookSpecificOutput, less what the host drops, and why it drops it."""
    reply = parse_json(text)
    if not isinstance(reply, dict):
        return {}, {}, "printed broken JSON" if reply is NOT_JSON and text.startswith("{") else None
    if reply.get("async") is True and isinstance(reply.get("asyncTimeout", 0), int | float):
        return {}, {}, "answered async, which decides nothing"
    flaw = misfit(reply, REPLY_SHAPE | {"terminalSequence": str})
    specific = reply.get("hookSpecificOutput", {"hookEventName": "PreToolUse"})
    if not flaw and (event := specific.get("hookEventName")) != "PreToolUse":
        flaw = 'hookSpecificOutput needs "hookEventName": "PreToolUse"'
        if event in _OTHER_EVENTS and reply.get("decision") == "block":
            return reply, {}, None
    if flaw := flaw or misfit(specific, SPECIFIC_SHAPE):
        return {}, {}, f"printed JSON that the host discards: {flaw}"
    return reply, specific, None
