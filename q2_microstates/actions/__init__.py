"""The plugin's actions: align ids, call the core, return.

Every `qiime` command imports these modules, so they import the kernels and the reports only when an action runs.
"""
