"""Describes a trial: one fitted model, the rows that it was scored on, and the scores taken.

This only finds what a number rests on. The value that decides comes from a scratch cell, whose
code is put together from the expressions given here.
"""

from __future__ import annotations

import re
import warnings
from itertools import chain
from typing import Any, Callable

from .check_answers import commonest_share, scale_of
from .check_shifts import shifted
from .check_twins import repetition
from .check_values import (
    alteration,
    columns_in,
    columns_of_tables,
    digest,
    flat,
    row_hashes,
    same,
    seen_share,
    size,
)

Entry = dict[str, Any]

_OPTIONS = ("average", "pos_label", "labels", "multi_class", "squared", "normalize", "weights")
_OF_CLASS = {"precision": "precision_score", "recall": "recall_score", "f1-score": "f1_score"}
_PREDICT = "model.predict(X)"
_OF_QUANTITIES = (
    *("np.expm1({})", "np.exp({})", "np.maximum({}, 0)", "np.maximum(np.expm1({}), 0)"),
    *("np.round({})", "np.log1p({})", "np.log1p(np.maximum({}, 0))", "np.log({})"),
)


def answers_of(model: Any, data: Any) -> dict[str, Any]:
    """What the model says of these rows, by the expression that gives it."""
    answers = {_PREDICT: flat(model.predict(data))}
    for method in ("predict_proba", "decision_function"):
        if hasattr(model, method):
            answers[f"model.{method}(X)"] = flat(getattr(model, method)(data))
    return answers


def _is_taken_from(truth: Any, limit: float) -> bool:
    """Whether it is one row's extreme true value. The end of a scale is shared by many rows."""
    values = flat([] if truth is None else truth)
    return bool((values == limit).sum() == 1 and limit in (values.min(), values.max()))


def response_for(guess: Any, answers: dict[str, Any], truth: Any = None) -> str | None:
    """The expression that makes these guesses from the model alone, if MUSE knows one."""
    import numpy as np

    guess, predicted = flat(guess), answers[_PREDICT]
    forms = dict(answers)
    chances = answers.get("model.predict_proba(X)")
    if chances is not None and chances.ndim == 2:
        for at in reversed(range(chances.shape[1])):
            forms[f"model.predict_proba(X)[:, {at}]"] = chances[:, at]
    elif predicted.dtype.kind == "f":
        with np.errstate(all="ignore"):
            for form in _OF_QUANTITIES:
                forms[form.format(_PREDICT)] = eval(form.format("p"), {"np": np, "p": predicted})
        if guess.dtype.kind == "f" and guess.min() < guess.max():
            low, high = float(guess.min()), float(guess.max())
            # Limits with no prediction between them would explain any values that barely vary.
            is_kept = ((low < predicted) & (predicted < high)).any()
            if is_kept and not any(_is_taken_from(truth, limit) for limit in (low, high)):
                forms[f"np.clip({_PREDICT}, {low!r}, {high!r})"] = np.clip(predicted, low, high)
    for code, values in forms.items():
        if same(guess, values):
            return code
    if guess.shape != predicted.shape or guess.ndim != 1:
        return None
    labels = set(guess.tolist())
    pairs = set(zip(predicted.tolist(), guess.tolist()))
    if 1 < len(labels) == len(pairs) == len(dict(pairs)) <= 20:
        return f"pd.Series({_PREDICT}).map({dict(sorted(pairs))!r})"
    for code, values in forms.items() if labels == {0, 1} else ():
        if values.ndim == 1 and values.dtype.kind == "f":
            low, high = values[guess == 0].max(), values[guess == 1].min()
            for digits in range(1, 17) if low < high else ():
                cut = round(float(low + high) / 2, digits)
                if low < cut <= high:
                    return f"({code} >= {cut!r}).astype(int)"
    return None if truth is None else shifted(guess, forms, truth)


def _text(options: Entry) -> str:
    import numpy as np

    return ", ".join(f"{key}={np.asarray(value).tolist()!r}" for key, value in options.items())


def calls_of(function: str, truth: Any, guess: Any, options: Entry) -> list[Entry]:
    """The numbers that one call of a metric gives: many, for a classification report."""
    import numpy as np
    from sklearn import metrics

    if function != "classification_report":
        value = getattr(metrics, function)(truth, guess, **options)
        kept = _text({key: options[key] for key in _OPTIONS if options.get(key) is not None})
        return [] if np.ndim(value) else [{"function": function, "options": kept, "value": value}]
    report = metrics.classification_report(truth, guess, **{**options, "output_dict": True})
    labels = options.get("labels")
    labels = np.union1d(flat(truth), flat(guess)).tolist() if labels is None else list(labels)
    calls = []
    for at, (row, scores) in enumerate(report.items()):
        if row == "accuracy":
            everything = {"function": "support", "options": _text({"labels": labels}), "row": row}
            calls.append({"function": "accuracy_score", "options": "", "value": scores})
            calls.append({**everything, "value": size(truth)})
            continue
        of_class = at < len(labels)
        chosen = {"labels": [labels[at]] if of_class else labels}
        average = "macro" if of_class else row.split()[0]
        for column, name in _OF_CLASS.items():
            kept = _text({**chosen, "average": average, "zero_division": 0})
            calls.append({"function": name, "options": kept, "value": scores[column], "row": row})
        support = {"function": "support", "options": _text(chosen), "value": scores["support"]}
        calls.append({**support, "row": row})
    return calls


def innermost(model: Any) -> Any:
    inner = getattr(model, "best_estimator_", None)
    if inner is None:
        inner = model.steps[-1][1] if hasattr(model, "steps") else getattr(model, "regressor", None)
    return model if inner is None else innermost(inner)


