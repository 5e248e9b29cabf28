"""The whole `adherence run` on one large table, against an R script that reads the same CSV file and prints the fit.

R reads with data.table's `fread`, its fastest reader. Our time from a Parquet file of the same rows is given too.
"""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from adherence.stats.longitudinal.simulate import MARKER_FORMULA, simulate_cohort
from benchmarks.builds import adherence_run, write_settings
from benchmarks.harness import Side, faster, r, race, scaled, scratch
from benchmarks.lasso import PREDICTORS, ROWS, simulate

WARM_UP = 1000
READ_IN_R = "table <- data.table::fread(commandArgs(TRUE)[1], data.table = FALSE)\n"
GLMNET = """
x <- as.matrix(table[startsWith(names(table), "x")])
print(coef(glmnet::cv.glmnet(x, table$y, foldid = table$fold)))
"""
LME4 = f"print(summary(lme4::lmer({MARKER_FORMULA} + (month | person_id), table)))"

Sides = list[Side | None]


def sides(rows: pd.DataFrame, settings: Mapping[str, object], peer: str, package: str) -> Sides:
    csv, parquet, table = scratch(), scratch(), pa.Table.from_pandas(rows.round(4), preserve_index=False)
    pyarrow.csv.write_csv(table, csv / "study.csv")
    pyarrow.parquet.write_table(table, parquet / "study.parquet")
    for folder in (csv, parquet):
        write_settings(folder, settings)
    in_r = r(READ_IN_R + peer, csv / "study.csv", needs=["data.table", package])
    return [adherence_run(csv), in_r, adherence_run(parquet)]


def lasso(rows: int) -> Sides:
    analysis = {"data": "study", "formula": "y ~ .", "fold_column": "fold", "alternatives": False}
    return sides(simulate(rows, "gaussian").to_pandas(), {"lasso": {"large": analysis}}, GLMNET, "glmnet")


def mixed_model(subjects: int) -> Sides:
    analysis = {"data": "study", "formula": MARKER_FORMULA, "random": "~ month"}
    visits = simulate_cohort(subjects, np.random.default_rng(2))
    return sides(visits, {"mixed_models": {"large": analysis}}, LME4, "lme4")


def measure(work: str, make: Callable[[int], Sides], size: int, peer: str, target: float) -> None:
    from_csv, theirs, from_parquet = race(*make(size), warm_up=make(WARM_UP))
    faster(work, from_csv, peer, theirs, target)
    faster("The same, with ours from Parquet", from_parquet, peer, theirs)


if __name__ == "__main__":
    rows, subjects = scaled(ROWS, WARM_UP), scaled(100_000, WARM_UP)
    measure(f"Lasso, {rows:,} rows of {PREDICTORS} columns", lasso, rows, "cv.glmnet", 5)
    measure(f"Mixed model, {subjects:,} subjects", mixed_model, subjects, "lme4", 4)
