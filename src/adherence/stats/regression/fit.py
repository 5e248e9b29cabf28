"""From a table and a formula to a fitted generalised linear model."""

import warnings
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import special

from adherence.errors import InputError
from adherence.stats.algebra import errors_of, one_blas_thread, whitening
from adherence.stats.columns import (
    estimates_table,
    numbers,
    positive,
    require_choice,
    two_values_note,
    weighted_rows,
    with_ratios,
)
from adherence.stats.design import Design, build_design
from adherence.stats.display import Printed, joined, plot_estimates
from adherence.stats.formula import parse_formula
from adherence.stats.longitudinal.support import subjects_behind
from adherence.stats.regression.equations import Equations
from adherence.stats.subjects import Subject, clustering_subject, require_ids
from adherence.stats.tables import Table, column_names, complete_rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: The links that each family takes. The first is its default.
LINKS = {
    "gaussian": ("identity", "log"),
    "binomial": ("logit", "probit"),
    "poisson": ("log",),
    "gamma": ("log", "inverse"),
}
CORRELATIONS = ("independence", "exchangeable", "ar1")
MAX_COLUMNS = 500
FEW_CLUSTERS = 30


@dataclass(frozen=True, repr=False)
class RegressionFit(Printed):
    data: Table
    design: Design
    family: Any
    estimates: np.ndarray
    covariance: np.ndarray
    #: Marks the coefficients that have no finite estimate.
    is_lost: np.ndarray
    #: Of the t tests. None where tests are on the normal distribution.
    freedom: int | None
    owners: np.ndarray
    exposure: str | None
    facts: dict[str, Any]

    @property
    def converged(self) -> bool:
        return self.facts["converged"]

    @property
    def note(self) -> str | None:
        return self.facts["note"]

    def summary(self) -> pd.DataFrame:
        return pd.DataFrame([self.facts])

    def coefficients(self) -> pd.DataFrame:
        """Wald tests and intervals. `ratio` is the odds, rate or mean ratio, under a logit or log link."""
        known = np.where(self.is_lost, np.nan, 1)
        freedom = None if self.freedom is None else np.full(len(known), float(self.freedom))
        errors = np.sqrt(np.abs(np.diag(self.covariance)))
        table = estimates_table(self.design.names, self.estimates * known, errors * known, freedom)
        table = with_ratios(table, "ratio", self._ratio_name is not None)
        return table.assign(subjects_apart=self._subjects_apart())

    def _subjects_apart(self) -> pd.api.extensions.ExtensionArray:
        """With a yes-or-no outcome, a level's odds give away how many of it have each, so those count as sides too."""
        design = self.design
        counts = subjects_behind(design, self.owners).to_numpy(float, na_value=np.nan)
        sides = design.y == design.y.min(), design.y == design.y.max()
        for rows in sides if (sides[0] | sides[1]).all() else ():
            owners = self.owners[rows]
            within = subjects_behind(replace(design, x=design.x[rows]), owners).to_numpy(
                float, na_value=np.nan
            )
            counts = np.fmin(counts, np.fmin(within, np.count_nonzero(np.bincount(owners))))
        return pd.array(counts, dtype="Int64")

    def predict(self, data: Table | None = None) -> pd.DataFrame:
        """The mean outcome of each row, with its 95% interval. By default the table is the fitted one."""
        data = self.data if data is None else data
        extra = [self.exposure] if self.exposure else []
        x, rows, aligned = self.design.new_rows(data, also=extra)
        level = x @ self.estimates + (np.log(positive(rows, self.exposure)) if self.exposure else 0)
        quantile = special.ndtri(0.975) if self.freedom is None else special.stdtrit(self.freedom, 0.975)
        reach = quantile * errors_of(x, self.covariance)
        with np.errstate(over="ignore"):
            mean, one_end, other_end = (self.family.link.inverse(level + side * reach) for side in (0, -1, 1))
        ends = {"ci_lower": np.minimum(one_end, other_end), "ci_upper": np.maximum(one_end, other_end)}
        return aligned(pd.DataFrame({"predicted": mean, **ends}))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Each term's estimate and interval, as a ratio where there is one."""
        return plot_estimates(self.coefficients(), ax, self._ratio_name)

    @property
    def _ratio_name(self) -> str | None:
        log_ratio = "rate ratio" if self.facts["family"] == "poisson" else "ratio of means"
        return {"logit": "odds ratio", "log": log_ratio}.get(self.facts["link"])

    def _parts(self) -> list[str | pd.DataFrame | None]:
        heading = (
            "Regression ({family}, {link} link): {formula}\n{observations:,} rows of {subjects:,} subjects, "
            "and {incomplete_rows:,} rows left out for a missing value. Standard errors: {errors}."
        ).format(**self.facts)
        if not np.isnan(self.facts["working_correlation"]):
            heading += " Correlation: {correlation}, {working_correlation:.3f}.".format(**self.facts)
        ends = ["ratio", "ratio_lower", "ratio_upper"] if self._ratio_name else ["ci_lower", "ci_upper"]
        table = self.coefficients()[["term", "estimate", "std_error", "p_value", *ends]]
        return [heading, table.rename(columns={"ratio": self._ratio_name}), self.note]


