"""A figure's files: SVG for the page, and PDF for journals."""

from pathlib import Path
from unittest.mock import patch

from fontTools.subset import Options
from matplotlib.figure import Figure

# A PDF holds text that is laid out already, and needs none of a font's rules for that. Matplotlib has fontTools
# trim them all the same, which takes a third of a report's time, and has no setting to leave them out.
LAYOUT_TABLES = ["GDEF", "GPOS", "GSUB", "MATH"]


def save_figure(figure: Figure, folder: Path, name: str) -> None:
    figure.savefig(folder / f"{name}.svg", dpi=200, metadata={"Date": None, "Creator": None})
    figure.set_layout_engine(None)  # it is laid out now, and with any engine, even "none", it is drawn twice
    with patch.object(Options, "_drop_tables_default", Options().drop_tables + LAYOUT_TABLES, create=True):
        figure.savefig(folder / f"{name}.pdf", dpi=300, metadata={"CreationDate": None, "Creator": None})
