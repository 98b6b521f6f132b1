"""Semantic types, and how their artifacts are stored."""
