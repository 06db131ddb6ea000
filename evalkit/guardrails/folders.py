"""Follows a script's working folder."""

import posixpath
import re
from collections.abc import Sequence
from typing import TypeAlias

from .limits import MAX_PATH_LENGTH
from .tokens import HOME, UNKNOWN, Word

# Where a command may be running, relative to where the script began; the likeliest comes first.
# There can be several because `cd` may fail or be skipped.
Folders: TypeAlias = tuple[str, ...]
_MAX_FOLDERS = 6


def locate(folder: str, path: str) -> str:
    """The path as seen from where the script began. `..` is kept, since it may follow a symlink."""
    return path if folder == "." or path.startswith(("/", HOME, UNKNOWN)) else posixpath.join(folder, path)


def merge(*groups: Folders) -> Folders:
    folders = tuple(dict.fromkeys(folder for group in groups for folder in group))
    return folders if len(folders) <= _MAX_FOLDERS else (*folders[: _MAX_FOLDERS - 1], UNKNOWN)


def enter(folders: Folders, target: str) -> Folders:
    paths = (locate(folder, target) for folder in folders)
    return merge(tuple(path if len(path) <= MAX_PATH_LENGTH else UNKNOWN for path in paths))


def destination(name: str, arguments: Sequence[Word]) -> str:
    """Where `cd`, `pushd` or `popd` goes."""
    operands = [word for word in arguments if not re.fullmatch(r"-[LPe@]+|--", word.text)]
    if name == "cd" and not operands:
        return HOME
    if len(operands) != 1 or operands[0].is_glob or operands[0].text.startswith(("-", "+")):
        return UNKNOWN
    return operands[0].text
