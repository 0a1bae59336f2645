"""Serves the example's files, which the page saves among the user's own."""

from jupyter_server.base.handlers import APIHandler
from tornado import web

from . import files


class ExampleHandler(APIHandler):
    @web.authenticated
    def get(self) -> None:
        self.finish(files())
