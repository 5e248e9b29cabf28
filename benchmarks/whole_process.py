"""Python scripts that read a CSV file and print a fit, each beside the same script in R, from start to exit.

The three published studies, under ADHERENCE_REFERENCE_DATA, also go through `adherence run`. That is set against
a warm `dbt parse`, which is the least that any dbt command takes.
"""

import shutil
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.builds import adherence_run, dbt_parse, write_settings
from benchmarks.harness import faster, longer, python, r, race, scaled, scratch, study_table

CONFOUNDERS = "~ age + female + charlson + prior_pdc + log1p(cost) + stays + drugs + plan + region"
READ = 'import sys, pandas; table = pandas.read_csv(sys.argv[1], engine="pyarrow")\n'
READ_IN_R = "table <- read.csv(commandArgs(TRUE)[1])\n"

WEIGHTING = f"""
from adherence.stats.effects import estimate_effect
print(estimate_effect(table, treatment="treated", outcome="adherent", confounders="{CONFOUNDERS}"))
"""
# The estimate, a robust interval and the balance table, which are what our script prints.
GLM = f"""
model <- glm(treated {CONFOUNDERS}, binomial, table)
table$w <- with(table, ifelse(treated == 1, 1 / fitted(model), 1 / (1 - fitted(model))))
fit <- lm(adherent ~ treated, table, weights = w)
print(cbind(coef(fit), sqrt(diag(sandwich::vcovHC(fit, "HC0")))))
x <- model.matrix(model)[, -1]
means <- function(w) apply(x, 2, weighted.mean, w * table$treated) - apply(x, 2, weighted.mean, w * (1 - table$treated))
print(cbind(means(1), means(table$w)) / apply(x, 2, sd))
"""

DEPRESSION = "cesd ~ factor(month) + drinks * homeless + age + female + (month | id)"
CD4_PREDICTORS = (
    "age + wtkg + hemo + homo + drugs + karnof + oprior + z30 + preanti + race + gender + str2 + symptom"
    " + cd40 + cd80 + factor(arms)"
)
JM = """
suppressMessages(library(JM))
marker <- lme(CD4 ~ obstime + obstime:drug, random = ~ obstime | patient, data = table)
event <- coxph(Surv(Time, death) ~ drug, table[!duplicated(table$patient), ], x = TRUE)
print(summary(jointModel(marker, event, timeVar = "obstime", method = "weibull-PH-aGH")))
"""
GLMNET = f"""
x <- model.matrix(~ {CD4_PREDICTORS}, table)[, -1]
print(coef(glmnet::cv.glmnet(x, table$cd420, foldid = table$fold)))
"""


@dataclass(frozen=True)
class Study:
    file: str
    setting: str
    #: The options of the analysis, which are also the arguments of the function.
    options: dict[str, str]
    module: str
    function: str
    peer: str
    in_r: str
    target: float | None


STUDIES = {
    "Joint model": Study(
        file="aids.csv",
        setting="joint_models",
        options={
            "formula": "CD4 ~ obstime + obstime:drug + (obstime | patient)",
            "hazard_formula": "~ drug",
            "time": "obstime",
            "event_time": "Time",
            "event": "death",
        },
        module="longitudinal",
        function="fit_joint",
        peer="JM",
        in_r=JM,
        target=4,
    ),
    "Mixed model": Study(
        file="help_visits.csv",
        setting="mixed_models",
        options={"formula": DEPRESSION},
        module="longitudinal",
        function="fit_mixed",
        peer="lmerTest",
        in_r=f"print(summary(lmerTest::lmer({DEPRESSION}, table)))",
        target=1.5,
    ),
    "Lasso": Study(
        file="actg175.csv",
        setting="lasso",
        options={"formula": f"cd420 ~ {CD4_PREDICTORS}", "fold_column": "fold"},
        module="lasso",
        function="lasso",
        peer="glmnet",
        in_r=GLMNET,
        target=None,
    ),
}


def members(size: int) -> pd.DataFrame:
    rng = np.random.default_rng(1)
    table = pd.DataFrame(
        {
            "age": rng.integers(40, 95, size),
            "female": rng.integers(2, size=size),
            "charlson": rng.poisson(1.5, size),
            "prior_pdc": rng.beta(4, 1.5, size).round(3),
            "cost": rng.lognormal(8, 1.2, size).round(2),
            "stays": rng.poisson(0.3, size),
            "drugs": rng.poisson(5, size),
            "plan": rng.choice(["hmo", "ppo", "pdp"], size),
            "region": rng.choice(["north", "south", "east", "west"], size),
        }
    )
    frailty = 0.02 * (table["age"] - 67) + 0.3 * (table["charlson"] - 1.5) - 1.5 * (table["prior_pdc"] - 0.7)
    treated = rng.random(size) < expit(frailty - 0.7)
    adherent = rng.random(size) < expit(0.8 + 0.3 * treated - frailty)
    return table.assign(treated=treated.astype(int), adherent=adherent.astype(int))


def weighting(rows: int) -> None:
    path = scratch() / "members.csv"
    members(rows).to_csv(path, index=False)
    ours, theirs = race(python(READ + WEIGHTING, path), r(READ_IN_R + GLM, path, needs=["sandwich"]))
    faster(f"Weighting of {rows:,} rows, a script", ours, "glm", theirs, 5)


def measure(work: str, study: Study) -> None:
    if not (path := study_table(study.file)):
        return
    folder = scratch()
    shutil.copy(path, folder)
    write_settings(folder, {study.setting: {"study": {"data": path.stem, **study.options}}})
    fit = (
        f"from adherence.stats.{study.module} import {study.function}\n"
        f"print({study.function}(data=table, **{study.options!r}))"
    )
    script, theirs, command, parse = race(
        python(READ + fit, path),
        r(READ_IN_R + study.in_r, path, needs=[study.peer]),
        adherence_run(folder),
        dbt_parse(),
    )
    faster(f"{work} of {study.file}, a script", script, study.peer, theirs, study.target)
    longer(f"{work} of {study.file}, the command", command, "dbt parse", parse, 1.7)


if __name__ == "__main__":
    weighting(scaled(500_000, 2000))
    for work, study in STUDIES.items():
        measure(work, study)
