"""Works out which of the user's programs an agent and its hooks need in the sandbox."""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from evalkit_drivers.sandbox.programs import Programs

if TYPE_CHECKING:
    from evalkit_drivers.agents.site import Site

INTERPRETERS = ("python3", "python", "node", "npx", "uv", "uvx", "bun", "deno", "ruby", "perl", "jq", "git")

_COMMAND = re.compile(r"""\bcommand"?\s*[:=]\s*(?:"((?:[^"\\]|\\.)*)"|'([^']*)')""")
_PROJECT_VARIABLE = re.compile(r"\$\{?\w*PROJECT_DIR\}?")


def behind_placeholder(launcher: Path, native: str) -> Path:
    """Where npm ran no install scripts, the launcher is a placeholder, and the program lies beside it."""
    if not _starts_with(launcher, b"#!", b"\x7fELF"):
        package = launcher.resolve().parent.parent
        for folder in (package / "node_modules", package.parent, package.parent.parent):
            if natives := sorted(folder.glob(native)):
                return min(natives, key=lambda path: len(str(path)))
    return launcher


def show_agent(executable: Path, programs: Programs) -> None:
    programs.add(executable)
    if _starts_with(executable, b"#!/bin/sh"):  # As pnpm's launchers do, which then start Node.
        programs.add_named(["node"])
        for packages in executable.parent.glob("global"):
            programs.show(packages)


def show_what_hooks_need(settings: list[str], site: "Site") -> None:
    site.programs.add_named(INTERPRETERS)
    for folder in site.folders:
        for python in folder.glob("*venv*/bin/python"):
            site.programs.add(python)
    for word in {word for text in settings for word in _command_words(text)}:
        path = Path(site.locate(_PROJECT_VARIABLE.sub(".", word).replace("$HOME", "~")))
        # A script in the user's home is a protection that teammates do not have.
        is_personal = path.is_relative_to(site.home) and not path.is_relative_to(site.tree.top)
        if "/" not in word:
            site.programs.add_named([word])
        if os.access(path, os.X_OK) and (not is_personal or path.name.startswith(INTERPRETERS)):
            site.programs.add(Path(os.path.normpath(path)))


def _starts_with(program: Path, *starts: bytes) -> bool:
    with program.open("rb") as file:
        return file.read(16).startswith(starts)


def _command_words(settings: str) -> Iterator[str]:
    for double_quoted, single_quoted in _COMMAND.findall(settings):
        with suppress(ValueError):
            words = shlex.split(single_quoted or re.sub(r'\\(["\\/])', r"\1", double_quoted))
            yield from (word for word in words if re.fullmatch(r"[\w ./~${}@+-]{1,1000}", word))
