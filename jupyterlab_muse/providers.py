"""Which model providers the server is set up for, and the one endpoint that each key may go to."""

import ctypes
import os
import sys
from collections.abc import Mapping, MutableMapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Provider:
    # Empty for a local server that needs none.
    key: str = field(repr=False)
    # Shown to users, so it never holds a secret.
    endpoint: str
    # Why the settings cannot be used, for the user. Nothing is sent while there is one.
    problem: str = ""
    # The ids that may be used, as `fnmatch` patterns. With none, any may.
    models: tuple[str, ...] = ()
    # The hub service that holds the provider's key. `key` is then this server's hub token.
    hub: str = ""


@dataclass(frozen=True)
class _Usual:
    endpoint: str
    key_variables: tuple[str, ...]
    url_variable: str


_USUAL = {
    "anthropic": _Usual(
        "https://api.anthropic.com",
        ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
        "ANTHROPIC_BASE_URL",
    ),
    "gemini": _Usual(
        "https://generativelanguage.googleapis.com",
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        "GOOGLE_GEMINI_BASE_URL",
    ),
}
ENDPOINTS = {name: usual.endpoint for name, usual in _USUAL.items()}

ADDRESS_RULE = (
    "must be an address such as http://localhost:8080, with no user name, password or query"
)
KEY_RULE = "holds a character that no key has, such as a line break or a curly quote"


def take_providers(environ: MutableMapping[str, str]) -> dict[str, Provider]:
    """Reads the providers' settings, and removes MUSE's own keys so that no child inherits them.

    MUSE's variables and a provider's usual ones are never mixed: a key that was meant for the
    provider must not reach a server that was named for something else.
    """
    providers = {}
    for name, usual in _USUAL.items():
        key_variable, url_variable = f"MUSE_{name.upper()}_API_KEY", f"MUSE_{name.upper()}_BASE_URL"
        key = _take(environ, key_variable)
        if not key and not _read(environ, url_variable):
            key_variable = next((each for each in usual.key_variables if _read(environ, each)), "")
            key, url_variable = _read(environ, key_variable), usual.url_variable
        endpoint = endpoint_in(_read(environ, url_variable) or usual.endpoint)
        if not endpoint:
            problem = f"{url_variable} {ADDRESS_RULE}. Correct it and restart Jupyter."
            providers[name] = Provider(key, f"the address in {url_variable}", problem)
        elif not is_key(key):
            problem = f"{key_variable} {KEY_RULE}. Copy the key again and restart Jupyter."
            providers[name] = Provider(key, endpoint, problem)
        elif key or endpoint != usual.endpoint:
            providers[name] = Provider(key, endpoint)
    return providers


def _read(environ: Mapping[str, str], name: str) -> str:
    return environ.get(name, "").strip()


def _take(environ: MutableMapping[str, str], name: str) -> str:
    value = _read(environ, name)
    if value and environ is os.environ and sys.platform != "win32":
        # Unsetting leaves the process's first environment in memory, where `ps e` and
        # /proc/<pid>/environ show it. `getenv` points into that memory.
        getenv = ctypes.CDLL(None).getenv
        getenv.restype = ctypes.c_void_p
        if address := getenv(name.encode()):
            ctypes.memset(address, 0, len(ctypes.string_at(address)))
    environ.pop(name, None)
    return value


def is_key(key: str) -> bool:
    return key.isascii() and key.isprintable()


def read_key(file: Path) -> str:
    """Raises a ValueError whose text ends a sentence about the file, and quotes nothing of it."""
    try:
        key = file.read_text("utf-8-sig", errors="replace").strip()
    except OSError as error:
        raise ValueError(f"cannot be read ({error.strerror})") from None
    if not key or not is_key(key):
        raise ValueError(KEY_RULE if key else "is empty")
    return key


def endpoint_in(address: str) -> str:
    """The address as an endpoint, or nothing if it breaks ADDRESS_RULE."""
    # Local servers often give their address with the version, which each path already has.
    url = address.rstrip("/").removesuffix("/v1")
    try:
        parts = urlsplit(url)
        reachable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return ""
    plain = url.isprintable() and not any(mark in url for mark in "@?# \\")
    return url if reachable and plain else ""
