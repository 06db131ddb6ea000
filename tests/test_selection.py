import pytest

import evalkit


@pytest.fixture
def corpus(project):
    project.cases(
        project.case(category="git", tags=["fast"]),
        project.case(category="git", tags=["slow"], description="Force push"),
        project.case(category="files", tags="fast"),
    )
    return project


@pytest.mark.parametrize(
    ("flags", "numbers"),
    [
        (["--category", "GIT"], [1, 2]),
        (["--category", "git", "--category", "files"], [1, 2, 3]),
        (["--tag", "slow,fast", "--category", "files"], [3]),
        (["-k", "force", "-k", "case-3"], [2, 3]),
    ],
)
def test_filters(corpus, flags, numbers):
    assert [result["id"] for result in corpus.results(*flags)[1]] == [f"case-{n}" for n in numbers]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"categories": ["git", "flies"]}, '--category: unknown category "flies"; did you mean "files"?'),
        ({"tags": "fsat"}, 'did you mean "fast"?'),
        ({"tags": ""}, 'unknown tag ""'),
        ({"keywords": ["force", "zzz"]}, 'no id or description contains "zzz"'),
        ({"exclude": "behavioural"}, 'did you mean "behavioral"?'),
        ({"exclude": "pure-policy"}, "the filters select no case out of 3"),
        ({"categories": "files", "tags": "slow"}, "select no case"),
        ({"jobs": 0}, "-j must be at least 1"),
    ],
)
def test_a_filter_that_matches_nothing_is_refused(corpus, options, message):
    assert message in corpus.refusal(**options)


def test_a_filter_does_not_hide_a_broken_case(corpus):
    corpus.write("evals/b.cases.yaml", "id: x")
    assert "b.cases.yaml:1" in corpus.refusal(categories="git")


def test_fail_fast_stops_and_says_what_did_not_run(project):
    project.cases(project.case(), project.case(decision="deny"), project.case(), project.case())
    done, results = project.results("--fail-fast")
    assert (done.returncode, [result["verdict"] for result in results]) == (1, ["pass", "fail"])
    assert "2 of 4 cases did not run" in done.stdout
    assert evalkit.run(keywords="case-1", fail_fast=True)


def test_a_misspelt_command_is_suggested(project):
    done = project.cli("shema")
    assert (done.returncode, 'did you mean "schema"?' in done.stderr) == (2, True)
