import io
import json
import os
import pty
import re
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import evalkit
from evalkit.reporters import BUILT_IN_REPORTERS, scorecard
from evalkit.results import Source


def made_up(*cases, planned=None):
    """A run from (verdict, text, known gap) triples, with the text in every place that a user controls."""
    targets = {text: {"type": "python"} for _, text, _ in cases[:1]}
    run = evalkit.Run(
        "id", "2027-01-02T00:00:00Z", Path(), list(targets), {}, targets, {}, planned or len(cases)
    )
    for verdict, text, gap in cases:
        case = evalkit.Case.model_construct(
            id=text,
            category=text,
            runner="policy",
            description=text,
            known_gap=gap,
            fixture={text: text},
            expect={},
        )
        seen = (
            evalkit.Observation.failed(text) if verdict == "error" else evalkit.Observation({"returns": text})
        )
        skipped = text if verdict == "skip" else None
        run.results.append(
            evalkit.Result(0, case, Source(text, 1), cases[0][1], verdict, seen, skipped=skipped)
        )
    run.status = "complete"
    return run


def render(name, run):
    out = io.StringIO()
    BUILT_IN_REPORTERS[name].write(run, out)
    assert out.getvalue().startswith(BUILT_IN_REPORTERS[name].signature)
    return out.getvalue().encode()


NASTY = [
    "\ud800",
    "\ufffe",
    "\0",
    "\x1b[2J",
    "]]>",
    "<b>",
    "&",
    '"',
    "|",
    "\n",
    "`",
    "*",
    "_",
    "[a](b)",
    "\\",
    "x",
]
TEXT = st.lists(
    st.sampled_from([*NASTY, "http://a.example", "www.a.example", "~~"]), min_size=1, max_size=6
).map("".join)
CASES = st.lists(
    st.tuples(st.sampled_from(["pass", "fail", "error", "inconclusive", "skip"]), TEXT, st.booleans()),
    min_size=1,
    max_size=5,
)


@given(CASES)
def test_junit_is_valid_and_counts_rightly_whatever_the_text(cases):
    root = ElementTree.fromstring(render("junit", made_up(*cases)))
    verdicts = [verdict for verdict, _, _ in cases]
    for element in (root, *root):
        assert int(element.get("tests")) == len(element.findall(".//testcase"))
        for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
            assert int(element.get(attribute)) == len(element.findall(f".//{tag}"))
    assert int(root.get("failures")) == verdicts.count("fail")
    assert int(root.get("errors")) == verdicts.count("error") + verdicts.count("inconclusive")
    assert len(root) == len({text for _, text, _ in cases})


@given(CASES)
def test_json_keeps_any_text(cases):
    assert [each["id"] for each in json.loads(render("json", made_up(*cases)))] == [
        text for _, text, _ in cases
    ]


@given(CASES)
def test_users_text_adds_no_markup_to_the_scorecard(cases):
    def tags(cases):
        markdown = render("markdown", made_up(*cases)).decode()
        return re.findall(r"<\w+", MarkdownIt().enable(["table", "strikethrough"]).render(markdown))

    names = list(dict.fromkeys(text for _, text, _ in cases))
    assert tags(cases) == tags([(verdict, f"x{names.index(text)}", gap) for verdict, text, gap in cases])


@pytest.mark.parametrize(
    ("passes", "gaps", "other", "letter"),
    [
        (3, 0, ["skip"], "A"),
        (999, 1, [], "B"),
        (9, 1, [], "B"),
        (3, 1, [], "C"),
        (1, 1, [], "D"),
        (1, 2, [], "F"),
        (99, 0, ["fail"], "F"),
        (0, 0, ["skip"], None),
    ],
)
def test_the_grade(passes, gaps, other, letter):
    cases = (
        [("pass", "x", False)] * passes
        + [("pass", "x", True)] * gaps
        + [(each, "x", False) for each in other]
    )
    assert scorecard.grade(made_up(*cases)) == letter


def test_the_scorecard_fits_a_job_summary():
    cases = [(verdict, f"{n}" + "😀" * 3000, True) for n in range(1000) for verdict in ("pass", "error")]
    markdown = render("markdown", made_up(*cases))
    assert len(markdown) < 2**20
    assert markdown.count(b"more, which the other reports list") == 3


