"""Annotations on the YAML line, under GitHub Actions."""

import os
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import click

from evalkit.paths import relative
from evalkit.problems import Problem
from evalkit.reporters import wording
from evalkit.results import Run
from evalkit.text import one_line

# GitHub shows only the first ten errors of a step; the console report has them all.
_MOST_ANNOTATIONS = 10
_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def _active() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def defused(text: str) -> str:
    """The runner obeys `::command::` at the start of a line, even indented, and `##[command]` anywhere."""
    if not _active():
        return text
    lines = text.replace("##[", "## [").split("\n")
    return "\n".join(
        line.replace("::", ": :", 1) if click.unstyle(line).lstrip()[:2] == "::" else line for line in lines
    )


def annotate_run(run: Run) -> None:
    if _active():
        for result in islice((result for result in run.results if result.is_red), _MOST_ANNOTATIONS):
            file, line = result.source
            title = f"{result.verdict}: {wording.title(run, result)}"
            _annotate(run.root / file if file else None, line, title, "\n".join(wording.details(result)))


def annotate_problems(problems: Sequence[Problem]) -> None:
    if _active():
        for problem in problems[:_MOST_ANNOTATIONS]:
            file = Path(problem.file).absolute() if problem.file and problem.line else None
            _annotate(file, problem.line, "evalkit", one_line(problem.message) if file else str(problem))


def _annotate(file: Path | None, line: int | None, title: str, message: str) -> None:
    workspace = Path(os.environ.get("GITHUB_WORKSPACE") or Path.cwd())
    properties = {"file": file and relative(file, workspace), "line": line, "title": title}
    listed = ",".join(
        f"{key}={str(value).translate(_PROPERTY_ESCAPES)}" for key, value in properties.items() if value
    )
    click.echo(f"::error {listed}::{message.translate(_MESSAGE_ESCAPES)}")
