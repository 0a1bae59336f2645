"""Watches a replay, and keeps each model and its rows as they were when they were scored.

A trace function sees a call however the name was imported, even in the cell that imports it, and
leaves the libraries as they are.
"""

from __future__ import annotations

import copy
import os
import sys
import time
from collections.abc import Iterator
from typing import Any, Callable

from . import check_trials as trials
from .check_shifts import stepped
from .check_trials import Entry, quietly
from .check_values import Copies, columns_in, digest, flat, same, seen_share, size

# The variables that the replay's namespace gains.
KEPT, WATCH = "as_scored", "_muse_watch"

_USES = {"predict", "predict_proba", "decision_function", "score"}
_FOLDS = {"cross_val_score", "cross_validate"}
_READS = {"read_csv", "read_table", "read_excel", "read_parquet", "read_json", "read_feather"}
_LIBRARIES = ("sklearn.", "xgboost.", "lightgbm.", "imblearn.", "catboost.", "pandas.", "joblib.")
_DECORATORS = {"wrapper", "inner_f"}
# Loops that resample or tune would otherwise fill the memory with copies.
_MOST_USES, _MOST_TRIALS, _MOST_CALLS = 40, 60, 200


class _Use:
    """A model, as it was when it was given these rows."""

    def __init__(self, watch: _Watch, model: Any, data: Any) -> None:
        self.original, self.fit = model, watch.fits.get(id(model))
        self.model, self.data = copy.deepcopy(model), watch.copies.keep(data)
        self.names = trials.names_of(model, watch.namespace)
        self.row_names = trials.names_of(data, watch.namespace)
        self.answers = trials.answers_of(self.model, self.data)
        self.cell, self.scored, self.familiar = watch.cell, False, False


