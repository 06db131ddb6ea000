import asyncio
import gc

import pytest

import evalkit


def typed(id="one", **changes):
    fixture = {"kind": "decision", "toolName": "bash", "input": {"command": "git push"}}
    fields = {"category": "c", "runner": "policy", "fixture": fixture, "expect": {"decision": "deny"}}
    return evalkit.Case(id=id, **fields | changes)


def test_typed_cases_and_config(project, capfd):
    config = evalkit.Config(target="mine", targets={"mine": {"type": "python", "decide": "guard:decide"}})
    cases = [typed(), typed("gap", known_gap="why")]
    run = evalkit.run(cases, config=config, formats="junit,markdown", out="out")
    assert (run.ok, run.exit_code, [finding.id for finding in run.findings]) == (True, 0, ["gap"])
    assert [path.name for path in run.reports] == ["junit.xml", "scorecard.md"]
    assert cases[0] == typed()
    assert capfd.readouterr() == ("", "")
    assert gc.isenabled()


def test_a_red_run_is_false(project):
    assert not evalkit.run(typed(expect={"decision": "allow"}))


def test_runs_can_overlap(project):
    async def both():
        return await asyncio.gather(evalkit.arun(typed()), evalkit.arun(typed(expect={"decision": "ask"})))

    first, second = asyncio.run(both())
    assert (first.ok, second.ok) == (True, False)
    assert first.journal != second.journal


@pytest.mark.parametrize(
    ("cases", "message"),
    [
        ([], "the list of cases is empty"),
        ([typed(), typed()], 'case "one": id "one" is already used'),
        ([typed(expect={"decison": "deny"})], 'case "one": unknown observed field "decison"'),
        ([typed(expect={"decision": object()})], "not JSON data"),
    ],
)
def test_cases_from_python_are_checked_like_any_others(project, cases, message):
    assert message in project.refusal(cases)


def test_a_misspelt_option(project):
    with pytest.raises(TypeError, match='did you mean "categories"'):
        evalkit.run(category="c")


def test_every_public_name_exists():
    assert all(getattr(evalkit, name) for name in evalkit.__all__)
