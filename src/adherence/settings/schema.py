"""Every setting, with its type, allowed values, default and meaning.

After a change here, run `python -m adherence.settings.generate`.
"""

from typing import Annotated, ClassVar, Literal, get_args

from pydantic import Field

from adherence.settings.base import LONGEST_PERIOD_DAYS, Analysis, Day, Days, Section
from adherence.settings.classifiers import ClassifierAnalysis
from adherence.settings.cohorts import Cohorts
from adherence.settings.databases import InputDatabase, PublishDatabase
from adherence.settings.lasso import LassoAnalyses
from adherence.settings.longitudinal import HeartAttack, JointModel, MixedModel, SurvivalModel, VisitFollowUp
from adherence.settings.measures import Cma, Episodes, Regimen
from adherence.settings.mems import BaselineTable, Clustering, Mems
from adherence.settings.regression import Effect, Regression
from adherence.small_cells import FEWEST

DateOrder = Literal["month_first", "day_first"]
Threshold = Annotated[float, Field(gt=0, le=1)]


class Measurement(Section):
    as_of_date: Day | None = None
    """The last day measured. Later claims are out of range. Cap openings and study tables are not cut by it.
    Unset: [where the claims' normal volume ends](measures.md#the-as-of-date)."""
    period_start: Day | None = None
    """The first day of one study period, of up to 10,000 days. Part D always uses calendar years.
    Unset: one period for each calendar year."""
    period_end: Day | None = None
    """The last day of that period. Set both or neither."""
    lookback_days: int = Field(default=180, ge=0, le=LONGEST_PERIOD_DAYS)
    """Fills this long before a period carry their supply into it."""
    termination_gap_days: int = Field(default=60, ge=1, le=100_000)
    """This many uncovered days in a row are a stop."""
    due_soon_days: int = Field(default=14, ge=0, le=90)
    """A member whose supply ends within this many days is due soon on the [outreach list](plan-operations.md#outreach)."""
    scorecard_minimum_patients: int = Field(default=20, ge=FEWEST, le=1_000_000)
    """A provider with fewer patients in a measure is never flagged on a [scorecard](scorecards.md)."""
    holdout_share: float = Field(default=0, ge=0, lt=1)
    """The share of members who are [kept off the call list](calls.md#the-holdout), to measure what calls achieve."""
    adherence_thresholds: dict[str, Threshold] = Field(default={"default": 0.80, "antiretrovirals": 0.95})
    """The PDC that counts as adherent, by drug class. A number alone sets `default`. Part D always uses 0.80."""
    washout_days: int = Field(default=180, ge=0, le=LONGEST_PERIOD_DAYS)
    """A [new user](research-measures.md#persistence) was enrolled this long, with no fill in the class, before
    the first."""
    adjust_for_stays: bool = False
    """[Take inpatient and SNF days out of study PDC](research-measures.md#hospital-stays)."""
    initiation_days: Days = 30
    """A [prescription](research-measures.md#initiation) filled within this many days was filled in time."""
    antiretroviral_agents: Annotated[int, Field(ge=1, le=10)] | None = None
    """[Agents that a covered day needs](research-measures.md#antiretrovirals). Unset: three, or two with an
    integrase or protease inhibitor."""
    regimens: dict[str, Regimen | None] = Field(
        default={"cardiometabolic": ["diabetes", "ras_antagonists", "statins"]}
    )
    """Named lists of [drug classes or ingredients that are taken together](research-measures.md#regimens)."""
    cma: Cma = Cma()
    """The windows and carry-over of [CMA1 to CMA9](research-measures.md#cma1-to-cma9)."""
    episodes: Episodes = Episodes()
    """What ends a [treatment episode](research-measures.md#treatment-episodes)."""
    months_until_lost: int = Field(default=3, ge=1, le=120)
    """Someone more than this many months past a due refill or visit is [lost to follow-up](survival.md)."""
    heart_attack: HeartAttack = HeartAttack()
    """[Survival after a heart attack](survival.md), by medication."""
    cohorts: Cohorts = Field(default={})
    """Named [cohorts](cohorts.md), each followed from its members' own index dates."""
    mems: Mems = Mems()
    """How [pill-cap openings](mems.md#settings) become doses."""

    mistakes: ClassVar[dict[str, str]] = {
        "set both period_start and period_end, or neither": "(not given.period_start) != (not given.period_end)",
        "period_end is before period_start": "given.period_start and day(given.period_end) < day(given.period_start)",
        f"period_start to period_end is over the limit of {LONGEST_PERIOD_DAYS} days": (
            f"given.period_start and day(given.period_end) - day(given.period_start) >= {LONGEST_PERIOD_DAYS}"
        ),
    }


