"""A progress bar, on a terminal only."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from evalkit.reporters.console import is_interactive
from evalkit.results import Run

# A run that ends sooner needs no bar, and should not wait for rich to import.
_QUIET_SECONDS = 0.3


@contextmanager
def progress_bar() -> Iterator[Callable[[Run], None] | None]:
    if not is_interactive(sys.stderr):
        yield None
        return
    show_at = time.monotonic() + _QUIET_SECONDS
    draw: Callable[[Run], None] | None = None

    def update(run: Run) -> None:
        nonlocal draw
        if draw is None and time.monotonic() >= show_at:
            with suppress(OSError):
                draw = shown.enter_context(_bar(run.planned))
        if draw:
            draw(run)

    shown = ExitStack()
    try:
        yield update
    finally:
        with suppress(OSError):  # The terminal may have been closed, and the reports are still to be written.
            shown.close()


@contextmanager
def _bar(total: int) -> Iterator[Callable[[Run], None]]:
    from rich import progress
    from rich.console import Console

    columns = (
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        "{task.description}",
    )
    counted = red = 0

    def draw(run: Run) -> None:
        nonlocal counted, red
        red += sum(result.is_red for result in run.results[counted:])
        counted = len(run.results)
        bar.update(task, completed=counted, description=f"[red]{red} red" if red else "")

    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=total)
        yield draw
