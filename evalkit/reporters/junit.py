"""junit.xml: a suite for each category. All text goes through `one_line`, so it is valid whatever it was."""

from collections import Counter
from typing import TextIO

from evalkit.reporters import wording
from evalkit.results import Reporter, Result, Run
from evalkit.text import one_line

_START = '<?xml version="1.0" encoding="utf-8"?>\n<testsuites name="evalkit"'
# They are repeated in each suite.
_MOST_FINDINGS = 20


def _xml(text: str) -> str:
    return _escape(one_line(text))


def _escape(text: str) -> str:
    # Importing html for this would cost 1% of a small run.
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace('"', "&quot;")


def _outcome(result: Result) -> str:
    if result.verdict == "fail":
        return "failure"
    return "error" if result.is_red else "skipped"


def _counts(results: list[Result], seconds: float, more_errors: int = 0) -> str:
    outcomes = Counter([_outcome(result) for result in results if result.verdict != "pass"])
    return (
        f'tests="{len(results) + more_errors}" failures="{outcomes["failure"]}" '
        f'errors="{outcomes["error"] + more_errors}" skipped="{outcomes["skipped"]}" time="{seconds:.3f}"'
    )


def write(run: Run, out: TextIO) -> None:
    facts = [("corpus", wording.corpus(run)), ("targets", wording.targets(run))]
    facts += [("setup", line) for line in wording.setup(run)]
    facts += [("finding", f"{fault} ({cases})") for fault, cases in wording.swallowed(run)[:_MOST_FINDINGS]]
    listed = "".join(f'<property name="{name}" value="{_xml(value)}"/>' for name, value in facts)
    properties = f"<properties>{listed}</properties>\n"

    def open_suite(name: str, counts: str) -> None:
        out.write(f'<testsuite name="{name}" {counts} timestamp="{run.started[:-1]}">\n{properties}')

    # Without a case of its own, a reader of this file alone would take a part of the gate for the whole.
    cut_short = wording.cut_short(run)
    out.write(f"{_START} {_counts(run.results, run.seconds, bool(cut_short))}>\n")
    files = {file: _xml(file) for file in {result.source.file for result in run.results} if file}
    for category, results in run.by_category().items():
        suite = _xml(category)
        open_suite(suite, _counts(results, sum([each.seconds for each in results])))
        for result in results:
            file, line = result.source
            place = f' file="{files[file]}" line="{line}"' if file else ""
            out.write(
                f'<testcase name="{_escape(wording.title(run, result))}" classname="{suite}"{place} '
                f'time="{result.seconds:.3f}">{_body(run, result)}</testcase>\n'
            )
        out.write("</testsuite>\n")
    if cut_short:
        open_suite("evalkit", _counts([], 0, 1))
        error = f'<error message="{_xml(cut_short)}"/>'
        out.write(f'<testcase name="run finished" classname="evalkit">{error}</testcase>\n</testsuite>\n')
    out.write("</testsuites>\n")


def _body(run: Run, result: Result) -> str:
    if result.verdict == "pass":
        return f"<system-out>Known gap: {_xml(wording.gap(result))}</system-out>" if result.is_finding else ""
    if result.skipped is not None:
        return f'<skipped message="{_xml(result.skipped)}"/>'
    tag, text = _outcome(result), "\n".join(map(_xml, [run.place(result), *wording.details(result)]))
    return f'<{tag} type="{result.verdict}" message="{_xml(wording.headline(result))}">{text}</{tag}>'


REPORTER = Reporter("junit.xml", write, signature=_START)
