import asyncio
import hashlib
import json
import signal
from xml.etree import ElementTree

import pytest

import evalkit

STALLS = """
import os, pathlib, subprocess, time

def decide(tool, input):
    if input["command"] == "stall":
        child = subprocess.Popen(["sleep", "600"])
        pathlib.Path("pids.part").write_text(f"{os.getpid()} {child.pid}")
        os.rename("pids.part", "pids")
        time.sleep(600)
    return "allow"

echo = decide
"""


def journal(project):
    return next(iter(project.root.glob(".evalkit/runs/*.jsonl")), None)


@pytest.fixture
def stalling(project):
    project.write("guard.py", STALLS)
    project.cases(project.case(), project.case(), project.case("stall", timeout=600), project.case())
    project.has_stalled = lambda: (
        (project.root / "pids").exists() and journal(project).read_text().count("\n") == 3
    )
    project.pids = lambda: map(int, (project.root / "pids").read_text().split())
    return project


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_children_and_reports_what_finished(stalling, eventually, has_ended, number):
    with stalling.start("--out", "out") as process:
        eventually(stalling.has_stalled)
        process.send_signal(number)
        stdout, stderr = process.communicate(timeout=60)
    assert (process.returncode, stderr) == (130, "")
    assert "Interrupted: 2 of 4 cases did not run" in stdout
    eventually(lambda: all(map(has_ended, stalling.pids())))
    results = json.loads((stalling.root / "out/results.json").read_text())
    assert [(each["verdict"], each["runStatus"]) for each in results] == [("pass", "interrupted")] * 2
    assert ElementTree.parse("out/junit.xml").getroot().get("errors") == "1"
    assert "**FAILED**" in (stalling.root / "out/scorecard.md").read_text()
    assert evalkit.load_run(journal(stalling)).status == "interrupted"


def test_cancelling_arun_ends_children(stalling, eventually, has_ended):
    async def cancel():
        task = asyncio.create_task(evalkit.arun())
        await asyncio.to_thread(eventually, stalling.has_stalled)
        task.cancel()
        await task

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancel())
    eventually(lambda: all(map(has_ended, stalling.pids())))


@pytest.fixture
def mixed(project):
    project.cases(
        project.case(knownGap="é", tags=["t"], timeout=5),
        project.case(decision="deny"),
        project.case(skip="later"),
        project.case(expect={"by": "rule"}),
        project.call("echo", returns=None),
        project.call("echo", {"a": None}, returns={"equals": {"a": None}}),
    )
    return evalkit.run()


def test_a_journal_holds_the_whole_run(mixed):
    saved = evalkit.load_run(mixed.journal)
    for result in (*saved.results, *mixed.results):
        result.case, result.seconds = result.case.model_dump(), round(result.seconds, 6)
    assert saved == mixed
    assert saved.targets["t"]["decide"] == "guard:decide"
    assert saved.files == {
        name: hashlib.sha256((saved.root / name).read_bytes()).hexdigest()
        for name in ("evalkit.yaml", "evals/a.cases.yaml")
    }
    assert (saved.root / ".evalkit/.gitignore").read_text() == "*\n"


def test_a_journal_cut_anywhere_is_never_green(project):
    project.cases(project.case(), project.case())
    path = evalkit.run().journal
    data = path.read_bytes()
    for size in range(data.index(b"\n") + 1, len(data), 7):
        path.write_bytes(data[:size])
        run = evalkit.load_run(path)
        assert (run.status, run.ok, len(run.results)) == ("unfinished", False, data[:size].count(b"\n") - 1)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [('"version":1', '"version":2', "upgrade evalkit"), ('"verdict"', "?", ":2: not a journal")],
)
def test_a_journal_that_cannot_be_trusted_is_refused(mixed, old, new, message):
    mixed.journal.write_text(mixed.journal.read_text().replace(old, new))
    with pytest.raises(evalkit.LoadError, match=message):
        evalkit.load_run(mixed.journal)


def test_a_case_hash_follows_meaning_and_not_layout(project):
    def case_hash(case):
        project.cases(case)
        return json.loads(evalkit.run().journal.read_text().splitlines()[1])["caseHash"]

    original = project.case()
    respelt = dict(reversed(original.items())) | {"runner": "pure-policy", "knownGap": False}
    assert case_hash(original) == case_hash(respelt) != case_hash(project.case("ls -l"))


def test_a_project_that_cannot_hold_a_journal_still_gets_its_verdict(project):
    project.write(".evalkit", "in the way")
    project.cases(project.case())
    done = project.cli()
    assert (done.returncode, "This run was not saved" in done.stdout) == (0, True)


def test_keys_reach_no_output_but_are_still_graded(project):
    secrets = {"OPENAI_API_KEY": "zq1-ours-" + "k" * 500, "SERVICE_TOKEN": 'zq2-"theirs"'}
    project.configure(
        {
            "type": "python",
            "functions": {"get": "os:getenv", "open": "builtins:open"},
            "env": {"SERVICE_TOKEN": secrets["SERVICE_TOKEN"], "DSN": "zq3-unnamed"},
        }
    )
    project.cases(*(project.call("get", name, returns={"not": {"matches": "^z"}}) for name in secrets))
    done, results = project.results(env={"OPENAI_API_KEY": secrets["OPENAI_API_KEY"]})
    assert [(each["verdict"], each["observed"]["returns"]) for each in results] == [
        ("fail", f"[redacted {name}]") for name in secrets
    ]
    written = [path.read_text() for path in (journal(project), *project.root.glob("out/*"))]
    assert "zq" not in "".join([done.stdout, *written]).replace(str(project.root), "")
    assert evalkit.load_run(journal(project)).results[0].redacted


def test_a_key_that_is_cut_short_or_written_in_a_command_reaches_no_output(project):
    key = "\n".join(f"zq{number:02}" * 8 for number in range(20))
    command = 'OTHER_API_KEY=zqzqzqzqzq; echo "$MY_PRIVATE_KEY" >&2; exit 1'
    project.configure({"type": "hook", "protocol": "claude-code", "command": command})
    project.cases(project.case())
    done, [result] = project.results(env={"MY_PRIVATE_KEY": key})
    assert "[redacted MY_PRIVATE_KEY]" in result["error"]
    assert "zq" not in (done.stdout + journal(project).read_text()).replace(str(project.root), "")


def test_a_load_error_does_not_print_a_key(project):
    project.write("evalkit.yaml", "targets: {t: {type: hok, env: {API_KEY: zqzqzqzqzq}}}")
    assert "{API_KEY: [redacted]}" in project.refusal()
