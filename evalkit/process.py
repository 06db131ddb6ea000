"""Child processes that cannot hang, flood or outlive a run."""

import os
import selectors
import signal
import subprocess
import threading
import time
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Self, cast

MAX_OUTPUT = 16 * 2**20
_STDERR_KEPT = 2**16
_CHUNK = 2**16
_POLL_SECONDS = 0.1


class TooMuchOutput(Exception):
    def __init__(self) -> None:
        super().__init__(f"wrote more than {MAX_OUTPUT // 2**20} MiB as one answer")


class Child:
    """A process in a group of its own. Waits take a `time.monotonic()` deadline and raise `TimeoutError`."""

    def __init__(self, process: subprocess.Popen[bytes], owner: "Children") -> None:
        self._process = process
        self._owner = owner
        self._stdin, self._stdout, self._stderr = cast(
            tuple[IO[bytes], ...], (process.stdin, process.stdout, process.stderr)
        )
        self._unsent = bytearray()
        self._last_input = False
        self._lines: deque[bytes] = deque()
        self._output = bytearray()
        self._errors = bytearray()
        self._selector = selectors.PollSelector()
        os.set_blocking(self._stdin.fileno(), False)
        self._selector.register(self._stdout, selectors.EVENT_READ)
        self._selector.register(self._stderr, selectors.EVENT_READ)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def send(self, data: bytes, *, last: bool = False) -> None:
        """Queue input without blocking; `last` closes standard input after it."""
        self._unsent += data
        self._last_input = last
        self._write()

    def read_line(self, deadline: float) -> bytes | None:
        """The next line of output, or None when the process has no more."""
        while not self._lines:
            if self._stdout.closed:
                rest, self._output = bytes(self._output), bytearray()
                return rest or None
            scanned = len(self._output)
            self._pump(deadline)
            if self._output.find(b"\n", scanned) >= 0:
                *lines, rest = bytes(self._output).split(b"\n")
                self._lines.extend(lines)
                self._output = bytearray(rest)
        return self._lines.popleft()

    def finish(self, deadline: float) -> tuple[int, bytes]:
        """Wait for the end. Gives the exit status (minus the signal, if killed) and the unread output."""
        while not (self._stdout.closed and self._stderr.closed):
            self._pump(deadline)
        try:
            status = self._process.wait(max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            raise TimeoutError from None
        return status, b"\n".join([*self._lines, self._output])

    def take_stderr(self) -> str:
        """The end of what the process wrote to standard error since the last call."""
        text, self._errors = self._errors.decode(errors="replace"), bytearray()
        return text

    def close(self) -> None:
        """End the process and all that it started."""
        self._owner.end(self._process)
        for pipe in (self._stdin, self._stdout, self._stderr):
            pipe.close()

    def _pump(self, deadline: float) -> None:
        remaining = deadline - time.monotonic()
        if remaining <= 0:
            raise TimeoutError
        ready = self._selector.select(min(remaining, _POLL_SECONDS))
        if not ready and self._process.poll() is not None:
            # It has exited, and something that it started holds the pipes open.
            ready = self._selector.select(0)
            for pipe in () if ready else (self._stdout, self._stderr):
                self._shut(pipe)
        for key, _ in ready:
            pipe = cast(IO[bytes], key.fileobj)
            if pipe is self._stdin:
                self._write()
            elif not (chunk := os.read(key.fd, _CHUNK)):
                self._shut(pipe)
            elif pipe is self._stdout:
                self._output += chunk
                if len(self._output) > MAX_OUTPUT:
                    raise TooMuchOutput
            else:
                self._errors += chunk
                del self._errors[:-_STDERR_KEPT]

    def _write(self) -> None:
        if self._stdin.closed:
            return
        try:
            del self._unsent[: os.write(self._stdin.fileno(), self._unsent)]
        except BlockingIOError:
            pass
        except BrokenPipeError:  # It need not read its input; what it answers is what counts.
            self._unsent.clear()
        waiting = self._stdin.fileno() in self._selector.get_map()
        if self._unsent and not waiting:
            self._selector.register(self._stdin, selectors.EVENT_WRITE)
        elif waiting and not self._unsent:
            self._selector.unregister(self._stdin)
        if self._last_input and not self._unsent:
            self._stdin.close()

    def _shut(self, pipe: IO[bytes]) -> None:
        if not pipe.closed:
            self._selector.unregister(pipe)
            pipe.close()


class Children:
    """The processes of one run."""

    def __init__(self) -> None:
        self._running: set[subprocess.Popen[bytes]] = set()
        self._lock = threading.RLock()
        self._ended = False

    def start(
        self,
        argv: Sequence[str],
        *,
        cwd: Path,
        env: Mapping[str, str],
        inherit_env: bool = True,
        pass_fds: Sequence[int] = (),
    ) -> Child:
        """Start a program with `env` added to this process's environment or, if not inherited, alone."""
        if os.name != "posix":
            raise OSError("this target needs Linux, macOS or WSL2")
        with self._lock:
            if self._ended:
                raise InterruptedError("the run has ended")
            pipe = subprocess.PIPE
            process = subprocess.Popen(
                argv,
                cwd=cwd,
                env={**os.environ, "PWD": str(cwd), **env} if inherit_env else env,
                pass_fds=pass_fds,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                bufsize=0,
                start_new_session=True,
            )
            self._running.add(process)
        return Child(process, self)

    def end(self, process: subprocess.Popen[bytes]) -> None:
        with self._lock:
            if process in self._running:
                self._running.remove(process)
                with suppress(ProcessLookupError, PermissionError):  # macOS refuses a group of zombies
                    os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def end_all(self) -> None:
        with self._lock:
            self._ended = True
            for process in list(self._running):
                self.end(process)


def describe_exit(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    return f"was killed by signal {-status} ({signal.strsignal(-status)})"


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
