"""Finds the case files under a path, and the files that were meant to be."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from evalkit.problems import LoadError, Problem, Problems, closest
from evalkit.results import relative

_SUFFIXES = (".cases.yaml", ".cases.yml")
_NEAR_MISS = re.compile(r".*\.cases?(\.(ya?ml|yam|yal|yalm|ymal|json|txt))*")
_CASE_KEYS = [re.compile(rb"(?m)(^[ -]*|[{,] *)%s:" % key) for key in (b"fixture", b"expect")]
_SNIFFED_BYTES = 8192


def builtin_corpus() -> Path:
    import evalkit_cases

    return Path(evalkit_cases.__file__).parent


def case_files(path: Path, named: set[Path], problems: Problems) -> list[Path]:
    """In a fixed order. A file in `named`, which the user listed, is read whatever it is called."""
    here = Path.cwd()
    if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises where this answers
        guess = closest(path.name, os.listdir(path.parent)) if os.path.isdir(path.parent) else None  # noqa: PTH112, PTH208
        hint = f'; did you mean "{guess}"?' if guess and guess != path.name else ""
        raise LoadError(f'"{relative(path, here)}" does not exist{hint}')
    if not path.is_dir():
        return [path]
    found, known = [], len(problems.found)
    for file in _walk(path, problems):
        if file.name.lower().endswith(_SUFFIXES):
            found.append(file)
        elif file not in named and _meant_as_cases(file):
            message = f"looks like a case file but is not read; rename it to {_proper_name(file.name)}"
            problems.found.append(Problem(message, relative(file, here)))
    if not found and len(problems.found) == known:
        raise LoadError(f'"{relative(path, here)}" holds no *.cases.yaml file')
    return found


def _walk(top: Path, problems: Problems) -> Iterator[Path]:
    def unreadable(error: OSError) -> None:
        name = relative(Path(error.filename), Path.cwd())
        problems.found.append(Problem(f"cannot be read: {error.strerror}", name))

    visited = set()
    for folder, subfolders, names in os.walk(top, onerror=unreadable, followlinks=True):
        real = os.path.realpath(folder)
        if real in visited or "pyvenv.cfg" in names:
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(name for name in subfolders if name[0] != "." and name != "node_modules")
        yield from (Path(folder, name) for name in sorted(names) if name[0] != ".")


def _meant_as_cases(file: Path) -> bool:
    name = file.name.lower()
    if _NEAR_MISS.fullmatch(name):
        return True
    if name.endswith((".yaml", ".yml")) and file.is_file():
        with suppress(OSError), file.open("rb") as opened:
            start = opened.read(_SNIFFED_BYTES)
            return all(key.search(start) for key in _CASE_KEYS)
    return False


def _proper_name(name: str) -> str:
    return (re.sub(r"(?i)[._-]?cases?$", "", name.split(".")[0]) or "main") + _SUFFIXES[0]
