"""Runs each usage example at most once, for all the tests that need it."""

from functools import cache

import qiime2
from qiime2.sdk.usage import ExecutionUsage


class Recording(ExecutionUsage):
    def __init__(self):
        super().__init__()
        self.reports = {}

    def action(self, action, inputs, outputs):
        results = super().action(action, inputs, outputs)
        for result in results:
            if isinstance(result.value, qiime2.Visualization):
                self.reports[action.action_id] = result.value
        return results


@cache
def run_example(example):
    """Action -> the report that it made."""
    example(use := Recording())
    return use.reports
