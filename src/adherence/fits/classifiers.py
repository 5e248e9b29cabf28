"""The named classifier studies."""

import pyarrow as pa

from adherence.fits.results import Results, naming, pack_each
from adherence.job import Job
from adherence.settings.classifiers import ClassifierAnalysis


def fit_analyses(job: Job) -> pa.Table:
    # Every analysis is checked before any is fitted, as fitting takes minutes.
    plans = {}
    for name, analysis in job.settings.classifiers.items():
        from adherence.stats.classifiers.study import StudyPlan  # a run with none is spared the import

        with naming("classifiers", name):
            table = job.table(analysis.data).to_arrow_table()
            plans[name] = StudyPlan(table, _without_other_labels(job, analysis, table.column_names))

    def fit(name: str, analysis: ClassifierAnalysis) -> Results:
        study = plans[name].run(job.settings.threads)
        if not job.is_study(analysis.data):
            study.predictions["row_number"] = None
        return vars(study)

    return pack_each("classifiers", job.settings.classifiers, fit)


def _without_other_labels(job: Job, analysis: ClassifierAnalysis, columns: list[str]) -> ClassifierAnalysis:
    """What another analysis of the same table predicts is an outcome too, and no feature unless asked."""
    if analysis.other_labels_as_features:
        return analysis
    same_table = [other for other in job.settings.classifiers.values() if other.data == analysis.data]
    labels = {label for other in same_table for label in other.label if label in columns}
    others = sorted(labels - {*analysis.label, *(analysis.features or [])})
    return analysis.model_copy(update={"exclude": [*analysis.exclude, *others]})
