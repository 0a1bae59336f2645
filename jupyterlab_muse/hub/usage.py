"""The page that shows a user their usage, and on which an administrator sets quotas."""

import re
from dataclasses import asdict
from typing import Any

from jupyterhub.services.auth import HubOAuthCallbackHandler, HubOAuthenticated
from tornado import web

from .ledger import Ledger

# An administrator's own server has no such scope, so the code in their kernel cannot use it.
ADMIN_SCOPE = "custom:muse:admin"


class _Hub(HubOAuthenticated, web.RequestHandler):
    """Authenticates by a hub token, or by a cookie together with its XSRF token."""

    def initialize(self) -> None:
        self.hub_auth = self.settings["hub_auth"]
        self.ledger: Ledger = self.settings["ledger"]

    def set_default_headers(self) -> None:
        self.set_header("Content-Security-Policy", "frame-ancestors 'none'")
        self.set_header("Cache-Control", "no-store")

    async def prepare(self) -> None:
        # Otherwise `current_user` would block every stream while it asks the hub.
        await self.hub_auth.get_user(self, sync=False)

    def write_error(self, status_code: int, **kwargs: Any) -> None:
        error = kwargs.get("exc_info", [None, None])[1]
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(str(error) if isinstance(error, web.HTTPError) else "The service failed.")

    @property
    def administers(self) -> bool:
        return ADMIN_SCOPE in self.current_user["scopes"]

    def report(self) -> dict[str, Any]:
        ledger, user = self.ledger, self.current_user
        if user["kind"] == "user":
            ledger.set_groups(user["name"], user["groups"])
        start, end = ledger.span()
        standings = ledger.standings() if self.administers else [ledger.standing(user["name"])]
        report = {
            "period": ledger.period,
            "start": start.isoformat(" ", "minutes"),
            "resets": end.isoformat(" ", "minutes"),
            "users": [asdict(standing) for standing in standings],
        }
        if not self.administers:
            return report
        quotas = [{"kind": kind, "name": name, "tokens": n} for kind, name, n in ledger.quotas()]
        return {**report, "default": ledger.default_quota, "quotas": quotas}


class CallbackHandler(_Hub, HubOAuthCallbackHandler):
    pass


class UsageHandler(_Hub):
    @web.authenticated
    def get(self) -> None:
        self.finish(self.report())


class PageHandler(_Hub):
    @web.authenticated
    def get(self) -> None:
        self.render("usage.html", administers=self.administers, **self.report())

    @web.authenticated
    def post(self) -> None:
        if not self.administers:
            raise web.HTTPError(403, f"Setting a quota needs the scope {ADMIN_SCOPE}.")
        kind, name, tokens = map(self.get_body_argument, ("kind", "name", "tokens"))
        if kind not in ("user", "group") or not name:
            raise web.HTTPError(400, "A quota needs the name of a user or a group.")
        if not re.fullmatch("[0-9]{0,15}", tokens):
            raise web.HTTPError(400, "A quota is a whole number of tokens, or empty to remove it.")
        self.ledger.set_quota(kind, name, int(tokens) if tokens else None)
        self.set_status(303)
        self.set_header("Location", self.hub_auth.base_url)