@one_blas_thread()
@np.errstate(over="ignore")
def fit_regression(
    data: Table,
    formula: str,
    *,
    family: str = "gaussian",
    link: str | None = None,
    subject: Subject = None,
    correlation: str | None = None,
    time: str | None = None,
    weights: str | None = None,
    exposure: str | None = None,
    errors: str | None = None,
) -> RegressionFit:
    """Fit a generalised linear model. Rows with a missing value are left out and counted.

    Errors are clustered where a `subject` has several rows, and a `correlation` makes the fit a GEE, for which
    `time` orders the visits. The mean is in proportion to the column `exposure`, such as days observed.
    """
    require_choice("family", family, LINKS)
    link = link or LINKS[family][0]
    require_choice("link", link, LINKS[family])
    require_choice("errors", errors or "model", ("model", "robust"))
    require_choice("correlation", correlation or "independence", CORRELATIONS)
    if exposure and link != "log":
        raise InputError("`exposure` needs a log link, as in the poisson and gamma families.")
    if (correlation == "ar1") != bool(time):
        raise InputError("`time` orders the visits for `correlation: ar1`. Set both or neither.")

    subject = clustering_subject(data, subject)
    notes: list[str | None] = []
    design, owners, incomplete = _read(data, formula, subject, time, weights, exposure)
    _check_outcome(design, family)
    (rows, columns), subjects = design.x.shape, int(owners[-1]) + 1
    if correlation and subjects == rows:
        raise InputError("`correlation` needs `subject`: a column of ids, some of which have several rows.")
    if subjects < rows and (errors == "model" or subjects < 2):
        raise InputError(
            f"Column '{subject}' repeats, so errors are clustered, which needs several subjects and no "
            "`errors: model`. Set `subject` to false if the rows are independent."
        )
    # The model's own errors hold only if its variance does, which nothing promises for weighted rows or fractions.
    is_fractional = family in ("binomial", "poisson") and bool((design.y % 1).any())
    errors = "clustered" if subjects < rows else errors or ("robust" if weights or is_fractional else "model")

    basis, model = whitening(design.x), _family(family, link)
    offset = np.log(positive(design.rows, exposure)) if exposure else np.zeros(rows)
    weight = positive(design.rows, weights) if weights else np.ones(rows)
    equations = Equations(design.x @ basis, design.y, offset, weight, owners, model)
    plain = _maximise(equations)
    point = plain.params
    is_lost = (
        _runaway_terms(equations, point, basis, design) if link != "identity" else np.zeros(columns, bool)
    )
    converged = bool(plain.converged) and not is_lost.any()
    if is_lost.any():
        notes.append(
            f"No finite estimate exists for {', '.join(np.array(design.names)[is_lost])}: a group has only one "
            "value of the outcome, or the terms separate its values. Merge levels or remove the term."
        )
    if correlation and converged:
        point, converged = equations.solve(point, correlation)
    if not converged and (correlation or not is_lost.any()):
        is_lost = np.ones(columns, bool)
        notes.append("The fit did not converge.")

    local = equations.at(point, correlation if converged else None)
    dispersion = float(local.pearson @ local.pearson / (rows - columns))
    has_scale = family in ("gaussian", "gamma")
    freedom = rows - columns if has_scale else None
    if errors == "model":
        covariance = local.bread * (dispersion if has_scale else 1)
        if family == "poisson" and not 2 / 3 < dispersion < 1.5:
            notes.append(
                f"The outcome varies {dispersion:.2g} times as much as a Poisson count does, so the model's "
                "standard errors are off. Set `errors` to robust."
            )
    elif correlation:
        covariance, freedom = local.sandwich(owners), None
    else:
        # The small-sample factors of R's sandwich::vcovCL, which Stata uses too.
        factor = subjects / (subjects - 1) * ((rows - 1) / (rows - columns) if family == "gaussian" else 1)
        covariance = local.sandwich(owners) * factor
        freedom = subjects - 1 if has_scale and subjects < rows else freedom
    if errors == "clustered" and subjects < FEW_CLUSTERS:
        notes.append(f"With under {FEW_CLUSTERS} subjects, clustered errors tend to be too small.")
    notes.append(two_values_note(design.y) if family == "gaussian" else None)

    facts = {
        "formula": design.formula.text,
        "family": family,
        "link": link,
        "errors": errors,
        "correlation": correlation,
        "working_correlation": local.correlation,
        "subjects": subjects,
        "observations": rows,
        "incomplete_rows": incomplete,
        "dispersion": dispersion,
        "deviance": np.nan if correlation else float(plain.deviance),
        "converged": converged,
        "note": joined(*notes),
    }
    return RegressionFit(
        data,
        design,
        model,
        basis @ point,
        basis @ covariance @ basis.T,
        is_lost,
        freedom,
        owners,
        exposure,
        facts,
    )


