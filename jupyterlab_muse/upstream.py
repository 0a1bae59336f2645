"""Forwards a request to a model provider, adding its key. It knows nothing of Jupyter."""

import asyncio
import json
import re
from collections.abc import AsyncGenerator, Callable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

import httpx2

from python_kernel_helpers.masking import MASK

from .providers import Provider

# Seconds without a byte from the provider. A model may think, or a local one read, for minutes.
SILENCE = 300.0
_CONNECTING = 15.0

# Tells a hub's service where the user has been told that the request goes.
ENDPOINT_HEADER = "x-muse-endpoint"

# A shorter key is a local server's placeholder, and would also match the model's own words.
_SHORTEST_KEY = 8
_SHORTENED = re.compile(r"([\w-]{0,200})(?:[.*]{3,}|…)([\w-]*)")
_WHOLE_EVENTS = re.compile(rb".*(?:\n\n|\r\n\r\n)", re.S)


@dataclass(frozen=True)
class _Api:
    # Method to the pattern of the one path that it may be used on.
    paths: Mapping[str, str]
    # The field of a listing that holds the models, and the field of each that names it.
    listing: tuple[str, str]
    query: tuple[str, ...]
    headers: tuple[str, ...]
    key_header: str
    key_prefix: str
    # What comes before the data of an error in mid-stream.
    error_event: bytes


_APIS = {
    "anthropic": _Api(
        paths={"GET": "v1/models", "POST": "v1/messages"},
        listing=("data", "id"),
        query=("limit", "after_id"),
        headers=("anthropic-version",),
        key_header="authorization",
        key_prefix="Bearer ",
        error_event=b"event: error\n",
    ),
    "gemini": _Api(
        paths={"GET": "v1/models", "POST": r"v1/models/(\w[\w.-]*):streamGenerateContent"},
        listing=("models", "name"),
        query=("pageSize", "pageToken", "alt"),
        headers=(),
        key_header="x-goog-api-key",
        key_prefix="",
        error_event=b"",
    ),
}


class ForwardError(Exception):
    """A failure in the shape of the providers' own errors, with the HTTP status as `code`."""

    def __init__(self, code: int, error: Mapping[str, Any]) -> None:
        super().__init__(code)
        self.code = code
        self.body = json.dumps({"error": {**error, "code": code}}).encode()


class Silence(ForwardError):
    """The provider took the request, and may have worked on it, but stopped answering."""


def parse_request(body: bytes) -> dict[str, Any]:
    try:
        request = json.loads(body)
    except ValueError:
        request = None
    if not isinstance(request, dict):
        raise ForwardError(400, {"message": "The request is not a JSON object."})
    return request


