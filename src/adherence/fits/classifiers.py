"""The named classifier studies."""

from typing import TYPE_CHECKING

import pyarrow as pa
from duckdb import DuckDBPyRelation

from adherence.fits.cache import Fit
from adherence.fits.results import Results, naming, pack, tables_of
from adherence.job import Job
from adherence.settings.classifiers import ClassifierAnalysis

if TYPE_CHECKING:
    from adherence.stats.classifiers.study import StudyPlan


def fit_analyses(job: Job) -> pa.Table:
    fits = {}
    for name, analysis in job.settings.classifiers.items():
        with naming("classifiers", name):
            options = _without_other_labels(job, analysis, job.rows(analysis)[0].columns)
            has_order = job.is_study(analysis.data) and not analysis.where
            fits[name] = Fit(
                _fit, options, *tables_of(job, analysis), has_order, threads=job.settings.threads
            )
    # A lone study makes its own plan before anything else.
    check = (lambda options, table, _: _plan(options, table)) if len(fits) > 1 else None
    return pack(job, "classifiers", fits, check=check)


def _plan(options: ClassifierAnalysis, table: DuckDBPyRelation) -> "StudyPlan":
    from adherence.stats.classifiers.study import StudyPlan  # a run with nothing to fit is spared the import

    return StudyPlan(table.to_arrow_table(), options)


def _fit(
    options: ClassifierAnalysis, table: DuckDBPyRelation, has_order: bool, threads: int | None
) -> Results:
    study = _plan(options, table).run(threads)
    if not has_order:
        study.predictions["row_number"] = None
    return vars(study)


def _without_other_labels(job: Job, analysis: ClassifierAnalysis, columns: list[str]) -> ClassifierAnalysis:
    """What another analysis of the same table predicts is an outcome too, and no feature unless asked."""
    if analysis.other_labels_as_features:
        return analysis
    same_table = [other for other in job.settings.classifiers.values() if other.data == analysis.data]
    labels = {label for other in same_table for label in other.label if label in columns}
    others = sorted(labels - {*analysis.label, *(analysis.features or [])})
    return analysis.model_copy(update={"exclude": [*analysis.exclude, *others]})
