"""Watches scikit-learn's estimators, those built on them, its metrics and its split."""

from __future__ import annotations

import functools
import itertools
import math
import sys
import weakref
from collections.abc import Collection
from typing import Any

from .probe_guesses import Guesses, Maker, settings_of
from .probe_report import Entry, Report, call_site, library_entry, remember
from .probe_rows import FittedRows
from .probe_spies import spy_on, spy_on_decorated, spy_on_method
from .probe_splits import is_labelled, measure_sides, measure_split
from .probe_tables import is_frame, length
from .probe_targets import Target

_LIBRARIES = ("sklearn.", "xgboost.", "lightgbm.", "imblearn.")
_FITS = ("fit", "fit_transform", "fit_predict", "fit_resample")
_PREDICTIONS = ("predict", "predict_proba", "decision_function")
_USES = (*_PREDICTIONS, "score", "transform")
_OF_CLASSES = (
    *("accuracy_score", "balanced_accuracy_score", "precision_score", "recall_score", "f1_score"),
    *("roc_auc_score", "average_precision_score", "log_loss", "brier_score_loss"),
    *("matthews_corrcoef", "cohen_kappa_score"),
)
_OF_QUANTITIES = (
    *("r2_score", "explained_variance_score", "mean_squared_error", "root_mean_squared_error"),
    *("mean_absolute_error", "mean_absolute_percentage_error", "mean_squared_log_error"),
)
# A longer fit's index and target are not kept, so a split of it that was made by hand goes unseen.
_KEPT_ROWS = 200_000
# Of a tuning loop's models only the first are scored, which leaves room for the final score.
_RIVALS = 3


class _Fit:
    def __init__(self, number: int, estimator: Any, data: Any, y: Any, rows: int) -> None:
        self.number = number
        self.estimator = weakref.ref(estimator)
        self.rows = rows
        self.content: FittedRows | None = None
        is_kept = is_labelled(data) and length(y) == rows <= _KEPT_ROWS
        self.index: Any = data.index if is_kept else None
        self.y = y.copy() if is_kept and hasattr(y, "copy") else None


