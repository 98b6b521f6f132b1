"""Runs each usage example at most once, for all the tests that need it."""

from functools import cache

import qiime2
from qiime2.sdk.usage import ExecutionUsage

from q2_microstates.plugin_setup import plugin

PIPELINE_OF = {"_report_signatures": "find_signatures"}  # a hidden step has no example of its own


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


def example_reports(visualizer):
    """The title of each usage example that makes this visualizer's report -> that report."""
    action = plugin.actions[PIPELINE_OF.get(visualizer, visualizer)]
    return {title: run_example(example)[action.id] for title, example in action.examples.items()}
