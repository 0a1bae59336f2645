"""The route by which a user's server reaches a provider, with its hub token as the key."""

import sqlite3
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from typing import Any

from jupyterhub.services.auth import HubAuth
from tornado import web
from tornado.log import app_log

from ..relay import Relay
from ..upstream import ENDPOINT_HEADER, ForwardError, Upstream, parse_request
from .ledger import Ledger
from .meter import Meter
from .quota import Quota

# What MUSE sends. Other fields and kinds of tool can name a second model, use what the
# organisation has stored at the provider, or cost money that no count of tokens shows.
_FIELDS = {
    "anthropic": {
        *("model", "max_tokens", "stream", "system", "messages", "tools"),
        *("thinking", "output_config", "cache_control"),
    },
    "gemini": {"contents", "systemInstruction", "tools", "generationConfig", "store"},
}
_TOOL_FIELDS = {"name", "description", "input_schema", "functionDeclarations"}


def _refusal(code: int, message: str) -> ForwardError:
    return ForwardError(code, {"type": "muse_setup", "message": message})


def _check_fields(name: str, request: Mapping[str, Any]) -> None:
    unknown = set(request) - _FIELDS[name]
    tools = request.get("tools", [])
    if not isinstance(tools, list) or not all(isinstance(tool, dict) for tool in tools):
        raise _refusal(400, "The request's tools are not a list of objects.")
    unknown |= {f"tools.{field}" for tool in tools for field in set(tool) - _TOOL_FIELDS}
    if unknown:
        raise _refusal(400, f"The hub does not pass on {', '.join(sorted(unknown))}.")


class ModelHandler(web.RequestHandler):
    _relay: Relay | None = None

    def initialize(self, name: str, endpoint: str, upstream: Upstream, quota: Quota) -> None:
        self._name = name
        self._endpoint = endpoint
        self._upstream = upstream
        self._quota = quota

    async def get(self, path: str) -> None:
        self._relay = Relay(self, self._upstream, path, self._forward)
        await self._relay.run()

    post = get

    def on_connection_close(self) -> None:
        if self._relay:
            self._relay.cancel()

    async def _user(self) -> dict[str, Any]:
        auth: HubAuth = self.settings["hub_auth"]
        token = auth.get_token(self, in_cookie=False)
        try:
            user: dict[str, Any] = token and await auth.user_for_token(token, sync=False)
        except web.HTTPError:
            error = {"type": "muse_hub_unreachable", "message": "it could not check who you are"}
            raise ForwardError(502, error) from None
        if not user or user["kind"] != "user" or not auth.check_scopes(auth.access_scopes, user):
            raise _refusal(
                403,
                "You may not use your organisation's models. Ask your administrator for access, "
                "and then restart your server. The built-in analyst works without it.",
            )
        return user

    async def _forward(
        self,
        method: str,
        path: str,
        query: Mapping[str, str],
        headers: Mapping[str, str],
        body: bytes,
    ) -> AsyncGenerator[bytes, None]:
        user = await self._user()
        if (told := headers.get(ENDPOINT_HEADER, self._endpoint)) != self._endpoint:
            raise _refusal(
                400,
                f"Nothing was sent, because your server names {told} and the hub would send to "
                f"{self._endpoint}. Restart your server, or tell your administrator.",
            )
        answer = self._upstream.forward(method, path, query, headers, body)
        ledger: Ledger = self.settings["ledger"]
        try:
            if method == "POST":
                request = parse_request(body)
                _check_fields(self._name, request)
                ledger.set_groups(user["name"], user["groups"])
                model = self._upstream.model_of(path, request)
                answer = self._quota.charge(user["name"], model, Meter(request), answer)
            async with aclosing(answer):
                async for events in answer:
                    yield events
        except sqlite3.Error as error:
            app_log.error("Usage cannot be recorded: %s", error)
            failure = {"type": "muse_hub_unreachable", "message": "it cannot record your usage"}
            raise ForwardError(503, failure) from None


class MissingProviderHandler(web.RequestHandler):
    def prepare(self) -> None:
        message = "The hub has no key for this provider. Choose another, or ask your administrator."
        self.set_status(404)
        self.finish(_refusal(404, message).body)
