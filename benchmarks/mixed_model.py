"""The mixed model against statsmodels and lme4, on a simulated cohort with a random intercept and slope.

Only the fit is timed, on both sides. `large_tables` times the whole command.
"""

import warnings

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf

from adherence.stats.longitudinal import fit_mixed
from adherence.stats.longitudinal.simulate import MARKER_FORMULA, simulate_cohort
from benchmarks.harness import call, faster, r, race, scaled, scratch, self_timed

LME4 = f"""
suppressMessages(library(lme4))
visits <- read.csv(commandArgs(TRUE)[1])
seconds <- system.time(fit <- suppressWarnings(lmer({MARKER_FORMULA} + (month | person_id), visits)))
cat(sprintf("%.4f", logLik(fit)), seconds[["elapsed"]])
"""


def fit(visits: pd.DataFrame) -> float:
    """From the formula to the table with Satterthwaite's degrees of freedom. Returns the log-likelihood."""
    model = fit_mixed(visits, MARKER_FORMULA, subject="person_id", random="~ month")
    model.coefficients()
    return model.log_likelihood


def against_statsmodels(subjects: int) -> None:
    visits = simulate_cohort(subjects, np.random.default_rng(1))
    with warnings.catch_warnings(action="ignore"):
        ours, theirs = race(
            call(lambda: fit(visits)),
            call(lambda: smf.mixedlm(MARKER_FORMULA, visits, groups="person_id", re_formula="~ month").fit()),
        )
    faster(f"Mixed model, {subjects:,} subjects", ours, "statsmodels", theirs, 100)
    print(f"  log-likelihood {ours.result:.4f}; statsmodels {theirs.result.llf:.4f}")


def against_lme4(subjects: int) -> None:
    visits, path = simulate_cohort(subjects, np.random.default_rng(2)), scratch() / "visits.csv"
    visits.to_csv(path, index=False)
    ours, theirs = race(call(lambda: fit(visits)), self_timed(r(LME4, path, needs=["lme4"])))
    faster(f"Mixed model, {subjects:,} subjects", ours, "lme4", theirs, 10)
    if theirs:
        print(f"  log-likelihood {ours.result:.4f}; lme4 {theirs.result.split()[-2]}")


if __name__ == "__main__":
    against_statsmodels(scaled(2000, 100))
    against_lme4(scaled(100_000, 100))
