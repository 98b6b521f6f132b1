"""States against metadata. `survey.py` is the entry."""
