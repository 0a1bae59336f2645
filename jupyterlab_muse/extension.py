"""Registers the handlers under `<base URL>muse/`."""

import functools
import hmac
import os
import re
import secrets
from pathlib import Path

from jupyter_core.paths import jupyter_data_dir
from jupyter_server.base.handlers import APIHandler
from jupyter_server.serverapp import ServerApp
from nbformat.sign import NotebookNotary
from tornado import web
from traitlets import TraitError

from . import proxy, runs
from .connections import adjust_connections
from .example.handler import ExampleHandler
from .keys import Keys
from .models import Models
from .policy import read_policy
from .private import keep_private
from .providers import take_providers
from .scratch import ScratchHandler
from .skills import SkillsHandler


class _MisconfiguredHandler(APIHandler):
    def initialize(self, message: str) -> None:
        self._message = message

    @web.authenticated
    def get(self) -> None:
        self.set_status(422)
        self.finish({"message": self._message})

    post = put = delete = get


def _sealing_secret(app: ServerApp) -> bytes:
    """Derives from the one with which Jupyter signs the notebooks that this user trusts."""
    try:
        return hmac.digest(NotebookNotary(parent=app).secret, b"muse", "sha256")
    except OSError as error:
        app.log.warning("MUSE will not know today's runs as yours after a restart: %s", error)
        return secrets.token_bytes(32)


def load(app: ServerApp) -> None:
    environment = take_providers(os.environ)
    keys = Keys(Path(jupyter_data_dir(), "muse-keys"))
    prefix = re.escape(app.base_url) + "muse/"
    try:
        policy = read_policy(app.config)
    except TraitError as error:
        message = f"MUSE is off until the administrator corrects its configuration. {error}"
        app.log.error(message)
        keep_private(app, [keys.folder])
        route = (prefix + ".*", _MisconfiguredHandler, {"message": message})
        app.web_app.add_handlers(".*$", [route])
        return
    keep_private(app, [keys.folder, *policy.key_files.values()])
    if policy.snapshot_memory_mb is not None:
        # Kernels inherit it, and a gateway passes on the names that start this way.
        os.environ["KERNEL_MUSE_SNAPSHOT_MEMORY_MB"] = str(policy.snapshot_memory_mb)
    models = Models(policy, environment, keys)
    mask = models.mask
    secret = functools.cache(lambda: _sealing_secret(app))
    routes = [*proxy.routes(models), *runs.routes(mask, secret), ("skills", SkillsHandler, {})]
    routes.append((r"scratch/([\w-]+)", ScratchHandler, {"mask": mask}))
    routes.append(("example", ExampleHandler, {}))
    app.web_app.add_handlers(".*$", [(prefix + path, *rest) for path, *rest in routes])
    adjust_connections(app.web_app.settings)
