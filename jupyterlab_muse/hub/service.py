"""Reads the service's options and keys, and serves at the address that the hub gives it."""

import argparse
import asyncio
import logging
import os
import re
import secrets
import sqlite3
import sys
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from datetime import timezone, tzinfo
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from jupyterhub.services.auth import HubOAuth
from tornado import web
from tornado.log import access_log

from python_kernel_helpers.masking import masker

from ..providers import ADDRESS_RULE, ENDPOINTS, Provider, endpoint_in, read_key
from ..upstream import Upstream
from .ledger import PERIODS, Ledger
from .models import MissingProviderHandler, ModelHandler
from .quota import Quota
from .usage import CallbackHandler, PageHandler, UsageHandler

# Seconds for which the hub's word on a token's scopes and groups is believed.
_TRUST = 60
# Claude takes no larger request.
_LARGEST_REQUEST = 32 * 2**20
_FROM_THE_HUB = ("API_URL", "API_TOKEN", "SERVICE_URL", "SERVICE_PREFIX", "SERVICE_NAME")


def _of_provider(option: str) -> tuple[str, str]:
    name, _, value = option.partition("=")
    if name not in ENDPOINTS or not value:
        # Never quoted, since it may be a key given by mistake.
        raise argparse.ArgumentTypeError(f"must begin with {'= or '.join(ENDPOINTS)}=")
    return name, value


def _tokens(option: str) -> int:
    if not re.fullmatch("[0-9]{1,15}", option):
        raise argparse.ArgumentTypeError("must be a whole number of tokens")
    return int(option)


def _zone(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        raise argparse.ArgumentTypeError("must be a time zone such as Europe/Paris") from None


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m jupyterlab_muse.hub")
    add = parser.add_argument
    each: dict[str, Any] = {"type": _of_provider, "action": "append", "default": []}
    add("--key-file", metavar="PROVIDER=FILE", help="a file that only its owner can read", **each)
    add("--endpoint", metavar="PROVIDER=URL", help="a gateway or a local server", **each)
    add("--model", action="append", default=[], help="an allowed id, with * for any text")
    add("--quota", type=_tokens, required=True, help="tokens for each user and period")
    add("--period", choices=PERIODS, default="week")
    add("--timezone", type=_zone, default=timezone.utc, help="whose midnight ends a period")
    add("--database", type=Path, default="muse-usage.sqlite", help="where usage is kept")
    return parser


def _private_key(name: str, file: Path) -> str:
    try:
        key = read_key(file)
    except ValueError as fault:
        sys.exit(f"The key file for {name} {fault}.")
    if file.stat().st_mode & 0o077:
        sys.exit(f"{file} is open to other accounts. Run: chmod 600 {file}")
    return key


def _providers(options: argparse.Namespace) -> dict[str, Provider]:
    files, addresses = dict(options.key_file), dict(options.endpoint)
    providers = {}
    for name in files | addresses:
        endpoint = endpoint_in(addresses.get(name, ENDPOINTS[name]))
        if not endpoint:
            sys.exit(f"The endpoint of {name} {ADDRESS_RULE}.")
        key = _private_key(name, Path(files[name])) if name in files else ""
        providers[name] = Provider(key, endpoint, models=tuple(options.model))
    if not providers:
        sys.exit("Name a provider with --key-file, or a local server with --endpoint.")
    return providers


def _log(handler: web.RequestHandler) -> None:
    """Leaves out the query, which holds the code of a sign-in."""
    if (status := handler.get_status()) >= 400:
        access_log.warning("%d %s %s", status, handler.request.method, handler.request.path)


def application(
    providers: Mapping[str, Provider], ledger: Ledger, auth: HubOAuth
) -> web.Application:
    mask = masker(provider.key for provider in providers.values())
    quota = Quota(ledger)
    routes: list[tuple[str, type[web.RequestHandler], dict[str, Any]]] = [
        ("", PageHandler, {}),
        ("usage", UsageHandler, {}),
        ("oauth_callback", CallbackHandler, {}),
    ]
    for name, provider in providers.items():
        upstream = Upstream(name, provider, mask)
        given = {"name": name, "endpoint": provider.endpoint, "upstream": upstream, "quota": quota}
        routes.append((f"{name}/(.*)", ModelHandler, given))
    routes.append((f"(?:{'|'.join(ENDPOINTS)})/.*", MissingProviderHandler, {}))
    return web.Application(
        [(re.escape(auth.base_url) + path, handler, given) for path, handler, given in routes],
        cookie_secret=secrets.token_bytes(32),
        log_function=_log,
        hub_auth=auth,
        ledger=ledger,
    )


async def _serve(providers: Mapping[str, Provider], ledger: Ledger) -> None:
    address = urlsplit(os.environ["JUPYTERHUB_SERVICE_URL"])
    app = application(providers, ledger, HubOAuth(cache_max_age=_TRUST))
    app.listen(address.port or 80, address.hostname, max_body_size=_LARGEST_REQUEST, xheaders=True)
    await asyncio.Event().wait()


def main(arguments: Sequence[str] | None = None) -> None:
    options = _parser().parse_args(arguments)
    providers = _providers(options)
    for name in _FROM_THE_HUB:
        if not os.environ.get(f"JUPYTERHUB_{name}"):
            sys.exit(
                f"JUPYTERHUB_{name} is not set. Have the hub start this, as a service with a url."
            )
    logging.basicConfig(format="[%(levelname).1s %(asctime)s MUSE] %(message)s")
    # Who used how much is not for other users to read.
    os.umask(0o077)
    try:
        ledger = Ledger(options.database, options.quota, options.period, options.timezone)
    except sqlite3.Error as error:
        sys.exit(f"Usage cannot be kept in {options.database}: {error}.")
    with closing(ledger), suppress(KeyboardInterrupt):
        asyncio.run(_serve(providers, ledger))
