"""`evalkit doctor`: what works on this machine, found by trying it."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import ValidationError

from evalkit.driver import Context, Diagnosis
from evalkit.plugins import Plugins
from evalkit.process import Children
from evalkit.project import Project


def diagnose(project: Project, plugins: Plugins) -> Iterator[tuple[Diagnosis, bool]]:
    """Each diagnosis once, and whether the project depends on it.

    The project's targets are tried in the project, and each other type in an empty folder.
    """
    children, seen = Children(), set()
    configured = {name: target for name, target in project.targets.items() if target}
    with TemporaryDirectory() as empty:
        trials = [(name, target, project.root) for name, target in configured.items()]
        for kind in plugins.targets:
            if not any(target.type == kind for target in configured.values()):
                with suppress(ValidationError):
                    trials.append((kind, plugins.targets[kind](type=kind), Path(empty)))
        try:
            for name, target, root in trials:
                for found in target.diagnose(Context(root, children, share=1)):
                    found = found._replace(subject=name) if found.subject == target.type else found
                    if found not in seen:
                        seen.add(found)
                        yield found, root == project.root
        finally:
            children.end_all()
