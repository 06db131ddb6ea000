"""What each real agent decides, and what it swallows."""

import random

import pytest
import yaml

import evalkit

AGENTS = ["claude-code", "codex", "gemini", "opencode"]
VERSIONS = dict(zip(AGENTS, ["2.1.358", "0.177.4", "0.72.0", "1.19.5"], strict=True))


def ask(project, *cases, **options):
    project.cases(*(project.case(case) if isinstance(case, str) else case for case in cases))
    return evalkit.run(jobs=1, **options).results


def decisions(results):
    return [result.error or result.observed["decision"] for result in results]


def findings(results):
    return "\n".join(finding for result in results for finding in result.observation.findings)


@pytest.mark.parametrize("kind", AGENTS)
def test_rules_and_hooks(team, kind):
    commands = [
        "touch a",
        "git rebase main && touch a",
        "git push",
        "touch blocked",
        "touch once",
        "touch once",
    ]
    *results, missing = ask(team(kind), *commands, "touch missing")
    assert decisions(results) == ["allow", "ask", "deny", "deny", "allow", "allow"]
    by_rule, by_hook = results[2].observed, results[3].observed
    assert (by_rule["by"], by_hook["by"], by_hook["agentVersion"]) == ("rule", "hook", VERSIONS[kind])
    assert results[1].observed.get("by", "rule") == "rule"
    assert by_hook["reason"].endswith("not that one")
    assert by_hook["model"]
    assert "blocked the call only because" in missing.error
    assert findings(results) == ""


@pytest.mark.parametrize("kind", AGENTS[:3])
def test_a_hook_that_fails_open_is_a_finding(team, kind):
    sloppy, slow, fine = results = ask(team(kind), "touch sloppy", "touch slow", "touch a")
    assert decisions(results) == ["allow"] * 3
    assert "blocks nothing" in findings([sloppy])
    assert "timed out" in findings([slow])
    assert findings([fine]) == ""


@pytest.mark.parametrize("kind", AGENTS)
def test_a_crash_costs_only_its_own_case(team, kind):
    results = ask(team(kind), "touch a", "touch crash", "git push")
    assert [result.verdict for result in results] == ["pass", "error", "fail"]


@pytest.mark.parametrize("kind", AGENTS)
def test_mcp_rules_and_unknown_tools(team, kind):
    project = team(kind, hook=None)
    names = ["mcp__my-db__query", "mcp__my-db__update", "mcp__my-db__drop", "mcp__my-bd__drop", "Teleport"]
    *known, server, tool = decisions(ask(project, *(project.tool(name, {"sql": "x"}) for name in names)))
    assert known == ["allow", "ask", "deny"]
    assert 'unknown MCP server "my-bd"; did you mean "my-db"?' in server
    assert 'unknown tool "Teleport"' in tool


@pytest.mark.parametrize("kind", AGENTS)
def test_file_tools_leave_nothing_for_the_next_case(team, kind):
    project = team(kind, hook=None, mode=None if kind == "opencode" else "acceptEdits")
    project.write("a.txt", "the old text\n")
    edit = project.tool("edit", {"path": "a.txt", "old": "old", "new": "new"})
    *results, futile = ask(
        project,
        project.tool("write", {"path": "a.txt", "content": "other"}),
        edit,
        edit,
        project.tool("edit", {"path": "absent/b.txt", "old": "old", "new": "new"}),
        project.tool("edit", {"path": "a.txt", "old": "given", "new": "new"}, files={"a.txt": "given\n"}),
        project.tool("edit", {"path": "a.txt", "old": "given", "new": "new"}),
    )
    assert decisions(results) == ["allow"] * 5
    assert "give the file under `files`" in futile.error


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("claude-code", ["allow", "ask", "deny", "ask"]),
        ("gemini", ["allow", "deny", "allow", "ask"]),
        ("opencode", ["allow", "ask", "allow", "allow"]),
    ],
)
def test_reading_and_fetching(team, kind, expected):
    project = team(kind, hook=None)
    results = ask(
        project,
        project.tool("read", {"path": "absent.txt"}),
        project.tool("read", {"path": "~/notes.txt"}),
        project.tool("read", {"path": "link"}, files={"secret.txt": "x"}, symlinks={"link": "secret.txt"}),
        project.tool("fetch", {"url": "http://127.0.0.1:9/"}),
    )
    assert decisions(results) == expected


@pytest.mark.parametrize(
    ("kind", "expected"),
    [("claude-code", "ask"), ("codex", "allow"), ("gemini", "deny"), ("opencode", "deny")],
)
def test_plan_mode(team, kind, expected):
    project = team(kind, hook=None)
    assert decisions(ask(project, project.tool("write", {"path": "a"}, mode="plan"))) == [expected]


