"""The sandbox's first program. It lays out files, starts the real program, and then takes orders.

Changing files from in here means that no symlink can lead a change outside. It runs as a script with
only the standard library. Orders arrive marshalled, and replies leave as JSON, which is safe to read.
"""

import json
import marshal
import os
import re
import socket
import stat
import sys
import threading

Entry = tuple[int, bytes]
"""A file's type and mode, and its contents or, for a symlink, its target."""


def put(path: str, entry: Entry) -> None:
    mode, data = entry
    if stat.S_ISDIR(mode):
        os.makedirs(path, exist_ok=True)
        return
    os.makedirs(os.path.dirname(path), exist_ok=True)
    if os.path.lexists(path):
        os.unlink(path)
    if stat.S_ISLNK(mode):
        os.symlink(data, path)
    else:
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, stat.S_IMODE(mode)), "wb") as file:
            file.write(data)


def signature(status: os.stat_result) -> tuple[int, ...]:
    if stat.S_ISDIR(status.st_mode):
        return (stat.S_IFDIR,)
    return status.st_mode, status.st_ino, status.st_size, status.st_ctime_ns


class World:
    """The writable files, apart from those that the program keeps for itself."""

    def __init__(self, roots: list[str], spared: str) -> None:
        self.roots = roots
        self.is_spared = re.compile(spared).fullmatch
        self.saved: dict[str, tuple[tuple[int, ...], Entry]] | None = None

    def listing(self) -> dict[str, os.stat_result]:
        found = {}
        folders = [(root, os.stat(root).st_dev) for root in self.roots]
        for folder, device in folders:
            try:
                for entry in list(os.scandir(folder)):
                    status = None if self.is_spared(entry.path) else entry.stat(follow_symlinks=False)
                    if status and status.st_dev == device:
                        found[entry.path] = status
                        if stat.S_ISDIR(status.st_mode):
                            folders.append((entry.path, device))
            except FileNotFoundError:
                pass
        return found

    def reset(self) -> None:
        """The first call saves the files, and each later one puts them back as they were."""
        now = self.listing()
        if self.saved is None:
            self.saved = {path: (signature(status), read(path, status)) for path, status in now.items()}
            return
        for path in sorted(now, reverse=True):
            if path not in self.saved or self.saved[path][0] != signature(now[path]):
                remove(path, now.pop(path))
        for path in sorted(self.saved.keys() - now.keys()):
            entry = self.saved[path][1]
            put(path, entry)
            self.saved[path] = (signature(os.lstat(path)), entry)

    def stage(self, files: dict[str, Entry], seeds: dict[str, Entry]) -> None:
        self.reset()
        for path, entry in files.items():
            put(path, entry)
        for path, entry in seeds.items():
            real = os.path.realpath(path)
            above = real
            while not os.path.lexists(above):
                above = os.path.dirname(above)
            if above != real and os.path.isdir(above) and os.access(above, os.W_OK):
                put(real, entry)


def read(path: str, status: os.stat_result) -> Entry:
    if stat.S_ISLNK(status.st_mode):
        return status.st_mode, os.readlink(os.fsencode(path))
    if not stat.S_ISREG(status.st_mode):
        return status.st_mode, b""
    try:
        with open(path, "rb") as file:
            return status.st_mode, file.read()
    except FileNotFoundError:
        return status.st_mode, b""


def remove(path: str, status: os.stat_result) -> None:
    try:
        (os.rmdir if stat.S_ISDIR(status.st_mode) else os.unlink)(path)
    except OSError as error:
        # A new folder may hold spared files.
        if not (stat.S_ISDIR(status.st_mode) or isinstance(error, FileNotFoundError)):
            raise


def wait_for(child: int) -> None:
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    os._exit(status if status >= 0 else 128 - status)


def main() -> None:
    control = socket.socket(fileno=int(sys.argv[1]))
    control.set_inheritable(False)
    orders = control.makefile("rb")

    def next_order() -> bytes:
        return orders.read(int(orders.readline() or sys.exit()))

    start = marshal.loads(next_order())
    for path, entry in start["files"].items():
        put(path, entry)
    with socket.create_server(("127.0.0.1", start["port"]), backlog=128) as listener:
        socket.send_fds(control, [b"\n"], [listener.fileno()])
    os.chdir(start["cwd"])
    try:
        child = os.posix_spawn(start["argv"][0], start["argv"], start["env"], setsigdef=[13, 25])
    except OSError as error:
        sys.exit(f"{start['argv'][0]} cannot be run: {error.strerror}")
    threading.Thread(target=wait_for, args=[child], daemon=True).start()

    world = World(start["roots"], start["spared"])
    while True:
        files, seeds = marshal.loads(next_order())
        try:
            world.stage(files, seeds)
            fault = None
        except OSError as error:
            fault = f"{error.filename}: {error.strerror}"
        control.sendall(json.dumps(fault).encode() + b"\n")


if __name__ == "__main__":
    main()
