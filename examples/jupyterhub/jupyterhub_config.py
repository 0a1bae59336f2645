"""JupyterHub with MUSE, on one machine whose accounts are its users. See docs/jupyterhub.md.

Start it as root from a folder that only root can read, such as /srv/jupyterhub, which holds the
keys and the databases. No key belongs in this file or in the hub's environment.
"""

import sys

c = get_config()  # type: ignore[name-defined]  # noqa: F821

# Put your HTTPS server in front of this address.
c.JupyterHub.bind_url = "http://127.0.0.1:8000"

# Groups of this machine's accounts: who may sign in, and who manages the hub.
c.PAMAuthenticator.allowed_groups = {"jupyterhub-users", "jupyterhub-admins"}
c.PAMAuthenticator.admin_groups = {"jupyterhub-admins"}

c.JupyterHub.services = [
    {
        "name": "muse",
        # jupyter_server_config.py names this address too.
        "url": "http://127.0.0.1:10101",
        # Every user can see a command line, so it names the keys' files and never a key.
        "command": [
            *(sys.executable, "-m", "jupyterlab_muse.hub"),
            "--key-file=anthropic=anthropic.key",
            "--key-file=gemini=gemini.key",
            "--endpoint=anthropic=https://api.anthropic.com",
            "--endpoint=gemini=https://generativelanguage.googleapis.com",
            "--model=claude-sonnet-*",
            "--model=claude-haiku-*",
            "--model=gemini-*-flash",
            "--quota=2000000",
            "--period=week",
            "--database=muse-usage.sqlite",
        ],
        "oauth_client_allowed_scopes": ["custom:muse:admin"],
        "oauth_no_confirm": True,
    }
]

c.JupyterHub.custom_scopes = {
    "custom:muse:admin": {"description": "See everyone's use of models, and set quotas."}
}

# Groups of the hub's own: add people to them on its Admin page.
c.JupyterHub.load_roles = [
    {
        "name": "muse-user",
        "scopes": ["access:services!service=muse"],
        "groups": ["muse-users"],
    },
    {
        "name": "muse-admin",
        "scopes": ["access:services!service=muse", "custom:muse:admin"],
        "groups": ["muse-admins"],
    },
]

# A server's token is its credential at the service, if its owner has that scope. The first two
# are JupyterHub's defaults. Never add custom:muse:admin, since a kernel can read the token.
c.Spawner.server_token_scopes = [
    "users:activity!user",
    "access:servers!server",
    "access:services!service=muse",
]

# All that a user's server inherits from the hub. Whatever is listed here, or is in
# Spawner.environment, every user can read.
c.Spawner.env_keep = ["PATH", "LANG", "LC_ALL", "VIRTUAL_ENV", "CONDA_ROOT", "CONDA_DEFAULT_ENV"]

# Keeps a user's own Jupyter configuration from replacing jupyter_server_config.py.
c.Spawner.disable_user_config = True
