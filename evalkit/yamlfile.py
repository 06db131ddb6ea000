"""A YAML file, read quickly, that can go back for the line and spelling of any value."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import yaml

from evalkit import yamlevents
from evalkit.problems import LoadError, Problem, Problems
from evalkit.readahead import ReadAhead
from evalkit.yamlevents import MAX_BYTES, MAX_DEPTH, Refused, Spelled

KeyPath = Sequence[str | int]

_HINTS = {
    "mapping values are not allowed": 'check the indentation, and quote text that contains ": "',
    "cannot start any token": "indent with spaces, not tabs, and quote text that starts with @, ` or %",
    "maximum nesting depth": f"nested more than {MAX_DEPTH} deep",
    "tab character": "indent with spaces",
    "unknown escape character": "put text with backslashes in single quotes",
}


class YamlFile:
    def __init__(self, path: Path, name: str, *, split_lists: bool = False) -> None:
        self.name = name
        self.lookups = 0
        self._split_lists = split_lists
        self._spelled: Iterator[tuple[int, Any]] = iter(())
        self._spelled_index = -1
        self._spelled_item: Any = None
        try:
            with path.open("rb") as file:
                # Asking for the limit costs an allocation of that size. A pipe does not know its own.
                size = os.fstat(file.fileno()).st_size
                self.data = file.read() if 0 < size <= MAX_BYTES else file.read(MAX_BYTES + 1)
        except OSError as error:
            raise LoadError(Problem(f"cannot be read: {error.strerror}", name)) from None
        if len(self.data) > MAX_BYTES:
            raise LoadError(Problem(f"is larger than {MAX_BYTES // 2**20} MiB; split it", name))
        self.digest = hashlib.sha256(self.data).hexdigest()

    def items(self, problems: Problems, ahead: ReadAhead | None = None) -> Iterator[tuple[int, int, Any]]:
        """Yield the index, line and value of each item that is not empty."""

        def report(message: str, line: int) -> None:
            if message.startswith('duplicate key "id"'):
                message += "; is a --- line missing between two cases?"
            problems.found.append(self.problem(message, line))

        def parsed() -> Iterator[tuple[int, Any]]:
            done = (yield from ahead.items(self.digest)) if ahead else 0
            if done is not None:
                yield from islice(
                    yamlevents.items(self.data, report, split_lists=self._split_lists), done, None
                )

        try:
            for index, (line, value) in enumerate(parsed()):
                if value is not None:
                    yield index, line, value
        except Refused as error:
            report(str(error), error.line)
        except yaml.MarkedYAMLError as error:
            report(*_syntax_problem(error, len(self._lines)))
        except yaml.reader.ReaderError as error:
            line = self.data.count(b"\n", 0, error.position) + 1
            report(f"{error.reason}; save the file as UTF-8 text", line)

    def problem(self, message: str, line: int) -> Problem:
        source_line = self._lines[line - 1] if line <= len(self._lines) else None
        return Problem(message, self.name, line, source_line)

    def locate(self, index: int, path: KeyPath) -> tuple[int | None, str | None]:
        """The line nearest to `path` in an item, and the spelling of the scalar there, if there is one."""
        self.lookups += 1
        node, line = self._spell(index), None
        for step in path:
            if isinstance(node, dict) and step in node:
                line, node = next(key for key in node if key == step).line, node[step]
            elif isinstance(node, list) and isinstance(step, int) and step < len(node):
                node = node[step]
                line = _first_line(node) or line
            else:
                return line, None
        return line, str(node) if isinstance(node, Spelled) else None

    def _spell(self, index: int) -> Any:
        # Positions cost time and memory, so a second parser follows the first only as far as it is needed.
        if self._spelled_index < 0 or index < self._spelled_index:
            self._spelled_index = -1
            self._spelled = yamlevents.items(
                self.data, lambda *_: None, split_lists=self._split_lists, spelled=True
            )
        while self._spelled_index < index:
            _, self._spelled_item = next(self._spelled)
            self._spelled_index += 1
        return self._spelled_item

    @cached_property
    def _lines(self) -> list[str]:
        text = self.data.decode("utf-8-sig", errors="replace")
        return re.split("\r\n|[\n\r\x85\u2028\u2029]", text)  # libyaml's line breaks


def _first_line(node: Any) -> int | None:
    while isinstance(node, dict | list) and node:
        node = next(iter(node))
    return node.line if isinstance(node, Spelled) else None


def _syntax_problem(error: yaml.MarkedYAMLError, last_line: int) -> tuple[str, int]:
    message = f"not valid YAML: {error.problem}"
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    if error.context and error.context_mark:
        opened = error.context_mark.line + 1
        message += f" {error.context}" + (f" that starts on line {opened}" if opened != line else "")
        if line >= last_line:  # The end of the file says less than where the unclosed part began.
            line = min(opened, last_line)
    return "; ".join([message, *(hint for cause, hint in _HINTS.items() if cause in message)]), line
