"""The routes of the key proxy, its set-up and the policy in the Jupyter server."""

import json
from collections.abc import Callable
from typing import Any

from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import APIHandler
from tornado import web

from .models import Models
from .providers import ENDPOINTS
from .relay import Relay


class _Handler(APIHandler):
    auth_resource = "muse"

    def initialize(self, models: Models) -> None:
        self._models = models


class PolicyHandler(_Handler):
    # It also binds a user who may not use models.
    auth_resource = "config"

    @web.authenticated
    @authorized
    def get(self) -> None:
        self.finish(self._models.policy.public())


class ProvidersHandler(_Handler):
    @web.authenticated
    @authorized
    def get(self) -> None:
        setups = [
            {"provider": name, "endpoint": each.endpoint, **({"hub": True} if each.hub else {})}
            for name, each in self._models.in_use().items()
        ]
        self.finish(json.dumps(setups))


class SetupHandler(_Handler):
    @web.authenticated
    @authorized
    def get(self) -> None:
        policy = self._models.policy
        self.finish(
            {
                "providers": [self._models.describe(name) for name in ENDPOINTS],
                "allowedModels": policy.allowed_models,
                "snapshotMemory": policy.snapshot_memory_mb,
            }
        )


class KeyHandler(_Handler):
    @web.authenticated
    @authorized
    def put(self, name: str) -> None:
        # Jupyter's own reader would log a body that it cannot parse.
        try:
            body = json.loads(self.request.body)
        except ValueError:
            body = None
        match body:
            case {"key": str(key), "address": str(address)}:
                self._change(lambda: self._models.hand_over(name, key, address))
            case _:
                raise web.HTTPError(400, "The request must hold a key and an address.")

    @web.authenticated
    @authorized
    def delete(self, name: str) -> None:
        self._change(lambda: self._models.keys.remove(name))

    def _change(self, change: Callable[[], None]) -> None:
        try:
            change()
        except ValueError as error:
            self.set_status(422)
            self.finish({"message": str(error)})
        except OSError as error:
            self.set_status(422)
            self.finish({"message": f"The server could not make the change ({error.strerror})."})
        else:
            self.finish({})


class ModelHandler(_Handler):
    _relay: Relay | None = None

    @web.authenticated
    @authorized
    async def get(self, name: str, path: str) -> None:
        await self._forward(name, path)

    @web.authenticated
    @authorized
    async def post(self, name: str, path: str) -> None:
        await self._forward(name, path)

    async def _forward(self, name: str, path: str) -> None:
        upstream = self._models.upstream(name, self.get_query_argument("endpoint", ""))
        self._relay = Relay(self, upstream, path)
        await self._relay.run()

    def on_connection_close(self) -> None:
        if self._relay:
            self._relay.cancel()


def routes(models: Models) -> list[tuple[str, type[APIHandler], dict[str, Any]]]:
    """Handlers, with paths relative to `<base_url>muse/`."""
    name, shared = f"({'|'.join(ENDPOINTS)})", {"models": models}
    return [
        ("policy", PolicyHandler, shared),
        ("providers", ProvidersHandler, shared),
        ("setup", SetupHandler, shared),
        (f"setup/{name}", KeyHandler, shared),
        (f"models/{name}/(.*)", ModelHandler, shared),
    ]
