"""Recognises the few commands that no rule or mode should ever let through."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile

from .commands import Command, Script
from .folders import locate
from .launchers import FIND_ACTIONS
from .paths import Workspace
from .programs import has_option, split_options
from .shell import read_script
from .tokens import HOME, UNKNOWN, Word, display
from .wildcards import glob_matches

_SYSTEM_FOLDERS = [
    folder.split("/")
    for group in (
        "applications bin boot dev etc home lib lib32 lib64 library media mnt opt private proc root run sbin",
        "srv sys system users usr var volumes boot/efi private/etc private/var system/library var/lib",
        "usr/bin usr/include usr/lib usr/lib64 usr/libexec usr/local usr/sbin usr/share",
    )
    for folder in group.split()
]
_EVERYTHING = re.compile(r"\.?(?:\[[!^]\.\])?[*?]*\*")
_DISK = re.compile(
    r"/dev/(?:(?:[shv]d|xvd)[a-z*?\[\ud800]|(?:nvme|mmcblk|r?disk|md|dm-|loop|nbd)[\d*?\[\ud800]"
    r"|(?:disk|mapper|md|block)/.|(?:root|k?mem)\Z)"
)
_FORMATTER = re.compile(r"mkfs(?:\..+)?|mke2fs|mkdosfs|mkntfs|mkswap|newfs(?:_.+)?")
_DOWNLOADERS = frozenset({"curl", "wget", "wget2", "fetch", "aria2c", "http", "https", "xh", "nc", "ncat"})
_DESTROYERS = {
    "rm": "deletes",
    "unlink": "deletes",
    "shred": "destroys",
    "chmod": "changes the permissions of",
    "chown": "changes the owner of",
    "chgrp": "changes the group of",
}
_FIND_FILTER = re.compile(
    r"-(?:i?(?:name|path|wholename|regex|lname)|[acm](?:time|min)|newer\w*|size|empty|user|group|perm|inum)"
)


def catastrophe(command: str) -> str | None:
    """Why the shell command is catastrophic, or None. The answer depends on nothing but the text."""
    return find_catastrophe(read_script(command), None)


def find_catastrophe(script: Script, workspace: Workspace | None) -> str | None:
    """With a workspace, also sees when a path such as `../..` is its home or holds it."""
    harm = next(_harms(script, workspace), None)
    return harm and f"The command {harm}."


def _harms(script: Script, workspace: Workspace | None) -> Iterator[str]:
    for command in script.commands:
        for verb, word in _recursive_targets(command):
            if place := _vital_place(command.setting.folders[0], word, workspace):
                yield f"recursively {verb} {place}"
        for path in _overwritten(command):
            if disk := _disk(command.setting.folders[0], path):
                yield f"writes directly to the disk {disk}"
        if _FORMATTER.fullmatch(command.name) and _formats_device(command):
            yield f"formats a disk with {display(command.name)}"
        if any(source.name in _DOWNLOADERS for source in command.code_from):
            yield "runs a download as code, unread"
    for redirect, folders in script.redirects:
        if ">" in redirect.operator and (disk := _disk(folders[0], redirect.target.text)):
            yield f"writes directly to the disk {disk}"
    if _has_fork_bomb(script):
        yield "is a fork bomb"


def _recursive_targets(command: Command) -> Iterator[tuple[str, Word]]:
    """Each tree that the command destroys, with a verb for how."""
    if command.name == "find" and "-delete" in command.texts:
        yield from (("deletes", word) for word in _whole_trees_found(command))
    verb = _DESTROYERS.get(command.name)
    if verb is None:
        return
    options, operands = split_options(command.texts[1:])
    is_recursive = has_option(options, "rR" if command.name == "rm" else "R", "--recursive")
    if is_recursive:
        yield from ((verb, word) for word in _words_among(command, operands))
    if not any(UNKNOWN in operand for operand in operands):
        return
    launchers = command.launchers()
    if any(launcher.name == "xargs" for launcher in launchers):
        launchers += command.setting.input_from[-1:]
    for source in launchers:
        if source.name == "find":
            yield from ((verb, word) for word in _whole_trees_found(source))
        elif source.name == "echo" and is_recursive:
            yield from ((verb, word) for word in source.words[1:])
        elif source.name == "ls" and is_recursive and UNKNOWN in operands:
            listed = _words_among(source, split_options(source.texts[1:])[1])
            yield from ((verb, word) for word in listed or [Word(".")])


def _words_among(command: Command, texts: list[str]) -> list[Word]:
    wanted = set(texts)
    return [word for word in command.words[1:] if word.text and word.text in wanted]


def _whole_trees_found(find: Command) -> list[Word]:
    """Where `find` starts, unless a test narrows what it acts on."""
    texts = [text for text in find.texts[1:] if text not in ("-H", "-L", "-P", "-E", "-x", "--")]
    starts = list(takewhile(lambda text: not text.startswith("-") and text not in ("(", "!"), texts))
    tests = list(takewhile(lambda text: text not in ("-delete", *FIND_ACTIONS), texts[len(starts) :]))
    # After `-o` the action gets whatever the earlier tests did not pick.
    tests = list(takewhile(lambda text: text not in ("-o", "-or"), reversed(tests)))[::-1]
    for before, test, value in zip(["", *tests], tests, [*tests[1:], ""], strict=False):
        if _FIND_FILTER.fullmatch(test) and before not in ("!", "-not") and value != "*":
            return []
    return _words_among(find, starts) if starts else [Word(".")]


def _vital_place(folder: str, word: Word, workspace: Workspace | None) -> str | None:
    """How to name the path if it is, or covers all of, the root, a home or a system folder."""
    located, is_glob = locate(folder, word.text), word.is_glob
    normal = _normalise(located.replace(HOME, "/home/user"))
    parts = normal.split("/")
    while is_glob and parts and _EVERYTHING.fullmatch(parts[-1]):
        parts.pop()
    if normal.startswith("/") and (
        kind := _kind_of_folder([part.lower() for part in parts if part], is_glob)
    ):
        return f"{kind} ({display(located)})"
    if workspace and HOME not in located and UNKNOWN not in located:
        tree = _normalise(posixpath.join(workspace.root, "/".join(parts)))
        if (workspace.home + "/").startswith(tree.rstrip("/") + "/"):
            return f"the home folder ({display(located)})"
    return None


def _kind_of_folder(parts: list[str], is_glob: bool) -> str | None:
    def is_named(folder: list[str]) -> bool:
        return parts == folder or (
            is_glob and len(parts) == len(folder) and all(map(glob_matches, parts, folder))
        )

    if not parts:
        return "the root folder"
    if parts == ["root"] or (len(parts) == 2 and parts[0] in ("home", "users")):
        return "a home folder"
    return "a system folder" if any(map(is_named, _SYSTEM_FOLDERS)) else None


def _normalise(path: str) -> str:
    # normpath keeps exactly two leading slashes.
    return posixpath.normpath(path).replace("//", "/")


def _disk(folder: str, path: str) -> str | None:
    located = _normalise(locate(folder, path))
    return display(located) if _DISK.match(located) else None


def _overwritten(command: Command) -> list[str]:
    name = command.name
    if name in ("dd", "dcfldd"):
        return [text.removeprefix("of=") for text in command.texts if text.startswith("of=")]
    if name not in ("tee", "shred", "blkdiscard", "cp", "wipefs", "sgdisk"):
        return []
    options, operands = split_options(command.texts[1:])
    if name == "wipefs":
        erases = has_option(options, "a", "--all") or has_option(options, "o", "--offset")
        return operands if erases and not has_option(options, "n", "--no-act") else []
    if name == "sgdisk":
        return operands if has_option(options, "zZo", "--zap-all") else []
    return operands[-1:] if name == "cp" else operands


def _formats_device(command: Command) -> bool:
    """An image file may be formatted; a device, or what might be one, may not."""
    operands = split_options(command.texts[1:])[1]
    paths = [_normalise(locate(command.setting.folders[0], operand)) for operand in operands]
    return operands[-1:] == [UNKNOWN] or any(
        path.startswith("/dev/") and not path.startswith("/dev/shm/") for path in paths
    )


def _has_fork_bomb(script: Script) -> bool:
    """A function that calls itself twice or more, and does not wait for one call before the next."""
    calls: defaultdict[str, list[bool]] = defaultdict(list)
    for command in script.commands:
        if command.texts[0] == command.setting.function_name and not command.setting.launcher:
            calls[command.texts[0]].append(command.setting.is_concurrent)
    return any(len(concurrent) > 1 and any(concurrent) for concurrent in calls.values())
