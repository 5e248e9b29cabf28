"""A calibrated risk from a logistic lasso, the reasons behind each risk, and validation on later rows."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from hashlib import sha256

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, log_loss, roc_auc_score
from threadpoolctl import threadpool_limits

from adherence.stats.lasso.fit import lasso_matrix

#: A reason must raise the log-odds by this much over the average row's: about a tenth more odds.
LEAST_REASON = 0.1
_FOLDS = 10


@dataclass(frozen=True)
class _Encoding:
    """Features held to their training range and centred; a gap is the mean, with an indicator beside it."""

    low: pd.Series
    high: pd.Series
    mean: pd.Series
    share_missing: pd.Series

    @classmethod
    def learn(cls, features: pd.DataFrame) -> "_Encoding":
        facts = {}
        for name, column in features.items():
            values = column.to_numpy(float, na_value=np.nan)
            if len(known := values[~np.isnan(values)]):
                low, high = (
                    np.quantile(known, 0.001, method="lower"),
                    np.quantile(known, 0.999, method="higher"),
                )
                # The mean of a constant must be that constant exactly, or its rounding would mark the gaps.
                mean = known.clip(low, high).mean().clip(low, high)
                facts[name] = low, high, mean, 1 - len(known) / len(values)
        table = pd.DataFrame(facts, ["low", "high", "mean", "missing"], dtype=float).T
        return cls(table["low"], table["high"], table["mean"], table["missing"][table["missing"] > 0])

    @property
    def terms(self) -> list[str]:
        return [*self.mean.index, *(f"{name} missing" for name in self.share_missing.index)]

    def __call__(self, features: pd.DataFrame) -> np.ndarray:
        lines = np.empty((len(self.terms), len(features)))
        gap_lines = dict(zip(self.share_missing.index, lines[len(self.mean) :], strict=True))
        for line, name in zip(lines, self.mean.index, strict=False):
            np.clip(
                features[name].to_numpy(float, na_value=np.nan), self.low[name], self.high[name], out=line
            )
            line -= self.mean[name]
            gaps = np.isnan(line)
            line[gaps] = 0
            if name in gap_lines:
                gap_lines[name][:] = gaps - self.share_missing[name]
        return lines.T


@dataclass(frozen=True)
class RiskModel:
    """The log-odds are `intercept` for the average training row, plus one contribution per term."""

    encoding: _Encoding
    intercept: float
    slopes: np.ndarray
    deviations: np.ndarray
    #: The sign of each term's association with the outcome on its own.
    directions: np.ndarray

    def risk(self, features: pd.DataFrame) -> np.ndarray:
        return expit(self.intercept + (self.encoding(features) * self.slopes).sum(axis=1))

    def reasons(
        self, features: pd.DataFrame, alike: Collection[str] = (), count: int = 3
    ) -> list[pd.Categorical]:
        """Each row's first reason, its second and so on: `NAME high`, `NAME low`, `missing` or null.

        Features in `alike` say much the same, and give one reason between them.
        """
        names = self.encoding.mean.index
        values, gaps = np.hsplit(self.encoding(features) * self.slopes, [len(names)])
        # A slope that only offsets a correlated feature has the wrong sign to be read as a reason.
        values *= (self.slopes * self.directions > 0)[: len(names)]
        # Gaps come together, so they make one reason. That every value is known is no reason.
        has_gap = features[self.encoding.share_missing.index].isna().any(axis=1).to_numpy()
        contributions = np.column_stack([values, gaps.sum(axis=1) * has_gap])
        labels = [*(names + np.where(self.slopes[: len(names)] > 0, " high", " low")), "missing"]
        is_alike = np.append(names.isin(alike), False)
        rows, reasons = np.arange(len(features)), []
        for _ in range(count):
            top = contributions.argmax(axis=1)
            codes = np.where(contributions[rows, top] >= LEAST_REASON, top, -1)
            reasons.append(pd.Categorical.from_codes(codes, labels))
            contributions[rows, top] = 0
            contributions[np.ix_(is_alike[top], is_alike)] = 0
        return reasons

    def coefficient_table(self) -> pd.DataFrame:
        """Log-odds per unit of each term, about its `center`."""
        return pd.DataFrame(
            {
                "term": ["Intercept", *self.encoding.terms],
                "estimate": [self.intercept, *self.slopes],
                "standardized_estimate": [np.nan, *self.slopes * self.deviations],
                "center": [np.nan, *self.encoding.mean, *self.encoding.share_missing],
            }
        )


def fit_risk(features: pd.DataFrame, outcome: np.ndarray, subjects: np.ndarray | pd.Series) -> RiskModel:
    """A logistic lasso at its best penalty, rescaled on held-out predictions to undo the shrinkage."""
    encoding = _Encoding.learn(features)
    x = encoding(features)
    folds = pd.factorize(subjects, sort=True)[0] % _FOLDS
    directions = np.sign(x[np.asarray(outcome, dtype=bool)].sum(axis=0))
    model = RiskModel(
        encoding, float(logit(np.mean(outcome))), np.zeros(x.shape[1]), x.std(axis=0), directions
    )
    # Gaps come together, so many of their indicators are equal. The lasso would choose only the first.
    distinct = {sha256(x[:, term].tobytes()).digest(): term for term in reversed(range(x.shape[1]))}
    used = sorted(term for term in distinct.values() if np.ptp(x[:, term]))
    if not used:
        return model
    x = x[:, used]
    # The folds set the scale of the slopes, so nothing is gained by solving the whole more closely than them.
    fit = lasso_matrix(x, outcome, family="binomial", folds=folds, alternatives=False, rough=True)
    step = fit.curve.choose("min")
    slopes = np.zeros_like(model.slopes)
    slopes[used] = fit.curve.coefficients[step, 1:]
    held_out = np.array([path[step, 1:] for path in fit.curve.fold_coefficients])
    if not slopes.any():
        return model
    # The columns are centred, so the folds' intercepts can be left out: they would leak each fold's own rate.
    intercept, stretch = _logistic(np.take_along_axis(x @ held_out.T, folds[:, None], axis=1), outcome)
    return replace(model, intercept=intercept, slopes=slopes * stretch) if stretch > 0 else model


def rival_risks(
    train: pd.DataFrame, outcome: np.ndarray, later: pd.DataFrame, baseline: str
) -> dict[str, np.ndarray]:
    """Risks for later rows from a logistic model of the `baseline` feature alone, and from gradient boosting."""
    # The column of ones keeps both models defined where nothing is known.
    alone = _Encoding.learn(train[[baseline]].assign(one=1.0))
    train, later = (rows.astype(float).assign(one=1.0) for rows in (train, later))
    known = list(train.columns[train.notna().any()].drop("one")) or ["one"]
    with threadpool_limits(1):
        simple = LogisticRegression(C=1e6, max_iter=1000).fit(alone(train), outcome)
        boosted = HistGradientBoostingClassifier(
            learning_rate=0.2, max_iter=100, max_depth=4, early_stopping=True, random_state=0
        ).fit(train[known], outcome)
        return {
            f"{baseline}_alone": simple.predict_proba(alone(later))[:, 1],
            "gradient_boosting": boosted.predict_proba(later[known])[:, 1],
        }


def score(outcome: np.ndarray, risk: np.ndarray) -> dict[str, float]:
    """Discrimination and calibration. A calibration slope under 1 means that the risks are too extreme."""
    odds = logit(np.clip(risk, 1e-9, 1 - 1e-9))
    return {
        "auc": roc_auc_score(outcome, risk),
        "brier_score": brier_score_loss(outcome, risk),
        "log_loss": log_loss(outcome, risk),
        "mean_risk": float(np.mean(risk)),
        "observed_rate": float(np.mean(outcome)),
        "calibration_slope": _logistic(odds[:, None], outcome)[1] if np.ptp(odds) else np.nan,
    }


def calibration(outcome: np.ndarray, risk: np.ndarray) -> pd.DataFrame:
    """Predicted against observed, by tenth of risk. Equal risks share a tenth."""
    frame = pd.DataFrame({"risk": risk, "outcome": np.asarray(outcome, dtype=float)})
    decile = ((frame["risk"].rank(method="min") - 1) * 10 // len(frame) + 1).astype(int).rename("decile")
    summary = frame.groupby(decile).agg(
        members=("risk", "size"), mean_risk=("risk", "mean"), observed_rate=("outcome", "mean")
    )
    return summary.reset_index()


def _logistic(x: np.ndarray, outcome: np.ndarray) -> tuple[float, float]:
    with threadpool_limits(1):
        fit = LogisticRegression(C=1e6, solver="newton-cholesky", tol=1e-8).fit(x, outcome)
    return float(fit.intercept_[0]), float(fit.coef_[0, 0])
