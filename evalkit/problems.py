"""What is wrong with the input, and where."""

from collections.abc import Iterable
from typing import NamedTuple

from evalkit.text import one_line, without_assigned_keys

_MOST_CHOICES_LISTED = 12


class Problem(NamedTuple):
    message: str
    file: str | None = None
    line: int | None = None
    source_line: str | None = None

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        text = one_line(f"{place}: {self.message}" if place else self.message, 1000)
        if self.source_line and self.source_line.strip():
            text += f"\n  {self.line:>4} | {one_line(without_assigned_keys(self.source_line), 160)}"
        return text


class LoadError(Exception):
    """A case file, the project file, a plugin or an option is wrong."""

    def __init__(self, *problems: Problem | str) -> None:
        super().__init__(*problems)
        self.problems = [Problem(each) if isinstance(each, str) else each for each in problems]

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class Problems:
    """Gathers the load errors raised inside `with`, so that one attempt reports them all."""

    def __init__(self) -> None:
        self.found: list[Problem] = []

    def __enter__(self) -> None:
        pass

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> bool:
        if isinstance(error, LoadError):
            self.found += error.problems
        return isinstance(error, LoadError)

    def add(self, error: LoadError) -> None:
        self.found += error.problems

    def raise_any(self) -> None:
        if self.found:
            raise LoadError(*dict.fromkeys(self.found))


def closest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    from difflib import get_close_matches

    by_folded = {choice.casefold(): choice for choice in choices}
    matches = get_close_matches(word[:200].casefold(), by_folded, n=1, cutoff=cutoff)
    return by_folded[matches[0]] if matches else None


def unknown(what: str, word: object, choices: Iterable[str]) -> str:
    """The message for a name that is not one of `choices`, with the likeliest fix."""
    known = list(choices)
    message = f'unknown {what} "{one_line(str(word), 80)}"'
    if guess := closest(str(word), known):
        return f'{message}; did you mean "{guess}"?'
    if not known:
        return f"{message}; there are none"
    more = ", ..." if len(known) > _MOST_CHOICES_LISTED else ""
    return f"{message}; choose from {', '.join(known[:_MOST_CHOICES_LISTED])}{more}"


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")
