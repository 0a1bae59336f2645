"""Knows secrets, and replaces them in text. It runs where the values are: kernel and server."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

MASK = "[secret]"

_SECRET_NAME = re.compile(r"(?:API_?KEY|TOKEN|SECRET|PASSWORD|PASSWD)(?:_|$)", re.I)
# Many a key is a column or a field, so any other KEY counts only if its value looks generated.
_GENERATED_KEY = re.compile(r"\w*KEY(?:_\w*)?=(?=.*\d)\S{16,}", re.I)
# Such a variable says where a secret is or which one is meant, and holds none.
_POINTER_NAME = re.compile(r"_(?:FILE|PATH|DIR|URL|ID|NAME|COLUMN|TYPE)$", re.I)
# Masking such a value, like "postgres", would spoil ordinary words and numbers in code and data.
_ORDINARY = re.compile(r".{0,7}|[a-z]{8,11}", re.S)

_WELL_KNOWN = re.compile(
    r"\b(?:sk-ant-[\w-]{20,}|sk-proj-[\w-]{20,}|AIza[\w-]{35}|(?:AKIA|ASIA)[A-Z0-9]{16}\b"
    r"|gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{40,}|hf_[A-Za-z0-9]{34,}|xox[abprs]-[\w-]{20,})"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY-----[A-Za-z0-9+/=\s\\]*(?:-----END [A-Z ]*KEY-----)?"
)
_URL_PASSWORD = re.compile(r"(://[\w.%+-]*:)[^\s/@{}$\"'\\]+(?=@)")
_CREDENTIALS = re.compile(
    r"/(?:\.ssh|\.aws|\.azure|\.gnupg|\.kaggle|\.config/gcloud|\.config/gh)/"
    r"|/(?:\.env(?:\.(?!example|sample|template)\w+)?|[._]netrc|\.pgpass|\.my\.cnf|\.pypirc|\.npmrc"
    r"|\.git-credentials|\.databrickscfg|\.docker/config\.json|\.kube/config|huggingface/token"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)|(?:kaggle|credentials|service[-_]account|client_secret[^/]*)\.json"
    r"|secrets\.(?:json|toml|ya?ml))$"
)

# Providers sign these fields, or they hold base64, so any change would break them.
_OPAQUE = {"thinking", "signature", "thoughtSignature", "image/png", "image/jpeg"}


def names_secret(name: str, value: str = "") -> bool:
    """Whether an environment variable of this name holds a secret."""
    found = _SECRET_NAME.search(name) or _GENERATED_KEY.match(f"{name}={value}")
    return bool(found) and not _POINTER_NAME.search(name)


def holds_credentials(path: Path) -> bool:
    """Whether the file at this absolute path is named like one with keys, or is a link to one."""
    names = [path, Path(os.path.realpath(path))] if os.path.islink(path) else [path]
    return any(_CREDENTIALS.search(name.as_posix()) for name in names)


def masker(
    also: Iterable[str] = (), environment: Mapping[str, str] = os.environ
) -> Callable[[Any], Any]:
    """A function that masks JSON data: `also`, the environment's secrets, and known forms."""
    found = [value for name, value in environment.items() if names_secret(name, value)]
    values = {value.strip() for value in [*found, *also] if not _ORDINARY.fullmatch(value.strip())}
    longest_first = sorted(values, key=len, reverse=True)

    def mask(data: Any) -> Any:
        if isinstance(data, str):
            for value in longest_first:
                data = data.replace(value, MASK)
            return _URL_PASSWORD.sub(rf"\1{MASK}", _WELL_KNOWN.sub(MASK, data))
        if isinstance(data, (list, tuple)):
            return [mask(item) for item in data]
        if isinstance(data, dict):
            return {mask(key): item if key in _OPAQUE else mask(item) for key, item in data.items()}
        return data

    return mask
