"""Keeps Jupyter from serving the files that hold keys, wherever its root is."""

import errno
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from jupyter_server.serverapp import ServerApp
from tornado import web


class _Refused(web.HTTPError, PermissionError):
    """A folder's listing passes over an entry that raises a PermissionError."""

    errno = errno.EACCES

    def __init__(self) -> None:
        super().__init__(403, "MUSE keeps a key there, which Jupyter may not show, copy or move.")


def _real(path: str | Path) -> Path:
    # Some disks take any capitals as the same name.
    return Path(os.path.realpath(path).casefold())


def is_private(path: str | Path, private: Sequence[Path]) -> bool:
    real = _real(path)
    return any(real.is_relative_to(_real(each)) for each in private)


def keep_private(app: ServerApp, private: Sequence[Path]) -> None:
    """`private` holds files and folders."""
    app.web_app.settings["muse_private"] = private
    manager: Any = app.contents_manager
    if not hasattr(manager, "_get_os_path"):
        return
    locate = manager._get_os_path

    def checked(path: str) -> str:
        found: str = locate(path)
        if is_private(found, private):
            raise _Refused
        return found

    def not_around_keys(method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **named: Any) -> Any:
            source = arguments[0] if arguments else named.get("from_path", named.get("old_path"))
            around = [Path(locate(source))]
            if any(is_private(each, around) and each.exists() for each in private):
                raise _Refused
            return method(*arguments, **named)

        return call

    manager._get_os_path = checked
    manager.copy = not_around_keys(manager.copy)
    manager.rename_file = not_around_keys(manager.rename_file)

    # Downloads read the disk without the manager.
    configured = manager.files_handler_class
    if configured and issubclass(configured, web.StaticFileHandler):

        class Downloads(configured):  # type: ignore[misc,valid-type]
            def validate_absolute_path(self, root: str, absolute_path: str) -> Any:
                if is_private(absolute_path, private):
                    raise _Refused
                return super().validate_absolute_path(root, absolute_path)

        route = re.escape(app.base_url) + "files/(.*)"
        app.web_app.add_handlers(".*$", [(route, Downloads, manager.files_handler_params)])
