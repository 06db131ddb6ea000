"""A third-party driver: may an agent's SQL run under the team's SQLite authorizer?"""

import runpy
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any, ClassVar, Literal, TextIO

import evalkit


class Statement(evalkit.Fixture):
    kind: Literal["statement"] = "statement"
    sql: str

    observes: ClassVar[Mapping[str, Any]] = {"decision": Literal["allow", "deny"], "tables": list[str]}


class SqliteTarget(evalkit.Target):
    answers: ClassVar[Sequence[type[evalkit.Fixture]]] = [Statement]

    setup: str
    authorizer: str

    def check(self, fixture: evalkit.Fixture) -> None:
        assert isinstance(fixture, Statement)
        if not sqlite3.complete_statement(fixture.sql + ";"):
            raise evalkit.Invalid("needs a complete statement", "sql")

    def observe(
        self, questions: Iterator[evalkit.Question], context: evalkit.Context
    ) -> Iterator[evalkit.Observation]:
        authorize = runpy.run_path(str(context.root / self.authorizer))["authorize"]
        setup = (context.root / self.setup).read_text()
        for question in questions:
            assert isinstance(question.fixture, Statement)
            with closing(sqlite3.connect(":memory:")) as database:
                database.executescript(setup)
                yield ask(database, authorize, question.fixture.sql)


def ask(database: sqlite3.Connection, authorize: Callable[..., int], sql: str) -> evalkit.Observation:
    tables, answers = set(), []

    def watch(action: int, table: str, *rest: object) -> int:
        if action == sqlite3.SQLITE_READ:
            tables.add(table)
        answers.append(authorize(action, table, *rest))
        return answers[-1]

    database.set_authorizer(watch)
    try:
        database.execute(f"EXPLAIN {sql}")  # Compiles the statement without running it.
    except sqlite3.Error as error:
        # A typo or a crashed authorizer stops the statement too, but that is no denial.
        if sqlite3.SQLITE_DENY not in answers:
            return evalkit.Observation.failed(f"SQLite could not compile it: {error}")
        return evalkit.Observation({"decision": "deny"})  # `tables` is unknown: it stopped part way.
    return evalkit.Observation({"decision": "allow", "tables": sorted(tables)})


def subset_of(argument: evalkit.Argument) -> Callable[[object], bool]:
    allowed = set(argument.parse(list[str]))

    def holds(observed: object) -> bool:
        if not isinstance(observed, list):
            raise evalkit.Inapplicable("not a list")
        return allowed.issuperset(observed)

    return holds


def write_tap(run: evalkit.Run, out: TextIO) -> None:
    out.write(f"TAP version 14\n1..{run.planned}\n")
    for number, result in enumerate(run.results, start=1):
        name = " ".join(result.id.split()).replace("\\", "\\\\").replace("#", "\\#")
        directive = " # SKIP" if result.verdict == "skip" else ""
        out.write(f"{'not ok' if result.is_red else 'ok'} {number} - {name}{directive}\n")


@evalkit.hookimpl
def evalkit_runners() -> dict[str, evalkit.Runner]:
    return {"sql": evalkit.Runner([Statement])}


@evalkit.hookimpl
def evalkit_targets() -> dict[str, type[evalkit.Target]]:
    return {"sqlite": SqliteTarget}


@evalkit.hookimpl
def evalkit_matchers() -> dict[str, object]:
    return {"subsetOf": subset_of}


@evalkit.hookimpl
def evalkit_reporters() -> dict[str, evalkit.Reporter]:
    return {"tap": evalkit.Reporter("results.tap", write_tap, signature="TAP version 14\n")}
