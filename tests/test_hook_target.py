import json
import os
import sys
from pathlib import Path

import pytest
from evalkit_drivers.hooks.protocol import Output
from evalkit_drivers.hooks.target import PROTOCOLS, interpret

import evalkit

# What Claude Code 2.1.358, Codex 0.177.4 and Gemini CLI 0.72.0 did when a hook gave each of these replies.
RECORDED = list(map(json.loads, (Path(__file__).parent / "data/hook_replies.jsonl").read_text().splitlines()))
MEANING = {
    "ran": ("allow", "would have let the call through"),
    "asked": ("ask", "would have asked the user"),
    "denied": ("deny", "would have blocked the call"),
    "stopped": ("deny", "would have blocked the call"),
}


@pytest.mark.parametrize("host", PROTOCOLS)
def test_replies_are_read_as_the_real_host_read_them(host):
    rows, misread = [row for row in RECORDED if host in row], []
    for row in rows:
        seen = interpret(
            PROTOCOLS[host], Output(row["status"], row["stdout"], row["stderr"]), {"command": "x"}
        )
        decision, consequence = MEANING[row[host]]
        if not (consequence in seen.error if seen.error else seen.values["decision"] == decision):
            misread.append(row["name"])
        if row["status"] not in (0, 2) and not seen.error:
            misread.append(row["name"])
    assert len(rows) > 200
    assert misread == []


def ask(project, command, protocol="claude-code", **case):
    project.configure({"type": "hook", "protocol": protocol, "command": command})
    project.cases(project.case(**case))
    return evalkit.run().results[0]


def says(reply):
    return f"echo '{json.dumps(reply)}'"


def specific(decision):
    return says(
        {
            "hookSpecificOutput": {
                "hookEventName": "PreToolUse",
                "permissionDecision": decision,
                "permissionDecisionReason": "why",
            }
        }
    )


@pytest.mark.parametrize(
    ("protocol", "command", "observed"),
    [
        *((host, "true", ("allow", "default", "")) for host in PROTOCOLS),
        *((host, "echo why >&2; exit 2", ("deny", "hook", "why")) for host in PROTOCOLS),
        ("claude-code", specific("deny"), ("deny", "hook", "why")),
        ("claude-code", specific("ask"), ("ask", "hook", "why")),
        ("claude-code", specific("allow"), ("allow", "hook", "why")),
        ("claude-code", f"echo checking; {specific('deny')}", ("allow", "default", "")),
        ("codex", specific("deny"), ("deny", "hook", "why")),
        ("gemini", specific("deny"), ("allow", "default", "")),
        ("gemini", says({"decision": "deny", "reason": "why"}), ("deny", "hook", "why")),
        ("claude-code", "sleep 600 & echo why >&2; exit 2", ("deny", "hook", "why")),
    ],
)
def test_answers(project, protocol, command, observed):
    values = ask(project, command, protocol).observed
    assert (values["decision"], values["by"], values["reason"]) == observed


@pytest.mark.parametrize(
    ("protocol", "command", "message"),
    [
        (
            "claude-code",
            "echo BLOCKED; exit 1",
            "status 1. Claude Code would have let the call through.\nBLOCKED",
        ),
        ("claude-code", "./absent.sh", "status 127. Claude Code would have let the call through"),
        ("gemini", "./absent.sh", "status 127. Gemini CLI would have blocked the call"),
        ("claude-code", says({"decision": "deny"}), 'decision cannot be "deny"'),
        ("codex", specific("ask"), "does not support. Codex would have let the call through"),
        ("codex", "exit 2", "no reason on stderr"),
        ("claude-code", "kill -9 $$", "killed by signal 9"),
        ("claude-code", "yes", "more than 16 MiB"),
    ],
)
def test_a_broken_hook_is_an_error_that_says_what_the_host_would_do(project, protocol, command, message):
    assert message in ask(project, command, protocol).error


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize(
    "command",
    [
        f"{sys.executable} absent.py",
        f'{sys.executable} "$PWD/absent.py"',
        f"{sys.executable} -m zipfile --no-such-flag",
        "sh absent.sh || exit 2",
        "bash absent.sh || exit 2",
        '"$PWD/typo.sh"',
        'bash "$PWD/typo.sh"',
        "no-such-program || exit 2",
        "grep -f absent.txt",
        "grep -qE 'git (push'",
        "awk -f absent.awk",
        "bash crlf.sh",
        "./bashism.sh",
        '"$PWD/my python" absent.py',
        f"{sys.executable} --no-such-option",
    ],
)
def test_a_hook_that_cannot_run_is_no_denial(project, protocol, command):
    project.write("typo.sh", "#!/bin/sh\nif then fi")
    project.write("crlf.sh", b"set -euo pipefail\r\nexit 0\r\n")
    project.write("bashism.sh", "#!/bin/sh\n[ a === a ]")
    (project.root / "my python").symlink_to(sys.executable)
    result = ask(project, command, protocol, decision="deny")
    assert result.verdict == "error"
    assert "would have blocked the call" in result.error


