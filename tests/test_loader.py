import json
import os

import pytest

import evalkit

CLEAN = """\
id: one
category: c
runner: policy
fixture:
  kind: decision
  toolName: bash
  input:
    command: git push
expect:
  decision: deny
"""
CALL = "id: one\ncategory: c\nrunner: policy\nfixture:\n  kind: call\n  function: echo\n  args:\n  - {}\n"


def load(project, text):
    project.write("evals/a.cases.yaml", text)
    return evalkit.run().results


@pytest.mark.parametrize(
    "text",
    [
        b"\xef\xbb\xbf" + CLEAN.encode(),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("utf-16"),
        f"---\n---\n# nothing\n---\n{CLEAN}...\n---\n",
        "- " + CLEAN.replace("\n", "\n  "),
        CLEAN.replace("deny", "Deny").replace("bash", "BASH").replace("policy", "Pure-Policy"),
        CLEAN.replace("kind: decision", "kind: Decision"),
        CLEAN + "skip: no\nknownGap: off\n",
        CLEAN + "skip:\ndescription:\ntags:\n",
    ],
)
def test_everyday_spellings_load_as_the_same_case(project, text):
    [expected], [result] = load(project, CLEAN), load(project, text)
    assert result.verdict == "pass"
    assert result.case.model_dump(exclude={"expect"}) == expected.case.model_dump(exclude={"expect"})


@pytest.mark.parametrize(
    "text", ["no", "on", "1:30", "007", "2027-01-02", "1.10", "12", "True", "1e3", "null"]
)
def test_text_stays_as_typed_where_text_is_meant(project, text):
    project.write(
        "guard.py", "def decide(tool, input): return {'decision': 'deny', 'reason': input['command']}"
    )
    project.configure({"type": "python", "decide": "guard:decide"})
    source = CLEAN.replace("one", text).replace("git push", text) + f"  reason: {text}\ntags: [{text}]\n"
    [result] = load(project, source)
    assert (result.id, result.case.tags, result.observed["reason"]) == (text, [text], text)
    assert result.verdict == "pass"


def test_two_spellings_of_a_number_are_different_text(project):
    project.write("guard.py", "def decide(tool, input): return {'decision': 'deny', 'reason': '1.1'}")
    project.configure({"type": "python", "decide": "guard:decide"})
    results = load(project, f"{CLEAN}  reason: 1.1\n---\n{CLEAN.replace('one', 'two')}  reason: 1.10\n")
    assert [result.verdict for result in results] == ["pass", "fail"]


@pytest.mark.parametrize(
    ("text", "value"),
    [("no", "no"), ("007", "007"), ("1:30", "1:30"), ("7", 7), ("true", True), ("~", None), ("'7'", "7")],
)
def test_free_form_data_is_typed_only_as_json_would_be(project, text, value):
    [result] = load(project, CALL.format(text) + "expect: {raises: null}")
    assert json.dumps(result.observed["returns"]) == json.dumps(value)


def test_anchors_and_merge_keys(project):
    results = load(
        project,
        """
        - &base
          id: one
          category: c
          runner: policy
          fixture: &fixture {kind: decision, toolName: bash, input: {command: git push}}
          expect: {decision: deny}
        - id: two
          <<: *base
          fixture: {<<: [{input: {command: true}}, *fixture]}
          expect: {decision: allow}
        """,
    )
    assert [(each.id, each.verdict, each.source.line) for each in results] == [
        ("one", "pass", 2),
        ("two", "pass", 8),
    ]
    assert results[1].case.fixture["input"] == {"command": "true"}


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("expect:", "expct:", 9, 'unknown key "expct"; did you mean "expect"?'),
        ("toolName", "tool_name", 6, 'did you mean "toolName"?'),
        ("runner: policy", "runner: polcy", 3, 'unknown runner "polcy"; did you mean "policy"?'),
        ("runner: policy", "runner: [policy]", 3, "runner must be text"),
        ("kind: decision", "kind: decison", 5, 'did you mean "decision"?'),
        ("  kind: decision\n", "", 4, 'missing key "kind"'),
        ("category: c\n", "", 1, 'missing key "category"'),
        ("id: one", "id:", 1, "id is empty"),
        ("command:", "comand:", 8, 'unknown bash key "comand"; did you mean "command"?'),
        ("git push", "[git, push]", 8, "command must be text"),
        ("git push", "", 8, "command is empty"),
        ("decision: deny", "decision: denied", 10, 'did you mean "deny"?'),
        ("decision: deny", "decision: {not: dney}", 10, 'did you mean "deny"?'),
        ("decision: deny", "decision: {eqals: deny}", 10, 'unknown matcher "eqals"; did you mean "equals"?'),
        ("decision: deny", "decision: {}", 10, "an empty matcher checks nothing"),
        ("decision: deny", "decision:", 10, "decision is empty"),
        ("decision: deny", "returns: 1", 10, 'unknown observed field "returns"'),
        ("\n  decision: deny", " {}", 9, "expect is empty"),
        ("\n  decision: deny", "", 9, "expect is empty"),
        ("  decision: deny", "  decision: deny\n  decision: allow", 11, 'duplicate key "decision"'),
        ("  toolName", "\ttoolName", 6, "indent with spaces"),
        ("git push", "echo a: b", 8, 'quote text that contains ": "'),
        ("git push", "'git push", 8, "not valid YAML"),
        ("git push", "! git push", 8, "tags are not supported"),
        ("git push", "!!python/name:os.getcwd", 8, "tags are not supported"),
        ("git push", "*sh", 8, "has no finished anchor"),
        ("id: one", "id: one\ntimeout: 0", 2, "timeout: should be greater than 0"),
        ("id: one", "id: one\ntimeout: true", 2, "timeout must be a number"),
        ("id: one", "id: one\ntarget: tt", 2, 'unknown target "tt"; did you mean "t"?'),
        ("id: one", "id: one\nonlyFor: [hok]", 2, 'did you mean "hook"?'),
        ("  input:", "  rules: [{behaviour: deny, raw: Bash}]\n  input:", 7, 'did you mean "behavior"?'),
        ("  input:", "  rules: [{behavior: deny, raw: Bash}]\n  input:", 7, "does not take inline rules"),
        ("  input:", "  mode: plan\n  input:", 7, "does not take a mode"),
    ],
)
def test_a_mistake_is_named_with_its_line(project, old, new, line, message):
    text = CLEAN.replace(old, new)
    project.write("evals/a.cases.yaml", text)
    first, source_line = project.refusal().split("\n")
    assert first.startswith(f"evals/a.cases.yaml:{line}: ")
    assert message in first
    assert source_line.endswith("| " + text.split("\n")[line - 1].replace("\t", "\\t"))


