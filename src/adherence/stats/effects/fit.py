"""From a table to the average effect of a treatment, with the balance and overlap behind it."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import special

from adherence.errors import InputError
from adherence.stats.algebra import BLOCK_ROWS, one_blas_thread, totals_by, triangle_of, whitening
from adherence.stats.columns import level_names, require_choice
from adherence.stats.design import Design, build_design, collinear_columns
from adherence.stats.display import Printed, axes_for, joined
from adherence.stats.effects.matching import match_pairs, match_with_replacement
from adherence.stats.effects.propensity import Propensity, check_overlap, fit_propensity, weights_for
from adherence.stats.formula import parse_formula
from adherence.stats.longitudinal.support import subjects_behind
from adherence.stats.subjects import Subject, clustering_subject, require_ids
from adherence.stats.tables import Table, column_names, plain_values

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ESTIMANDS = {"ate": "everyone", "att": "the treated", "overlap": "those who could have had either treatment"}
MAX_COLUMNS = 500
FEWEST_IN_GROUP = 5
#: A standardised difference above this is the usual sign of imbalance.
BALANCED = 0.1
OVERLAP_BINS = 20
Z = float(special.ndtri(0.975))


@dataclass(frozen=True, repr=False)
class EffectFit(Printed):
    design: Design
    subject: str | None
    estimand: str
    treated: np.ndarray
    owners: np.ndarray | None
    #: The propensity model's coefficient for each column of the design.
    log_odds_ratios: np.ndarray
    propensity: np.ndarray
    weight: np.ndarray
    #: The mean outcome with the treatment and without, and their covariance.
    means: np.ndarray
    covariance: np.ndarray
    facts: dict[str, Any]

    @property
    def estimate(self) -> float:
        return float(self.means[0] - self.means[1])

    @property
    def std_error(self) -> float:
        return self._error_of(np.array([1, -1]))

    @property
    def lower(self) -> float:
        return self.estimate - Z * self.std_error

    @property
    def upper(self) -> float:
        return self.estimate + Z * self.std_error

    @property
    def note(self) -> str | None:
        if self._largest_imbalance <= BALANCED:
            return self.facts["note"]
        unbalanced = f"Some standardised difference is still above {BALANCED}, so confounding may remain."
        return joined(self.facts["note"], unbalanced)

    def summary(self) -> pd.DataFrame:
        """One row: the difference in the mean outcome and the ratio of the means, each with its 95% interval."""
        ratio = spread = np.nan
        if (self.means > 0).all():
            ratio, spread = self.means[0] / self.means[1], np.exp(Z * self._error_of([1, -1] / self.means))
        row = self.facts | {
            "estimand": self.estimand,
            "estimate": self.estimate,
            "std_error": self.std_error,
            "lower": self.lower,
            "upper": self.upper,
            "p_value": 2 * special.ndtr(-abs(self.estimate) / self.std_error) if self.std_error else np.nan,
            "treated_mean": self.means[0],
            "control_mean": self.means[1],
            "ratio": ratio,
            "ratio_lower": ratio / spread,
            "ratio_upper": ratio * spread,
            "largest_imbalance": self._largest_imbalance,
            "note": self.note,
        }
        for name, group in {"treated": self.treated, "control": ~self.treated}.items():
            weight = self.weight[group]
            row[f"{name}_subjects"] = self._people(group & (self.weight > 0))
            row[f"{name}_effective_size"] = weight.sum() ** 2 / (weight @ weight)
        return pd.DataFrame([row])

    def balance(self) -> pd.DataFrame:
        """Each term's standardised difference between the groups, before and after weighting or matching."""
        people = pd.Series(subjects_behind(self.design, self.owners), self.design.names)
        return self._balance.assign(subjects_apart=people[self._balance["term"]].array)

    def overlap(self) -> pd.DataFrame:
        """How many of each group have a propensity in each twentieth of the range from 0 to 1."""
        bins = np.minimum(self.propensity * OVERLAP_BINS, OVERLAP_BINS - 1).astype(int)
        rows = [
            (
                index / OVERLAP_BINS,
                (index + 1) / OVERLAP_BINS,
                self._people(self.treated & (bins == index)),
                self._people(~self.treated & (bins == index)),
            )
            for index in range(OVERLAP_BINS)
        ]
        columns = ["propensity_from", "propensity_to", "treated_subjects", "control_subjects"]
        return pd.DataFrame(rows, columns=columns)

    def weights(self) -> pd.DataFrame:
        """Each row's propensity and weight, under the table's own index. An unmatched row has weight 0."""
        rows = self.design.rows
        ids = rows[self.subject].astype("string") if self.subject else None
        columns = {"is_treated": self.treated, "propensity": self.propensity, "weight": self.weight}
        return pd.DataFrame({"person_id": ids, **columns}, index=rows.index)

    def predict(self, data: Table | None = None) -> pd.DataFrame:
        """The propensity of each row, which is its chance of the treatment."""
        x, _, aligned = self.design.new_rows(self.design.rows if data is None else data)
        return aligned(pd.DataFrame({"propensity": special.expit(x @ self.log_odds_ratios)}))

    def plot(self, kind: str = "balance", ax: "Axes | None" = None) -> "Axes":
        """The standardised differences, or with `overlap` each group's propensities."""
        require_choice("kind", kind, ("balance", "overlap"))
        if kind == "overlap":
            ax = axes_for(ax, xlabel="Propensity", ylabel="Rows")
            groups = [self.propensity[self.treated], self.propensity[~self.treated]]
            ax.hist(groups, OVERLAP_BINS, label=["Treated", "Controls"])
        else:
            ax, places = axes_for(ax, xlabel="Standardised difference"), -np.arange(len(self._balance))
            ax.axvspan(-BALANCED, BALANCED, color="0.92")
            for when in ("before", "after"):
                ax.plot(self._balance[when], places, "o", label=when.capitalize())
            ax.set_yticks(places, self._balance["term"].tolist(), parse_math=False)
        ax.legend()
        return ax

    @cached_property
    def _balance(self) -> pd.DataFrame:
        """As in R's MatchIt, both differences are in units of the deviation before adjustment."""
        groups = np.array([self.treated, ~self.treated], float)
        sizes = groups.sum(axis=1)
        plain, weighted = (rows / rows.sum(axis=1, keepdims=True) for rows in (groups, groups * self.weight))
        x, first = self.design.x, self.design.x[0]
        before, after = np.split(np.vstack([plain, weighted]) @ x, 2)
        squares, is_measured = np.zeros_like(before), np.zeros(len(first), bool)
        for start in range(0, len(x), BLOCK_ROWS):
            block = x[start : start + BLOCK_ROWS]
            squares += plain[:, start : start + BLOCK_ROWS] @ (block - first) ** 2
            is_measured |= ((block != 0) & (block != 1)).any(axis=0)
        variances = (squares - (before - first) ** 2) * np.where(
            is_measured, (sizes / (sizes - 1))[:, None], 1
        )
        pooled, varies = variances.mean(axis=0), squares.any(axis=0)
        is_own = (self.estimand == "att") & (variances[0] > 1e-12 * pooled)
        unit = np.sqrt(np.where(varies, np.where(is_own, variances[0], pooled), 1))
        table = {
            "term": self.design.names,
            "before": (before[0] - before[1]) / unit,
            "after": (after[0] - after[1]) / unit,
            "treated_mean_before": before[0],
            "control_mean_before": before[1],
            "treated_mean_after": after[0],
            "control_mean_after": after[1],
        }
        return pd.DataFrame(table)[varies].reset_index(drop=True)

    @property
    def _largest_imbalance(self) -> float:
        return float(np.abs(self._balance["after"].to_numpy(float)).max(initial=0))

    def _error_of(self, combination: np.ndarray) -> float:
        return float(np.sqrt(max(combination @ self.covariance @ combination, 0)))

    def _people(self, rows: np.ndarray) -> int:
        return int(np.count_nonzero(rows if self.owners is None else np.bincount(self.owners[rows])))

    def _parts(self) -> list[str | pd.DataFrame | None]:
        row = self.summary().iloc[0].to_dict()
        heading = (
            "Effect of {treatment} on {outcome} among {whom}, by {method}\n{treated_subjects:,} treated and "
            "{control_subjects:,} controls, and {incomplete_rows:,} rows left out for a missing value."
        ).format(**row, whom=ESTIMANDS[self.estimand])
        effect = {
            "Mean if treated": {"estimate": row["treated_mean"]},
            "Mean if not": {"estimate": row["control_mean"]},
            "Difference": {name: row[name] for name in ("estimate", "lower", "upper", "p_value")},
            "Ratio": {"estimate": row["ratio"], "lower": row["ratio_lower"], "upper": row["ratio_upper"]},
            "Unadjusted difference": {"estimate": row["unadjusted"]},
        }
        table = pd.DataFrame(effect).T.reset_index()
        balance = self._balance[["term", "before", "after"]]
        return [heading, table, "Standardised differences" if len(balance) else None, balance, self.note]