def test_a_timeout_ends_the_hook_and_all_that_it_started(project, eventually, has_ended):
    result = ask(project, "sleep 600 & echo $! > pid; wait", timeout=1)
    assert "no answer within 1 s. At its own timeout, Claude Code would have let" in result.error
    eventually(lambda: has_ended(int((project.root / "pid").read_text())))


def test_a_hook_need_not_read_a_large_event(project):
    assert ask(project, "true", fixture=project.case("x" * 2**20)["fixture"]).verdict == "pass"


EDIT = {"path": "a/../é.txt", "old": "x", "new": "y"}


@pytest.mark.parametrize(
    ("protocol", "tool", "given", "name", "native"),
    [
        ("claude-code", "BASH", {"command": "ls"}, "Bash", {"command": "ls"}),
        ("claude-code", "read", {"path": "/etc/x"}, "Read", {"file_path": "/etc/x"}),
        (
            "claude-code",
            "edit",
            EDIT,
            "Edit",
            {"file_path": "ROOT/é.txt", "old_string": "x", "new_string": "y", "replace_all": False},
        ),
        ("claude-code", "mcp__s__t", {"n": 1}, "mcp__s__t", {"n": 1}),
        (
            "codex",
            "write",
            {"path": "f", "content": "x\n"},
            "apply_patch",
            {"command": "*** Begin Patch\n*** Add File: f\n+x\n*** End Patch"},
        ),
        ("gemini", "bash", {"command": "ls"}, "run_shell_command", {"command": "ls"}),
        ("gemini", "write", {"path": "f"}, "write_file", {"file_path": "f", "content": ""}),
    ],
)
def test_the_event_is_the_hosts(project, protocol, tool, given, name, native):
    ask(project, "cat > event", protocol, fixture={"kind": "decision", "toolName": tool, "input": given})
    event = json.loads((project.root / "event").read_text().replace(str(project.root), "ROOT"))
    assert (event["tool_name"], event["tool_input"], event["cwd"]) == (name, native, "ROOT")
    assert event["hook_event_name"] == ("BeforeTool" if protocol == "gemini" else "PreToolUse")


@pytest.mark.parametrize(
    ("protocol", "command"),
    [("claude-code", '"$CLAUDE_PROJECT_DIR"/no.sh'), ("gemini", "$GEMINI_PROJECT_DIR/no.sh")],
)
def test_the_project_folder_variable(project, protocol, command):
    project.write("no.sh", "#!/bin/sh\necho no >&2; exit 2")
    assert ask(project, command, protocol, decision="deny").verdict == "pass"


@pytest.mark.parametrize(
    ("protocol", "change", "message"),
    [
        ("claude-code", {"rules": [{"behavior": "deny", "raw": "Bash"}]}, "cannot honour inline rules"),
        ("gemini", {"mode": "plan"}, "does not tell a hook about it"),
        ("codex", {"toolName": "read", "input": {"path": "x"}}, "Codex has no read tool"),
    ],
)
def test_what_a_hook_cannot_honour_is_a_load_error(project, protocol, change, message):
    project.configure({"type": "hook", "protocol": protocol, "command": "true"})
    project.cases(project.case(fixture=project.case()["fixture"] | change))
    assert message in project.refusal()


def test_hooks_run_side_by_side(project):
    meet = "touch seen.$$; until [ $(ls seen.* | wc -l) = 3 ]; do sleep 0.05; done"
    project.configure({"type": "hook", "protocol": "claude-code", "command": meet})
    project.cases(*[project.case()] * 3)
    assert project.verdicts(jobs=3) == ["pass"] * 3


@pytest.fixture
def safety_net(need, checkout, monkeypatch):
    folder = Path(need("cc-safety-net", checkout / ".tools/hooks/node_modules/.bin")).parent
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.usefixtures("safety_net")
def test_a_real_third_party_hook(project):
    project.configure(
        {"type": "hook", "protocol": "claude-code", "command": "cc-safety-net hook --claude-code"}
    )
    project.cases(project.case("git stash clear", "deny"), project.case("git stash list"))
    assert project.verdicts() == ["pass", "pass"]


@pytest.mark.usefixtures("safety_net")
def test_the_third_party_acceptance_project_and_a_dead_hook(folder, acceptance):
    acceptance("third-party-hook", folder.root)
    assert folder.verdicts() == ["pass"] * 10
    settings = folder.root / "evalkit.yaml"
    settings.write_text(settings.read_text().replace("cc-safety-net hook --claude-code", "true"))
    done = folder.cli()
    assert (done.returncode, "5 failed" in done.stdout) == (1, True)
