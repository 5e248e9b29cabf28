"""Adherence types from cap curves or from monthly PDC: their members, centres and scores."""

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation

from adherence.fits.results import Results, pack_one
from adherence.job import Job
from adherence.settings.mems import Clustering
from adherence.stats import mems
from adherence.stats.mems.curves import PERCENTS, stretch
from adherence.stats.mems.labels import merge_label

# Monthly PDC is not smoothed as a fitted curve is: one refill that is five days late moves it by this much.
MONTHLY_NOISE = 0.15
_PDC_KEY = "person_id, drug_class, period_start"
_BATCH = 20_000


def cluster_cap_curves(job: Job, curves: DuckDBPyRelation) -> pa.Table:
    keys = curves.select("person_id").distinct().order("person_id").to_arrow_table()
    points = curves.order("person_id, percent_of_time").select("share_of_doses").to_arrow_table()
    shares = points.column(0).to_numpy().reshape(-1, len(PERCENTS))
    return pack_one(job, "mems_clusters", _cap_types, job.settings.clustering, keys, shares)


def cluster_monthly_pdc(job: Job, pdc: DuckDBPyRelation, monthly: DuckDBPyRelation) -> pa.Table:
    """Each row of `pdc` is one curve: its observed months, stretched to 20 points as a cap's follow-up is."""
    keys = pdc.select(_PDC_KEY).order(_PDC_KEY).to_arrow_table()
    [(months,)] = pdc.aggregate(
        "coalesce(max(date_diff('month', period_start, period_end)) + 1, 0)"
    ).fetchall()
    numbered = job.session.from_arrow(keys.append_column("row_index", pa.array(np.arange(len(keys)))))
    cells = monthly.join(numbered, _PDC_KEY).select(
        "row_index, date_diff('month', period_start, month_start), pdc"
    )
    values = np.full((len(keys), months), np.nan, np.float32)
    for batch in cells.to_arrow_reader():
        rows, columns, shares = (column.to_numpy() for column in batch.columns)
        values[rows, columns] = shares

    observed = np.isfinite(values).sum(axis=1)
    kept = np.flatnonzero(observed >= job.settings.clustering.least_months)
    curves = np.empty((len(kept), len(PERCENTS)), np.float32)
    for length in np.unique(observed[kept]):
        alike = np.flatnonzero(observed[kept] == length)
        for some in np.array_split(alike, 1 + len(alike) // _BATCH):
            series = values[kept[some]]
            curves[some] = stretch(series[np.isfinite(series)].reshape(-1, length))
    # The curves are the fit's argument, as they are far quicker to recognise than the months behind them.
    return pack_one(job, "pdc_types", _pdc_types, job.settings.clustering, keys.take(kept), curves)


def _cap_types(settings: Clustering, keys: pa.Table, curves: np.ndarray) -> Results:
    from adherence.stats.mems.mixture import NOISE

    return _find_types(settings, keys, curves, NOISE, size="subjects", centre="share_of_doses")


def _pdc_types(settings: Clustering, keys: pa.Table, curves: np.ndarray) -> Results:
    return _find_types(settings, keys, curves, MONTHLY_NOISE, size="members", centre="pdc")


def _find_types(
    settings: Clustering, keys: pa.Table, curves: np.ndarray, noise: float, *, size: str, centre: str
) -> Results:
    """`size` and `centre` are what the marts call a cluster's count and its mean curve."""
    if not len(keys):
        return {}
    found = mems.cluster_curves(curves, noise=noise, **settings.search())
    labels, count = pa.array(found.labels), len(found.labels)
    cluster_of_point = np.repeat(np.arange(count), len(PERCENTS))
    parts = {
        "members": dict(zip(keys.column_names, keys.columns, strict=True))
        | {
            "cluster": found.clusters,
            "best_cluster": found.best_clusters,
            "label": labels.take(found.clusters - 1),
            "merged_label": pa.array(map(merge_label, found.labels)).take(found.clusters - 1),
            "probability": found.probabilities,
            "distance": found.distances,
        },
        "centres": {
            "cluster": cluster_of_point + 1,
            "label": labels.take(cluster_of_point),
            size: np.bincount(found.clusters - 1)[cluster_of_point],
            "percent_of_time": np.tile(PERCENTS, count),
            centre: found.centres.ravel(),
        },
        "scores": {name: pa.array(values) for name, values in found.scores.items()},
    }
    return {kind: pa.table(columns) for kind, columns in parts.items()}
