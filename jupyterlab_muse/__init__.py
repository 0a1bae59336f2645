"""MUSE's server extension, and the files of its lab extension and command line."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jupyter_server.serverapp import ServerApp


def _jupyter_labextension_paths() -> list[dict[str, str]]:
    return [{"src": "labextension", "dest": "jupyterlab-muse"}]


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": "jupyterlab_muse"}]


def _load_jupyter_server_extension(app: ServerApp) -> None:
    # Imported here so that `jupyter muse`, which only starts Node, does not load the server.
    from .extension import load

    load(app)
