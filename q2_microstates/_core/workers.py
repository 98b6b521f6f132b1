"""Threads for the kernels, which release the GIL."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Workers:
    threads: int = 1
    on_progress: Callable[[str, float], None] | None = None  # takes a stage's name and the share done

    def map(self, stage: str, function: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
        """The tasks' results, in order. Tasks must be short: Ctrl-C waits for those that have begun."""
        tasks, results = list(tasks), []
        pool = ThreadPoolExecutor(self.threads)
        try:
            for result in pool.map(function, tasks):
                results.append(result)
                if self.on_progress:
                    self.on_progress(stage, len(results) / len(tasks))
        finally:
            pool.shutdown(cancel_futures=True)
        return results