class Upstream:
    def __init__(self, name: str, provider: Provider, mask: Callable[[Any], Any]) -> None:
        self._name = name
        self._api = _APIS[name]
        self._provider = provider
        self._mask = mask

    @cached_property
    def _client(self) -> httpx2.AsyncClient:
        local = urlsplit(self._provider.endpoint).hostname in ("localhost", "127.0.0.1", "::1")
        # A hub's service carries every user's streams at once.
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=20)
        direct = local or self._provider.hub
        try:
            return httpx2.AsyncClient(
                timeout=httpx2.Timeout(SILENCE, connect=_CONNECTING),
                limits=limits,
                follow_redirects=False,
                # A client that is given its transport uses no proxy from the environment.
                transport=httpx2.AsyncHTTPTransport(limits=limits) if direct else None,
            )
        except (ImportError, ValueError, OSError, httpx2.InvalidURL) as error:
            message = (
                "The Jupyter server's proxy or certificate settings cannot be used "
                f"({self._mask(str(error))}). Correct HTTPS_PROXY, ALL_PROXY or SSL_CERT_FILE "
                "and restart Jupyter."
            )
            raise ForwardError(400, {"type": "muse_setup", "message": message}) from None

    def allows(self, method: str, path: str) -> bool:
        return re.fullmatch(self._api.paths[method], path, re.ASCII) is not None

    def error_event(self, error: ForwardError) -> bytes:
        return self._api.error_event + b"data: " + error.body + b"\n\n"

    async def forward(
        self,
        method: str,
        path: str,
        query: Mapping[str, str],
        headers: Mapping[str, str],
        body: bytes,
    ) -> AsyncGenerator[bytes, None]:
        """Yields the answer as it arrives, in whole events, or raises a ForwardError."""
        api, provider = self._api, self._provider
        if provider.problem:
            raise ForwardError(400, {"type": "muse_setup", "message": provider.problem})
        sent = {name: headers[name] for name in api.headers if name in headers}
        sent["content-type"] = "application/json"
        if provider.hub:
            sent |= {"authorization": f"Bearer {provider.key}", ENDPOINT_HEADER: provider.endpoint}
        elif provider.key:
            sent[api.key_header] = api.key_prefix + provider.key
        base = f"{provider.hub.rstrip('/')}/{self._name}" if provider.hub else provider.endpoint
        content = await asyncio.to_thread(self._content, path, body) if method == "POST" else None
        try:
            async with self._client.stream(
                method,
                f"{base}/{path}",
                params={name: query[name] for name in api.query if name in query},
                headers=sent,
                content=content,
            ) as response:
                if not response.is_success:
                    await response.aread()
                    raise self._error_of(response)
                if method == "GET" and provider.models:
                    yield self._allowed_of(self._without_key(await response.aread()))
                    return
                # Holding back half an event keeps a key from slipping through in two pieces.
                held = b""
                async for chunk in response.aiter_bytes():
                    held += chunk
                    if events := _WHOLE_EVENTS.match(held):
                        held = held[events.end() :]
                        yield self._without_key(events[0])
                yield self._without_key(held)
        except httpx2.HTTPError as error:
            silent = isinstance(error, httpx2.ReadTimeout)
            message = "it fell silent" if silent else self._mask(str(error) or type(error).__name__)
            kind = "muse_hub_unreachable" if provider.hub and not silent else "muse_unreachable"
            failure = Silence if silent else ForwardError
            raise failure(502, {"type": kind, "message": message}) from None

    def model_of(self, path: str, request: Mapping[str, Any]) -> str:
        """Gemini's model is in the path, and Claude's in the request."""
        named = re.fullmatch(self._api.paths["POST"], path, re.ASCII)
        return str(named[1] if named and named.groups() else request.get("model"))

    def _allows_model(self, model: str) -> bool:
        patterns = self._provider.models
        return not patterns or any(fnmatchcase(model, pattern) for pattern in patterns)

    def _allowed_of(self, listing: bytes) -> bytes:
        field, name = self._api.listing
        try:
            page = json.loads(listing)
            page[field] = [
                model
                for model in page.get(field, [])
                if self._allows_model(model[name].removeprefix("models/"))
            ]
        except (ValueError, LookupError, TypeError, AttributeError):
            raise ForwardError(404, {"message": "The answer is not a list of models."}) from None
        return json.dumps(page).encode()

    def _content(self, path: str, body: bytes) -> bytes:
        request = parse_request(body)
        if not self._allows_model(model := self.model_of(path, request)):
            message = f"Your administrator does not allow “{model}”. Choose another model."
            raise ForwardError(400, {"type": "muse_setup", "message": self._mask(message)})
        text = json.dumps(self._masked(request), ensure_ascii=False, separators=(",", ":"))
        # Text cut to a length may end in half a surrogate pair, which providers reject.
        return text.encode(errors="replace")

    def _masked(self, data: Any) -> Any:
        """Masks as the trace does, so that a history read back from it is sent as it was before."""
        if isinstance(data, list):
            return [self._masked(item) for item in data]
        if not isinstance(data, dict):
            return self._mask(data)
        # By chance, a long run of base64 holds something that looks like a key.
        if data.get("type") in ("base64", "redacted_thinking") or "inlineData" in data:
            return data
        masked: dict[str, Any] = {}
        for name, item in data.items():
            nested = isinstance(item, (list, dict))
            # The masker needs a field's name to leave signed thinking alone.
            masked |= {self._mask(name): self._masked(item)} if nested else self._mask({name: item})
        return masked

    def _without_key(self, data: bytes) -> bytes:
        key = self._provider.key.encode()
        return data.replace(key, MASK.encode()) if len(key) >= _SHORTEST_KEY else data

    def _without_part_of_key(self, shortened: re.Match[str]) -> str:
        """Gateways quote a key that they reject by its ends, as in `sk-ab...wxyz`."""
        key, (start, end) = self._provider.key, shortened.groups()
        quoted = (len(start) >= 4 and key.startswith(start)) or (
            len(end) >= 4 and key.endswith(end)
        )
        return MASK if quoted else shortened[0]

    def _error_of(self, response: httpx2.Response) -> ForwardError:
        try:
            error = json.loads(self._without_key(response.content))["error"]
        except (ValueError, LookupError, TypeError):
            error = f"{response.status_code} {response.reason_phrase}"
        if not isinstance(error, dict):
            error = {"message": str(error)}
        if isinstance(error.get("message"), str):
            error["message"] = _SHORTENED.sub(self._without_part_of_key, error["message"])
        if "retry-after" in response.headers:
            error["retry_after"] = response.headers["retry-after"]
        if not self._provider.hub:
            return ForwardError(response.status_code, self._mask(error))
        # The service gives each error a code, which is the provider's status if it relays one.
        if not isinstance(error.get("code"), int):
            error |= {"code": 502, "type": "muse_hub_unreachable"}
        return ForwardError(error["code"], self._mask(error))
