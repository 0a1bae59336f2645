"""Confines a worker as strongly as the host allows, and finds out by trying how strong that is."""

from __future__ import annotations

import contextlib
import glob
import os
import shutil
import socket
import sys
import tempfile

from . import scratch_linux as linux
from .scratch_audit import Audit
from .scratch_processes import read
from .scratch_seccomp import filter_calls
from .scratch_wire import LINUX, Message
from .scratch_workspace import is_within, mirror, overlay

LEVELS = ("namespaces", "landlock", "audit")
_DEVICES = ("null", "zero", "full", "ptmx", "pts", "shm", "nvidia*", "dri", "kfd", "dxg")


def confine(job: Message, view: Message, cwd: str) -> tuple[Message, int | None]:
    """Raises unless all that the trial found possible is in force.

    Returns the new view, and any descriptor that tells of a try at the network.
    """
    level, private, network = job["level"], job["private"], job["network"]
    Audit.current = None
    relative = os.path.relpath(cwd, view["at"]) if is_within(cwd, view["at"]) else None
    writable = [private, *(path for name in _DEVICES for path in glob.glob(f"/dev/{name}"))]
    if is_within(view["root"], "/dev/shm"):
        writable.remove("/dev/shm")
    if level == "namespaces":
        linux.enter_namespaces(network)
        linux.bind(private, private)
        covered = overlay(view, private)
        view = covered or mirror(view, private)
        linux.set_read_only("/", True)
        for path in [private, *([view["root"]] if covered else [])]:
            linux.set_read_only(path, False)
        if "/dev/shm" in writable and not is_within(private, "/dev/shm"):
            with contextlib.suppress(OSError):
                linux.mount_memory("/dev/shm")
        with contextlib.suppress(OSError):
            # The workers of a rebuilt snapshot must mount, which Landlock's file rules forbid.
            linux.landlock(None if job["lasting"] else [*writable, view["at"]])
    else:
        view = mirror(view, private)
    if level == "landlock":
        linux.landlock(writable)
    alarm = None
    if job["filtered"]:
        alarm = filter_calls(job["protected"], network, level != "landlock", job["lasting"])
    os.chdir(cwd if relative is None else os.path.join(view["at"], relative))
    _redirect_caches(private)
    Audit(private, job["protected"], network, alone=level == "audit")
    return view, alarm


def _redirect_caches(private: str) -> None:
    temporary = os.path.join(private, "tmp")
    os.mkdir(temporary)
    tempfile.tempdir = temporary
    sys.dont_write_bytecode = True
    # Without a folder that it can write to, Matplotlib warns and spends seconds on listing fonts.
    homes = ["~/.matplotlib", "~/.cache/matplotlib", "~/.config/matplotlib"]
    homes += ["$XDG_CACHE_HOME/matplotlib", "$XDG_CONFIG_HOME/matplotlib", "$MPLCONFIGDIR"]
    plots = os.path.join(private, "matplotlib")
    os.mkdir(plots)
    for home in (os.path.expandvars(os.path.expanduser(home)) for home in homes):
        for name in ("fontlist-*.json", "matplotlibrc"):
            for path in glob.glob(os.path.join(glob.escape(home), name)):
                with contextlib.suppress(OSError):
                    shutil.copyfile(path, os.path.join(plots, os.path.basename(path)))
    os.environ.update(dict.fromkeys(("TMPDIR", "TEMP", "TMP"), temporary), MPLCONFIGDIR=plots)


def _holds(folder: str, level: str, filtered: bool) -> bool:
    """Whether a process can be so confined, and then fails to do what it should not."""
    root, private = os.path.join(folder, "root"), os.path.join(folder, "private")
    canary = os.path.join(folder, "canary")
    for path in (root, private):
        os.makedirs(path)
    with open(canary, "w") as file:
        file.write("intact")
    mode = os.stat(canary).st_mode
    if (pid := os.fork()) == 0:
        try:
            job = {"level": level, "filtered": filtered, "private": private, "lasting": False}
            job.update(network=False, protected=[os.getppid()])
            _, alarm = confine(job, {"root": root, "at": root, "layers": []}, root)
            if alarm is not None:
                os.close(alarm)
            Audit.current = None
            open("new", "w").close()
            if level != "audit":
                with contextlib.suppress(OSError):
                    os.close(os.open(canary, os.O_RDONLY | os.O_TRUNC))
                with contextlib.suppress(OSError), open(canary, "a") as file:
                    file.write("changed")
                with contextlib.suppress(OSError):
                    os.chmod(canary, mode ^ 0o100)
            if filtered:
                with contextlib.suppress(OSError), socket.socket(type=socket.SOCK_DGRAM):
                    os._exit(1)
            os._exit(0)
        finally:
            os._exit(1)
    worked = os.waitpid(pid, 0)[1] == 0
    return worked and read(canary) == "intact" and os.stat(canary).st_mode == mode


def try_out(folder: str, strongest: str) -> Message:
    """The first level that holds here, and whether system calls can be filtered too."""
    for level in LEVELS[LEVELS.index(strongest) :] if LINUX else ():
        for filtered in (True, False):
            # Forcing the weakest level gives what macOS and Windows have.
            trial = os.path.join(folder, f"{level}-{filtered}")
            if strongest != "audit" and _holds(trial, level, filtered):
                return {"level": level, "filtered": filtered}
    return {"level": "audit", "filtered": False}
