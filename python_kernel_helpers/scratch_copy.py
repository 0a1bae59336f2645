"""Copies variables to another Python by pickle, one file each.

Pickle names a function or class and expects to import it, so those that a notebook defined are
taken apart here. A variable that holds another refers to it by name, which keeps them one object.
"""

from __future__ import annotations

import contextlib
import dataclasses
import enum
import importlib
import marshal
import math
import os
import pickle
import random
import re
import sys
import time
import types
from collections.abc import Callable, Iterable
from typing import IO, Any

from . import scratch_dask
from .scratch_wire import Message

# It is no variable's name, and is always copied.
SETTINGS = "<settings>"
_LARGE = "it is too large to keep a copy of, and the kernel is busy or has moved on"
_SMALL = 2**18
_ATOMS = (type(None), bool, int, float, complex, str, bytes, tuple, types.ModuleType)
_MADE_WITH_CLASS = {"__dict__", "__weakref__", "_abc_impl", "__slots__", "__module__"}
_SENTINELS = ("MISSING", "_FIELD", "_FIELD_CLASSVAR", "_FIELD_INITVAR", "_HAS_DEFAULT_FACTORY")
_FUNCTION_PARTS = ("__defaults__", "__kwdefaults__", "__dict__", "__qualname__", "__module__")


class _TooLarge(Exception):
    pass


def words(source: str) -> set[str]:
    return set(re.findall(r"[^\W\d]\w*", source))


def variables(shell: Any) -> dict[str, Any]:
    """Without IPython's own, such as `Out` and `_3`."""
    hidden = shell.user_ns_hidden
    return {
        name: value
        for name, value in list(shell.user_ns.items())
        if not (name in hidden and hidden[name] is value)
        and not re.fullmatch(r"_+|_i*\d*|__\w+__", name)
    }


def _names_in(code: types.CodeType) -> set[str]:
    inner = (_names_in(part) for part in code.co_consts if isinstance(part, types.CodeType))
    return set(code.co_names).union(*inner)


def _is_importable(thing: Any) -> bool:
    found: Any = sys.modules.get(thing.__module__)
    for part in thing.__qualname__.split("."):
        found = getattr(found, part, None)
    return thing.__module__ != "__main__" and found is thing


class _Pickler(pickle.Pickler):
    def __init__(self, file: IO[bytes], name: str, owners: dict[int, str], limit: float) -> None:
        self._file, self._name, self._owners, self._limit = file, name, owners, limit
        # The names that its code mentions, and the variables that it holds.
        self.uses: set[str] = set()
        self.size = 0
        self.deadline = math.inf
        super().__init__(types.SimpleNamespace(write=self._write), protocol=5)

    def _write(self, data: Any) -> None:
        self.size += memoryview(data).nbytes
        if self.size > self._limit or (self.size > _SMALL and time.thread_time() > self.deadline):
            raise _TooLarge
        self._file.write(data)

    def reducer_override(self, thing: Any) -> Any:
        kind = type(thing)
        if kind is types.FunctionType or isinstance(thing, type):
            is_builtin = isinstance(thing, type) and thing.__module__ == "builtins"
            if is_builtin or _is_importable(thing):
                return NotImplemented
        owner = self._owners.get(id(thing), self._name)
        if owner != self._name:
            self.uses.add(owner)
            return _variable, (owner,)
        if isinstance(thing, types.ModuleType):
            prefix = f"{thing.__name__}."
            return _module, (thing.__name__, [n for n in list(sys.modules) if n.startswith(prefix)])
        if kind is types.FunctionType:
            return self._function(thing)
        if isinstance(thing, type):
            return _class(thing)
        if kind in (classmethod, staticmethod):
            return kind, (thing.__func__,)
        if kind is property:
            return property, (thing.fget, thing.fset, thing.fdel, thing.__doc__)
        if kind is types.MappingProxyType:
            return _read_only, (dict(thing),)
        if kind.__module__.startswith("polars."):
            return _polars(thing)
        if (parts := scratch_dask.reduce(thing)) is not NotImplemented:
            return parts
        if kind.__module__ == "dataclasses":
            for name in _SENTINELS:
                if getattr(dataclasses, name, None) is thing:
                    return getattr, (dataclasses, name)
        return NotImplemented

    def _function(self, function: types.FunctionType) -> Any:
        names, scope = _names_in(function.__code__), function.__globals__
        home = scope.get("__name__")
        parts = {name: getattr(function, name) for name in _FUNCTION_PARTS}
        cells = {}
        for place, cell in enumerate(function.__closure__ or ()):
            with contextlib.suppress(ValueError):
                cells[place] = cell.cell_contents
        if home == "__main__":
            self.uses |= names
        at_home = getattr(sys.modules.get(str(home)), "__dict__", None) is scope
        own = {} if at_home else {name: scope[name] for name in names if name in scope}
        made = (marshal.dumps(function.__code__), home if at_home else None)
        return _make_function, made, (parts, cells, own), None, None, _fill_function


