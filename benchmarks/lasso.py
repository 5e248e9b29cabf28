"""The 10-fold lasso against R's cv.glmnet on the same rows and folds, and its memory as the rows grow.

Only the fit is timed, on both sides. `large_tables` times the whole command.
"""

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from adherence.stats.lasso import lasso
from benchmarks.harness import Side, call, faster, python, r, race, scaled, scratch, self_timed

ROWS, BINOMIAL_ROWS, PREDICTORS = 500_000, 200_000, 100
WARM_UP = 1000

GLMNET = """
arguments <- commandArgs(TRUE)
suppressMessages(library(glmnet))
rows <- as.integer(arguments[2])
file <- file(arguments[1], "rb")
y <- readBin(file, "double", rows); fold <- readBin(file, "double", rows)
x <- matrix(readBin(file, "double", rows * as.integer(arguments[3])), rows)
seconds <- system.time(cv <- cv.glmnet(x, y, family = arguments[4], foldid = fold))[["elapsed"]]
cat(cv$lambda.1se, seconds)
"""
STREAMED = """
import sys, duckdb
from adherence.stats.lasso import lasso
lasso("y ~ .", duckdb.read_parquet([sys.argv[1]] * int(sys.argv[2])), fold_column="fold")
"""


def simulate(rows: int, family: str) -> pa.Table:
    """Neighbouring predictors are correlated, and the first ten matter."""
    rng = np.random.default_rng(1)
    x = rng.normal(size=(PREDICTORS, rows))
    for index in range(1, PREDICTORS):
        x[index] += 0.5 * x[index - 1]
    y = 0.3 * x[:10].sum(axis=0) + 2 * rng.normal(size=rows)
    columns = {"y": y if family == "gaussian" else 1.0 * (y > 0), "fold": 1.0 + np.arange(rows) % 10}
    return pa.table(columns | {f"x{index}": values for index, values in enumerate(x)})


def sides(rows: int, family: str) -> list[Side | None]:
    table, path = simulate(rows, family), scratch() / "rows.bin"
    with path.open("wb") as file:
        for column in table.columns:
            column.to_numpy().tofile(file)
    return [
        call(lambda: lasso("y ~ .", table, family=family, fold_column="fold", alternatives=False)),
        self_timed(r(GLMNET, path, rows, PREDICTORS, family, needs=["glmnet"])),
    ]


def against_glmnet(rows: int, family: str, target: float) -> None:
    ours, theirs = race(*sides(rows, family), warm_up=sides(WARM_UP, family))
    faster(f"The {family} lasso, {rows:,} x {PREDICTORS}", ours, "cv.glmnet", theirs, target)
    if theirs:
        print(f"  lambda.1se: ours {ours.result.penalty():.6g}, glmnet's {theirs.result.split()[-2]}")


def memory(rows: int) -> None:
    path = scratch() / "rows.parquet"
    pyarrow.parquet.write_table(simulate(rows, "gaussian"), path, row_group_size=32_768, use_dictionary=False)
    for copies in (1, 4):
        print(f"Peak memory with {rows * copies:,} rows: {python(STREAMED, path, copies)().peak_gb:.2f} GB")


if __name__ == "__main__":
    against_glmnet(scaled(ROWS, WARM_UP), "gaussian", 20)
    against_glmnet(scaled(BINOMIAL_ROWS, WARM_UP), "binomial", 2)
    memory(scaled(ROWS, WARM_UP))