@one_blas_thread()
def estimate_effect(
    data: Table,
    *,
    treatment: str,
    outcome: str,
    confounders: str,
    method: str = "weighting",
    estimand: str | None = None,
    treated: object = None,
    subject: Subject = None,
    caliper: float | None = 0.2,
    replace: bool = True,
) -> EffectFit:
    """The average difference that `treatment` makes to `outcome`, if `confounders` like `~ age` are all there are.

    `treated` is the treatment's value that counts as treated, where it is not 1, true or yes. Matching takes the
    control nearest in the log odds of treatment, within `caliper` standard deviations of them.
    """
    require_choice("method", method, ("weighting", "matching"))
    estimand = estimand or ("att" if method == "matching" else "ate")
    require_choice("estimand", estimand, ["att"] if method == "matching" else ESTIMANDS)
    if caliper is not None and not caliper > 0:
        raise InputError("`caliper` must be above 0, or null for none.")
    subject = clustering_subject(data, subject)
    notes: list[str | None] = []
    design = _read(data, treatment, outcome, confounders, subject)
    is_treated, y = (
        _treated_rows(design.rows[treatment], treated),
        _outcome(plain_values(design.rows[outcome])),
    )
    is_repeated = subject and not design.rows[subject].is_unique
    owners = pd.factorize(design.rows[subject])[0] if is_repeated else None

    # A confounder that adds nothing, such as one that is constant in this cohort, does no harm to a propensity.
    triangle = triangle_of(design.x)
    is_used = ~np.isin(design.names, collinear_columns(triangle, design.names))
    if idle := [term for term, columns in design.terms.items() if not is_used[columns].any()]:
        notes.append(
            f"These confounders were left out, as each is constant or follows from the others: {', '.join(idle)}."
        )
    basis = np.zeros((len(is_used), is_used.sum()))
    basis[is_used] = whitening(triangle[:, is_used], len(y))
    x = design.x @ basis
    propensity = fit_propensity(x, is_treated)
    if (alone := check_overlap(estimand, is_treated, propensity.log_odds)) > 0.005:
        notes.append(f"{alone:.1%} of the rows have next to no counterpart in the other group.")

    clusters, unmatched = owners, None
    if method == "weighting":
        weight, slope = weights_for(estimand, is_treated, propensity)
    else:
        weight, pairs = _match(propensity.log_odds, is_treated, y, caliper, replace)
        clusters = pairs if owners is None else owners
        if unmatched := int(np.count_nonzero(weight[is_treated] == 0)):
            notes.append(
                f"No match was found for {unmatched:,} of the treated, and the effect is that among the rest."
            )
    means, influence = _weighted_means(y, is_treated, weight)
    if method == "weighting":
        influence += _through_propensity(influence * slope[:, None], x, is_treated, propensity)
    influence = totals_by(clusters, influence)

    facts = {
        "treatment": treatment,
        "outcome": outcome,
        "confounders": design.formula.text,
        "method": method,
        "unadjusted": y[is_treated].mean() - y[~is_treated].mean(),
        "observations": len(y),
        "incomplete_rows": design.dropped,
        "unmatched_rows": unmatched,
        "note": joined(*notes),
    }
    return EffectFit(
        design=design,
        subject=subject,
        estimand=estimand,
        treated=is_treated,
        owners=owners,
        log_odds_ratios=basis @ propensity.coefficients,
        propensity=propensity.score,
        weight=weight,
        means=means,
        covariance=influence.T @ influence,
        facts=facts,
    )


