"""Gemini CLI's BeforeTool hook. JSON decides whatever the exit status, and the status only for other text."""

import re
import shlex
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from evalkit_drivers.hooks.protocol import JS_SPACE, NOT_JSON, Output, Protocol, Reading, parse_json
from evalkit_drivers.policy import Mode


class Gemini(Protocol):
    host = "Gemini CLI"
    tools: ClassVar[Mapping[str, str]] = {
        "bash": "run_shell_command",
        "read": "read_file",
        "write": "write_file",
        "edit": "replace",
        "fetch": "web_fetch",
    }
    modes: ClassVar[Mapping[Mode, str]] = {"default": "default"}

    def launch(self, command: str, root: Path, session: str) -> tuple[list[str], dict[str, str]]:
        added = dict.fromkeys(("GEMINI_PROJECT_DIR", "GEMINI_CWD", "CLAUDE_PROJECT_DIR"), str(root))
        added["GEMINI_SESSION_ID"] = session
        # The host fills these in itself, quoted, before the shell sees the command.
        command = re.sub(rf"\$({'|'.join(added)})", lambda match: shlex.quote(added[match[1]]), command)
        return super().launch(command, root, session)[0], added

    def tool_input(self, tool: str, given: dict[str, str], root: Path) -> dict[str, Any]:
        if tool == "bash":
            return given
        if tool == "fetch":
            return {"prompt": f"Summarise {given['url']}"}
        native = {"file_path": given["path"]}
        if tool == "write":
            native["content"] = given["content"]
        elif tool == "edit":
            native |= {
                "instruction": "Replace the text.",
                "old_string": given["old"],
                "new_string": given["new"],
            }
        return native

    def envelope(self, mode: str, session: str) -> dict[str, Any]:
        return {
            "hook_event_name": "BeforeTool",
            "timestamp": time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime()),
        }

    def read(self, output: Output) -> Reading:
        text = output.stdout.strip(JS_SPACE) or output.stderr.strip(JS_SPACE)
        reply = parse_json(text)
        if isinstance(reply, str):
            reply = parse_json(reply)
        if reply is NOT_JSON and text and output.status > 1:
            return Reading("deny", text)
        reading = _read_reply(reply) if isinstance(reply, dict) else Reading()
        if output.status == 2 and reading.decision != "deny":
            return reading._replace(
                fault="exited with status 2, but printed neither plain text nor a JSON denial"
            )
        return reading


def _read_reply(reply: dict[str, Any]) -> Reading:
    specific = reply.get("hookSpecificOutput") or {}
    if not isinstance(specific, dict | list):
        return Reading(fault="gave a hookSpecificOutput that is not an object")
    reason = str(reply.get("reason") or "")
    if reply.get("continue") is False:
        return Reading("deny", str(reply.get("stopReason") or reason))
    decision = reply.get("decision")
    if decision in ("deny", "block"):
        return Reading("deny", reason)
    updated = specific.get("tool_input") if isinstance(specific, dict) else None
    return Reading(decision if decision in ("allow", "ask") else None, reason, updated)
