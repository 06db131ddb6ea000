"""What shell text is made of: words, redirections, simple commands and the symbols between them."""

from __future__ import annotations

import re
from typing import NamedTuple, TypeAlias

# Markers inside a word's text. They are lone surrogates, which are removed from all input first,
# so they cannot be forged, and they survive when the text is handed to a nested shell.
UNKNOWN = "\ud800"
HOME = "\ud801"

ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\[[^\]]*\])?\+?=", re.ASCII)


class Word(NamedTuple):
    """A word as the program will receive it, with UNKNOWN for what only the running shell knows."""

    text: str
    is_glob: bool = False
    splits: bool = False  # it may become any number of words
    evaluates: bool = False  # expanding it assigns a variable, or treats one's value as code
    substitutions: tuple[list[Token], ...] = ()
    is_process: bool = False  # it is just `<(...)` or `>(...)`
    is_shell: bool = False  # it is just a variable that names a shell, such as `$SHELL`


class Redirect:
    __slots__ = ("operator", "target")

    def __init__(self, operator: str, target: Word) -> None:
        self.operator = operator
        self.target = target  # for a heredoc, its body

    @property
    def is_inline_text(self) -> bool:
        return self.operator.startswith("<<")

    @property
    def is_file(self) -> bool:
        copies_descriptor = self.operator.endswith("&") and re.fullmatch(r"[0-9]+-?|-", self.target.text)
        return not (self.is_inline_text or copies_descriptor)


class Simple(NamedTuple):
    """One simple command. `subjects` are expanded but not run, like the patterns of a `case`."""

    assignments: list[Word]
    words: list[Word]
    redirects: list[Redirect]
    subjects: list[Word]


class Symbol(NamedTuple):
    """An operator or reserved word. One that ends a block holds the block's redirections."""

    text: str
    redirects: list[Redirect]
    function_name: str | None = None


Token: TypeAlias = Simple | Symbol


def clean(text: str) -> str:
    """The text without NULs and lone surrogates."""
    return text.encode(errors="ignore").decode().replace("\0", "")


def display(text: str) -> str:
    """A short, one-line, printable form of the text, for a message."""
    line = " ".join(clean(text.replace(UNKNOWN, "$?").replace(HOME, "~")).split())
    return line if len(line) <= 80 else line[:77] + "..."
