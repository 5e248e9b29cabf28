"""The whole study, from a table to tables of results."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import InitVar, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from pydantic import ValidationError
from threadpoolctl import threadpool_limits

from adherence.errors import InputError
from adherence.stats.classifier_options import StudyOptions
from adherence.stats.classifiers.dataset import Dataset, Prepared, prepare
from adherence.stats.classifiers.leaks import giveaway_note
from adherence.stats.classifiers.metrics import (
    FALSE_POSITIVE_RATES,
    MEASURES,
    Scores,
    calibration_bins,
    score_predictions,
)
from adherence.stats.classifiers.pipeline import Combination, Training, combinations
from adherence.stats.classifiers.rankers import best_first
from adherence.stats.classifiers.validation import GridResult, calibrate, choose, cross_validate, nest
from adherence.stats.display import Printed, axes_for
from adherence.stats.tables import Table, row_labels

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Row = dict[str, Any]


@dataclass(frozen=True)
class Chosen:
    """A label's chosen combination, with all the labelled rows to train it on and its held-out probabilities."""

    prepared: Prepared
    training: Training
    combination: Combination
    held_out: np.ndarray

    def predict(self, X: np.ndarray, keys: pd.DataFrame) -> pd.DataFrame:
        """One row for each row of `X` and class, after the columns of `keys`."""
        data = self.prepared.data
        votes = calibrated = np.empty((0, len(data.classes)))
        if len(X):
            with threadpool_limits(1):
                votes = self.training.predict([self.combination], X)[0]
                calibrated = calibrate(self.held_out, data.y, votes)
        return keys.take(np.arange(len(X)).repeat(len(data.classes))).assign(
            class_name=np.tile(data.classes, len(X)),
            probability=calibrated.ravel(),
            is_predicted=(votes.argmax(axis=1)[:, None] == np.arange(len(data.classes))).ravel(),
        )


class _WithModels(Printed):
    # A slot, so that `vars(study)` is the tables alone.
    __slots__ = ("_chosen",)
    _chosen: list[Chosen]


@dataclass(frozen=True, repr=False)
class Study(_WithModels):
    """Each table has a `label` column, and the columns of the mart `classifier_<name>`."""

    choice: pd.DataFrame
    scores: pd.DataFrame
    class_scores: pd.DataFrame
    confusion: pd.DataFrame
    roc: pd.DataFrame
    calibration: pd.DataFrame
    features: pd.DataFrame
    rankings: pd.DataFrame
    predictions: pd.DataFrame
    chosen: InitVar[list[Chosen]]

    def __post_init__(self, chosen: list[Chosen]) -> None:
        object.__setattr__(self, "_chosen", chosen)

    def predict(self, table: Table) -> pd.DataFrame:
        """As `predictions`, for any rows that have the features: one row for each label, row and class."""
        keys = pd.DataFrame(index=row_labels(table))
        return pd.concat(
            model.predict(model.prepared.encode(table), keys.assign(label=model.prepared.data.label))
            for model in self._chosen
        )

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """The ROC curve of each label and class under nested cross-validation."""
        ax = axes_for(ax, xlabel="False positive rate", ylabel="Sensitivity")
        for (label, name), rows in self.roc[self.roc["stage"] == "nested"].groupby(["label", "class_name"]):
            ax.plot(rows["false_positive_rate"], rows["true_positive_rate"], label=f"{label}: {name}")
        ax.plot([0, 1], [0, 1], color="grey", linewidth=0.8)
        ax.legend()
        return ax

    def _parts(self) -> list[str | pd.DataFrame | None]:
        shown = [
            "label",
            "classifier",
            "ranker",
            "rows_labelled",
            "nested_accuracy",
            "majority_accuracy",
            "nested_auc",
        ]
        notes = [f"{label}: {note}" for label, note in self.choice[["label", "note"]].dropna().to_numpy()]
        return ["Classifier study, by nested cross-validation", self.choice[shown], *notes]


def run_study(table: Table, label: str | list[str], *, jobs: int | None = None, **settings: Any) -> Study:
    """Compare classifiers for each label, choose one, estimate the choice, and predict unlabelled rows.

    `settings` are those of `StudyOptions`. `jobs` limits the processes; it never changes a result.
    """
    try:
        options = StudyOptions.model_validate({"label": label, **settings})
    except ValidationError as error:
        problem = error.errors()[0]
        where = f"Setting `{problem['loc'][0]}`: " if problem["loc"] else ""
        raise InputError(f"{where}{problem['msg']}.") from None
    return StudyPlan(table, options).run(jobs)


class StudyPlan:
    """A study whose table has been checked against its options, with nothing fitted yet."""

    def __init__(self, table: Table, options: StudyOptions) -> None:
        self.options = options
        self.labels = [prepare(table, name, options) for name in options.label]
        for prepared in self.labels:
            # Refuses a class too small for the folds.
            prepared.data.folds(options.folds, np.random.default_rng([options.seed, 0]))

    def run(self, jobs: int | None = None) -> Study:
        parts, chosen = defaultdict(list), []
        for prepared in self.labels:
            with threadpool_limits(1):  # on fits this small, further threads only wait
                tables, model = _study(prepared, self.options, jobs)
            chosen.append(model)
            for name, frame in tables.items():
                parts[name].append(frame.assign(label=prepared.data.label)[["label", *frame.columns]])
        return Study(
            **{name: pd.concat(frames, ignore_index=True) for name, frames in parts.items()}, chosen=chosen
        )


