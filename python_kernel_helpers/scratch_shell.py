"""Runs cells in a worker's IPython shell, and sends what they show to the keeper."""

from __future__ import annotations

import ast
import asyncio
import base64
import builtins
import contextlib
import getpass
import inspect
import io
import json
import linecache
import logging
import os
import re
import sys
import threading
import traceback
from typing import Any, NoReturn

from IPython.core.displaypub import DisplayPublisher

from .runtime import _plain
from .scratch_audit import Audit
from .scratch_linux import libc
from .scratch_wire import END_OF_PRINTS, LINUX, Channel, Message

_PIECE = 2**16
_LARGEST_DISPLAY = 4 * 2**20
_LARGEST_VALUE = 2**20
_MOST_ITEMS = 50_000
_FORMATS = ("text/plain", "text/html", "text/markdown", "text/latex", "image/png", "image/jpeg")
# How a connection that could not be made is reported, such as one to a local database.
_NO_NETWORK = re.compile("network is unreachable|failure in name resolution", re.I)
# Comparing `os.environ` itself would slow each print.
_ENVIRONMENT = vars(os.environ).get("_data", os.environ)
_BLOCKED = {"status": "blocked", "cause": "network"}


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, cells: Cells, name: str, number: int) -> None:
        self._cells, self.name, self._number = cells, name, number
        self.buffer = open(number, "wb", buffering=0, closefd=False)  # noqa: SIM115

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        for start in range(0, len(text), _PIECE):
            piece = text[start : start + _PIECE]
            if os.getpid() == self._cells.pid:
                self._cells.show("stream", name=self.name, text=piece)
            else:
                self.buffer.write(piece.encode(errors="replace"))
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._number


class _Keyboard(io.TextIOBase):
    def __init__(self, cells: Cells) -> None:
        self.read = self.readline = cells.refuse_input  # type: ignore[method-assign]


class _Publisher(DisplayPublisher):
    cells: Cells

    def publish(self, data: Any, metadata: Any = None, *_: Any, **options: Any) -> None:
        kind = "update_display_data" if options.get("update") else "display_data"
        self.cells.display(kind, data, metadata, transient=options.get("transient") or {})

    def clear_output(self, wait: bool = False) -> None:
        self.cells.show("clear_output", wait=wait)