def _read(
    data: Table,
    formula: str,
    subject: str | None,
    time: str | None,
    weights: str | None,
    exposure: str | None,
) -> tuple[Design, np.ndarray, int]:
    """The design, each row's subject and the count of incomplete rows. Rows are put by subject and time."""
    roles = [name for name in (subject, time, weights, exposure) if name]
    available = column_names(data)
    parsed = parse_formula(formula, available, dot=[name for name in available if name not in roles])
    require_ids(data, subject)
    rows, incomplete = complete_rows(data, [*parsed.columns, *roles])
    rows = weighted_rows(rows, weights)
    owners = pd.factorize(rows[subject])[0] if subject else np.arange(len(rows))
    times = numbers(rows, time) if time else np.arange(len(rows))
    order = np.lexsort((times, owners))
    if not (np.diff(owners[order]) + np.abs(np.diff(times[order]))).all():
        raise InputError(f"Some subjects have two rows at one '{time}', so their visits have no order.")
    design = build_design(parsed, rows.take(order), also=roles, most_columns=MAX_COLUMNS)
    if not 0 < len(design.names) < len(rows):
        raise InputError(f"{len(rows):,} complete rows can't support {len(design.names):,} coefficients.")
    design.require_full_rank()
    return design, owners[order], incomplete


def _check_outcome(design: Design, family: str) -> None:
    y, name = design.y, f"The outcome of '{design.formula.text}'"
    if design.formula.response and design.formula.response[0] in design.formula.predictors:
        raise InputError(f"{name} is among its predictors.")
    if not np.ptp(y):
        raise InputError(f"{name} has a single value.")
    if family == "binomial" and (y.min() < 0 or y.max() > 1):
        raise InputError(
            f"{name} must be 0 and 1, true and false, or a proportion. Write I(y == 2) to recode y."
        )
    if family == "poisson" and y.min() < 0:
        raise InputError(f"{name} must not be negative.")
    if family == "gamma" and y.min() <= 0:
        raise InputError(f"{name} must be above 0. For costs with zeros, use poisson with `errors: robust`.")


def _family(family: str, link: str) -> Any:
    from statsmodels.genmod import families

    links = families.links
    function = links.InversePower if link == "inverse" else getattr(links, link.capitalize())
    with warnings.catch_warnings(action="ignore"):
        return getattr(families, family.capitalize())(function())


def _maximise(equations: Equations) -> Any:
    """statsmodels' fit. Its warnings are of separation and convergence, which the caller judges and explains."""
    from statsmodels.genmod.generalized_linear_model import GLM

    with warnings.catch_warnings(action="ignore"):
        try:
            model = GLM(
                equations.y, equations.x, equations.family, equations.offset, var_weights=equations.weights
            )
            # The tolerance is on the deviance, which small weights make small.
            return model.fit(
                tol=1e-12 * min(1, equations.weights.mean()), rtol=1e-12, wls_method="qr", use_t=False
            )
        except (ValueError, np.linalg.LinAlgError):
            raise InputError("The model can't be fitted with this link. Try the family's default.") from None


def _runaway_terms(equations: Equations, point: np.ndarray, basis: np.ndarray, design: Design) -> np.ndarray:
    """The coefficients that only rows with a fitted mean at the edge of its range, such as 0, say anything about."""
    mean = equations.family.link.inverse(equations.x @ point + equations.offset)
    is_binomial = type(equations.family).__name__ == "Binomial"
    at_edge = np.minimum(mean, 1 - mean) < 1e-7 if is_binomial else mean < 1e-7 * np.abs(equations.y).mean()
    inside = equations.x[~at_edge]
    sizes, directions = np.linalg.eigh(inside.T @ inside)
    free = np.abs(basis @ directions[:, sizes < 1e-6]) * np.abs(design.x).max(axis=0)[:, None]
    return (free > 1e-6).any(axis=1)
