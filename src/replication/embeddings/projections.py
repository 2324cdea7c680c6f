"""An embedding's plotted coordinates, on a scale that P and Q share."""

from dataclasses import dataclass

import numpy as np

from replication.common.files import Row


@dataclass
class Projection:
    points: np.ndarray  # shape (n_samples, 2) or (n_samples, 3)
    boundaries: dict[str, tuple[np.ndarray, float]]  # by class, the line normal·y = offset

    def align_signs(self, reference: Projection) -> None:
        """Flip each axis that correlates negatively with that of `reference`."""
        agreement = (self.points.clip(-1, 1) * reference.points.clip(-1, 1)).sum(axis=0)
        signs = np.where(agreement < 0, -1, 1)
        self.points = self.points * signs
        self.boundaries = {
            name: (normal * signs, offset) for name, (normal, offset) in self.boundaries.items()
        }


def compute_projection(Y: np.ndarray, halfspaces: list[Row]) -> Projection:
    """Return up to three coordinates of Y and, for a planar embedding, the class boundaries.

    Each axis is mapped linearly to median 0 and a 5% to 95% range of length 2, so that no outlier
    sets the scale and no point changes its side of a boundary.
    """
    low, median, high = np.quantile(Y, [0.05, 0.5, 0.95], axis=0)
    scale = (high - low) / 2
    boundaries = {
        row["positive_class"]: (row["normal"] * scale, row["offset"] - row["normal"] @ median)
        for row in halfspaces
        if Y.shape[1] == 2
    }
    return Projection(((Y - median) / scale)[:, :3], boundaries)


def compute_axis_limits(Y: np.ndarray) -> np.ndarray:
    """Return the lower and upper limits, excluding outliers that would over double a range.

    >>> compute_axis_limits(np.array([[*range(99), 10_000]]).T).round().tolist()
    [[-5.0], [103.0]]
    """
    low, high = np.quantile(Y, [0.05, 0.95], axis=0)
    is_inlier = ((low - (high - low) <= Y) & (high + (high - low) >= Y)).all(axis=1)
    limits = np.array([Y[is_inlier].min(axis=0), Y[is_inlier].max(axis=0)])
    if (np.ptp(Y, axis=0) < 2 * np.ptp(limits, axis=0)).all():
        limits = np.array([Y.min(axis=0), Y.max(axis=0)])
    return np.asarray(limits + np.array([[-0.05], [0.05]]) * np.ptp(limits, axis=0))
