"""Figures and pages. No statistics are computed here."""
