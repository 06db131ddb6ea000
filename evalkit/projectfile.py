"""Finds evalkit.yaml, or the file that was meant to be it."""

import os
import re
from pathlib import Path

from evalkit.paths import relative
from evalkit.problems import LoadError, Problem, closest

PROJECT_FILE = "evalkit.yaml"

_CONFIG_NAME = re.compile(r"\.?(.+?)(?:\.config)?(?:\.(?:ya?ml|toml))+(?:\.txt)?", re.IGNORECASE)


def find_project_file(folder: Path) -> Path | None:
    for ancestor in (folder, *folder.parents):
        names = _listing(ancestor)
        if PROJECT_FILE in names:
            return ancestor / PROJECT_FILE
        for name in names:
            if (match := _CONFIG_NAME.fullmatch(name)) and closest(match[1], ["evalkit"], cutoff=0.85):
                message = f"is not read; rename it to {PROJECT_FILE}"
                raise LoadError(Problem(message, relative(ancestor / name)))
    return None


def _listing(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return [PROJECT_FILE] if os.access(folder / PROJECT_FILE, os.F_OK) else []