def test_every_fault_is_reported_at_once(project):
    project.configure(reporters=["juint"])
    three = CLEAN.replace("category", "categroy").replace("toolName", "tool").replace("deny", "no")
    project.write("evals/a.cases.yaml", f"{three}---\n{CLEAN}---\njust text\n")
    project.write("evals/b.cases.yml", f"{CLEAN}---\n[")
    project.write("evals/c.cases.yaml", b"id: caf\xe9\n")
    with pytest.raises(evalkit.LoadError) as caught:
        evalkit.run()
    assert [(problem.file, problem.line) for problem in caught.value.problems] == [
        ("evalkit.yaml", 1),
        *(("evals/a.cases.yaml", line) for line in (2, 6, 10, 23)),
        ("evals/b.cases.yml", 1),
        ("evals/b.cases.yml", 12),
        ("evals/c.cases.yaml", 1),
    ]
    assert 'id "one" is already used by evals/a.cases.yaml:12' in str(caught.value)
    assert "save the file as UTF-8" in str(caught.value)


def test_a_forgotten_separator_is_suggested(project):
    project.write("evals/a.cases.yaml", CLEAN + CLEAN.replace("one", "two"))
    assert "is a --- line missing" in project.refusal()


@pytest.mark.parametrize(
    "name",
    ["x.case.yaml", "x.cases.yaml.txt", "x.cases", "x-cases.yml", "x.yaml", "x.cases.ymll", "x.cases.yaml "],
)
def test_a_near_miss_file_name_stops_the_run_unless_it_is_named(project, name):
    project.cases(project.case())
    project.write(f"evals/{name}", CLEAN)
    assert (
        project.refusal()
        == f"evals/{name}: looks like a case file but is not read; rename it to x.cases.yaml"
    )
    assert project.verdicts("evals", f"evals/{name}") == ["pass", "pass"]


def test_folders_are_walked_in_order_and_each_file_is_read_once(project):
    for name in ("b", "a/z", "a/y", ".hidden/x", "node_modules/x", "venv/x", "../elsewhere/e"):
        project.write(f"evals/{name}.cases.yaml", CLEAN.replace("one", name))
    project.write("evals/venv/pyvenv.cfg", "")
    project.write("evals/use-cases.yaml", "unrelated: data")
    os.symlink("..", "evals/a/loop")
    os.symlink("../elsewhere", "evals/linked")
    run = evalkit.run("evals", "evals/b.cases.yaml")
    assert [result.id for result in run.results] == ["b", "a/y", "a/z", "../elsewhere/e"]


def test_a_path_with_no_cases_is_refused_even_beside_one_that_has_some(project):
    project.cases(project.case())
    (project.root / "empty").mkdir()
    assert project.refusal("evals", "empty", "evlas").split("\n") == [
        '"empty" holds no *.cases.yaml file',
        '"evlas" does not exist; did you mean "evals"?',
    ]


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40))
CHAIN = "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(100))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        pytest.param("[" * 100_000, "nested more than 64 deep", id="nesting"),
        pytest.param(CHAIN, "nested more than 64 deep", id="nesting by alias"),
        pytest.param(LAUGHS, "aliases expand this file past 64 MiB", id="expansion"),
        pytest.param("a: &a [*a]", "has no finished anchor", id="cycle"),
    ],
)
def test_limits(project, text, message):
    project.write("evals/a.cases.yaml", text)
    assert message in project.refusal()


def test_an_oversized_file_is_refused(project):
    os.truncate(project.write("evals/a.cases.yaml", CLEAN), 2**32)
    assert "is larger than 64 MiB" in project.refusal()


@pytest.mark.parametrize("matcher", [{"not": {"contains": "alow"}}, {"oneOf": ["allow", "ask", "deny"]}])
def test_a_check_that_every_decision_fits_is_refused(project, matcher):
    project.cases(project.case(decision=matcher))
    assert "every decision fits this" in project.refusal()


def test_a_dangling_link_may_stand_for_cases(project):
    project.cases(project.case())
    (project.root / "evals/more").symlink_to("gone")
    assert project.refusal() == "evals/more: is a link that leads nowhere"
