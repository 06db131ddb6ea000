"""Wildcard matching that never takes exponential time."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from fnmatch import fnmatchcase

_LONGEST_FILE_NAME = 255


class Match(IntEnum):
    """Whether a rule applies. MAYBE means that it depends on what only the running shell knows."""

    NO = 0
    MAYBE = 1
    YES = 2


def pieces_match(pieces: Sequence[str], text: str) -> bool:
    """Whether the text is these pieces, in order, with anything between them."""
    if len(pieces) == 1:
        return text == pieces[0]
    position, end = len(pieces[0]), len(text) - len(pieces[-1])
    if position > end or not text.startswith(pieces[0]) or not text.endswith(pieces[-1]):
        return False
    for piece in pieces[1:-1]:
        position = text.find(piece, position, end)
        if position < 0:
            return False
        position += len(piece)
    return True


def is_glob(text: str) -> bool:
    return "*" in text or "?" in text or "[" in text


def glob_matches(glob: str, name: str) -> bool:
    """Whether one file name matches. A name such as `[id]` also matches itself."""
    return glob == name or (
        is_glob(glob) and len(glob) <= _LONGEST_FILE_NAME and fnmatchcase(name, glob.replace("[^", "[!"))
    )


def segments_match(
    globs: Sequence[str], names: Sequence[str], matches: Callable[[str, str], bool] = glob_matches
) -> bool:
    """Whether a path's segments match, where `**` stands for any number of them."""
    glob_index = name_index = 0
    retry: tuple[int, int] | None = None
    while name_index < len(names):
        glob = globs[glob_index] if glob_index < len(globs) else None
        if glob == "**":
            glob_index += 1
            retry = glob_index, name_index + 1
        elif glob is not None and matches(glob, names[name_index]):
            glob_index += 1
            name_index += 1
        elif retry:
            glob_index, name_index = retry
            retry = glob_index, name_index + 1
        else:
            return False
    return all(glob == "**" for glob in globs[glob_index:])
