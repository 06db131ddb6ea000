import subprocess
import sys

import pytest

import evalkit

MOODY = """
import asyncio, ctypes, os, subprocess, sys, time

def decide(tool, input):
    return eval(input["command"]) or "allow"
"""


@pytest.mark.parametrize(
    ("deed", "message"),
    [
        ('print(\'{"id": 2, "decision": "allow"}\')', "printed to stdout"),
        ("time.sleep(600)", "no answer within 2 s"),
        ("sys.exit(0)", "SystemExit: 0"),
        ("os._exit(0)", "exited with status 0 without answering"),
        ("ctypes.string_at(0)", "killed by signal 11"),
        ("1 / 0", "ZeroDivisionError"),
        ("sys.stdin.readline()[0]", "IndexError"),
        ("'maybe'", 'must give "allow", "ask" or "deny"'),
        ("True", 'must give "allow", "ask" or "deny"'),
        ("{'decision': 'allow', 'error': 'boom'}", "boom"),
        ("{'decision': 'allow', 'by': 'banana'}", 'unknown by "banana"'),
        ("object()", "object is not JSON data"),
        ("'x' * 2**25", "more than 16 MiB"),
    ],
)
def test_misbehaviour_costs_only_its_own_case(project, deed, message):
    project.write("guard.py", MOODY + "echo = print")
    fine = project.case("None")
    project.cases(fine, project.case(deed, timeout=2 if "sleep" in deed else 30), fine, fine)
    results = evalkit.run().results
    assert [result.verdict for result in results] == ["pass", "error", "pass", "pass"]
    assert message in results[1].error


def test_noise_that_is_not_an_answer_does_no_harm(project):
    project.write("guard.py", "print('loading')\n" + MOODY)
    project.configure({"type": "python", "decide": "guard:decide", "allowStdout": True})
    noises = ["print('hi')", "print('x' * 2**20, file=sys.stderr)", "subprocess.call(['echo', 'hi'])"]
    project.cases(*map(project.case, noises))
    assert project.verdicts() == ["pass"] * 3


@pytest.mark.parametrize("jobs", [None, 3])
def test_crashes_among_many_cases_lose_and_double_none(project, jobs):
    project.write("guard.py", MOODY + "echo = print")
    crashes = {0, 1, 700, 701, 2499}
    project.cases(*(project.case("os._exit(3)" if number in crashes else "None") for number in range(2500)))
    assert project.verdicts(jobs=jobs) == ["error" if n in crashes else "pass" for n in range(2500)]


def test_many_crashes_in_a_row_do_not_cost_the_cases_after_them(project):
    project.write("guard.py", MOODY + "echo = print")
    project.cases(*[project.case("os._exit(3)")] * 7, project.case("None"))
    assert project.verdicts() == ["error"] * 7 + ["pass"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def decide(:", "SyntaxError"),
        ("import os; os._exit(0)", "While importing"),
        ("x = 1", "no attribute"),
    ],
)
def test_a_module_that_cannot_be_imported(project, source, message):
    project.write("guard.py", source)
    project.cases(project.case(), project.case())
    assert [message in result.error for result in evalkit.run().results] == [True, True]


def test_async_functions_share_one_loop(project):
    project.write(
        "guard.py",
        """
        import asyncio
        loops = set()

        async def decide(tool, input):
            await asyncio.sleep(0)
            loops.add(asyncio.get_running_loop())
            return "allow" if len(loops) == 1 else "deny"

        echo = decide
        """,
    )
    project.cases(project.case(), project.case())
    assert project.verdicts() == ["pass", "pass"]


@pytest.mark.parametrize(
    "answer",
    ["'DENY'", "Choice.NO", "{'decision': 'deny', 'error': None, 'score': object()}", "Answer(Choice.NO)"],
)
def test_forms_of_answer(project, answer):
    types = "import dataclasses, enum\nChoice = enum.Enum('Choice', {'NO': 'deny'})\n"
    types += "Answer = dataclasses.make_dataclass('Answer', ['decision'])\n"
    project.write("guard.py", f"{types}decide = echo = lambda tool, input: {answer}")
    project.cases(project.case(decision="deny"))
    assert project.verdicts() == ["pass"]


def test_the_library_can_be_the_target(project):
    policy = "Policy([Rule('deny', 'Bash(git push:*)')])"
    project.write("guard.py", f"from evalkit.guardrails import *\npolicy = {policy}")
    project.configure({"type": "python", "decide": "guard:policy.decide"})
    project.cases(
        project.case("git push", expect={"decision": "deny", "by": "rule", "rule": "Bash(git push:*)"})
    )
    assert project.verdicts() == ["pass"]


def test_mode_rules_and_catastrophic(project):
    project.write(
        "src/guard.py",
        """
        import os
        decide = lambda tool, input, mode, rules: {"decision": "ask", "reason": f"{tool} {mode} {rules}"}
        bad = lambda command: command == os.environ["WORST"]
        """,
    )
    functions = {"decide": "guard:decide", "catastrophic": "guard:bad"}
    project.configure(
        {"type": "python", **functions, "accepts": ["mode", "rules"], "path": "src", "env": {"WORST": 7}}
    )
    rules = [{"behavior": "deny", "raw": "X"}]
    planned = {"kind": "decision", "toolName": "MyTool", "input": {}, "mode": "Plan", "rules": rules}
    project.cases(
        project.case(expect={"reason": "bash default []"}),
        project.case(fixture=planned, expect={"reason": f"MyTool plan {rules}"}),
        project.case(fixture={"kind": "catastrophic", "command": "7"}, expect={"catastrophic": "yes"}),
        project.case(fixture={"kind": "catastrophic", "command": "7"}, expect={"catastrophic": 1}),
    )
    assert project.verdicts() == ["pass", "pass", "pass", "fail"]


def test_calls(project):
    project.configure({"type": "python", "functions": {"int": "builtins:int", "exit": "sys:exit"}})
    project.cases(
        project.call("int", "7", returns=7),
        project.call("int", "x", raises="ValueError", message={"contains": "invalid literal"}),
        project.call("int", "7", raises="ValueError"),
        project.call("int", "x", returns={"not": 7}),
        project.call("int", "x", returns=None),
        project.call("exit", 0, raises="SystemExit"),
    )
    assert project.verdicts() == ["pass", "pass", "fail", "fail", "fail", "error"]


def test_a_case_reaches_only_listed_functions(project):
    project.cases(project.call("os:getcwd", returns="x"))
    assert "may call only what it lists under `functions`" in project.refusal()


def test_the_users_own_interpreter_needs_no_evalkit(project):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "env"], check=True)
    project.write(
        "guard.py", "from importlib.util import find_spec\nhas = lambda name: bool(find_spec(name))"
    )
    project.configure({"type": "python", "python": "env/bin/python", "functions": {"has": "guard:has"}})
    project.cases(*(project.call("has", name, returns=False) for name in ("evalkit", "pydantic", "workers")))
    assert project.cli(cwd=project.root / "evals").returncode == 0


def test_a_missing_interpreter(project):
    project.configure({"type": "python", "python": "env/bin/python", "decide": "guard:decide"})
    project.cases(project.case())
    assert "env/bin/python" in evalkit.run().results[0].error


def test_an_edit_within_the_same_second_is_seen(project):
    project.cases(project.case(decision="ask"))
    verdicts = []
    for answer in ("'ask' ", "'deny'"):
        project.write("guard.py", f"decide = echo = lambda *_: {answer}")
        verdicts += project.verdicts()
    assert verdicts == ["pass", "fail"]
    assert not (project.root / "__pycache__").exists()
