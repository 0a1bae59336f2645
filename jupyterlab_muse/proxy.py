"""The key proxy's routes in the Jupyter server."""

import json
from collections.abc import Mapping
from typing import Any

from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import APIHandler
from tornado import web

from python_kernel_helpers.masking import masker

from .providers import Provider
from .relay import Relay
from .upstream import Upstream


class ProvidersHandler(APIHandler):
    auth_resource = "muse"

    def initialize(self, providers: Mapping[str, Provider]) -> None:
        self._providers = providers

    @web.authenticated
    @authorized
    def get(self) -> None:
        setups = [
            {"provider": name, "endpoint": provider.endpoint}
            for name, provider in self._providers.items()
        ]
        self.finish(json.dumps(setups))


class ModelHandler(APIHandler):
    auth_resource = "muse"
    _relay: Relay | None = None

    def initialize(self, upstream: Upstream) -> None:
        self._upstream = upstream

    @web.authenticated
    @authorized
    async def get(self, path: str) -> None:
        await self._forward(path)

    @web.authenticated
    @authorized
    async def post(self, path: str) -> None:
        await self._forward(path)

    async def _forward(self, path: str) -> None:
        self._relay = Relay(self, self._upstream, path)
        await self._relay.run()

    def on_connection_close(self) -> None:
        if self._relay:
            self._relay.cancel()


def routes(providers: Mapping[str, Provider]) -> list[tuple[str, type[APIHandler], dict[str, Any]]]:
    """Handlers, with paths relative to `<base_url>muse/`."""
    mask = masker(provider.key for provider in providers.values())
    return [
        ("providers", ProvidersHandler, {"providers": providers}),
        *(
            (f"models/{name}/(.*)", ModelHandler, {"upstream": Upstream(name, provider, mask)})
            for name, provider in providers.items()
        ),
    ]
