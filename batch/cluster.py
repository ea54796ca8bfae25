"""Submits tasks to Ray, which schedules them and retries them if their worker dies."""

import logging
import os
import signal
import socket
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

import on_node
import ray
from on_node import Result
from progress import Progress, say
from ray.cloudpickle import register_pickle_by_value
from ray.exceptions import RayError
from result_file import ResultFile
from task_file import InputError, Task

CONNECT_SECONDS = 10
POLL_SECONDS = 0.25
STOP_SECONDS = on_node.GRACE_SECONDS + 5


@dataclass(frozen=True)
class Options:
    tenon: str
    jobs: int
    per_cpu: int
    timeout: int
    retries: int


@contextmanager
def connected(address: str | None) -> Iterator[None]:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ["RAY_COLOR_PREFIX"] = "0"  # Ray would colour its own warnings even in a log.
    # Send the module with each task, so that the nodes need no copy of this folder.
    register_pickle_by_value(on_node)  # type: ignore[no-untyped-call]
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python can't interrupt Ray while it connects.
    try:
        check_reachable(address or os.environ.get("RAY_ADDRESS", ""))
        ray.init(address, include_dashboard=False, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"can't join the Ray cluster: {error}") from None
    try:
        yield
    finally:
        ray.shutdown()


def check_reachable(address: str) -> None:
    """Fails early, because Ray itself retries a wrong address for minutes."""
    head = urlsplit(f"//{address}")
    if head.hostname and head.port:
        try:
            socket.create_connection((head.hostname, head.port), CONNECT_SECONDS).close()
        except OSError as error:
            raise OSError(f"{address}: {error}; is `ray start --head` running there?") from None


class Run:
    def __init__(self, tasks: list[Task], options: Options, results: ResultFile) -> None:
        self._options = options
        self._results = results
        self._progress = Progress(len(tasks))
        self._is_interrupted = False
        self._in_flight: dict[ray.ObjectRef[Result], Task] = {}
        self._waiting: dict[str, deque[Task]] = defaultdict(deque)  # By workspace.
        for task in tasks:
            self._waiting[task.workspace].append(task)
        self._free_workspaces = deque(self._waiting)
        self._remote = ray.remote(on_node.run_task).options(
            num_cpus=1 / options.per_cpu, max_retries=options.retries, scheduling_strategy="SPREAD"
        )

    def finish(self) -> None:
        """Runs all tasks. After a signal, stops them and then raises KeyboardInterrupt."""
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._interrupt)
        while (self._free_workspaces or self._in_flight) and not self._is_interrupted:
            self._submit()
            self._progress.show_status(len(self._in_flight))
            self._collect(1, POLL_SECONDS)
        if self._in_flight or self._free_workspaces:
            self._cancel()
            raise KeyboardInterrupt

    def _interrupt(self, *_: object) -> None:
        self._is_interrupted = True  # Raising here could lose a result before it is saved.

    def _submit(self) -> None:
        options = self._options
        while self._free_workspaces and len(self._in_flight) < options.jobs:
            task = self._waiting[self._free_workspaces.popleft()].popleft()
            reference = self._remote.remote(
                options.tenon, task.prompt, task.workspace, task.flags, options.timeout
            )
            self._in_flight[reference] = task

    def _collect(self, count: int, seconds: float) -> None:
        ready, _ = ray.wait(list(self._in_flight), num_returns=count, timeout=seconds)
        for reference in ready:
            task, result = self._in_flight.pop(reference), fetch(reference)
            if self._is_interrupted and was_interrupted(result):
                continue
            self._results.append(task, result)
            self._progress.show_result(task.id, result)
            if self._waiting[task.workspace]:
                self._free_workspaces.append(task.workspace)

    def _cancel(self) -> None:
        say("stopping the running tasks; run the same command to restart them")
        for reference in self._in_flight:
            ray.cancel(reference)
        if self._in_flight:
            self._collect(len(self._in_flight), STOP_SECONDS)


def fetch(reference: "ray.ObjectRef[Result]") -> Result:
    try:
        return ray.get(reference)
    except RayError as error:
        # The task itself did not fail, so the next run of the driver retries it.
        return Result("interrupted", error={"kind": "cluster", "message": str(error)})


def was_interrupted(result: Result) -> bool:
    """If tenon is stopped just as it starts, it exits without printing a result."""
    return result.status == "interrupted" or (result.error or {}).get("kind") == "exit"
