"""Takes arrays apart so that views stay views, and large buffers stay out of the pickle."""

from __future__ import annotations

import copyreg
import gc
import mmap
import sys
import types
from collections.abc import Iterable
from typing import Any, ClassVar

from .restore_memory import Memory, at

# A smaller buffer is sooner copied than compared.
_LARGE = 2**16
# The search for the kernel's own buffers may miss some, which then are copied.
_MOST_SEARCHED = 50_000
_MOST_PARTS = 5_000
_NO_DATA = (type, types.ModuleType, types.FunctionType, types.FrameType, str)


def _class_of(module: str, name: str) -> Any:
    """No object is an instance of what this returns if the module is not in use."""
    return getattr(sys.modules.get(module), name, ())


def _address(array: Any) -> int:
    return int(array.ctypes.data)


def _root(array: Any) -> Any:
    """The array whose memory this one shows, which may be itself."""
    root = base = array
    # A window from `as_strided` has an object between it and its array.
    while type(base := base.base) is type(array) or type(base).__name__ == "DummyArray":
        root = base if type(base) is type(array) else root
    return root


def _layout(array: Any) -> tuple[Any, ...]:
    return array.shape, array.dtype, array.strides


def reduce_array(array: Any) -> Any:
    root, writeable = _root(array), array.flags.writeable
    if _is_mapped(root):
        raise TypeError("it is tied to a file")
    is_plain = not root.dtype.hasobject and root.dtype.kind in "biufcmMSUV"
    is_solid = root.flags.forc or (root.flags.owndata and is_plain)
    if not array.nbytes or not is_solid or not (is_plain or root.dtype == array.dtype == object):
        return NotImplemented
    if root is not array:
        return _view, (root, _address(array) - _address(root), _layout(array), writeable)
    if not is_plain:
        return NotImplemented
    place = _address(array)
    content = place if array.nbytes >= _LARGE else bytes(at(place, array.nbytes))
    return _array, (content, _layout(array), writeable)


def reduce_column(thing: Any) -> Any:
    """For the parts of pandas and Arrow that hold columns."""
    if isinstance(thing, _class_of("pyarrow", "Buffer")) and thing.size >= _LARGE:
        return _arrow_buffer, (thing.address, thing.size)
    if str(type(thing).__module__).partition(".")[0] != "pandas":
        return NotImplemented
    # Frames that share memory know of each other, and copy it before one of them writes.
    sharers = _class_of("pandas._libs.internals", "BlockValuesRefs")
    if isinstance(thing, sharers):
        return sharers, ()
    if isinstance(thing, _class_of("pandas._libs.internals", "Block")) and sharers:
        return _block, (type(thing), thing.values, thing.mgr_locs.indexer, thing.ndim, thing.refs)
    if isinstance(thing, _class_of("pandas", "Index")) and vars(thing).get("_references"):
        make, parts, *rest = thing.__reduce__()
        return NotImplemented if any(rest) else (_index, (make, parts, thing._references))
    if isinstance(thing, _class_of("pandas.arrays", "ArrowExtensionArray")):
        # Its own way joins the chunks, which copies them.
        new: Any = vars(copyreg)["__newobj__"]
        return new, (type(thing),), vars(thing), None, None, _set_parts
    return NotImplemented


def _set_parts(thing: Any, parts: dict[str, Any]) -> None:
    vars(thing).update(parts)


def _block(kind: Any, values: Any, place: Any, ndim: int, sharers: Any) -> Any:
    placement = _class_of("pandas._libs.internals", "BlockPlacement")(place)
    return kind(values, placement=placement, ndim=ndim, refs=sharers)


def _index(make: Any, parts: tuple[Any, ...], sharers: Any) -> Any:
    index = make(*parts)
    index._references = sharers
    sharers.add_index_reference(index)
    return index


def _view(root: Any, offset: int, layout: tuple[Any, ...], writeable: bool) -> Any:
    shape, dtype, strides = layout
    view = type(root)(shape, dtype, root.ravel("K"), offset, strides)
    view.flags.writeable = writeable and view.flags.writeable
    return view


def _array(content: int | bytes, layout: tuple[Any, ...], writeable: bool) -> Any:
    import numpy as np

    shape, dtype, strides = layout
    if isinstance(content, int):
        ours: Any = Buffers.current.arrays.get(content)
        fits = ours is not None and (_layout(ours), ours.flags.writeable) == (layout, writeable)
        if fits and Buffers.current.memory.is_same(content, ours.nbytes):
            return ours
    array: Any = np.ndarray(shape, dtype, strides=strides)
    into = at(_address(array), array.nbytes)
    if isinstance(content, int):
        Buffers.current.memory.copy(content, into)
    else:
        into[:] = content
    array.flags.writeable = writeable
    return array


def _arrow_buffer(address: int, size: int) -> Any:
    ours = Buffers.current.arrow.get((address, size))
    if ours is not None and Buffers.current.memory.is_same(address, size):
        return ours
    buffer = sys.modules["pyarrow"].allocate_buffer(size)
    Buffers.current.memory.copy(address, at(buffer.address, size))
    return buffer


class Buffers:
    """The large buffers that the variables hold now, found without running their code."""

    current: ClassVar[Buffers]
    memory: Memory

    def __init__(self, values: Iterable[Any]) -> None:
        self.arrays: dict[int, Any] = {}
        self.arrow: dict[tuple[int, int], Any] = {}
        ndarray, chunked = _class_of("numpy", "ndarray"), _class_of("pyarrow", "ChunkedArray")
        arrow, table = _class_of("pyarrow", "Array"), _class_of("pyarrow", "Table")
        pending, seen = list(values), set[int]()
        for thing in pending:
            kind = type(thing)
            if id(thing) in seen or issubclass(kind, _NO_DATA):
                continue
            seen.add(id(thing))
            parts: list[Any] = []
            if kind is ndarray:
                if (root := _root(thing)).nbytes >= _LARGE and not _is_mapped(root):
                    self.arrays[_address(root)] = root
            elif issubclass(kind, arrow):
                self.arrow.update(
                    {(b.address, b.size): b for b in thing.buffers() if b is not None}
                )
            elif kind is chunked or kind is table:
                parts = thing.chunks if kind is chunked else thing.columns
            elif kind not in (list, tuple, set, dict) or len(thing) <= _MOST_PARTS:
                parts = gc.get_referents(thing)
            pending += parts[: max(0, _MOST_SEARCHED - len(pending))]


def _is_mapped(root: Any) -> bool:
    return isinstance(root.base, (mmap.mmap, _class_of("numpy", "memmap")))
