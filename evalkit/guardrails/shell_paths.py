"""The files that a shell command visibly names."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .commands import Command, Script
from .folders import Folders, locate
from .limits import MAX_CHARACTERS_READ, MAX_PATH_LENGTH
from .paths import Workspace
from .programs import git_subcommand_index
from .tokens import HOME, UNKNOWN, Word

_STREAMS = re.compile(r"/dev/(?:null|stdin|stdout|stderr|tty|fd/[012])")
_ONLY_READS = frozenset(
    {"cat", "head", "tail", "more", "grep", "egrep", "fgrep", "rg", "wc", "diff", "cmp", "cut", "nl", "od"}
    | {"ls", "stat", "file", "du", "jq", "md5sum", "sha1sum", "sha256sum", "test", "[", "[[", "cd", "pushd"}
    | {"git diff", "git log", "git show", "git status", "git blame", "git add", "git commit"}
)
# `--file=x`, `if=x`, `@x`, `HEAD:x` and `-fx` all name x.
_PREFIXES = (re.compile(r"[^=]*=@?"), re.compile(r"@|[^:]*:(?!//)|-[A-Za-z]"))


class NamedPath(NamedTuple):
    path: str  # absolute
    reads: bool
    writes: bool
    is_glob: bool = False
    is_certain: bool = True  # not just so if a `cd` fails, or a variable has a certain value


def named_paths(script: Script, workspace: Workspace) -> list[NamedPath] | None:
    """Every word that may be a path; None if there is too much to check."""
    found: dict[NamedPath, None] = {}
    size = 0
    for word, folders, reads, writes in _mentions(script):
        for index, folder in enumerate(folders):
            path = locate(folder, word.text).replace(HOME, workspace.home)
            size += len(path)
            if size > MAX_CHARACTERS_READ:
                return None
            if len(path) > MAX_PATH_LENGTH:
                continue  # the system would refuse it
            found[NamedPath(_absolute(path, workspace), reads, writes, word.is_glob, index == 0)] = None
            if path.startswith(UNKNOWN + "/"):
                # The commonest such variables are $PWD and the project's root.
                found[NamedPath(_absolute("." + path[1:], workspace), reads, writes, word.is_glob, False)] = (
                    None
                )
    return list(found)


def redirect_targets(script: Script, workspace: Workspace) -> Iterator[str | None]:
    """Each absolute path that a redirection may write to; None for what is no known file."""
    for redirect, folders in script.redirects:
        target = redirect.target
        if target.is_process or _STREAMS.fullmatch(target.text):
            continue
        if target.text.startswith(("/dev/tcp/", "/dev/udp/", UNKNOWN)):
            yield None
        elif ">" in redirect.operator:
            for folder in folders:
                path = locate(folder, target.text).replace(HOME, workspace.home)
                is_known = UNKNOWN not in path and not target.is_glob and len(path) <= MAX_PATH_LENGTH
                yield _absolute(path, workspace) if is_known else None


def _absolute(path: str, workspace: Workspace) -> str:
    # A tilde that the shell did not expand is an ordinary name.
    return workspace.absolute("./" + path if path.startswith("~") else path).replace(UNKNOWN, "$")


def _mentions(script: Script) -> Iterator[tuple[Word, Folders, bool, bool]]:
    for redirect, folders in script.redirects:
        if not _STREAMS.fullmatch(redirect.target.text):
            yield redirect.target, folders, "<" in redirect.operator, ">" in redirect.operator
    for command in script.commands:
        folders = command.setting.folders
        if command.name and "/" in command.texts[0]:
            yield command.words[0], folders, True, False
        if command.name in ("echo", "printf") and not command.setting.is_captured:
            continue
        writes = not _only_reads(command)
        for word in _operands(command):
            yield word, folders, True, writes
            for prefix in _PREFIXES:
                if (match := prefix.match(word.text)) and match.end() < len(word.text):
                    yield word._replace(text=word.text[match.end() :]), folders, True, writes


def _only_reads(command: Command) -> bool:
    if command.name != "git":
        return command.name in _ONLY_READS
    index = git_subcommand_index(command.texts)
    has_output = any(text.startswith("--output") for text in command.texts)
    return " ".join(["git", *command.texts[index : index + 1]]) in _ONLY_READS and not has_output


def _operands(command: Command) -> list[Word]:
    words = command.own_words()
    if command.name == "git" and {"commit", "tag", "stash", "merge"} & set(command.texts):
        pairs = zip(command.texts, words, strict=False)
        words = [word for previous, word in pairs if previous not in ("-m", "-am", "--message")]
    return [word for word in words if word.text]