def names_of(thing: Any, namespace: dict[str, Any]) -> list[str]:
    """The variables that hold it, and its keys in their dictionaries and lists of pairs."""
    names = []
    for name, value in list(namespace.items()):
        if name.startswith("_"):
            continue
        if value is thing:
            names.append(name)
        elif type(value) in (dict, list, tuple) and len(value) <= 50:
            for pair in value.items() if isinstance(value, dict) else value:
                if isinstance(pair, tuple) and len(pair) == 2 and pair[1] is thing:
                    names.append(str(pair[0]))
    return names


def describe_model(model: Any) -> Entry:
    from sklearn.base import is_classifier

    estimator = type(innermost(model)).__name__
    return {"estimator": estimator, "classifier": is_classifier(model)}


def describe(model: Any, train: Any, data: Any, answers: dict[str, Any]) -> Entry:
    # Rounded, since sums taken in parallel differ in their last bits from run to run.
    said = [row_hashes(one.round(6) if one.dtype.kind == "f" else one) for one in answers.values()]
    return {
        **describe_model(model),
        "rows": size(data),
        "trainRows": None if train is None else size(train),
        "seen": None if train is None else seen_share(train, data),
        "responses": list(answers),
        "classes": len(getattr(model, "classes_", ())),
        "digest": digest([row_hashes(data), *said]),
        "calls": [],
    }


def describe_truth(parts: Entry, answers: Entry, namespace: Entry) -> Entry:
    """How the scored rows' true values stand to the training answers, and to the data."""
    train, known, data, truth = map(parts.get, ("X_train", "y_train", "X_test", "y_test"))
    return {
        "altered": quietly(alteration, known, data, truth, answers[_PREDICT], namespace),
        "truthDigest": quietly(lambda: digest(row_hashes(flat(truth)[:1000]))),
        "repeats": quietly(repetition, train, known, data, truth),
        "scale": quietly(scale_of, known, truth),
        "commonest": quietly(commonest_share, truth),
    }


def unlogged(truth: Any, response: str | None, namespace: dict[str, Any]) -> tuple[Any, str]:
    """For a score on a log scale: the true values in their own units, and the way to that scale."""
    import numpy as np

    logged = re.match(r"np\.(log1p|log)\(", response or "")
    rows = size(truth)
    columns = chain(columns_in(namespace, rows), columns_of_tables(namespace, rows))
    for values in columns if logged else ():
        with np.errstate(all="ignore"):
            is_number = flat(values).dtype.kind in "fiu"
            if logged and is_number and same(getattr(np, logged[1])(flat(values)), truth):
                return values, f"np.{logged[1]}(y)"
    return truth, "y"


def quietly(work: Callable[..., Any], *args: Any) -> Any:
    """None if it fails: whatever cannot be described is left unbound, and so gets no verdict."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return work(*args)
    except Exception:
        return None


def of_sites(sites: list[Entry]) -> list[Entry] | None:
    """The trials behind scores whose code has been read, or None unless all can be described."""
    from IPython.core.getipython import get_ipython

    shell: Any = get_ipython()
    trials: dict[tuple[str, ...], Entry] = {}
    known: dict[tuple[str, ...], Any] = {}

    def value(code: str) -> Any:
        return eval(code, dict(shell.user_ns))

    def add(site: Entry) -> bool:
        codes = dict(site["codes"])
        model, data, truth = (value(codes[name]) for name in ("model", "X_test", "y_test"))
        if not is_genuine(model):
            return False
        pair = (codes["model"], codes["X_test"])
        if pair not in known:
            answers = answers_of(model, data)
            known[pair] = answers, describe(model, value(codes["X_train"]), data, answers)
        answers, described = known[pair]
        guess = value(site["guess"])
        response = response_for(guess, answers, truth)
        own, scale = unlogged(truth, response, shell.user_ns)
        if own is not truth:
            codes["y_test"] = names_of(own, shell.user_ns)[0]
        names = {"names": names_of(model, shell.user_ns), "rowNames": [codes["X_test"]]}
        trial = trials.setdefault(
            (site["cellId"], *codes.values()),
            {**described, **names, "codes": codes, "cellId": site["cellId"], "calls": []},
        )
        if "repeats" not in trial:
            parts = {name: value(codes[name]) for name in ("X_train", "y_train")}
            parts.update(X_test=data, y_test=own)
            trial.update(describe_truth(parts, answers, shell.user_ns))
        function = site["function"]
        if function == "score":
            if hasattr(model, "best_estimator_") and model.scoring is not None:
                return False
            function = "accuracy_score" if trial["classifier"] else "r2_score"
        for call in calls_of(function, truth, guess, value(f"dict({site['options']})")):
            trial["calls"].append(
                {**call, "response": response, "truth": scale, "line": site["line"]}
            )
        return True

    if quietly(replaced_metrics):
        return None
    return list(trials.values()) if all(quietly(add, site) for site in sites) else None


def replaced_metrics() -> list[str]:
    """The names in `sklearn.metrics` to which the notebook has given code of its own."""
    from sklearn import metrics

    return [name for name, value in vars(metrics).items() if _is_own(value)]


def _is_own(function: Any) -> bool:
    return getattr(function, "__globals__", {}).get("__name__") == "__main__"


def is_genuine(model: Any) -> bool:
    """Whether its answers come from a library's code, and so from the rows that it is given."""
    return all(
        getattr(getattr(part, method), "__module__", "__main__") != "__main__"
        and method not in vars(part)
        for part in (model, innermost(model))
        for method in ("predict", "predict_proba")
        if hasattr(part, method)
    )
