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


python = sys.executable
if os.geteuid() == 0:
    home = Path.cwd().parent
    # Never the copies, whose files are hard links to the originals.
    profile = home / "ipython" / "profile_default"
    for path in [home, Path.cwd(), home / "runtime", profile.parent, profile, sys.argv[1]]:
        os.chown(path, NOBODY, NOBODY)
    prefix = Path(sys.base_prefix).resolve()
    base = readable(prefix, home / "python", "site-packages", "test", "include", "*.a")
    packages = readable(Path(site.getsitepackages()[0]), home / "packages", "tests")
    python = str(base / "bin" / f"python{sysconfig.get_python_version()}")
    os.environ.update(HOME=str(home), PYTHONHOME=str(base), PYTHONPATH=str(packages))
    os.environ.update(LD_LIBRARY_PATH=str(base / "lib"), USER="nobody")
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)
os.execv(python, [python, "-m", "ipykernel_launcher", "-f", sys.argv[1]])
