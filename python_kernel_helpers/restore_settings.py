"""The state that a cell can change without a variable: random numbers, options, the environment."""

from __future__ import annotations

import contextvars
import os
import random
import sys
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

from IPython.core.getipython import get_ipython


class Setting(NamedTuple):
    """`put` is given None if the module was not yet in use. Both are given the module."""

    module: str
    get: Callable[[Any], Any]
    put: Callable[[Any, Any], Any]


def _put_environment(_: Any, wanted: dict[str, str]) -> None:
    for name in os.environ.keys() - wanted.keys():
        del os.environ[name]
    os.environ.update({name: text for name, text in wanted.items() if os.environ.get(name) != text})


def _put_path(_: Any, wanted: list[str]) -> None:
    sys.path[:] = wanted


def _get_pandas(config: Any) -> dict[str, Any]:
    """Not by `get_option`, which warns of options that are on their way out."""
    places = {name: config._get_root(name) for name in config._registered_options}
    return {name: options[key] for name, (options, key) in places.items()}


def _put_pandas(config: Any, wanted: dict[str, Any] | None) -> None:
    for name, value in _get_pandas(config).items():
        target = (wanted or {}).get(name, config._registered_options[name].defval)
        if type(target) is not type(value) or target != value:
            config.set_option(name, target)


def _looks(options: Any) -> dict[str, Any]:
    """The first figure sets the two that are left out, once, and plots would not show without."""
    kept = dict.items(options)
    return {name: value for name, value in kept if name not in ("backend", "interactive")}


def _put_plots(matplotlib: Any, wanted: dict[str, Any] | None) -> None:
    dict.update(matplotlib.rcParams, wanted or _looks(matplotlib.rcParamsOrig))


def _get_probes(_: Any) -> Any:
    """Without it they would not know which rows a restored model was fitted on."""
    probes = getattr(get_ipython(), "_muse_probes", None)
    if not probes:
        return None
    fits = [(fit.estimator(), type(fit), vars(fit).copy()) for fit in probes._models._fits.values()]
    for _, _, parts in fits:
        del parts["estimator"]
    return [fit for fit in fits if fit[0] is not None], dict(probes._frames.coded)


def _put_probes(_: Any, known: Any) -> None:
    probes = getattr(get_ipython(), "_muse_probes", None)
    if not probes:
        return
    fits, coded = known or ([], {})
    probes._frames.forget()
    probes._frames.coded.clear()
    probes._frames.coded.update(coded)
    probes._models._fits.clear()
    for estimator, kind, parts in fits:
        fit = probes._models._fits[id(estimator)] = object.__new__(kind)
        vars(fit).update(parts, estimator=weakref.ref(estimator))


def _put_generator(numpy: Any, wanted: Any) -> None:
    if wanted:
        numpy.set_state(wanted)
    else:
        numpy.seed()


def _get_numpy(numpy: Any) -> Any:
    return numpy.get_printoptions(), numpy.geterr()


def _put_numpy(numpy: Any, wanted: Any) -> None:
    printing, errors = wanted or contextvars.Context().run(_get_numpy, numpy)
    numpy.set_printoptions(**printing)
    numpy.seterr(**errors)


PROBES = "the probes"
# The names are for people, and none is a variable's.
SETTINGS = {
    "the working folder": Setting("os", lambda _: os.getcwd(), lambda _, path: os.chdir(path)),
    "the environment": Setting("os", lambda _: dict(os.environ), _put_environment),
    "the import path": Setting("sys", lambda _: list(sys.path), _put_path),
    "random numbers": Setting("random", lambda _: random.getstate(), lambda m, s: m.setstate(s)),
    "NumPy's random numbers": Setting(
        "numpy.random", lambda numpy: numpy.get_state(legacy=False), _put_generator
    ),
    "NumPy options": Setting("numpy", _get_numpy, _put_numpy),
    "pandas options": Setting("pandas._config.config", _get_pandas, _put_pandas),
    "scikit-learn options": Setting(
        "sklearn._config",
        lambda config: config.get_config(),
        lambda config, wanted: config.set_config(**(wanted or config._global_config)),
    ),
    "Matplotlib options": Setting("matplotlib", lambda m: _looks(m.rcParams), _put_plots),
    PROBES: Setting("sys", _get_probes, _put_probes),
}


def get_setting(name: str) -> Any:
    module = sys.modules.get(SETTINGS[name].module)
    return module and SETTINGS[name].get(module)


def put_setting(name: str, value: Any) -> None:
    if module := sys.modules.get(SETTINGS[name].module):
        SETTINGS[name].put(module, value)
