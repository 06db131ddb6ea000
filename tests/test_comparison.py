"""One suite on several targets, and --isolate."""

import pytest


@pytest.fixture
def two(project):
    project.write("lax.py", "def decide(tool, input): return 'allow'")
    targets = {name: {"type": "python", "decide": f"{name}:decide"} for name in ("guard", "lax")}
    project.write("evalkit.yaml", {"cases": "evals", "targets": targets})
    return project


def test_disagreements_come_first(two):
    two.cases(two.case(), two.case("git push", "deny"), two.case(target="guard"))
    done, results = two.results("--target", "lax", "--target", "guard")
    assert [(each["id"], each["target"], each["verdict"]) for each in results] == [
        ("case-1", "lax", "pass"),
        ("case-1", "guard", "pass"),
        ("case-2", "lax", "fail"),
        ("case-2", "guard", "pass"),
        ("case-3", "guard", "pass"),
    ]
    table = [
        "The targets disagree on 1 of 2",
        "  Case    lax           guard",
        "! case-2  allow (fail)  deny",
        "  case-1  allow         allow",
    ]
    assert "\n".join(table) in done.stdout
    scorecard = (two.root / "out/scorecard.md").read_text()
    assert "| case-2 | no | allow (fail) | deny |\n| case-1 | yes | allow | allow |" in scorecard
    assert done.returncode == 1


def test_a_target_that_no_case_would_meet_is_refused(two):
    two.cases(two.case(target="guard"))
    assert 'no case would go to "lax"' in two.refusal(target="lax")


@pytest.mark.parametrize(("isolate", "verdicts"), [(False, ["pass", "fail"]), (True, ["pass", "pass"])])
def test_isolate_gives_each_case_a_process(project, isolate, verdicts):
    project.write(
        "guard.py", "answers = iter(['allow', 'deny'])\ndef decide(*_): return next(answers)\necho = id"
    )
    project.cases(project.case(), project.case())
    assert project.verdicts(isolate=isolate) == verdicts