def test_a_failure_shows_place_input_and_every_failed_check(project):
    project.cases(project.case(), project.call("echo", "a\x1b[2J\nb", returns={"contains": "z", "length": 1}))
    done, results = project.results()
    assert done.stdout.split("\n\n")[1].split("\n") == [
        "FAIL case-2  evals/a.cases.yaml:2",
        r'  input    {"function": "echo", "args": ["a\u001b[2J\nb"]}',
        '  expected {"returns": {"contains": "z", "length": 1}}',
        r'  observed {"returns": "a\u001b[2J\nb", "raises": null}',
        r'  failed   returns: expected {"contains": "z"}, observed "a\u001b[2J\nb"',
        r'  failed   returns: expected {"length": 1}, observed "a\u001b[2J\nb"',
    ]
    assert (
        results[0].items()
        >= {
            "id": "case-1",
            "category": "c",
            "runner": "policy",
            "target": "t",
            "verdict": "pass",
            "knownGap": False,
            "observed": {"decision": "allow"},
            "source": {"file": "evals/a.cases.yaml", "line": 1},
        }.items()
    )


def test_characters_that_xml_forbids_from_a_real_target(project):
    project.write("guard.py", r"decide = echo = lambda *_: '\ud800\ufffe\0'")
    project.cases(project.call("echo", returns="x"), project.case())
    _, results = project.results(env={"PYTHONIOENCODING": "ascii"})
    assert results[0]["observed"]["returns"] == "\ud800\ufffe\0"
    assert ElementTree.parse("out/junit.xml").getroot().get("failures") == "1"


def test_github_annotations_point_at_the_line_and_cannot_be_forged(project):
    project.cases(project.case(), project.case("100% ##[error]x", "deny", id="a,b", category="::warning::x"))
    env = {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(project.root.parent)}
    lines = project.cli(env=env).stdout.splitlines()
    [command] = [line for line in lines if line.lstrip().startswith("::") or "##[" in line]
    assert command.startswith("::error file=my projèct/evals/a.cases.yaml,line=2,title=fail%3A a%2Cb::input")
    assert "100%25" in command
    project.write("evals/a.cases.yaml", "\n\nid: [")
    assert project.cli(env=env).stdout.startswith("::error file=my projèct/evals/a.cases.yaml,line=3,")


@pytest.mark.parametrize(
    ("env", "colour", "bar"),
    [({}, True, True), ({"NO_COLOR": "1"}, False, True), ({"CI": "true"}, False, False)],
)
def test_on_a_terminal(project, env, colour, bar):
    project.configure({"type": "hook", "protocol": "claude-code", "command": "sleep 0.8"})
    project.cases(project.case())
    ours, theirs = pty.openpty()
    with project.start(env={"CI": "", "TERM": "xterm", **env}, stdout=theirs, stderr=theirs):
        os.close(theirs)
        screen = b""
        with suppress(OSError), open(ours, "rb", buffering=0) as terminal:
            while chunk := terminal.read(4096):
                screen += chunk
    assert b"PASSED" in screen
    assert (bool(re.search(rb"\x1b\[3[0-9]", screen)), b"0/1" in screen) == (colour, bar)


def test_an_unusable_out_folder_is_found_before_the_run(project):
    project.cases(project.case())
    project.write("taken", "a file")
    assert "taken: reports cannot be written here" in project.refusal(out="taken")


def test_a_run_leaves_no_earlier_report_in_another_format(project):
    project.cases(project.case())
    evalkit.run(out="out")
    project.write("out/notes.md", "mine")
    evalkit.run(out="out", formats="json")
    assert sorted(os.listdir(project.root / "out")) == ["notes.md", "results.json"]


def test_closing_the_terminal_does_not_lose_the_reports(project):
    project.configure({"type": "hook", "protocol": "claude-code", "command": "sleep 2"})
    project.cases(project.case())
    ours, theirs = pty.openpty()
    with project.start("--out", "out", stdout=theirs, stderr=theirs, env={"CI": "", "TERM": "xterm"}) as run:
        os.close(theirs)
        os.read(ours, 1)
        os.close(ours)
    assert (run.returncode, len(os.listdir(project.root / "out"))) == (0, 3)