def _polars(thing: Any) -> Any:
    """polars joins a column's chunks on its own threads as it pickles, and a fork has none."""
    kind = type(thing).__name__
    if kind == "DataFrame" and thing.width:
        return type(thing), (thing.get_columns(),)
    if kind == "Series" and thing.n_chunks() > 1:
        return thing.rechunk().__reduce_ex__(5)
    return NotImplemented


def _class(kind: type) -> Any:
    if issubclass(kind, enum.Enum):
        members = {name: member.value for name, member in kind.__members__.items()}
        own = {name: part for name, part in vars(kind).items() if _is_method(part, kind)}
        return _make_class, (kind.__name__, kind.__bases__, members), own, None, None, _fill
    start = {name: vars(kind)[name] for name in ("__slots__", "__module__") if name in vars(kind)}
    own = {
        name: part
        for name, part in vars(kind).items()
        if name not in _MADE_WITH_CLASS and not isinstance(part, types.MemberDescriptorType)
    }
    return _make_class, (kind.__name__, kind.__bases__, start), own, None, None, _fill


def _is_method(part: Any, kind: type) -> bool:
    function = getattr(part, "fget", getattr(part, "__func__", part))
    return isinstance(function, types.FunctionType) and function.__module__ == kind.__module__


def _make_class(name: str, bases: tuple[type, ...], start: Message) -> type:
    def fill(body: Message) -> None:
        for key, value in start.items():
            body[key] = value

    return types.new_class(name, bases, exec_body=fill)


def _fill(thing: Any, parts: Message) -> None:
    for name, part in parts.items():
        setattr(thing, name, part)


def _make_function(marshalled: bytes, home: str | None) -> types.FunctionType:
    code = marshal.loads(marshalled)
    scope = vars(importlib.import_module(home)) if home else {"__builtins__": __builtins__}
    cells = tuple(types.CellType() for _ in code.co_freevars)
    return types.FunctionType(code, scope, closure=cells)


def _fill_function(function: Any, state: tuple[Message, dict[int, Any], Message]) -> None:
    parts, cells, scope = state
    _fill(function, parts)
    function.__globals__.update(scope)
    for place, content in cells.items():
        function.__closure__[place].cell_contents = content


def _read_only(mapping: Message) -> Any:
    return types.MappingProxyType(mapping)


def _module(name: str, parts: list[str]) -> types.ModuleType:
    """With those of its parts that had been imported and that the code may use."""
    for part in parts:
        if set(part[len(name) + 1 :].split(".")) <= _Loader.current.words:
            with contextlib.suppress(Exception):
                importlib.import_module(part)
    return importlib.import_module(name)


def _variable(name: str) -> Any:
    return _Loader.current.load(name)


