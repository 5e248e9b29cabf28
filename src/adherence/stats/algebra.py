"""Linear algebra that several fits share."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from scipy.linalg import solve_triangular
from threadpoolctl import ThreadpoolController

_LIBRARIES = ThreadpoolController()
# A block of this many rows stays in the processor's cache.
BLOCK_ROWS = 4096


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The products here are too thin to gain from threads, whose number would also change the rounding."""
    with _LIBRARIES.limit(limits=1, user_api="blas"):
        yield


def triangle_of(matrix: np.ndarray) -> np.ndarray:
    """R of the matrix's QR decomposition."""
    starts = range(0, len(matrix), BLOCK_ROWS)
    blocks = [np.linalg.qr(matrix[row : row + BLOCK_ROWS], mode="r") for row in starts]
    return np.asarray(np.linalg.qr(np.vstack(blocks), mode="r"))


def whitening(matrix: np.ndarray, rows: int | None = None) -> np.ndarray:
    """An upper triangle T for which `matrix @ T` has orthogonal columns with mean square 1.

    A matrix's `triangle_of` may stand in for it, with the number of its `rows`.
    """
    triangle = triangle_of(matrix)
    triangle *= np.sign(np.diag(triangle))[:, None]
    return solve_triangular(triangle, np.eye(len(triangle))) * np.sqrt(rows or len(matrix))


def totals_by(groups: np.ndarray | None, rows: np.ndarray) -> np.ndarray:
    """The sum of a matrix's rows in each group. `groups` numbers them from 0, and None leaves each row alone."""
    return rows if groups is None else np.column_stack([np.bincount(groups, column) for column in rows.T])


def errors_of(rows: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """The standard error of each row's combination of the coefficients."""
    return np.sqrt(np.maximum(((rows @ covariance) * rows).sum(axis=1), 0))
