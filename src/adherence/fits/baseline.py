"""The `baseline_tables` analyses."""

import pyarrow as pa

from adherence.fits.results import Results, pack_each
from adherence.job import Job
from adherence.settings.mems import BaselineTable
from adherence.stats.baseline import baseline_table


def describe_tables(job: Job) -> pa.Table:
    def describe(_: str, analysis: BaselineTable) -> Results:
        options = analysis.model_dump(exclude={"data"})
        return {"characteristics": baseline_table(job.table(analysis.data).df(), **options)}

    return pack_each("baseline_tables", job.settings.baseline_tables, describe)
