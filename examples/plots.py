"""Draws each kind of plot, for a weak classifier of scikit-learn's digits: plots.py OUT."""

import sys
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import torch
from sklearn.datasets import load_digits

import devmetrics
from photos import photo_pairs

pixels, digits = (torch.tensor(x) for x in load_digits(return_X_y=True))
centres = torch.stack([pixels[:100][digits[:100] == digit].mean(0) for digit in range(10)])
scores = torch.cdist(pixels, centres).div(-4).softmax(1)
is_eight = scores[:, 8], digits == 8

figure, grid = plt.subplots(2, 3, figsize=(13, 7.5), layout="constrained")
axes: Any = grid.flat
devmetrics.ConfusionMatrix().update(scores, digits).plot(axes[0])
devmetrics.RocCurve().update(is_eight).plot(axes[1])
devmetrics.PrecisionRecallCurve().update(is_eight).plot(axes[2])
devmetrics.CalibrationError().update(scores, digits).plot(axes[3])
traits = [torch.stack([x % 2 == 0, x > 4], 1) for x in (scores.argmax(1), digits)]
devmetrics.MultiLabelConfusionMatrix().update(traits).plot(axes[4], labels=["even", "over 4"])
_, *photos = next(photo_pairs(quality=8))
y_pred, y = (torch.from_numpy(np.array(photo)).permute(2, 0, 1)[None] for photo in photos)
devmetrics.SSIM().plot(y_pred, y, axes[5])
figure.savefig(sys.argv[1], dpi=72)
