"""The joint model against JM on its `aids` data, and its time and memory as the cohort grows.

Only the fit is timed, on both sides. `whole_process` times a script and the command.
"""

import pandas as pd

from adherence.stats.longitudinal import fit_joint
from benchmarks.harness import call, faster, python, r, race, report, scaled, self_timed, study_table, verdict

# JM's default controls, and only the jointModel() call is timed. Our time includes the starting fits.
JM = """
suppressMessages(library(JM))
marker <- lme(CD4 ~ obstime + obstime:drug, random = ~ obstime | patient, data = aids)
event <- coxph(Surv(Time, death) ~ drug, data = aids.id, x = TRUE)
method <- paste0(commandArgs(TRUE)[1], "-PH-aGH")
cat(system.time(jointModel(marker, event, timeVar = "obstime", method = method))[["elapsed"]])
"""

# In a process of its own, so that the peak memory is that of one fit. A small fit first loads the kernels.
LARGE_FIT = """
import sys, time
import numpy as np
from adherence.stats.longitudinal import fit_joint, simulate
for subjects in (200, int(sys.argv[1])):
    visits = simulate.simulate_cohort(subjects, np.random.default_rng(1))
    start = time.perf_counter()
    fit = fit_joint(
        visits, simulate.MARKER_FORMULA, random="~ month", hazard_formula=simulate.HAZARD_FORMULA,
        subject="person_id", time="month", event_time="months_followed", event="dropped_out",
    )
assert fit.converged
print(time.perf_counter() - start)
"""


def against_jm(aids: pd.DataFrame, baseline: str) -> None:
    def fit() -> pd.DataFrame:
        return fit_joint(
            aids,
            "CD4 ~ obstime + obstime:drug",
            random="~ obstime",
            hazard_formula="~ drug",
            subject="patient",
            time="obstime",
            event_time="Time",
            event="death",
            baseline=baseline,
        ).coefficients()

    ours, theirs = race(call(fit), self_timed(r(JM, baseline, needs=["JM"])))
    faster(f"Joint model, aids.csv, {baseline}", ours, "JM", theirs, 20)


def growth(largest: int) -> None:
    sizes = [largest // 10, largest // 3, largest]
    runs = race(*(self_timed(python(LARGE_FIT, subjects)) for subjects in sizes), warm_up=[])
    for subjects, run in zip(sizes, runs, strict=True):
        report(
            f"Joint model, {subjects:,} subjects",
            run,
            f", {1e6 * run.seconds / subjects:.0f} us a subject, {run.peak_gb:.2f} GB {verdict('4 GB', run.peak_gb < 4)}",
        )


if __name__ == "__main__":
    if path := study_table("aids.csv"):
        for kind in ("weibull", "piecewise"):
            against_jm(pd.read_csv(path), kind)
    growth(scaled(100_000, 2000))
