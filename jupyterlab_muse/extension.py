"""Registers the handlers under `<base URL>muse/`."""

import os
import re
from typing import Any

from jupyter_server.serverapp import ServerApp

from python_kernel_helpers.masking import masker

from . import proxy, runs
from .providers import take_providers
from .scratch import ScratchHandler
from .skills import SkillsHandler


def _send_promptly(settings: dict[str, Any]) -> None:
    """Otherwise TCP holds back each reply's later messages, for 40 ms a request to a kernel."""
    configured: Any = settings["kernel_websocket_connection_class"]

    class PromptConnection(configured):  # type: ignore[misc]
        def connect(self) -> Any:
            self.websocket_handler.set_nodelay(True)
            return super().connect()

    settings["kernel_websocket_connection_class"] = PromptConnection


def load(app: ServerApp) -> None:
    providers = take_providers(os.environ)
    mask = masker(provider.key for provider in providers.values() if provider.key)
    routes = [*proxy.routes(providers), *runs.routes(mask), ("skills", SkillsHandler, {})]
    routes.append((r"scratch/([\w-]+)", ScratchHandler, {"mask": mask}))
    prefix = re.escape(app.base_url) + "muse/"
    app.web_app.add_handlers(".*$", [(prefix + path, *rest) for path, *rest in routes])
    _send_promptly(app.web_app.settings)
