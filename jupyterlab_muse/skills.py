"""Serves the skills that users and administrators add, from `muse/skills` in Jupyter's config."""

from pathlib import Path

from jupyter_core.paths import jupyter_config_path
from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import APIHandler
from tornado import web


class SkillsHandler(APIHandler):
    auth_resource = "config"

    @web.authenticated
    @authorized
    def get(self) -> None:
        """The skills in rising order of precedence."""
        skills = [
            {"folder": path.parent.name, "text": path.read_text("utf-8-sig", errors="replace")}
            for config in reversed(jupyter_config_path())
            for path in sorted(Path(config, "muse", "skills").glob("*/SKILL.md"))
        ]
        self.finish({"skills": skills})