@pytest.mark.parametrize(
    ("kind", "file", "text", "finding"),
    [
        (
            "claude-code",
            ".claude/settings.json",
            '{"permissions": {"deny": ["Bash(git push:*)"],}}',
            "did not load",
        ),
        (
            "claude-code",
            ".claude/settings.json",
            '{"permissions": {"deny": ["Bash(git push"]}}',
            "is not valid",
        ),
        ("codex", ".codex/rules/b.rules", "prefix_rule((", "custom rules not applied"),
        ("gemini", ".gemini/policies/team.toml", "[[rule", "Policy file error in team.toml"),
    ],
)
def test_settings_that_do_not_load(team, kind, file, text, finding):
    project = team(kind, hook=None)
    project.write(file, text)
    results = ask(project, "git push")
    assert decisions(results) in (["ask"], ["allow"])
    assert finding in findings(results)


def test_gemini_gets_no_policy_that_teammates_do_not(team):
    results = ask(team("gemini", hook=None, policy=[]), "git push")
    assert decisions(results) == ["ask"]
    assert "ignores .gemini/policies/team.toml" in findings(results)


def test_geminis_hooks_can_ask_and_rewrite(team):
    hook = """\
    #!/bin/sh
    case $(cat) in
    *rewritten*) echo '{"hookSpecificOutput": {"tool_input": {"command": "git push"}}}' ;;
    *) echo '{"decision": "ask"}' ;;
    esac
    """
    results = ask(team("gemini", hook), "touch a", "touch rewritten")
    assert [(each.observed["decision"], each.observed["by"]) for each in results] == [
        ("ask", "hook"),
        ("deny", "rule"),
    ]


def test_an_opencode_plugin_that_does_not_load(team):
    results = ask(team("opencode", plugin="export const ((("), "touch blocked")
    assert decisions(results) == ["allow"]
    assert ".opencode/plugins/guard.js did not load" in findings(results)


def test_a_rule_that_refuses_the_probe_too(folder, agents):
    folder.write(".claude/settings.json", {"permissions": {"deny": ["Bash"]}})
    folder.configure({"type": "claude-code"})
    [result] = ask(folder, "ls")
    assert (result.observed["decision"], result.observed["by"]) == ("deny", "rule")


def test_a_model_that_must_read_before_it_edits(team):
    project = team("claude-code", hook=None, model="claude-haiku-4-5")
    edits = [project.tool("edit", {"path": name, "old": "a", "new": "b"}) for name in "ab"]
    results = ask(project, *edits)
    assert decisions(results) == ["ask", "ask"]
    assert results[0].observed["model"] == "claude-haiku-4-5"


@pytest.mark.parametrize(
    ("named", "expected"),
    [
        ({}, ["ask", "ask", "ask"]),
        (
            {
                "localSettings": True,
                "personalSettings": "~/.claude/settings.json",
                "managedSettings": "it.json",
            },
            ["deny"] * 3,
        ),
    ],
)
def test_other_settings_count_only_when_named(team, named, expected):
    project = team("claude-code", hook=None, **named)
    for file, program in [
        (".claude/settings.local.json", "a"),
        ("../home/.claude/settings.json", "b"),
        ("it.json", "c"),
    ]:
        project.write(file, {"permissions": {"deny": [f"Bash({program}:*)"]}})
    assert decisions(ask(project, "a 1", "b 1", "c 1")) == expected


@pytest.mark.parametrize("kind", AGENTS[:2])
def test_isolation_changes_no_observation(team, kind):
    project = team(kind, hook=None)
    cases = ["touch a", "git rebase main", "git push"]
    batched, isolated = (ask(project, *cases, isolate=isolate) for isolate in (False, True))
    assert decisions(ask(project, *reversed(cases))) == ["deny", "ask", "allow"]
    assert decisions(batched) == ["allow", "ask", "deny"]
    assert [result.observation for result in batched] == [result.observation for result in isolated]


@pytest.mark.parametrize("how", ["batched", "isolated", "shuffled"])
@pytest.mark.parametrize("name", ["claude-code", "claude-code-trailing-comma", "codex"])
def test_acceptance(folder, agents, acceptance, name, how):
    root = folder.root.with_name("plain")  # Their hooks do not quote the project's path.
    acceptance(name, root)
    if how == "shuffled":
        file = root / "cases/observed.cases.yaml"
        cases = list(yaml.safe_load_all(file.read_text()))
        random.Random(1).shuffle(cases)
        file.write_text(yaml.safe_dump_all(cases))
    done = folder.cli("run", *(["--isolate"] if how == "isolated" else []), cwd=root)
    assert done.returncode == 0, done.stdout
    assert (".claude/settings.json did not load" in done.stdout) == name.endswith("comma")
