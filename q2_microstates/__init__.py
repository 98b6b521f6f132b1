"""Find microbiome community states with QIIME 2."""

__version__ = "0.1.0"
