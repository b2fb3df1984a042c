"""The name under which stored ``pipeline.py`` files import their threshold's metric."""

from imbench.results.metrics import LabelMetric

__all__ = ["LabelMetric"]
