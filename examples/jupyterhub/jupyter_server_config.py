"""MUSE's policy on each user's server. Copy it to /etc/jupyter/. Every user can read it."""

c = get_config()  # type: ignore[name-defined]  # noqa: F821

c.MUSE.hub_service = "http://127.0.0.1:10101/services/muse"

# Where users are told that their data goes. The service sends nothing if it would go elsewhere.
c.MUSE.providers = {
    "anthropic": {"endpoint": "https://api.anthropic.com"},
    "gemini": {"endpoint": "https://generativelanguage.googleapis.com"},
}
c.MUSE.allow_user_keys = False

c.MUSE.required_approvals = ["serious-warning"]
c.MUSE.snapshot_memory_mb = 1024

# A kernel publishes its outputs on a port to which any account on the machine could listen.
c.MappingKernelManager.transport_encryption = "auto"
