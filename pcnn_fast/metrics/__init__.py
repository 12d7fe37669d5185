"""The measures by which the papers compare segmentations."""

from pcnn_fast.metrics._masks import comprehensive, region_contrast, ssim, uniformity

__all__ = ["comprehensive", "region_contrast", "ssim", "uniformity"]
