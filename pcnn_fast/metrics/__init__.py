"""The measures by which the papers compare segmentations."""

from pcnn_fast.metrics._masks import comprehensive, region_contrast, ssim, uniformity
from pcnn_fast.metrics._objects import foreground_iou, object_count_rate, overlap_score

__all__ = [
    "comprehensive",
    "foreground_iou",
    "object_count_rate",
    "overlap_score",
    "region_contrast",
    "ssim",
    "uniformity",
]
