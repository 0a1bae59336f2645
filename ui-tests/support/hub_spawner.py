"""Starts each user's server in a folder of the test's. Under root, each also has a uid of its own.

No account is made for it. A user cannot be assumed to reach the checkout, so MUSE is copied.
"""

import grp
import os
import pwd
import random
import shutil
import sys
from functools import cache, partial
from pathlib import Path

from jupyterhub.spawner import LocalProcessSpawner
from unprivileged import become, link, readable_python

CHECKOUT = Path(__file__).parents[2]
# The hub runs in <top>/hub.
TOP = Path.cwd().parent
IS_ROOT = os.geteuid() == 0

_taken = {user.pw_uid for user in pwd.getpwall()} | {group.gr_gid for group in grp.getgrall()}
_free = [uid for uid in range(40_000, 60_000) if uid not in _taken]
random.shuffle(_free)


def _copy(folder, name):
    return str(shutil.copytree(folder, TOP / "software" / name, copy_function=link))


@cache
def installation():
    python, variables = readable_python(TOP / "software") if IS_ROOT else (sys.executable, {})
    for package in ("jupyterlab_muse", "python_kernel_helpers"):
        _copy(CHECKOUT / package, f"muse/{package}")
    packages = [str(TOP / "software/muse"), variables.get("PYTHONPATH")]
    data = [*os.environ.get("JUPYTER_PATH", "").split(os.pathsep), f"{sys.prefix}/share/jupyter"]
    data = [_copy(folder, f"data-{at}") for at, folder in enumerate(data) if os.path.isdir(folder)]
    config = [str(TOP / "etc"), _copy(f"{sys.prefix}/etc/jupyter", "config")]
    return python, {
        **variables,
        "PYTHONPATH": os.pathsep.join(filter(None, packages)),
        "JUPYTER_PATH": os.pathsep.join(data),
        "JUPYTERLAB_DIR": f"{data[-1]}/lab",
        "JUPYTER_CONFIG_PATH": os.pathsep.join(config),
        "TMPDIR": str(TOP / "tmp"),
        "OMP_NUM_THREADS": "1",
    }


@cache
def uid_of(name):
    return _free.pop()


class FolderSpawner(LocalProcessSpawner):
    def user_env(self, env):
        home = TOP / "home" / self.user.name
        return {**env, **installation()[1], "HOME": str(home), "USER": self.user.name}

    def make_preexec_fn(self, name):
        return partial(become, uid_of(name)) if IS_ROOT else None

    async def start(self):
        home = TOP / "home" / self.user.name
        home.chmod(0o700)
        for path in [home, *home.rglob("*")] if IS_ROOT else []:
            os.lchown(path, uid_of(self.user.name), uid_of(self.user.name))
        self.cmd = [installation()[0], "-m", "jupyterhub.singleuser"]
        self.popen_kwargs = {"cwd": home}
        return await super().start()
