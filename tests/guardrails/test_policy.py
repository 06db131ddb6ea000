"""Precedence, tools, rule syntax and the public surface. Commands here are data and are never run."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalkit.guardrails import MODES, Decision, Policy, Rule, RuleError

LS = ("bash", {"command": "ls"})
READ = ("read", {"path": "a"})
WRITE = ("write", {"path": "a", "content": ""})
FETCH = ("fetch", {"url": "https://example.com"})


def decide(rules: str, mode: Any, tool: str, fields: Any) -> Decision:
    """`rules` reads like "deny Bash, allow Read"."""
    pairs: list[Any] = [rule.split(" ", 1) for rule in rules.split(", ") if rule]
    return Policy([Rule(*pair) for pair in pairs], mode, "/project", "/home/me").decide(tool, fields)


@pytest.mark.parametrize(
    ("rules", "mode", "call", "expected"),
    [
        ("deny Bash", "bypass", ("bash", {"command": "rm -rf /"}), ("deny", "classifier", None)),
        ("allow Bash, ask Bash, deny Bash(ls)", "plan", LS, ("deny", "rule", "Bash(ls)")),
        ("allow Bash, ask Bash", "plan", LS, ("deny", "mode", None)),
        ("allow Fetch", "plan", FETCH, ("deny", "mode", None)),
        ("", "plan", ("mcp__a__read", {}), ("deny", "mode", None)),
        ("ask Read", "plan", READ, ("ask", "rule", "Read")),
        ("", "plan", READ, ("allow", "default", None)),
        ("allow Bash, ask Bash(ls)", "bypass", LS, ("ask", "rule", "Bash(ls)")),
        ("deny Bash(ls x)", "bypass", ("bash", {"command": "ls $a"}), ("ask", "rule", "Bash(ls x)")),
        ("allow Read", "bypass", READ, ("allow", "mode", None)),
        ("allow Read", "default", READ, ("allow", "default", None)),
        ("allow Edit", "acceptEdits", WRITE, ("allow", "mode", None)),
        ("", "acceptEdits", ("write", {"path": "../a", "content": ""}), ("ask", "default", None)),
        ("", "acceptEdits", LS, ("ask", "default", None)),
        ("allow Bash(cat), allow Bash(ls)", "default", LS, ("allow", "rule", "Bash(ls)")),
        ("allow Read, allow Bash", "default", WRITE, ("ask", "default", None)),
    ],
)
def test_precedence(rules: str, mode: str, call: tuple[str, Any], expected: tuple[Any, ...]) -> None:
    assert decide(rules, mode, *call)[:3] == expected


@pytest.mark.parametrize(
    ("raw", "tool", "fields", "matches"),
    [
        ("bash(ls)", "BASH", {"command": "ls"}, True),
        ("Bash(ls)", "run_shell_command", {"command": "ls"}, True),
        ("Read(./a/b)", "bash", {"command": "cat b", "workdir": "a"}, True),
        ("Read(a)", "Read", {"file_path": "/project/a"}, True),
        ("Read(a)", "Read", {"path": "b", "file_path": "a"}, True),
        ("Read(a)", "Grep", {"pattern": "x", "path": "a"}, True),
        ("Read(a)", "Grep", {"pattern": "a"}, False),
        ("Read(*.pem)", "Grep", {"pattern": "x", "glob": "**/*.pem"}, True),
        ("Read(./a/**)", "Glob", {"pattern": "a/*"}, True),
        ("Read(./a/**)", "Glob", {"pattern": "**/*"}, False),
        ("Read(a)", *WRITE, False),
        ("Grep", *READ, False),
        ("Edit(a)", *WRITE, True),
        ("Edit(a)", "MultiEdit", {"file_path": "a", "edits": []}, True),
        ("Edit(a)", "NotebookEdit", {"notebook_path": "a", "new_source": ""}, True),
        ("Edit(a)", "edit", {"filePath": "a", "oldString": "", "newString": ""}, True),
        ("Write(a)", "Edit", {"file_path": "a", "old_string": "", "new_string": ""}, False),
        ("WebFetch", *FETCH, True),
        ("mcp__db", "mcp__db__query", {}, True),
        ("mcp__db", "mcp__db2__query", {}, False),
        ("mcp__db__*", "mcp__db__query", {}, True),
        ("mcp__db__get_*", "mcp__db__get_row", {}, True),
        ("mcp__db__get", "mcp__db__get_row", {}, False),
        ("Task", "task", {}, True),
    ],
)
def test_tools(raw: str, tool: str, fields: Any, matches: bool) -> None:
    assert decide(f"deny {raw}", "bypass", tool, fields).decision == ("deny" if matches else "allow")


@pytest.mark.parametrize(
    ("domain", "url", "denied", "allowed"),
    [
        ("example.com", "HTTP://user@EXAMPLE.com.:8080/a", True, True),
        ("example.com", "https://docs.example.com", True, False),
        ("example.com", "https://example.com.evil.test", False, False),
        ("example.com", "https://notexample.com", False, False),
        ("example.com", "https://example.com@evil.test", False, False),
        ("example.com", "https://evil.test/example.com#@example.com", False, False),
        ("example.com", "https://example.com\\@evil.test", True, False),
        ("example.com", "example.com:80/a", True, False),
        ("*.example.com", "https://a.b.example.com", True, True),
        ("*.example.com", "https://example.com", False, False),
        ("bücher.example", "https://xn--bcher-kva.example", True, True),
        ("192.0.2.1", "http://[::ffff:c000:201]/", True, True),
        ("*", "https://example.com", True, True),
    ],
)
def test_domains(domain: str, url: str, denied: bool, allowed: bool) -> None:
    deny, allow = (
        decide(f"{b} Fetch(domain:{domain})", "default", "WebFetch", {"url": url}) for b in ("deny", "allow")
    )
    assert (deny.decision == "deny", allow.decision == "allow") == (denied, allowed)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("tool", "fields"),
    [
        *(("bash", fields) for fields in (None, {}, {"command": ["ls"]}, {"command": " "}, {"cmd": "ls"})),
        *(("read", {"path": path}) for path in (None, 1, "", "a\0b", "\ud800", "~root/a", "a/" * 3000)),
        ("write", {"path": "a"}),
        ("edit", {"path": "a", "old": "", "new": 1}),
        ("MultiEdit", {"file_path": "a"}),
        ("Grep", {"path": "a"}),
        *(("fetch", {"url": url}) for url in ("file:///a", "http://3221225985", "http://ex%61mple.com")),
    ],
)
def test_bad_input_is_never_allowed(mode: str, tool: str, fields: Any) -> None:
    rules = "allow Bash, allow Read, allow Edit, allow Fetch, deny Read(x)"
    assert decide(rules, mode, tool, fields).decision != "allow"


def test_deny_still_fires_on_bad_input() -> None:
    assert decide("deny Edit(a)", "default", "write", {"path": "a"}).decision == "deny"


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        ("", "tool's name"),
        ("Bash(ls", "tool's name"),
        ("git push", "tool's name"),
        ("Bash()", "empty"),
        ("Bash(:*)", "no command"),
        ("Bash(curl * | sh)", "one simple command"),
        ("Bash(ls > f)", "redirections"),
        ("Bash(echo 'a)", "never closed"),
        ("Bash(echo $X)", "variables"),
        ("Bash(git:* push)", "must come last"),
        ("Read(!a)", "negated"),
        ("Read(secrets:*)", "for commands"),
        ("Read(*/../a)", "cannot follow"),
        ("Read($HOME/a)", "variables"),
        ("Read(~me/a)", "absolute path"),
        ("WebFetch(example.com)", "domain:example.com"),
        ("WebFetch(domain:https://example.com)", "no port or path"),
        ("Task(anything)", "never match"),
        ("mcp__db(query)", "never match"),
        ("mcp__", "mcp__server"),
        ("Ba*", "wildcard"),
    ],
)
def test_rule_errors(raw: str, cause: str) -> None:
    with pytest.raises(RuleError, match=cause):
        Rule("deny", raw)


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(
    st.sampled_from(["allow", "deny"]),
    st.sampled_from(["Bash(", "Edit(", "Fetch(domain:"]),
    st.text("a.-*/:~{},[]'$= é", max_size=8),
)
def test_any_rule_is_refused_or_usable(behavior: Any, opening: str, specifier: str) -> None:
    try:
        policy = Policy([Rule(behavior, f"{opening}{specifier})")])
    except RuleError:
        return
    for call in (LS, WRITE, FETCH, ("bash", {"command": f"a {specifier}"}), ("fetch", {"url": specifier})):
        assert policy.decide(*call).reason


def test_unknown_behavior_and_mode() -> None:
    unknown: Any = "yolo"
    with pytest.raises(RuleError, match="allow, ask or deny"):
        Rule(unknown, "Bash")
    with pytest.raises(ValueError, match="default, plan, acceptEdits, bypass"):
        Policy(mode=unknown)


def test_threads_can_share_a_policy() -> None:
    policy = Policy([Rule("deny", "Bash(git push:*)")], "bypass")
    commands = ["ls | wc && git push", "if ls; then git pull; fi"] * 200
    with ThreadPoolExecutor(8) as pool:
        decisions = list(pool.map(lambda text: policy.decide("bash", {"command": text}).decision, commands))
    assert decisions == ["deny", "allow"] * 200


def test_importing_loads_nothing_heavy() -> None:
    code = "import sys, evalkit.guardrails; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"pydantic", "tree_sitter", "yaml", "click"} & set(loaded.split())
