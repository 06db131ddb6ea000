"""junit.xml: a suite for each category. All text goes through `one_line`, so it is valid whatever it was."""

from collections import Counter
from typing import TextIO
from xml.etree.ElementTree import Element, ElementTree, SubElement

from evalkit.reporters import wording
from evalkit.results import Reporter, Result, Run
from evalkit.text import one_line

_DECLARATION = '<?xml version="1.0" encoding="utf-8"?>\n'
_COUNTED_AS = {"failure": "failures", "error": "errors", "skipped": "skipped"}


def _outcome(result: Result) -> str | None:
    if result.verdict == "pass":
        return None
    if result.verdict == "fail":
        return "failure"
    return "error" if result.is_red else "skipped"


def write(run: Run, out: TextIO) -> None:
    root = Element("testsuites", name="evalkit")
    for category, results in run.by_category().items():
        suite = _suite(root, run, one_line(category))
        for result in results:
            _add_case(suite, run, result)
        _count(suite, sum(result.seconds for result in results))
    if message := wording.cut_short(run):
        # Otherwise a reader of this file alone would take the cases that finished for the whole gate.
        suite = _suite(root, run, "evalkit")
        SubElement(
            SubElement(suite, "testcase", name="run finished", classname="evalkit"), "error", message=message
        )
        _count(suite, 0)
    for total in ("tests", *_COUNTED_AS.values()):
        root.set(total, str(sum(int(suite.attrib[total]) for suite in root)))
    root.set("time", f"{run.seconds:.3f}")
    out.write(_DECLARATION)
    ElementTree(root).write(out, encoding="unicode")
    out.write("\n")


def _suite(root: Element, run: Run, name: str) -> Element:
    suite = SubElement(root, "testsuite", name=name, timestamp=run.started.removesuffix("Z"))
    properties = SubElement(suite, "properties")
    SubElement(properties, "property", name="corpus", value=wording.corpus(run))
    SubElement(properties, "property", name="targets", value=wording.targets(run))
    return suite


def _add_case(suite: Element, run: Run, result: Result) -> None:
    attributes = {
        "name": wording.title(run, result),
        "classname": suite.attrib["name"],
        "time": f"{result.seconds:.3f}",
    }
    if result.source.file:
        attributes["file"], attributes["line"] = one_line(result.source.file), str(result.source.line)
    case = SubElement(suite, "testcase", attributes)
    if result.skipped is not None:
        SubElement(case, "skipped", message=one_line(result.skipped))
    elif outcome := _outcome(result):
        detail = SubElement(case, outcome, type=result.verdict, message=wording.headline(result))
        detail.text = "\n".join([one_line(run.place(result)), *wording.details(result)])
    elif result.case.known_gap:
        SubElement(case, "system-out").text = f"Known gap: {wording.gap(result)}"


def _count(suite: Element, seconds: float) -> None:
    cases = suite[1:]
    outcomes = Counter([case[0].tag for case in cases if len(case)])
    suite.set("tests", str(len(cases)))
    for tag, attribute in _COUNTED_AS.items():
        suite.set(attribute, str(outcomes[tag]))
    suite.set("time", f"{seconds:.3f}")


REPORTER = Reporter("junit.xml", write, signature=f'{_DECLARATION}<testsuites name="evalkit"')
