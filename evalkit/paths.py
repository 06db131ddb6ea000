"""Spelling paths. Links are not followed, so that a path reads as the user knows it."""

import os
from pathlib import Path

StrPath = str | os.PathLike[str]


def absolute(path: StrPath) -> Path:
    return Path(os.path.abspath(path))


def relative(path: StrPath, start: StrPath | None = None) -> str:
    """From `start` or else the working directory, unless the absolute path is shorter."""
    whole, prefix = os.path.abspath(path), os.path.join(start or os.getcwd(), "")
    short = whole.removeprefix(prefix) if whole.startswith(prefix) else os.path.relpath(whole, start)
    return min(short or ".", whole, key=len).replace(os.sep, "/")
