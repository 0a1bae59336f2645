"""Serves the skills in Jupyter's configuration folders, and those beside a notebook."""

from pathlib import Path

from jupyter_core.paths import jupyter_config_path
from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import APIHandler
from tornado import web

_BESIDE = (".agents/skills", "skills")


def _read(paths: list[Path]) -> list[dict[str, str]]:
    return [
        {"folder": path.parent.name, "text": path.read_text("utf-8-sig", errors="replace")}
        for path in paths
    ]


def _skills_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*/SKILL.md") if path.is_file())


class SkillsHandler(APIHandler):
    auth_resource = "config"

    @web.authenticated
    @authorized
    def get(self) -> None:
        """Each list is in rising order of precedence. `folder` is the notebook's."""
        folder = Path(self.get_query_argument("folder", strip=False))
        if folder.anchor or ".." in folder.parts:
            raise web.HTTPError(400, "That is not a notebook's folder.")
        home = (Path(self.settings["server_root_dir"]).expanduser() / folder).resolve()
        configs = [Path(config, "muse", "skills") for config in reversed(jupyter_config_path())]
        own = [path for config in configs for path in _skills_in(config)]
        # A link could pass any of the user's files off as a skill.
        beside = [
            path for name in _BESIDE for path in _skills_in(home / name) if path == path.resolve()
        ]
        self.finish({"own": _read(own), "beside": _read(beside)})
