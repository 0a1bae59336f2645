"""Which key and endpoint serve each provider: the user's, the administrator's or the environment's.

A key and its endpoint always come from the same one. Files are read for each request, so that a
change needs no restart and holds for every server of this user.
"""

import functools
import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from python_kernel_helpers.masking import masker

from .keys import Keys
from .policy import MUSE
from .providers import ADDRESS_RULE, ENDPOINTS, KEY_RULE, Provider, endpoint_in, is_key, read_key
from .upstream import Upstream

_LONGEST = 4096


class Models:
    def __init__(self, policy: MUSE, environment: Mapping[str, Provider], keys: Keys) -> None:
        self.policy = policy
        self.keys = keys
        self._environment = environment
        self._upstream = functools.cache(lambda name, provider: Upstream(name, provider, self.mask))
        # A key that was replaced or removed may still be valid, so it stays masked.
        self._secrets = {provider.key for provider in environment.values()}
        self._mask = masker(self._secrets)
        self.in_use()

    def mask(self, data: Any) -> Any:
        return self._mask(data)

    def in_use(self) -> dict[str, Provider]:
        return {name: found[0][1] for name in ENDPOINTS if (found := self._candidates(name))}

    def upstream(self, name: str, expected: str = "") -> Upstream:
        """`expected` is the endpoint that the user agreed to send to."""
        provider = self.in_use().get(name)
        if provider is None:
            provider = Provider("", "", "This model's key has been removed. Set up a model again.")
        elif expected not in ("", provider.endpoint) and not provider.problem:
            problem = "The model's address has changed, so nothing was sent. Try again."
            provider = replace(provider, problem=problem)
        return self._upstream(name, provider)

    def describe(self, name: str) -> dict[str, Any]:
        """For the page, so it holds nothing of a key."""
        return {
            "provider": name,
            "endpoint": self.policy.endpoint_of(name) or ENDPOINTS[name],
            "may": self._freedom(name),
            "saved": self.keys.read(name) is not None,
            "sources": [
                {
                    "source": source,
                    "endpoint": provider.endpoint,
                    "hasKey": bool(provider.key),
                    "hub": bool(provider.hub),
                    "problem": provider.problem,
                }
                for source, provider in self._candidates(name)
            ],
        }

    def hand_over(self, name: str, key: str, address: str) -> None:
        """Raises a ValueError for the user, which repeats nothing that they gave."""
        freedom = self._freedom(name)
        usual = self.policy.endpoint_of(name) or ENDPOINTS[name]
        endpoint = endpoint_in(address.strip() or usual)
        key = key.strip()
        if freedom == "nothing":
            raise ValueError("Your administrator does not allow a key of your own for this model.")
        if not endpoint or len(endpoint) > _LONGEST:
            raise ValueError(f"The address {ADDRESS_RULE}.")
        if freedom == "key" and endpoint != usual:
            raise ValueError(f"Your administrator allows requests only to {usual}.")
        if not key and endpoint == usual:
            raise ValueError("Enter a key.")
        if not is_key(key):
            raise ValueError(f"The key {KEY_RULE}. Copy it again.")
        if " " in key or "://" in key or len(key) > _LONGEST:
            raise ValueError("That is not a key. Copy the key alone, with nothing around it.")
        if len(key) >= 8 and key in endpoint:
            raise ValueError("The address may not hold the key, because the address is shown.")
        self.keys.write(name, Provider(key, endpoint))
        self.in_use()

    def _freedom(self, name: str) -> str:
        """What the user may set: `nothing`, a `key`, or an `address` too."""
        if self.policy.allow_user_keys and not self.policy.providers:
            return "address"
        return "key" if self.policy.allow_user_keys and name in self.policy.providers else "nothing"

    def _candidates(self, name: str) -> list[tuple[str, Provider]]:
        """Those that the policy allows, starting with the one that is used."""
        found = {
            "user": self.keys.read(name),
            "administrator": self._administered(name),
            "environment": self._environment.get(name),
        }
        if not self._secrets >= (keys := {each.key for each in found.values() if each}):
            self._secrets |= keys
            self._mask = masker(self._secrets)
        freedom, endpoint = self._freedom(name), self.policy.endpoint_of(name)
        allowed = [
            (source, replace(provider, models=tuple(self.policy.allowed_models)))
            for source, provider in found.items()
            if provider
            if source == "administrator"
            or freedom == "address"
            or (freedom == "key" and provider.endpoint == endpoint)
        ]
        # A gateway that is listed without a key may be meant for the key in the environment.
        return sorted(allowed, key=lambda each: each[0] == "administrator" and _is_bare(each[1]))

    def _administered(self, name: str) -> Provider | None:
        endpoint, file = self.policy.endpoint_of(name), self.policy.key_files.get(name)
        if file:
            try:
                return Provider(read_key(file), endpoint)
            except ValueError as fault:
                return Provider("", endpoint, f"The key file {fault}. Tell your administrator.")
        if endpoint and self.policy.hub_service:
            token = os.environ.get("JUPYTERHUB_API_TOKEN", "")
            problem = "" if token else "This model can be used only on a server of the JupyterHub."
            return Provider(token, endpoint, problem, hub=self.policy.hub_service.rstrip("/"))
        return Provider("", endpoint) if endpoint not in ("", ENDPOINTS[name]) else None


def _is_bare(provider: Provider) -> bool:
    return not (provider.key or provider.problem)