def _read(data: Table, treatment: str, outcome: str, confounders: str, subject: str | None) -> Design:
    roles, available = [treatment, outcome, *([subject] if subject else [])], column_names(data)
    others = [name for name in available if name not in roles]
    formula = parse_formula(confounders, available, response=False, dot=others)
    if treatment == outcome or {treatment, outcome} & set(formula.columns):
        raise InputError("The treatment, the outcome and the confounders must be different columns.")
    require_ids(data, subject)
    design = build_design(formula, data, also=roles, response=False, most_columns=MAX_COLUMNS)
    if "1" not in design.terms:
        raise InputError(f"Formula '{formula.text}' must keep its intercept.")
    return design


def _treated_rows(values: pd.Series, treated: object) -> np.ndarray:
    codes, levels = pd.factorize(values)
    names = [name.lower() for name in level_names(levels)]
    if len(names) != 2:
        raise InputError(
            f"The treatment '{values.name}' must have two values on the complete rows, and has {len(names):,}."
        )
    usual = [{"1": "0"}, {"true": "false"}, {"yes": "no"}, {"y": "n"}]
    if treated is None:
        wanted = [yes for coding in usual for yes, no in coding.items() if {yes, no} == set(names)]
    else:
        wanted = [name for name, level in zip(names, levels, strict=True) if level == treated]
        wanted += [name for name in names if name == level_names([treated])[0].lower()]
    if not wanted:
        raise InputError(f"Set `treated` to the one of the two values of '{values.name}' that means treated.")
    rows = codes == names.index(wanted[0])
    if min(rows.sum(), (~rows).sum()) < FEWEST_IN_GROUP:
        raise InputError(f"Each group of '{values.name}' needs at least {FEWEST_IN_GROUP} complete rows.")
    return rows


