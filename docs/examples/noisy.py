"""Segment a drawn scene whose noise is two thirds of its contrast, and write the README's picture to noisy.png."""

import numpy as np
from matplotlib.figure import Figure
from scipy import ndimage

import pcnn_fast as pf

rng = np.random.default_rng(1)
truth = ndimage.gaussian_filter(rng.normal(size=(240, 300)), 9) > 0.012
image = rng.normal(0.35 + 0.3 * truth, 0.2)

masks = {"Otsu's threshold": pf.baselines.otsu(image), "pf.segment": pf.segment(image).mask}
scores = {name: (mask & truth).sum() / (mask | truth).sum() for name, mask in masks.items()}

figure = Figure((9, 2.8), layout="constrained")
panels = {"A noisy scene": image} | {f"{name}: IoU {scores[name]:.2f}": mask for name, mask in masks.items()}
for axes, (title, picture) in zip(figure.subplots(1, 3), panels.items(), strict=True):
    axes.imshow(picture, cmap="gray", interpolation="nearest")
    axes.set(title=title, xticks=[], yticks=[])
figure.savefig("noisy.png")
