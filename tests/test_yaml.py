import hashlib
import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import evalkit
from evalkit import readahead, yamlevents
from evalkit.problems import Problems
from evalkit.yamlfile import YamlFile

TEXT = st.text(st.characters(codec="utf-8"), max_size=12)
DATA = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9).map(lambda x: round(x, 3)) | TEXT,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TEXT, inner, max_size=4),
    max_leaves=15,
)


def parse(data):
    return [value for _, value in yamlevents.items(data, pytest.fail, split_lists=False)]


@given(st.lists(DATA, max_size=3), st.booleans())
def test_what_pyyaml_writes_is_read_back(documents, flow):
    documents = [{"first": each, "alias": each} for each in documents]
    text = yaml.safe_dump_all(documents, default_flow_style=flow, sort_keys=False)
    assert json.dumps(parse(text.encode())) == json.dumps(documents)


PIECES = [
    "a",
    "1",
    ": ",
    "- ",
    "\n",
    "  ",
    "[",
    "]",
    "{",
    "}",
    ", ",
    "&a ",
    "*a",
    "<<",
    "'",
    "? ",
    "---\n",
    "!",
    "\xff",
]


@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_any_bytes_give_items_or_a_located_problem(tmp_path, pieces):
    path, problems = tmp_path / "x", Problems()
    path.write_bytes("".join(pieces).encode("latin-1"))
    file = YamlFile(path, "x", split_lists=True)
    lines = [line for index, line, _ in file.items(problems) if file.locate(index, ["a", 0])]
    assert all(1 <= line <= len(pieces) + 2 for line in [*lines, *(each.line for each in problems.found)])


def test_a_quoted_merge_key_is_an_ordinary_key():
    assert parse(b"{'<<': 1}") == [{"<<": 1}]


@pytest.fixture
def large(project, monkeypatch):
    monkeypatch.setattr(readahead, "cores", lambda: 2)
    project.cases(*(project.case(f"ls {number}") for number in range(1000)))
    return project.root / "evals/a.cases.yaml"


def test_a_large_corpus_is_parsed_by_the_helper(large):
    with readahead.ReadAhead([], None) as ahead:
        items = list(ahead.items(hashlib.sha256(large.read_bytes()).hexdigest()))
    assert items == list(yamlevents.items(large.read_bytes(), pytest.fail, split_lists=True))


def test_the_helpers_items_are_not_used_for_other_bytes(large, project):
    with readahead.ReadAhead([], None) as ahead:
        other = YamlFile(project.write("other", "a: 1"), "other")
        assert list(other.items(Problems(), ahead)) == [(0, 1, {"a": 1})]


def test_a_fault_part_way_is_reported_once_and_the_rest_is_still_read(large, project):
    text = large.read_text().replace('"case-650"', '"case-650", "id": "x"').replace('"case-990"', '"case-1"')
    large.write_text(text)
    with pytest.raises(evalkit.LoadError) as caught:
        evalkit.run()
    assert [problem.line for problem in caught.value.problems] == [650, 990]


def test_the_command_reads_a_large_corpus_through_its_forked_helper(large, project):
    done, results = project.results()
    assert [result["fixture"]["input"]["command"] for result in results] == [f"ls {n}" for n in range(1000)]
    assert (done.returncode, done.stderr) == (0, "")
