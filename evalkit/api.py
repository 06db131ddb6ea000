"""`evalkit.run` and `evalkit.arun`."""

import os
import threading
from collections.abc import Iterable
from typing import Unpack

from evalkit.gate import Options, load_gate
from evalkit.model import Case
from evalkit.paths import StrPath
from evalkit.problems import LoadError, unknown
from evalkit.readahead import ReadAhead
from evalkit.results import Run

Cases = StrPath | Case | Iterable[StrPath | Case]


def run(*cases: Cases, **options: Unpack[Options]) -> Run:
    """Run cases, given as paths or `Case` objects; with none, the project's. Prints nothing.

    Raises `LoadError` where the command would exit with 2. After Ctrl-C it writes the reports of what
    finished, then raises `KeyboardInterrupt`.
    """
    finished = _run(cases, options, threading.Event())
    if finished.status == "interrupted":
        raise KeyboardInterrupt
    return finished


async def arun(*cases: Cases, **options: Unpack[Options]) -> Run:
    """`run`, without blocking the event loop. Cancelling it ends the targets' processes."""
    import asyncio

    stop = threading.Event()
    running = asyncio.ensure_future(asyncio.to_thread(_run, cases, options, stop))
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        stop.set()
        await asyncio.wait([running])
        raise


def _run(cases: tuple[Cases, ...], options: Options, stop: threading.Event) -> Run:
    for name in options.keys() - Options.__annotations__.keys():
        raise TypeError(unknown("option", name, Options.__annotations__))
    flat: list[StrPath | Case] = []
    for each in cases:
        flat += [each] if isinstance(each, str | os.PathLike | Case) else each
    if cases and not flat:
        raise LoadError("the list of cases is empty")
    with ReadAhead(flat, options.get("config")) as ahead:
        gate = load_gate(flat, options, ahead)
    finished = gate.run(stop)
    gate.write_reports(finished)
    return finished
