"""In a snapshot's worker: pickles its variables together, so that what they share stays shared."""

from __future__ import annotations

import contextlib
import enum
import functools
import importlib
import io
import marshal
import math
import sys
import types
from typing import Any

from .restore_arrays import reduce_array, reduce_column
from .restore_memory import lend
from .restore_settings import SETTINGS, get_setting
from .scratch_copy import _fill, _fill_function, _is_importable, _names_in, _Pickler, variables
from .scratch_dask import reduce_to_live
from .scratch_wire import Channel, Message

_FUNCTION_PARTS = (
    *("__defaults__", "__kwdefaults__", "__dict__", "__annotations__"),
    *("__name__", "__qualname__", "__module__", "__doc__"),
)
_CACHED = type(functools.cache(len))
# The kernel's own, which a cell can give a name to.
_STREAMS = ("stdin", "stdout", "stderr")


class _Joint(_Pickler):
    def __init__(self, file: io.BytesIO, shell: Any) -> None:
        super().__init__(file, "", {}, math.inf)
        self._shell = shell
        self._globals: dict[str, dict[int, str]] = {}

    def reducer_override(self, thing: Any) -> Any:
        kind = type(thing)
        if kind is getattr(sys.modules.get("numpy"), "ndarray", None):
            return reduce_array(thing)
        if kind is types.FunctionType:
            return super().reducer_override(thing)
        if issubclass(kind, type):
            parts = super().reducer_override(thing)
            return parts if parts is NotImplemented else _whole_class(thing, *parts)
        if issubclass(kind, types.ModuleType):
            name = thing.__name__
            if sys.modules.get(name) is not thing:
                raise TypeError("it is a module that cannot be imported")
            return importlib.import_module, (name,)
        if thing is self._shell:
            return importlib.import_module("IPython").get_ipython, ()
        if (live := reduce_to_live(thing)) is not NotImplemented:
            return live
        if place := self._place_of(thing):
            return _global, place
        if kind is getattr(sys.modules.get("numpy"), "memmap", None) and thing.filename:
            raise TypeError("it is tied to a file")
        if kind is types.CellType:
            with contextlib.suppress(ValueError):
                return _cell, (), {"cell_contents": thing.cell_contents}, None, None, _fill
            return _cell, ()
        if kind is types.MethodType and not _is_importable_method(thing):
            return _method, (thing.__func__, thing.__self__)
        if kind is _CACHED and not _is_importable(thing):
            return _cached, (thing.__wrapped__, thing.cache_parameters())
        if kind is functools.cached_property:
            return kind, (thing.func,), {"attrname": thing.attrname}
        column = reduce_column(thing)
        return super().reducer_override(thing) if column is NotImplemented else column

    def _place_of(self, thing: Any) -> tuple[str, str] | None:
        """A library's only instance, such as the generator behind `random.shuffle`, stays that."""
        for name in _STREAMS:
            if thing is getattr(sys, name):
                return "sys", name
        home = type(thing).__module__
        if home not in self._globals:
            is_library = home not in ("__main__", "builtins")
            found = getattr(sys.modules.get(home), "__dict__", {}) if is_library else {}
            self._globals[home] = {id(value): name for name, value in found.items()}
        found_as = self._globals[home].get(id(thing))
        return (home, found_as) if found_as else None

    def _function(self, function: types.FunctionType) -> Any:
        """It keeps the live globals, and shares its closure with the functions that it did."""
        scope = function.__globals__
        home = sys.modules.get(scope.get("__name__", ""))
        at_home = getattr(home, "__dict__", None) is scope
        uses = () if at_home else _names_in(function.__code__)
        own = {name: scope[name] for name in uses if name in scope}
        made = (marshal.dumps(function.__code__), home if at_home else None, function.__closure__)
        parts = {name: getattr(function, name) for name in _FUNCTION_PARTS}
        return _make_function, made, (parts, {}, own), None, None, _fill_function


def _whole_class(kind: type, make: Any, made: Any, own: Message, *rest: Any) -> Any:
    if issubclass(kind, enum.Enum) and "__init__" in own:
        raise TypeError("its members are set up by its own code")
    if type(kind) not in map(type, kind.__bases__):
        make, made = _with_metaclass, (type(kind), *made)
    return make, made, {**own, "__qualname__": kind.__qualname__}, *rest


def _with_metaclass(metaclass: type, name: str, bases: tuple[type, ...], start: Message) -> type:
    return types.new_class(name, bases, {"metaclass": metaclass}, lambda body: body.update(start))


def _is_importable_method(method: Any) -> bool:
    return getattr(method.__func__, "__module__", None) != "__main__"


def _global(module: str, name: str) -> Any:
    return vars(sys.modules[module])[name]


def _cell() -> Any:
    return types.CellType()


def _method(function: Any, owner: Any) -> Any:
    return types.MethodType(function, owner)


def _cached(function: Any, parameters: Message) -> Any:
    return functools.lru_cache(**parameters)(function)


def _make_function(code: bytes, home: Any, closure: Any) -> types.FunctionType:
    scope = vars(home) if home else {"__builtins__": __builtins__}
    return types.FunctionType(marshal.loads(code), scope, closure=closure)


def _is_code(value: Any) -> bool:
    return issubclass(type(value), (types.ModuleType, types.FunctionType))


def serve(shell: Any, channel: Channel, left_out: list[str]) -> None:
    """Sends the pickles, and then whatever memory the kernel asks for."""
    pipe = channel.take()[1][0]
    values = variables(shell)
    # Code comes first, since loading an object can run its methods, which use that code.
    names = [*sorted(values, key=lambda name: not _is_code(values[name])), *SETTINGS]
    problems: Message = {}
    while True:
        names = [name for name in names if name not in left_out and name not in problems]
        file = io.BytesIO()
        # It keeps alive all that it has seen, and so the memory that its pickles speak of.
        pickler = _Joint(file, shell)
        for name in names:
            channel.send({"copying": name})
            try:
                pickler.dump(get_setting(name) if name in SETTINGS else values[name])
            except Exception as error:
                problems[name] = f"{error}"[:200] or type(error).__name__
                # It would take what it began to write as written. This round only finds the rest.
                pickler = _Joint(file, shell)
        if problems.keys().isdisjoint(names):
            break
    channel.send({"names": names, "problems": problems})
    channel.connection.send_bytes(file.getbuffer())
    while span := channel.receive():
        lend(pipe, span["address"], span["size"])
