"""How well a two-class mask agrees with people's segmentations in BSDS500 (Arbeláez, Maire, Fowlkes and Malik, 2011).

A mask's regions are the 4-connected parts of both its classes. Boundaries are matched by distance alone, not one to
one as in the data set's own benchmark, so boundary F here cannot be compared with published figures.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import io, ndimage
from skimage import measure, metrics, morphology

Mask = NDArray[np.bool_]
Labels = NDArray[np.integer[Any]]

TOLERANCE = 2  # pixels between two boundaries that still match


class Drawing(NamedTuple):
    """One person's segmentation."""

    regions: Labels
    boundary: Mask


class Agreement(NamedTuple):
    """Higher is better for the first two, and lower for the last."""

    boundary_f: float
    covering: float
    variation_of_information: float


def read_drawings(path: Path) -> list[Drawing]:
    """The segmentations in a ground-truth file of BSDS500."""
    people = io.loadmat(path)["groundTruth"].flat
    return [Drawing(person["Segmentation"].item(), person["Boundaries"].item() != 0) for person in people]


def agreement(mask: Mask, drawings: Sequence[Drawing]) -> Agreement:
    """All three measures. Those of regions are means over the people, and information is in bits."""
    regions = measure.label(mask.astype(np.uint8), background=-1, connectivity=1)
    return Agreement(
        boundary_f(outline(mask), [drawing.boundary for drawing in drawings]),
        float(np.mean([covering(drawing.regions, regions) for drawing in drawings])),
        float(np.mean([metrics.variation_of_information(drawing.regions, regions).sum() for drawing in drawings])),
    )


def outline(mask: Mask) -> Mask:
    """The pixels that differ from the one below or to the right."""
    return np.diff(mask, axis=0, append=mask[-1:]) | np.diff(mask, axis=1, append=mask[:, -1:])


def boundary_f(found: Mask, drawn: Sequence[Mask]) -> float:
    """The harmonic mean of precision against anybody's boundary, and of the mean recall of each person's."""
    reach = morphology.disk(TOLERANCE)
    confirmed = found & ndimage.binary_dilation(np.logical_or.reduce(drawn), reach)
    if not confirmed.any():
        return 0.0
    near_found = ndimage.binary_dilation(found, reach)
    precision = confirmed.sum() / found.sum()
    recall = np.mean([near_found[boundary].mean() for boundary in drawn if boundary.any()])
    return float(2 / (1 / precision + 1 / recall))


def covering(drawn: Labels, found: Labels) -> float:
    """The best IoU that a found region has with each drawn one, weighted by the drawn one's area."""
    shared = metrics.contingency_table(drawn, found).toarray()
    areas = shared.sum(axis=1)
    unions = areas[:, None] + shared.sum(axis=0) - shared
    return float(np.average((shared / np.maximum(unions, 1)).max(axis=1), weights=areas))
