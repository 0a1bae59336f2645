"""Registers the handlers under `<base URL>muse/`."""

import os
import re

from jupyter_server.serverapp import ServerApp

from python_kernel_helpers.masking import masker

from . import proxy, runs
from .providers import take_providers
from .skills import SkillsHandler


def load(app: ServerApp) -> None:
    providers = take_providers(os.environ)
    mask = masker(provider.key for provider in providers.values() if provider.key)
    routes = [*proxy.routes(providers), *runs.routes(mask), ("skills", SkillsHandler, {})]
    prefix = re.escape(app.base_url) + "muse/"
    app.web_app.add_handlers(".*$", [(prefix + path, *rest) for path, *rest in routes])