class Models:
    def __init__(self, coded: Collection[str]) -> None:
        self._coded = coded
        self._watched: weakref.WeakSet[Any] = weakref.WeakSet()
        self._numbers = itertools.count(1)
        self._fits: dict[int, _Fit] = {}
        self._latest = Maker()
        self._guesses = Guesses()
        self._scores: dict[tuple[Any, ...], Entry] = {}
        self._sides: list[Any] = []
        # Whether each split, known by its sizes and first training rows, was measured in full.
        self._splits: dict[tuple[Any, ...], bool] = {}

    def watch(self) -> None:
        """Watches whatever has been imported since the last call."""
        base = getattr(sys.modules.get("sklearn.base"), "BaseEstimator", None)
        pending = [base] if base else []
        while pending:
            estimator = pending.pop()
            pending += estimator.__subclasses__()
            for owner in () if estimator in self._watched else estimator.__mro__:
                if owner.__module__.startswith(_LIBRARIES) and self._is_new(owner):
                    for name in _FITS:
                        spy_on_method(owner, name, self._fit)
                    for name in _USES:
                        spy_on_method(owner, name, functools.partial(self._use, name))

        for name in (*_OF_CLASSES, *_OF_QUANTITIES):
            metric = getattr(sys.modules.get("sklearn.metrics"), name, None)
            if metric and self._is_new(metric):
                spy_on_decorated(metric, functools.partial(self._metric, name), inside="score")

        module: Any = sys.modules.get("sklearn.model_selection._split")
        if hasattr(module, "train_test_split") and self._is_new(module):
            spy_on_decorated(module.train_test_split, self._split)
            module._safe_indexing = spy_on(module._safe_indexing, self._side, "train_test_split")

    def _is_new(self, thing: Any) -> bool:
        is_new = thing not in self._watched
        self._watched.add(thing)
        return is_new

    def _fit(self, report: Report, estimator: Any, /, *args: Any, **kwargs: Any) -> Any:
        self._fits.pop(id(estimator), None)
        data, y = _pair(args, kwargs, "X", "y")
        rows = length(data)
        name = _name(estimator)
        entry = report.call("fits", name) if rows else None
        if entry is None or rows is None:
            return None
        fit = _Fit(next(self._numbers), estimator, data, y, rows)
        shape: Any = getattr(data, "shape", ())
        entry.update(estimator=type(estimator).__name__, fit=fit.number, rows=rows)
        entry["columns"] = shape[1] if len(shape) > 1 else 1
        entry["coded"] = [one for one in self._coded if is_frame(data) and one in data.columns]
        # Before the fit, which may change the rows in place.
        fit.content = report.attempt(FittedRows, data, rows)

        def finish(_: Any) -> None:
            remember(self._fits, id(estimator), fit)
            entry["predicts"] = hasattr(estimator, "predict")
            entry["unsupervised"] = (entry["predicts"] and y is None) or None
            report.add("fits", entry)
            classify = hasattr(estimator, "classes_") if entry["predicts"] else None
            target = Target.of(y, classify)
            if target:
                entry["target"] = target.entry()
                entry["determinedBy"] = target.determined_by(data) if entry["predicts"] else None

        return finish

    def _use(
        self, method: str, report: Report, estimator: Any, /, *args: Any, **kwargs: Any
    ) -> Any:
        maker = self._latest = Maker(_name(estimator), settings_of(estimator))
        measure = self._measure_use(method, report, estimator, _pair(args, kwargs, "X", "y")[0])

        def finish(result: Any) -> None:
            if measure:
                measure()
            if method in _PREDICTIONS:
                self._guesses.add(maker, method, result)

        return finish

    def _measure_use(self, method: str, report: Report, estimator: Any, data: Any) -> Any:
        fit = self._fits.get(id(estimator))
        rows = length(data)
        if fit is None or fit.estimator() is not estimator or rows is None:
            return None
        entry = report.call("uses", self._latest.name, method, fit.number, rows)
        if entry is None:
            return None
        entry.update(estimator=type(estimator).__name__, fit=fit.number, method=method)
        entry.update(rows=rows, fittedRows=fit.rows)
        entry["overlap"] = fit.content and report.attempt(fit.content.overlap, data, rows)

        def finish() -> None:
            report.add("uses", entry)
            if fit.index is not None and method != "transform" and is_labelled(data):
                self._sides_of(report, entry, fit, data)

        return finish

    def _sides_of(self, report: Report, use: Entry, fit: _Fit, data: Any) -> None:
        sizes = {"by": "fit", "trainRows": fit.rows, "testRows": len(data)}
        is_known = self._splits.get((fit.rows, len(data), *fit.index[:5]))
        if is_known or any(sizes.items() <= one.items() for one in report.lists.get("splits", ())):
            return
        sides = measure_sides(report, fit.index, fit.y, data)
        if sides is not None:
            report.add("splits", {"line": use["line"], "within": use["within"], **sizes, **sides})

    def _metric(self, name: str, report: Report, /, *args: Any, **kwargs: Any) -> Any:
        truth, guesses = _pair(args, kwargs, "y_true", "y_pred", "y_score", "y_proba")
        rows = length(truth)
        in_score = report.inside == "score"
        # A library that scores a model has only just used it.
        maker = self._latest if in_score or library_entry() else self._guesses.maker(guesses)
        identity = (name, maker, rows, call_site())
        line, model = report.line(), maker.name.rpartition(" ")[2] or None
        key = (line, *identity)
        alike = {"line": line, "name": name, "model": model, "rows": rows}.items()
        rivals = [one for one in report.lists.get("metrics", ()) if model and alike <= one.items()]
        if len(rivals) >= _RIVALS and not any(one is self._scores.get(key) for one in rivals):
            return None
        entry = report.call("metrics", *identity) if rows else None
        if entry is None:
            return functools.partial(_average, self._scores[key]) if key in self._scores else None
        remember(self._scores, key, entry)
        entry["model"] = model
        if in_score:
            entry["estimator"] = maker.name.partition(" ")[0]
            entry["within"] = None if entry["within"] == "score" else entry["within"]

        def finish(value: Any) -> None:
            if getattr(value, "ndim", 0) or not math.isfinite(value):
                return
            entry.update(name=name, value=float(value), rows=rows)
            report.add("metrics", entry)
            target = Target.of(truth, name in _OF_CLASSES)
            if target:
                entry.update(target=target.entry(), baseline=target.baseline(name, kwargs))
            if target and target.classes and not in_score:
                guessed = Target.of(guesses, False)
                labels = guessed and set(guessed.values[:1000].tolist())
                entry["hardLabels"] = bool(labels and labels <= {*target.classes, 0, 1})

        return finish

    def _split(self, report: Report, /, *arrays: Any, **_: Any) -> Any:
        self._sides = []
        entry = report.call("splits") if arrays and length(arrays[0]) else None

        def finish(_: Any) -> None:
            (train, test), self._sides = self._sides[:2], []
            if entry:
                entry.update(by="train_test_split", trainRows=len(train), testRows=len(test))
                report.add("splits", entry)
                entry.update(measure_split(report, arrays, train, test))
            labelled = next(filter(is_labelled, arrays), None)
            if entry and labelled is not None:
                # One whole frame does not show the target, which its entities may share.
                is_complete = bool(entry["target"] or not entry.get("entity"))
                key = (len(train), len(test), *labelled.index[train[:5]])
                remember(self._splits, key, is_complete)

        return finish

    def _side(self, report: Report, /, *args: Any, **_: Any) -> None:
        if report.inside == "train_test_split":
            self._sides.append(args[1])


def _average(entry: Entry, value: Any) -> None:
    """Takes a line's next score into its mean, as cross-validation does with its folds."""
    if "value" in entry and "times" in entry and math.isfinite(value):
        mean: Any = entry.get("mean", entry["value"])
        entry["mean"] = mean + (float(value) - mean) / entry["times"]


def _name(estimator: Any) -> str:
    """Pipelines and wrappers in a loop over models differ only in the model inside."""
    parts = getattr(estimator, "__dict__", {})
    inner = parts["steps"][-1][1] if parts.get("steps") else parts.get("regressor")
    return type(estimator).__name__ + ("" if inner is None else f" {_name(inner)}")


def _pair(args: tuple[Any, ...], kwargs: dict[str, Any], *names: str) -> tuple[Any, Any]:
    """The first two arguments, however they were passed."""
    values = [*args, *(kwargs[name] for name in names if name in kwargs), None, None]
    return values[0], values[1]
