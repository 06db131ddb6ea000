"""A script as the rules and the classifier see it: a flat list of commands, each in its setting."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from .folders import Folders
from .tokens import Redirect, Word, display


class Setting(NamedTuple):
    """What surrounds a command."""

    folders: Folders
    launcher: Command | None = None
    input_text: str | None = None  # from a heredoc or here-string
    input_from: Sequence[Command] = ()  # through a pipe or a substitution
    has_input_file: bool = False
    is_captured: bool = False  # its output goes to another command
    is_concurrent: bool = False
    function_name: str | None = None


class Command:
    """One program with its arguments. Leading assignments count as a launcher whose name is empty."""

    __slots__ = ("code_from", "harmless", "name", "setting", "texts", "words", "wrapped")

    def __init__(self, name: str, words: Sequence[Word], setting: Setting) -> None:
        self.name = name
        self.words = words
        self.texts = [word.text for word in words]
        self.setting = setting
        self.harmless = False  # it adds nothing to what it runs
        self.wrapped: list[Word] = []  # the arguments that are listed again as commands of their own
        self.code_from: Sequence[Command] = ()  # it runs their output

    def own_words(self) -> list[Word]:
        """The arguments, or assignments, that are not handed on to another command."""
        wrapped = set(map(id, self.wrapped))
        return [word for word in self.words[bool(self.name) :] if id(word) not in wrapped]

    def launchers(self) -> list[Command]:
        """The commands that this one runs under, innermost first."""
        launcher = self.setting.launcher
        return [launcher, *launcher.launchers()] if launcher else []

    def __str__(self) -> str:
        return display(" ".join(self.texts))


class Script(NamedTuple):
    commands: list[Command]
    redirects: list[tuple[Redirect, Folders]]  # to and from files
    evaluates: bool  # some expansion assigns a variable or treats one's value as code
    doubt: str | None  # why the lists may be incomplete; it completes "The command ..."
