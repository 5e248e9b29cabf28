"""The two ways in: a formula on a table, and a matrix."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add

import numpy as np
import pandas as pd

from adherence.errors import InputError
from adherence.stats.algebra import one_blas_thread
from adherence.stats.design import MAX_COLUMNS
from adherence.stats.formula import parse_formula
from adherence.stats.lasso import curves, stream
from adherence.stats.lasso.binomial import Binomial
from adherence.stats.lasso.folds import MAX_FOLDS, split
from adherence.stats.lasso.gaussian import Gaussian
from adherence.stats.lasso.moments import Moments, training_sets
from adherence.stats.lasso.result import LassoFit
from adherence.stats.lasso.subsets import subset_count
from adherence.stats.tables import require_columns

MAX_SUBSETS = 20_000_000
_DEFAULT_SUBSETS, _DEFAULT_SUBSET_SIZE = 200_000, 8
#: Past these the alternatives would cost far more than the lasso itself, and are left out unless asked for.
_DEFAULT_COMPARED_PREDICTORS, _DEFAULT_LOGISTIC_WORK = 300, 1e9
_MAX_MOMENT_CELLS = 2e8


@dataclass(frozen=True)
class _Options:
    family: str
    alpha: float
    folds: int
    seed: int
    alternatives: bool | None
    best_subset: int | None
    rough: bool = False

    def __post_init__(self) -> None:
        if self.family not in ("gaussian", "binomial"):
            raise InputError(f"family must be gaussian or binomial, not '{self.family}'.")
        if not 0 <= self.alpha <= 1:
            raise InputError("alpha must be from 0 (ridge) to 1 (lasso).")
        if not 3 <= self.folds <= MAX_FOLDS:
            raise InputError(f"folds must be from 3 to {MAX_FOLDS}.")
        if self.seed < 0 or (self.best_subset or 0) < 0:
            raise InputError("seed and best_subset can't be negative.")


def lasso(
    formula: str,
    data: stream.Data,
    *,
    family: str = "gaussian",
    alpha: float = 1.0,
    folds: int = 10,
    fold_column: str | None = None,
    subject: str | None = None,
    seed: int = 0,
    alternatives: bool | None = None,
    best_subset: int | None = None,
) -> LassoFit:
    """Fit the elastic net path by cross-validation, on a pandas frame, Arrow table or DuckDB relation.

    It minimises `loss / n + penalty * (alpha * |b| + (1 - alpha) * b'b / 2)` over standardised slopes `b`,
    always with an intercept. The loss is half the squared error, or minus the binomial log-likelihood.

    The rows of one `subject` (by default `person_id`, if there is such a column) stay in one fold.
    `alternatives` compares ridge, stepwise selection and every subset of up to `best_subset` predictors on
    the same folds; by default that is done where it is cheap.
    """
    options = _Options(family, alpha, folds, seed, alternatives, best_subset)
    if isinstance(data, pd.DataFrame):
        data = data.rename(columns=str)
    available = stream.available_columns(data)
    if subject is None and "person_id" in available:
        subject = "person_id"
    for setting, name in (("subject", subject), ("fold_column", fold_column)):
        require_columns([name] if name else [], available, setting)
    # A '.' leaves out the subject and the fold, which can still be named.
    others = [name for name in available if name not in (subject, fold_column)]
    parsed = parse_formula(formula, available, dot=others)
    assert parsed.response is not None
    if parsed.response[0] in parsed.predictors:
        raise InputError(f"Formula '{formula}' has its outcome among its predictors.")
    blocks = stream.FormulaStream(parsed, data, subject, fold_column)
    fit = _fit(blocks, blocks.names, str(parsed.response[0]), options)
    return replace(fit, rows_dropped=blocks.dropped, design=blocks.design)


def lasso_matrix(
    x: np.ndarray,
    y: np.ndarray,
    *,
    names: Sequence[str] | None = None,
    family: str = "gaussian",
    alpha: float = 1.0,
    folds: int | np.ndarray = 10,
    subjects: np.ndarray | None = None,
    seed: int = 0,
    alternatives: bool | None = None,
    best_subset: int | None = None,
    rough: bool = False,
) -> LassoFit:
    """As `lasso`, on a matrix with no missing values. `folds` is their number, or each row's fold.

    With `rough`, a binomial path is solved only as closely as its folds are, to about five digits.
    """
    try:
        x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    except (TypeError, ValueError):
        raise InputError("x and y must hold numbers. For categories, give a formula to `lasso`.") from None
    count, given = (int(folds), None) if np.ndim(folds) == 0 else (10, np.asarray(folds))
    keys = [None if subjects is None else np.asarray(subjects), given]
    if (
        x.ndim != 2
        or not x.size
        or any(part is not None and part.shape != x.shape[:1] for part in (y, *keys))
    ):
        raise InputError("x must be a matrix, and y, folds and subjects must have one value for each row.")
    names = [f"x{index + 1}" for index in range(x.shape[1])] if names is None else list(names)
    if len(names) != x.shape[1] or len(names) > MAX_COLUMNS:
        raise InputError(f"x must have one column for each name, and at most {MAX_COLUMNS:,}.")

    def blocks() -> Iterator[stream.Block]:
        for start in range(0, len(x), stream.BATCH_ROWS):
            rows = slice(start, start + stream.BATCH_ROWS)
            values = np.empty((len(names) + 1, len(y[rows])))
            values[:-1], values[-1] = x[rows].T, y[rows]
            yield stream.Block(values, *(None if key is None else key[rows] for key in keys))

    return _fit(blocks, names, "y", _Options(family, alpha, count, seed, alternatives, best_subset, rough))


def _fit(blocks: stream.Blocks, names: list[str], outcome: str, options: _Options) -> LassoFit:
    size = _subset_size(len(names), options.best_subset)
    with one_blas_thread(), warnings.catch_warnings():
        # scikit-learn warns of not converging, which `path.converged` reports.
        warnings.filterwarnings("ignore", category=UserWarning, module="sklearn")
        family = _read(blocks, names, outcome, options)
        whole = reduce(add, family.folds)
        path, curve = curves.penalty_curve(family, options.alpha)
        others, note = {}, None
        is_cheap = len(names) <= _DEFAULT_COMPARED_PREDICTORS and (
            options.family == "gaussian" or whole.count * len(names) ** 3 <= _DEFAULT_LOGISTIC_WORK
        )
        if options.alternatives or (options.alternatives is None and (is_cheap or options.best_subset)):
            for method, alpha in (("lasso", 1.0), ("ridge", 0.0)):
                if alpha != options.alpha:
                    others[method] = curves.penalty_curve(family, alpha)[1]
            others |= curves.subset_curves(family, size)
        elif options.alternatives is None:
            note = "The other methods are slow at this size. Set alternatives to true to compare them."
    terms = ["Intercept", *names]
    return LassoFit(options.family, options.alpha, terms, whole, path, curve, others, note=note)


def _read(blocks: stream.Blocks, names: list[str], outcome: str, options: _Options) -> curves.Family:
    """The one pass over the rows. Only the binomial family keeps them."""
    is_binomial = options.family == "binomial"
    by_fold: dict[int, Moments] = {}
    pieces = []
    for fold, values in split(blocks, options.folds, options.seed, stratify=is_binomial):
        with np.errstate(invalid="ignore", over="ignore"):
            moments = Moments.of(values)
        if len(bad := np.flatnonzero(~np.isfinite(np.diag(moments.scatter)))):
            raise InputError(f"'{[*names, outcome][bad[0]]}' is infinite or undefined on some rows.")
        by_fold[fold] = by_fold[fold] + moments if fold in by_fold else moments
        if len(by_fold) * moments.scatter.size > _MAX_MOMENT_CELLS:
            raise InputError(f"There are too many folds for {len(names):,} predictors. Use fewer folds.")
        if is_binomial:
            if not np.isin(values[-1], (0, 1)).all():
                raise InputError(f"The binomial outcome '{outcome}' must be 0 or 1, or true or false.")
            pieces.append((fold, values))
    if len(by_fold) < 3:
        raise InputError(f"Cross-validation needs at least 3 folds, and the rows fill {len(by_fold)}.")
    numbers = {fold: number for number, fold in enumerate(sorted(by_fold))}
    folds = [by_fold[fold] for fold in numbers]
    for rows in training_sets(folds):
        if not rows.deviation[-1]:
            raise InputError(f"The outcome '{outcome}' is constant, or varies in one fold only.")
    if not rows.deviation[:-1].any():
        raise InputError("Every predictor is constant.")
    if is_binomial:
        return Binomial(folds, [(numbers[fold], values) for fold, values in pieces], options.rough)
    return Gaussian(folds)


def _subset_size(predictors: int, asked: int | None) -> int:
    def largest(size: int, budget: int) -> int:
        return max(n for n in range(min(size, predictors, 30) + 1) if subset_count(predictors, n) <= budget)

    if asked is None:
        return largest(_DEFAULT_SUBSET_SIZE, _DEFAULT_SUBSETS)
    size = largest(asked, MAX_SUBSETS)
    if size < min(asked, predictors):
        raise InputError(
            f"best_subset: {asked} of {predictors} predictors is over {MAX_SUBSETS:,} subsets. "
            f"The most for this formula is {size}."
        )
    return size
