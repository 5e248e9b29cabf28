"""How often the joint model's 95% intervals hold the truth, over cohorts drawn from a known model."""

import numpy as np
import pandas as pd

from adherence.stats.longitudinal import fit_joint, simulate
from benchmarks.harness import scaled

COHORTS = 1000
SUBJECTS = 300
TRUTH = {
    ("association", "value"): simulate.ASSOCIATION,
    ("event", "drinks"): simulate.HAZARD["drinks"],
    ("longitudinal", "month"): simulate.MARKER["month"],
    ("longitudinal", "drinks:adherence"): simulate.MARKER["drinks:adherence"],
}


def one_cohort(seed: int) -> pd.DataFrame:
    fit = fit_joint(
        simulate.simulate_cohort(SUBJECTS, np.random.default_rng(seed)),
        simulate.MARKER_FORMULA,
        random="~ month",
        hazard_formula=simulate.HAZARD_FORMULA,
        subject="person_id",
        time="month",
        event_time="months_followed",
        event="dropped_out",
    )
    return fit.coefficients().assign(converged=fit.converged)


if __name__ == "__main__":
    cohorts = scaled(COHORTS, 10)
    fits = pd.concat(one_cohort(seed) for seed in range(cohorts)).groupby(["part", "term"])
    margin = 1.96 * np.sqrt(0.95 * 0.05 / cohorts)
    print(f"{cohorts:,} cohorts of {SUBJECTS} subjects. Chance alone moves coverage by up to {margin:.1%}.")
    for key, truth in TRUTH.items():
        rows = fits.get_group(key)
        # A fit that did not converge has no interval, and so counts as a miss.
        coverage = ((rows["ci_lower"] <= truth) & (truth <= rows["ci_upper"])).mean()
        print(
            f"{' '.join(key)}: coverage {coverage:.1%}; truth {truth:g}, "
            f"mean estimate {rows['estimate'].mean():.4f}; "
            f"spread {rows['estimate'].std():.4f}, mean error {rows['std_error'].mean():.4f}; "
            f"{rows['converged'].sum():,} converged"
        )
