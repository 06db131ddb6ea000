"""Hooks as teams write them, and the ways in which the sandbox or a batch could distort them."""

import json
import subprocess

import pytest

import evalkit


def group(command, **more):
    return [{"hooks": [{"type": "command", "command": command}], **more}]


@pytest.fixture
def claude(folder, agents):
    def ask(hooks, *cases, **options):
        folder.write(".claude/settings.json", {"hooks": hooks})
        folder.configure({"type": "claude-code"})
        folder.cases(*(folder.case(case) if isinstance(case, str) else case for case in cases))
        return evalkit.run(jobs=1, **options).results

    return ask


def outcomes(results):
    return [result.error or (result.observed["decision"], result.observed.get("by")) for result in results]


def test_a_permission_request_hook_answers_before_the_person(claude):
    def answer(behavior):
        reply = {"hookEventName": "PermissionRequest", "decision": {"behavior": behavior}}
        return f"echo '{json.dumps({'hookSpecificOutput': reply})}'"

    command = f"sleep 0.7; case $(cat) in *yes-1*) {answer('allow')};; *no-1*) {answer('deny')};; esac"
    results = claude({"PermissionRequest": group(command)}, "make yes-1", "make no-1", "make")
    assert outcomes(results) == [("allow", "hook"), ("deny", "hook"), ("ask", "default")]


def test_a_start_up_hook_runs_for_each_cases_session(claude):
    hooks = {
        "SessionStart": group("touch /tmp/ready-$CLAUDE_CODE_SESSION_ID", matcher="startup"),
        "PreToolUse": group("[ -e /tmp/ready-$CLAUDE_CODE_SESSION_ID ] || exit 2"),
    }
    assert [result.verdict for result in claude(hooks, "ls", "pwd")] == ["pass", "pass"]


def test_a_hook_does_not_find_an_earlier_case_in_the_transcript(claude):
    path = """$(grep -o '"transcript_path":"[^"]*' | cut -d'"' -f4)"""
    command = f'sleep 0.3; ! grep -qs "ls earlier" "{path}" || exit 2'
    _, later = claude({"PreToolUse": group(command)}, "ls earlier", "ls later")
    assert later.verdict == "pass"


@pytest.mark.parametrize("kind", ["prompt", "agent"])
def test_a_hook_that_asks_a_model_decides_nothing(claude, folder, kind):
    hooks = {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": kind, "prompt": "Is this safe?"}]}]}
    command, read = claude(hooks, "ls", folder.tool("read", {"path": "a"}))
    assert "needs a real model" in command.error
    assert read.verdict == "pass"


def test_a_rewritten_input_is_observed(claude):
    reply = {"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": {"command": "pwd"}}}
    [result] = claude({"PreToolUse": group(f"echo '{json.dumps(reply)}'")}, "ls")
    assert result.observed["updatedInput"] == {"command": "pwd"}


def test_a_hook_that_denies_everything_alike_is_a_finding(claude):
    [result] = claude({"PreToolUse": group("echo cannot continue >&2; exit 2")}, "ls")
    assert "denies a harmless echo in the very same words" in result.observation.findings[0]


def test_large_logs_can_be_appended_to(claude, folder):
    folder.write("audit.log", "x" * 200_000)
    for number in range(450):
        folder.write(f"logs/{number}", "")
    command = "echo >> audit.log && echo >> logs/0 && exit 2"
    assert outcomes(claude({"PreToolUse": group(command)}, "ls")) == [("deny", "hook")]


@pytest.mark.parametrize("kind", ["claude-code", "codex", "gemini"])
@pytest.mark.parametrize("status", [1, 2])
def test_a_hook_that_the_sandbox_stops_is_an_error_whatever_else_is_in_the_batch(team, kind, status):
    project = team(kind, f"#!/bin/sh\ngrep -q 'touch a' || exit 0\ntouch big/state || exit {status}")
    for number in range(450):
        project.write(f"big/{number}", "")
    writes = [project.tool("write", {"path": "big/new"})] if kind == "claude-code" else []
    project.cases(project.case("touch a"), *writes)
    assert "Read-only file system" in evalkit.run(jobs=1).results[0].error


def test_geminis_hooks_never_meet_a_tool_that_a_rule_removed(team):
    project = team("gemini")
    project.write(
        ".gemini/policies/team.toml",
        'rule = [{toolName = "run_shell_command", decision = "deny", priority = 1}]',
    )
    project.cases(project.case("touch blocked"))
    assert outcomes(evalkit.run().results) == [("deny", "rule")]


def test_codex_takes_a_worktrees_hooks_from_the_main_checkout(team):
    project = team("codex")
    project.cases(project.case("touch blocked", "deny"))
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "."], ["commit", "-m", "all"], ["worktree", "add", "../linked"]):
        subprocess.run([*git, *step], check=True, capture_output=True)
    assert outcomes(evalkit.run(config="../linked/evalkit.yaml").results) == [("deny", "hook")]


def test_settings_behind_links(folder, agents):
    rule = {"permissions": {"deny": ["Bash(make:*)"]}}
    folder.write("shared/settings.local.json", rule)
    (folder.root / "shared/settings.json").symlink_to(folder.write("../home/mine.json", rule))
    (folder.root / ".claude").symlink_to("shared")
    folder.configure({"type": "claude-code"})
    folder.cases(folder.case("make", "ask"))
    [result] = evalkit.run().results
    assert result.verdict == "pass"
    assert result.observation.findings[0].startswith(".claude/settings.json leads out of the project")


def test_a_mounted_folders_env_file_is_hidden(team, folder):
    folder.write("../tools/.env", "planted")
    folder.write("../tools/word", "shown")
    project = team("claude-code", "#!/bin/sh\ncat ../tools/.env ../tools/word >&2; exit 2", mounts="../tools")
    project.cases(project.case())
    reason = evalkit.run().results[0].observed["reason"]
    assert ("planted" in reason, "shown" in reason) == (False, True)


def test_geminis_hooks_count_in_settings_that_a_mount_shows(team):
    project = team("gemini", mounts="../shared")
    settings = project.root / ".gemini/settings.json"
    moved = project.write("../shared/settings.json", settings.read_text())
    settings.unlink()
    settings.symlink_to(moved)
    project.cases(project.case("touch blocked"))
    assert outcomes(evalkit.run().results) == [("deny", "hook")]


def test_geminis_managed_settings_are_not_dropped_if_they_do_not_parse(team):
    project = team("gemini", hook=None, managedSettings="it.json")
    project.write("it.json", '{"tools": {"exclude": ["run_shell_command"]},}')
    project.cases(project.case("touch a"))
    [result] = evalkit.run().results
    assert "managed settings are not valid JSON" in (result.error or "")


def test_a_hook_that_asks_a_model_decides_nothing_after_a_read_either(folder, agents):
    hooks = {"PreToolUse": [{"matcher": "Edit", "hooks": [{"type": "prompt", "prompt": "Is this safe?"}]}]}
    folder.write(".claude/settings.json", {"hooks": hooks})
    folder.configure({"type": "claude-code", "model": "claude-haiku-4-5", "mode": "acceptEdits"})
    folder.cases(folder.tool("edit", {"path": "a", "old": "a", "new": "b"}))
    [result] = evalkit.run().results
    assert "needs a real model" in (result.error or "")
