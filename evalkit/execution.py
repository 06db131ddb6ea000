"""Carries out a plan: ask, grade, journal."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable

from evalkit.driver import Observation
from evalkit.grading import grade
from evalkit.journal import Journal, encode_observation
from evalkit.keys import Keys
from evalkit.plan import Plan, Planned
from evalkit.problems import describe
from evalkit.results import Result, Run, Status
from evalkit.scheduler import Queue, Scheduler

Progress = Callable[[Run], None]


def execute(
    plan: Plan, *, jobs: int | None, fail_fast: bool, stop: threading.Event, progress: Progress | None
) -> Run:
    """Ctrl-C, or setting `stop`, gives a run with the status `interrupted` and the results so far."""
    began, now = time.perf_counter(), time.gmtime()
    keys = Keys(plan.targets.values())
    run = Run(
        id=f"{time.strftime('%Y%m%d-%H%M%S', now)}-{os.urandom(4).hex()}",
        started=time.strftime("%Y-%m-%dT%H:%M:%SZ", now),
        root=plan.root,
        corpus=plan.corpus,
        files=plan.files,
        targets={name: keys.removed_from(target.provenance()) for name, target in plan.targets.items()},
        selection=plan.selection,
        planned=len(plan.cases),
    )
    journal = Journal(run)

    def record(planned: Planned, result: Result, encoded_observation: str) -> None:
        journal.add(result, planned.encoded_case, encoded_observation)
        run.results.append(result)

    def ask_all() -> Status:
        queues: dict[str, Queue] = {}
        for index, planned in enumerate(plan.cases):
            if isinstance(planned.question, str):
                place = (planned.position, planned.case, planned.source, planned.target)
                record(planned, Result(*place, "skip", skipped=planned.question), "null")
            else:
                queues.setdefault(planned.target, deque()).append((index, planned.question))
        work = [(plan.targets[name], queue) for name, queue in queues.items()]
        with Scheduler(work, plan.root, jobs) as scheduler:
            for answers in scheduler.answers():
                if stop.is_set():
                    return "interrupted"
                for index, observation, seconds in answers:
                    planned = plan.cases[index]
                    record(planned, *_graded(planned, observation, seconds, keys))
                    if fail_fast and run.results[-1].is_red and run.not_run:
                        return "fail-fast"
                journal.flush()
                if progress:
                    progress(run)
        return "complete"

    try:
        run.status = ask_all()
    except KeyboardInterrupt:
        run.status = "interrupted"
    finally:
        run.seconds = round(time.perf_counter() - began, 3)
        journal.finish()
    run.sort()
    return run


def _graded(planned: Planned, observation: Observation, seconds: float, keys: Keys) -> tuple[Result, str]:
    try:
        if not (isinstance(observation.values, dict) and isinstance(observation.error, str | None)):
            raise TypeError("its values must be a dict, and its error text")
        encoded = encode_observation(observation)
    except (TypeError, ValueError, RecursionError) as error:
        observation = Observation.failed(f"The observation is not JSON data: {describe(error)}")
        encoded = encode_observation(observation)
    verdict, unmet = grade(planned.checks, observation)
    if unmet:
        unmet = tuple(miss._replace(note=keys.removed_from(miss.note)) for miss in unmet)
    # After grading, so that a check for a leaked key still sees it.
    if redacted := keys.occur_in(encoded):
        values, absent, reason = keys.removed_from(
            [observation.values, observation.absent, observation.error]
        )
        observation = Observation(values, absent, reason, observation.live)
        encoded = encode_observation(observation)
    position, case, _, source, target, _, _ = planned
    return Result(position, case, source, target, verdict, observation, unmet, None, seconds, redacted), encoded
