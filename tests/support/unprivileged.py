"""Starts a kernel as a user who is not root: python unprivileged.py CONNECTION_FILE

Root's own Python may lie where nobody else can read, so the kernel then gets a copy.
"""

import os
import shutil
import site
import sys
import sysconfig
from pathlib import Path

NOBODY = 65534


def link(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def readable(folder, copy, *unwanted):
    if all(part.stat().st_mode & 0o001 for part in [folder, *folder.parents]):
        return folder
    if not copy.exists():
        ignore = shutil.ignore_patterns(*unwanted)
        shutil.copytree(folder, copy, symlinks=True, copy_function=link, ignore=ignore)
    return copy


def readable_python(home):
    """A Python that anyone can run, with what has to be copied in `home`, and its variables."""
    prefix = Path(sys.base_prefix).resolve()
    base = readable(prefix, home / "python", "site-packages", "test", "include", "*.a")
    packages = readable(Path(site.getsitepackages()[0]), home / "packages", "tests")
    variables = {"PYTHONHOME": base, "PYTHONPATH": packages, "LD_LIBRARY_PATH": base / "lib"}
    python = base / "bin" / f"python{sysconfig.get_python_version()}"
    return str(python), {name: str(path) for name, path in variables.items()}


def become(uid):
    os.setgroups([])
    os.setgid(uid)
    os.setuid(uid)


if __name__ == "__main__":
    python = sys.executable
    if os.geteuid() == 0:
        home = Path.cwd().parent
        # Never the copies, whose files are hard links to the originals.
        profile = home / "ipython" / "profile_default"
        for path in [home, Path.cwd(), home / "runtime", profile.parent, profile, sys.argv[1]]:
            os.chown(path, NOBODY, NOBODY)
        python, variables = readable_python(home)
        os.environ.update(variables, HOME=str(home), USER="nobody")
        become(NOBODY)
    os.execv(python, [python, "-m", "ipykernel_launcher", "-f", sys.argv[1]])
