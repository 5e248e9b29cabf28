"""The analyses of `mixed_models`."""

import pyarrow as pa

from adherence.fits.longitudinal.reading import filtered, in_days, narrowed
from adherence.fits.results import Results, pack_each
from adherence.job import Job
from adherence.settings.longitudinal import MixedModel
from adherence.stats import longitudinal
from adherence.stats.longitudinal.support import subjects_apart


def fit_analyses(job: Job) -> pa.Table:
    return pack_each("mixed_models", job.settings.mixed_models, lambda _, spec: _fit(job, spec))


def _fit(job: Job, spec: MixedModel) -> Results:
    [table] = filtered([job.table(spec.data)], spec.where)
    table = in_days(table, spec.time, spec.origin)
    [table] = narrowed([table], [spec.subject, spec.time], {spec.formula: True, spec.random: False})
    options = spec.model_dump(include={"subject", "random", "time", "method", "keep_interactions_below"})
    fit = longitudinal.fit_mixed(table.to_arrow_table(), spec.formula, **options)
    return {
        "fits": fit.summary(),
        "coefficients": fit.coefficients().assign(
            subjects_apart=subjects_apart(fit.visits.fixed.x, fit.visits.owners)
        ),
        "term_tests": fit.term_tests(),
        "comparisons": fit.comparisons(),
        "variances": fit.variance_components(),
        "correlations": fit.correlations(),
        "random_effects": fit.random_effects(),
        "residuals": fit.residuals(),
        "trajectories": fit.trajectories(spec.profiles),
    }
