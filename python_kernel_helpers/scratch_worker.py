"""The life of a frozen snapshot, which only forks, and of a worker, which does one job."""

from __future__ import annotations

import contextlib
import os
import select
import signal
import sys
from multiprocessing.connection import Connection
from typing import Any, NoReturn

from IPython.core.interactiveshell import InteractiveShell

from . import scratch_linux as linux
from .restore_source import serve
from .scratch_audit import Audit
from .scratch_confine import confine
from .scratch_copy import restore, save, variables
from .scratch_dask import disconnect_clients
from .scratch_fork import (
    can_fork,
    fork,
    pause_threads,
    reopen_files,
    stuck_libraries,
    use_one_thread,
)
from .scratch_processes import children, kill_children, reserved_memory
from .scratch_shell import Cells
from .scratch_wire import LINUX, WINDOWS, Channel, Message, dial

_NICENESS = 5
# Libraries reserve far more memory than they use. The keeper watches what is used.
_RESERVED_UNUSED = 4 * 2**30


def describe(shell: Any, view: Message) -> Message:
    """What a new Python needs to stand in for this one, and what a fork of it cannot do."""
    values, stuck = variables(shell), stuck_libraries()

    def library(value: Any) -> str:
        name = vars(value).get("__name__") if type(value) is type(sys) else type(value).__module__
        return str(name).partition(".")[0]

    try:
        cwd = os.getcwd()
    except OSError:
        cwd = view["at"]
    return {
        "pid": os.getpid(),
        "view": view,
        "cwd": cwd,
        "path": [path for path in sys.path if isinstance(path, str)],
        "environment": dict(os.environ),
        "names": list(values),
        "unforkable": stuck + [name for name, value in values.items() if library(value) in stuck],
    }


def _volunteer(score: int) -> None:
    """If memory runs out after all, the system then ends this process before the kernel."""
    with contextlib.suppress(OSError), open("/proc/self/oom_score_adj", "w") as file:
        file.write(str(score))


def hold(shell: Any, channel: Channel) -> bool:
    """Forks a worker for each pair of descriptors that the keeper sends.

    Returns True when the keeper says to end, and False if it has died.
    """
    workers: set[int] = set()
    # What replayed cells have started, such as a Dask cluster, lasts as long as their snapshot.
    own = set(children(os.getpid()))
    linux.adopt_orphans()
    _volunteer(900)
    woken, wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    waiting = select.poll()
    for number in (channel.connection.fileno(), woken):
        waiting.register(number, select.POLLIN)
    try:
        while True:
            if woken in dict(waiting.poll()):
                os.read(woken, 4096)
                _reap(workers, own, channel)
                continue
            order, numbers = channel.take()
            if order not in (b"f", b"s"):
                return bool(order)
            with contextlib.suppress(OSError):
                workers.add(fork() or _forked(shell, order == b"s", *numbers))
            for number in numbers:
                os.close(number)
    except ConnectionError:
        return False
    finally:
        kill_children()


def _reap(workers: set[int], own: set[int], channel: Channel) -> None:
    for pid in list(workers):
        ended, status = os.waitpid(pid, os.WNOHANG)
        if ended:
            workers.remove(pid)
            kill_children(spare=workers | own)
            channel.send({"pid": pid, "code": os.waitstatus_to_exitcode(status)})


def _forked(shell: Any, is_spare: bool, connection: int, output: int) -> NoReturn:
    try:
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        Audit.current = None
        reopen_files(connection, output)
        os.set_inheritable(connection, False)
        for number in (1, 2):
            os.dup2(output, number)
        os.close(output)
        if is_spare:
            # OpenBLAS starts its threads anew for this, and they spin for a while.
            use_one_thread()
        _work(shell, Channel(Connection(connection)))
    finally:
        os._exit(1)


def main(settings: Message) -> NoReturn:
    """A worker in a new Python."""
    try:
        _work(None, dial(settings["keeper"], {"kind": "join", "job": settings["job"]}))
    finally:
        os._exit(1)


def _limit(job: Message) -> None:
    if WINDOWS:
        return
    import resource

    os.nice(max(0, _NICENESS - os.nice(0)))
    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: job["disk"]}
    if LINUX:
        linux.die_with_parent()
        _volunteer(1000)
        limits[resource.RLIMIT_DATA] = reserved_memory() + job["memory"] + _RESERVED_UNUSED
    for kind, limit in limits.items():
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(kind, (limit, resource.getrlimit(kind)[1]))


def _new_shell(job: Message) -> Any:
    from traitlets.config import Config

    sys.path[:] = job["path"]
    config = Config(HistoryManager={"enabled": False})
    return InteractiveShell.instance(config=config, ipython_dir=os.environ["TMPDIR"])


def _work(shell: Any, channel: Channel) -> None:
    channel.send({"type": "started", "pid": os.getpid()})
    job = channel.receive()
    if job is None:
        return
    if "restore" in job:
        linux.die_with_parent()
        return serve(shell, channel, job["restore"])
    try:
        _limit(job)
        job["protected"].append(os.getppid())
        view, alarm = confine(job, job["view"], job["cwd"])
    except OSError as error:
        result: Message = {"status": "stopped", "cause": "confinement", "detail": str(error)}
        return channel.send({"type": "cell", "result": result})
    if alarm is not None:
        channel.send({"type": "alarm"})
        channel.hand(b"a", alarm)
        os.close(alarm)
    if shell:
        use_one_thread()
        disconnect_clients()
    shell = shell or _new_shell(job)
    cells = Cells(shell, channel)
    copies = os.path.join(job["private"], "variables")
    if "export" in job:

        def announce(name: str) -> None:
            if name in job["hung"]:
                raise RuntimeError("copying it hung")
            cells.send({"type": "copying", "name": name})

        saved = save(variables(shell), job["export"], copies, job["disk"], announce)
        return cells.send({"type": "done", "saved": saved})
    lost = restore(job["saved"], job["wanted"], shell.user_ns) if "saved" in job else {}
    for cell in job["cells"]:
        cells.send({"type": "begin"})
        missing = {name: lost[name] for name in job["needs"] if name in lost}
        result = {} if missing else cells.run(cell["source"], cell.get("prepare"))
        if result.get("reason", "").startswith("NameError"):
            missing = {name: lost[name] for name in lost if f"'{name}'" in result["reason"]}
        if missing:
            result = {"status": "stopped", "cause": "copy", "detail": missing}
        cells.end(result)
        if result["status"] != "ok":
            return
    if not job["lasting"]:
        return cells.send({"type": "done"})
    state = describe(shell, view)
    if job["fork"] and can_fork():
        pause_threads()
        cells.send({"type": "done", "state": state})
        hold(shell, channel)
        return
    state["saved"] = save(variables(shell), state["names"], copies, job["disk"])
    cells.send({"type": "done", "state": state})