class _Watch:
    def __init__(self, namespace: dict[str, Any], metrics: list[str]) -> None:
        self.namespace, self.metrics = namespace, set(metrics)
        self.names = {"fit", "partial_fit", *_USES, *_FOLDS, *_READS, *metrics}
        self.cell, self.started, self.busy = "", time.time(), False
        self.blanks = 0
        # Where the current call is, and the trial that each such place made of each use.
        self.site: tuple[Any, ...] = ()
        self.made: dict[Any, Any] = {}
        self.draws: set[Any] = set()
        self.copies = Copies()
        self.fits: dict[int, Entry] = {}
        self.uses: list[_Use] = []
        self.trials: dict[Any, tuple[Entry, Entry]] = {}
        self.reads: list[Entry] = []
        self.tables: list[Entry] = []
        self.unseeded = self.partial = False
        self.library = quietly(_metrics_module) or {}

    def __call__(self, cell: str | None, blanks: int) -> Any:
        """Called with each cell's id and the blank lines at its top, and at the end with None."""
        sys.settrace(None)
        frames = {
            name: len(value)
            for name, value in self.namespace.items()
            if type(value).__name__ == "DataFrame" and not name.startswith("_")
        }
        self.tables.append({"cellId": self.cell, "rows": frames})
        if cell is None:
            return self.findings()
        self.cell, self.blanks = cell, blanks
        return sys.settrace(self.trace)

    def trace(self, frame: Any, event: str, _: Any) -> Any:
        if frame.f_code.co_name not in self.names or self.busy:
            return None
        caller = frame.f_back
        while caller and caller.f_code.co_name in _DECORATORS and _is_library(caller):
            caller = caller.f_back
        if not _is_library(frame) or caller is None or _is_library(caller):
            return None
        self.site = self.cell, *self.lines(caller)
        finish = quietly(self.enter, frame.f_code, dict(frame.f_locals))

        def leave(_: Any, event: str, result: Any) -> Any:
            if event == "return":
                self.busy = False
                if finish and result is not None:
                    quietly(finish, result)
            return leave

        self.busy, frame.f_trace_lines = True, False
        return leave

    def lines(self, frame: Any) -> Iterator[int]:
        """The notebook's lines that are running. The last is the cell's own."""
        while frame:
            if frame.f_globals is self.namespace:
                yield frame.f_lineno + self.blanks
            frame = frame.f_back

    def enter(self, code: Any, given: Entry) -> Callable[[Any], Any] | None:
        name = code.co_name
        args = [given[each] for each in code.co_varnames[: code.co_argcount]]
        if name in _READS:
            return lambda table: self.read(args[0], table)
        if name in _FOLDS:
            return lambda scores: self.folds(given["estimator"], given, scores)
        if name in self.metrics:
            if given.get("sample_weight") is not None or self.site in self.draws:
                return None
            keywords = code.co_varnames[2 : code.co_argcount + code.co_kwonlyargcount]
            usual = _defaults(name)
            options = {key: given[key] for key in keywords if given[key] is not usual.get(key)}
            return lambda _: self.metric(name, args[0], args[1], options)
        model = args[0]
        if name == "partial_fit":
            return lambda _: self.retrained(model, None)
        if not hasattr(model, "predict") or size(args[1]) < 2:
            return None
        if name == "fit":
            return self.fit(model, args[1], args[2], given.get("params", {}).get("groups"))
        if name == "score":
            return lambda value: self.score(model, args[1], args[2], value)
        return lambda _: self.use(model, args[1])

    def read(self, path: Any, table: Any) -> None:
        if isinstance(path, (str, os.PathLike)) and os.path.isfile(path):
            changed = os.path.getmtime(path)
            entry = {"path": os.fspath(path), "rows": len(table), "changedAt": changed * 1000}
            self.reads.append({**entry, "cellId": self.cell, "made": changed >= self.started})

    def fit(self, model: Any, data: Any, y: Any, groups: Any) -> Callable[[Any], None]:
        import numpy as np

        fit = {"of": model, "X_train": self.copies.keep(data), "y_train": self.copies.keep(y)}
        before = digest(np.random.get_state())

        def finish(_: Any) -> None:
            self.unseeded |= digest(np.random.get_state()) != before
            self.retrained(model, fit)
            self.fits.pop(id(model), None)
            self.fits[id(model)] = fit
            best = getattr(model, "best_estimator_", None)
            if best is not None:
                self.fits[id(best)] = fit
                given = {"X": data, "y": y, "cv": model.cv, "scoring": model.scoring}
                results, at = model.cv_results_, model.best_index_
                scores = [results[f"split{n}_test_score"][at] for n in range(model.n_splits_)]
                self.folds(best, {**given, "groups": groups}, scores)

        return finish

    def retrained(self, model: Any, fit: Entry | None) -> None:
        """The searches and pipelines that hold this model have learnt from other rows too."""
        for key, other in list(self.fits.items()):
            if trials.innermost(other["of"]) is not trials.innermost(model):
                continue
            if fit and getattr(other["of"], "best_estimator_", None) is model:
                self.fits[key] = {**fit, "of": other["of"]}
            elif not fit or other["X_train"] is not fit["X_train"]:
                del self.fits[key]

    def use(self, model: Any, data: Any) -> _Use | None:
        if not trials.is_genuine(model):
            return None
        use = _Use(self, model, data)
        for other in self.uses:
            answers = other.answers.values(), use.answers.values()
            if other.data is not use.data or not all(map(same, *answers)):
                continue
            use.familiar = True
            if other.original is model and other.fit is use.fit:
                self.uses.remove(other)
                use = other
                break
        self.uses = [*self.uses[-_MOST_USES:], use]
        return use

    def score(self, model: Any, data: Any, y: Any, value: Any) -> None:
        from sklearn import metrics

        use = self.use(model, data)
        if use is None:
            return
        scoring = getattr(model, "scoring", None) if hasattr(model, "best_estimator_") else None
        usual = "accuracy" if trials.describe_model(model)["classifier"] else "r2"
        scorer = metrics.get_scorer(scoring or usual)
        guess = use.answers["model.predict(X)"]
        if scorer._score_func.__name__ in ("roc_auc_score", "average_precision_score"):
            guess = use.answers["model.predict_proba(X)"][:, 1]
        if same(scorer._score_func(y, guess, **scorer._kwargs), value):
            self.metric(scorer._score_func.__name__, y, guess, scorer._kwargs)

    def metric(self, function: str, truth: Any, guess: Any, options: Entry) -> None:
        calls = trials.calls_of(function, truth, guess, options)
        alike = [use for use in reversed(self.uses) if size(use.data) == size(truth)]
        # People mix up the order of the two, which some metrics do not forgive.
        found = (
            (use, y, response)
            for y, guesses in ((truth, guess), (guess, truth))
            for use in alike
            for response in [trials.response_for(guesses, use.answers, y)]
            if response and (y is truth or not same(truth, guess))
        )
        use, y, response = next(found, (None, truth, None))
        if use is not None and y is truth:
            use, response = self.calibrated(use, alike, truth, guess) or (use, response)
        if use is None:
            use = self.suspect(alike, truth)
            use, response = (use and self.constant(use, guess)) or (use, None)
        if use is None:
            return
        swapped = y is not truth
        y, scale = trials.unlogged(y, response, self.namespace)
        entry = None if self.is_draw(use, y) else self.trial(use, y, self.cell)
        extra = {"response": response, "truth": scale, "swapped": swapped, "line": self.site[-1]}
        if entry and len(entry["calls"]) < _MOST_CALLS:
            entry["calls"] += [{**call, **extra} for call in calls]

    def calibrated(
        self, last: _Use, alike: list[_Use], truth: Any, guess: Any
    ) -> tuple[_Use, str | None] | None:
        """For a model that is given only another's output: that other, and the way from it."""
        if last.fit is None or getattr(last.data, "shape", ())[1:] not in ((), (1,)):
            return None
        learnt, values = last.fit["X_train"], flat(last.data)
        for use in alike:
            code = use is not last and trials.response_for(values, use.answers)
            if not code:
                continue
            last.scored = True
            if (seen_share(learnt, last.data) or 0) > 0.5:
                return use, None
            steps = stepped(last.model, code, values, guess)
            return use, steps or trials.response_for(guess, use.answers, truth)
        return None

    def is_draw(self, use: _Use, y: Any) -> bool:
        """Whether this place sets one use, or its redrawn rows, against ever new answers."""
        key = _key(use, y, self.cell)
        source = (id(use.original), id(use.fit)) if _is_resampled(use.data) else use
        first, is_own = self.made.setdefault((self.site, source), (key, key not in self.trials))
        if first != key:
            self.draws.add(self.site)
            if is_own:
                self.trials.pop(first, None)
        return bool(first != key)

    def suspect(self, alike: list[_Use], truth: Any) -> _Use | None:
        """For guesses that no model gave: the last real model that was trained, on those rows."""
        real = [fit for fit in self.fits.values() if not _is_dummy(fit["of"])]
        if not real:
            return None
        model, width = real[-1]["of"], getattr(real[-1]["X_train"], "shape", ())[1:]
        tables = [use.data for use in alike] or [
            value
            for name, value in self.namespace.items()
            if not name.startswith("_") and getattr(value, "shape", 0) == (size(truth), *width)
        ]
        return self.use(model, tables[0]) if tables else None

    def constant(self, use: _Use, guess: Any) -> tuple[_Use, str] | None:
        """For one answer that was repeated by hand: the dummy that learns it from the same rows."""
        from sklearn.dummy import DummyClassifier, DummyRegressor

        if use.fit is None or len(set(flat(guess).ravel().tolist())) != 1:
            return None
        is_classifier = trials.describe_model(use.model)["classifier"]
        regressors = [DummyRegressor(), DummyRegressor(strategy="median")]
        for dummy in [DummyClassifier()] if is_classifier else regressors:
            dummy.fit(use.fit["X_train"], use.fit["y_train"])
            response = trials.response_for(guess, trials.answers_of(dummy, use.data))
            if response:
                self.fits[id(dummy)] = {**use.fit, "of": dummy}
                return _Use(self, dummy, use.data), response
        return None

    def trial(self, use: _Use, y: Any, cell: str) -> Entry | None:
        key = _key(use, y, cell)
        if key not in self.trials and self.has_room():
            use.scored, fit = True, use.fit or {}
            entry = trials.describe(use.model, fit.get("X_train"), use.data, use.answers)
            entry.update(
                cellId=cell, names=use.names, rowNames=use.row_names, familiar=use.familiar
            )
            parts = {"model": use.model, "X_test": use.data, "y_test": self.copies.keep(y)}
            parts.update({name: fit[name] for name in ("X_train", "y_train") if fit})
            entry.update(trials.describe_truth(parts, use.answers, self.namespace))
            self.trials[key] = entry, parts
        return self.trials.get(key, (None,))[0]

    def has_room(self) -> bool:
        self.partial |= len(self.trials) >= _MOST_TRIALS
        return not self.partial

    def folds(self, model: Any, given: Entry, result: Any) -> None:
        from sklearn import base, metrics

        scoring, described = given["scoring"], trials.describe_model(model)
        scores = result if isinstance(result, dict) else {"test_score": result}
        if isinstance(scoring, (list, tuple, set)):
            scoring = {name: name for name in scoring}
        for name, one in (scoring if isinstance(scoring, dict) else {"score": scoring}).items():
            if not self.has_room() or given.get("params"):
                return
            one = one or ("accuracy" if described["classifier"] else "r2")
            scorer = metrics.get_scorer(one)
            parts = {"model": base.clone(model), "folds": copy.deepcopy(given["cv"])}
            parts.update(X_train=self.copies.keep(given["X"]), y_train=self.copies.keep(given["y"]))
            parts.update(scoring=one, groups=given["groups"])
            folds = {"function": scorer._score_func.__name__, "sign": scorer._sign}
            folds["line"] = self.site[-1]
            folds["scores"] = [float(score) for score in scores[f"test_{name}"]]
            entry = {**described, "cellId": self.cell, "folds": folds, "rows": size(given["X"])}
            entry.update(names=trials.names_of(model, self.namespace), digest=str(folds["scores"]))
            self.trials[object()] = entry, parts

    def truth_for(self, use: _Use) -> Any:
        """For a score worked out by hand: the one variable that can hold the true values."""
        import numpy as np

        if use.fit is None or use.data is use.fit["X_train"]:
            return use.fit and use.fit["y_train"]
        known, index = use.fit["y_train"], getattr(use.data, "index", None)
        found = [
            values
            for values in columns_in(self.namespace, size(use.data))
            if type(values) is type(known)
            and flat(values).dtype == flat(known).dtype
            and getattr(values, "name", None) == getattr(known, "name", None)
            and (not hasattr(values, "iloc") or index is None or values.index.equals(index))
            and not any(trials.response_for(values, other.answers) for other in self.uses)
        ]
        is_one = found and all(np.array_equal(values, found[0]) for values in found)
        return found[0] if is_one else None

    def findings(self) -> Entry:
        for name in quietly(trials.replaced_metrics) or ():
            setattr(sys.modules["sklearn.metrics"], name, self.library.get(name))
        for use in self.uses:
            y = None if use.scored else quietly(self.truth_for, use)
            if y is not None:
                quietly(self.trial, use, y, use.cell)
        del self.namespace[WATCH]
        kept = [parts for _, parts in self.trials.values()]
        name_of = self.copies.namer(self.namespace)
        for at, (entry, parts) in enumerate(self.trials.values()):
            entry["codes"] = {
                role: quietly(name_of, part) or f'{KEPT}[{at}]["{role}"]'
                for role, part in parts.items()
            }
        self.namespace[KEPT] = kept
        return {
            "trials": [entry for entry, _ in self.trials.values()],
            **{name: getattr(self, name) for name in ("reads", "tables", "unseeded", "partial")},
            "started": self.started,
        }


def _is_resampled(data: Any) -> bool:
    """A draw with replacement repeats about a third of the rows, with their labels."""
    if not hasattr(data, "iloc") or data.index.is_unique:
        return False
    return bool((data.index.duplicated() & data.duplicated().to_numpy()).mean() > 0.2)


def _key(use: _Use, y: Any, cell: str) -> Any:
    return use, digest(flat(y).tolist()), cell


def _metrics_module() -> Entry:
    from sklearn import metrics

    return dict(vars(metrics))


def _defaults(metric: str) -> Entry:
    import inspect

    from sklearn import metrics

    parameters = inspect.signature(getattr(metrics, metric)).parameters
    return {name: parameter.default for name, parameter in parameters.items()}


def _is_library(frame: Any) -> bool:
    return str(frame.f_globals.get("__name__")).startswith(_LIBRARIES)


def _is_dummy(model: Any) -> bool:
    return type(trials.innermost(model)).__name__.startswith("Dummy")


def install(metrics: list[str]) -> None:
    from IPython.core.getipython import get_ipython

    shell: Any = get_ipython()
    if WATCH not in shell.user_ns and KEPT not in shell.user_ns:
        shell.user_ns[WATCH] = _Watch(shell.user_ns, metrics)