def _outcome(values: pd.Series) -> np.ndarray:
    if not pd.api.types.is_numeric_dtype(values) or not np.isfinite(values.to_numpy(float)).all():
        raise InputError(f"The outcome '{values.name}' must be a finite number, or true and false.")
    return values.to_numpy(float)


def _match(
    log_odds: np.ndarray, treated: np.ndarray, y: np.ndarray, caliper: float | None, replace: bool
) -> tuple[np.ndarray, np.ndarray | None]:
    """Each row's weight and, without replacement, the number of its pair."""
    # Rows with equal confounders must tie, whatever the rounding of their products.
    distance = log_odds.round(9)
    width = np.inf if caliper is None else caliper * distance.std(ddof=1)
    if replace:
        weight, pairs = match_with_replacement(distance, treated, width), None
    else:
        # Lots are dealt to the rows in order of their content, so the order of the table decides nothing.
        lots = np.empty(len(y), int)
        lots[np.lexsort((y, treated, distance))] = np.random.default_rng(0).permutation(len(y))
        pairs = match_pairs(distance, treated, width, lots) + 1
        weight = (pairs > 0).astype(float)
    if weight[treated].sum() < FEWEST_IN_GROUP:
        raise InputError(f"The groups do not overlap enough: under {FEWEST_IN_GROUP} rows found a match.")
    return weight, pairs


def _weighted_means(y: np.ndarray, treated: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean of the treated and of the controls, and each row's influence on the two."""
    shares = np.array([weight * treated, weight * ~treated])
    shares /= shares.sum(axis=1, keepdims=True)
    means = shares @ y
    return means, (shares * (y - means[:, None])).T


def _through_propensity(
    sensitivity: np.ndarray, x: np.ndarray, treated: np.ndarray, propensity: Propensity
) -> np.ndarray:
    """Each row's influence on the means by way of the propensity model, which was fitted to the same rows."""
    return x @ (propensity.covariance @ (x.T @ sensitivity)) * (treated - propensity.score)[:, None]