def _settings() -> Message:
    numpy, sklearn = sys.modules.get("numpy.random"), sys.modules.get("sklearn")
    return {
        "random": random.getstate(),
        "numpy": numpy and numpy.get_state(),
        "sklearn": sklearn and sklearn.get_config(),
        "dask": scratch_dask.default_client(),
    }


def save(
    values: Message,
    names: Iterable[str],
    folder: str,
    limit: float,
    before: Callable[[str], None] = lambda name: None,
    seconds: float = math.inf,
) -> dict[str, Message]:
    """For those names and all that they use: a `file` and its `uses`, or else a `problem`.

    `limit` is in bytes, for all together. The problem of what is over it is `large`. After
    `seconds` of processor time, so is that of all but small variables. `before` is called with
    each name, and may raise.
    """
    deadline = time.thread_time() + seconds
    os.makedirs(folder, exist_ok=True)
    owners = {id(v): name for name, v in reversed(values.items()) if not isinstance(v, _ATOMS)}
    saved: dict[str, Message] = {}
    pending = [SETTINGS, *names]
    while pending:
        name = pending.pop(0)
        if name in saved or (name not in values and name != SETTINGS):
            continue
        value = _settings() if name == SETTINGS else values[name]
        if (owner := owners.get(id(value), name)) != name:
            saved[name] = {"same": owner, "uses": [owner]}
            pending.append(owner)
            continue
        path = os.path.join(folder, f"{len(saved)}.pickle")
        try:
            with open(path, "wb") as file:
                before(name)
                pickler = _Pickler(file, name, owners, limit)
                pickler.deadline = deadline
                pickler.dump(value)
        except Exception as error:
            os.remove(path)
            large = isinstance(error, _TooLarge)
            saved[name] = {"problem": "large" if large else f"{error}"[:200], "uses": []}
            continue
        limit -= pickler.size
        saved[name] = {"file": path, "size": pickler.size, "uses": sorted(pickler.uses)}
        pending += pickler.uses
    return saved


def closure(saved: dict[str, Message], names: Iterable[str]) -> set[str]:
    """The names, and all that is used by what they name."""
    found = set(names)
    pending = list(found)
    while pending:
        new = set(saved.get(pending.pop(), {}).get("uses", ())) - found
        found |= new
        pending += new
    return found


class _Loader:
    current: _Loader

    def __init__(self, saved: dict[str, Message], mentioned: set[str]) -> None:
        self.words = mentioned
        self._saved = saved
        self._values: Message = {}
        self._loading: set[str] = set()

    def load(self, name: str) -> Any:
        entry = self._saved[name]
        if name in self._values:
            return self._values[name]
        if "problem" in entry:
            raise ValueError(_LARGE if entry["problem"] == "large" else entry["problem"])
        if name in self._loading:
            raise ValueError("it and another variable hold each other")
        self._loading.add(name)
        try:
            if "same" in entry:
                return self.load(entry["same"])
            with open(entry["file"], "rb") as file:
                return self._values.setdefault(name, pickle.load(file))
        finally:
            self._loading.remove(name)


def restore(saved: dict[str, Message], names: Iterable[str], namespace: Message) -> dict[str, str]:
    """Returns why, for each variable that could not be copied."""
    wanted = closure(saved, names)
    loader = _Loader.current = _Loader(saved, wanted)
    problems = {}
    for name in sorted(wanted & saved.keys()):
        try:
            namespace[name] = loader.load(name)
        except Exception as error:
            problems[name] = f"{error}"[:200]
    if "file" in saved.get(SETTINGS, {}):
        settings = loader.load(SETTINGS)
        random.setstate(settings["random"])
        if settings["numpy"]:
            importlib.import_module("numpy.random").set_state(settings["numpy"])
        if settings["sklearn"] and ("sklearn" in sys.modules or "sklearn" in wanted):
            importlib.import_module("sklearn").set_config(**settings["sklearn"])
    return problems
