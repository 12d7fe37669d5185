"""One label for each object in a photograph."""

from pcnn_fast.objects._segment import segment_objects

__all__ = ["segment_objects"]