class Reading(Section):
    columns: dict[str, dict[str, str | list[str]]] = Field(default={})
    """For each input, our column name to your heading, or to a list of headings."""
    values: dict[str, dict[str, dict[str, str | bool | int | None]]] = Field(default={})
    """For each input and column, your codes to ours."""
    ignore_columns: dict[str, str | list[str]] = Field(default={})
    """For each input, headings that are not to be read, although they look as if they matter."""
    eligibility_through: Day | None = None
    """The last day that the eligibility files speak for. Unset: read off the data."""
    date_order: DateOrder | dict[str, DateOrder] | None = None
    """For all inputs, or by input as in `{eligibility: day_first}`. Unset: read off the values."""
    decimal_mark: Literal["point", "comma"] | None = None
    """The mark before a number's decimals. Unset: read off the values."""
    max_rejected_share: float = Field(default=0.05, ge=0, le=1)
    """The run fails if more of any one input's rows are unusable."""
    input_tables: dict[str, str] = Field(default={})
    """The table or query for each input or study table in `input_database`. Without that setting: the model or table
    for each input [in a project that installs this one](dbt.md#as-a-package), and on Spark."""
    input_database: InputDatabase | None = None
    """The [database that `input_tables` are read from](databases.md#reading-inputs)."""
    publish_tables: list[str] = Field(default=[])
    """Your own tables in the input folder, such as names and phone numbers, to
    [publish in the schema `inputs`](calls.md#names-and-phone-numbers)."""


class Analyses(Section):
    """Only Python models, and models that refer to an analysis's data, may read these."""

    predict: bool = True
    """Fit the built-in [predictors of PDC and each member's risk](prediction.md)."""
    lasso: LassoAnalyses = Field(default={})
    """Named [lasso analyses](lasso.md)."""
    classifiers: dict[str, ClassifierAnalysis] = Field(default={})
    """Named [classifier studies](classifiers.md)."""
    regressions: dict[str, Regression] = Field(default={})
    """Named [linear, logistic, Poisson and gamma regressions](regression.md)."""
    effects: dict[str, Effect] = Field(default={})
    """Named [effects of a treatment](effects.md), by propensity weighting or matching."""
    mixed_models: dict[str, MixedModel] = Field(default={})
    """Named [mixed-effects models](mixed-models.md)."""
    joint_models: dict[str, JointModel] = Field(default={})
    """Named [joint models](joint-models.md) of a marker and an event."""
    survival_models: dict[str, SurvivalModel] = Field(default={})
    """Named [Kaplan-Meier curves, log-rank tests and Cox models](survival.md)."""
    visit_follow_up: dict[str, VisitFollowUp] = Field(default={})
    """Named tables of visits from which to derive [loss to follow-up](survival.md)."""
    baseline_tables: dict[str, BaselineTable] = Field(default={})
    """Named tables of [baseline characteristics](baseline-tables.md)."""
    clustering: Clustering = Clustering()
    """How [adherence types](mems.md#settings) are found."""


class Running(Section):
    """These change how a build runs, and never what it holds."""

    accept_changes: bool = False
    """Publish although closed months shrank. `adherence run --accept-changes` sets it for one run."""
    publish_database: PublishDatabase | None = None
    """The [PostgreSQL schema that also receives the marts](databases.md#publishing-the-marts)."""
    memory_limit: Annotated[str, Field(pattern=r"(?i)^\d+(\.\d+)? ?[KMGT]i?B$")] | None = None
    """DuckDB's limit, such as `8GB`. Past it, DuckDB spills to the output folder. The Python fits are not held
    to it. Unset: 80% of the machine's memory."""
    threads: Annotated[int, Field(ge=1, le=1024)] | None = None
    """DuckDB's threads. It also limits the pill-cap fits' threads and a classifier study's processes.
    With 1, models are built one at a time, and fits stay in the run's own process. Unset: one for each core."""


class Settings(Measurement, Reading, Analyses, Running):
    """Each base class is a part of the settings page."""


# The settings that hold named analyses, such as `lasso`.
ANALYSIS_KINDS = [
    name
    for name, field in Analyses.model_fields.items()
    if any(issubclass(held, Analysis) for held in get_args(field.annotation))
]
