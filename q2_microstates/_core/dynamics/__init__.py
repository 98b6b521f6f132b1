"""How subjects move through states over time. `analysis.py` is the entry."""
