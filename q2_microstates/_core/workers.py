"""Threads for the kernels, which release the GIL."""

from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from threading import Event
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Workers:
    threads: int = 1
    on_progress: Callable[[str, float], None] | None = None  # takes a stage's name and the share done
    stopping: Event = field(default_factory=Event)

    def map(self, stage: str, function: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
        """The tasks' results, in order. Ctrl-C waits for those that have begun, so a long one calls `check`."""
        tasks = list(tasks)
        with ThreadPoolExecutor(self.threads) as pool:
            try:
                futures = [pool.submit(function, task) for task in tasks]
                for done, future in enumerate(as_completed(futures), start=1):
                    future.result()
                    if self.on_progress:
                        self.on_progress(stage, done / len(tasks))
            except BaseException:
                self.stopping.set()
                pool.shutdown(cancel_futures=True)
                raise
        return [future.result() for future in futures]

    def check(self) -> None:
        if self.stopping.is_set():
            raise CancelledError