def _study(
    prepared: Prepared, options: StudyOptions, jobs: int | None
) -> tuple[dict[str, pd.DataFrame], Chosen]:
    data, grid = prepared.data, combinations(options)
    result = cross_validate(data, grid, options, jobs)
    first = [combination.stage for combination in grid].index(grid[-1].stage)
    winner = first + choose(result.scores[first:], options.choose_by)
    nested = nest(data, grid[first:], result.fold, result.probabilities[first:], options, jobs)
    headline = score_predictions(data.y, nested.probabilities, nested.predicted)
    final = Training(data, np.ones(len(data.y), dtype=bool), options, options.seed)

    keyed = [
        (combination._asdict(), repeats) for combination, repeats in zip(grid, result.scores, strict=True)
    ]
    scores = pd.DataFrame([key | _spread([repeat.weighted for repeat in repeats]) for key, repeats in keyed])
    scores["is_chosen"] = scores.index == winner
    keyed.append((Combination("nested", "chosen", "chosen", grid[winner].smote)._asdict(), [headline]))
    by_fold = [
        score_predictions(data.y[test], nested.probabilities[test], nested.predicted[test]).weighted
        for test in (result.fold == number for number in range(options.folds))
    ]
    fold_spread = _spread(by_fold)
    choice = {
        **{name: getattr(grid[winner], name) for name in ("classifier", "ranker", "smote")},
        **{f"nested_{name}": value for name, value in headline.weighted.items()},
        **{
            f"nested_{name}_se": fold_spread[f"{name}_sd"] / options.folds**0.5
            for name in ("accuracy", "auc")
        },
        **{f"grid_{name}": scores[name][winner] for name in ("accuracy", "auc")},
        "majority_accuracy": np.bincount(data.y).max() / len(data.y),
        "candidates": len(grid) - first,
        "folds": options.folds,
        "repeats": options.repeats,
        "rows_labelled": len(data.y),
        "rows_unlabelled": len(prepared.unlabelled),
        "rows_imputed": np.isnan(data.X).any(axis=1).sum(),
        "note": giveaway_note(prepared.features),
    }
    tables = {
        name: pd.DataFrame([key | row for key, repeats in keyed for row in rows(data.classes, repeats)])
        for name, rows in {"class_scores": _class_scores, "confusion": _confusion, "roc": _roc}.items()
    }
    chosen = Chosen(prepared, final, grid[winner], result.probabilities[winner])
    tables |= {
        "choice": pd.DataFrame([choice]),
        "scores": scores,
        "calibration": _calibration(data, nested.probabilities),
        "features": prepared.features,
        "rankings": _rankings(data, final, result, options),
        "predictions": chosen.predict(prepared.unlabelled, prepared.unlabelled_keys),
    }
    return tables, chosen


def _spread(repeats: list[dict[str, float]]) -> Row:
    """Each measure's mean and standard deviation. One repeat has no deviation."""
    values = np.array([list(repeat.values()) for repeat in repeats])
    deviations = values.std(axis=0, ddof=1) if len(values) > 1 else np.full(values.shape[1], np.nan)
    names = [*repeats[0], *(f"{name}_sd" for name in repeats[0])]
    return dict(zip(names, [*values.mean(axis=0), *deviations], strict=True))


def _class_scores(classes: list[str], repeats: list[Scores]) -> Iterator[Row]:
    for k, name in enumerate(classes):
        values = [{measure: repeat.by_class[measure][k] for measure in MEASURES} for repeat in repeats]
        yield {"class_name": name, "row_count": repeats[0].confusion[k].sum(), **_spread(values)}


def _confusion(classes: list[str], repeats: list[Scores]) -> Iterator[Row]:
    for (actual, predicted), count in np.ndenumerate(np.mean([r.confusion for r in repeats], axis=0)):
        yield {"actual_class": classes[actual], "predicted_class": classes[predicted], "mean_count": count}


def _roc(classes: list[str], repeats: list[Scores]) -> Iterator[Row]:
    for (k, point), rate in np.ndenumerate(np.mean([repeat.roc for repeat in repeats], axis=0)):
        false_rate = FALSE_POSITIVE_RATES[point]
        yield {"class_name": classes[k], "false_positive_rate": false_rate, "true_positive_rate": rate}


def _calibration(data: Dataset, probabilities: np.ndarray) -> pd.DataFrame:
    rows = [
        (name, number, *group)
        for k, name in enumerate(data.classes)
        for number, group in enumerate(calibration_bins(data.y == k, probabilities[:, k]), start=1)
    ]
    return pd.DataFrame(
        rows, columns=["class_name", "bin", "row_count", "mean_probability", "observed_share"]
    )


def _rankings(data: Dataset, final: Training, result: GridResult, options: StudyOptions) -> pd.DataFrame:
    rows = []
    for ranker, scores in final.rankings.items():
        selected = final.columns(ranker)
        for rank, column in enumerate(best_first(scores), start=1):
            share = result.selected[ranker, column] / (options.folds * options.repeats)
            rows.append((ranker, data.names[column], scores[column], rank, column in selected, share))
    return pd.DataFrame(rows, columns=["ranker", "feature", "score", "rank", "is_selected", "selected_share"])
