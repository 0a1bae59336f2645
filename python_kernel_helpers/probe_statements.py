"""What a statement's compiled code tells before it runs: the names that it may read and change."""

from __future__ import annotations

import dis
from types import CodeType, FunctionType
from typing import Any

_LOAD, _STORE, _LOOP = (dis.opmap[name] for name in ("LOAD_NAME", "STORE_NAME", "FOR_ITER"))
_STORES_INSIDE = {dis.opmap[name] for name in ("STORE_SUBSCR", "DELETE_SUBSCR", "STORE_ATTR")}
_IN_PLACE = {"inplace", "insert", "pop", "update", "extend", "insert_column", "drop_in_place"}
_MOST_FUNCTIONS = 20


def first_line(code: CodeType) -> int:
    return min((line for _, line in dis.findlinestarts(code) if line), default=1)


def _made_in_each_round(code: CodeType) -> set[str]:
    """The names that a loop sets before anything has read them. They are no results."""
    steps = [*dis.get_instructions(code)]
    loops = [range(step.offset, step.argval) for step in steps if step.opcode == _LOOP]
    first = {step.argval: step for step in reversed(steps) if step.opcode in (_LOAD, _STORE)}
    stores = (step for step in first.values() if step.opcode == _STORE)
    return {step.argval for step in stores if any(step.offset in loop for loop in loops)}


class Statement:
    """It includes the notebook's own functions that the statement names."""

    def __init__(self, code: CodeType, namespace: dict[str, Any]) -> None:
        operations = code.co_code[::2]

        def names(operation: int) -> list[str]:
            pairs = zip(operations, code.co_code[1::2])
            return list(dict.fromkeys(code.co_names[at] for op, at in pairs if op == operation))

        # The names that it reads itself, and with them those that its functions read.
        self.given = names(_LOAD)
        self.reads = [*self.given]
        self.binds = names(_STORE)
        if _LOOP in operations:
            own = _made_in_each_round(code)
            self.given, self.reads, self.binds = (
                [name for name in each if name not in own]
                for each in (self.given, self.reads, self.binds)
            )
        # Names, attributes, keywords and texts: whatever could stand for a column or a method.
        self.words: set[str] = set()
        # Whether it may change a frame in place, and whether that frame may go by another name.
        self.mutates = False
        self.indirect = _LOOP in operations

        pending = [code]
        seen: set[int] = set()
        while pending and len(seen) < _MOST_FUNCTIONS:
            part = pending.pop()
            if id(part) in seen:
                continue
            seen.add(id(part))
            self.words.update(part.co_names)
            self.mutates |= not _STORES_INSIDE.isdisjoint(part.co_code[::2])
            self.reads += part.co_names if part is not code else ()
            for constant in part.co_consts:
                if isinstance(constant, CodeType):
                    pending.append(constant)
                items = constant[:100] if isinstance(constant, tuple) else (constant,)
                self.words.update(item for item in items if isinstance(item, str))
            for value in map(namespace.get, part.co_names):
                if type(value) is FunctionType and value.__globals__ is namespace:
                    pending.append(value.__code__)
                    self.indirect = True
        self.mutates |= not _IN_PLACE.isdisjoint(self.words)
