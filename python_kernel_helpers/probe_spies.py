"""Watches calls of library functions, without a trace in results, warnings or tracebacks."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any

from .probe_report import Report

# Called with the report and the call's arguments. It may return a function to call with the result.
Observer = Callable[..., Any]

# Python leaves frames from a file with such a name out when it looks for a warning's line.
_UNCOUNTED = "<muse: skipped like importlib._bootstrap>"


def spy_on(
    function: Any, observe: Observer, inside: str | None = None, filename: str = _UNCOUNTED
) -> Any:
    """The function, watched when no other watched one is running, or only the one `inside`."""
    name = function.__name__

    def spy(*args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True  # Before Python 3.11, a bare `raise` puts this frame back.
        report = Report.active()
        finish = outer = None
        if report:
            outer = report.inside
            if outer in (None, inside):
                finish = report.attempt(lambda: observe(report, *args, **kwargs))
                report.inside = name
        try:
            result = function(*args, **kwargs)
        except BaseException as error:
            error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
            raise
        finally:
            if report:
                report.inside = outer
        if report and finish:
            report.attempt(finish, result)
        return result

    spy.__code__ = spy.__code__.replace(co_filename=filename)
    watched: Any = functools.wraps(function)(spy)
    if not hasattr(function, "__wrapped__"):
        # For `getfullargspec`, which does not look through wrappers.
        watched.__signature__ = inspect.signature(function)
    return watched


def spy_on_method(owner: type, name: str, observe: Observer, **options: Any) -> None:
    """On the class, so that instances pickle as before."""
    method = vars(owner).get(name)
    if inspect.isfunction(method):
        setattr(owner, name, spy_on(method, observe, **options))
    elif inspect.isfunction(getattr(method, "fn", None)):
        # scikit-learn's `available_if`, which decides whether the method exists.
        descriptor: Any = method
        descriptor.fn = spy_on(descriptor.fn, observe, **options)


def spy_on_decorated(decorated: Any, observe: Observer, **options: Any) -> None:
    """Inside its decorator, so that names which are already imported lead to it too."""
    for cell in getattr(decorated, "__closure__", None) or ():
        if cell.cell_contents is getattr(decorated, "__wrapped__", decorated):
            cell.cell_contents = spy_on(cell.cell_contents, observe, **options)