class Cells:
    def __init__(self, shell: Any, channel: Channel) -> None:
        assert Audit.current
        self.pid = os.getpid()
        self._shell, self._channel, self._network = shell, channel, Audit.current.network
        Audit.current.on_network = lambda: self._leave(_BLOCKED)
        self._prints = os.dup(1)
        self._sending = threading.RLock()
        self._count = 0
        self._environment = dict(_ENVIRONMENT)
        self._redirect_streams()
        self._take_over_shell()
        self._take_over_plots()

    def _redirect_streams(self) -> None:
        streams = {"stdout": _Stream(self, "stdout", 1), "stderr": _Stream(self, "stderr", 2)}
        for name, stream in streams.items():
            old = getattr(sys, name)
            # Logging handlers and progress bars hold on to the stream that they were given.
            with contextlib.suppress(AttributeError):
                old.write, old.flush = stream.write, stream.flush
            setattr(sys, name, stream)
        logging.raiseExceptions = False
        sys.stdin = _Keyboard(self)
        builtins.input = getpass.getpass = sys.breakpointhook = self.refuse_input

    def _take_over_shell(self) -> None:
        shell = self._shell
        for callbacks in shell.events.callbacks.values():
            callbacks.clear()
        shell.history_manager.enabled = False
        shell.display_pub = _Publisher()  # type: ignore[no-untyped-call]
        shell.display_pub.cells = self
        shell.enable_gui = lambda gui=None: None
        shell.ask_exit = sys.exit
        shell.showtraceback = lambda *_, **__: self._show_error(sys.exc_info()[1])
        sys.displayhook = shell.display_trap.hook = self._show_value
        if session := getattr(getattr(shell, "kernel", None), "session", None):
            session.send = lambda *_, **__: None

    def _take_over_plots(self) -> None:
        os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            sys.modules["matplotlib._pylab_helpers"].Gcf.figs.clear()
            if not re.search("inline|^agg$", pyplot.get_backend(), re.I):
                pyplot.switch_backend("agg")
            vars(pyplot)["show"] = self._show_plots

    def _show_plots(self, *_: Any, **__: Any) -> None:
        pyplot = sys.modules.get("matplotlib.pyplot")
        for figure in map(pyplot.figure, pyplot.get_fignums()) if pyplot else ():
            image = io.BytesIO()
            vars(pyplot)["close"](figure)
            if figure.axes:
                figure.savefig(image, format="png", bbox_inches="tight")
                shown = {"image/png": image.getvalue(), "text/plain": repr(figure)}
                self.display("display_data", shown, {})

    def send(self, message: Message) -> None:
        if os.getpid() == self.pid:
            with self._sending:
                # A cell may load secrets, as from a .env file, which the keeper must then mask.
                if self._environment != _ENVIRONMENT:
                    self._environment = dict(_ENVIRONMENT)
                    self._channel.send({"type": "environment", "environment": dict(os.environ)})
                self._channel.send(message)

    def show(self, kind: str, **content: Any) -> None:
        self.send({"type": "output", "output": {"type": kind, "content": content}})

    def display(self, kind: str, data: Message, metadata: Any, **more: Any) -> None:
        forms = {
            form: base64.b64encode(body).decode() if isinstance(body, bytes) else str(body)
            for form, body in data.items()
            if form in _FORMATS
        }
        forms = {form: body for form, body in forms.items() if len(body) < _LARGEST_DISPLAY}
        forms.setdefault("text/plain", "[An output that is too large or cannot be shown here]")
        self.show(kind, data=forms, metadata=_plain(metadata or {}), **more)

    def _show_value(self, value: Any) -> None:
        if value is not None:
            data, metadata = self._shell.display_formatter.format(value)
            if data:
                self.display("execute_result", data, metadata, execution_count=None)

    def _show_error(self, error: BaseException | None) -> None:
        if error is None:
            return
        report = traceback.TracebackException.from_exception(error)
        frames = [frame for frame in report.stack if not _is_ours(frame.filename)]
        report.stack[:] = frames if len(frames) <= 8 else frames[:3] + frames[-5:]
        lines = [line.rstrip("\n")[:2000] for line in report.format()][-60:]
        self.show("error", ename=type(error).__name__, evalue=str(error)[:2000], traceback=lines)

    def _leave(self, result: Message) -> None:
        """At once, since code that caught an error would go on without what it wanted."""
        if os.getpid() == self.pid:
            self.send({"type": "cell", "result": result})
            os._exit(0)

    def refuse_input(self, *_: Any, **__: Any) -> NoReturn:
        self._leave({"status": "stopped", "cause": "input"})
        raise EOFError

    def end(self, result: Message) -> None:
        """What native code and other programs print takes another way, and must arrive first."""
        if LINUX:
            libc().fflush(None)
        with contextlib.suppress(OSError):
            os.write(self._prints, END_OF_PRINTS.encode())
            self._channel.receive()
        self.send({"type": "cell", "result": result})

    def _execute(self, source: str) -> Any:
        """Returns the value of the last expression."""
        self._count += 1
        name = f"<scratch cell {self._count}>"
        python = self._shell.transform_cell(source)
        linecache.cache[name] = (len(python), None, python.splitlines(True), name)
        body = ast.parse(python, name).body
        parts: list[tuple[Any, str]] = [(ast.Module(body, []), "exec")]
        if body and isinstance(last := body[-1], ast.Expr):
            parts = [(ast.Module(body[:-1], []), "exec"), (ast.Expression(last.value), "eval")]
        value = None
        for tree, mode in parts:
            code = compile(tree, name, mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
            value = eval(code, self._shell.user_global_ns, self._shell.user_ns)
            if code.co_flags & inspect.CO_COROUTINE:
                value = asyncio.run(value)
        return value

    def run(self, source: str, prepare: Message | None = None) -> Message:
        result: Message = {"status": "ok"}
        try:
            with self._shell.builtin_trap:
                if prepare:
                    result["prepared"] = _plain(_prepare(prepare))
                value = self._execute(source)
                result.update(_as_data(value))
                if not source.rstrip().endswith(";"):
                    self._show_value(value)
                self._show_plots()
        except MemoryError:
            result = {"status": "stopped", "cause": "memory"}
        except BaseException as error:
            self._show_error(error)
            reason = f"{type(error).__name__}: {error}"[:500]
            result = {**result, "status": "error", "reason": reason}
            result.pop("value", None)
            if not self._network and _NO_NETWORK.search(str(error)):
                result = _BLOCKED
        if os.getpid() != self.pid:
            os._exit(0)
        return result


def _is_ours(filename: str) -> bool:
    return filename.startswith("<muse scratch") or f"{__package__}{os.sep}scratch" in filename


def _prepare(prepare: Message) -> Any:
    for helper in prepare["helpers"]:
        sys.modules[str(__package__)].load(**helper)
    module = sys.modules[f"{__package__}.{prepare['helpers'][-1]['name']}"]
    return getattr(module, prepare["name"])(**prepare["args"])


def _as_data(value: Any) -> Message:
    """Nothing for a value that is large or is no data, such as a model or a table."""
    pending, count = [value], 0
    while pending and count <= _MOST_ITEMS:
        item = pending.pop()
        if isinstance(item, (dict, list, tuple, set)):
            count += len(item)
            if count <= _MOST_ITEMS:
                pending.extend(item.values() if isinstance(item, dict) else item)
        elif hasattr(item, "tolist") and not isinstance(item, type):
            count += getattr(item, "size", 1)
        elif item is value and not isinstance(item, (str, int, float)):
            return {}
    if count > _MOST_ITEMS or (isinstance(value, str) and len(value) > _LARGEST_VALUE):
        return {}
    data = _plain(value)
    return {"value": data} if len(json.dumps(data)) <= _LARGEST_VALUE else {}
