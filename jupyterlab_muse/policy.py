"""What the administrator has decided, as Jupyter configuration: `c.MUSE.…`."""

from pathlib import Path
from typing import Any

from traitlets import Bool, Dict, Enum, Int, List, TraitError, Unicode
from traitlets.config import Config, Configurable

from .providers import ADDRESS_RULE, ENDPOINTS, endpoint_in

APPROVALS = ("cell", "stage", "serious-warning")


class MUSE(Configurable):
    providers = Dict(
        help="The only places that requests may go, such as "
        '{"anthropic": {"endpoint": URL, "key_file": PATH}, "gemini": {}}.',
    ).tag(config=True)
    hub_service = Unicode(
        help="The address of the hub service, for the providers that have no key_file."
    ).tag(config=True)
    allowed_models = List(
        Unicode(), help="The ids that may be used, with * for any text. Empty allows all."
    ).tag(config=True)
    default_agent_model = Unicode(help="The id that a run starts with.").tag(config=True)
    default_summary_model = Unicode(help="The id that words the cards.").tag(config=True)
    allow_user_keys = Bool(
        True, help="Whether keys and addresses from the panel and the environment are used."
    ).tag(config=True)
    required_approvals = List(
        Enum(APPROVALS), help="Where a run waits for the user, whatever their settings."
    ).tag(config=True)
    snapshot_memory_mb = Int(
        None, allow_none=True, min=0, help="The most that one kernel's snapshots may hold."
    ).tag(config=True)

    def endpoint_of(self, name: str) -> str:
        """Empty if the provider is not listed."""
        if name not in self.providers:
            return ""
        return endpoint_in(self.providers[name].get("endpoint", ENDPOINTS[name]))

    @property
    def key_files(self) -> dict[str, Path]:
        return {
            name: Path(entry["key_file"]).expanduser().absolute()
            for name, entry in self.providers.items()
            if "key_file" in entry
        }

    def public(self) -> dict[str, Any]:
        """What the page and the command line apply."""
        return {
            "defaults": {"agent": self.default_agent_model, "summary": self.default_summary_model},
            "requiredApprovals": self.required_approvals,
        }


def read_policy(config: Config) -> MUSE:
    """Raises a TraitError for a slip, since passing over it could allow what is forbidden."""
    names = MUSE.class_trait_names(config=True)
    for name in config.MUSE.keys() - names:
        raise TraitError(f"MUSE.{name} is not a setting. The settings are {', '.join(names)}.")
    policy = MUSE(config=config)
    for name, entry in policy.providers.items():
        if name not in ENDPOINTS:
            raise TraitError(f"MUSE.providers may name only {' and '.join(ENDPOINTS)}.")
        # Traitlets' own message would repeat the value, which may be a key.
        if not isinstance(entry, dict) or any(
            field not in ("endpoint", "key_file") or not isinstance(value, str)
            for field, value in entry.items()
        ):
            raise TraitError(
                f"MUSE.providers takes only endpoint and key_file for {name}, as text. "
                "A key belongs in a file, because Jupyter can log its configuration."
            )
        if not policy.endpoint_of(name):
            raise TraitError(f"The endpoint of {name} in MUSE.providers {ADDRESS_RULE}.")
    if policy.hub_service and not endpoint_in(policy.hub_service):
        raise TraitError(f"MUSE.hub_service {ADDRESS_RULE}.")
    if policy.hub_service and not policy.providers:
        raise TraitError("MUSE.hub_service needs MUSE.providers to name what the service offers.")
    return policy
