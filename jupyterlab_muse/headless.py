"""The private server of `jupyter muse`, for the working directory.

It listens on loopback, prints its URL and token as a line of JSON, and stops, with its kernels,
when its standard input closes. So it cannot outlive the command, however that ends.
"""

# ruff: noqa: E402

import gc
import json
import os
import secrets
import sys
import threading
from contextlib import redirect_stdout

# jsonschema imports this if it can, which takes longer than all else in the server's start. It
# checks the format "iri", which no schema of the server has.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
# Looking for garbage among the imports would take a third of their time.
gc.disable()

from jupyter_server.serverapp import ServerApp
from tornado.netutil import bind_sockets
from traitlets.config import Application, Config

from .extension import load

gc.freeze()
gc.enable()


class HeadlessApp(ServerApp):
    def find_server_extensions(self) -> None:
        """Other extensions would only slow the start."""

    def load_config_file(self, *arguments: object, **options: object) -> None:
        """Only MUSE's part. The rest is for the user's server, and may open it to the network."""
        files = Application()
        # The first line of output is for the command.
        with redirect_stdout(sys.stderr):
            for name in ("jupyter_config", self.config_file_name, "jupyter_lab_config"):
                files.load_config_file(name, self.config_file_paths)
        self.config.MUSE = files.config.MUSE


def main() -> None:
    token = secrets.token_hex(24)
    [probe] = bind_sockets(0, "127.0.0.1")
    port = probe.getsockname()[1]
    probe.close()
    server = {"root_dir": os.getcwd(), "ip": "127.0.0.1", "port": port, "allow_root": True}
    app = HeadlessApp.instance(
        config=Config(
            ServerApp={**server, "log_level": "ERROR", "no_browser_open_file": True},
            IdentityProvider={"token": token},
            ZMQChannelsWebsocketConnection={"limit_rate": False},
        )
    )
    app.initialize(argv=[])
    load(app)

    def stop_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        app.stop(from_signal=True)

    def announce() -> None:
        print(json.dumps({"url": f"http://127.0.0.1:{app.port}/", "token": token}), flush=True)
        threading.Thread(target=stop_with_parent, daemon=True).start()

    app.io_loop.add_callback(announce)
    app.start()
