"""Parses a large corpus on a second core, while the first imports pydantic and then validates.

The helper has to start before the project file can be validated, so it guesses which files are coming.
Its items are used only for bytes with the same hash. It stops at anything unusual, and the loader then
parses the rest itself, so it can change how long a load takes and nothing else.
"""

import gc
import hashlib
import os
import pickle
import signal
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, islice
from pathlib import Path
from typing import Any, BinaryIO, NoReturn, Self

from evalkit import yamlevents
from evalkit.casefiles import case_files
from evalkit.paths import absolute
from evalkit.problems import Problems
from evalkit.process import cores
from evalkit.projectfile import find_project_file

WORTHWHILE_BYTES = 100_000
_ITEMS_PER_MESSAGE = 200
_PIPE_BYTES = 2**20


class ReadAhead:
    def __init__(self, cases: Sequence[object], config: object, *, may_fork: bool = False) -> None:
        """A fork is ready sooner than a new interpreter, but is safe only where no other thread can exist."""
        self._helper: tuple[int, BinaryIO] | None = None
        with suppress(Exception):  # The load proper meets the same fault, and explains it.
            paths = [absolute(case) for case in cases if isinstance(case, str | os.PathLike)]
            paths = paths if cases else _project_cases(config)
            sizes = accumulate(file.stat().st_size for file in _files(paths))
            if os.name == "posix" and cores() > 1 and any(size > WORTHWHILE_BYTES for size in sizes):
                self._helper = _start(paths, may_fork)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._helper:
            (process, output), self._helper = self._helper, None
            output.close()
            with suppress(ProcessLookupError, ChildProcessError):
                os.kill(process, signal.SIGKILL)
                os.waitpid(process, 0)

    def items(self, digest: str) -> Generator[tuple[int, Any], None, int | None]:
        """Yield the next file's items. Returns None if those were all, and otherwise how many there were."""
        given = 0
        with suppress(EOFError, pickle.UnpicklingError):
            while self._helper:
                parsed_digest, items = pickle.load(self._helper[1])
                if parsed_digest != digest:
                    break
                yield from items
                given += len(items)
                if len(items) < _ITEMS_PER_MESSAGE:
                    return None
        self.__exit__()
        return given


def _start(paths: Sequence[Path], may_fork: bool) -> tuple[int, BinaryIO]:
    import fcntl

    reading, writing = os.pipe()
    with open(writing, "wb") as output:
        with suppress(AttributeError, OSError):
            fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        if not may_fork:
            argv = [sys.executable, "-P", "-m", __name__, *map(str, paths)]
            actions = [
                (os.POSIX_SPAWN_DUP2, writing, 1),
                (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
            ]
            process = os.posix_spawn(sys.executable, argv, os.environ, file_actions=actions)
        elif not (process := os.fork()):
            os.close(reading)
            _serve(paths, output)
    return process, open(reading, "rb")


def _project_cases(config: object) -> list[Path]:
    named = isinstance(config, str | os.PathLike) and absolute(config)
    file = find_project_file(Path.cwd()) if config is None else named
    if not (file and file.is_file() and file.stat().st_size < WORTHWHILE_BYTES):
        return []
    _, project = next(yamlevents.items(file.read_bytes(), _give_up, split_lists=False))
    entries = project["cases"]
    return [file.parent / entry for entry in ([entries] if isinstance(entries, str) else entries)]


def _files(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        yield from case_files(path, set(), Problems())


def _give_up(*fault: object) -> NoReturn:
    raise ValueError(fault)


def _serve(paths: Sequence[Path], output: BinaryIO) -> NoReturn:
    """Ends the process in silence, whatever happens."""
    try:
        gc.disable()
        for file in _files(paths):
            if not file.is_file() or file.stat().st_size > yamlevents.MAX_BYTES:
                break
            data = file.read_bytes()
            digest = hashlib.sha256(data).hexdigest()
            parsed = yamlevents.items(data, _give_up, split_lists=True)
            sent = _ITEMS_PER_MESSAGE
            while sent == _ITEMS_PER_MESSAGE:
                items = list(islice(parsed, _ITEMS_PER_MESSAGE))
                pickle.dump((digest, items), output, pickle.HIGHEST_PROTOCOL)
                sent = len(items)
        output.flush()
    finally:
        os._exit(0)


if __name__ == "__main__":
    _serve([Path(argument) for argument in sys.argv[1:]], sys.stdout.buffer)
